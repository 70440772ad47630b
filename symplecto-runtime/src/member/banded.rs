//! The engine for a Jacobian's columns, which start as unit vectors: one vector of them is zero outside a narrow band.

use crate::dim::Len;
use crate::engine::{Engine, Matrix, Outer, SampleLanes};
use crate::maths::Vector;

/// [`SampleLanes`], whose products leave out the inputs around a band that is as wide as a vector, if all are zero.
#[derive(Clone, Copy)]
pub struct Banded<W: Vector>(pub SampleLanes<W>);

/// The fewest zeros that pay for the search.
const FEWEST: usize = 16;

/// The width of the band.
impl<W: Vector> Len for Banded<W> {
    const FIXED: Option<usize> = Some(W::WIDTH);
    #[inline(always)]
    fn get(self) -> usize {
        W::WIDTH
    }
}

impl<W: Vector> Banded<W> {
    #[inline(always)]
    fn is_zero(self, x: &[W]) -> bool {
        let mut size = self.zero();
        for i in 0..x.len() {
            size += x[i].abs();
        }
        size.sum() == W::Real::default()
    }

    /// Where the band of `x` starts, if it has one.
    #[inline(always)]
    fn start(self, x: &[W]) -> Option<usize> {
        let (mut first, last) = (0, x.len() - W::WIDTH);
        for run in [4, 1] {
            while first + run <= last && self.is_zero(&x[first..][..run]) {
                first += run;
            }
        }
        // One test spares dense inputs the rest.
        (first == last || self.is_zero(&x[x.len() - 1..]) && self.is_zero(&x[first + W::WIDTH..]))
            .then_some(first)
    }
}

impl<W: Vector> Engine for Banded<W> {
    type Real = W::Real;
    type Number = W;
    type Unit = W;
    type Cell = W;

    #[inline(always)]
    fn multiply<I: Len, O: Len>(
        self,
        w: Matrix<W::Real, I, O>,
        bias: Option<&[W::Real]>,
        x: &[W],
        finish: impl FnMut(usize, W),
    ) {
        if const { matches!(I::FIXED, Some(inputs) if inputs >= W::WIDTH + FEWEST) }
            && let Some(first) = self.start(&x[..w.inputs.get()])
        {
            let numbers = &w.numbers[first * w.outputs.get()..][..W::WIDTH * w.outputs.get()];
            self.0.multiply(Matrix { numbers, inputs: self, outputs: w.outputs }, bias, &x[first..], finish);
        } else {
            self.0.multiply(w, bias, x, finish);
        }
    }

    #[inline(always)]
    fn multiply_transposed<I: Len, O: Len>(
        self,
        w: Matrix<W::Real, I, O>,
        delta: &[W],
        finish: impl FnMut(usize, W),
    ) {
        self.0.multiply_transposed(w, delta, finish);
    }
    #[inline(always)]
    fn zero(self) -> W {
        self.0.zero()
    }
    #[inline(always)]
    fn zero_cell(self) -> W {
        self.zero()
    }
    #[inline(always)]
    fn zero_unit(self) -> W {
        self.zero()
    }
    #[inline(always)]
    fn unit<O: Len>(self, weights: &[W::Real], len: O, k: usize) -> W {
        self.0.unit(weights, len, k)
    }
    #[inline(always)]
    fn numbers(units: &[W]) -> &[W] {
        units
    }
    #[inline(always)]
    fn numbers_mut(units: &mut [W]) -> &mut [W] {
        units
    }
    #[inline(always)]
    fn add_product(cell: &mut W, a: W, b: W) {
        SampleLanes::<W>::add_product(cell, a, b);
    }
    #[inline(always)]
    fn add_unit<O: Len>(self, cells: &mut [W], len: O, k: usize, unit: W) {
        self.0.add_unit(cells, len, k, unit);
    }
    #[inline(always)]
    fn add_outer<I: Len, O: Len>(self, cells: &mut [W], shape: (I, O), terms: [Outer<Self>; 2]) {
        self.0.add_outer(cells, shape, terms);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dim::Const;
    use crate::engine::{Target, Task, dispatch};
    use crate::flat;
    use crate::maths::Scalar;

    const INPUTS: usize = 39;

    struct Compare;

    impl Task<f32> for Compare {
        type Output = ();
        fn run<W: Target<Real = f32>>(self, vector: W) {
            let (e, numbers) =
                (Banded(SampleLanes::<W>(vector)), core::array::from_fn::<_, INPUTS, _>(|i| (i + 1) as f32));
            let w = Matrix { numbers: &numbers, inputs: Const::<INPUTS>, outputs: Const::<1> };
            for (a, b) in (0..INPUTS).flat_map(|a| (a..INPUTS).map(move |b| (a, b))) {
                let (mut x, mut product) = ([e.zero(); INPUTS], 0.0);
                flat::unpack_mut(&mut x)[a * W::WIDTH] = Scalar(1.0);
                flat::unpack_mut(&mut x)[(b + 1) * W::WIDTH - 1] += Scalar(-64.0);
                e.multiply(w, None, &x, |_, sum| product = sum.sum());
                assert_eq!(product, numbers[a] - 64.0 * numbers[b], "inputs {a} and {b}");
                assert_eq!(e.start(&x).is_some(), b - a < W::WIDTH, "inputs {a} and {b}");
            }
        }
    }

    #[test]
    fn a_product_keeps_every_input_in_a_band_or_beyond_it() {
        dispatch(Compare);
    }
}
