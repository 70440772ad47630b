//! The reflection R(q, p) = (q, −p), of which `Rev(A)` = R ∘ A⁻¹ ∘ R ∘ A has two.

use super::{Block, Input, Kind, Phase, Step};
use crate::engine::Engine;
use crate::maths::Real;
use crate::potentials::Back;

/// It is its own inverse, Jacobian and transpose, and ignores its factor.
#[derive(Clone, Copy)]
pub struct Flip;

impl<T: Real, const N: usize> Block<T, N> for Flip {
    const KIND: Kind = Kind::Flip;

    #[inline(always)]
    fn apply<E: Engine<Real = T>>(self, _: Step<E>, z: &mut Phase<E::Number, N>, _: &mut [E::Unit]) {
        for i in 0..N {
            z.p[i] = -z.p[i];
        }
    }

    #[inline(always)]
    fn tangent<E: Engine<Real = T>>(
        self,
        step: Step<E>,
        _: Input<E, N>,
        v: &mut Phase<E::Number, N>,
        back: Back<E>,
    ) {
        self.apply(step, v, back.work);
    }

    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E>,
        z: Input<E, N>,
        w: &mut Phase<E::Number, N>,
        back: Back<E>,
    ) {
        self.tangent(step, z, w, back);
    }

    fn fields(self, _: &mut dyn FnMut(&[T])) {}
}
