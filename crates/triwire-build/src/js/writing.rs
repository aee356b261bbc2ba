//! What the writers of both binary formats do with a field before they store it.

use triwire_schema::mapping::{Count, Field, Form, Format, Presence};

use super::spelling::{callers_field, name_field, property, quoted};
use super::{FieldSet, Generator};
use crate::code::{Code, put};

/// When a field is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Stored {
    /// If it is callers_field, and differs from what an absent field reads as.
    IfItDiffers,
    IfGiven,
    /// Always, with its default if it is not given.
    Always,
}

/// A type with up to this many fields compares the names of properties inline. The runtime checks a wider
/// one.
const FEW_PROPERTIES: usize = 16;

impl Generator<'_> {
    /// The names of a type's properties, and a quick test for a plain object that has no other.
    pub(super) fn properties(&self, code: &mut Code, ty: usize) {
        let (message, id) = (&self.mapping.messages[ty], self.id(ty));
        if message.form == Form::MapEntry {
            return;
        }
        let names: Vec<_> = message.fields.iter().map(|field| quoted(property(field))).collect();
        put!(
            code,
            "const properties${id} = {{ type: {:?}, names: [{}], seen: [] }};",
            message.full_name,
            names.join(", ")
        );
        if self.has_few_properties(ty) {
            let tests: Vec<_> = names.iter().map(|name| format!("name !== {name}")).collect();
            put!(
                code,
                "const fits${id} = (m) => {{
                    if (m?.constructor !== Object) return false;
                    for (const name in m) if ({}) return false;
                    return true;
                }};",
                tests.join(" && ")
            );
        }
    }

    fn has_few_properties(&self, ty: usize) -> bool {
        (1..=FEW_PROPERTIES).contains(&self.mapping.messages[ty].fields.len())
    }

    /// The statement that checks a caller's object. A map's entries need none, since the runtime makes them.
    pub(super) fn check_statement(&self, ty: usize, format: Format, object: &str) -> String {
        let call = self.check_call(ty, format, object);
        match self.mapping.messages[ty].form {
            Form::MapEntry => String::new(),
            _ if self.has_few_properties(ty) => format!("if (!fits${}({object})) {call};", self.id(ty)),
            _ => format!("{call};"),
        }
    }

    /// The call that checks an object, and returns whether unknown fields will be written.
    fn check_call(&self, ty: usize, format: Format, object: &str) -> String {
        let function = match format {
            Format::Protobuf => "checkMessage",
            Format::FlatBuffers => "checkTable",
        };
        format!("tw.{function}({object}, properties${})", self.id(ty))
    }

    /// Loads a field of `m` into `v` and checks it. `write` then adds the statements that store `v`, which
    /// for a map holds its sorted entries.
    pub(super) fn with_checked_field(
        &self,
        code: &mut Code,
        ty: usize,
        field: &Field,
        stored: Stored,
        format: Format,
        write: impl FnOnce(&mut Code),
    ) {
        let message = &self.mapping.messages[ty];
        let differs = self.differs(field).filter(|_| stored == Stored::IfItDiffers);
        put!(code, "{}", name_field(field));
        let mut tests = Vec::new();
        match field.presence {
            Presence::Required if !message.is_struct() => {
                put!(code, "if ((v = {}) == null) throw tw.missing();", callers_field(field));
                if let (Some(Form::Union { .. }), Some(union), Count::One) =
                    (self.form(&field.kind), field.message(), field.count)
                {
                    let (id, is_unknown) = (self.id(union), self.check_call(union, format, "v"));
                    put!(code, "if (tw.tagOf(v, tags${id}) === 0 && !{is_unknown}) throw tw.missing();");
                }
            }
            // A map has no absent values.
            _ if message.form == Form::MapEntry => put!(code, "v = {};", callers_field(field)),
            _ if stored == Stored::Always => {
                put!(code, "v = {} ?? {};", callers_field(field), self.absent_value(field))
            }
            _ => tests.push(format!("(v = {}) != null", callers_field(field))),
        }
        tests.extend(differs.clone());
        // Even with no test it needs a block, since `write` may declare constants.
        match tests.is_empty() {
            true => put!(code, "{{"),
            false => put!(code, "if ({}) {{", tests.join(" && ")),
        }
        if let Some(oneof) = field.oneof.filter(|&oneof| !self.is_split(ty, oneof)) {
            put!(code, "has{oneof} = tw.onlyMember(has{oneof}, {});", quoted(&message.oneofs[oneof].name));
        }
        match field.count {
            Count::Exactly(len) => put!(code, "tw.fixedArray(v, {len});"),
            Count::Many if differs.is_none() => put!(code, "tw.array(v);"),
            _ => {}
        }
        write(code);
        put!(code, "}}");
    }

    /// Whether a member of the oneof lies in the overflow slot, so that no single function sees all its
    /// members.
    pub(super) fn is_split(&self, ty: usize, oneof: usize) -> bool {
        FieldSet::Overflow.of(&self.mapping.messages[ty]).any(|field| field.oneof == Some(oneof))
    }

    pub(super) fn check_split_oneofs(&self, code: &mut Code, ty: usize) {
        let oneofs = self.mapping.messages[ty].oneofs.iter().enumerate();
        for (oneof, declared) in oneofs.filter(|&(oneof, _)| self.is_split(ty, oneof)) {
            put!(code, "tw.checkOneof(m, members{oneof}${}, {});", self.id(ty), quoted(&declared.name));
        }
    }
}
