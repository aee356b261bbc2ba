//! The `triwire` command: one module a subcommand, over shared flags and input and output.

#![deny(unsafe_code)]

mod check;
mod compare;
mod completions;
mod convert;
mod diff;
mod escape;
mod failure;
mod flags;
mod formats;
mod fronts;
mod generate;
mod infer;
mod input;
mod inspect;
mod io;
mod memory;
mod system;
mod words;

use std::process::ExitCode;
use std::{env, panic, thread};

use clap::{CommandFactory, Parser, Subcommand};
use triwire_dynamic::{Limits, StreamError, stack_size};

use failure::Result;
use fronts::{flatc, plugin, protoc};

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
    /// Show where two messages, or two streams, differ in value, whatever their formats
    Diff(diff::Args),
    /// Work out a schema from JSON, or from a JSON Schema
    Infer(infer::Args),
    /// Show what each byte of a file is, with its schema or without
    Inspect(inspect::Args),
    /// Check that schemas are valid, and that they still read the data of an older version
    Check(check::Args),
    /// Generate code, or a schema in another language
    Gen(generate::Args),
    /// Stand in for protoc in a script that makes descriptor sets, or encodes and decodes
    Protoc(protoc::Args),
    /// Stand in for flatc in a script that converts JSON and FlatBuffers, or makes binary schemas
    Flatc(flatc::Args),
    #[command(hide = true, version, display_name = "protoc-gen-triwire", about = plugin::ABOUT)]
    #[command(override_usage = "protoc --triwire_out=DIR [--triwire_opt=OPTION,...] PROTO_FILES")]
    ProtocGenTriwire,
    /// Print the script with which a shell completes commands and flags
    Completions(completions::Args),
}

fn main() -> ExitCode {
    memory::watch_stacks();
    #[cfg(unix)]
    io::survive_size_limit();
    run().map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let words = fronts::respelled(env::args_os().collect())?;
    let cli = Cli::try_parse_from(&words)
        .map_err(|error| fronts::refusal(&words, &error).unwrap_or_else(|| error.exit()))?;
    match cli.command {
        Command::Compare(args) => with_stack_for(args.reading.limits(), || compare::run(&args)),
        Command::Convert(args) => with_stack_for(args.reading.limits(), || convert::run(&args)),
        Command::Diff(args) => with_stack_for(args.reading.limits(), || diff::run(&args)),
        Command::Infer(args) => with_stack_for(args.reading.limits(), || infer::run(&args)),
        Command::Inspect(args) => with_stack_for(args.reading.limits(), || inspect::run(&args)),
        Command::Check(args) => with_stack_for(args.reading.limits(), || check::run(&args)),
        Command::Gen(args) => with_stack_for(Limits::new(), || generate::run(&args)),
        Command::Protoc(args) => with_stack_for(Limits::new(), || protoc::run(&args)),
        Command::Flatc(args) => with_stack_for(Limits::new(), || flatc::run(&args)),
        Command::ProtocGenTriwire => with_stack_for(Limits::new(), plugin::run),
        Command::Completions(args) => completions::run(&args, Cli::command()),
    }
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
