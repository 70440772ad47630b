//! The engine for one point: neurons in lanes. What counts here is latency.

use super::{Engine, Matrix, Outer, WIDEST, in_blocks};
use crate::dim::{Len, may_hold};
use crate::flat;
use crate::maths::{Real, Scalar, Vector};

/// Works on one sample, `W::WIDTH` neurons at a time.
///
/// With `INLINE` the kernels are compiled into the walk, and the state stays in registers between blocks.
#[derive(Clone, Copy, Debug)]
pub struct NeuronLanes<W, const INLINE: bool = false>(pub W);

/// Independent sums that keep two multiply-add units of four cycles busy.
const SUMS: usize = 8;

impl<W: Vector, const INLINE: bool> NeuronLanes<W, INLINE> {
    /// Vector `k` of the `len` weights from `start` on, loaded whole.
    #[inline(always)]
    fn whole(self, weights: &[W::Real], start: usize, len: impl Len, k: usize) -> W {
        // Numbers that cannot overflow leave one check of the bounds for each row, and one for each `k`.
        let [start, units, k] =
            [start as u32 as usize, len.units(W::WIDTH) as u16 as usize, k as u16 as usize];
        self.0.load(&weights[start..start + units * W::WIDTH][k * W::WIDTH..(k + 1) * W::WIDTH])
    }

    /// Unit `k` of row `i`.
    #[inline(always)]
    fn piece<I: Len, O: Len>(self, w: Matrix<W::Real, I, O>, i: usize, k: usize) -> W {
        if const { O::FIXED.is_some() } {
            self.unit(w.row(i), w.outputs, k)
        } else {
            self.whole(w.numbers, i * w.outputs.get(), w.outputs, k)
        }
    }

    /// The last unit of a layer of `len` neurons, with zeros in its padding. With a fixed `len`, the weights have those.
    #[inline(always)]
    fn last<O: Len>(self, layer: &[W], len: O) -> W {
        let k = len.units(W::WIDTH) - 1;
        if const { O::FIXED.is_some() } {
            return layer[k];
        }
        let mut places = [W::Real::default(); WIDEST];
        for j in 0..W::WIDTH {
            places[j] = Real::of(j as f64);
        }
        let used = self.0.constant(f64::from((len.get() - k * W::WIDTH) as i32));
        self.0.load(&places[..W::WIDTH]).if_below(used, layer[k], self.zero_unit())
    }

    /// Unit `k` of Wᵀ `delta`, from `count` rows, where that is a constant from 1 to `WIDTH`. Unless the count is
    /// `exact`, the last row stands in for those past it, which only fill the padding.
    #[inline(always)]
    fn dot_rows<I: Len, O: Len>(
        self,
        w: Matrix<W::Real, I, O>,
        delta: &[W],
        k: usize,
        count: usize,
        exact: bool,
    ) -> W {
        let (mut products, last) = ([self.zero_unit(); WIDEST], w.outputs.units(W::WIDTH) - 1);
        let row =
            |i: usize| if exact { k * W::WIDTH + i } else { (k * W::WIDTH + i).min(w.inputs.get() - 1) };
        let end = self.last(delta, w.outputs);
        for i in 0..count {
            products[i] = self.piece(w, row(i), last) * end;
            for unit in 0..O::VECTORS.map_or(0, |_| last) {
                products[i] = self.piece(w, row(i), unit).mul_add(delta[unit], products[i]);
            }
        }
        // With a loop for each row, a row would wait for the one before.
        for unit in 0..O::VECTORS.map_or(last, |_| 0) {
            for i in 0..count {
                products[i] = self.piece(w, row(i), unit).mul_add(delta[unit], products[i]);
            }
        }
        if count <= 3 {
            // Shuffles within one register are quicker than those across two.
            let mut sums = [self.zero_unit()];
            for i in 0..count {
                flat::unpack_mut(&mut sums)[i] = Scalar(products[i].sum());
            }
            sums[0]
        } else {
            W::sums(&mut products[..count])
        }
    }
}

/// The units of a layer, if the compiler knows them.
pub(super) const fn fixed_units<W: Vector, O: Len>() -> Option<usize> {
    if let Some(len) = O::FIXED { Some(len.div_ceil(W::WIDTH)) } else { O::VECTORS }
}

impl<W: Vector, const INLINE: bool> Engine for NeuronLanes<W, INLINE> {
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
    fn unit<O: Len>(self, weights: &[W::Real], len: O, k: usize) -> W {
        if const { O::FIXED.is_none() } {
            return self.whole(weights, 0, len, k);
        }
        let len = len.get();
        // Each branch has a constant length, so neither loops.
        if !may_hold!(|len: O| !len.is_multiple_of(W::WIDTH)) || k < len / W::WIDTH {
            self.0.load(&weights[k * W::WIDTH..][..W::WIDTH])
        } else {
            self.0.load(&weights[len - len % W::WIDTH..len])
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
    fn multiply<I: Len, O: Len>(
        self,
        w: Matrix<W::Real, I, O>,
        bias: Option<&[W::Real]>,
        x: &[Self::Number],
        mut finish: impl FnMut(usize, W),
    ) {
        let inputs = w.inputs.get();
        let x = &x[..inputs];
        in_blocks!(w.outputs.units(W::WIDTH), fixed_units::<W, O>(), SUMS, |first, size, done| {
            // A narrow layer splits its inputs among several sums for each unit.
            let ways = 1 << (SUMS / size).min(I::FIXED.map_or(4, |inputs| inputs.div_ceil(3))).ilog2();
            // −0 is the number whose addition the compiler may drop.
            let mut sums = [self.0.constant(-0.0); SUMS];
            if let Some(bias) = bias {
                for k in 0..size {
                    sums[k] = self.unit(bias, w.outputs, first + k);
                }
            }
            // A fixed number of inputs may end in a short round. Otherwise the rest come one by one.
            let rounds = if const { I::FIXED.is_some() } { inputs.div_ceil(ways) } else { inputs / ways };
            if rounds > 0 {
                for round in 0..rounds {
                    for way in 0..ways {
                        let i = round * ways + way;
                        if const { I::FIXED.is_none() } || i < inputs {
                            for k in 0..size {
                                let sum = &mut sums[way * size + k];
                                *sum = self.piece(w, i, first + k).mul_add(self.0.splat(x[i].0), *sum);
                            }
                        }
                    }
                }
                for level in 1..ways.ilog2() + 1 {
                    let half = (ways >> level) * size;
                    for k in 0..SUMS / 2 {
                        if k < half {
                            sums[k] += sums[half + k];
                        }
                    }
                }
            }
            if const { I::FIXED.is_none() } {
                for i in rounds * ways..inputs {
                    for k in 0..size {
                        sums[k] = self.piece(w, i, first + k).mul_add(self.0.splat(x[i].0), sums[k]);
                    }
                }
            }
            for k in 0..size {
                if k >= done {
                    finish(first + k, sums[k]);
                }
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
        let (whole, rest) = (w.inputs.get() / W::WIDTH, w.inputs.get() % W::WIDTH);
        if const { I::FIXED.is_some() } {
            if may_hold!(|inputs: I| inputs >= W::WIDTH) {
                for k in 0..whole {
                    finish(k, self.dot_rows(w, delta, k, W::WIDTH, true));
                }
            }
            if may_hold!(|inputs: I| !inputs.is_multiple_of(W::WIDTH)) {
                finish(whole, self.dot_rows(w, delta, whole, rest, true));
            }
            return;
        }
        for k in 0..w.inputs.get().div_ceil(W::WIDTH) {
            let unit = match w.inputs.get() - k * W::WIDTH {
                1 => self.dot_rows(w, delta, k, 1, true),
                2 => self.dot_rows(w, delta, k, 2, true),
                3 if const { W::WIDTH > 3 } => self.dot_rows(w, delta, k, 3, true),
                4 if const { W::WIDTH > 4 } => self.dot_rows(w, delta, k, 4, true),
                ..=8 if const { W::WIDTH > 8 } => self.dot_rows(w, delta, k, 8, false),
                rest if const { W::WIDTH > 4 } && rest < W::WIDTH => {
                    self.dot_rows(w, delta, k, W::WIDTH, false)
                }
                _ => self.dot_rows(w, delta, k, W::WIDTH, true),
            };
            finish(k, unit);
        }
    }

    #[inline(always)]
    fn add_product(cell: &mut Self::Cell, a: Self::Number, b: Self::Number) {
        *cell += a * b;
    }

    #[inline(always)]
    fn add_unit<O: Len>(self, cells: &mut [Self::Cell], len: O, k: usize, unit: W) {
        let len = len.get();
        if !may_hold!(|len: O| !len.is_multiple_of(W::WIDTH)) || k < len / W::WIDTH {
            let cells = &mut cells[k * W::WIDTH..][..W::WIDTH];
            cells.copy_from_slice(flat::unpack(&[self.0.load(flat::reals(cells)) + unit]));
        } else {
            let (cells, unit) = (&mut cells[len - len % W::WIDTH..len], [unit]);
            for j in 0..len % W::WIDTH {
                cells[j] += flat::unpack(&unit)[j];
            }
        }
    }

    #[inline(always)]
    fn add_outer<I: Len, O: Len>(
        self,
        cells: &mut [Self::Cell],
        (inputs, outputs): (I, O),
        [(x, a), (y, b)]: [Outer<Self>; 2],
    ) {
        let outputs = outputs.get();
        let (a, b) = (&Self::numbers(a)[..outputs], &Self::numbers(b)[..outputs]);
        for i in 0..inputs.get() {
            let (row, x, y) = (&mut cells[i * outputs..][..outputs], x[i], y[i]);
            for o in 0..outputs {
                row[o] += x * a[o] + y * b[o];
            }
        }
    }
}
