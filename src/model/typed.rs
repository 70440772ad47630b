//! The macro's networks as models.

use super::{AsModel, Model, erased, narrow};
use crate::train::Typed;
use crate::{Network, Real, State};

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

/// Marks a network that is held by value.
pub struct Plain;

/// Marks a network in a box.
pub struct Boxed;

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> AsModel<T, N, K, Plain> for Net {
    fn model(&self) -> Box<dyn Model + '_> {
        erased::of(Typed::<Net, N, K>::KERNELS, self.params())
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
