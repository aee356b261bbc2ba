//! Works through a stream on every core, and keeps its order.
//!
//! Workers take turns at the input. In its turn a worker queues a channel for its output and cuts
//! itself a batch, so the queue is in the order of the input. The calling thread drains one channel
//! after another. The queue and the channels are bounded, which bounds the memory, and a send fails
//! once the caller has left, which ends the workers.

use std::io::Read;
use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::{mem, thread};

use super::records::{Records, Source};
use super::splitter::{Batch, Splitter};
use super::{Place, Rejected, StreamError, stack_size};
use crate::{Error, Limits};

/// The output that may wait to be consumed, for all workers together.
const OUTPUT_BUDGET: usize = 12 << 20;

/// A piece is handed over when it has this many errors, which take memory too.
const MOST_SKIPPED: usize = 256;

/// Turns records into output of any type, such as bytes or a batch of columns. Each thread has its own.
pub trait Producer {
    /// What consecutive records become.
    type Output: Send + 'static;

    /// Adds one record, for which it may use `budget` bytes of memory. An error must leave the output as it was.
    /// With `Break`, the stream ends after this record.
    fn add(&mut self, record: &[u8], budget: u64) -> Result<ControlFlow<()>, Error>;

    /// About how many bytes the output takes so far. This decides when it is handed over.
    fn size(&self) -> usize;

    /// Hands over the output of the records since the last call. There is at least one.
    fn take(&mut self) -> Self::Output;
}

/// The number of good records, and the place of the last one if the producer broke off there.
pub type Outcome = Result<(u64, Option<Place>), StreamError>;

impl<R: Read + Send + 'static> Records<R> {
    /// Gives the records to producers on every core, and their outputs to `consume` in the order of the input.
    /// Bad records that are left out go to `skipped`, in that order too, and it may end the stream.
    ///
    /// On an error, the output of all earlier records has been consumed, and none of a later one.
    pub fn produce<P: Producer>(
        mut self,
        limits: &Limits,
        make_producer: impl FnOnce() -> P + Clone + Send + 'static,
        mut consume: impl FnMut(P::Output) -> Result<(), StreamError>,
        skipped: impl FnMut(Rejected) -> Result<(), StreamError>,
    ) -> Outcome {
        if let Source::Stream { input, splitter, .. } = self.source {
            let most_skipped = self.skip_bad.then_some(if self.may_stop { 1 } else { MOST_SKIPPED });
            let batches = start_workers(input, *splitter, limits, most_skipped, make_producer)?;
            return consume_in_order(&batches, consume, skipped);
        }
        let Some((message, place)) = self.next_record()? else { return Ok((0, None)) };
        let mut producer = make_producer();
        let flow = producer.add(message, place.budget)?;
        consume(producer.take())?;
        Ok((1, flow.is_break().then_some(place)))
    }
}

/// What a worker hands to the calling thread.
struct Piece<T> {
    /// It is `None` if no record was good.
    output: Option<T>,
    good: u64,
    skipped: Vec<Rejected>,
    then: Then,
}

enum Then {
    /// The batch has more pieces.
    More,
    NextBatch,
    /// The stream is over, at its end or at the record where the producer broke off.
    End(Option<Place>),
    Fail(StreamError),
}

/// The pieces of one batch arrive on each of its channels.
type Batches<T> = Receiver<Receiver<Piece<T>>>;

fn worker_count() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Output is handed over when it reaches this size, even in the middle of a batch.
pub fn piece_size() -> usize {
    (OUTPUT_BUDGET / (2 * worker_count())).clamp(16 << 10, 512 << 10)
}

fn start_workers<P: Producer>(
    input: impl Read + Send + 'static,
    splitter: Splitter,
    limits: &Limits,
    most_skipped: Option<usize>,
    make_producer: impl FnOnce() -> P + Clone + Send + 'static,
) -> Result<Batches<P::Output>, StreamError> {
    let (workers, piece_size) = (worker_count(), piece_size());
    let (queue, batches) = sync_channel(workers);
    let shared = Arc::new(Mutex::new(Shared { input: Box::new(input), splitter, queue }));
    for started in 0..workers {
        let (shared, make_producer) = (shared.clone(), make_producer.clone());
        let work = move || {
            Worker { producer: make_producer(), piece_size, most_skipped, good: 0, skipped: Vec::new() }
                .run(&shared)
        };
        // The threads are never joined, since one may be waiting for input that does not come.
        match thread::Builder::new().stack_size(stack_size(limits)).spawn(work) {
            Ok(_) => {}
            Err(error) if started == 0 => return Err(StreamError::Thread(error)),
            Err(_) => break,
        }
    }
    Ok(batches)
}

fn consume_in_order<T>(
    batches: &Batches<T>,
    mut consume: impl FnMut(T) -> Result<(), StreamError>,
    mut on_skipped: impl FnMut(Rejected) -> Result<(), StreamError>,
) -> Outcome {
    const LOST: &str = "a worker panicked";
    let (mut batch, mut records) = (batches.recv().expect(LOST), 0);
    loop {
        let Piece { output, good, skipped, then } = batch.recv().expect(LOST);
        output.map_or(Ok(()), &mut consume)?;
        skipped.into_iter().try_for_each(&mut on_skipped)?;
        records += good;
        match then {
            Then::More => {}
            Then::NextBatch => batch = batches.recv().expect(LOST),
            Then::End(place) => return Ok((records, place)),
            Then::Fail(error) => return error.or_skip(on_skipped).map(|()| (records, None)),
        }
    }
}

/// What the workers take turns at.
struct Shared<T> {
    input: Box<dyn Read + Send>,
    splitter: Splitter,
    queue: SyncSender<Receiver<Piece<T>>>,
}

struct Worker<P> {
    producer: P,
    piece_size: usize,
    /// How many bad records end a piece. It is `None` if one ends the stream.
    most_skipped: Option<usize>,
    /// The good records and the bad ones since the last piece.
    good: u64,
    skipped: Vec<Rejected>,
}

impl<P: Producer> Worker<P> {
    /// It returns when the stream is over, or the calling thread has left.
    fn run(mut self, shared: &Mutex<Shared<P::Output>>) -> Option<()> {
        let largest = self.piece_size / 2;
        let (mut batch, mut target) = (Batch::default(), largest / 8);
        loop {
            let (pieces, receiver) = sync_channel(1);
            let filled = {
                let Shared { input, splitter, queue } = &mut *shared.lock().ok()?;
                queue.send(receiver).ok()?;
                splitter.fill(input, &mut batch, target)
            };
            if batch.len() == 0 {
                return pieces.send(self.piece(filled.map_or_else(Then::Fail, |()| Then::End(None)))).ok();
            }
            // A batch of several pieces has to wait for the calling thread, so aim at half a piece.
            let produced = self.work(&mut batch, &pieces)?;
            target = (batch.weight().saturating_mul(largest) / produced.max(1)).min(largest);
        }
    }

    /// Returns the size of the output, or `None` if the stream is over.
    fn work(&mut self, batch: &mut Batch, pieces: &SyncSender<Piece<P::Output>>) -> Option<usize> {
        let mut produced = 0;
        for index in 0..batch.len() {
            if self.producer.size() >= self.piece_size || Some(self.skipped.len()) == self.most_skipped {
                produced += self.producer.size();
                pieces.send(self.piece(Then::More)).ok()?;
            }
            let added = self.producer.add(batch.record(index), batch.budget);
            self.good += u64::from(added.is_ok());
            let then = match added {
                Ok(ControlFlow::Continue(())) => continue,
                Err(error) if self.most_skipped.is_some() => {
                    let error = batch.place(index).locate(error);
                    self.skipped.push(Rejected { error, bytes: batch.record(index).to_vec() });
                    continue;
                }
                Ok(ControlFlow::Break(())) => Then::End(Some(batch.place(index))),
                Err(error) => Then::Fail(batch.place(index).locate(error).into()),
            };
            pieces.send(self.piece(then)).ok()?;
            return None;
        }
        produced += self.producer.size();
        pieces.send(self.piece(Then::NextBatch)).ok()?;
        Some(produced)
    }

    fn piece(&mut self, then: Then) -> Piece<P::Output> {
        let (good, skipped) = (mem::take(&mut self.good), mem::take(&mut self.skipped));
        Piece { output: (good > 0).then(|| self.producer.take()), good, skipped, then }
    }
}
