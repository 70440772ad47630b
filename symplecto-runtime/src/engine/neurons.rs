//! The engine for one point: neurons in lanes. What counts here is latency.

use super::{Engine, Matrix, Outer, WIDEST, block_size};
use crate::flat;
use crate::maths::{Scalar, Vector};

/// Works on one sample, `W::WIDTH` neurons at a time.
///
/// With `INLINE` the kernels are compiled into the walk, and the state stays in registers between blocks.
#[derive(Clone, Copy, Debug)]
pub struct Neurons<W, const INLINE: bool = false>(pub W);

/// Independent sums that keep two multiply-add units of four cycles busy.
const SUMS: usize = 8;

impl<W: Vector, const INLINE: bool> Neurons<W, INLINE> {
    /// A unit of Wᵀ `delta`, from the 1 to `WIDTH` rows that make it.
    #[inline(always)]
    fn dot_rows<const O: usize>(self, rows: &[[W::Real; O]], delta: &[W]) -> W {
        let mut products = [self.zero_unit(); WIDEST];
        for i in 0..rows.len() {
            products[i] = self.unit(&rows[i], 0) * delta[0];
        }
        for k in 1..O.div_ceil(W::WIDTH) {
            for i in 0..rows.len() {
                products[i] = self.unit(&rows[i], k).mul_add(delta[k], products[i]);
            }
        }
        if rows.len() <= 3 {
            // Shuffles within one register are quicker than those across two.
            let mut sums = [self.zero_unit()];
            for i in 0..rows.len() {
                flat::unpack_mut(&mut sums)[i] = Scalar(products[i].sum());
            }
            sums[0]
        } else {
            W::sums(&mut products[..rows.len()])
        }
    }
}

impl<W: Vector, const INLINE: bool> Engine for Neurons<W, INLINE> {
    type Real = W::Real;
    type Number = Scalar<W::Real>;
    type Unit = W;
    type Cell = Scalar<W::Real>;

    #[inline(always)]
    fn outline<R>(self, kernel: impl FnOnce() -> R) -> R {
        if INLINE { kernel() } else { self.enter(kernel) }
    }
    #[inline(always)]
    fn zero(self) -> Self::Number {
        Scalar(W::Real::default())
    }
    #[inline(always)]
    fn zero_cell(self) -> Self::Cell {
        self.zero()
    }
    #[inline(always)]
    fn zero_unit(self) -> W {
        self.0.constant(0.0)
    }
    #[inline(always)]
    fn unit<const O: usize>(self, weights: &[W::Real; O], k: usize) -> W {
        // Each branch has a constant length, so neither loops.
        if const { O.is_multiple_of(W::WIDTH) } || k < O / W::WIDTH {
            self.0.load(&weights[k * W::WIDTH..][..W::WIDTH])
        } else {
            self.0.load(&weights[O - O % W::WIDTH..])
        }
    }
    #[inline(always)]
    fn numbers(units: &[W]) -> &[Self::Number] {
        flat::unpack(units)
    }
    #[inline(always)]
    fn numbers_mut(units: &mut [W]) -> &mut [Self::Number] {
        flat::unpack_mut(units)
    }

    #[inline(always)]
    fn multiply<const I: usize, const E: usize, const O: usize>(
        self,
        w: &Matrix<W::Real, I, E, O>,
        bias: Option<&[W::Real; O]>,
        x: &[Self::Number],
        mut finish: impl FnMut(usize, W),
    ) {
        let (rows, x, units) = (w.rows(), &x[..I + E], O.div_ceil(W::WIDTH));
        let block = const { block_size(O.div_ceil(W::WIDTH), SUMS) };
        // A narrow layer splits its inputs among several sums for each unit.
        let ways = 1 << (SUMS / block).min((I + E).div_ceil(3)).ilog2();
        for b in 0..units.div_ceil(block) {
            let first = (b * block).min(units - block);
            // −0 is the number whose addition the compiler may drop.
            let mut sums = [self.0.constant(-0.0); SUMS];
            if let Some(bias) = bias {
                for k in 0..block {
                    sums[k] = self.unit(bias, first + k);
                }
            }
            for round in 0..(I + E).div_ceil(ways) {
                for way in 0..ways {
                    let i = round * ways + way;
                    if i < I + E {
                        for k in 0..block {
                            let sum = &mut sums[way * block + k];
                            *sum = self.unit(&rows[i], first + k).mul_add(self.0.splat(x[i].0), *sum);
                        }
                    }
                }
            }
            for level in 1..ways.ilog2() + 1 {
                let half = (ways >> level) * block;
                for k in 0..SUMS / 2 {
                    if k < half {
                        sums[k] += sums[half + k];
                    }
                }
            }
            for k in 0..block {
                if units % block == 0 || first + k >= b * block {
                    finish(first + k, sums[k]);
                }
            }
        }
    }

    #[inline(always)]
    fn multiply_transposed<const I: usize, const E: usize, const O: usize>(
        self,
        w: &Matrix<W::Real, I, E, O>,
        delta: &[W],
        mut finish: impl FnMut(usize, W),
    ) {
        let (rows, whole) = (w.rows(), (I + E) / W::WIDTH);
        if const { I + E >= W::WIDTH } {
            for k in 0..whole {
                finish(k, self.dot_rows(&rows[k * W::WIDTH..][..W::WIDTH], delta));
            }
        }
        if const { !(I + E).is_multiple_of(W::WIDTH) } {
            finish(whole, self.dot_rows(&rows[whole * W::WIDTH..], delta));
        }
    }

    #[inline(always)]
    fn add_product(cell: &mut Self::Cell, a: Self::Number, b: Self::Number) {
        *cell += a * b;
    }

    #[inline(always)]
    fn add_unit<const O: usize>(self, cells: &mut [Self::Cell], k: usize, unit: W) {
        let cells = if const { O.is_multiple_of(W::WIDTH) } || k < O / W::WIDTH {
            &mut cells[k * W::WIDTH..][..W::WIDTH]
        } else {
            &mut cells[O - O % W::WIDTH..O]
        };
        let sum = [self.0.load(flat::reals(cells)) + unit];
        cells.copy_from_slice(&flat::unpack(&sum)[..cells.len()]);
    }

    #[inline(always)]
    fn add_outer<const I: usize, const E: usize, const O: usize>(
        self,
        cells: &mut [Self::Cell],
        [(x, a), (y, b)]: [Outer<Self>; 2],
    ) {
        let (a, b) = (&Self::numbers(a)[..O], &Self::numbers(b)[..O]);
        for i in 0..I + E {
            let (row, x, y) = (&mut cells[i * O..][..O], x[i], y[i]);
            for o in 0..O {
                row[o] += x * a[o] + y * b[o];
            }
        }
    }
}
