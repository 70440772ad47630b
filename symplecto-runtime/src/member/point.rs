//! The image of one point.

use crate::chain::{Chain, with_scratch};
use crate::engine::{Engine, NeuronLanes, Target, Task};
use crate::lanes::PhaseBuffer;
use crate::maths::Real;

struct Image<'a, T, C, const UNDO: bool> {
    chain: C,
    parameters: &'a [T],
    z: &'a mut [T],
}

impl<T: Real, C: Chain<T>, const UNDO: bool> Task<T> for Image<'_, T, C, UNDO> {
    type Output = ();

    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) {
        if const { W::WIDTH > 1 && C::SMALL } {
            self.with(NeuronLanes::<W, true>(vector));
        } else {
            self.with(vector.point());
        }
    }
}

impl<T: Real, C: Chain<T>, const UNDO: bool> Image<'_, T, C, UNDO> {
    #[inline(always)]
    fn with<E: Engine<Real = T>>(self, e: E) {
        let Self { chain, parameters, z: state } = self;
        with_scratch!(e: E, chain: C, 1, |memo| {
            let (mut z, registers) = (PhaseBuffer::new(e, chain.planes(), &mut memo), chain.splat(e, parameters, &mut memo));
            z.splat(state);
            chain.apply::<E, UNDO>(chain.context(e, registers.as_ref()), z.phase(), None, memo);
            z.first(state);
        });
    }
}

/// Replaces the state `z` by its image, or with `UNDO` by its preimage.
#[inline(always)]
pub fn image<T: Real, C: Chain<T>, const UNDO: bool>(chain: C, parameters: &[T], z: &mut [T]) {
    chain.on_point(Image::<T, C, UNDO> { chain, parameters, z });
}
