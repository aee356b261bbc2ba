//! One operation on one workload: its contenders are selected, checked, then timed.

use anyhow::{Context, Result, ensure};

use crate::options::Options;
use crate::report::Row;
use crate::{Contender, Workload, timing};

/// Whether two encodings hold the same value.
pub type Same = fn(&[u8], &[u8]) -> Result<bool>;

/// The selected contenders for one operation on one workload.
pub struct Contest<I: ?Sized = [u8]> {
    operation: &'static str,
    workload: String,
    contenders: Vec<Contender<I>>,
}

impl<I: ?Sized> Contest<I> {
    /// Whether `--only` left no contender, so that no input need be prepared.
    pub fn is_empty(&self) -> bool {
        self.contenders.is_empty()
    }
}

/// A run of a suite.
pub struct Bench<'a> {
    pub(crate) options: &'a Options,
    pub(crate) checked: usize,
    pub(crate) rows: Vec<Row>,
}

impl Bench<'_> {
    /// Keeps the contenders that `--only` asks for.
    pub fn select<I: ?Sized>(
        &self,
        operation: &'static str,
        workload: &Workload,
        contenders: impl IntoIterator<Item = Contender<I>>,
    ) -> Contest<I> {
        let workload = workload.name().to_owned();
        let selected =
            |contender: &Contender<I>| self.options.selects([operation, &workload, contender.library]);
        let contenders = contenders.into_iter().filter(selected).collect();
        Contest { operation, workload, contenders }
    }

    /// Checks that each contender turns each input into the `same` value as `expected`, then times them.
    pub fn run<I: ?Sized>(
        &mut self,
        contest: Contest<I>,
        inputs: &[&I],
        expected: &[&[u8]],
        same: Same,
    ) -> Result<()> {
        let Contest { operation, workload, mut contenders } = contest;
        for contender in &mut contenders {
            check(contender, inputs, expected, same)
                .with_context(|| format!("{operation}: {}", contender.library))?;
            self.checked += 1;
        }
        if self.options.check || contenders.is_empty() {
            return Ok(());
        }
        eprintln!("timing {workload}: {operation}");
        for (library, ns) in timing::race(&mut contenders, inputs, self.options)? {
            self.rows.push(Row { operation, workload: workload.clone(), library, ns });
        }
        Ok(())
    }
}

fn check<I: ?Sized>(
    contender: &mut Contender<I>,
    inputs: &[&I],
    expected: &[&[u8]],
    same: Same,
) -> Result<()> {
    assert_eq!(inputs.len(), expected.len());
    for (index, (input, expected)) in inputs.iter().zip(expected).enumerate() {
        let verdict = contender.work.outcome(input).and_then(|found| {
            ensure!(
                found == *expected || same(&found, expected)?,
                "the values differ\n   found: {}\nexpected: {}",
                found.escape_ascii(),
                expected.escape_ascii()
            );
            Ok(())
        });
        verdict.with_context(|| format!("record {}", index + 1))?;
    }
    Ok(())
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
        check(&mut copy, &inputs, &[b"[ 1 ]", b"[2]"], crate::same_json).unwrap();
        let error = check(&mut copy, &inputs, &[b"[1]", b"[3]"], crate::same_json).unwrap_err();
        assert_eq!(format!("{error:#}"), "record 2: the values differ\n   found: [2]\nexpected: [3]");
    }
}
