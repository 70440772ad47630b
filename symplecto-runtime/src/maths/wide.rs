//! One vector register.

use fearless_simd::prelude::*;

use super::lane::operators;
use super::{Lane, Pair, Real, Vector};

/// An instruction set that the kernels are tuned for.
pub trait Instructions: Simd {
    /// How many vector registers it has.
    const REGISTERS: usize;
    /// See [`Vector::Tile`].
    type Tile<L: Lane>: Lane<Real = L::Real, Vector = L::Vector>;
}

#[cfg(target_arch = "x86_64")]
impl Instructions for fearless_simd::Avx512 {
    const REGISTERS: usize = 32;
    type Tile<L: Lane> = Pair<Pair<L>>;
}

#[cfg(target_arch = "x86_64")]
impl Instructions for fearless_simd::Avx2 {
    const REGISTERS: usize = 16;
    type Tile<L: Lane> = Pair<L>;
}

#[cfg(target_arch = "aarch64")]
impl Instructions for fearless_simd::Neon {
    const REGISTERS: usize = 32;
    type Tile<L: Lane> = Pair<Pair<L>>;
}

/// A register of the instruction set `S`, full of `T`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Wide<T: Real, S: Instructions>(T::Native<S>);

impl<T: Real, S: Instructions> Wide<T, S> {
    /// Zeros, from the proof that the processor has `S`.
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self(SimdBase::splat(simd, T::zero()))
    }
}

operators!([T: Real, S: Instructions] Wide<T, S>, |a, b, op| Wide(op(a.0, b.0)), Wide(-a.0));

impl<T: Real, S: Instructions> Lane for Wide<T, S> {
    type Real = T;
    type Vector = Self;

    #[inline(always)]
    fn repeat(vector: Self) -> Self {
        vector
    }
    #[inline(always)]
    fn fold(self) -> Self {
        self
    }
    #[inline(always)]
    fn fold_product(self, other: Self, sum: Self) -> Self {
        self.mul_add(other, sum)
    }
    #[inline(always)]
    fn splat(self, x: T) -> Self {
        Self(SimdBase::splat(self.0.token(), x))
    }
    #[inline(always)]
    fn mul_add(self, a: Self, b: Self) -> Self {
        Self(self.0.mul_add(a.0, b.0))
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }
    // Given a NaN, x86 returns the second operand and NEON the NaN, so `self` goes second.
    #[inline(always)]
    fn at_most(self, bound: Self) -> Self {
        Self(bound.0.min(self.0))
    }
    #[inline(always)]
    fn at_least(self, bound: Self) -> Self {
        Self(bound.0.max(self.0))
    }
    #[inline(always)]
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        Self(self.0.simd_lt(bound.0).select(then.0, otherwise.0))
    }
    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        Self(SimdFloat::from_bits(self.0.to_bits() << bits))
    }
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        Self(SimdFloat::from_bits(self.0.to_bits() >> bits))
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(SimdFloat::from_bits(self.0.to_bits() & other.0.to_bits()))
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(SimdFloat::from_bits(self.0.to_bits() ^ other.0.to_bits()))
    }
}

impl<T: Real, S: Instructions> Vector for Wide<T, S> {
    const REGISTERS: usize = S::REGISTERS;
    type Tile = S::Tile<Self>;

    #[inline(never)]
    fn outline<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.0.token().vectorize(kernel)
    }
    #[inline(always)]
    fn load(self, numbers: &[T]) -> Self {
        if numbers.len() == Self::WIDTH {
            return Self(SimdBase::from_slice(self.0.token(), numbers));
        }
        Self(SimdBase::from_fn(
            self.0.token(),
            #[inline(always)]
            |j| if j < numbers.len() { numbers[j] } else { T::zero() },
        ))
    }
    #[inline(always)]
    fn unzip(self, other: Self) -> (Self, Self) {
        let (even, odd) = self.0.deinterleave(other.0);
        (Self(even), Self(odd))
    }
    #[inline(always)]
    fn sum(self) -> T {
        self.0.reduce_sum()
    }
}
