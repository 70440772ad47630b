//! The pass that lists a network's blocks, for trainers to plan with.

use crate::blocks::{Block, Kind};
use crate::dim::Dim;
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

pub struct Survey<'a, T, N> {
    pub n: N,
    pub weights: &'a [T],
    /// Those past the end count as 0.
    pub parameters: &'a [T],
    pub visit: &'a mut dyn FnMut(Use),
}

impl<T: Real, N: Dim> Pass<T, N> for Survey<'_, T, N> {
    type Number = Scalar<T>;

    fn zero(&self) -> Scalar<T> {
        Scalar(T::zero())
    }

    fn parameter(&self, k: usize) -> Scalar<T> {
        Scalar(self.parameters.get(k).copied().unwrap_or_default())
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
            room: block.room(self.n),
        });
    }
}
