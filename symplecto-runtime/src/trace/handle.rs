//! A lane that records what is done to it.

use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use super::program::{Function, Op};
use super::tape::{Functions, Tape};
use crate::maths::{Lane, Real, Vector, elementary};

/// A node of the thread's tape, whose index it keeps in the bits of a number.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle<T>(T);

impl<T: Real> Handle<T> {
    pub fn at(index: usize) -> Self {
        Self(T::from_pattern(index as u64))
    }

    pub fn index(self) -> usize {
        self.0.pattern() as usize
    }

    #[inline(never)]
    pub fn of(op: Op, operands: &[Self]) -> Self {
        let indices: [usize; 4] = core::array::from_fn(|i| operands.get(i).map_or(0, |x| x.index()));
        Self::at(Tape::with(|tape| tape.record(op, &indices[..operands.len()])))
    }

    #[inline(never)]
    fn call(self, function: Function, expansion: fn(Self) -> Self) -> Self {
        match Tape::with(|tape| tape.functions) {
            Functions::Named => Self::of(Op::Call(function), &[self]),
            Functions::Expanded => expansion(self),
        }
    }
}

macro_rules! recorded {
    ($($trait:ident $method:ident $(, $assigning:ident $assign:ident)?;)*) => {$(
        impl<T: Real> $trait for Handle<T> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self::of(Op::$trait, &[self, other])
            }
        }
        $(impl<T: Real> $assigning for Handle<T> {
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        })?
    )*};
}
recorded!(Add add, AddAssign add_assign; Sub sub, SubAssign sub_assign; Mul mul; Div div;);

impl<T: Real> Neg for Handle<T> {
    type Output = Self;
    fn neg(self) -> Self {
        Self::of(Op::Neg, &[self])
    }
}

impl<T: Real> Lane for Handle<T> {
    type Real = T;
    type Vector = Self;
    const PAIRS: bool = false;

    fn repeat(vector: Self) -> Self {
        vector
    }
    fn fold(self) -> Self {
        self
    }
    fn fold_product(self, other: Self, sum: Self) -> Self {
        self.mul_add(other, sum)
    }
    fn splat(self, x: T) -> Self {
        Self::of(Op::Weight(x.to_f64().to_bits()), &[])
    }
    fn constant(self, x: f64) -> Self {
        Self::of(Op::Literal(x.to_bits()), &[])
    }
    fn mul_add(self, a: Self, b: Self) -> Self {
        Self::of(Op::MulAdd, &[self, a, b])
    }
    fn sqrt(self) -> Self {
        Self::of(Op::Call(Function::Sqrt), &[self])
    }
    fn at_most(self, bound: Self) -> Self {
        bound.if_below(self, bound, self)
    }
    fn at_least(self, bound: Self) -> Self {
        self.if_below(bound, bound, self)
    }
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        Self::of(Op::IfBelow, &[self, bound, then, otherwise])
    }
    fn shift_left(self, bits: u32) -> Self {
        Self::of(Op::ShiftLeft(bits), &[self])
    }
    fn shift_right(self, bits: u32) -> Self {
        Self::of(Op::ShiftRight(bits), &[self])
    }
    fn and(self, other: Self) -> Self {
        Self::of(Op::And, &[self, other])
    }
    fn xor(self, other: Self) -> Self {
        Self::of(Op::Xor, &[self, other])
    }

    fn exp(self) -> Self {
        self.call(Function::Exp, elementary::exp)
    }
    fn ln(self) -> Self {
        self.call(Function::Ln, elementary::ln)
    }
    fn tanh(self) -> Self {
        self.call(Function::Tanh, elementary::tanh)
    }
    fn sin_cos(self) -> (Self, Self) {
        let sin = self.call(Function::Sin, |x| elementary::sin_cos(x).0);
        (sin, self.call(Function::Cos, |x| elementary::sin_cos(x).1))
    }
    fn sign(self) -> Self {
        self.call(Function::Sign, elementary::sign)
    }
    fn atan2(self, x: Self) -> Self {
        match Tape::with(|tape| tape.functions) {
            Functions::Named => Self::of(Op::Atan2, &[self, x]),
            Functions::Expanded => elementary::atan2(self, x),
        }
    }
    fn softplus(self) -> (Self, Self) {
        let value = self.call(Function::Softplus, |x| elementary::softplus(x).0);
        (value, self.call(Function::Logistic, |x| elementary::softplus(x).1))
    }
}

impl<T: Real> Vector for Handle<T> {
    const REGISTERS: usize = 8;
    type Tile = Self;

    #[inline(never)]
    fn outline<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }
    fn load(self, numbers: &[T]) -> Self {
        self.splat(numbers.first().copied().unwrap_or_default())
    }
    fn unzip(self, other: Self) -> (Self, Self) {
        (self, other)
    }
    fn sum(self) -> T {
        unreachable!("a handle has no value")
    }
}
