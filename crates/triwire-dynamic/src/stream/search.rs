//! Looks through the records of an input on every core.

use std::io::{self, Read};

use super::parallel::{self, Outcome};
use super::records::{Records, Source};
use crate::{Error, Limits};

impl<R: Read + Send + 'static> Records<R> {
    /// Goes up to the first record in which a test finds something. Each thread makes itself a test, which takes
    /// a record and its budget. Bad records that are left out go to `skipped`, in the order of the input.
    ///
    /// It returns the number of good records, and what was found in the last of them.
    pub fn search<T: Send + 'static, F: FnMut(&[u8], u64) -> Result<Option<T>, Error>>(
        mut self,
        limits: &Limits,
        make_test: impl FnOnce() -> F + Clone + Send + 'static,
        skipped: impl FnMut(Error),
    ) -> Outcome<T> {
        if let Source::Stream { splitter, .. } = self.source {
            let make_task = move || {
                let mut test = make_test();
                move |record: &[u8], budget, _: &mut Vec<u8>| test(record, budget)
            };
            return parallel::run(*splitter, limits, self.skip_bad, make_task, io::sink(), skipped);
        }
        let Some((message, place)) = self.next_record()? else { return Ok((0, None)) };
        Ok((1, make_test()(message, place.budget)?.map(|found| (found, place))))
    }
}
