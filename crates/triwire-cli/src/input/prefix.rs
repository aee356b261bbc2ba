//! Looks at the start of a Protobuf stream before any record is taken from it.

use triwire::internal::framing::Prefix;
use triwire_dynamic::MessageType;
use triwire_dynamic::inspection::describe;

use crate::failure::Failure;
use crate::inspect::prefix::{OtherPrefix, other_prefix};
use crate::io::{Peek, Start};

/// The prefix that the records of `input` have, if it is not a varint. `start` keeps what is read from it.
///
/// A live stream is held up only while its records are empty or broken, as the misread ones would be.
pub fn foreign_prefix(ty: &MessageType, input: &mut Peek, start: &Start) -> Option<Prefix> {
    loop {
        let known = start.bytes().len();
        let (ended, start) = (input.byte(known).is_none(), start.bytes());
        match other_prefix(ty, &start, ended) {
            OtherPrefix::No => return None,
            OtherPrefix::Perhaps(prefix) if ended || start.len() == Start::KEPT => return prefix,
            OtherPrefix::Perhaps(_) => {}
        }
    }
}

pub fn refusal(prefix: Prefix) -> Failure {
    let (found, expected) = (describe(prefix), describe(Prefix::Varint));
    Failure::new(format_args!("the input looks like {found}, and not like {expected} (byte 0)")).hint(
        format_args!(
            "pass --from-framing {}, or if the lengths are varints, --from-framing varint",
            prefix.framing().name()
        ),
    )
}
