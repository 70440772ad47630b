//! Many points, for many steps.

use crate::chain::{Chain, fits, with_scratch};
use crate::dim::Len;
use crate::engine::{Engine, SampleLanes, Target, Task, dispatch};
use crate::lanes::{PhaseBuffer, Pick};
use crate::maths::{Lane, Real};

struct Advance<'a, T, C, const UNDO: bool> {
    chain: C,
    parameters: &'a [T],
    states: &'a mut [T],
    count: usize,
    steps: usize,
    wrap: bool,
    done: usize,
}

impl<T: Real, C: Chain<T>, const UNDO: bool> Advance<'_, T, C, UNDO> {
    /// Takes states, a lane's worth at a time and through all their steps, while more than `leave` remain.
    #[inline(never)]
    fn take<E: Engine<Real = T>>(&mut self, e: E, leave: usize) {
        if self.count - self.done <= leave {
            return;
        }
        let chain = self.chain;
        with_scratch!(e: E, chain: C, 1, |memo| {
            let mut z = PhaseBuffer::new(e, chain.planes(), &mut memo);
            let mut registers = chain.splat(e, self.parameters, &mut memo);
            let (width, stride) = (E::Number::WIDTH, 2 * chain.planes().get());
            let shared = self.parameters.len() <= chain.family().get();
            let mut twin = None;
            if const { C::N::FIXED.is_none() && E::Number::WIDTH > 1 } && shared {
                twin = Some(PhaseBuffer::new(e, chain.planes(), &mut memo));
            }
            while self.count - self.done > leave {
                let pick = Pick::range(self.done, width.min(self.count - self.done));
                if !shared {
                    pick.parameters(self.parameters, chain.family(), (*registers).as_mut());
                    chain.derive(e, (*registers).as_mut());
                }
                pick.states(self.states, &mut z);
                let mut twin = twin.as_mut().filter(|_| self.count - self.done >= 2 * width);
                if let Some(twin) = &mut twin {
                    Pick::range(self.done + width, width).states(self.states, twin);
                }
                for _ in 0..self.steps {
                    let (context, second) = (chain.context(e, registers.as_ref()), twin.as_mut().map(|twin| twin.phase()));
                    chain.apply::<E, UNDO>(context, z.phase(), second, memo);
                    if const { C::ANGLES } && self.wrap && chain.angles() != 0 {
                        z.wrap(chain.angles());
                        if let Some(twin) = &mut twin {
                            twin.wrap(chain.angles());
                        }
                    }
                }
                z.scatter(pick.count, &mut self.states[stride * self.done..]);
                self.done += pick.count;
                if let Some(twin) = twin {
                    twin.scatter(width, &mut self.states[stride * self.done..]);
                    self.done += width;
                }
            }
        });
    }
}

impl<T: Real, C: Chain<T>, const UNDO: bool> Task<T> for Advance<'_, T, C, UNDO> {
    type Output = ();

    #[inline(always)]
    fn run<W: Target<Real = T>>(mut self, vector: W) {
        // Each engine takes the states for which it is the quickest, even with some lanes idle.
        if const { W::WIDTH > 1 && fits::<W::Tile, C>(C::ROOM) } {
            self.take(SampleLanes::<W::Tile>(vector), W::Tile::WIDTH / 2);
        }
        if const { W::WIDTH > 1 && fits::<W, C>(C::ROOM) } {
            self.take(SampleLanes::<W>(vector), if self.chain.is_dense() { W::WIDTH / 8 + 1 } else { 0 });
        }
        if const { W::WIDTH == 1 || C::DENSE || !fits::<W, C>(C::ROOM) } {
            self.take(vector.point(), 0);
        }
    }
}

/// Takes `steps` steps from each state. `parameters` has one set for each state, or one for all.
pub fn advance<T: Real, C: Chain<T>, const UNDO: bool>(
    chain: C,
    parameters: &[T],
    states: &mut [T],
    steps: usize,
    wrap: bool,
) {
    let count = states.len() / (2 * chain.planes().get());
    dispatch(Advance::<T, C, UNDO> { chain, parameters, states, count, steps, wrap, done: 0 });
}
