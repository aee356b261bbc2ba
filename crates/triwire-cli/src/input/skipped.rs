//! Tells of the records that `--skip-bad` leaves out.

use triwire_dynamic::Error;

use crate::failure::{Failure, warn};

/// Only this many bad records are shown, since more would bury the final count.
const MOST_SHOWN: u64 = 20;

#[derive(Default)]
pub struct Skipped {
    pub count: u64,
    /// The hints at flags that would have let the records be read. Each is kept once.
    cures: Vec<String>,
}

impl Skipped {
    /// Returns the warning to print, if any.
    pub fn note(&mut self, error: Error, file: Option<&String>) -> Option<String> {
        self.count += 1;
        let warning = (self.count <= MOST_SHOWN).then(|| match file {
            Some(file) => format!("skipped: {file}: {error}"),
            None => format!("skipped: {error}"),
        })?;
        for cure in Failure::from(error).into_hints() {
            if !self.cures.contains(&cure) {
                self.cures.push(cure);
            }
        }
        Some(warning)
    }

    /// `good` is the number of the other records, if the run got to its end.
    pub fn report(self, good: Option<u64>) {
        let total = good.map_or(String::new(), |good| format!(" of {}", good + self.count));
        match self.count {
            0 => {}
            1 => warn(format_args!("skipped 1 bad record{total}"), &self.cures),
            count @ ..=MOST_SHOWN => warn(format_args!("skipped {count} bad records{total}"), &self.cures),
            count => warn(
                format_args!("skipped {count} bad records{total}; the first {MOST_SHOWN} are shown"),
                &self.cures,
            ),
        }
    }
}
