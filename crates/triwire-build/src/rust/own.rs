//! The code that copies a view into its owned type.

use super::catalog::RustType;
use super::definitions::members;
use super::message::{Holder, RustMessage, UNKNOWN};
use super::types::{Flavour, Spelling};
use crate::code::{Code, put};

/// Writes the code for a message and for its oneofs.
pub fn write(code: &mut Code, spelling: Spelling, message: &RustMessage) {
    if message.is_union() {
        return choice(code, spelling, message, RustType::Message(message.index), 0);
    }
    implement(code, spelling, RustType::Message(message.index), |code, owned| {
        put!(code, "{owned} {{");
        let names = members(message).into_iter().map(|member| match member.holder {
            Holder::Oneof(oneof) => &*message.oneofs[oneof],
            _ => &member.name,
        });
        names.chain([UNKNOWN]).for_each(|name| put!(code, "{name}: tw::Own::own(&self.{name}),"));
        code.lines("}");
    });
    for oneof in 0..message.oneofs.len() {
        choice(code, spelling, message, RustType::Oneof(message.index, oneof), oneof);
    }
}

/// Writes the code for a oneof or a union.
fn choice(code: &mut Code, spelling: Spelling, message: &RustMessage, ty: RustType, oneof: usize) {
    implement(code, spelling, ty, |code, owned| {
        code.lines("match self {");
        if message.is_union() {
            put!(code, "Self::None => {owned}::None,");
        }
        for name in message.variants(oneof).into_iter().map(|member| &member.name) {
            put!(code, "Self::{name}(value) => {owned}::{name}(tw::Own::own(value)),");
        }
        code.lines("}");
    });
}

/// `copy` writes the body of the method, unless the type borrows nothing and so is its own view.
fn implement(code: &mut Code, spelling: Spelling, ty: RustType, copy: impl FnOnce(&mut Code, &str)) {
    let (owned, view) = (spelling.path(ty, Flavour::Owned), spelling.path(ty, Flavour::View));
    let lifetime = if view == owned { "" } else { "<'_>" };
    put!(code, "\nimpl tw::Own<{owned}> for {view}{lifetime} {{\n#[inline]\nfn own(&self) -> {owned} {{");
    if view == owned {
        code.lines("*self")
    } else {
        copy(code, &owned)
    }
    code.lines("}\n}");
}
