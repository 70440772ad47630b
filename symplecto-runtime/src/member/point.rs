//! The image of one point.

use super::{Blocks, context};
use crate::State;
use crate::blocks::Phase;
use crate::engine::{Engine, Neurons, Target, Task, on_stack};
use crate::maths::{Real, Scalar};

struct Image<'a, T, const N: usize, const K: usize, B, const UNDO: bool> {
    blocks: B,
    parameters: &'a [T; K],
    z: &'a mut Phase<Scalar<T>, N>,
}

impl<T: Real, const N: usize, const K: usize, B: Blocks<T, N, K>, const UNDO: bool> Task<T>
    for Image<'_, T, N, K, B, UNDO>
{
    type Output = ();

    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) {
        if const { W::WIDTH > 1 && B::SMALL } {
            self.with(Neurons::<W, true>(vector));
        } else {
            self.with(vector.point());
        }
    }
}

impl<T: Real, const N: usize, const K: usize, B: Blocks<T, N, K>, const UNDO: bool>
    Image<'_, T, N, K, B, UNDO>
{
    #[inline(always)]
    fn with<E: Engine<Real = T, Number = Scalar<T>>>(self, e: E) {
        on_stack!(e, B::ROOM.units(E::SPAN), |memo| {
            let mut z = *self.z;
            self.blocks.apply::<E, UNDO>(&context(e, self.parameters), &mut z, memo);
            *self.z = z;
        });
    }
}

#[inline(always)]
pub fn image<T: Real, const N: usize, const K: usize, B: Blocks<T, N, K>, const UNDO: bool>(
    blocks: B,
    parameters: &[T; K],
    z: State<T, N>,
) -> State<T, N> {
    let mut z = Phase::from(&z);
    B::on_point(Image::<T, N, K, B, UNDO> { blocks, parameters, z: &mut z });
    z.lane(0)
}
