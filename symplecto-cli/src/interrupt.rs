//! Ctrl-C: the first asks the work to end with what it has, and the second ends the program.

use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

/// The shells' code for a program that Ctrl-C ended.
pub const EXIT_CODE: u8 = 130;

/// Signals this close together are one: `timeout` and other wrappers pass a signal on twice.
const ECHO: Duration = Duration::from_secs(1);

static REQUESTED: OnceLock<Instant> = OnceLock::new();
static WRITING: Mutex<()> = Mutex::new(());

/// Call it once there is work worth keeping. Before, Ctrl-C ends the program as usual.
pub fn catch() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| {
        if REQUESTED.get_or_init(Instant::now).elapsed() > ECHO {
            deferred(|| std::process::exit(EXIT_CODE.into()))
        }
    })
}

pub fn requested() -> bool {
    REQUESTED.get().is_some()
}

/// Does work that not even the second Ctrl-C cuts short.
pub fn deferred<R>(work: impl FnOnce() -> R) -> R {
    let _guard = WRITING.lock();
    work()
}
