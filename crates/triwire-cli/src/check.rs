//! `triwire check`

use crate::failure::{Failure, Result};
use crate::flags::SchemaFiles;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    schemas: SchemaFiles,
}

/// Each file is compiled on its own, so they may be of both languages and declare the same names.
pub fn run(args: &Args) -> Result<()> {
    let (compiler, mut mistakes) = (args.schemas.compiler(), Vec::new());
    for error in args.schemas.files.iter().filter_map(|file| compiler.compile(&[file]).err()) {
        // A mistake in an import is found once for each file that has it.
        let mistake = error.to_string();
        if !mistakes.contains(&mistake) {
            mistakes.push(mistake);
        }
    }
    Failure::of_all(mistakes.into_iter().map(Failure::new))
}
