//! Enums.

use std::collections::HashMap;

use super::{Context, FileLinker, strict_export};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Enum, EnumId, EnumValue, Item, MessageId, Scalar, Visibility};
use crate::proto::edition::PROTO2;
use crate::proto::features::Exports;
use crate::proto::names;
use crate::proto::options::{Settings, Target};
use crate::proto::ranges::{MAX_FIELD_NUMBER, Reservations};
use crate::proto::symbols::Kind;
use crate::proto::tree::{self, Number};

impl FileLinker<'_> {
    pub(super) fn enumeration(&mut self, mut tree: tree::Enum) -> Result<()> {
        let (id, outer) = (EnumId(self.model.enums.len()), self.context(tree.parent));
        let (inner, settings) = self.declare(&mut tree.item, (Target::Enum, Kind::Enum(id)), outer)?;
        let scope = self.type_scope(&tree.item, inner.symbol, outer, tree.visibility)?;
        if (tree.visibility, outer.features.exports) == (Visibility::Export, Exports::Strict)
            && outer.message.is_some_and(|parent| !self.is_namespace(parent))
        {
            return Err(strict_export(&tree.item));
        }
        let closed = inner.features.closed_enums;
        check_first_value(&tree, closed)?;
        check_aliases(&tree.values, &settings)?;

        let (reservations, reserved) = Reservations::new(&tree.reserved, i32::MAX.into())?;
        let beside_enum = Context { features: inner.features, ..outer };
        let mut values = Vec::new();
        for (mut item, number) in tree.values {
            reservations.check(&item, number)?;
            self.declare(&mut item, (Target::EnumValue, Kind::EnumValue(id)), beside_enum)?;
            values.push(EnumValue { item, number: number.value.into() });
        }
        if self.edition != PROTO2 || settings.enabled("deprecated_legacy_json_field_conflicts").is_none() {
            names::check_enum_values(&tree.item.name, &values)?;
        }
        self.shared.catalog.add_enum(id, &values);
        let (item, underlying) = (tree.item, Scalar::I32);
        self.model.enums.push(Enum { item, scope, underlying, closed, bit_flags: false, values, reserved });
        Ok(())
    }

    /// Whether a message can only serve to keep the values of its enums out of the package.
    fn is_namespace(&self, id: MessageId) -> bool {
        let message = &self.model[id];
        message.scope.parent.is_none()
            && message.scope.visibility != Visibility::Export
            && message.reserved.numbers == [1..=MAX_FIELD_NUMBER]
    }
}

fn check_first_value(tree: &tree::Enum, closed: bool) -> Result<()> {
    match tree.values.first() {
        None => Err(Diagnostic::new(tree.item.span, "an enum needs at least one value")),
        Some((_, number)) if number.value != 0 && !closed => {
            let error = Diagnostic::new(number.span, "the first value of an open enum must be 0");
            Err(error.help("put a value for \"unspecified\" first: it is what an absent field reads as"))
        }
        Some(_) => Ok(()),
    }
}

fn check_aliases(values: &[(Item, Number)], settings: &Settings) -> Result<()> {
    let mut taken = HashMap::new();
    let alias = values.iter().find_map(|value| Some((taken.insert(value.1.value, value)?, value.1)));
    match (alias, settings.get("allow_alias")) {
        (Some(((first, first_number), number)), _) if settings.enabled("allow_alias").is_none() => {
            Err(Diagnostic::new(number.span, format!("the number {} is used twice", number.value))
                .related(first_number.span, format!("first by `{}`", first.name))
                .help("if both names are to mean the same, add `option allow_alias = true;`"))
        }
        (None, Some(option)) => {
            Err(Diagnostic::new(option.span, "no two values share a number").help("remove this option"))
        }
        _ => Ok(()),
    }
}
