//! A network's mean squared error on data, and its gradient.

use symplecto_runtime::training::{Samples, gradient_scratch, squared_error, squared_error_gradient};

use super::angles;
use super::chunks::{self, Gradients};
use super::threads::{WORTH_WAKING, forward_time, pays};
use crate::Pairs;
use crate::{Network, Real};

/// A gradient takes about this many forward passes.
pub const GRADIENT_COST: f64 = 2.5;

/// The loss of a network. It uses all cores where that pays, with the same bits as on one.
pub trait Loss<T: Real, const N: usize, const K: usize>: Network<T, N, K> {
    /// The squared error, as a mean over the samples and over all 2N components, in the data's units.
    ///
    /// Where the data holds an angle wrapped into one period, its error is measured around the circle.
    fn loss(&self, data: &Pairs<T, N, K>) -> f64 {
        let samples = measured::<T, N, K, Self>(data);
        let parallel = pays(forward_time(self) * data.len() as f64, WORTH_WAKING);
        chunks::sum(data.len(), parallel, &|range| squared_error(self, samples.range(range))) * mean(samples)
    }

    /// The loss, and its gradient as a network whose `params()` line up with this one's.
    fn loss_gradient(&self, data: &Pairs<T, N, K>) -> (f64, Box<Self>) {
        let parallel = pays(GRADIENT_COST * forward_time(self) * data.len() as f64, 2.0 * WORTH_WAKING);
        let (mut gradient, mut memory) =
            (Self::boxed_zeroed(), Gradients::new(gradient_scratch(self), parallel));
        (mean_gradient(self, measured::<T, N, K, Self>(data), gradient.params_mut(), &mut memory), gradient)
    }
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Loss<T, N, K> for Net {}

fn measured<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(
    data: &Pairs<T, N, K>,
) -> Samples<'_, T, N, K> {
    Samples::checked(data.inputs(), data.targets(), data.parameters())
        .circular(angles::wrapped(&Net::LAYOUT, data))
}

fn mean<T: Real, const N: usize, const K: usize>(samples: Samples<T, N, K>) -> f64 {
    1.0 / (2 * N * samples.count()) as f64
}

/// Returns the mean squared error, and sets `gradient` to its gradient.
pub fn mean_gradient<T: Real, const N: usize, const K: usize>(
    net: &impl Network<T, N, K>,
    samples: Samples<T, N, K>,
    gradient: &mut [T],
    memory: &mut Gradients<T>,
) -> f64 {
    let mean = mean(samples);
    mean * memory.sum(samples.count(), gradient, &|range, gradient, scratch| {
        squared_error_gradient(net, samples.range(range), T::of(mean), gradient, scratch)
    })
}
