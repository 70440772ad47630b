//! The reflection R(q, p) = (q, −p), of which `Rev(A)` = R ∘ A⁻¹ ∘ R ∘ A has two.

use super::{Block, Input, Kind, Memos, Phase, Step};
use crate::dim::Dim;
use crate::engine::Engine;
use crate::maths::Real;
use crate::potentials::Backprop;

/// It is its own inverse, Jacobian and transpose, and ignores its factor.
#[derive(Clone, Copy)]
pub struct Flip;

impl<T: Real, N: Dim> Block<T, N> for Flip {
    const KIND: Kind = Kind::Flip;

    #[inline(always)]
    fn apply<E: Engine<Real = T>>(self, step: Step<E, N>, z: Phase<E, N>, _: &mut [E::Unit]) {
        for i in 0..step.n.get() {
            z.p[i] = -z.p[i];
        }
    }

    #[inline(always)]
    fn tangent<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        _: Input<E, N>,
        v: Phase<E, N>,
        back: Backprop<E>,
    ) {
        self.apply(step, v, back.work);
    }

    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        z: Input<E, N>,
        w: Phase<E, N>,
        back: Backprop<E>,
    ) {
        self.tangent(step, z, w, back);
    }

    #[inline(always)]
    fn by_factor<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        _: Input<E, N>,
        _: Input<E, N>,
        _: Memos<E>,
    ) -> E::Number {
        step.e.zero()
    }

    fn fields(self, _: &mut dyn FnMut(&[T])) {}
}
