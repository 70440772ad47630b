//! `formula` and `each`: closed forms, whose derivatives the macro writes out.

use core::marker::PhantomData;

use super::{At, Backprop, Hamiltonian, Potential};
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

/// A formula that `Flow` uses.
pub trait ClosedHessian<const ID: usize, const M: usize, const C: usize>: ClosedForm<ID, M, C> {
    /// ∇V and ∇²V.
    fn expansion<L: Lane>(x: &[L; M], theta: &[L; C], mu: &[L]) -> ([L; M], [[L; M]; M]);
}

/// A formula's trained constants.
pub type Constants<T, const C: usize> = [T; C];

/// The sum of the closed form `F` over consecutive groups of `M` inputs: N for `formula`, 1 for `each`.
pub struct Formula<'a, F, T, const ID: usize, const M: usize, const C: usize> {
    constants: [&'a T; C],
    has_field: bool,
    form: PhantomData<F>,
}

impl<F, T, const ID: usize, const M: usize, const C: usize> Clone for Formula<'_, F, T, ID, M, C> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<F, T, const ID: usize, const M: usize, const C: usize> Copy for Formula<'_, F, T, ID, M, C> {}

impl<'a, F, T: Real, const ID: usize, const M: usize, const C: usize> Formula<'a, F, T, ID, M, C> {
    /// With a field of constants of its `own`, and then some that the network declares.
    #[inline(always)]
    pub fn new<const OWN: usize>(own: &'a Constants<T, OWN>, declared: &[&'a T]) -> Self {
        let constants = core::array::from_fn(
            #[inline(always)]
            |c| if c < OWN { &own[c] } else { declared[c - OWN] },
        );
        Self { constants, has_field: OWN > 0, form: PhantomData }
    }

    #[inline(always)]
    fn theta<E: Engine<Real = T>>(self, e: E) -> [E::Number; C] {
        in_lanes(e, self.constants)
    }
}

#[inline(always)]
pub(super) fn in_lanes<E: Engine, const C: usize>(e: E, constants: [&E::Real; C]) -> [E::Number; C] {
    let mut theta = [e.zero(); C];
    for c in 0..C {
        theta[c] = e.splat(*constants[c]);
    }
    theta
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
                back.sink.add(self.constants[c], dtheta[c], at.e.splat(T::one()));
            }
        }
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        if let Some(first) = self.constants.first().filter(|_| self.has_field) {
            visit(core::slice::from_ref(first));
        }
    }
}

impl<F, T: Real, const ID: usize, const M: usize, const C: usize> Hamiltonian<T, Const<M>>
    for Formula<'_, F, T, ID, M, C>
where
    F: ClosedHessian<ID, M, C>,
{
    #[inline(always)]
    fn expand<E: Engine<Real = T>>(
        self,
        at: At<E, Const<M>>,
        gradient: &mut [E::Number; M],
        hessian: &mut [E::Number],
        _: &mut [E::Unit],
    ) {
        let (first, second) = F::expansion(at.x, &self.theta(at.e), at.parameters);
        for i in 0..M {
            gradient[i] += first[i];
            for j in 0..M {
                hessian[i * M + j] += second[i][j];
            }
        }
    }
}
