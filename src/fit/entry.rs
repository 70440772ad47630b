//! The calls that users make, which hand typed networks and data to the untyped fit.

use std::io::Write;
use std::marker::PhantomData;
use std::sync::{Once, PoisonError};
use std::time::Instant;

use super::composition::Composition;
use super::error::FitError;
use super::problem::Step;
use super::report::Report;
use super::residuals::{Residuals, UserProblem};
use super::run;
use super::settings::Fit;
use super::setup::Job;
use super::strategy::Monitor;
use crate::data::Data;
use crate::model::AsModel;
use crate::{Dataset, Holder, Network, Real};

/// Gives every network the method `fit`.
pub trait FitExt<T: Real, const N: usize, const K: usize>: Network<T, N, K> {
    /// Fits the weights to pairs or trajectories, on all cores, until more work would not pay.
    ///
    /// It starts a new network at the data's scale, continues a trained one, sets bad values aside, and never
    /// leaves the weights worse than they were. [`Report::grade`] tells whether the map holds. [`Fit`] has settings.
    fn fit(&mut self, data: &impl Data<T, N, K>) -> Result<Report, FitError> {
        Fit::new().run::<T, N, K>(self, data)
    }
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> FitExt<T, N, K> for Net {}

impl Fit<'_> {
    /// Fits a network, boxed or not, to pairs or trajectories.
    pub fn run<T: Real, const N: usize, const K: usize>(
        &self,
        net: &mut impl AsModel<T, N, K>,
        data: &impl Data<T, N, K>,
    ) -> Result<Report, FitError> {
        self.run_composed(net, &Composition::new().network(), data)
    }

    /// Fits a network so that `step`, which holds it among exact maps, reproduces the data.
    pub fn run_composed<T: Real, const N: usize, const K: usize>(
        &self,
        net: &mut impl AsModel<T, N, K>,
        step: &Composition<'_, T, N, K>,
        data: &impl Data<T, N, K>,
    ) -> Result<Report, FitError> {
        let (weights, report) =
            self.on_steps(Step { model: &*net.model(), stages: &step.stages() }, &data.dataset().to_f64())?;
        net.set_weights(&weights);
        Ok(report)
    }

    /// Minimises the sum of squares of your own residuals. The report's errors are their mean squares.
    pub fn run_residuals<T: Real, const N: usize, const K: usize, R: Residuals<T, N, K>>(
        &self,
        net: &mut impl Holder<Network = R::Network>,
        residuals: &R,
    ) -> Result<Report, FitError> {
        let (began, problem) = (Instant::now(), &UserProblem::<T, N, K, R>(residuals, PhantomData));
        if residuals.samples() == 0 || residuals.components() == 0 {
            return Err(FitError::Invalid("there are no residuals: `samples` or `components` is 0".into()));
        }
        let data = &problem
            .places()
            .map_err(|error| FitError::Invalid(format!("the residuals' states: {error}")))?;

        let model = AsModel::<T, N, K>::model(net);
        let (weights, report) =
            self.solve(&Job { model: &*model, problem, data, step: None, reach: 0 }, began)?;
        drop(model);
        AsModel::<T, N, K>::set_weights(net, &weights);
        Ok(report)
    }

    fn on_steps(&self, step: Step<'_>, data: &Dataset) -> Result<(Vec<f64>, Report), FitError> {
        let began = Instant::now();
        Job::on_steps(step, data, |job| self.solve(job, began))
    }

    fn solve(&self, job: &Job<'_>, began: Instant) -> Result<(Vec<f64>, Report), FitError> {
        self.monitored(job.model.is_unoptimised(), began, |monitor| {
            run::fit(job, &self.settings, None, monitor)
        })
    }

    /// Does `work` on the threads, within the limits and with the callback of these settings.
    pub(super) fn monitored<R: Send>(
        &self,
        is_unoptimised: bool,
        began: Instant,
        work: impl FnOnce(&mut Monitor<'_>) -> Result<R, FitError> + Send,
    ) -> Result<R, FitError> {
        static NOTICE: Once = Once::new();
        if is_unoptimised {
            NOTICE.call_once(|| {
                let _ = writeln!(std::io::stderr(), "symplecto: this build is not optimised; with `--release` a fit is hundreds of times faster");
            });
        }
        let mut callback =
            self.callback.as_ref().map(|lock| lock.lock().unwrap_or_else(PoisonError::into_inner));
        let callback = callback.as_mut().map(|callback| &mut ***callback as _);
        let monitor = &mut Monitor::new(self.settings.limits, callback, began);
        // From outside a pool, every parallel step would wait for a wake-up. Inside the global one, fits would wait for each other.
        let own = || rayon::current_thread_index().is_none().then(rayon::current_num_threads);
        let Some(threads) = self.settings.threads.or_else(own) else { return work(monitor) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(|error| FitError::Threads(error.to_string()))?.install(|| work(monitor))
    }
}
