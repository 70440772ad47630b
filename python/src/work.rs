//! Work without the GIL, on all cores, that Ctrl-C stops.
//!
//! Each long call starts its own threads, and joins them. So no pool is left for a fork to inherit dead, and no call
//! waits for another's.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::prelude::*;

/// Less work than this, in seconds, keeps the GIL, since getting it back from a busy thread takes milliseconds.
const WORTH_RELEASING: f64 = 20e-6;
/// The least work for a thread, which takes about 50 µs to start.
const WORTH_A_THREAD: f64 = 500e-6;
/// How often Python's signal handlers run.
const POLL: Duration = Duration::from_millis(20);

/// The most threads that a user allows. `None` is one for each core, or `RAYON_NUM_THREADS`.
pub type Threads = Option<NonZero<usize>>;

type Request = Box<dyn FnOnce(Python<'_>) + Send>;

/// The way from a worker to the Python thread that waits for it.
pub struct Caller<'a> {
    /// Set once a signal handler has raised an exception.
    pub stop: &'a AtomicBool,
    requests: Sender<Request>,
}

impl Caller<'_> {
    /// Runs Python code on the caller's thread, where Ctrl-C reaches it and its thread-local state is.
    pub fn run<R: Send + 'static>(
        &self,
        code: impl FnOnce(Python<'_>) -> PyResult<R> + Send + 'static,
    ) -> PyResult<R> {
        let (answer, answered) = mpsc::channel();
        if !is_set(self.stop) {
            _ = self.requests.send(Box::new(move |py| _ = answer.send(code(py))));
        } else {
            drop(answer);
        }
        answered.recv().unwrap_or_else(|_| Err(PyRuntimeError::new_err("the call was interrupted")))
    }
}

pub fn is_set(stop: &AtomicBool) -> bool {
    stop.load(Ordering::Relaxed)
}

/// The threads for about so many seconds of work.
fn count(threads: Threads, seconds: f64) -> usize {
    if seconds < 2.0 * WORTH_A_THREAD {
        return 1;
    }
    let threads = threads
        .or_else(|| std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok())
        .or_else(|| std::thread::available_parallelism().ok());
    threads.map_or(1, NonZero::get).min((seconds / WORTH_A_THREAD) as usize)
}

/// Runs `work` in a pool of its own, while this thread runs signal handlers and the work's requests.
pub fn in_pool<R: Send>(
    py: Python<'_>,
    threads: Threads,
    seconds: f64,
    work: impl FnOnce(&Caller<'_>) -> R + Send,
) -> PyResult<R> {
    py.detach(|| {
        let (stop, (requests, requested)) = (&AtomicBool::new(false), mpsc::channel());
        let (mut result, mut raised) = (None, None);
        let serve = |pool: &rayon::ThreadPool| {
            pool.in_place_scope(|scope| {
                let result = &mut result;
                scope.spawn(move |_| *result = Some(work(&Caller { stop, requests })));
                loop {
                    let request = match requested.recv_timeout(POLL) {
                        Err(RecvTimeoutError::Disconnected) => break,
                        request => request.ok(),
                    };
                    // It fails only in a daemon thread, while the interpreter exits.
                    let running = Python::try_attach(|py| {
                        raised = raised.take().or_else(|| py.check_signals().err());
                        request.into_iter().filter(|_| raised.is_none()).for_each(|request| request(py));
                    });
                    stop.store(raised.is_some() || running.is_none(), Ordering::Relaxed);
                }
            })
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count(threads, seconds));
        let started = pool.build_scoped(|thread| thread.run(), serve);
        started.map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))?;
        raised.map_or_else(|| Ok(result.expect("the scope waits for the work")), Err)
    })
}

/// Does independent pieces of work, which take about so many `seconds` in all. A long piece watches its flag.
pub fn share<P: Send>(
    py: Python<'_>,
    threads: Threads,
    seconds: f64,
    pieces: impl ExactSizeIterator<Item = P> + Send,
    work: impl Fn(P, &AtomicBool) + Sync,
) -> PyResult<()> {
    let threads = if pieces.len() > 1 { count(threads, seconds).min(pieces.len()) } else { 1 };
    if threads > 1 || seconds > POLL.as_secs_f64() {
        return in_pool(py, NonZero::new(threads), seconds, |&Caller { stop, .. }| {
            pieces.take_while(|_| !is_set(stop)).par_bridge().for_each(|piece| work(piece, stop));
        });
    }
    let all = || pieces.for_each(|piece| work(piece, &AtomicBool::new(false)));
    if seconds < WORTH_RELEASING {
        all()
    } else {
        py.detach(all)
    }
    Ok(())
}
