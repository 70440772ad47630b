//! The batch kernels of either kind of network, on flat numbers. Trainers are written against them.

use std::marker::PhantomData;

use symplecto_runtime::training::{self, Batch, JacobianRows, Use};
use symplecto_runtime::{records, records_mut};

use crate::layout::Layout;
use crate::{Network, Real, State, SymplecticMap};

/// A network without its weights. A state is 2N numbers, and `parameters` has K for each state.
///
/// Each method is the function of that name in the runtime's `training`.
#[allow(missing_docs, reason = "the runtime has them")]
pub trait Kernels<T: Real>: Sync {
    fn layout(&self) -> Layout<'_>;
    fn planes(&self) -> usize;
    /// Whether the kernels were probably compiled without optimisation.
    fn is_unoptimised(&self) -> bool;
    fn survey(&self, weights: &[T], parameters: &[T], visit: &mut dyn FnMut(Use));
    fn images(&self, weights: &[T], states: &mut [T], parameters: &[T]);
    /// Replaces one state by the state whose image it is.
    fn preimage(&self, weights: &[T], state: &mut [T], parameters: &[T]);
    fn squared_error(&self, weights: &[T], batch: Batch<T>) -> f64;
    fn gradient_scratch(&self, weights: &[T]) -> usize;
    fn squared_error_gradient(
        &self,
        weights: &[T],
        batch: Batch<T>,
        factor: T,
        gradient: &mut [T],
        scratch: &mut [T],
    ) -> f64;
    fn pullbacks(
        &self,
        weights: &[T],
        inputs: &[T],
        parameters: &[T],
        cotangents: &mut [T],
        gradient: &mut [T],
        scratch: &mut [T],
    );
    fn rows_scratch(&self, weights: &[T]) -> usize;
    fn jacobian_rows(
        &self,
        weights: &[T],
        inputs: &[T],
        parameters: &[T],
        scratch: &mut [T],
        visit: &mut dyn FnMut(JacobianRows<T>),
    );
}

/// Those of one of the macro's networks.
pub struct Typed<Net, const N: usize, const K: usize>(PhantomData<Net>);

impl<Net, const N: usize, const K: usize> Typed<Net, N, K> {
    pub const KERNELS: Self = Self(PhantomData);

    fn samples<'a, T: Real>(states: &'a [T], parameters: &'a [T]) -> (&'a [State<T, N>], &'a [[T; K]]) {
        let count = states.len() / (2 * N);
        (records(states, count), records(parameters, count))
    }
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Kernels<T> for Typed<Net, N, K> {
    fn layout(&self) -> Layout<'_> {
        Net::LAYOUT
    }
    fn planes(&self) -> usize {
        N
    }
    fn is_unoptimised(&self) -> bool {
        Net::DEBUG
    }
    fn survey(&self, weights: &[T], parameters: &[T], visit: &mut dyn FnMut(Use)) {
        training::survey(Net::from_params(weights), records(parameters, 1)[0], visit);
    }
    fn images(&self, weights: &[T], states: &mut [T], parameters: &[T]) {
        let parameters = records(parameters, states.len() / (2 * N));
        training::images(Net::from_params(weights), records_mut(states), parameters);
    }
    fn preimage(&self, weights: &[T], state: &mut [T], parameters: &[T]) {
        let z: &mut State<T, N> = &mut records_mut(state)[0];
        *z = Net::from_params(weights).at(records(parameters, 1)[0]).inverse(*z);
    }
    fn squared_error(&self, weights: &[T], batch: Batch<T>) -> f64 {
        training::squared_error(Net::from_params(weights), batch)
    }
    fn gradient_scratch(&self, weights: &[T]) -> usize {
        training::gradient_scratch(Net::from_params(weights))
    }
    fn squared_error_gradient(
        &self,
        weights: &[T],
        batch: Batch<T>,
        factor: T,
        gradient: &mut [T],
        scratch: &mut [T],
    ) -> f64 {
        training::squared_error_gradient(Net::from_params(weights), batch, factor, gradient, scratch)
    }
    fn pullbacks(
        &self,
        weights: &[T],
        inputs: &[T],
        parameters: &[T],
        cotangents: &mut [T],
        gradient: &mut [T],
        scratch: &mut [T],
    ) {
        let (inputs, parameters) = Self::samples(inputs, parameters);
        training::pullbacks(
            Net::from_params(weights),
            inputs,
            parameters,
            records_mut(cotangents),
            gradient,
            scratch,
        );
    }
    fn rows_scratch(&self, weights: &[T]) -> usize {
        training::rows_scratch(Net::from_params(weights))
    }
    fn jacobian_rows(
        &self,
        weights: &[T],
        inputs: &[T],
        parameters: &[T],
        scratch: &mut [T],
        visit: &mut dyn FnMut(JacobianRows<T>),
    ) {
        let (inputs, parameters) = Self::samples(inputs, parameters);
        training::jacobian_rows(Net::from_params(weights), inputs, parameters, scratch, visit);
    }
}
