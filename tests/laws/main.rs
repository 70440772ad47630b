//! The laws that every block and potential obeys, in both precisions and on every instruction set.

mod adamax;
mod heap;
mod laws;
mod maps;
mod maths;
mod oracle;
mod subject;

use std::sync::{Mutex, MutexGuard, PoisonError};

use symplecto::InstructionSet;
use symplecto::prelude::*;

/// The limit on instruction sets is global, so tests that run kernels take turns.
fn exclusive() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    InstructionSet::Avx512.limit();
    turn
}

fn on_every_instruction_set(mut check: impl FnMut()) {
    let _turn = exclusive();
    for set in InstructionSet::available() {
        set.limit();
        assert_eq!(InstructionSet::current(), set);
        println!("on {set:?}");
        check();
    }
}

// A new block or potential is one more step in one of these. The widths straddle those of the vectors.
symplectonet! {
    struct Every(h, mu) = Shears o Shears^-1 o Others^2 o Shears
    where
        Shears = pSh(A) o St(-0.5 * B) o [qSh(h * C); 2] o pSh(D)^-1 o qSh(A),
        Others = Rot(H) o Damp(h * g) o Ridge(R)^-1 o pSh(mu * V) o Ridge(h * S),
        A: mlp(5, 3; tanh),
        B: mlp(3; sigmoid),
        C: mlp(17, 2; softplus),
        D: mlp(2, 3, 2; sin) + poly(3),
        H: quad(given = [mu]),
        R: poly(4; given = [h, mu]),
        S: quad,
        V: each(|x| k * cos(x) + m * h * tanh(x); k = 1.0, m = 0.5);

    #[angles(q1)]
    struct Angles(h) = qSh(F) o Ridge(R) o pSh(h * G) o pSh(V)
    where
        F: quad,
        G: mlp(4, 3; given = [h]) + quad + poly(3),
        R: mlp(3; sin),
        V: each(|x| k * sin(2 * x); k = 0.3);

    struct Reversible = Rev(St(S) o Ridge(R) o pSh(G)) where S, G: quad, R: poly(3);

    struct Turn = Rot(H) where H: quad + poly(3);
}

macro_rules! obey {
    ($($test:ident: $net:ident, $n:literal $(, $law:ident)*;)*) => {$(
        #[test]
        fn $test() {
            let double = &mut subject::of::<f64, $n, _, _>($net::boxed(0));
            laws::obey(double, &mut subject::of::<f32, $n, _, _>($net::boxed(0)), &[$(laws::$law),*]);
        }
    )*};
}

obey! {
    every_block_on_two_planes: Every, 2;
    angles: Angles, 2, commutes_with_a_turn;
    reversal: Reversible, 2, is_reversible;
    rotation: Turn, 3, keeps_its_actions;
}
