//! `triwire completions`

use std::io::{self, Write};

use clap::Command;
use clap_complete::Shell;

use crate::failure::{Failure, Result};

const EXAMPLES: &str = "\
Examples:
  triwire completions bash > ~/.local/share/bash-completion/completions/triwire
  triwire completions fish > ~/.config/fish/completions/triwire.fish
  triwire completions zsh > DIR/_triwire                             # a folder of $fpath
  triwire completions powershell | Out-String | Invoke-Expression    # in $PROFILE
  eval (triwire completions elvish | slurp)                          # in rc.elv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: &Args, mut triwire: Command) -> Result<()> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut triwire, "triwire", &mut script);
    io::stdout().write_all(&script).map_err(|error| Failure::writing("standard output", error))
}
