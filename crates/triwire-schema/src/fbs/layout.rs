//! Where the fields of a struct lie, and whether structs and tables fit the format.

use super::attributes;
use crate::diagnostic::{Diagnostic, Result};
use crate::input::HOW_TO_NEST_DEEPER;
use crate::model::{Count, Field, Form, Message, MessageId, Model, Type};

/// A vtable gives the size of its table, and every position in it, in 16 bits.
const MAX_SIZE: u64 = u16::MAX as u64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StructLayout {
    pub size: u32,
    pub align: u32,
    /// In the order of [`Message::fields`].
    pub offsets: Vec<u32>,
    /// The unused bytes after each field.
    pub paddings: Vec<u32>,
}

/// The layout of each struct, indexed by [`MessageId`]. The structs may come in any order.
pub(crate) fn struct_layouts(model: &Model) -> Vec<Option<StructLayout>> {
    let mut layouts = vec![None; model.messages.len()];
    let mut entered = vec![false; model.messages.len()];
    // A struct is on the stack twice: once to push its members, and then to be laid out after them.
    let mut stack: Vec<_> = (0..model.messages.len()).map(|id| (MessageId(id), false)).collect();
    while let Some((id, members_done)) = stack.pop() {
        let Form::Struct { force_align } = model[id].form else { continue };
        if members_done {
            layouts[id.0] = Some(Sizes { model, layouts: &layouts }.lay_out(&model[id], force_align));
        } else if !std::mem::replace(&mut entered[id.0], true) {
            stack.push((id, true));
            stack.extend(members(&model[id]).map(|member| (member, false)));
        }
    }
    layouts
}

/// Checks sizes and nesting. Each struct must come after those that it contains.
pub(super) fn check(model: &Model, layouts: &[Option<StructLayout>], max_depth: usize) -> Result<()> {
    let sizes = Sizes { model, layouts };
    let mut depths = vec![0; model.messages.len()];
    for (id, (message, layout)) in model.messages.iter().zip(layouts).enumerate() {
        let Some(layout) = layout else { continue };
        depths[id] = 1 + members(message).map(|member| depths[member.0]).max().unwrap_or(0);
        if depths[id] > max_depth {
            let text = format!("structs nest deeper here than the limit of {max_depth} levels");
            return Err(Diagnostic::new(message.item.span, text).help(HOW_TO_NEST_DEEPER));
        }
        check_size(message, layout.size.into())?;
        sizes.check_force_align(message, layout)?;
    }
    let mut tables = model.messages.iter().filter(|message| message.form == Form::Table);
    tables.try_for_each(|table| check_size(table, sizes.full_table(table)))
}

fn check_size(message: &Message, size: u64) -> Result<()> {
    if size <= MAX_SIZE {
        return Ok(());
    }
    let text = format!("the fields of `{}` take more than the limit of {MAX_SIZE} bytes", message.item.name);
    Err(Diagnostic::new(message.item.span, text).help("keep large data in a vector"))
}

fn members(message: &Message) -> impl Iterator<Item = MessageId> {
    message.fields.iter().filter_map(|field| match field.ty {
        Type::Message(id) => Some(id),
        _ => None,
    })
}

struct Sizes<'a> {
    model: &'a Model,
    layouts: &'a [Option<StructLayout>],
}

impl Sizes<'_> {
    /// Sizes saturate, so that [`check`] can refuse a struct however large it is.
    fn lay_out(&self, message: &Message, force_align: Option<u8>) -> StructLayout {
        let narrow = |size: u64| u32::try_from(size).unwrap_or(u32::MAX);
        let mut end = 0;
        let place = |field| {
            let (size, align) = self.inline(field);
            let offset = narrow(u64::next_multiple_of(end, align));
            end = u64::from(offset) + size;
            (offset, narrow(end))
        };
        let (offsets, ends): (Vec<_>, Vec<_>) = message.fields.iter().map(place).unzip();
        let align = self.natural_align(message).max(force_align.map_or(1, u64::from));
        let size = narrow(end.next_multiple_of(align));
        let paddings =
            offsets.iter().skip(1).chain([&size]).zip(ends).map(|(next, end)| next - end).collect();
        StructLayout { size, align: narrow(align), offsets, paddings }
    }

    fn check_force_align(&self, message: &Message, layout: &StructLayout) -> Result<()> {
        match (message.form, attributes::find(&message.item, "force_align")) {
            (Form::Struct { force_align: Some(forced) }, Some(attribute))
                if u32::from(forced) < layout.align =>
            {
                let text = format!("`force_align` is below the {} that the fields need", layout.align);
                Err(Diagnostic::new(attribute.span, text))
            }
            _ => Ok(()),
        }
    }

    /// The size of a table with every field set, the most aligned first.
    fn full_table(&self, table: &Message) -> u64 {
        let tag = |field: &Field| match (field.ty, field.count) {
            (Type::Union(id), Count::One) => self.model[id].underlying.size() as u64,
            (Type::Union(_), _) => 4,
            _ => 0,
        };
        let header = self.natural_align(table).max(4);
        header + table.fields.iter().map(|field| self.inline(field).0 + tag(field)).sum::<u64>()
    }

    fn natural_align(&self, message: &Message) -> u64 {
        message.fields.iter().map(|field| self.inline(field).1).max().unwrap_or(1)
    }

    /// The size and the alignment of a field within its struct or table.
    fn inline(&self, field: &Field) -> (u64, u64) {
        let offset = if field.attributes.offset64 { (8, 8) } else { (4, 4) };
        let (size, align) = match field.ty {
            Type::Scalar(scalar) => (scalar.size() as u64, scalar.size() as u64),
            Type::Enum(id) => {
                (self.model[id].underlying.size() as u64, self.model[id].underlying.size() as u64)
            }
            Type::Message(id) => {
                self.layouts[id.0].as_ref().map_or(offset, |it| (it.size.into(), it.align.into()))
            }
            Type::String | Type::Bytes | Type::Union(_) => offset,
        };
        match field.count {
            Count::One => (size, align),
            Count::Exactly(length) => (size * u64::from(length), align),
            Count::Many => offset,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Compiler;

    fn layouts(schema: &str) -> Vec<Option<StructLayout>> {
        struct_layouts(&Compiler::default().compile_text("test.fbs", schema.as_bytes()).unwrap())
    }

    fn layout(size: u32, align: u32, offsets: &[u32], paddings: &[u32]) -> Option<StructLayout> {
        Some(StructLayout { size, align, offsets: offsets.to_vec(), paddings: paddings.to_vec() })
    }

    #[test]
    fn structs_are_padded_as_by_flatc() {
        let schema = "enum E : short { X }
            struct A { a: byte; b: long; c: byte; }
            table T { a: A; }
            struct B (force_align: 16) { a: bool; e: [E:3]; f: float; }
            struct C { a: byte; b: [B:2]; c: A; }";
        let expected = [
            layout(24, 8, &[0, 8, 16], &[7, 0, 7]),
            None,
            layout(16, 16, &[0, 2, 8], &[1, 0, 4]),
            layout(80, 16, &[0, 16, 48], &[15, 0, 8]),
        ];
        assert_eq!(layouts(schema), expected);
    }
}
