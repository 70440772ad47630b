//! The engine for one point that every lane repeats, as the columns of its Jacobian need it.

use super::{Engine, Matrix, NeuronLanes, Outer, SampleLanes, in_blocks, neurons::fixed_units};
use crate::dim::{Len, may_hold};
use crate::flat;
use crate::maths::{Scalar, Vector};

/// Leaves what [`SampleLanes`] would if all samples were equal, but multiplies with neurons in the lanes.
#[derive(Clone, Copy, Debug)]
pub struct UniformLanes<W>(pub W);

/// Independent sums of a product.
const SUMS: usize = 8;
/// The most vectors of neurons that a transposed product packs.
const PACKED: usize = 32;

/// Whether a matrix is large enough to make up for moving its neurons into lanes and back.
const fn pays<W: Vector>(inputs: usize, outputs: usize) -> bool {
    inputs >= 8 && outputs >= W::WIDTH && outputs <= PACKED * W::WIDTH
}

impl<W: Vector> UniformLanes<W> {
    #[inline(always)]
    fn samples(self) -> SampleLanes<W> {
        SampleLanes(self.0)
    }

    #[inline(always)]
    fn neurons(self) -> NeuronLanes<W> {
        NeuronLanes(self.0)
    }
}

impl<W: Vector> Engine for UniformLanes<W> {
    type Real = W::Real;
    type Number = W;
    type Unit = W;
    type Cell = W;

    #[inline(always)]
    fn zero(self) -> W {
        self.samples().zero()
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
        self.samples().unit(weights, len, k)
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
    fn multiply<I: Len, O: Len>(
        self,
        w: Matrix<W::Real, I, O>,
        bias: Option<&[W::Real]>,
        x: &[W],
        mut finish: impl FnMut(usize, W),
    ) {
        if may_hold!(|inputs: I, outputs: O| !pays::<W>(inputs, outputs)) {
            return self.samples().multiply(w, bias, x, finish);
        }
        in_blocks!(w.outputs.units(W::WIDTH), fixed_units::<W, O>(), SUMS, |first, size, done| {
            let mut sums = [self.zero(); SUMS];
            if let Some(bias) = bias {
                for k in 0..size {
                    sums[k] = self.neurons().unit(bias, w.outputs, first + k);
                }
            }
            for i in 0..w.inputs.get() {
                for k in 0..size {
                    sums[k] = self.neurons().unit(w.row(i), w.outputs, first + k).mul_add(x[i], sums[k]);
                }
            }
            for o in (first + done) * W::WIDTH..w.outputs.get().min((first + size) * W::WIDTH) {
                finish(o, self.splat(flat::reals(&sums)[o - first * W::WIDTH]));
            }
        });
    }

    #[inline(always)]
    fn multiply_transposed<I: Len, O: Len>(
        self,
        w: Matrix<W::Real, I, O>,
        delta: &[W],
        mut finish: impl FnMut(usize, W),
    ) {
        if may_hold!(|inputs: I, outputs: O| !pays::<W>(inputs, outputs)) {
            return self.samples().multiply_transposed(w, delta, finish);
        }
        let mut packed = [self.zero(); PACKED];
        for o in 0..w.outputs.get() {
            flat::unpack_mut(&mut packed)[o] = Scalar(flat::reals(delta)[o * W::WIDTH]);
        }
        self.neurons().multiply_transposed(
            w,
            &packed[..w.outputs.units(W::WIDTH)],
            #[inline(always)]
            |k, sums| {
                for j in 0..W::WIDTH.min(w.inputs.get() - k * W::WIDTH) {
                    finish(k * W::WIDTH + j, self.splat(flat::reals(&[sums])[j]));
                }
            },
        );
    }

    #[inline(always)]
    fn add_product(cell: &mut W, a: W, b: W) {
        SampleLanes::<W>::add_product(cell, a, b);
    }
    #[inline(always)]
    fn add_unit<O: Len>(self, cells: &mut [W], len: O, k: usize, unit: W) {
        self.samples().add_unit(cells, len, k, unit);
    }
    #[inline(always)]
    fn add_outer<I: Len, O: Len>(self, cells: &mut [W], shape: (I, O), terms: [Outer<Self>; 2]) {
        self.samples().add_outer(cells, shape, terms);
    }
}
