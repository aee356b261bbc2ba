//! What both fronts do with an error, and with `--version`.

use triwire_dynamic::StreamError;

use crate::failure::{Failure, Result, note};
use crate::io::print;

/// For a conversion of the input `name`. Its cures are flags of `convert`, of which the front has only `own_flags`.
pub fn failure(name: &str, error: StreamError, own_flags: &[&str]) -> Failure {
    let failure = Failure::new(format_args!("{name}: {error}"));
    let cures = Failure::from(error).into_hints().into_iter().map(|cure| {
        let is_own = own_flags.iter().any(|flag| cure.contains(flag));
        if is_own { cure } else { format!("with `triwire convert`: {cure}") }
    });
    cures.fold(failure, Failure::hint)
}

/// Prints the official tool's version line, which scripts parse. triwire's own version goes to standard error.
pub fn print_version(official: &str) -> Result<()> {
    note(format_args!("this is triwire {}, which follows that version", env!("CARGO_PKG_VERSION")));
    print(official)
}
