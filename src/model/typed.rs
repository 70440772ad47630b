//! The macro's networks as models.

use super::{AsModel, Model, erased, narrow};
use crate::train::Typed;
use crate::{Holder, Network, Real, State};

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

impl<T: Real, const N: usize, const K: usize, H: Holder<Network: Network<T, N, K>>> AsModel<T, N, K> for H {
    fn model(&self) -> Box<dyn Model + '_> {
        erased::of(Typed::<H::Network, N, K>::KERNELS, H::Network::params(self.borrow()))
    }

    fn set_weights(&mut self, weights: &[f64]) {
        H::Network::params_mut(self.borrow_mut()).copy_from_slice(&narrow(weights));
    }
}
