//! Adamax on a host: the runtime's loop, with owned memory, threads and a history.

use std::ops::ControlFlow;

use symplecto_runtime::training::{Objective, Samples, gradient_scratch};

use super::angles::lift;
use super::chunks::Gradients;
use super::loss::{GRADIENT_COST, mean_gradient};
use super::threads::{WORTH_SHARING, WORTH_WAKING, forward_time, pays};
use crate::Pairs;
use crate::{Adamax, Epoch, Holder, Network, Real, TrainError};

/// How a run of Adamax went.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct History {
    /// The mean squared error in each epoch, before its steps.
    pub losses: Vec<f64>,
    /// The mean squared error of the final weights.
    pub loss: f64,
}

/// Trains a network on [`Pairs`]. It uses all cores where that pays, with the same bits as on one.
pub trait Train {
    /// Runs every epoch. After an error the network has its last weights that gave a finite loss.
    fn train<T: Real, const N: usize, const K: usize, const BOXED: bool>(
        &self,
        net: &mut impl Holder<T, N, K, BOXED>,
        data: &Pairs<T, N, K>,
    ) -> Result<History, TrainError> {
        self.train_with(net, data, |_| ControlFlow::Continue(()))
    }

    /// As [`Train::train`], with a callback after each epoch that can stop it.
    fn train_with<T: Real, const N: usize, const K: usize, const BOXED: bool>(
        &self,
        net: &mut impl Holder<T, N, K, BOXED>,
        data: &Pairs<T, N, K>,
        callback: impl FnMut(Epoch) -> ControlFlow<()> + Send,
    ) -> Result<History, TrainError>;
}

impl Train for Adamax<'_> {
    fn train_with<T: Real, const N: usize, const K: usize, const BOXED: bool>(
        &self,
        net: &mut impl Holder<T, N, K, BOXED>,
        data: &Pairs<T, N, K>,
        mut callback: impl FnMut(Epoch) -> ControlFlow<()> + Send,
    ) -> Result<History, TrainError> {
        run(self, net.network_mut(), data, &mut callback)
    }
}

fn run<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(
    adamax: &Adamax,
    net: &mut Net,
    data: &Pairs<T, N, K>,
    callback: &mut (dyn FnMut(Epoch) -> ControlFlow<()> + Send),
) -> Result<History, TrainError> {
    let targets = lift(net, data);
    let samples = Samples::checked(data.inputs(), &targets, data.parameters());
    let (per_sample, (batch, epochs)) = (GRADIENT_COST * forward_time(net), adamax.plan(data.len()));
    let parallel = pays(per_sample * batch as f64, WORTH_SHARING)
        && pays(per_sample * data.len() as f64 * epochs as f64, 2.0 * WORTH_WAKING);

    let mut memory = Gradients::new(gradient_scratch(net), parallel);
    let mut scratch = vec![T::zero(); Adamax::ARRAYS * Net::WEIGHTS];
    let mut order = vec![0; if batch < data.len() { data.len() } else { 0 }];
    let mut losses = Vec::new();
    let mut descend = || {
        let gradient = &mut |weights: &[T], batch: Option<&[u32]>, gradient: &mut [T]| {
            mean_gradient(Net::from_params(weights), samples.picked(batch), gradient, &mut memory)
        };
        let objective = Objective { layout: &Net::LAYOUT, samples: data.len(), gradient };
        adamax.descend(net.params_mut(), objective, &mut scratch, &mut order, &mut |epoch| {
            losses.push(epoch.loss);
            callback(epoch)
        })
    };
    // Inside the pool, a step's hand-overs find the workers awake.
    let loss = if parallel { rayon::scope(|_| descend()) } else { descend() }?;
    Ok(History { losses, loss })
}
