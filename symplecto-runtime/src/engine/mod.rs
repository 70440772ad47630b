//! Two ways to fill the lanes, under the same kernels.
//!
//! A batch puts [samples](Samples) in lanes and broadcasts the weights. A single point puts
//! [neurons](Neurons) in lanes. Only the few matrix primitives of [`Engine`] differ.

mod cells;
mod dispatch;
mod neurons;
mod samples;
mod scratch;

pub use cells::{Sink, clear, offset, spare_cells, total};
pub use dispatch::{InstructionSet, Target, Task, dispatch};
pub use neurons::Neurons;
pub use samples::Samples;
pub use scratch::Room;
pub(crate) use scratch::{Kernel, on_stack};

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

    /// `a` = W `x` + `bias`.
    fn multiply<const I: usize, const E: usize, const O: usize>(
        self,
        w: &Matrix<Self::Real, I, E, O>,
        bias: Option<&[Self::Real; O]>,
        x: &[Self::Number],
        a: &mut [Self::Unit],
    );
    /// `g` = Wᵀ `delta`.
    fn multiply_transposed<const I: usize, const E: usize, const O: usize>(
        self,
        w: &Matrix<Self::Real, I, E, O>,
        delta: &[Self::Unit],
        g: &mut [Self::Unit],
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

    /// See [`Vector::outline`].
    #[inline(always)]
    fn outline<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.zero_unit().fold().outline(kernel)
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

/// The size of the fewest equal blocks of at most `most` that cover `total`.
const fn block_size(total: usize, most: usize) -> usize {
    total.div_ceil(total.div_ceil(most))
}

