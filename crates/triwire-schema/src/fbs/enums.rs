//! Enums and unions, whose members are numbered alike.

use std::collections::HashMap;

use super::ast::{self, Name};
use super::attributes;
use super::names::scalar_name;
use super::resolve::{Resolver, Values};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{
    Enum, EnumId, EnumValue, Item, Reserved, Scalar, Span, Type, Union, UnionId, UnionMember,
};

impl Resolver<'_> {
    pub fn define_enum(&mut self, ast::Enum { item, underlying, mut members }: ast::Enum) -> Result<()> {
        self.check_items(&item, members.iter().map(|member| &member.item))?;
        attributes::forbid(&item, "force_align", "an enum")?;
        let Some(underlying) = underlying else {
            let error = Diagnostic::new(item.span, "an enum needs an underlying type");
            return Err(error.help(format!("write `enum {} : int`, or name another integer type", item.name)));
        };
        let underlying = self.underlying(&underlying)?;
        if members.is_empty() {
            // flatc gives an empty enum this value.
            let item = Item { name: "NONE".into(), span: item.span, ..Item::default() };
            members.push(ast::Member { item, ty: None, number: None });
        }
        let bit_flags = attributes::find(&item, "bit_flags").is_some();
        let numbers = number(&members, 0, underlying, bit_flags)?;
        let mut values: Vec<_> = members
            .into_iter()
            .zip(numbers)
            .map(|(it, number)| EnumValue { item: it.item, number })
            .collect();
        check_aliases(&values)?;
        // This order decides which of two names flatc prints for a number, and how it lists flags.
        values.sort_by(|a, b| (a.number, &a.item.name).cmp(&(b.number, &b.item.name)));
        self.enum_values.push(Values {
            by_name: values.iter().map(|value| (value.item.name.clone(), value.number)).collect(),
            numbers: values.iter().map(|value| value.number).collect(),
        });
        self.name_enum(&item, Type::Enum(EnumId(self.model.enums.len())));
        let (scope, reserved) = (self.scope(&item), Reserved::default());
        self.model.enums.push(Enum { item, scope, underlying, closed: false, bit_flags, values, reserved });
        Ok(())
    }

    pub fn define_union(&mut self, ast::Enum { mut item, underlying, members }: ast::Enum) -> Result<()> {
        attributes::forbid(&item, "force_align", "a union")?;
        attributes::forbid(&item, "bit_flags", "a union")?;
        item.spelling.has_underlying = underlying.is_some();
        let underlying = underlying.map_or(Ok(Scalar::U8), |name| self.underlying(&name))?;
        let tags = number(&members, 1, underlying, false)?;
        let members = members.into_iter().zip(tags).map(|(member, tag)| self.union_member(member, tag));
        let members = members.collect::<Result<Vec<_>>>()?;
        self.check_items(&item, members.iter().map(|member| &member.item))?;
        check_distinct(members.iter().map(|member| (&member.item, member.tag)))?;
        let tags = members.iter().map(|member| (member.item.name.clone(), member.tag));
        self.union_tags.push(tags.chain([("NONE".into(), 0)]).collect());
        self.name_enum(&item, Type::Union(UnionId(self.model.unions.len())));
        self.model.unions.push(Union { scope: self.scope(&item), item, underlying, members });
        Ok(())
    }

    fn union_member(
        &mut self,
        ast::Member { mut item, ty, .. }: ast::Member,
        tag: i128,
    ) -> Result<UnionMember> {
        if tag == 0 || item.name == "NONE" {
            return Err(Diagnostic::new(item.span, "the name `NONE` and the tag 0 stand for an empty union"));
        }
        let own_name = Name { text: item.name.clone(), span: item.span };
        let (ty, name) = match ty {
            Some(name) => (self.names.resolve(&name)?, name),
            None => (self.names.resolve_message_first(&own_name)?, own_name),
        };
        if !matches!(ty, Type::Message(_) | Type::String) {
            return Err(self.wrong_type(ty, &name, "a union's member must be a table, a struct or a string"));
        }
        if ty == Type::String && name.span == item.span {
            let error = Diagnostic::new(item.span, "a string in a union needs a name");
            return Err(error.help("write `Text: string`"));
        }
        item.name = item.name.replace('.', "_");
        Ok(UnionMember { item, tag, ty })
    }

    fn underlying(&mut self, name: &Name) -> Result<Scalar> {
        let ty = self.names.resolve(name)?;
        let integer = self.scalar(ty).filter(|scalar| scalar.range().is_some());
        integer.ok_or_else(|| self.wrong_type(ty, name, "the underlying type must be an integer"))
    }

    /// The type that a scalar or an enum is stored as.
    pub fn scalar(&self, ty: Type) -> Option<Scalar> {
        match ty {
            Type::Scalar(scalar) => Some(scalar),
            Type::Enum(id) => Some(self.model[id].underlying),
            _ => None,
        }
    }
}

/// The number of each member, or with `bit_flags` its mask.
fn number(members: &[ast::Member], first: i128, underlying: Scalar, bit_flags: bool) -> Result<Vec<i128>> {
    let mut next = first;
    let number = |member: &ast::Member| {
        let (number, span) = member.number.unwrap_or((next, member.item.span));
        next = number.saturating_add(1);
        if bit_flags { mask(number, underlying, span) } else { fit(number, underlying, span) }
    };
    members.iter().map(number).collect()
}

fn mask(bit: i128, underlying: Scalar, span: Span) -> Result<i128> {
    let highest = underlying.range().map_or(0, |range| range.end().ilog2());
    if (0..=highest.into()).contains(&bit) {
        return Ok(1 << bit);
    }
    let message = format!("the flags of `{}` are bits 0 to {highest}", scalar_name(underlying));
    Err(Diagnostic::new(span, message).help("with `bit_flags`, the number N means `1 << N`"))
}

/// `number`, if `scalar` can hold it.
pub(super) fn fit(number: i128, scalar: Scalar, span: Span) -> Result<i128> {
    let Some(range) = scalar.range().filter(|range| !range.contains(&number)) else { return Ok(number) };
    let (name, least, most) = (scalar_name(scalar), range.start(), range.end());
    Err(Diagnostic::new(span, format!("this value is out of range: `{name}` holds {least} to {most}")))
}

/// flatc lets values share any number but the lowest.
fn check_aliases(values: &[EnumValue]) -> Result<()> {
    let lowest = values.iter().map(|value| value.number).min();
    let values = values.iter().filter(|value| Some(value.number) == lowest);
    check_distinct(values.map(|value| (&value.item, value.number)))
}

fn check_distinct<'a>(members: impl Iterator<Item = (&'a Item, i128)>) -> Result<()> {
    let mut seen = HashMap::new();
    for (item, number) in members {
        if let Some(first) = seen.insert(number, item) {
            let message = format!("`{}` and `{}` are both {number}", first.name, item.name);
            return Err(Diagnostic::new(item.span, message).related(first.span, "first used here"));
        }
    }
    Ok(())
}
