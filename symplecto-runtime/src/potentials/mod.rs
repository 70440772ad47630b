//! Potentials: scalar functions V(x; θ), with the two derivatives that blocks need.

mod formula;
mod layer;
mod mlp;
mod named;
mod poly;
mod quad;
mod sum;

pub use formula::{ClosedForm, Constants, Formula};
pub use layer::{Layer, Output};
pub use mlp::Mlp;
pub use named::NamedPotential;
pub use poly::Poly;
pub use quad::Quad;
pub use sum::Sum;

use crate::engine::{Engine, Sink};
use crate::layout::Room;
use crate::maths::Real;

/// Where a potential is evaluated: its input, and the family's parameters.
#[derive(Clone, Copy)]
pub struct At<'a, E: Engine, const N: usize> {
    pub(crate) e: E,
    pub(crate) x: &'a [E::Number; N],
    pub(crate) parameters: &'a [E::Number],
}

impl<E: Engine, const N: usize> At<'_, E, N> {
    /// The first `COUNT` parameters whose bits are set in `mask`.
    #[inline(always)]
    fn given<const COUNT: usize>(self, mut mask: u32) -> [E::Number; COUNT] {
        let mut given = [self.e.zero(); COUNT];
        for k in 0..COUNT {
            if mask != 0 {
                given[k] = self.parameters[mask.trailing_zeros() as usize];
                mask &= mask - 1;
            }
        }
        given
    }
}

/// What a pullback works with.
pub struct Back<'a, 's, E: Engine> {
    /// What the gradient kept.
    pub(crate) memo: &'a [E::Unit],
    /// As much room again, free to use.
    pub(crate) work: &'a mut [E::Unit],
    pub(crate) sink: &'a mut Sink<'s, E>,
}

impl<'s, E: Engine> Back<'_, 's, E> {
    /// The same, without the start of the memo.
    #[inline(always)]
    pub(crate) fn after(&mut self, units: usize) -> Back<'_, 's, E> {
        Back { memo: &self.memo[units..], work: self.work, sink: self.sink }
    }
}

/// A reference to a potential of `N` inputs.
pub trait Potential<T: Real, const N: usize>: Copy {
    /// The size of its memo.
    const ROOM: Room = Room::NONE;

    /// V(x).
    fn value<E: Engine<Real = T>>(self, at: At<E, N>, memo: &mut [E::Unit]) -> E::Number;

    /// Adds `factor` · ∇V(x) to `out`, and keeps in `memo` what the pullback needs.
    fn gradient<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        factor: E::Number,
        out: &mut [E::Number; N],
        memo: &mut [E::Unit],
    );

    /// Adds the gradient of the scalar u · ∇V(x; θ): in x to `out`, and in θ to the sink. The part in x
    /// is the Hessian times u, so this also serves tangents.
    fn pullback<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        u: &[E::Number; N],
        out: &mut [E::Number; N],
        back: Back<E>,
    );

    /// Visits each field that it reads.
    fn fields(self, visit: &mut dyn FnMut(&[T]));
}
