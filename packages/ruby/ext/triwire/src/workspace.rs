//! The memory and the stack that the engine works with.

use std::cell::Cell;
use std::thread;

use triwire::{Error, ErrorKind, Limits};
use triwire_dynamic::host::Workspace;

/// No larger workspace is kept between messages.
const LARGEST_KEPT: usize = 1 << 24;

thread_local! {
    /// It is taken while it is used, since Ruby may run another fiber meanwhile.
    static SPARE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

#[inline(always)]
pub fn with_workspace<T>(work: impl FnOnce(&mut Workspace) -> T) -> T {
    SPARE.with(|spare| {
        let mut workspace = spare.take().unwrap_or_default();
        let result = work(&mut workspace);
        spare.set(Some(workspace).filter(|workspace| workspace.size() <= LARGEST_KEPT));
        result
    })
}

/// Where the engine's codecs run. They recurse, and do not look at how much of Ruby's stack is left.
#[derive(Clone, Copy)]
pub enum Stack {
    Rubys,
    /// That of a thread which is started for each message.
    Own(usize),
}

impl Stack {
    pub fn for_limits(limits: &Limits) -> Self {
        let (needed, usual) =
            (triwire_dynamic::stack_size(limits), triwire_dynamic::stack_size(&Limits::new()));
        if needed <= usual { Self::Rubys } else { Self::Own(needed) }
    }

    /// `work` must not call Ruby.
    #[inline(always)]
    pub fn run<T: Send>(self, work: impl FnOnce() -> triwire::Result<T> + Send) -> triwire::Result<T> {
        match self {
            Self::Rubys => work(),
            Self::Own(size) => on_thread(size, work)?,
        }
    }
}

#[cold]
pub fn on_thread<T: Send>(stack_size: usize, work: impl FnOnce() -> T + Send) -> triwire::Result<T> {
    thread::scope(|scope| {
        let thread =
            thread::Builder::new().stack_size(stack_size).spawn_scoped(scope, work).map_err(|error| {
                Error::new(
                    ErrorKind::DepthLimit,
                    format_args!("there is no stack for the limit on depth: {error}"),
                )
            })?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
