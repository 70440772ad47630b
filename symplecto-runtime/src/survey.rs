//! The pass that lists a network's blocks, for trainers to plan with.

use crate::blocks::{Block, Kind};
use crate::engine::offset;
use crate::layout::Room;
use crate::maths::{Real, Scalar};
use crate::walk::Pass;

/// One application of a block.
#[derive(Clone, Copy, Debug)]
pub struct Use<'a> {
    /// Which block.
    pub kind: Kind,
    /// Its factor, negative where it is inverted.
    pub factor: f64,
    /// For each field that it reads, the offset of that field's first tensor.
    pub fields: &'a [usize],
    pub(crate) room: Room,
}

/// The most terms that the language allows in a sum, and the block's own field.
const MOST_FIELDS: usize = 33;

pub struct Survey<'a, T, const K: usize> {
    pub weights: &'a [T],
    pub parameters: [T; K],
    pub visit: &'a mut dyn FnMut(Use),
}

impl<T: Real, const N: usize, const K: usize> Pass<T, N, K> for Survey<'_, T, K> {
    type Number = Scalar<T>;

    fn zero(&self) -> Scalar<T> {
        Scalar(T::zero())
    }

    fn parameters(&self) -> [Scalar<T>; K] {
        self.parameters.map(Scalar)
    }

    #[inline(never)]
    fn block<B: Block<T, N>>(&mut self, block: B, factor: Scalar<T>) {
        let (mut fields, mut count) = ([0; MOST_FIELDS], 0);
        block.fields(&mut |field| {
            fields[count] = offset(self.weights, field);
            count += 1;
        });
        (self.visit)(Use {
            kind: B::KIND,
            factor: factor.0.to_f64(),
            fields: &fields[..count],
            room: B::ROOM,
        });
    }
}
