//! Ctrl-C: the first asks the work to end with what it has, and the second ends the program.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

/// The shells' code for a program that Ctrl-C ended.
pub const EXIT_CODE: u8 = 130;

static REQUESTED: AtomicBool = AtomicBool::new(false);
static WRITING: Mutex<()> = Mutex::new(());

/// Call it once there is work worth keeping. Before, Ctrl-C ends the program as usual.
pub fn catch() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            deferred(|| std::process::exit(EXIT_CODE.into()))
        }
    })
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Does work that not even the second Ctrl-C cuts short.
pub fn deferred<R>(work: impl FnOnce() -> R) -> R {
    let _guard = WRITING.lock();
    work()
}
