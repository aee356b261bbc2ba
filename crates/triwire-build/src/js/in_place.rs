//! The class that reads a table's fields where they lie, with a getter for each.

use triwire_schema::mapping::{Field, Form, Place, Presence};

use super::flatbuffers_read::{TableAccess, follow, load_scalar};
use super::objects::is_filled;
use super::spelling::{key, member, property, quoted};
use super::{Generator, identifier};
use crate::code::{Code, put};

impl Generator<'_> {
    pub(super) fn table_class(&self, code: &mut Code, ty: usize) {
        let (message, class) = (&self.mapping.messages[ty], &self.names.types[ty].table);
        match message.form {
            Form::Struct { .. } => return,
            Form::Union { tag } => return self.union_reader(code, ty, tag, TableAccess::Opened),
            _ => put!(
                code,
                "\n{}class {class} extends tw.Table {{",
                if message.is_table() { "export " } else { "" }
            ),
        }
        if message.is_table() {
            put!(
                code,
                "static open(input, limits) {{ return tw.openRoot({class}, {}, input, limits); }}",
                identifier(message)
            );
        }
        for field in &message.fields {
            let value = match field.place {
                Place::Slot(slot) => self.getter(ty, field, slot),
                _ => member(
                    &format!(
                        "tw.getOverflow(this, new${0}(), readOverflow${0}, writeOverflow${0})",
                        self.id(ty)
                    ),
                    field,
                ),
            };
            put!(code, "get {}() {{\nreturn {value};\n}}", key(property(field)));
        }
        put!(code, "}}");
    }

    fn getter(&self, ty: usize, field: &Field, slot: u16) -> String {
        let name = quoted(property(field));
        let required = if field.presence == Presence::Required { ", true" } else { "" };
        if let (Some(Form::Union { tag }), Some(union)) = (self.form(&field.kind), field.message()) {
            let (id, size) = (self.id(union), tag.size());
            let (tag_size, value) = if field.is_repeated() {
                let tag = load_scalar(tag, &format!("r.unionTags(tag, o, {size}) + {size} * place.index"));
                (
                    4,
                    format!(
                        "tw.vector(r, r.follow(o), 4, 4, place, (r, e, place) => openUnion${id}(r, {tag}, e, place) ?? {{}})"
                    ),
                )
            } else {
                (
                    size,
                    format!(
                        "tag === 0 ? undefined : openUnion${id}(r, {}, o, place)",
                        load_scalar(tag, "tag")
                    ),
                )
            };
            return format!(
                "tw.getTagged(this, {name}, {slot}, {tag_size}, (r, o, place, tag) => {value}{required})"
            );
        }
        let mut value = self.load(field, "o", TableAccess::Opened);
        let mut absent = self.absent_value(field);
        if field.is_repeated() {
            let (size, header) = (self.mapping.inline_size(&field.kind).0, field.length_size());
            value = format!(
                "tw.vector(r, {}, {size}, {header}, place, (r, o, place) => {value})",
                follow(field, "o")
            );
            absent = "[]".into();
        }
        if let Some(keyed) = self.mapping.keyed_element(field) {
            [value, absent] =
                [value, absent].map(|vector| format!("tw.keyedVector({vector}, key${})", self.id(keyed)));
        }
        let get = format!(
            "tw.get(this, {name}, {slot}, {}, (r, o, place) => {value}{required})",
            self.mapping.slot_size(field)
        );
        if is_filled(&self.mapping.messages[ty], field) { format!("{get} ?? {absent}") } else { get }
    }
}
