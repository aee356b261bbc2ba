//! What the writers of both binary formats do with a field before they store it.

use triwire_schema::mapping::{Count, Field, Form, Presence};

use super::spelling::{entering, given, quoted};
use super::{Fields, Generator, is_struct};
use crate::code::{Code, put};

/// When a field is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Stored {
    /// Unless it is absent, or what an absent field reads as.
    IfItDiffers,
    IfGiven,
    /// Its default stands in if it is absent.
    Always,
}

/// The first statement of a writer. Nearly every message is a plain object, which this tells at no cost.
pub const CHECK_OBJECT: &str = "if (m?.constructor !== Object) tw.object(m);";

impl Generator<'_> {
    /// Calls `write` for the statements that store `v`, which for a map holds its entries.
    pub(super) fn taking(
        &self,
        code: &mut Code,
        ty: usize,
        field: &Field,
        stored: Stored,
        write: impl FnOnce(&mut Code),
    ) {
        let message = &self.mapping.messages[ty];
        let differs = self.differs(field).filter(|_| stored == Stored::IfItDiffers);
        put!(code, "{}", entering(field));
        let mut tests = Vec::new();
        match field.presence {
            Presence::Required if !is_struct(message) => {
                put!(code, "if ((v = {}) == null) throw tw.missing();", given(field));
                if let (Some(Form::Union { .. }), Some(union), Count::One) =
                    (self.form(&field.kind), field.message(), field.count)
                {
                    put!(code, "if (tw.tagOf(v, tags${}) === 0) throw tw.missing();", self.id(union));
                }
            }
            // A map has no absent values.
            _ if message.form == Form::MapEntry => put!(code, "v = {};", given(field)),
            _ if stored == Stored::Always => put!(code, "v = {} ?? {};", given(field), self.unset(field)),
            _ => tests.push(format!("(v = {}) != null", given(field))),
        }
        tests.extend(differs.clone());
        // Even with no test it needs a block, since `write` may declare constants.
        match tests.is_empty() {
            true => put!(code, "{{"),
            false => put!(code, "if ({}) {{", tests.join(" && ")),
        }
        if let Some(oneof) = field.oneof.filter(|&oneof| !self.is_split(ty, oneof)) {
            put!(code, "has{oneof} = tw.onlyMember(has{oneof}, {});", quoted(&message.oneofs[oneof]));
        }
        match field.count {
            Count::Exactly(len) => put!(code, "tw.fixedArray(v, {len});"),
            Count::Many if differs.is_none() => put!(code, "tw.array(v);"),
            _ => {}
        }
        write(code);
        put!(code, "}}");
    }

    /// Whether a FlatBuffer keeps a member of the oneof as Protobuf, so that no one function meets them all.
    pub(super) fn is_split(&self, ty: usize, oneof: usize) -> bool {
        Fields::Overflow.of(&self.mapping.messages[ty]).any(|field| field.oneof == Some(oneof))
    }

    pub(super) fn check_split_oneofs(&self, code: &mut Code, ty: usize) {
        let oneofs = self.mapping.messages[ty].oneofs.iter().enumerate();
        for (oneof, name) in oneofs.filter(|&(oneof, _)| self.is_split(ty, oneof)) {
            put!(code, "tw.checkOneof(m, members{oneof}${}, {});", self.id(ty), quoted(name));
        }
    }
}
