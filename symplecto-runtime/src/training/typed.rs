//! The kernels of training, for the macro's networks.

use super::{Batch, JacobianRows, gradient, pullbacks as pull, rows};
use crate::chain::Chain;
use crate::flat::{flatten, flatten_mut};
use crate::member::{batch, whole};
use crate::survey::{Survey, Use};
use crate::{Network, Real, State};

/// Replaces each state by its image under its own member of the family. It does not wrap angles.
pub fn images<T: Real, const N: usize, const K: usize>(
    net: &impl Network<T, N, K>,
    states: &mut [State<T, N>],
    parameters: &[[T; K]],
) {
    assert_eq!(states.len(), parameters.len(), "each state needs its own parameters");
    batch::advance::<T, _, false>(whole(net), parameters.as_flattened(), flatten_mut(states), 1, false);
}

/// Visits every application of a block, first to last, with its factor at these parameters.
pub fn survey<T: Real, const N: usize, const K: usize>(
    net: &impl Network<T, N, K>,
    parameters: [T; K],
    visit: &mut dyn FnMut(Use),
) {
    let (chain, parameters) = (whole(net), &parameters);
    chain.first_to_last(&mut Survey { n: chain.planes(), weights: net.params(), parameters, visit });
}

/// The sum, over samples and components, of the squared error.
pub fn squared_error<T: Real, const N: usize, const K: usize>(
    net: &impl Network<T, N, K>,
    batch: Batch<T>,
) -> f64 {
    if const { size_of::<State<T, N>>() <= 256 } {
        in_groups::<T, N, K, 256>(net, batch)
    } else if const { size_of::<State<T, N>>() <= 4096 } {
        in_groups::<T, N, K, 64>(net, batch)
    } else {
        in_groups::<T, N, K, 1>(net, batch)
    }
}

fn in_groups<T: Real, const N: usize, const K: usize, const SIZE: usize>(
    net: &impl Network<T, N, K>,
    batch: Batch<T>,
) -> f64 {
    let (mut states, mut parameters) = ([State::<T, N>::zero(); SIZE], [[T::zero(); K]; SIZE]);
    gradient::squared_error(whole(net), batch, flatten_mut(&mut states), parameters.as_flattened_mut())
}

/// The length of the scratch that [`squared_error_gradient`] and [`pullbacks`] need on this processor.
pub fn gradient_scratch<T: Real, const N: usize, const K: usize>(net: &impl Network<T, N, K>) -> usize {
    gradient::gradient_scratch(whole(net))
}

/// Returns [`squared_error`], and sets `gradient` to `factor` times its gradient in the weights.
///
/// # Panics
/// If `gradient` is not as long as the weights, or `scratch` is shorter than [`gradient_scratch`].
pub fn squared_error_gradient<T: Real, const N: usize, const K: usize>(
    net: &impl Network<T, N, K>,
    batch: Batch<T>,
    factor: T,
    gradient: &mut [T],
    scratch: &mut [T],
) -> f64 {
    gradient::squared_error_gradient(whole(net), batch, factor, gradient, scratch)
}

/// Carries each cotangent from its input's image back to the input, and sets `gradient` to the sum of their
/// gradients in the weights.
///
/// # Panics
/// If `parameters` or `cotangents` is shorter than `inputs`, `gradient` than the weights, or `scratch` than
/// [`gradient_scratch`].
pub fn pullbacks<T: Real, const N: usize, const K: usize>(
    net: &impl Network<T, N, K>,
    inputs: &[State<T, N>],
    parameters: &[[T; K]],
    cotangents: &mut [State<T, N>],
    gradient: &mut [T],
    scratch: &mut [T],
) {
    pull::pullbacks(
        whole(net),
        flatten(inputs),
        parameters.as_flattened(),
        flatten_mut(cotangents),
        gradient,
        scratch,
    );
}

/// The length of the scratch that [`jacobian_rows`] needs on this processor.
pub fn rows_scratch<T: Real, const N: usize, const K: usize>(net: &impl Network<T, N, K>) -> usize {
    rows::rows_scratch(whole(net))
}

/// Visits the derivatives of every component of every input's image: group by group of samples, and
/// within a group component by component.
///
/// # Panics
/// If `parameters` is shorter than `inputs`, or `scratch` than [`rows_scratch`].
pub fn jacobian_rows<T: Real, const N: usize, const K: usize>(
    net: &impl Network<T, N, K>,
    inputs: &[State<T, N>],
    parameters: &[[T; K]],
    scratch: &mut [T],
    visit: &mut dyn FnMut(JacobianRows<T>),
) {
    rows::jacobian_rows(whole(net), flatten(inputs), parameters.as_flattened(), scratch, visit);
}
