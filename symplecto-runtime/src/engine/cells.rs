//! Where a pullback adds up the gradient in the weights.
//!
//! Each weight has a cell, a vector whose lanes are summed once, at the end of a chunk. For a large matrix
//! those cells would not stay in the cache. So a tile's outer products are summed over its samples at
//! once, as a matrix product, into plain numbers at the start of the matrix's cells.

use core::ops::Range;

use super::{Engine, Matrix, Outer, WIDEST, in_blocks};
use crate::dim::{Len, may_hold};
use crate::flat;
use crate::layout::{Layout, Role};
use crate::maths::{Lane, Real, Vector};

/// Vectors of neurons that the matrix product works on together.
const COLUMNS: usize = 2;

/// A matrix of fewer weights is never large.
const LARGE: usize = 1024;

/// The layout if it may have a large matrix. Most have none, and need not be searched for each chunk.
pub const fn if_large<'a>(layout: &'a Layout<'a>) -> Option<&'a Layout<'a>> {
    if layout.largest_matrix() >= LARGE { Some(layout) } else { None }
}

/// Its rows at a time, whose sums fill at most three quarters of the registers.
const fn rows<E: Engine>() -> usize {
    E::Cell::REGISTERS * 3 / 4 / COLUMNS
}

/// Whether a matrix from `inputs` to `outputs` has its samples summed for each tile.
#[inline(always)]
const fn is_large<E: Engine>(inputs: usize, outputs: usize) -> bool {
    let (weights, padded) = (inputs * outputs, outputs.next_multiple_of(E::Cell::WIDTH));
    let fills_vectors = 8 * outputs >= 7 * padded;
    E::Number::WIDTH > E::Cell::WIDTH
        && inputs >= 16
        && (weights >= LARGE && fills_vectors || weights >= 4 * LARGE && outputs >= E::Cell::WIDTH)
}

/// The cells beyond the weights' own: room for a tile's transposed neurons.
pub const fn spare_cells<E: Engine>() -> usize {
    if E::Number::WIDTH > E::Cell::WIDTH { 2 * E::Number::WIDTH * COLUMNS } else { 0 }
}

/// The index in `whole` at which `part` starts.
#[inline(always)]
pub fn offset<T>(whole: &[T], part: &[T]) -> usize {
    (part.as_ptr().addr() - whole.as_ptr().addr()) / size_of::<T>()
}

/// The cells of a network's weights, or nothing.
pub struct Sink<'a, E: Engine> {
    weights: &'a [E::Real],
    cells: Option<&'a mut [E::Cell]>,
}

impl<'a, E: Engine> Sink<'a, E> {
    /// `cells` has one for each weight, and then the spare ones.
    #[inline(always)]
    pub(crate) fn new(weights: &'a [E::Real], cells: &'a mut [E::Cell]) -> Self {
        Self { weights, cells: Some(cells) }
    }

    /// A sink for tangents, which need no gradient in the weights.
    #[inline(always)]
    pub(crate) fn none() -> Self {
        Self { weights: &[], cells: None }
    }

    /// The cells of some of the network's weights, found from where these lie in it.
    #[inline(always)]
    pub(crate) fn cells(&mut self, weights: &[E::Real]) -> Option<&mut [E::Cell]> {
        match &mut self.cells {
            Some(cells) => Some(&mut cells[offset(self.weights, weights)..][..weights.len()]),
            None => None,
        }
    }

    /// Adds `a` · `b` to the gradient of `weight`.
    #[inline(always)]
    pub(crate) fn add(&mut self, weight: &E::Real, a: E::Number, b: E::Number) {
        if let Some(cells) = self.cells(core::slice::from_ref(weight)) {
            E::add_product(&mut cells[0], a, b);
        }
    }

    /// Adds two outer products to the gradient of `matrix`.
    #[inline(always)]
    pub(crate) fn add_outer<I: Len, O: Len>(
        &mut self,
        e: E,
        matrix: Matrix<E::Real, I, O>,
        terms: [Outer<E>; 2],
    ) {
        let Some(cells) = &mut self.cells else { return };
        let (cells, spare) = cells.split_at_mut(self.weights.len());
        let cells = &mut cells[offset(self.weights, matrix.weights())..][..matrix.weights().len()];
        let (shape, units) = ((matrix.inputs, matrix.outputs), matrix.outputs.get().div_ceil(E::Cell::WIDTH));
        if const { E::Number::WIDTH > E::Cell::WIDTH }
            && may_hold!(|inputs: I, outputs: O| is_large::<E>(inputs, outputs))
            && is_large::<E>(shape.0.get(), shape.1.get())
        {
            for block in 0..units / COLUMNS {
                add_columns::<E, I, O, COLUMNS>(cells, spare, shape, terms, block * COLUMNS);
            }
            if may_hold!(|outputs: O| outputs.div_ceil(E::Cell::WIDTH) % COLUMNS == 1) && units % COLUMNS == 1
            {
                add_columns::<E, I, O, 1>(cells, spare, shape, terms, units - 1);
            }
        } else if may_hold!(|inputs: I, outputs: O| !is_large::<E>(inputs, outputs)) {
            e.add_outer(cells, shape, terms);
        }
    }
}

/// Sums the outer products over a tile's samples, for `C` vectors of neurons from vector `first`.
#[inline(always)]
fn add_columns<E: Engine, I: Len, O: Len, const C: usize>(
    cells: &mut [E::Cell],
    spare: &mut [E::Cell],
    (inputs, outputs): (I, O),
    terms: [Outer<E>; 2],
    first: usize,
) {
    let (width, samples, zero) = (E::Cell::WIDTH, E::Number::WIDTH, cells[0].constant(0.0));
    let by_sample = &mut spare.as_chunks_mut::<C>().0[..2 * samples];
    for (term, (_, neurons)) in terms.into_iter().enumerate() {
        let neurons = flat::reals(&neurons[..outputs.get()]);
        for square in 0..C * samples / width {
            let (c, s) = (square % C, square / C * width);
            let mut vectors = [zero; WIDEST];
            for j in 0..width {
                // Past the last neuron any numbers will do, since their sums are never read.
                let o = ((first + c) * width + j).min(outputs.get() - 1);
                vectors[j] = zero.load(&neurons[o * samples + s..][..width]);
            }
            Vector::transpose(&mut vectors);
            for j in 0..width {
                by_sample[term * samples + s + j][c] = vectors[j];
            }
        }
    }
    in_blocks!(inputs.get(), I::FIXED, rows::<E>(), |row, size, done| {
        let mut sums = [[zero; C]; WIDEST];
        for term in 0..2 {
            let (x, by_sample) =
                (flat::reals(&terms[term].0[row..][..size]), &by_sample[term * samples..][..samples]);
            for s in 0..samples {
                for i in 0..size {
                    for c in 0..C {
                        sums[i][c] = zero.splat(x[i * samples + s]).mul_add(by_sample[s][c], sums[i][c]);
                    }
                }
            }
        }
        for i in 0..size {
            if i >= done {
                for c in 0..C {
                    cells[(row + i) * outputs.get().div_ceil(width) + first + c] += sums[i][c];
                }
            }
        }
    });
}

/// Visits runs of weights, each with the number of its outputs if it is a large matrix.
fn runs<E: Engine>(
    layout: Option<&Layout>,
    weights: usize,
    visit: &mut dyn FnMut(Range<usize>, Option<usize>),
) {
    let mut start = 0;
    for tensor in layout.iter().flat_map(|layout| layout.tensors()) {
        if let (Role::Input | Role::Hidden, &[outputs, inputs]) = (tensor.role, tensor.shape)
            && is_large::<E>(inputs, outputs)
        {
            visit(start..tensor.offset, None);
            visit(tensor.range(), Some(outputs));
            start = tensor.range().end;
        }
    }
    visit(start..weights, None);
}

/// Sets the gradient in a network's cells to zero.
pub fn clear<E: Engine>(e: E, layout: Option<&Layout>, cells: &mut [E::Cell]) {
    runs::<E>(layout, cells.len(), &mut |run, large| {
        let used = large.map_or(run.len(), |outputs| run.len() / outputs * outputs.div_ceil(E::Cell::WIDTH));
        super::outline!(e, cells[run][..used].fill(e.zero_cell()));
    });
}

/// Sets `gradient` to what a network's cells hold.
pub fn total<E: Engine>(e: E, layout: Option<&Layout>, cells: &[E::Cell], gradient: &mut [E::Real]) {
    runs::<E>(layout, gradient.len(), &mut |run, large| {
        let (cells, gradient) = (&cells[run.clone()], &mut gradient[run]);
        let Some(outputs) = large else { return super::outline!(e, sum_lanes(cells, gradient)) };
        for (row, cells) in gradient.chunks_mut(outputs).zip(cells.chunks(outputs.div_ceil(E::Cell::WIDTH))) {
            row.copy_from_slice(&flat::reals(cells)[..outputs]);
        }
    });
}

#[inline(always)]
fn sum_lanes<T: Real, W: Vector<Real = T>>(cells: &[W], sums: &mut [T]) {
    let width = W::WIDTH;
    for k in 0..cells.len() / width {
        let mut group = [cells[0]; WIDEST];
        group[..width].copy_from_slice(&cells[k * width..][..width]);
        sums[k * width..][..width].copy_from_slice(flat::reals(&[W::sums(&mut group[..width])]));
    }
    for i in cells.len() / width * width..cells.len() {
        sums[i] = cells[i].sum();
    }
}
