//! The arithmetic that every kernel is written in.

use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use super::{Real, elementary};
use crate::flat::Packed;

/// Several numbers, one in each lane, on which arithmetic acts lane by lane.
///
/// Error bounds are in units of ε, the precision's [`Real::EPSILON`]. NaN always gives NaN.
pub trait Lane:
    Packed<Self::Real>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + 'static
{
    /// The precision.
    type Real: Real;
    /// One register of it.
    type Vector: Vector<Real = Self::Real>;
    /// The number of lanes.
    const WIDTH: usize = size_of::<Self>() / size_of::<Self::Real>();
    /// Whether a `Pair` of them has the same elementary functions.
    const PAIRS: bool = true;

    /// Every register equal to `vector`.
    fn repeat(vector: Self::Vector) -> Self;
    /// The sum of the registers.
    fn fold(self) -> Self::Vector;
    /// `sum` plus the products of the registers of `self` and `other`.
    fn fold_product(self, other: Self, sum: Self::Vector) -> Self::Vector;
    /// `x` in every lane. Holding `self` proves that the processor has its instructions.
    fn splat(self, x: Self::Real) -> Self;

    /// `self` · `a` + `b`, rounded once where the instruction set can.
    fn mul_add(self, a: Self, b: Self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The smaller of the two, or NaN if `self` is.
    fn at_most(self, bound: Self) -> Self;
    /// The larger of the two, or NaN if `self` is.
    fn at_least(self, bound: Self) -> Self;
    /// `then` where `self` < `bound`, and elsewhere `otherwise`.
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self;
    /// Shifts each lane's bits up.
    fn shift_left(self, bits: u32) -> Self;
    /// Shifts each lane's bits down.
    fn shift_right(self, bits: u32) -> Self;
    /// The bits that both have.
    fn and(self, other: Self) -> Self;
    /// The bits that just one has.
    fn xor(self, other: Self) -> Self;

    /// `x`, rounded to the precision, in every lane.
    #[inline(always)]
    fn constant(self, x: f64) -> Self {
        self.splat(Real::of(x))
    }

    /// eˣ, with a relative error under 2ε. It overflows to ∞, and underflows gradually to 0.
    #[inline(always)]
    fn exp(self) -> Self {
        elementary::exp(self)
    }

    /// The natural logarithm, with a relative error under 3ε.
    #[inline(always)]
    fn ln(self) -> Self {
        elementary::ln(self)
    }

    /// tanh, with a relative error under 4ε. It is exactly ±1 beyond ±10 in f32, and ±20 in f64.
    #[inline(always)]
    fn tanh(self) -> Self {
        elementary::tanh(self)
    }

    /// ln(1 + eˣ) and its derivative, with the error of [`Softplus`](super::Softplus).
    #[inline(always)]
    fn softplus(self) -> (Self, Self) {
        elementary::softplus(self)
    }

    /// The sine and cosine, with an absolute error under 2ε up to |x| = 8,000, and under |x|ε up to
    /// 1/(2ε), where the spacing of x nears a radian. They lie on the unit circle for every finite x.
    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        elementary::sin_cos(self)
    }

    /// The sine, as in [`Lane::sin_cos`].
    #[inline(always)]
    fn sin(self) -> Self {
        self.sin_cos().0
    }

    /// The cosine, as in [`Lane::sin_cos`].
    #[inline(always)]
    fn cos(self) -> Self {
        self.sin_cos().1
    }

    /// The absolute value.
    #[inline(always)]
    fn abs(self) -> Self {
        self.if_below(self.constant(0.0), -self, self)
    }

    /// −1, 0 or 1.
    #[inline(always)]
    fn sign(self) -> Self {
        elementary::sign(self)
    }

    /// The angle in [−π, π] of the point (`x`, `self`), with a relative error under 4ε.
    #[inline(always)]
    fn atan2(self, x: Self) -> Self {
        elementary::atan2(self, x)
    }

    /// An integer power, by repeated squaring.
    #[inline(always)]
    fn powi(self, n: i32) -> Self {
        let (one, mut square) = (self.constant(1.0), self);
        let mut product = one;
        for bit in 0..u32::BITS - n.unsigned_abs().leading_zeros() {
            if n.unsigned_abs() >> bit & 1 == 1 {
                product = product * square;
            }
            square = square * square;
        }
        if n < 0 { one / product } else { product }
    }

    /// xʸ = exp(y ln x), for x ≥ 0.
    #[inline(always)]
    fn powf(self, y: Self) -> Self {
        (y * self.ln()).exp()
    }

    /// A power whose exponent is a constant. If that is whole, `self` may be negative.
    #[inline(always)]
    fn power(self, exponent: f64) -> Self {
        let whole = exponent as i32;
        if f64::from(whole) == exponent { self.powi(whole) } else { self.powf(self.constant(exponent)) }
    }

    /// The same angle in [−π, π).
    #[inline(always)]
    fn wrap_angle(self) -> Self {
        elementary::wrap_angle(self)
    }
}

/// No register has more lanes.
pub const WIDEST: usize = 16;

/// One register, with the operations that cross its lanes.
pub trait Vector: Lane<Vector = Self> {
    /// How many of them the processor has.
    const REGISTERS: usize;
    /// The registers that a batch works on together: enough to hide their latency.
    type Tile: Lane<Real = Self::Real, Vector = Self>;

    /// Calls `kernel` in a function of its own, compiled for this instruction set. Everything that
    /// the kernel calls must be `#[inline(always)]` to share those instructions.
    fn outline<R>(self, kernel: impl FnOnce() -> R) -> R;
    /// Up to `WIDTH` numbers, and zeros after them.
    fn load(self, numbers: &[Self::Real]) -> Self;
    /// The even and the odd lanes of `self` followed by `other`.
    fn unzip(self, other: Self) -> (Self, Self);
    /// The sum of the lanes.
    fn sum(self) -> Self::Real;

    /// Transposes the first `WIDTH` vectors.
    #[inline(always)]
    fn transpose(vectors: &mut [Self; WIDEST]) {
        for _ in 0..Self::WIDTH.ilog2() {
            let before = *vectors;
            for j in 0..Self::WIDTH / 2 {
                (vectors[j], vectors[Self::WIDTH / 2 + j]) = before[2 * j].unzip(before[2 * j + 1]);
            }
        }
    }

    /// Lane j of the result is the sum of the lanes of `vectors[j]`. There are 1 to `WIDTH` vectors,
    /// which it overwrites.
    #[inline(always)]
    fn sums(vectors: &mut [Self]) -> Self {
        let zero = vectors[0].constant(0.0);
        // Bounded by `WIDTH` alone, so that both loops unroll before the slice's length is known.
        for level in 0..Self::WIDTH.ilog2() {
            let count = vectors.len().div_ceil(1 << level);
            for j in 0..Self::WIDTH / 2 {
                if 2 * j < count {
                    let right = if 2 * j + 1 < count { vectors[2 * j + 1] } else { zero };
                    let (even, odd) = vectors[2 * j].unzip(right);
                    vectors[j] = even + odd;
                }
            }
        }
        vectors[0]
    }
}

/// Implements the operators of a lane type from one expression for all binary ones.
macro_rules! operators {
    ([$($generics:tt)*] $lane:ty, |$a:ident, $b:ident, $op:ident| $binary:expr, $negated:expr) => {
        operators!(@binary [$($generics)*] $lane, Add add, |$a, $b, $op| $binary);
        operators!(@binary [$($generics)*] $lane, Sub sub, |$a, $b, $op| $binary);
        operators!(@binary [$($generics)*] $lane, Mul mul, |$a, $b, $op| $binary);
        operators!(@binary [$($generics)*] $lane, Div div, |$a, $b, $op| $binary);
        impl<$($generics)*> core::ops::Neg for $lane {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                let $a = self;
                $negated
            }
        }
        impl<$($generics)*> core::ops::AddAssign for $lane {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }
        impl<$($generics)*> core::ops::SubAssign for $lane {
            #[inline(always)]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }
    };
    (@binary [$($generics:tt)*] $lane:ty, $trait:ident $method:ident, |$a:ident, $b:ident, $op:ident| $binary:expr) => {
        impl<$($generics)*> core::ops::$trait for $lane {
            type Output = Self;
            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                #[inline(always)]
                fn $op<X: core::ops::$trait<Output = X>>(a: X, b: X) -> X {
                    a.$method(b)
                }
                let $a = self;
                $binary
            }
        }
    };
}
pub(super) use operators;
