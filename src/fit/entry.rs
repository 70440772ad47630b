//! The calls that users make, which hand typed networks and data to the untyped fit.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::PoisonError;
use std::time::Instant;

use super::composition::Composition;
use super::error::FitError;
use super::network::{Kernels, describe, narrow, widen};
use super::problem::Problem;
use super::report::Report;
use super::residuals::{Own, Residuals};
use super::run::{Job, run};
use super::samples::Samples;
use super::settings::Fit;
use super::steps::{Link, Steps};
use crate::train::{Holder, lift};
use crate::{Network, Pairs, Real, Trajectories};

/// What a network can be fitted to: [`Pairs`] or [`Trajectories`].
pub trait Data<T: Real, const N: usize, const K: usize> {
    /// Every step as a pair, and the number of steps in each trajectory.
    #[doc(hidden)]
    fn steps(&self) -> (Cow<'_, Pairs<T, N, K>>, Vec<usize>);
}

impl<T: Real, const N: usize, const K: usize> Data<T, N, K> for Pairs<T, N, K> {
    fn steps(&self) -> (Cow<'_, Self>, Vec<usize>) {
        (Cow::Borrowed(self), Vec::new())
    }
}

impl<T: Real, const N: usize, const K: usize> Data<T, N, K> for Trajectories<T, N, K> {
    fn steps(&self) -> (Cow<'_, Pairs<T, N, K>>, Vec<usize>) {
        (Cow::Owned(self.pairs()), self.iter().map(|orbit| orbit.parameters.len()).collect())
    }
}

/// Gives every network the method `fit`.
pub trait FitExt<T: Real, const N: usize, const K: usize>: Network<T, N, K> + 'static {
    /// Fits the weights to pairs or trajectories, on all cores, until more work would not pay.
    ///
    /// It starts a new network at the data's scale, continues a trained one, and never leaves the weights worse
    /// than they were. [`Fit`] has settings.
    fn fit(&mut self, data: &impl Data<T, N, K>) -> Result<Report, FitError> {
        Fit::new().run::<T, N, K, false, Self>(self, data)
    }
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K> + 'static> FitExt<T, N, K> for Net {}

impl Fit<'_> {
    /// Fits a network, boxed or not, to pairs or trajectories.
    pub fn run<T: Real, const N: usize, const K: usize, const BOXED: bool, H>(
        &self,
        net: &mut H,
        data: &impl Data<T, N, K>,
    ) -> Result<Report, FitError>
    where
        H: Holder<T, N, K, BOXED, Network: 'static>,
    {
        self.run_composed(net, &Composition::new().network(), data)
    }

    /// Fits a network so that `step`, which holds it among exact maps, reproduces the data.
    pub fn run_composed<T: Real, const N: usize, const K: usize, const BOXED: bool, H>(
        &self,
        net: &mut H,
        step: &Composition<'_, T, N, K>,
        data: &impl Data<T, N, K>,
    ) -> Result<Report, FitError>
    where
        H: Holder<T, N, K, BOXED, Network: 'static>,
    {
        let (began, net, links) = (Instant::now(), net.network_mut(), step.links());
        if !links.iter().any(|link| matches!(link, Link::Network)) {
            return Err(FitError::Invalid(
                "the composition lacks the network; add `.network()` to it".into(),
            ));
        }
        let samples = samples(net, data);
        let steps =
            Steps { samples: &samples, network: Kernels::<T, N, K, H::Network>::boxed, links: &links };
        self.solve(net, &steps, &samples, false, began)
    }

    /// Minimises the sum of squares of your own residuals. The report's errors are their mean squares.
    pub fn run_residuals<
        T: Real,
        const N: usize,
        const K: usize,
        const BOXED: bool,
        R: Residuals<T, N, K>,
    >(
        &self,
        net: &mut impl Holder<T, N, K, BOXED, Network = R::Network>,
        residuals: &R,
    ) -> Result<Report, FitError> {
        let (began, own) = (Instant::now(), Own::<T, N, K, R>(residuals, PhantomData));
        if residuals.samples() == 0 || residuals.components() == 0 {
            return Err(FitError::Invalid("there are no residuals: `samples` or `components` is 0".into()));
        }
        let places = own.places();
        if let Some(sample) = (0..places.len()).find(|&i| !places.row(i).iter().all(|x| x.is_finite())) {
            return Err(FitError::Invalid(format!(
                "the state or a parameter of sample {sample} is not finite"
            )));
        }
        self.solve(net.network_mut(), &own, &places, true, began)
    }

    fn solve<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(
        &self,
        net: &mut Net,
        problem: &dyn Problem,
        samples: &Samples,
        own_residuals: bool,
        began: Instant,
    ) -> Result<Report, FitError> {
        let (network, given) = (&describe::<T, N, K, Net>(), &widen(net.params()));
        let job = Job { network, given, problem, samples, own_residuals, began };
        let mut callback =
            self.callback.as_ref().map(|lock| lock.lock().unwrap_or_else(PoisonError::into_inner));
        let (theta, report) =
            run(&job, &self.settings, callback.as_mut().map(|callback| &mut ***callback as _))?;
        net.params_mut().copy_from_slice(&narrow(&theta));
        Ok(report)
    }
}

fn samples<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(
    net: &Net,
    data: &impl Data<T, N, K>,
) -> Samples {
    let (pairs, lengths) = data.steps();
    let mut numbers = Vec::with_capacity(pairs.len() * (4 * N + K));
    for ((input, target), mu) in pairs.inputs().iter().zip(&*lift(net, &pairs)).zip(pairs.parameters()) {
        numbers.extend(input.iter().chain(target.iter()).chain(*mu).map(Real::to_f64));
    }
    Samples::of_pairs(numbers, N, K, &Net::LAYOUT).in_orbits(&lengths, pairs.origin().stride() > 1)
}
