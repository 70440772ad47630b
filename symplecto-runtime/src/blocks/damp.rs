//! `Damp(g)`: P = e^(−cg) p. It is conformally symplectic: JᵀΩJ = e^(−cg) Ω.

use super::{Block, Input, Kind, Memos, Phase, Step, dot};
use crate::dim::Dim;
use crate::engine::Engine;
use crate::layout::{Group, Role, Tensor, Weights};
use crate::maths::{Lane, Real};
use crate::potentials::{Backprop, Numbers};

/// The trained rate g.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Rate<T>(pub T);

impl<T> Weights for Rate<T> {
    const GROUP: &'static Group<'static> = &Group::of(&[Tensor { name: "", shape: &[], role: Role::Rate }]);
}

/// Friction, with a reference to its rate.
#[derive(Clone, Copy)]
pub struct Damp<'a, T>(pub &'a T);

impl<T: Real> Damp<'_, T> {
    #[inline(always)]
    fn decay<E: Engine<Real = T>, N: Dim>(self, step: Step<E, N>, p: &mut Numbers<E, N>) {
        let decay = (-step.c * step.e.splat(*self.0)).exp();
        for i in 0..step.n.get() {
            p[i] = p[i] * decay;
        }
    }
}

impl<T: Real, N: Dim> Block<T, N> for Damp<'_, T> {
    const KIND: Kind = Kind::Damp;

    #[inline(always)]
    fn apply<E: Engine<Real = T>>(self, step: Step<E, N>, z: Phase<E, N>, _: &mut [E::Unit]) {
        self.decay(step, z.p);
    }

    #[inline(always)]
    fn tangent<E: Engine<Real = T>>(self, step: Step<E, N>, _: Input<E, N>, v: Phase<E, N>, _: Backprop<E>) {
        self.decay(step, v.p);
    }

    /// p̄ = e^(−cg) P̄;  ḡ = −c p̄·p.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        (_, p): Input<E, N>,
        w: Phase<E, N>,
        back: Backprop<E>,
    ) {
        self.decay(step, w.p);
        for i in 0..step.n.get() {
            back.sink.add(self.0, -step.c * p[i], w.p[i]);
        }
    }

    /// c̄ = −g p̄·p.
    #[inline(always)]
    fn by_factor<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        (_, p): Input<E, N>,
        (_, wp): Input<E, N>,
        _: Memos<E>,
    ) -> E::Number {
        -step.e.splat(*self.0) * dot(step, p, wp)
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        visit(core::slice::from_ref(self.0));
    }
}
