//! Records that are files of the corpus.

use std::fs;

use anyhow::{Context, Result, ensure};
use bench_harness::Records;

use crate::Source;

/// For each pair of a folder and the end of a name, the files that match, in the order of their names.
pub fn files(source: &Source, patterns: &[(&str, &str)]) -> Result<Records> {
    let mut records = Records::default();
    for (folder, ending) in patterns {
        let folder = source.corpus.join(folder);
        let entries = fs::read_dir(&folder).with_context(|| format!("cannot list {}", folder.display()))?;
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.to_string_lossy().ends_with(ending));
        ensure!(!paths.is_empty(), "{} holds no file whose name ends in {ending}", folder.display());
        paths.sort();
        for path in paths {
            records.push(&fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?);
        }
    }
    Ok(records)
}
