//! A network's potential, for users to look at.

use core::marker::PhantomData;

use nalgebra::SVector;

use super::{At, Potential};
use crate::dim::Const;
use crate::engine::{Kernel, SampleLanes, on_stack};
use crate::maths::{Real, Scalar};

type Plain<T> = SampleLanes<Scalar<T>>;

/// One of a network's potentials, of `N` inputs and `K` of the family's parameters, without any factor.
#[derive(Clone, Copy)]
pub struct NamedPotential<P, T, const N: usize, const K: usize = 0>(P, PhantomData<T>);

impl<P: Potential<T, Const<N>>, T: Real, const N: usize, const K: usize> NamedPotential<P, T, N, K> {
    #[doc(hidden)]
    pub fn new(potential: P) -> Self {
        Self(potential, PhantomData)
    }

    fn at<R>(
        x: SVector<T, N>,
        parameters: [T; K],
        f: impl FnOnce(At<Plain<T>, Const<N>>, &mut [Scalar<T>]) -> R,
    ) -> R {
        let at = At {
            e: SampleLanes(Scalar(T::zero())),
            n: Const::<N>,
            x: &x.data.0[0].map(Scalar),
            parameters: &parameters.map(Scalar),
        };
        let kernel = Kernel::of(at.e, |memo| f(at, memo));
        on_stack!(kernel, P::ROOM.units(1))
    }

    /// V(x), for these values of the family's parameters.
    pub fn value_at(self, x: impl Into<SVector<T, N>>, parameters: [T; K]) -> T {
        Self::at(x.into(), parameters, |at, memo| self.0.value(at, memo).0)
    }

    /// ∇V(x), for these values of the family's parameters.
    pub fn gradient_at(self, x: impl Into<SVector<T, N>>, parameters: [T; K]) -> SVector<T, N> {
        let mut slope = [Scalar(T::zero()); N];
        Self::at(x.into(), parameters, |at, memo| self.0.gradient(at, Scalar(T::one()), &mut slope, memo));
        slope.map(|s| s.0).into()
    }
}

impl<P: Potential<T, Const<N>>, T: Real, const N: usize> NamedPotential<P, T, N> {
    /// V(x). A learned potential is determined only up to a constant.
    pub fn value(self, x: impl Into<SVector<T, N>>) -> T {
        self.value_at(x, [])
    }

    /// ∇V(x).
    pub fn gradient(self, x: impl Into<SVector<T, N>>) -> SVector<T, N> {
        self.gradient_at(x, [])
    }
}
