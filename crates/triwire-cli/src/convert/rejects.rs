//! The file that `--rejects` names.

use std::io::{self, BufWriter, Write};
use std::path::{self, Path};

use triwire_dynamic::{Format, Rejected};

use super::Source;
use crate::failure::{Failure, Result};
use crate::io::{Output, file_path};

/// A stream of the bad records, which can be read with the flags that the input was read with.
pub struct Rejects {
    output: BufWriter<Output>,
    pub is_empty: bool,
}

impl Rejects {
    pub fn create(file: &Path, sources: &[Source<'_>], target: Option<&Path>) -> Result<Self> {
        if sources.windows(2).any(|pair| pair[0].1.as_stream() != pair[1].1.as_stream()) {
            return Err(Failure::wrong_call(
                "--rejects writes one stream, but the inputs have different formats",
            ));
        }
        let file = file_path(Some(file));
        let place =
            |path: Option<&Path>| path.map(|path| path.canonicalize().or_else(|_| path::absolute(path)).ok());
        if place(file) == place(target) {
            return Err(Failure::wrong_call("the rejects and the output cannot go to the same place"));
        }
        Ok(Self { output: BufWriter::new(Output::create(file)?), is_empty: true })
    }

    /// For a record that was read as `format`. After an error the run must stop, since the record would be lost.
    pub fn add(&mut self, rejected: &Rejected, format: Format) -> io::Result<()> {
        self.is_empty = false;
        self.output.write_all(&rejected.as_record(format))
    }

    pub fn name(&self) -> &str {
        self.output.get_ref().name()
    }

    pub fn finish(self) -> Result<()> {
        let (output, Ok(rest)) = self.output.into_parts() else { unreachable!("writing does not panic") };
        output.end_with(&rest)
    }
}
