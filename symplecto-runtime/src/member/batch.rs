//! Many points, for many steps.

use super::{Blocks, context, fits};
use crate::State;
use crate::blocks::Phase;
use crate::engine::{Engine, Samples, Target, Task, dispatch, on_stack};
use crate::lanes::Pick;
use crate::maths::{Lane, Real};

struct Advance<'a, T, const N: usize, const K: usize, B, const UNDO: bool> {
    blocks: B,
    parameters: &'a [[T; K]],
    states: &'a mut [State<T, N>],
    steps: usize,
    wrap: bool,
    done: usize,
}

impl<T: Real, const N: usize, const K: usize, B: Blocks<T, N, K>, const UNDO: bool>
    Advance<'_, T, N, K, B, UNDO>
{
    /// Takes states, a lane's worth at a time and through all their steps, while more than `leave` remain.
    #[inline(never)]
    fn take<E: Engine<Real = T>>(&mut self, e: E, leave: usize) {
        if self.states.len() - self.done <= leave {
            return;
        }
        on_stack!(e, B::ROOM.units(E::SPAN), |memo| {
            let (mut z, mut context) = (Phase::filled(e.zero()), context(e, &self.parameters[0]));
            while self.states.len() - self.done > leave {
                let pick = Pick::range(self.done, E::Number::WIDTH.min(self.states.len() - self.done));
                if self.parameters.len() > 1 {
                    pick.parameters(self.parameters, &mut context.parameters);
                }
                pick.states(self.states, &mut z);
                for _ in 0..self.steps {
                    self.blocks.apply::<E, UNDO>(&context, &mut z, memo);
                    if const { B::ANGLES != 0 } && self.wrap {
                        z.wrap(B::ANGLES);
                    }
                }
                z.scatter(&mut self.states[self.done..]);
                self.done += pick.count;
            }
        });
    }
}

impl<T: Real, const N: usize, const K: usize, B: Blocks<T, N, K>, const UNDO: bool> Task<T>
    for Advance<'_, T, N, K, B, UNDO>
{
    type Output = ();

    #[inline(always)]
    fn run<W: Target<Real = T>>(mut self, vector: W) {
        // Each engine takes the states for which it is the quickest, even with some lanes idle.
        if const { W::WIDTH > 1 && fits::<W::Tile>(N, B::ROOM, B::DEBUG) } {
            self.take(Samples::<W::Tile>(vector), W::Tile::WIDTH / 2);
        }
        if const { W::WIDTH > 1 && fits::<W>(N, B::ROOM, B::DEBUG) } {
            self.take(Samples::<W>(vector), if B::DENSE { W::WIDTH / 8 + 1 } else { 0 });
        }
        if const { W::WIDTH == 1 || B::DENSE || !fits::<W>(N, B::ROOM, B::DEBUG) } {
            self.take(vector.point(), 0);
        }
    }
}

/// Takes `steps` steps from each state. `parameters` has one set for each state, or one for all.
pub fn advance<T: Real, const N: usize, const K: usize, B: Blocks<T, N, K>, const UNDO: bool>(
    blocks: B,
    parameters: &[[T; K]],
    states: &mut [State<T, N>],
    steps: usize,
    wrap: bool,
) {
    dispatch(Advance::<T, N, K, B, UNDO> { blocks, parameters, states, steps, wrap, done: 0 });
}
