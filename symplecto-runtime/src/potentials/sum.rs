//! `A + B`: a sum of potentials.

use super::{At, Backprop, Hamiltonian, Numbers, Potential};
use crate::dim::Dim;
use crate::engine::Engine;
use crate::layout::Room;
use crate::maths::Real;

/// Two terms. Longer sums nest.
#[derive(Clone, Copy)]
pub struct Sum<A, B>(pub A, pub B);

impl<T: Real, N: Dim, A: Potential<T, N>, B: Potential<T, N>> Potential<T, N> for Sum<A, B> {
    const ROOM: Room = A::ROOM.plus(B::ROOM);

    fn value<E: Engine<Real = T>>(self, at: At<E, N>, memo: &mut [E::Unit]) -> E::Number {
        self.0.value(at, memo) + self.1.value(at, memo)
    }

    #[inline(always)]
    fn gradient<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        factor: E::Number,
        out: &mut Numbers<E, N>,
        memo: &mut [E::Unit],
    ) {
        self.0.gradient(at, factor, out, memo);
        self.1.gradient(at, factor, out, &mut memo[const { A::ROOM.units(E::SPAN) }..]);
    }

    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        u: &Numbers<E, N>,
        out: &mut Numbers<E, N>,
        mut back: Backprop<E>,
    ) {
        self.0.pullback(at, u, out, back.after(0));
        self.1.pullback(at, u, out, back.after(const { A::ROOM.units(E::SPAN) }));
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        self.0.fields(visit);
        self.1.fields(visit);
    }
}

impl<T: Real, N: Dim, A: Hamiltonian<T, N>, B: Hamiltonian<T, N>> Hamiltonian<T, N> for Sum<A, B> {
    #[inline(always)]
    fn expand<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        gradient: &mut Numbers<E, N>,
        hessian: &mut [E::Number],
        memo: &mut [E::Unit],
    ) {
        self.0.expand(at, gradient, hessian, memo);
        self.1.expand(at, gradient, hessian, &mut memo[const { A::ROOM.units(E::SPAN) }..]);
    }
}
