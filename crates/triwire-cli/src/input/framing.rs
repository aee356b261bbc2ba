//! Looks at the start of a Protobuf stream before any record is taken from it.

use std::io;

use triwire_dynamic::{Frames, MessageType, OtherFrames, other_frames};

use crate::failure::Failure;
use crate::io::{Peek, Start};

/// The frames that `input` has, if they are not varints. `start` keeps what is read from it.
///
/// A live stream is held up only while its records are empty or broken, as the misread ones would be.
pub fn foreign_frames(ty: &MessageType, input: &mut Peek, start: &Start) -> io::Result<Option<Frames>> {
    loop {
        let known = start.bytes().len();
        let (ended, start) = (input.byte(known)?.is_none(), start.bytes());
        match other_frames(ty, &start, ended) {
            OtherFrames::No => return Ok(None),
            OtherFrames::Perhaps(frames) if ended || start.len() == Start::KEPT => return Ok(frames),
            OtherFrames::Perhaps(_) => {}
        }
    }
}

pub fn refusal(frames: Frames) -> Failure {
    Failure::new(format_args!("the input looks like {frames}, and not like {} (byte 0)", Frames::Varint))
        .hint("triwire reads no other lengths than varints; if these are varints, pass --from-framing varint")
}
