//! Two lane types side by side, which make one twice as wide.

use super::Lane;
use super::lane::operators;

/// Two registers, or two pairs, that go through every operation together.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Pair<L>(pub L, pub L);

operators!([L: Lane] Pair<L>, |a, b, op| Pair(op(a.0, b.0), op(a.1, b.1)), Pair(-a.0, -a.1));

macro_rules! on_both {
    ($($method:ident($($lane:ident),*);)*) => {$(
        #[inline(always)]
        fn $method(self $(, $lane: Self)*) -> Self {
            Self(self.0.$method($($lane.0),*), self.1.$method($($lane.1),*))
        }
    )*};
}

impl<L: Lane> Lane for Pair<L> {
    type Real = L::Real;
    type Vector = L::Vector;

    on_both! {
        mul_add(a, b);
        sqrt();
        at_most(bound);
        at_least(bound);
        if_below(bound, then, otherwise);
        and(other);
        xor(other);
    }

    #[inline(always)]
    fn repeat(vector: L::Vector) -> Self {
        Self(L::repeat(vector), L::repeat(vector))
    }
    #[inline(always)]
    fn fold(self) -> L::Vector {
        (self.0 + self.1).fold()
    }
    #[inline(always)]
    fn fold_product(self, other: Self, sum: L::Vector) -> L::Vector {
        self.1.fold_product(other.1, self.0.fold_product(other.0, sum))
    }
    #[inline(always)]
    fn splat(self, x: L::Real) -> Self {
        let half = self.0.splat(x);
        Self(half, half)
    }
    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        Self(self.0.shift_left(bits), self.1.shift_left(bits))
    }
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        Self(self.0.shift_right(bits), self.1.shift_right(bits))
    }
}
