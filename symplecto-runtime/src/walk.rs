//! The two walks over a network's blocks, which are all the code that the macro emits for its map.
//!
//! A [`Pass`] decides what happens at each block: the map, its inverse, a tangent, a pullback or a count.

use crate::blocks::{Block, Flip, PolyRidge};
use crate::dim::{Const, Dim, Len};
use crate::layout::FieldRef;
use crate::maths::{Lane, Real};

/// The blocks of a network, or of its named part number `PART`.
pub trait Walk<T: Real, const N: usize, const K: usize, const PART: usize = 0> {
    /// Visits the blocks in the order in which they act. `copy` has the indices of the arrays around a part.
    fn first_to_last<P: Pass<T, Const<N>>>(&self, pass: &mut P, copy: &[usize]);
    /// Visits the same blocks, with the same factors, in the opposite order.
    fn last_to_first<P: Pass<T, Const<N>>>(&self, pass: &mut P, copy: &[usize]);
}

/// Something to do at each block.
pub trait Pass<T: Real, N: Dim>: Sized {
    /// One number for each sample.
    type Number: Lane<Real = T>;

    /// Whether it adds to the gradient in the weights.
    const HAS_GRADIENT: bool = false;

    /// A number that is zero.
    fn zero(&self) -> Self::Number;
    /// The family's parameter number `k`.
    fn parameter(&self, k: usize) -> Self::Number;
    /// Visits `block`, whose potential is scaled by `factor`.
    fn block<B: Block<T, N>>(&mut self, block: B, factor: Self::Number);

    /// Visits a run of `count` ridges of polynomials. They have so little arithmetic that it pays to take them together.
    #[inline(always)]
    fn ridges<W: FieldRef<T>, D: Len, A: FieldRef<T>>(
        &mut self,
        count: usize,
        ridge: impl Fn(usize) -> PolyRidge<W, D, A>,
        factor: Self::Number,
    ) {
        each(self, count, ridge, factor);
    }

    /// The cotangent of the factor of the block that was just visited, if this pass has a gradient.
    #[inline(always)]
    fn by_factor<B: Block<T, N>>(&mut self, _block: B, _factor: Self::Number) -> Self::Number {
        self.zero()
    }

    /// Adds `a` · `b` to the gradient of a weight, if this pass has one.
    #[inline(always)]
    fn add_gradient(&mut self, _weight: &T, _a: Self::Number, _b: Self::Number) {}

    /// `x` for every sample.
    #[inline(always)]
    fn constant(&self, x: f64) -> Self::Number {
        self.zero().constant(x)
    }

    /// Visits the reflection (q, p) ↦ (q, −p).
    #[inline(always)]
    fn flip(&mut self) {
        self.block(Flip, self.zero());
    }

    /// Runs `walk` as a function of its own, so that it is compiled once however often it is used.
    fn outline(&mut self, walk: impl FnOnce(&mut Self)) {
        walk(self);
    }
}

/// Visits `count` blocks of one type, one by one.
#[inline(always)]
pub fn each<T: Real, N: Dim, P: Pass<T, N>, B: Block<T, N>>(
    pass: &mut P,
    count: usize,
    block: impl Fn(usize) -> B,
    factor: P::Number,
) {
    for k in 0..count {
        pass.block(block(k), factor);
    }
}
