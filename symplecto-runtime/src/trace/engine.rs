//! The engine that records. It keeps each matrix product whole.

use core::marker::PhantomData;
use std::vec::Vec;

use super::handle::Handle;
use super::program::Op;
use super::tape::Tape;
use crate::dim::Len;
use crate::engine::{Engine, Matrix, Outer};
use crate::maths::Real;

/// Up to this many results of a transposed product are scalar products, since they would not fill a vector.
const FEW: usize = 4;

#[derive(Clone, Copy)]
pub struct Tracer<T>(PhantomData<T>);

impl<T> Tracer<T> {
    pub fn new() -> Self {
        Self(PhantomData)
    }
}

/// The table of these weights. With `columns`, they are a matrix whose rows have that length, and it is transposed.
fn table<T: Real>(tape: &mut Tape, weights: &[T], columns: Option<usize>) -> usize {
    let (len, stride) = (weights.len(), columns.unwrap_or(1));
    let numbers =
        || (0..stride).flat_map(|j| weights[j..].iter().step_by(stride)).map(|x| x.to_f64()).collect();
    tape.table((weights.as_ptr().addr(), len, columns.is_some()), &numbers)
}

fn layer_of<T: Real>(tape: &mut Tape, weights: &[T]) -> usize {
    let table = table(tape, weights, None);
    tape.node(Op::Table(table), &[], Some(weights.len()))
}

fn gather<T: Real>(tape: &mut Tape, numbers: &[Handle<T>]) -> usize {
    tape.gather(&Vec::from_iter(numbers.iter().map(|x| x.index())))
}

fn neuron<T: Real>(layer: usize, k: usize) -> Handle<T> {
    Handle::at(Tape::with(|tape| tape.node(Op::Element(k), &[layer], None)))
}

impl<T: Real> Engine for Tracer<T> {
    type Real = T;
    type Number = Handle<T>;
    type Unit = Handle<T>;
    type Cell = Handle<T>;
    const BRANCHES: bool = false;

    fn zero(self) -> Handle<T> {
        Handle::at(0)
    }
    fn zero_unit(self) -> Handle<T> {
        self.zero()
    }
    fn zero_cell(self) -> Handle<T> {
        self.zero()
    }
    fn unit<O: Len>(self, weights: &[T], len: O, k: usize) -> Handle<T> {
        neuron(Tape::with(|tape| layer_of(tape, &weights[..len.get()])), k)
    }
    fn numbers(units: &[Handle<T>]) -> &[Handle<T>] {
        units
    }
    fn numbers_mut(units: &mut [Handle<T>]) -> &mut [Handle<T>] {
        units
    }

    fn multiply<I: Len, O: Len>(
        self,
        w: Matrix<T, I, O>,
        bias: Option<&[T]>,
        x: &[Handle<T>],
        mut finish: impl FnMut(usize, Handle<T>),
    ) {
        let outputs = w.outputs.get();
        let product = Tape::with(|tape| {
            let (matrix, x) = (table(tape, w.weights(), None), gather(tape, &x[..w.inputs.get()]));
            let bias = bias.map(|bias| layer_of(tape, &bias[..outputs]));
            tape.node(Op::Product(matrix), &Vec::from_iter([x].into_iter().chain(bias)), Some(outputs))
        });
        (0..outputs).for_each(|k| finish(k, neuron(product, k)));
    }

    fn multiply_transposed<I: Len, O: Len>(
        self,
        w: Matrix<T, I, O>,
        delta: &[Handle<T>],
        mut finish: impl FnMut(usize, Handle<T>),
    ) {
        let (inputs, outputs) = (w.inputs.get(), w.outputs.get());
        let delta = Tape::with(|tape| gather(tape, &delta[..outputs]));
        if inputs <= FEW {
            for (i, row) in w.weights().chunks(outputs).enumerate() {
                let row = Tape::with(|tape| table(tape, row, None));
                finish(i, Handle::at(Tape::with(|tape| tape.node(Op::Dot(row), &[delta], None))));
            }
            return;
        }
        let matrix = Tape::with(|tape| table(tape, w.weights(), Some(outputs)));
        let product = Tape::with(|tape| tape.node(Op::Product(matrix), &[delta], Some(inputs)));
        (0..inputs).for_each(|i| finish(i, neuron(product, i)));
    }

    // A trace has no gradient in the weights.
    fn add_product(_: &mut Handle<T>, _: Handle<T>, _: Handle<T>) {}
    fn add_unit<O: Len>(self, _: &mut [Handle<T>], _: O, _: usize, _: Handle<T>) {}
    fn add_outer<I: Len, O: Len>(self, _: &mut [Handle<T>], _: (I, O), _: [Outer<Self>; 2]) {}
}
