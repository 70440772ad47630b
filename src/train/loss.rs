//! A network's mean squared error on data, and its gradient.

use symplecto_runtime::training::Batch;

use super::angles;
use super::chunks::{self, Gradients};
use super::kernels::{Kernels, Typed};
use super::threads::{WORTH_WAKING, forward_time, pays};
use crate::Pairs;
use crate::{Dataset, Network, Real};

/// A gradient takes about this many forward passes.
pub const GRADIENT_COST: f64 = 2.5;

/// The loss of a network. It uses all cores where that pays, with the same bits as on one.
pub trait Loss<T: Real, const N: usize, const K: usize>: Network<T, N, K> {
    /// The squared error, as a mean over the samples and over all 2N components, in the data's units.
    ///
    /// Where the data holds an angle wrapped into one period, its error is measured around the circle.
    fn loss(&self, data: &Pairs<T, N, K>) -> f64 {
        loss(&Typed::<Self, N, K>::KERNELS, self.params(), data.dataset())
    }

    /// The loss, and its gradient as a network whose `params()` line up with this one's.
    fn loss_gradient(&self, data: &Pairs<T, N, K>) -> (f64, Box<Self>) {
        let (kernels, mut gradient) = (&Typed::<Self, N, K>::KERNELS, Self::boxed_zeroed());
        (loss_gradient(kernels, self.params(), data.dataset(), gradient.params_mut()), gradient)
    }
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Loss<T, N, K> for Net {}

pub fn loss<T: Real>(kernels: &impl Kernels<T>, weights: &[T], data: &Dataset<T>) -> f64 {
    let (pairs, parallel) =
        (data.as_pairs(), pays(forward_time(kernels, weights) * data.len() as f64, WORTH_WAKING));
    let batch = measured(kernels, &pairs);
    chunks::sum(data.len(), parallel, &|range| kernels.squared_error(weights, batch.range(range)))
        * mean(kernels, batch)
}

pub fn loss_gradient<T: Real>(
    kernels: &impl Kernels<T>,
    weights: &[T],
    data: &Dataset<T>,
    gradient: &mut [T],
) -> f64 {
    let parallel =
        pays(GRADIENT_COST * forward_time(kernels, weights) * data.len() as f64, 2.0 * WORTH_WAKING);
    let memory = &mut Gradients::new(kernels.gradient_scratch(weights), parallel);
    mean_gradient(kernels, weights, measured(kernels, &data.as_pairs()), gradient, memory)
}

fn measured<'a, T: Real>(kernels: &impl Kernels<T>, pairs: &'a Dataset<T>) -> Batch<'a, T> {
    let [inputs, targets, parameters] = pairs.numbers();
    Batch::new(pairs.planes(), inputs, targets, parameters)
        .circular(angles::wrapped(&kernels.layout(), pairs))
}

fn mean<T: Real>(kernels: &impl Kernels<T>, batch: Batch<T>) -> f64 {
    1.0 / (2 * kernels.planes() * batch.count()) as f64
}

/// Returns the mean squared error, and sets `gradient` to its gradient.
pub fn mean_gradient<T: Real>(
    kernels: &impl Kernels<T>,
    weights: &[T],
    batch: Batch<T>,
    gradient: &mut [T],
    memory: &mut Gradients<T>,
) -> f64 {
    let mean = mean(kernels, batch);
    mean * memory.sum(batch.count(), gradient, &|range, gradient, scratch| {
        kernels.squared_error_gradient(weights, batch.range(range), T::of(mean), gradient, scratch)
    })
}
