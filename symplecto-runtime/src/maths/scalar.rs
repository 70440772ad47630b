//! One lane: a plain number.

use super::lane::operators;
use super::{Lane, Real, Vector};

/// One number as a [`Lane`].
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Scalar<T>(pub T);

operators!([T: Real] Scalar<T>, |a, b, op| Scalar(op(a.0, b.0)), Scalar(-a.0));

impl<T: Real> Lane for Scalar<T> {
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
        Self(x)
    }
    // `core` has no fused multiply-add, and libm's is a slow emulation.
    #[inline(always)]
    fn mul_add(self, a: Self, b: Self) -> Self {
        self * a + b
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }
    #[inline(always)]
    fn at_most(self, bound: Self) -> Self {
        bound.if_below(self, bound, self)
    }
    #[inline(always)]
    fn at_least(self, bound: Self) -> Self {
        self.if_below(bound, bound, self)
    }
    #[inline(always)]
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        if self.0 < bound.0 { then } else { otherwise }
    }
    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        Self(T::from_pattern(self.0.pattern() << bits))
    }
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        Self(T::from_pattern(self.0.pattern() >> bits))
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(T::from_pattern(self.0.pattern() & other.0.pattern()))
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(T::from_pattern(self.0.pattern() ^ other.0.pattern()))
    }
}

impl<T: Real> Vector for Scalar<T> {
    const REGISTERS: usize = 8;
    type Tile = Self;

    // No instructions to enable, so whether to inline is the compiler's choice.
    #[inline]
    fn outline<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }
    #[inline(always)]
    fn load(self, numbers: &[T]) -> Self {
        Self(numbers.first().copied().unwrap_or_default())
    }
    #[inline(always)]
    fn unzip(self, other: Self) -> (Self, Self) {
        (self, other)
    }
    #[inline(always)]
    fn sum(self) -> T {
        self.0
    }
}
