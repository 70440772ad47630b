//! What the tests of the runtime share.

mod heap;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use heap::without_allocating;
use symplecto::InstructionSet;

/// The limit on instruction sets is global, so tests that run kernels take turns.
pub fn exclusive() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    InstructionSet::Avx512.limit();
    turn
}

pub fn on_every_instruction_set(mut check: impl FnMut()) {
    let _turn = exclusive();
    for set in InstructionSet::available() {
        set.limit();
        assert_eq!(InstructionSet::current(), set);
        println!("on {set:?}");
        check();
    }
}

#[track_caller]
pub fn assert_near(what: &str, expected: &[f64], found: &[f64], tolerance: f64) {
    assert_eq!(expected.len(), found.len(), "{what}");
    let size = expected.iter().fold(1.0, |size: f64, x| size.max(x.abs()));
    for (i, (a, b)) in expected.iter().zip(found).enumerate() {
        assert!((a - b).abs() <= tolerance * size, "{what}: entry {i} is {b}, not {a}");
    }
}
