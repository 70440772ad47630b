//! `formula` and `each`: closed forms, whose derivatives the macro writes out.

use core::marker::PhantomData;

use super::{At, Backprop, Potential};
use crate::dim::Const;
use crate::engine::Engine;
use crate::maths::{Lane, Real};

/// Formula number `ID` of a network, of `M` inputs `x`, `C` trained constants `theta` and the
/// family's parameters `mu`.
pub trait ClosedForm<const ID: usize, const M: usize, const C: usize> {
    /// V.
    fn value<L: Lane>(x: &[L; M], theta: &[L; C], mu: &[L]) -> L;
    /// ∇V.
    fn gradient<L: Lane>(x: &[L; M], theta: &[L; C], mu: &[L]) -> [L; M];
    /// The gradients of u·∇V in `x` and in `theta`.
    fn pullback<L: Lane>(x: &[L; M], theta: &[L; C], mu: &[L], u: &[L; M]) -> ([L; M], [L; C]);
}

/// A formula's trained constants.
pub type Constants<T, const C: usize> = [T; C];

/// The sum of the closed form `F` over consecutive groups of `M` inputs: N for `formula`, 1 for `each`.
pub struct Formula<'a, F, T, const ID: usize, const M: usize, const C: usize>(
    &'a Constants<T, C>,
    PhantomData<F>,
);

impl<F, T, const ID: usize, const M: usize, const C: usize> Clone for Formula<'_, F, T, ID, M, C> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<F, T, const ID: usize, const M: usize, const C: usize> Copy for Formula<'_, F, T, ID, M, C> {}

impl<'a, F, T: Real, const ID: usize, const M: usize, const C: usize> Formula<'a, F, T, ID, M, C> {
    /// With these constants, which are a field of the network.
    #[inline(always)]
    pub fn new(constants: &'a Constants<T, C>) -> Self {
        Self(constants, PhantomData)
    }

    #[inline(always)]
    fn theta<E: Engine<Real = T>>(self, e: E) -> [E::Number; C] {
        let mut theta = [e.zero(); C];
        for c in 0..C {
            theta[c] = e.splat(self.0[c]);
        }
        theta
    }
}

impl<F, T: Real, const N: usize, const ID: usize, const M: usize, const C: usize> Potential<T, Const<N>>
    for Formula<'_, F, T, ID, M, C>
where
    F: ClosedForm<ID, M, C>,
{
    fn value<E: Engine<Real = T>>(self, at: At<E, Const<N>>, _: &mut [E::Unit]) -> E::Number {
        let groups = at.x.as_chunks().0.iter();
        groups.fold(at.e.zero(), |sum, x| sum + F::value(x, &self.theta(at.e), at.parameters))
    }

    #[inline(always)]
    fn gradient<E: Engine<Real = T>>(
        self,
        at: At<E, Const<N>>,
        factor: E::Number,
        out: &mut [E::Number; N],
        _: &mut [E::Unit],
    ) {
        for group in 0..N / M {
            let slope = F::gradient(&at.x.as_chunks().0[group], &self.theta(at.e), at.parameters);
            let out = &mut out.as_chunks_mut::<M>().0[group];
            for i in 0..M {
                out[i] = factor.mul_add(slope[i], out[i]);
            }
        }
    }

    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        at: At<E, Const<N>>,
        u: &[E::Number; N],
        out: &mut [E::Number; N],
        back: Backprop<E>,
    ) {
        for group in 0..N / M {
            let (x, u) = (&at.x.as_chunks().0[group], &u.as_chunks().0[group]);
            let (dx, dtheta) = F::pullback(x, &self.theta(at.e), at.parameters, u);
            for i in 0..M {
                out.as_chunks_mut::<M>().0[group][i] += dx[i];
            }
            for c in 0..C {
                back.sink.add(&self.0[c], dtheta[c], at.e.splat(T::one()));
            }
        }
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        if C > 0 {
            visit(self.0);
        }
    }
}
