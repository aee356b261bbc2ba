//! Running out of memory is an error like any other, in whichever thread it happens.

use std::io::{self, Write};
use std::panic;
use std::sync::Once;

use crate::io::abandon_files;

/// Ends the run. It must not allocate, so it goes around [`Failure`](crate::failure::Failure).
#[cold]
pub fn exhausted() -> ! {
    const MESSAGE: &[u8] = b"error: out of memory\n\
        hint: allow the process more, or split the input: a stream needs memory for only a few records\n";
    // Other threads that run out wait here.
    static ENDING: Once = Once::new();
    ENDING.call_once(|| {
        abandon_files();
        let _ = io::stderr().write_all(MESSAGE);
    });
    signal_hook::low_level::exit(1)
}

/// Stacks do not come from the allocator, and the standard library panics if it cannot map one.
pub fn watch_stacks() {
    const LACKS: [&str; 2] = ["failed to spawn thread", "alternative stack"];
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| match panic.payload().downcast_ref::<String>() {
        Some(message) if LACKS.iter().any(|words| message.contains(words)) => exhausted(),
        _ => usual(panic),
    }));
}
