//! A network's arithmetic as a program, recorded by running its blocks on handles in place of numbers.
//!
//! The host evaluates the program on power series, or prints it as C. So no block has code for either.

mod engine;
mod handle;
mod program;
mod tape;

use std::vec;

pub use program::{Function, Node, Op, Program, Trace};
pub use tape::Functions;

use crate::blocks::{Block, Step};
use crate::chain::Chain;
use crate::dim::{Dim, Len};
use crate::engine::Engine;
use crate::lanes::PhaseBuffer;
use crate::maths::Real;
use crate::passes::Context;
use crate::walk::Pass;
use engine::Tracer;
pub(crate) use handle::Handle;
use tape::Tape;

/// Records each block as a program of its own, from the state before it to the state after it.
struct Recorder<'a, 'z, T: Real, N: Dim> {
    context: Context<'a, Tracer<T>, N>,
    z: PhaseBuffer<'z, Tracer<T>, N>,
    memo: &'a mut [Handle<T>],
    undo: bool,
}

impl<T: Real, N: Dim> Pass<T, N> for Recorder<'_, '_, T, N> {
    type Number = Handle<T>;

    fn zero(&self) -> Handle<T> {
        self.context.e.zero()
    }

    fn parameter(&self, k: usize) -> Handle<T> {
        self.context.parameters[k]
    }

    fn block<B: Block<T, N>>(&mut self, block: B, c: Handle<T>) {
        if Tape::with(|tape| tape.is_full()) {
            return;
        }
        let Context { e, n, parameters } = self.context;
        (0..2 * n.get()).for_each(|i| *self.z.component(i) = Handle::of(Op::State(i), &[]));
        block.apply(Step { e, n, c: if self.undo { -c } else { c }, parameters }, self.z.phase(), self.memo);
        let outputs = (0..2 * n.get()).map(|i| self.z.component(i).index()).collect();
        Tape::with(|tape| tape.end_block(outputs));
    }
}

/// The trace of the map, or with `undo` of its inverse. It is `None` for a network past the tape's limits.
pub(crate) fn record<T: Real, C: Chain<T>>(chain: C, undo: bool, functions: Functions) -> Option<Trace> {
    Tape::with(|tape| *tape = Tape::new(functions));
    let e = Tracer::new();
    let mut scratch = vec![e.zero(); chain.room().units(1) + chain.spare::<Tracer<T>>()];
    let mut memo = &mut scratch[..];
    let mut registers = e.buffer(chain.registers(), e.zero(), &mut memo);
    (0..chain.family().get()).for_each(|k| registers[k] = Handle::of(Op::Parameter(k), &[]));
    chain.derive(e, (*registers).as_mut());
    let z = PhaseBuffer::new(e, chain.planes(), &mut memo);
    let recorder = &mut Recorder { context: chain.context(e, (*registers).as_ref()), z, memo, undo };
    if undo {
        chain.last_to_first(recorder);
    } else {
        chain.first_to_last(recorder);
    }
    Tape::with(core::mem::take).finish()
}
