//! The passes that compute: the map and its inverse, tangents, and the pullback.

use crate::blocks::{Block, Input, Phase, Step};
use crate::engine::{Engine, Sink};
use crate::layout::Room;
use crate::potentials::Back;
use crate::walk::Pass;

/// The engine, and each sample's values of the family's parameters.
#[derive(Clone, Copy)]
pub struct Context<E: Engine, const K: usize> {
    pub e: E,
    pub parameters: [E::Number; K],
}

impl<E: Engine, const K: usize> Context<E, K> {
    #[inline(always)]
    fn step(&self, c: E::Number) -> Step<'_, E> {
        Step { e: self.e, c, parameters: &self.parameters }
    }
}

macro_rules! from_context {
    () => {
        type Number = E::Number;
        #[inline(always)]
        fn zero(&self) -> E::Number {
            self.context.e.zero()
        }
        #[inline(always)]
        fn parameters(&self) -> [E::Number; K] {
            self.context.parameters
        }
        #[inline(always)]
        fn outline(&mut self, walk: impl FnOnce(&mut Self)) {
            self.context.e.enter(
                #[inline(always)]
                || walk(self),
            );
        }
    };
}

/// Applies each block to `z`. With `UNDO`, and last to first, it applies the inverse.
pub struct Apply<'a, E: Engine, const N: usize, const K: usize, const UNDO: bool> {
    pub context: &'a Context<E, K>,
    pub z: &'a mut Phase<E::Number, N>,
    pub memo: &'a mut [E::Unit],
}

impl<E: Engine, const N: usize, const K: usize, const UNDO: bool> Pass<E::Real, N, K>
    for Apply<'_, E, N, K, UNDO>
{
    from_context!();

    #[inline(always)]
    fn block<B: Block<E::Real, N>>(&mut self, block: B, c: E::Number) {
        block.apply(self.context.step(if UNDO { -c } else { c }), self.z, self.memo);
    }
}

/// Applies each block to `z`, and its Jacobian to every tangent.
pub struct Carry<'a, E: Engine, const N: usize, const K: usize> {
    pub context: &'a Context<E, K>,
    pub z: &'a mut Phase<E::Number, N>,
    pub before: &'a mut Phase<E::Number, N>,
    pub tangents: &'a mut [Phase<E::Number, N>],
    pub memo: &'a mut [E::Unit],
    pub work: &'a mut [E::Unit],
}

impl<E: Engine, const N: usize, const K: usize> Pass<E::Real, N, K> for Carry<'_, E, N, K> {
    from_context!();

    #[inline(always)]
    fn block<B: Block<E::Real, N>>(&mut self, block: B, c: E::Number) {
        *self.before = *self.z;
        block.apply(self.context.step(c), self.z, self.memo);
        for v in &mut *self.tangents {
            let back = Back { memo: self.memo, work: self.work, sink: &mut Sink::none() };
            block.tangent(self.context.step(c), (&self.before.q, &self.before.p), v, back);
        }
    }
}

/// What the pullback knows of the forward pass.
///
/// A tape with `top` holds each block's input and memo. Without `top` there is room for one memo, and the
/// pullback recovers both by undoing each block: a third more work, in memory that does not grow with depth.
pub struct Tape<'a, E: Engine> {
    pub units: &'a mut [E::Unit],
    pub top: Option<usize>,
}

/// The units that a block on `n` planes takes on a tape.
pub const fn entry<E: Engine>(n: usize, memo: Room) -> usize {
    (2 * n).div_ceil(E::SPAN) + memo.units(E::SPAN)
}

/// Applies each block to `z`, and fills the tape.
pub struct Record<'a, 't, E: Engine, const N: usize, const K: usize> {
    pub context: &'a Context<E, K>,
    pub z: &'a mut Phase<E::Number, N>,
    pub tape: &'a mut Tape<'t, E>,
}

impl<E: Engine, const N: usize, const K: usize> Pass<E::Real, N, K> for Record<'_, '_, E, N, K> {
    from_context!();

    #[inline(always)]
    fn block<B: Block<E::Real, N>>(&mut self, block: B, c: E::Number) {
        let mut memo = &mut *self.tape.units;
        if let Some(top) = &mut self.tape.top {
            let input;
            (input, memo) = memo[*top..].split_at_mut((2 * N).div_ceil(E::SPAN));
            let halves = E::numbers_mut(input).as_chunks_mut().0;
            (halves[0], halves[1]) = (self.z.q, self.z.p);
            *top += const { entry::<E>(N, B::ROOM) };
        }
        block.apply(self.context.step(c), self.z, memo);
    }
}

/// Last to first, carries the cotangent `w` from the image `z` back to the input.
pub struct Pull<'a, 't, 's, E: Engine, const N: usize, const K: usize> {
    pub context: &'a Context<E, K>,
    pub z: &'a mut Phase<E::Number, N>,
    pub w: &'a mut Phase<E::Number, N>,
    pub tape: &'a mut Tape<'t, E>,
    pub work: &'a mut [E::Unit],
    pub sink: &'a mut Sink<'s, E>,
}

impl<E: Engine, const N: usize, const K: usize> Pass<E::Real, N, K> for Pull<'_, '_, '_, E, N, K> {
    from_context!();

    #[inline(always)]
    fn block<B: Block<E::Real, N>>(&mut self, block: B, c: E::Number) {
        let (input, memo): (Input<E, N>, &[E::Unit]) = if let Some(top) = &mut self.tape.top {
            *top -= const { entry::<E>(N, B::ROOM) };
            let (input, memo) = self.tape.units[*top..].split_at((2 * N).div_ceil(E::SPAN));
            let halves = E::numbers(input).as_chunks().0;
            ((&halves[0], &halves[1]), memo)
        } else {
            block.apply(self.context.step(-c), self.z, self.tape.units);
            ((&self.z.q, &self.z.p), self.tape.units)
        };
        block.pullback(self.context.step(c), input, self.w, Back { memo, work: self.work, sink: self.sink });
    }
}
