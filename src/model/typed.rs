//! The macro's networks as models. Little else on the host is compiled for each network.

use std::cell::{RefCell, RefMut};
use std::marker::PhantomData;

use symplecto_runtime::training::{self, Rows};

use super::{AsModel, BatchMap, BlockUse, Model, Precision};
use crate::layout::Layout;
use crate::{Network, Real, State, SymplecticMap};

pub fn widen<T: Real>(numbers: &[T]) -> Vec<f64> {
    numbers.iter().map(|x| x.to_f64()).collect()
}

pub fn narrow<T: Real>(numbers: &[f64]) -> Vec<T> {
    numbers.iter().map(|&x| T::of(x)).collect()
}

fn read_states<T: Real, const N: usize>(numbers: &[f64]) -> Vec<State<T, N>> {
    numbers.chunks_exact(2 * N).map(|z| State::from_fn(|i| T::of(z[i]))).collect()
}

pub fn write_states<T: Real, const N: usize>(states: &[State<T, N>], numbers: &mut [f64]) {
    for (state, numbers) in states.iter().zip(numbers.chunks_exact_mut(2 * N)) {
        numbers.iter_mut().enumerate().for_each(|(i, number)| *number = state[i].to_f64());
    }
}

/// The states, and the family's parameters for each.
pub fn read_batch<T: Real, const N: usize, const K: usize>(
    states: &[f64],
    parameters: &[f64],
) -> (Vec<State<T, N>>, Vec<[T; K]>) {
    let of_sample = |s: usize| std::array::from_fn(|k| T::of(parameters[s * K + k]));
    (read_states(states), (0..states.len() / (2 * N)).map(of_sample).collect())
}

/// Turns the kernel's entries, whose samples lie side by side, into rows.
fn transpose<T: Real>(rows: Rows<'_, T>, width: usize, by_state: &mut [f64], by_weight: &mut [f64]) {
    let copy = |entries: &[T], lane: usize, row: &mut [f64]| {
        row.iter_mut()
            .zip(entries.chunks_exact(rows.width))
            .for_each(|(out, entry)| *out = entry[lane].to_f64());
    };
    let weights = rows.by_weight.len() / rows.width;
    for lane in 0..rows.count {
        let row = (rows.first + lane) * width + rows.component;
        copy(rows.by_weight, lane, &mut by_weight[row * weights..][..weights]);
        copy(rows.by_q, lane, &mut by_state[row * width..][..width / 2]);
        copy(rows.by_p, lane, &mut by_state[row * width + width / 2..][..width / 2]);
    }
}

/// Marks a network that is held by value.
pub struct Plain;

/// Marks a network in a box.
pub struct Boxed;

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> AsModel<T, N, K, Plain> for Net {
    fn model(&self) -> Box<dyn Model + '_> {
        Box::new(Typed::<T, N, K, Net>(self, PhantomData))
    }

    fn set_weights(&mut self, weights: &[f64]) {
        self.params_mut().copy_from_slice(&narrow(weights));
    }
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> AsModel<T, N, K, Boxed> for Box<Net> {
    fn model(&self) -> Box<dyn Model + '_> {
        <Net as AsModel<T, N, K, Plain>>::model(self)
    }

    fn set_weights(&mut self, weights: &[f64]) {
        <Net as AsModel<T, N, K, Plain>>::set_weights(self, weights);
    }
}

struct Typed<'a, T, const N: usize, const K: usize, Net>(&'a Net, PhantomData<T>);

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Model for Typed<'_, T, N, K, Net> {
    fn layout(&self) -> Layout<'_> {
        Net::LAYOUT
    }

    fn planes(&self) -> usize {
        N
    }

    fn precision(&self) -> Precision {
        Precision::of::<T>()
    }

    fn weights(&self) -> Vec<f64> {
        widen(self.0.params())
    }

    fn blocks(&self, parameters: &[f64]) -> Vec<BlockUse> {
        let mut uses = Vec::new();
        training::survey(self.0, std::array::from_fn(|k| T::of(parameters[k])), &mut |block| {
            uses.push(BlockUse { kind: block.kind, factor: block.factor, fields: block.fields.to_vec() });
        });
        uses
    }

    fn with_weights(&self, weights: &[f64]) -> Box<dyn BatchMap + '_> {
        let (weights, scratch) = (narrow(weights), RefCell::default());
        Box::new(Kernels::<T, N, K, Net> { weights, scratch, network: PhantomData })
    }

    fn inverse(&self, state: &[f64], parameters: &[f64]) -> Vec<f64> {
        let (states, parameters) = read_batch::<T, N, K>(state, parameters);
        self.0.at(parameters[0]).inverse(states[0]).iter().map(T::to_f64).collect()
    }
}

struct Kernels<T, const N: usize, const K: usize, Net> {
    weights: Vec<T>,
    scratch: RefCell<Vec<T>>,
    network: PhantomData<Net>,
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Kernels<T, N, K, Net> {
    fn net(&self) -> &Net {
        Net::from_params(&self.weights)
    }

    /// The scratch, of the length that the first caller asks for. Each map serves one kind of call.
    fn scratch(&self, length: fn(&Net) -> usize) -> RefMut<'_, Vec<T>> {
        let mut scratch = self.scratch.borrow_mut();
        if scratch.is_empty() {
            *scratch = vec![T::zero(); length(self.net())];
        }
        scratch
    }
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> BatchMap for Kernels<T, N, K, Net> {
    fn apply(&self, states: &mut [f64], parameters: &[f64]) {
        let (mut batch, parameters) = read_batch::<T, N, K>(states, parameters);
        training::images(self.net(), &mut batch, &parameters);
        write_states(&batch, states);
    }

    fn linearise(&self, states: &[f64], parameters: &[f64], by_state: &mut [f64], by_weight: &mut [f64]) {
        let (batch, parameters) = read_batch::<T, N, K>(states, parameters);
        let mut scratch = self.scratch(training::rows_scratch::<T, N, K>);
        let visit = &mut |rows: Rows<'_, T>| transpose(rows, 2 * N, by_state, by_weight);
        training::jacobian_rows(self.net(), &batch, &parameters, &mut scratch, visit);
    }

    fn pullback(&self, states: &[f64], parameters: &[f64], cotangents: &mut [f64], gradient: &mut [f64]) {
        let (batch, parameters) = read_batch::<T, N, K>(states, parameters);
        let mut scratch = self.scratch(training::gradient_scratch::<T, N, K>);
        // Weighted residuals can leave the range of f32, so they pass through the kernel at size 1.
        let size = cotangents.iter().fold(f64::MIN_POSITIVE, |size, c| c.abs().max(size));
        cotangents.iter_mut().for_each(|c| *c /= size);
        let (mut carried, mut part) = (read_states(cotangents), vec![T::zero(); gradient.len()]);
        training::pullbacks(self.net(), &batch, &parameters, &mut carried, &mut part, &mut scratch);
        write_states(&carried, cotangents);
        cotangents.iter_mut().for_each(|c| *c *= size);
        gradient.iter_mut().zip(part).for_each(|(sum, part)| *sum += size * part.to_f64());
    }
}
