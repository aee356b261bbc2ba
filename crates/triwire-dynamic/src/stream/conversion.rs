//! Converts one stream to another on every core.

use std::io::{Read, Write};
use std::mem;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use super::parallel::piece_size;
use super::{Producer, Records, Rejected, Scrutiny, StreamError};
use crate::{Converter, Error};

/// Returns the number of records written. It takes trait objects so that it is compiled once, in this crate.
pub fn pipe(
    converter: &Converter,
    records: Records<Box<dyn Read + Send>>,
    scrutiny: Scrutiny,
    output: &mut dyn Write,
    skipped: &mut dyn FnMut(Rejected) -> Result<(), StreamError>,
) -> Result<u64, StreamError> {
    // One large record must not leave its room behind in every buffer.
    let (spares, most_room) = (Spares::default(), 4 * piece_size());
    let conversion = {
        let (converter, spares) = (converter.clone(), spares.clone());
        move || Conversion { converter: converter.with_large_buffers(), scrutiny, spares, out: Vec::new() }
    };
    let write = |mut bytes: Vec<u8>| {
        output.write_all(&bytes).and_then(|()| output.flush()).map_err(StreamError::Write)?;
        bytes.clear();
        bytes.shrink_to(most_room);
        spares.lock().unwrap_or_else(PoisonError::into_inner).push(bytes);
        Ok(())
    };
    let (count, _) = records.produce(&converter.options.limits, conversion, write, skipped)?;
    output.flush().map_err(StreamError::Write)?;
    Ok(count)
}

/// Buffers that have been written out. Reusing them spares the page faults of new ones.
type Spares = Arc<Mutex<Vec<Vec<u8>>>>;

struct Conversion {
    converter: Converter,
    scrutiny: Scrutiny,
    spares: Spares,
    out: Vec<u8>,
}

impl Producer for Conversion {
    type Output = Vec<u8>;

    #[inline]
    fn add(&mut self, record: &[u8], budget: u64) -> Result<ControlFlow<()>, Error> {
        if self.out.capacity() == 0 {
            self.out = self.spares.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default();
        }
        self.converter.set_budget(budget);
        self.converter.convert_scrutinised(self.scrutiny, record, &mut self.out).map(ControlFlow::Continue)
    }

    #[inline]
    fn size(&self) -> usize {
        self.out.len()
    }

    fn take(&mut self) -> Vec<u8> {
        mem::take(&mut self.out)
    }
}
