//! The time that each operation takes.
//!
//! Every pass goes through all the messages. The operations take turns, so that a busy spell of the
//! machine hits them alike, and a low quantile of the rounds leaves such spells out.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde::Serialize;
use triwire_dynamic::in_place::{Probe, verify};
use triwire_dynamic::{Error, Format, Limits, Message, MessageType, Options};

use super::dataset::{Dataset, Encoded};

const TIMING: Duration = Duration::from_millis(1200);
const MOST_ROUNDS: usize = 40;
/// A turn repeats its pass to last about this long, which is far above the clock's resolution.
const TURN: Duration = Duration::from_millis(2);

/// Nanoseconds for one message.
#[derive(Serialize)]
pub struct Times {
    pub encode_ns: f64,
    pub decode_ns: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verify_ns: Option<f64>,
    /// One field, read in place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_ns: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_field: Option<String>,
}

pub fn measure(
    dataset: &Dataset,
    ty: &MessageType,
    options: Options,
    limits: Limits,
) -> Result<Vec<Times>, Error> {
    let mut contenders: Vec<_> =
        dataset.formats.iter().map(|encoded| Contender::new(dataset, encoded, ty, limits)).collect();
    let mut operations: Vec<_> = contenders.iter_mut().flat_map(Contender::operations).collect();
    let scratch = &mut Scratch { buffer: Vec::new(), message: Message::with_options(ty, options) };
    let started = Instant::now();
    operations.iter_mut().try_for_each(|operation| operation.warm_up(scratch))?;
    for _ in 0..MOST_ROUNDS {
        operations.iter_mut().try_for_each(|operation| operation.take_turn(scratch))?;
        if started.elapsed() > TIMING {
            break;
        }
    }
    Ok(contenders.into_iter().map(Contender::times).collect())
}

/// What the operations write to. They share it, as it grows as large as the largest message.
struct Scratch {
    buffer: Vec<u8>,
    message: Message,
}

/// The operations of one format.
struct Contender<'a> {
    encode: Operation<'a>,
    decode: Operation<'a>,
    verify: Option<Operation<'a>>,
    read: Option<(Operation<'a>, String)>,
}

impl<'a> Contender<'a> {
    fn new(dataset: &'a Dataset, encoded: &'a Encoded, ty: &'a MessageType, limits: Limits) -> Self {
        let (format, inputs) = (encoded.format, || encoded.messages().collect());
        let encode =
            Operation::new(dataset.messages.iter().collect(), move |message, Scratch { buffer, .. }| {
                buffer.clear();
                message.encode(format, black_box(buffer))
            });
        let decode = Operation::new(inputs(), move |bytes, scratch| {
            black_box(&mut scratch.message).decode(format, bytes)
        });
        let in_place = format == Format::FlatBuffers;
        let verify = in_place.then(|| Operation::new(inputs(), move |bytes, _| verify(ty, bytes, &limits)));
        let read = in_place.then(|| read_in_place(dataset, encoded)).flatten();
        Self { encode, decode, verify, read }
    }

    fn operations(&mut self) -> impl Iterator<Item = &mut Operation<'a>> {
        let read = self.read.as_mut().map(|(operation, _)| operation);
        [&mut self.encode, &mut self.decode].into_iter().chain(&mut self.verify).chain(read)
    }

    fn times(self) -> Times {
        let (read, read_field) = self.read.unzip();
        Times {
            encode_ns: self.encode.nanoseconds(),
            decode_ns: self.decode.nanoseconds(),
            verify_ns: self.verify.map(Operation::nanoseconds),
            read_ns: read.map(Operation::nanoseconds),
            read_field,
        }
    }
}

/// Reads a field that most messages have, from those alone: finding nothing is quicker.
fn read_in_place<'a>(dataset: &Dataset, encoded: &'a Encoded) -> Option<(Operation<'a>, String)> {
    const CANDIDATES: usize = 16;
    let holders = |probe: &Probe| -> Vec<_> {
        encoded.messages().filter(|bytes| probe.read(bytes).is_some()).collect()
    };
    let candidates = dataset.messages.iter().filter_map(Probe::choose).take(CANDIDATES);
    let (inputs, probe) = candidates
        .map(|probe| (holders(&probe), probe))
        .filter(|(inputs, _)| !inputs.is_empty())
        .max_by_key(|(inputs, _)| inputs.len())?;
    let path = probe.path().to_owned();
    let operation = Operation::new(inputs, move |bytes, _| {
        black_box(probe.read(bytes));
        Ok(())
    });
    Some((operation, path))
}

/// Makes the given number of passes.
type Passes<'a> = Box<dyn Fn(u32, &mut Scratch) -> Result<(), Error> + 'a>;

struct Operation<'a> {
    run: Passes<'a>,
    messages: usize,
    passes: u32,
    /// Nanoseconds for one message, in each round.
    rounds: Vec<f64>,
}

impl<'a> Operation<'a> {
    fn new<T: Copy + 'a>(inputs: Vec<T>, each: impl Fn(T, &mut Scratch) -> Result<(), Error> + 'a) -> Self {
        let messages = inputs.len();
        let run = move |passes, scratch: &mut Scratch| {
            (0..passes).try_for_each(|_| inputs.iter().try_for_each(|&input| each(black_box(input), scratch)))
        };
        Self { run: Box::new(run), messages, passes: 1, rounds: Vec::new() }
    }

    /// Grows the buffers, fills the caches, and finds how many passes make a turn.
    fn warm_up(&mut self, scratch: &mut Scratch) -> Result<(), Error> {
        while self.time(scratch)? < TURN {
            self.passes *= 2;
        }
        Ok(())
    }

    fn take_turn(&mut self, scratch: &mut Scratch) -> Result<(), Error> {
        let time = self.time(scratch)?;
        self.rounds.push(time.as_nanos() as f64 / (f64::from(self.passes) * self.messages as f64));
        Ok(())
    }

    fn time(&mut self, scratch: &mut Scratch) -> Result<Duration, Error> {
        let started = Instant::now();
        (self.run)(self.passes, scratch)?;
        Ok(started.elapsed())
    }

    /// The first decile, to a tenth of a nanosecond.
    fn nanoseconds(mut self) -> f64 {
        self.rounds.sort_by(f64::total_cmp);
        (self.rounds[self.rounds.len() / 10] * 10.0).round() / 10.0
    }
}
