//! Adamax on a host: the runtime's loop, with owned memory, threads and a history.

use std::ops::ControlFlow;

use symplecto_runtime::training::{Batch, Objective};

use super::angles::lift;
use super::chunks::Gradients;
use super::kernels::{Kernels, Typed};
use super::loss::{GRADIENT_COST, mean_gradient};
use super::threads::{WORTH_SHARING, WORTH_WAKING, forward_time, pays};
use crate::{Adamax, Dataset, Epoch, Holder, Network, Pairs, Real, TrainError};

/// How a run of Adamax went.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct History {
    /// The mean squared error in each epoch, before its steps.
    pub losses: Vec<f64>,
    /// The mean squared error of the final weights.
    pub loss: f64,
}

/// What Adamax takes as a network: one of the macro's, boxed or not, or one made at run time.
pub trait Trainable<T: Real, const N: usize, const K: usize> {
    /// [`Pairs`], or for a network made at run time a [`Dataset`].
    type Data;
    #[doc(hidden)]
    fn parts(&mut self) -> (impl Kernels<T>, &mut [T]);
    #[doc(hidden)]
    fn dataset(data: &Self::Data) -> &Dataset<T>;
}

impl<T: Real, const N: usize, const K: usize, H: Holder<Network: Network<T, N, K>>> Trainable<T, N, K> for H {
    type Data = Pairs<T, N, K>;

    fn parts(&mut self) -> (impl Kernels<T>, &mut [T]) {
        (Typed::<H::Network, N, K>::KERNELS, H::Network::params_mut(self.borrow_mut()))
    }

    fn dataset(data: &Self::Data) -> &Dataset<T> {
        data.dataset()
    }
}

/// Trains a network on [`Pairs`]. It uses all cores where that pays, with the same bits as on one.
pub trait Train {
    /// Runs every epoch. After an error the network has its last weights that gave a finite loss.
    fn train<T: Real, const N: usize, const K: usize, Net: Trainable<T, N, K>>(
        &self,
        net: &mut Net,
        data: &Net::Data,
    ) -> Result<History, TrainError> {
        self.train_with(net, data, |_| ControlFlow::Continue(()))
    }

    /// As [`Train::train`], with a callback after each epoch that can stop it.
    fn train_with<T: Real, const N: usize, const K: usize, Net: Trainable<T, N, K>>(
        &self,
        net: &mut Net,
        data: &Net::Data,
        callback: impl FnMut(Epoch) -> ControlFlow<()> + Send,
    ) -> Result<History, TrainError>;
}

impl Train for Adamax<'_> {
    fn train_with<T: Real, const N: usize, const K: usize, Net: Trainable<T, N, K>>(
        &self,
        net: &mut Net,
        data: &Net::Data,
        mut callback: impl FnMut(Epoch) -> ControlFlow<()> + Send,
    ) -> Result<History, TrainError> {
        let (kernels, weights) = net.parts();
        run(self, &kernels, weights, &Net::dataset(data).as_pairs(), &mut callback)
    }
}

/// Refuses data of another N or K than the network's.
pub fn check_sizes<T: Real>(kernels: &impl Kernels<T>, data: &Dataset<T>) -> Result<(), TrainError> {
    let sizes = [
        ("data's state", 2 * data.planes(), 2 * kernels.planes()),
        ("data's set of parameters", data.parameter_count(), kernels.layout().parameters.len()),
    ];
    let differing = sizes.into_iter().find(|(_, found, needed)| found != needed);
    differing.map_or(Ok(()), |(what, found, needed)| Err(TrainError::Length { what, found, needed }))
}

fn run<T: Real>(
    adamax: &Adamax,
    kernels: &impl Kernels<T>,
    weights: &mut [T],
    data: &Dataset<T>,
    callback: &mut (dyn FnMut(Epoch) -> ControlFlow<()> + Send),
) -> Result<History, TrainError> {
    check_sizes(kernels, data)?;
    let (targets, [inputs, _, parameters]) = (lift(kernels, weights, data), data.numbers());
    let samples = Batch::new(data.planes(), inputs, &targets, parameters);
    let (per_sample, (batch, epochs)) =
        (GRADIENT_COST * forward_time(kernels, weights), adamax.plan(data.len()));
    let parallel = pays(per_sample * batch as f64, WORTH_SHARING)
        && pays(per_sample * data.len() as f64 * epochs as f64, 2.0 * WORTH_WAKING);

    let mut memory = Gradients::new(kernels.gradient_scratch(weights), parallel);
    let mut scratch = vec![T::zero(); Adamax::ARRAYS * weights.len()];
    let mut order = vec![0; if batch < data.len() { data.len() } else { 0 }];
    let mut losses = Vec::new();
    let mut descend = || {
        let gradient = &mut |weights: &[T], batch: Option<&[u32]>, gradient: &mut [T]| {
            mean_gradient(kernels, weights, samples.picked(batch), gradient, &mut memory)
        };
        let objective = Objective { layout: &kernels.layout(), samples: data.len(), gradient };
        adamax.descend(weights, objective, &mut scratch, &mut order, &mut |epoch| {
            losses.push(epoch.loss);
            callback(epoch)
        })
    };
    // Inside the pool, a step's hand-overs find the workers awake.
    let loss = if parallel { rayon::scope(|_| descend()) } else { descend() }?;
    Ok(History { losses, loss })
}
