//! The engine for batches: samples in lanes, weights broadcast.

use super::{Engine, Matrix, Outer, in_blocks};
use crate::dim::Len;
use crate::maths::{Lane, Vector};

/// Works on as many samples as `L` has lanes.
#[derive(Clone, Copy, Debug)]
pub struct SampleLanes<L: Lane>(pub L::Vector);

/// No instruction set has room for more sums than this.
const MOST_SUMS: usize = 12;

impl<L: Lane> SampleLanes<L> {
    const VECTORS: usize = L::WIDTH / L::Vector::WIDTH;
    /// How many numbers fill three quarters of the registers.
    const HELD: usize = L::Vector::REGISTERS * 3 / 4 / Self::VECTORS;
    const SUMS: usize = if Self::HELD < MOST_SUMS { Self::HELD } else { MOST_SUMS };

    /// The outer products for `count` rows from `first`, whose inputs stay in registers.
    #[inline(always)]
    fn add_rows(
        cells: &mut [L::Vector],
        outputs: usize,
        terms: [Outer<Self>; 2],
        first: usize,
        count: usize,
    ) {
        let [(x, a), (y, b)] = terms;
        let (x, y) = (&x[first..first + count], &y[first..first + count]);
        let (cells, a, b) = (&mut cells[first * outputs..][..count * outputs], &a[..outputs], &b[..outputs]);
        let mut held = [[x[0]; 2]; MOST_SUMS / 2];
        for i in 0..count {
            held[i] = [x[i], y[i]];
        }
        for o in 0..outputs {
            let (a, b) = (a[o], b[o]);
            for i in 0..count {
                let cell = &mut cells[i * outputs..][..outputs][o];
                *cell = held[i][1].fold_product(b, held[i][0].fold_product(a, *cell));
            }
        }
    }
}

impl<L: Lane> Engine for SampleLanes<L> {
    type Real = L::Real;
    type Number = L;
    type Unit = L;
    type Cell = L::Vector;

    #[inline(always)]
    fn zero(self) -> L {
        L::repeat(self.0.constant(0.0))
    }
    #[inline(always)]
    fn zero_cell(self) -> L::Vector {
        self.0.constant(0.0)
    }
    #[inline(always)]
    fn zero_unit(self) -> L {
        self.zero()
    }
    #[inline(always)]
    fn unit<O: Len>(self, weights: &[L::Real], _: O, k: usize) -> L {
        self.splat(weights[k])
    }
    #[inline(always)]
    fn numbers(units: &[L]) -> &[L] {
        units
    }
    #[inline(always)]
    fn numbers_mut(units: &mut [L]) -> &mut [L] {
        units
    }

    #[inline(always)]
    fn multiply<I: Len, O: Len>(
        self,
        w: Matrix<L::Real, I, O>,
        bias: Option<&[L::Real]>,
        x: &[L],
        mut finish: impl FnMut(usize, L),
    ) {
        let x = &x[..w.inputs.get()];
        in_blocks!(w.outputs.get(), O::FIXED, Self::SUMS, |first, size, done| {
            let mut sums = [self.zero(); MOST_SUMS];
            if let Some(bias) = bias {
                for j in 0..size {
                    sums[j] = self.splat(bias[first..][..size][j]);
                }
            }
            for i in 0..w.inputs.get() {
                let row = &w.numbers[i * w.outputs.get() + first..][..size];
                for j in 0..size {
                    sums[j] = self.splat(row[j]).mul_add(x[i], sums[j]);
                }
            }
            for j in 0..size {
                if j >= done {
                    finish(first + j, sums[j]);
                }
            }
        });
    }

    #[inline(always)]
    fn multiply_transposed<I: Len, O: Len>(
        self,
        w: Matrix<L::Real, I, O>,
        delta: &[L],
        mut finish: impl FnMut(usize, L),
    ) {
        let delta = &delta[..w.outputs.get()];
        in_blocks!(w.inputs.get(), I::FIXED, Self::SUMS, |first, size, done| {
            let (mut sums, mut rows) = ([self.zero(); MOST_SUMS], [w.numbers; MOST_SUMS]);
            for j in 0..size {
                rows[j] = w.row(first + j);
            }
            for o in 0..w.outputs.get() {
                for j in 0..size {
                    sums[j] = self.splat(rows[j][o]).mul_add(delta[o], sums[j]);
                }
            }
            for j in 0..size {
                if j >= done {
                    finish(first + j, sums[j]);
                }
            }
        });
    }

    #[inline(always)]
    fn add_product(cell: &mut L::Vector, a: L, b: L) {
        *cell = a.fold_product(b, *cell);
    }

    #[inline(always)]
    fn add_unit<O: Len>(self, cells: &mut [L::Vector], _: O, k: usize, unit: L) {
        cells[k] += unit.fold();
    }

    #[inline(always)]
    fn add_outer<I: Len, O: Len>(
        self,
        cells: &mut [L::Vector],
        (inputs, outputs): (I, O),
        terms: [Outer<Self>; 2],
    ) {
        in_blocks!(inputs.get(), I::FIXED, Self::SUMS / 2, |first, size, done| {
            if const { I::FIXED.is_none() } || done == 0 {
                Self::add_rows(cells, outputs.get(), terms, first, size);
            } else {
                let rest = inputs.get() % size;
                Self::add_rows(cells, outputs.get(), terms, inputs.get() - rest, rest);
            }
        });
    }
}
