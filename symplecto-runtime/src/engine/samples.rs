//! The engine for batches: samples in lanes, weights broadcast.

use super::{Engine, Matrix, Outer, block_size};
use crate::maths::{Lane, Vector};

/// Works on as many samples as `L` has lanes.
#[derive(Clone, Copy, Debug)]
pub struct Samples<L: Lane>(pub L::Vector);

/// No instruction set has room for more sums than this.
const MOST_SUMS: usize = 12;

impl<L: Lane> Samples<L> {
    const VECTORS: usize = L::WIDTH / L::Vector::WIDTH;
    /// How many numbers fill three quarters of the registers.
    const HELD: usize = L::Vector::REGISTERS * 3 / 4 / Self::VECTORS;
    const SUMS: usize = if Self::HELD < MOST_SUMS { Self::HELD } else { MOST_SUMS };

    /// `start(j)` + Σᵢ `weight(i, j)` `x[i]` for `len` values of j, with `block` sums at a time in registers.
    #[inline(always)]
    fn product(
        self,
        (len, block): (usize, usize),
        start: impl Fn(usize) -> L,
        weight: impl Fn(usize, usize) -> L::Real,
        x: &[L],
        mut finish: impl FnMut(usize, L),
    ) {
        for b in 0..len.div_ceil(block) {
            // The last block overlaps the one before, which saves the code for a remainder.
            let first = (b * block).min(len - block);
            let mut sums = [self.zero(); MOST_SUMS];
            for j in 0..block {
                sums[j] = start(first + j);
            }
            for i in 0..x.len() {
                for j in 0..block {
                    sums[j] = self.splat(weight(i, first + j)).mul_add(x[i], sums[j]);
                }
            }
            for j in 0..block {
                if len % block == 0 || first + j >= b * block {
                    finish(first + j, sums[j]);
                }
            }
        }
    }

    /// The outer products for `count` rows from `first`, whose inputs stay in registers.
    #[inline(always)]
    fn add_rows<const O: usize>(
        cells: &mut [L::Vector],
        terms: [Outer<Self>; 2],
        first: usize,
        count: usize,
    ) {
        let [(x, a), (y, b)] = terms;
        let (x, y) = (&x[first..first + count], &y[first..first + count]);
        let (cells, a, b) = (&mut cells[first * O..][..count * O], &a[..O], &b[..O]);
        let mut held = [[x[0]; 2]; MOST_SUMS / 2];
        for i in 0..count {
            held[i] = [x[i], y[i]];
        }
        for o in 0..O {
            let (a, b) = (a[o], b[o]);
            for i in 0..count {
                let cell = &mut cells[i * O + o];
                *cell = held[i][1].fold_product(b, held[i][0].fold_product(a, *cell));
            }
        }
    }
}

impl<L: Lane> Engine for Samples<L> {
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
    fn unit<const O: usize>(self, weights: &[L::Real; O], k: usize) -> L {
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
    fn multiply<const I: usize, const E: usize, const O: usize>(
        self,
        w: &Matrix<L::Real, I, E, O>,
        bias: Option<&[L::Real; O]>,
        x: &[L],
        finish: impl FnMut(usize, L),
    ) {
        let rows = w.rows();
        self.product(
            const { (O, block_size(O, Self::SUMS)) },
            #[inline(always)]
            |o| if let Some(bias) = bias { self.splat(bias[o]) } else { self.zero() },
            #[inline(always)]
            |i, o| rows[i][o],
            &x[..I + E],
            finish,
        );
    }

    #[inline(always)]
    fn multiply_transposed<const I: usize, const E: usize, const O: usize>(
        self,
        w: &Matrix<L::Real, I, E, O>,
        delta: &[L],
        finish: impl FnMut(usize, L),
    ) {
        let rows = w.rows();
        self.product(
            const { (I + E, block_size(I + E, Self::SUMS)) },
            #[inline(always)]
            |_| self.zero(),
            #[inline(always)]
            |o, i| rows[i][o],
            &delta[..O],
            finish,
        );
    }

    #[inline(always)]
    fn add_product(cell: &mut L::Vector, a: L, b: L) {
        *cell = a.fold_product(b, *cell);
    }

    #[inline(always)]
    fn add_unit<const O: usize>(self, cells: &mut [L::Vector], k: usize, unit: L) {
        cells[k] += unit.fold();
    }

    #[inline(always)]
    fn add_outer<const I: usize, const E: usize, const O: usize>(
        self,
        cells: &mut [L::Vector],
        terms: [Outer<Self>; 2],
    ) {
        let block = const { block_size(I + E, Self::SUMS / 2) };
        for b in 0..(I + E) / block {
            Self::add_rows::<O>(cells, terms, b * block, block);
        }
        if const { !(I + E).is_multiple_of(block_size(I + E, Self::SUMS / 2)) } {
            Self::add_rows::<O>(cells, terms, (I + E) / block * block, (I + E) % block);
        }
    }
}
