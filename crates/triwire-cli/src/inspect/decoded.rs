//! Records that do not hold their messages as they are: lines of Base64 or hex, and compressed gRPC frames.
//!
//! Each message is decoded in its place, so that a walker finds them all in one run of bytes.

use std::iter;
use std::ops::Range;

use triwire::internal::framing::{Found, Framing, Lines};
use triwire::{Error, ErrorKind, Limits};
use triwire_dynamic::inspection::fields;

use super::anatomy::{Payload, Specimen};

#[derive(Default)]
pub struct Decoded {
    pub bytes: Vec<u8>,
    pub messages: Vec<Range<u32>>,
    /// Why there are no more.
    pub fault: Option<String>,
}

/// Each line that is not blank, and where it starts.
pub fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let (mut lines, mut start) = (Lines::default(), 0);
    iter::from_fn(move || {
        loop {
            let (at, rest) = (start, &text[start..]);
            match lines.find(rest, true, &Limits::new()).ok()? {
                Found::Record { message, len } => {
                    start += len;
                    return Some((at, &rest[message]));
                }
                Found::Gap(len) => start += len,
                Found::Incomplete => return None,
            }
        }
    })
}

/// The bytes that `text` spells in Base64 or in hex.
pub fn spelled<'a>(framing: Framing, text: &'a [u8], scratch: &'a mut Vec<u8>) -> Result<&'a [u8], Error> {
    framing.open(text, scratch, &Limits::new(), u64::MAX).map(|opened| opened.bytes)
}

impl Decoded {
    pub fn of_lines(text: &[u8], framing: Framing) -> Self {
        let (mut decoded, mut scratch) = (Self::default(), Vec::new());
        for (start, line) in lines(text) {
            match spelled(framing, line, &mut scratch) {
                Ok(message) => decoded.push(message),
                Err(error) => {
                    let number = 1 + text[..start].iter().filter(|&&byte| byte == b'\n').count();
                    return Self { fault: Some(format!("line {number}: {}", error.unplaced())), ..decoded };
                }
            }
        }
        decoded
    }

    /// Goes up to the first frame that cannot be read, and leaves the rest as it is, for the walker to say why. It
    /// fails if there would be over `most` bytes.
    pub fn of_grpc(specimen: Specimen<'_>, limits: &Limits, most: u64) -> Result<Self, Error> {
        let (mut decoded, mut scratch, mut end) = (Self::default(), Vec::new(), 0);
        for frame in specimen.frames(Some(Framing::Grpc)).map_while(Result::ok) {
            if frame.payload == Payload::Trailers {
                continue;
            }
            let record = &specimen.bytes[frame.range.start as usize..frame.range.end as usize];
            let room = most.saturating_sub(decoded.bytes.len() as u64);
            let message = match Framing::Grpc.open(record, &mut scratch, limits, room) {
                Ok(opened) => opened.bytes,
                Err(error) if error.kind() == ErrorKind::Malformed || frame.whole.is_err() => break,
                Err(error) => return Err(error),
            };
            decoded.bytes.extend_from_slice(&specimen.bytes[end..frame.message.start as usize]);
            limits.check_size(decoded.bytes.len() + message.len())?;
            decoded.push(message);
            end = frame.range.end as usize;
        }
        decoded.bytes.extend_from_slice(&specimen.bytes[end..]);
        limits.check_size(decoded.bytes.len()).map(|_| decoded)
    }

    fn push(&mut self, message: &[u8]) {
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_slice(message);
        self.messages.push(start..self.bytes.len() as u32);
    }

    /// Whether lines that are each valid Protobuf are more likely parts of one message. Its fields come in the order of
    /// their numbers, and a program has broken it at a usual width, or in hex a person has after each field.
    pub fn is_one_message(&self, framing: Framing) -> bool {
        const USUAL_WIDTHS: [usize; 6] = [16, 30, 32, 45, 48, 57];
        let numbers = |line: &Range<u32>| {
            fields(&self.bytes[line.start as usize..line.end as usize]).flatten().map(|(tag, _)| tag >> 3)
        };
        let Some((last, others)) = self.messages.split_last() else { return false };
        let width = self.messages[0].len();
        let is_wrapped = USUAL_WIDTHS.contains(&width)
            && last.len() < width
            && others.iter().all(|line| line.len() == width);
        self.messages.windows(2).all(|pair| match (numbers(&pair[0]).last(), numbers(&pair[1]).next()) {
            (Some(before), Some(after)) if is_wrapped => before <= after,
            (Some(before), Some(after)) => before < after && framing == Framing::Hex,
            _ => is_wrapped,
        })
    }
}
