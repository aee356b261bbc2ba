//! Converts or searches a stream on every core, and keeps its order.
//!
//! Workers take turns at the input. In its turn a worker queues a channel for its output and cuts
//! itself a batch, so the queue is in the order of the input. The calling thread drains one channel
//! after another. The queue and the channels are bounded, which bounds the memory, and a send fails
//! once the caller has left, which ends the workers.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::{mem, thread};

use super::splitter::{Batch, Splitter};
use super::{Place, Scrutiny, StreamError, stack_size};
use crate::{Converter, Error, Limits};

/// The output that may wait to be written, for all workers together.
const OUTPUT_BUDGET: usize = 12 << 20;

/// A piece is handed over when it has this many errors, which take memory too.
const MOST_SKIPPED: usize = 256;

/// What a worker hands to the writer.
struct Piece<T> {
    bytes: Vec<u8>,
    skipped: Vec<Error>,
    then: Then<T>,
}

enum Then<T> {
    /// The batch has more output.
    More,
    /// The batch is done, and had this many good records.
    NextBatch(usize),
    End,
    /// The batch had this many good records, up to and with the one at which the task found something.
    Found(usize, T, Place),
    Fail(StreamError),
}

/// Buffers that have been written out. Reusing them spares the page faults of new ones.
type Spares = Arc<Mutex<Vec<Vec<u8>>>>;

pub fn pipe<R: Read + Send + 'static>(
    converter: &Converter,
    splitter: Splitter<R>,
    skip_bad: bool,
    scrutiny: Scrutiny,
    output: impl Write,
    on_skipped: impl FnMut(Error),
) -> Result<u64, StreamError> {
    let (limits, converter) = (converter.options.limits, converter.clone());
    let make_task = move || {
        let mut converter = converter.clone();
        move |record: &[u8], budget, out: &mut Vec<u8>| {
            converter.set_budget(budget);
            converter.scrutinise(scrutiny, record)?;
            converter.convert(record, out).map(|()| None::<()>)
        }
    };
    run(splitter, &limits, skip_bad, make_task, output, on_skipped).map(|(records, _)| records)
}

/// Takes a record and its budget, and appends its output. If it finds something, the stream ends there.
pub trait Task<T>: FnMut(&[u8], u64, &mut Vec<u8>) -> Result<Option<T>, Error> {}

impl<T, F: FnMut(&[u8], u64, &mut Vec<u8>) -> Result<Option<T>, Error>> Task<T> for F {}

/// The number of good records, and what was found in the last of them.
pub type Outcome<T> = Result<(u64, Option<(T, Place)>), StreamError>;

/// Each worker makes itself a task.
pub fn run<R: Read + Send + 'static, T: Send + 'static, F: Task<T>>(
    splitter: Splitter<R>,
    limits: &Limits,
    skip_bad: bool,
    make_task: impl FnOnce() -> F + Clone + Send + 'static,
    output: impl Write,
    on_skipped: impl FnMut(Error),
) -> Outcome<T> {
    let workers = thread::available_parallelism().map_or(1, usize::from);
    let (queue, batches) = sync_channel(workers);
    let (input, spares) = (Arc::new(Mutex::new((splitter, queue))), Spares::default());
    let piece_size = (OUTPUT_BUDGET / (2 * workers)).clamp(16 << 10, 512 << 10);
    for started in 0..workers {
        let worker = Worker { input: input.clone(), spares: spares.clone(), piece_size, skip_bad };
        let make_task = make_task.clone();
        // The threads are never joined, since one may be waiting for input that does not come.
        let thread = thread::Builder::new().stack_size(stack_size(limits));
        match thread.spawn(move || worker.run(make_task())) {
            Ok(_) => {}
            Err(error) if started == 0 => return Err(StreamError::Thread(error)),
            Err(_) => break,
        }
    }
    drop(input);
    write_in_order(&batches, &spares, output, on_skipped)
}

fn write_in_order<T>(
    batches: &Receiver<Receiver<Piece<T>>>,
    spares: &Spares,
    mut output: impl Write,
    mut on_skipped: impl FnMut(Error),
) -> Outcome<T> {
    const LOST: &str = "a worker panicked";
    let (mut batch, mut records) = (batches.recv().expect(LOST), 0);
    loop {
        let Piece { bytes, skipped, then } = batch.recv().expect(LOST);
        output.write_all(&bytes).and_then(|()| output.flush()).map_err(StreamError::Write)?;
        spares.lock().expect(LOST).push(bytes);
        skipped.into_iter().for_each(&mut on_skipped);
        match then {
            Then::More => {}
            Then::NextBatch(count) => {
                (batch, records) = (batches.recv().expect(LOST), records + count as u64)
            }
            Then::End => return Ok((records, None)),
            Then::Found(count, found, place) => return Ok((records + count as u64, Some((found, place)))),
            Then::Fail(error) => return Err(error),
        }
    }
}

type Input<R, T> = (Splitter<R>, SyncSender<Receiver<Piece<T>>>);

struct Worker<R, T> {
    input: Arc<Mutex<Input<R, T>>>,
    spares: Spares,
    /// Output is handed over when it reaches this size, even in the middle of a batch.
    piece_size: usize,
    skip_bad: bool,
}

impl<R: Read, T> Worker<R, T> {
    /// Returns `None` when the writer has left.
    fn run(self, mut task: impl Task<T>) -> Option<()> {
        let largest = self.piece_size / 2;
        let (mut batch, mut target) = (Batch::default(), largest / 8);
        loop {
            let (pieces, receiver) = sync_channel(1);
            let filled = {
                let (splitter, queue) = &mut *self.input.lock().ok()?;
                queue.send(receiver).ok()?;
                splitter.fill(&mut batch, target)
            };
            if batch.len() == 0 {
                let then = filled.map_or_else(Then::Fail, |()| Then::End);
                return pieces.send(Piece { bytes: Vec::new(), skipped: Vec::new(), then }).ok();
            }
            // A batch of several pieces has to wait for the writer, so aim at half a piece.
            let written = self.work(&mut task, &mut batch, &pieces)?;
            target = (batch.weight().saturating_mul(largest) / written.max(1)).min(largest);
        }
    }

    /// Returns the size of the output, or `None` if the stream is over.
    fn work(
        &self,
        task: &mut impl Task<T>,
        batch: &mut Batch,
        pieces: &SyncSender<Piece<T>>,
    ) -> Option<usize> {
        let (mut bytes, mut written) = (self.buffer()?, 0);
        let (mut skipped, mut good) = (Vec::new(), 0);
        for index in 0..batch.len() {
            if bytes.len() >= self.piece_size || skipped.len() >= MOST_SKIPPED {
                written += bytes.len();
                pieces.send(Piece { bytes, skipped: mem::take(&mut skipped), then: Then::More }).ok()?;
                bytes = self.buffer()?;
            }
            let then = match task(batch.record(index), batch.budget, &mut bytes) {
                Ok(None) => {
                    good += 1;
                    continue;
                }
                Err(error) if self.skip_bad => {
                    skipped.push(batch.place(index).locate(error));
                    continue;
                }
                Ok(Some(found)) => Then::Found(good + 1, found, batch.place(index)),
                Err(error) => Then::Fail(batch.place(index).locate(error).into()),
            };
            pieces.send(Piece { bytes, skipped, then }).ok()?;
            return None;
        }
        written += bytes.len();
        pieces.send(Piece { bytes, skipped, then: Then::NextBatch(good) }).ok()?;
        Some(written)
    }

    fn buffer(&self) -> Option<Vec<u8>> {
        let mut bytes = self.spares.lock().ok()?.pop().unwrap_or_default();
        bytes.clear();
        // One large record must not leave its room behind in every buffer.
        bytes.shrink_to(4 * self.piece_size);
        Some(bytes)
    }
}
