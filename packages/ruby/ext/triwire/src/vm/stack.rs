//! Finds a stack that is large enough for the engine's codecs.

use std::cell::Cell;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::thread;

use triwire::{Error, ErrorKind, Limits};
use triwire_dynamic::host::Host;

use super::Vm;

/// Where the engine's codecs run. They recurse, and do not look at how much of Ruby's stack is left.
#[derive(Clone, Copy)]
pub enum Stack {
    /// On the caller's stack, unless that is nearly full.
    Rubys,
    /// On a thread with a stack of this size, which is started for each message.
    Own(usize),
}

impl Stack {
    pub fn for_limits(limits: &Limits) -> Self {
        let (needed, usual) =
            (triwire_dynamic::stack_size(limits), triwire_dynamic::stack_size(&Limits::new()));
        if needed <= usual { Self::Rubys } else { Self::Own(needed) }
    }

    /// `work` may run on another thread. It is `Send`, so it cannot hold the `Vm`.
    #[inline(always)]
    pub(super) fn run<T: Send>(
        self,
        vm: &Vm,
        work: impl FnOnce() -> triwire::internal::Result<T> + Send,
    ) -> triwire::internal::Result<T> {
        match self {
            Self::Rubys if has_room(vm) => work(),
            Self::Rubys => on_thread(triwire_dynamic::stack_size(&Limits::new()), work)?,
            Self::Own(size) => on_thread(size, work)?,
        }
    }
}

/// Whether Ruby's stack has room for the deepest message of the default limits.
#[inline(always)]
fn has_room(vm: &Vm) -> bool {
    const NEEDED: usize = 192 << 10;
    /// A probe goes down in steps that are smaller than the reserve at which Ruby calls its stack low.
    const STEP: usize = 8 << 10;

    thread_local! {
        /// An address on the stack from which there was room, so that a call from about there needs no probe.
        static PROBED: Cell<usize> = const { Cell::new(0) };
    }

    #[inline(never)]
    fn probe(vm: &Vm, steps: usize) -> bool {
        let frame = MaybeUninit::<[u8; STEP]>::uninit();
        let has_room = !vm.is_stack_low() && (steps == 0 || probe(vm, steps - 1));
        black_box(&frame);
        has_room
    }

    let marker = 0u8;
    let here = (&raw const marker).addr();
    if here.abs_diff(PROBED.get()) < STEP {
        return true;
    }
    let has_room = !vm.is_stack_low() && probe(vm, NEEDED / STEP);
    PROBED.set(if has_room { here } else { 0 });
    has_room
}

#[cold]
pub fn on_thread<T: Send>(
    stack_size: usize,
    work: impl FnOnce() -> T + Send,
) -> triwire::internal::Result<T> {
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
