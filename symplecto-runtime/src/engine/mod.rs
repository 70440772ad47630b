//! The ways to fill the lanes, under the same kernels.
//!
//! A batch puts [samples](SampleLanes) in lanes and broadcasts the weights. A single point puts
//! [neurons](NeuronLanes) in lanes. Only the few matrix primitives of [`Engine`] differ.

mod cells;
mod dispatch;
mod neurons;
mod samples;
mod scratch;
mod uniform;

pub use cells::{Sink, clear, if_large, offset, spare_cells, total};
pub use dispatch::{InstructionSet, Target, Task, dispatch, vectorised};
pub use neurons::NeuronLanes;
pub use samples::SampleLanes;
pub(crate) use scratch::{Kernel, on_stack};
pub use uniform::UniformLanes;

use crate::dim::{Dim, Len};
use crate::maths::{Lane, Real, Vector, WIDEST};

/// The weights from some inputs to some neurons, one row for each input.
///
/// Unless the number of neurons is fixed, [`WIDEST`] numbers must follow the last row, because a row's last
/// vector is loaded whole. The same holds for a vector of weights.
#[derive(Clone, Copy)]
pub struct Matrix<'a, T, I, O> {
    pub(crate) numbers: &'a [T],
    pub(crate) inputs: I,
    pub(crate) outputs: O,
}

impl<'a, T, I: Len, O: Len> Matrix<'a, T, I, O> {
    #[inline(always)]
    fn row(&self, i: usize) -> &'a [T] {
        &self.numbers[i * self.outputs.get()..][..self.outputs.get()]
    }

    /// Just its own numbers.
    #[inline(always)]
    pub(crate) fn weights(&self) -> &'a [T] {
        &self.numbers[..self.inputs.get() * self.outputs.get()]
    }
}

/// A vector of inputs and one of neurons, whose outer product is a term of a matrix's gradient.
pub type Outer<'a, E> = (&'a [<E as Engine>::Number], &'a [<E as Engine>::Unit]);

/// The primitives that kernels are built from. A value is the proof that the processor has them.
pub trait Engine: Copy + 'static {
    /// The precision.
    type Real: Real;
    /// One number for each sample.
    type Number: Lane<Real = Self::Real>;
    /// A piece of a layer: `SPAN` neurons for each sample.
    type Unit: Lane<Real = Self::Real>;
    /// Where the gradient of one weight adds up. Its lanes are summed at the end.
    type Cell: Vector<Real = Self::Real>;
    /// The neurons in a unit.
    const SPAN: usize = Self::Unit::WIDTH / Self::Number::WIDTH;

    /// Whether its numbers have values, on which a loop can end.
    const BRANCHES: bool = true;

    /// A number that is zero.
    fn zero(self) -> Self::Number;
    /// A unit that is zero.
    fn zero_unit(self) -> Self::Unit;
    /// Unit `k` of a vector of `len` weights. Past its end are zeros or, unless `len` is fixed, other weights.
    fn unit<O: Len>(self, weights: &[Self::Real], len: O, k: usize) -> Self::Unit;
    /// A layer neuron by neuron, with its padding.
    fn numbers(units: &[Self::Unit]) -> &[Self::Number];
    /// See [`Engine::numbers`].
    fn numbers_mut(units: &mut [Self::Unit]) -> &mut [Self::Number];

    /// Hands each unit of W `x` + `bias`, with its index, to `finish`. A store costs as much as a
    /// multiplication, so a caller does what it can there.
    fn multiply<I: Len, O: Len>(
        self,
        w: Matrix<Self::Real, I, O>,
        bias: Option<&[Self::Real]>,
        x: &[Self::Number],
        finish: impl FnMut(usize, Self::Unit),
    );
    /// The same for Wᵀ `delta`.
    fn multiply_transposed<I: Len, O: Len>(
        self,
        w: Matrix<Self::Real, I, O>,
        delta: &[Self::Unit],
        finish: impl FnMut(usize, Self::Unit),
    );

    /// Adds `a` · `b` to a weight's cell.
    fn add_product(cell: &mut Self::Cell, a: Self::Number, b: Self::Number);
    /// Adds `unit` to the cells of unit `k` of a vector of `len` weights.
    fn add_unit<O: Len>(self, cells: &mut [Self::Cell], len: O, k: usize, unit: Self::Unit);
    /// Adds two outer products to the cells of a matrix.
    fn add_outer<I: Len, O: Len>(self, cells: &mut [Self::Cell], shape: (I, O), terms: [Outer<Self>; 2]);

    /// A cell that is zero.
    fn zero_cell(self) -> Self::Cell;

    /// `x` for every sample.
    #[inline(always)]
    fn splat(self, x: Self::Real) -> Self::Number {
        self.zero().splat(x)
    }

    /// Whether `mask`, which is 0 or 1 for each sample, is 1 for any.
    #[inline(always)]
    fn any(self, mask: Self::Number) -> bool {
        mask.fold().sum() > Self::Real::default()
    }

    /// `len` copies of `fill`. Unless `len` is fixed, they are split off the end of `spare`.
    #[inline(always)]
    fn buffer<'a, N: Dim>(
        self,
        len: N,
        fill: Self::Number,
        spare: &mut &'a mut [Self::Unit],
    ) -> N::Buffer<'a, Self::Number> {
        if const { N::FIXED.is_some() } {
            return len.buffer(fill, &mut []);
        }
        len.buffer(fill, Self::numbers_mut(split_end(spare, len.get().div_ceil(Self::SPAN))))
    }

    /// Gives `work` the engine's instructions, in a function of its own. See [`Vector::outline`].
    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        self.zero_unit().fold().outline(work)
    }

    /// Runs a kernel, from code that has entered. As a function of its own, it is compiled once for all
    /// the blocks that use it.
    #[inline(always)]
    fn outline<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.enter(kernel)
    }
}

/// Calls `kernel`, and is never inlined.
#[inline(never)]
pub fn apart<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

/// Runs a block of code as a function of its own, with the engine's instructions.
///
/// Without vectors the compiler may inline it instead. That suits a fixed length, but would copy the interpreter's large
/// kernels into every caller. So `outline!(e, N, …)` rules it out unless `N` is fixed.
macro_rules! outline {
    ($engine:expr, $len:ident, $body:expr) => {{
        let (engine, kernel) = ($engine, $crate::engine::once(#[inline(always)] || $body));
        if const { <$len as $crate::dim::Len>::FIXED.is_none() && <E::Unit as $crate::maths::Lane>::WIDTH == 1 } {
            $crate::engine::apart(kernel)
        } else {
            engine.outline(kernel)
        }
    }};
    ($engine:expr, $body:expr) => {
        $engine.outline(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use outline;

/// Lets a closure have an attribute.
#[inline(always)]
pub fn once<R, F: FnOnce() -> R>(body: F) -> F {
    body
}

/// Splits the last `len` elements off `spare`.
#[inline(always)]
pub fn split_end<'a, U>(spare: &mut &'a mut [U], len: usize) -> &'a mut [U] {
    let all = core::mem::take(spare);
    let (front, end) = all.split_at_mut(all.len() - len);
    *spare = front;
    end
}

/// Covers `0..$total` with blocks of at most `$most`, and runs `$body` on each with a `$size` that is a constant, so
/// that its sums stay in registers. The first `$done` places of a block belong to the one before.
///
/// `$fixed` is the total, if the compiler knows it. All blocks then have one size, which saves the code for a
/// remainder. Otherwise the body is compiled for a few sizes.
macro_rules! in_blocks {
    ($total:expr, $fixed:expr, $most:expr, |$first:ident, $size:ident, $done:ident| $body:expr) => {{
        let total: usize = $total;
        #[allow(unused_mut, reason = "some bodies change nothing that they capture")]
        let mut body = $crate::engine::block_body(
            #[inline(always)]
            |$first, $size, $done| $body,
        );
        if const { $fixed.is_some() } {
            let size = const { $crate::engine::block_size(if let Some(total) = $fixed { total } else { 1 }, $most) };
            for b in 0..total.div_ceil(size) {
                let first = (b * size).min(total - size);
                body(first, size, if total.is_multiple_of(size) { 0 } else { b * size - first });
            }
        } else {
            let mut first = 0;
            while first + $most <= total {
                body(first, $most, 0);
                first += $most;
            }
            in_blocks!(@rest total, first, body, $most, 6 5 4 3 2 1);
        }
    }};
    (@rest $total:ident, $first:ident, $body:ident, $most:expr, $($size:literal)*) => {
        $(if const { $size < $most } && $total - $first >= $size {
            $body($first, $size, 0);
            $first += $size;
        })*
        debug_assert_eq!($first, $total);
    };
}
use in_blocks;

/// Gives a closure its signature.
#[inline(always)]
fn block_body<F: FnMut(usize, usize, usize)>(body: F) -> F {
    body
}

/// The size of the blocks that cover `total` with the least overlap: at most `most`, and at least half that.
const fn block_size(total: usize, most: usize) -> usize {
    let mut best = if total < most { total } else { most };
    let mut size = best;
    while size > most.div_ceil(2) {
        size -= 1;
        // Smaller blocks load their inputs more often.
        if total.div_ceil(size) * (8 * size + 1) < total.div_ceil(best) * (8 * best + 1) {
            best = size;
        }
    }
    best
}
