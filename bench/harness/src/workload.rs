//! Workloads on disk, and their records in memory.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// A folder with `schema.proto`, `schema.fbs` and `records.jsonl`.
pub struct Workload {
    name: String,
    folder: PathBuf,
}

impl Workload {
    /// The workloads in `parent`, with `addressbook50` before `addressbook100`.
    pub(crate) fn list(parent: &Path) -> Result<Vec<Self>> {
        let mut workloads = Vec::new();
        for entry in fs::read_dir(parent).with_context(|| format!("cannot list {}", parent.display()))? {
            let entry = entry?;
            if entry.path().is_dir() {
                workloads
                    .push(Self { name: entry.file_name().to_string_lossy().into(), folder: entry.path() });
            }
        }
        ensure!(!workloads.is_empty(), "{} holds no workload", parent.display());
        workloads.sort_by_cached_key(|Self { name, .. }| {
            (name.trim_end_matches(char::is_numeric).to_owned(), name.len(), name.clone())
        });
        Ok(workloads)
    }

    /// The folder's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The path of one of its files.
    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    /// The text of one of its files.
    pub fn read(&self, file: &str) -> Result<String> {
        let path = self.path(file);
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    /// Calls `visit` with the JSON of each record.
    pub fn for_each_record(&self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        let text = self.read("records.jsonl")?;
        ensure!(!text.is_empty(), "records.jsonl is empty");
        for (index, line) in text.lines().enumerate() {
            visit(line).with_context(|| format!("records.jsonl, record {}", index + 1))?;
        }
        Ok(())
    }
}

/// Encoded records, end to end, so that their place in memory does not depend on the allocator's past.
#[derive(Default)]
pub struct Records {
    bytes: Vec<u8>,
    ranges: Vec<std::ops::Range<usize>>,
}

impl Records {
    /// Appends a record.
    pub fn push(&mut self, record: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(record);
        self.ranges.push(start..self.bytes.len());
    }

    /// Every record, in order.
    pub fn slices(&self) -> Vec<&[u8]> {
        self.ranges.iter().map(|range| &self.bytes[range.clone()]).collect()
    }
}
