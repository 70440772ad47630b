//! A network's kernels behind the solver's interface in f64. Little else in a fit is compiled for each network.

use std::cell::RefCell;
use std::marker::PhantomData;

use symplecto_runtime::training::{self, Rows};

use super::linear::add_scaled;
use super::run::Description;
use super::scaling::Use;
use super::steps::Stage;
use crate::{Network, Real, State};

pub fn widen<T: Real>(numbers: &[T]) -> Vec<f64> {
    numbers.iter().map(|x| x.to_f64()).collect()
}

pub fn narrow<T: Real>(numbers: &[f64]) -> Vec<T> {
    numbers.iter().map(|&x| T::of(x)).collect()
}

pub fn read_states<T: Real, const N: usize>(numbers: &[f64]) -> Vec<State<T, N>> {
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
    family: &[f64],
) -> (Vec<State<T, N>>, Vec<[T; K]>) {
    let parameters = |s: usize| std::array::from_fn(|k| T::of(family[s * K + k]));
    (read_states(states), (0..states.len() / (2 * N)).map(parameters).collect())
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

pub struct Kernels<T, const N: usize, const K: usize, Net> {
    weights: Vec<T>,
    scratch: RefCell<Vec<T>>,
    network: PhantomData<Net>,
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K> + 'static> Kernels<T, N, K, Net> {
    pub fn boxed(theta: &[f64]) -> Box<dyn Stage> {
        Box::new(Self { weights: narrow(theta), scratch: RefCell::default(), network: PhantomData })
    }

    fn net(&self) -> &Net {
        Net::from_params(&self.weights)
    }

    /// The scratch, of the length that the first caller asks for. Each stage serves one kind of call.
    fn scratch(&self, length: fn(&Net) -> usize) -> std::cell::RefMut<'_, Vec<T>> {
        let mut scratch = self.scratch.borrow_mut();
        if scratch.is_empty() {
            *scratch = vec![T::zero(); length(self.net())];
        }
        scratch
    }
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K> + 'static> Stage
    for Kernels<T, N, K, Net>
{
    fn apply(&self, states: &mut [f64], family: &[f64]) {
        let (mut batch, parameters) = read_batch::<T, N, K>(states, family);
        training::images(self.net(), &mut batch, &parameters);
        write_states(&batch, states);
    }

    fn linearise(&self, states: &[f64], family: &[f64], by_state: &mut [f64], by_weight: &mut [f64]) {
        let (batch, parameters) = read_batch::<T, N, K>(states, family);
        let mut scratch = self.scratch(training::rows_scratch::<T, N, K>);
        let visit = &mut |rows: Rows<'_, T>| transpose(rows, 2 * N, by_state, by_weight);
        training::jacobian_rows(self.net(), &batch, &parameters, &mut scratch, visit);
    }

    fn pullback(&self, states: &[f64], family: &[f64], cotangents: &mut [f64], gradient: &mut [f64]) {
        let (batch, parameters) = read_batch::<T, N, K>(states, family);
        let mut scratch = self.scratch(training::gradient_scratch::<T, N, K>);
        // Weighted residuals can leave the range of f32, so they pass through the kernel at size 1.
        let size = cotangents.iter().fold(f64::MIN_POSITIVE, |size, c| c.abs().max(size));
        cotangents.iter_mut().for_each(|c| *c /= size);
        let (mut carried, mut part) = (read_states(cotangents), vec![T::zero(); gradient.len()]);
        training::pullbacks(self.net(), &batch, &parameters, &mut carried, &mut part, &mut scratch);
        write_states(&carried, cotangents);
        cotangents.iter_mut().for_each(|c| *c *= size);
        add_scaled(gradient, size, &widen(&part));
    }
}

pub fn describe<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>() -> Description {
    let blocks = |family: &[f64]| {
        let (mut uses, parameters) = (Vec::new(), std::array::from_fn(|k| T::of(family[k])));
        training::survey(&*Net::boxed_zeroed(), parameters, &mut |block| {
            uses.push(Use { kind: block.kind, factor: block.factor, fields: block.fields.to_vec() });
        });
        uses
    };
    Description { layout: Net::LAYOUT, epsilon: T::EPSILON, blocks, round: |x| T::of(x).to_f64() }
}
