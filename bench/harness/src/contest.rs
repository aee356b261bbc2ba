//! One operation on one workload: its contenders are selected, checked, then timed.

use std::fmt::Display;

use anyhow::{Context, Result, ensure};

use crate::options::Options;
use crate::report::{Row, is_triwire};
use crate::{Contender, timing};

/// Whether two encodings hold the same value.
pub type Same = fn(&[u8], &[u8]) -> Result<bool>;

/// The selected contenders for one operation on one workload.
pub struct Contest<I: ?Sized = [u8]> {
    operation: &'static str,
    workload: String,
    contenders: Vec<Contender<I>>,
    reports_sizes: bool,
    size_limit: Option<usize>,
}

impl<I: ?Sized> Contest<I> {
    /// Whether `--only` left no contender, so that no input need be prepared.
    pub fn is_empty(&self) -> bool {
        self.contenders.is_empty()
    }

    /// Reports the total size of each library's outcomes beside its time.
    pub fn reporting_sizes(self) -> Self {
        Self { reports_sizes: true, ..self }
    }

    /// Fails the check if triwire's outcomes take more than `bytes` in all.
    pub fn limiting_triwire_to(self, bytes: usize) -> Self {
        Self { size_limit: Some(bytes), ..self }
    }
}

/// A run of a suite.
pub struct Bench<'a> {
    pub(crate) options: &'a Options,
    pub(crate) checked: usize,
    pub(crate) rows: Vec<Row>,
}

impl Bench<'_> {
    /// Whether nothing will be timed.
    pub fn only_checks(&self) -> bool {
        self.options.check
    }

    /// Keeps the contenders that `--only` asks for.
    pub fn select<I: ?Sized>(
        &self,
        operation: &'static str,
        workload: &str,
        contenders: impl IntoIterator<Item = Contender<I>>,
    ) -> Contest<I> {
        let workload = workload.to_owned();
        let selected =
            |contender: &Contender<I>| self.options.selects([operation, &workload, contender.library]);
        let contenders = contenders.into_iter().filter(selected).collect();
        Contest { operation, workload, contenders, reports_sizes: false, size_limit: None }
    }

    /// Checks that each contender turns each input into the `same` value as `expected`, then times them.
    pub fn run<I: ?Sized>(
        &mut self,
        contest: Contest<I>,
        inputs: &[&I],
        expected: &[&[u8]],
        same: Same,
    ) -> Result<()> {
        let Contest { operation, workload, mut contenders, reports_sizes, size_limit } = contest;
        let mut sizes = Vec::new();
        for contender in &mut contenders {
            let size = check(contender, inputs, expected, same, size_limit)
                .with_context(|| format!("{operation}: {}", contender.library))?;
            sizes.push(reports_sizes.then_some(size));
            self.checked += 1;
        }
        if self.options.check || contenders.is_empty() {
            return Ok(());
        }
        eprintln!("timing {workload}: {operation}");
        let times = timing::race(&mut contenders, inputs, self.options)?;
        let mut rows: Vec<Row> = Vec::new();
        for ((contender, ns), bytes) in contenders.iter().zip(times).zip(sizes) {
            let row = Row { operation, workload: workload.clone(), library: contender.library, ns, bytes };
            match rows.iter_mut().find(|best| best.library == row.library) {
                Some(best) if row.ns < best.ns => *best = row,
                Some(_) => {}
                None => rows.push(row),
            }
        }
        self.rows.extend(rows);
        Ok(())
    }
}

/// Prepares the contender, checks its outcomes and gives their total size.
fn check<I: ?Sized>(
    contender: &mut Contender<I>,
    inputs: &[&I],
    expected: &[&[u8]],
    same: Same,
    size_limit: Option<usize>,
) -> Result<usize> {
    assert_eq!(inputs.len(), expected.len());
    contender.work.prepare(inputs)?;
    let same = contender.same.unwrap_or(same);
    let mut size = 0;
    for (index, expected) in expected.iter().enumerate() {
        let verdict = contender.work.outcome(inputs, index).and_then(|found| {
            ensure!(
                found == *expected || same(&found, expected)?,
                "the values differ\n   found: {}\nexpected: {}",
                excerpt(&found),
                excerpt(expected)
            );
            Ok(found.len())
        });
        size += verdict.with_context(|| format!("record {}", index + 1))?;
    }
    if let Some(limit) = size_limit.filter(|_| is_triwire(contender.library)) {
        ensure!(size <= limit, "it writes {size} bytes in all, and the limit is {limit}");
    }
    Ok(size)
}

/// The start of a record, which may take megabytes.
fn excerpt(record: &[u8]) -> impl Display {
    record[..record.len().min(4096)].escape_ascii()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_compares_values_and_names_the_record_that_differs() {
        let mut copy = Contender::appending("copy", |input: &[u8], out| {
            out.extend_from_slice(input);
            Ok(())
        });
        let inputs: [&[u8]; 2] = [b"[1]", b"[2]"];
        check(&mut copy, &inputs, &[b"[ 1 ]", b"[2]"], crate::same_json, None).unwrap();
        let error = check(&mut copy, &inputs, &[b"[1]", b"[3]"], crate::same_json, None).unwrap_err();
        assert_eq!(format!("{error:#}"), "record 2: the values differ\n   found: [2]\nexpected: [3]");
    }

    #[test]
    fn prepared_values_are_checked_in_order_and_only_triwire_is_limited_in_size() {
        let size = |library, limit| {
            let parse = |input: &str| Ok(input.parse::<usize>()?);
            let mut contender = Contender::encoding(library, parse, |&count, out| {
                out.resize(count, b'x');
                Ok(())
            });
            check(&mut contender, &["1", "3"], &[b"x", b"xxx"], |_, _| Ok(false), Some(limit))
        };
        assert_eq!(size("triwire", 4).unwrap(), 4);
        assert_eq!(size("peer", 3).unwrap(), 4);
        assert_eq!(
            size("triwire", 3).unwrap_err().to_string(),
            "it writes 4 bytes in all, and the limit is 3"
        );
    }
}
