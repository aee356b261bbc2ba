//! Tells which prefix the records of a Protobuf stream have.

use triwire::internal::framing::Prefix;
use triwire_dynamic::MessageType;
use triwire_dynamic::inspection::{Frame, frames, is_whole, starts_known};

const FIXED: [Prefix; 3] = [Prefix::Grpc, Prefix::BigEndian, Prefix::LittleEndian];

/// Whether a stream that is said to have varint lengths has another prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OtherPrefix {
    No,
    /// More of the input may tell. If there is to be no more, this prefix is the answer.
    Perhaps(Option<Prefix>),
}

/// Judges by the `start` of an input, which is all of it if it has `ended`.
///
/// Read as varints, the zeros of a wider length are empty records, and its other bytes may cut out anything.
pub fn other_prefix(ty: &MessageType, start: &[u8], ended: bool) -> OtherPrefix {
    let own = FrameCount::new(ty, Prefix::Varint, start);
    let is_damaged = own.bad > 0 || own.is_broken || ended && own.covered < start.len();
    let is_mostly_empty = own.empty > own.good;
    if !is_damaged && !is_mostly_empty && own.good > 0 {
        return OtherPrefix::No;
    }
    let fits = |other: &FrameCount| {
        let (covers_most, is_promising) = (2 * other.covered > start.len(), !ended && other.is_promising);
        match is_damaged {
            true if other.good + other.bad == 0 => is_promising && own.bad >= own.good,
            true => other.good > other.bad && (covers_most || is_promising),
            false if ended => other.good > 0 && other.bad == 0 && other.covered == start.len(),
            false => other.good > 0 && other.bad == 0 && covers_most,
        }
    };
    let counts = FIXED.map(|prefix| (prefix, FrameCount::new(ty, prefix, start)));
    // A live stream must not wait for a prefix that has no evidence.
    let is_open = |other: &FrameCount| {
        let is_hopeless = other.is_broken || other.bad + usize::from(other.is_unpromising) > other.good;
        !is_hopeless && (is_damaged || own.good == 0 || other.good > 0)
    };
    let open: Vec<_> = counts.into_iter().filter(|(_, other)| is_open(other)).collect();
    let best = open
        .iter()
        .filter(|(_, other)| fits(other))
        .max_by_key(|(_, other)| (other.covered, other.good, -other.claimed));
    if open.is_empty() { OtherPrefix::No } else { OtherPrefix::Perhaps(best.map(|(prefix, _)| *prefix)) }
}

/// The records of an input in one framing.
#[derive(Default)]
struct FrameCount {
    empty: usize,
    good: usize,
    bad: usize,
    /// The bytes of whole frames.
    covered: usize,
    /// The length of a last record that is cut short. In the wrong byte order it is much larger.
    claimed: i32,
    /// The last record is cut short, and starts as one of the type does.
    is_promising: bool,
    /// The last record is cut short, and starts as none of the type does.
    is_unpromising: bool,
    is_broken: bool,
}

impl FrameCount {
    fn new(ty: &MessageType, prefix: Prefix, bytes: &[u8]) -> Self {
        let mut count = Self::default();
        for (frame, left) in frames(prefix, bytes) {
            match frame {
                Frame::Record([]) => count.empty += 1,
                Frame::Record(record) if !is_whole(record) => count.bad += 1,
                Frame::Record(_) | Frame::Opaque => count.good += 1,
                Frame::Cut(start, claimed) => {
                    let is_promising = starts_known(ty, start);
                    let is_unpromising = !is_promising && start.first().is_some_and(|&byte| byte < 0x80);
                    return Self { claimed, is_promising, is_unpromising, ..count };
                }
                Frame::Broken => return Self { is_broken: true, ..count },
            }
            count.covered = bytes.len() - left;
        }
        count
    }
}
