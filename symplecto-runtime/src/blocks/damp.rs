//! `Damp(g)`: P = e^(−cg) p. It is conformally symplectic: JᵀΩJ = e^(−cg) Ω.

use super::{Block, Input, Kind, Phase, Step};
use crate::engine::Engine;
use crate::layout::{Group, Role, Tensor, Weights};
use crate::maths::{Lane, Real};
use crate::potentials::Back;

/// The trained rate g.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Rate<T>(pub T);

impl<T> Weights for Rate<T> {
    const GROUP: &'static Group<'static> = &Group::of(&[Tensor { name: "", shape: &[], role: Role::Rate }]);
}

/// Friction.
#[derive(Clone, Copy)]
pub struct Damp<'a, T>(pub &'a Rate<T>);

impl<T: Real> Damp<'_, T> {
    #[inline(always)]
    fn decay<L: Lane<Real = T>, const N: usize>(self, c: L, p: &mut [L; N]) {
        let decay = (-c * c.splat(self.0.0)).exp();
        for i in 0..N {
            p[i] = p[i] * decay;
        }
    }
}

impl<T: Real, const N: usize> Block<T, N> for Damp<'_, T> {
    const KIND: Kind = Kind::Damp;

    #[inline(always)]
    fn apply<E: Engine<Real = T>>(self, step: Step<E>, z: &mut Phase<E::Number, N>, _: &mut [E::Unit]) {
        self.decay(step.c, &mut z.p);
    }

    #[inline(always)]
    fn tangent<E: Engine<Real = T>>(
        self,
        step: Step<E>,
        _: Input<E, N>,
        v: &mut Phase<E::Number, N>,
        _: Back<E>,
    ) {
        self.decay(step.c, &mut v.p);
    }

    /// p̄ = e^(−cg) P̄;  ḡ = −c p̄·p.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E>,
        (_, p): Input<E, N>,
        w: &mut Phase<E::Number, N>,
        back: Back<E>,
    ) {
        self.decay(step.c, &mut w.p);
        for i in 0..N {
            back.sink.add(&self.0.0, -step.c * p[i], w.p[i]);
        }
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        visit(core::slice::from_ref(&self.0.0));
    }
}
