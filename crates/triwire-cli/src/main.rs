//! The `triwire` command: one module a subcommand, over shared flags and input and output.

#![forbid(unsafe_code)]

mod check;
mod compare;
mod completions;
mod convert;
mod diagnosis;
mod escape;
mod failure;
mod flags;
mod formats;
mod generate;
mod infer;
mod inspect;
mod io;
mod skipped;
mod words;

use std::process::ExitCode;
use std::{panic, thread};

use clap::{Parser, Subcommand};
use triwire_dynamic::{Limits, StreamError, stack_size};

use failure::Result;

/// One schema, three formats: Protobuf, FlatBuffers and JSON
#[derive(Parser)]
#[command(name = "triwire", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Measure the size and speed of each format on your own records
    Compare(compare::Args),
    /// Convert a message, or a stream of records, to another format
    Convert(convert::Args),
    /// Work out a schema from JSON, or from a JSON Schema
    Infer(infer::Args),
    /// Show what each byte of a file is, with its schema or without
    Inspect(inspect::Args),
    /// Check that schemas are valid, and that they still read the data of an older version
    Check(check::Args),
    /// Generate code, or a schema in another language
    Gen(generate::Args),
    /// Print the script with which a shell completes commands and flags
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Compare(args) => with_stack_for(args.reading.limits(), || compare::run(&args)),
        Command::Convert(args) => with_stack_for(args.reading.limits(), || convert::run(&args)),
        Command::Infer(args) => with_stack_for(args.reading.limits(), || infer::run(&args)),
        Command::Inspect(args) => with_stack_for(args.reading.limits(), || inspect::run(&args)),
        Command::Check(args) => with_stack_for(args.reading.limits(), || check::run(&args)),
        Command::Gen(args) => with_stack_for(Limits::new(), || generate::run(&args)),
        Command::Completions(args) => completions::run(&args),
    };
    outcome.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}

/// The codecs recurse, and the main thread's stack is not ours to size.
fn with_stack_for(limits: Limits, command: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    const FOR_SCHEMAS: usize = 8 << 20;
    let builder = thread::Builder::new().stack_size(stack_size(&limits).max(FOR_SCHEMAS));
    thread::scope(|scope| {
        let thread = builder.spawn_scoped(scope, command).map_err(StreamError::Thread)?;
        thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}
