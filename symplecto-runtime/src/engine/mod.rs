//! Two ways to fill the lanes, under the same kernels.
//!
//! A batch puts [samples](Samples) in lanes and broadcasts the weights. A single point puts
//! [neurons](Neurons) in lanes. Only the few matrix primitives of [`Engine`] differ.

mod cells;
mod dispatch;
mod neurons;
mod samples;
mod stack;

pub use cells::{Sink, clear, if_large, offset, spare_cells, total};
pub use dispatch::{InstructionSet, Target, Task, dispatch, vectorised};
pub use neurons::Neurons;
pub use samples::Samples;
pub(crate) use stack::{Kernel, on_stack};

use crate::flat;
use crate::maths::{Lane, Real, Vector, WIDEST};

/// The weights from `I` + `E` inputs to `O` neurons, one row for each input.
///
/// `I + E` cannot be written in a type, hence the two arrays.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Matrix<T, const I: usize, const E: usize, const O: usize>([[T; O]; I], [[T; O]; E]);

impl<T: Real, const I: usize, const E: usize, const O: usize> Matrix<T, I, E, O> {
    #[inline(always)]
    pub(crate) fn rows(&self) -> &[[T; O]] {
        flat::numbers(self).as_chunks().0
    }
}

/// A vector of inputs and one of neurons, whose outer product is a term of a matrix's gradient.
pub type Outer<'a, E> = (&'a [<E as Engine>::Number], &'a [<E as Engine>::Unit]);

/// The primitives that kernels are built from. A value is the proof that the processor has them.
pub trait Engine: Copy {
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

    /// A number that is zero.
    fn zero(self) -> Self::Number;
    /// A unit that is zero.
    fn zero_unit(self) -> Self::Unit;
    /// Unit `k` of a vector of weights, with zeros past its end.
    fn unit<const O: usize>(self, weights: &[Self::Real; O], k: usize) -> Self::Unit;
    /// A layer neuron by neuron, with its padding.
    fn numbers(units: &[Self::Unit]) -> &[Self::Number];
    /// See [`Engine::numbers`].
    fn numbers_mut(units: &mut [Self::Unit]) -> &mut [Self::Number];

    /// Hands each unit of W `x` + `bias`, with its index, to `finish`. A store costs as much as a
    /// multiplication, so a caller does what it can there.
    fn multiply<const I: usize, const E: usize, const O: usize>(
        self,
        w: &Matrix<Self::Real, I, E, O>,
        bias: Option<&[Self::Real; O]>,
        x: &[Self::Number],
        finish: impl FnMut(usize, Self::Unit),
    );
    /// The same for Wᵀ `delta`.
    fn multiply_transposed<const I: usize, const E: usize, const O: usize>(
        self,
        w: &Matrix<Self::Real, I, E, O>,
        delta: &[Self::Unit],
        finish: impl FnMut(usize, Self::Unit),
    );

    /// Adds `a` · `b` to a weight's cell.
    fn add_product(cell: &mut Self::Cell, a: Self::Number, b: Self::Number);
    /// Adds `unit` to the cells of unit `k` of a vector of `O` weights.
    fn add_unit<const O: usize>(self, cells: &mut [Self::Cell], k: usize, unit: Self::Unit);
    /// Adds two outer products to the cells of a matrix.
    fn add_outer<const I: usize, const E: usize, const O: usize>(
        self,
        cells: &mut [Self::Cell],
        terms: [Outer<Self>; 2],
    );

    /// A cell that is zero.
    fn zero_cell(self) -> Self::Cell;

    /// `x` for every sample.
    #[inline(always)]
    fn splat(self, x: Self::Real) -> Self::Number {
        self.zero().splat(x)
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

/// Runs a block of code as a function of its own, with the engine's instructions.
macro_rules! outline {
    ($engine:expr, $body:expr) => {
        $engine.outline(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use outline;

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
