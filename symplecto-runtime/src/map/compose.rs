//! Maps made of other maps.

use super::{SymplecticMap, differences};
use crate::{Jacobian, Real, State};

macro_rules! through_pointers {
    ($($pointer:ty),*) => {$(
        impl<T: Real, const N: usize, M: SymplecticMap<T, N> + ?Sized> SymplecticMap<T, N> for $pointer {
            #[inline(always)]
            fn forward(&self, z: State<T, N>) -> State<T, N> {
                M::forward(self, z)
            }
            #[inline(always)]
            fn inverse(&self, z: State<T, N>) -> State<T, N> {
                M::inverse(self, z)
            }
            fn tangent(&self, z: State<T, N>, v: State<T, N>) -> (State<T, N>, State<T, N>) {
                M::tangent(self, z, v)
            }
            fn tangent_all(&self, states: &mut [State<T, N>], deviations: &mut [State<T, N>]) {
                M::tangent_all(self, states, deviations);
            }
            fn jacobian(&self, z: State<T, N>) -> Jacobian<T, N> {
                M::jacobian(self, z)
            }
            #[inline(always)]
            fn wrap(&self, z: State<T, N>) -> State<T, N> {
                M::wrap(self, z)
            }
            fn forward_all(&self, states: &mut [State<T, N>]) {
                M::forward_all(self, states);
            }
            fn inverse_all(&self, states: &mut [State<T, N>]) {
                M::inverse_all(self, states);
            }
            fn advance(&self, states: &mut [State<T, N>], steps: usize) {
                M::advance(self, states, steps);
            }
            fn rewind(&self, states: &mut [State<T, N>], steps: usize) {
                M::rewind(self, states, steps);
            }
        }
    )*};
}
through_pointers!(&M, &mut M);
#[cfg(feature = "std")]
through_pointers!(std::boxed::Box<M>, std::sync::Arc<M>);

/// The inverse of a map.
#[derive(Clone, Copy, Debug)]
pub struct Inverse<M>(pub M);

impl<T: Real, const N: usize, M: SymplecticMap<T, N>> SymplecticMap<T, N> for Inverse<M> {
    #[inline]
    fn forward(&self, z: State<T, N>) -> State<T, N> {
        self.0.inverse(z)
    }
    #[inline]
    fn inverse(&self, z: State<T, N>) -> State<T, N> {
        self.0.forward(z)
    }
    /// A large Jacobian has no room on the stack. Finite differences then give two thirds of the digits, and the same
    /// for what the map's own tangent leaves of `v` gives the rest.
    fn tangent(&self, z: State<T, N>, v: State<T, N>) -> (State<T, N>, State<T, N>) {
        if const { N <= 16 } {
            let source = self.0.inverse(z);
            return (source, invert(self.0.jacobian(source)) * v);
        }
        let (source, guess) = differences::tangent(self, z, v);
        let rest = v - self.0.tangent(source, guess).1;
        (source, guess + differences::tangent(self, z, rest).1)
    }
    fn jacobian(&self, z: State<T, N>) -> Jacobian<T, N> {
        invert(self.0.jacobian(self.0.inverse(z)))
    }
    #[inline]
    fn wrap(&self, z: State<T, N>) -> State<T, N> {
        self.0.wrap(z)
    }
    fn forward_all(&self, states: &mut [State<T, N>]) {
        self.0.inverse_all(states);
    }
    fn inverse_all(&self, states: &mut [State<T, N>]) {
        self.0.forward_all(states);
    }
    fn advance(&self, states: &mut [State<T, N>], steps: usize) {
        self.0.rewind(states, steps);
    }
    fn rewind(&self, states: &mut [State<T, N>], steps: usize) {
        self.0.advance(states, steps);
    }
}

/// Ω⁻¹JᵀΩ inverts a symplectic J. Friction and learned coordinates leave a product other than the identity, which
/// Gauss–Jordan elimination removes. Its diagonal has no units, so it holds the pivots.
fn invert<T: Real, const N: usize>(j: Jacobian<T, N>) -> Jacobian<T, N> {
    let mut inverse =
        Jacobian { qq: j.pp.transpose(), qp: -j.qp.transpose(), pq: -j.pq.transpose(), pp: j.qq.transpose() };
    let mut product = j * inverse;
    for i in 0..2 * N {
        let row = State::<T, N>::from_fn(|k| product[(i, k)]);
        for matrix in [&mut product, &mut inverse] {
            let pivot = matrix.column(i) * row[i].recip();
            for k in 0..2 * N {
                matrix.set_column(k, if k == i { pivot } else { matrix.column(k) - pivot * row[k] });
            }
        }
    }
    inverse
}

/// One map and then another.
#[derive(Clone, Copy, Debug)]
pub struct Then<A, B>(pub A, pub B);

impl<T: Real, const N: usize, A: SymplecticMap<T, N>, B: SymplecticMap<T, N>> SymplecticMap<T, N>
    for Then<A, B>
{
    #[inline]
    fn forward(&self, z: State<T, N>) -> State<T, N> {
        self.1.forward(self.0.forward(z))
    }
    #[inline]
    fn inverse(&self, z: State<T, N>) -> State<T, N> {
        self.0.inverse(self.1.inverse(z))
    }
    fn tangent(&self, z: State<T, N>, v: State<T, N>) -> (State<T, N>, State<T, N>) {
        let (z, v) = self.0.tangent(z, v);
        self.1.tangent(z, v)
    }
    fn tangent_all(&self, states: &mut [State<T, N>], deviations: &mut [State<T, N>]) {
        self.0.tangent_all(states, deviations);
        self.1.tangent_all(states, deviations);
    }
    fn jacobian(&self, z: State<T, N>) -> Jacobian<T, N> {
        self.1.jacobian(self.0.forward(z)) * self.0.jacobian(z)
    }
    #[inline]
    fn wrap(&self, z: State<T, N>) -> State<T, N> {
        self.1.wrap(self.0.wrap(z))
    }
    fn forward_all(&self, states: &mut [State<T, N>]) {
        self.0.forward_all(states);
        self.1.forward_all(states);
    }
    fn inverse_all(&self, states: &mut [State<T, N>]) {
        self.1.inverse_all(states);
        self.0.inverse_all(states);
    }
    fn advance(&self, states: &mut [State<T, N>], steps: usize) {
        iterate(states, steps, |group| self.forward_all(group), |z| self.wrap(z));
    }
    fn rewind(&self, states: &mut [State<T, N>], steps: usize) {
        iterate(states, steps, |group| self.inverse_all(group), |z| self.wrap(z));
    }
}

/// Wraps only after a whole `step`, since one of its maps may not have the period of another's angles. States go
/// through in groups that stay in the cache.
fn iterate<Z: Copy>(states: &mut [Z], steps: usize, step: impl Fn(&mut [Z]), wrap: impl Fn(Z) -> Z) {
    for group in states.chunks_mut(256) {
        for _ in 0..steps {
            step(group);
            group.iter_mut().for_each(|z| *z = wrap(*z));
        }
    }
}
