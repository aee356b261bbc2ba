//! Looks through the records of an input on every core.

use std::io::Read;
use std::ops::ControlFlow;

use super::{Place, Producer, Records, Rejected, StreamError};
use crate::{Error, Limits};

impl<R: Read + Send + 'static> Records<R> {
    /// Goes up to the first record in which a test finds something. Each thread makes itself a test, which takes
    /// a record and its budget. Bad records that are left out go to `skipped`, in the order of the input.
    ///
    /// It returns the number of good records, and what was found in the last of them.
    pub fn search<T: Send + 'static, F: FnMut(&[u8], u64) -> Result<Option<T>, Error>>(
        self,
        limits: &Limits,
        make_test: impl FnOnce() -> F + Clone + Send + 'static,
        mut skipped: impl FnMut(Error),
    ) -> Result<(u64, Option<(T, Place)>), StreamError> {
        let mut found = None;
        let keep = |output| {
            found = output;
            Ok(())
        };
        let skipped = |Rejected { error, .. }| {
            skipped(error);
            Ok(())
        };
        let (count, place) =
            self.produce(limits, || Search { test: make_test(), found: None }, keep, skipped)?;
        Ok((count, found.zip(place)))
    }
}

struct Search<T, F> {
    test: F,
    found: Option<T>,
}

impl<T: Send + 'static, F: FnMut(&[u8], u64) -> Result<Option<T>, Error>> Producer for Search<T, F> {
    type Output = Option<T>;

    fn add(&mut self, record: &[u8], budget: u64) -> Result<ControlFlow<()>, Error> {
        self.found = (self.test)(record, budget)?;
        Ok(if self.found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn size(&self) -> usize {
        0
    }

    fn take(&mut self) -> Option<T> {
        self.found.take()
    }
}
