//! Trains the networks that a choice compares, all within one plan and the user's limits.

use symplecto_runtime::Kind;

use super::families::{Design, Signature};
use super::transfer;
use super::trial::{Trial, trial};
use crate::fit::problem::{Stage, Step};
use crate::fit::run::{self, Resumption};
use crate::fit::settings::Settings;
use crate::fit::setup::Job;
use crate::fit::strategy::{Monitor, Origin, Stop};
use crate::fit::{FitError, Report, conclude};
use crate::model::AsModel;
use crate::verdict::Verdict;
use crate::{Dataset, DynNetwork};

/// The work of a whole choice, in the units of [`Cost`](crate::fit::problem::Cost).
const WORK: f64 = 90.0;
/// The relative error at which a network stops growing.
const ENOUGH: f64 = 1e-11;
/// That above which a network is rough.
const ROUGH: f64 = 3e-3;

/// A network, and how it has done.
#[derive(Clone)]
pub struct Entrant {
    pub design: Design,
    net: DynNetwork,
    pub trial: Trial,
}

impl Entrant {
    /// Where a larger network starts. It keeps to the data's core only if this one did, and is still rough.
    fn origin(&self) -> Origin {
        if self.is_rough() { self.trial.resumption.origin } else { Origin::New }
    }

    /// Whether its relative error is far from holding.
    pub fn is_rough(&self) -> bool {
        self.trial.score > 2.0 * ROUGH.ln()
    }

    /// The same as a start for a network that is to replace `other`.
    pub fn restarting(mut self, other: &Self) -> Self {
        self.trial.resumption = Resumption { origin: other.origin(), samples: None, ..self.trial.resumption };
        self
    }
}

pub struct Arena<'a, 'u> {
    data: &'a Dataset,
    pub settings: &'a Settings,
    signature: Signature,
    monitor: &'a mut Monitor<'u>,
    starts: usize,
}

impl<'a, 'u> Arena<'a, 'u> {
    pub fn new(data: &'a Dataset, settings: &'a Settings, monitor: &'a mut Monitor<'u>) -> Self {
        monitor.overall = Some(WORK * settings.effort());
        Self { data, settings, signature: Signature::of(data), monitor, starts: 0 }
    }

    pub fn has_tolerance(&self) -> bool {
        self.settings.limits.tolerance.is_some() || self.settings.relative_tolerance.is_some()
    }

    pub fn first_designs(&self) -> Vec<Design> {
        let mut designs = self.signature.first_designs(self.data, self.settings.friction != Some(false));
        designs
            .iter_mut()
            .filter(|_| self.has_tolerance())
            .for_each(|design| design.size = design.size.div_ceil(4));
        designs
    }

    /// Whether the verdict finds no fault in the data as they stand.
    pub fn is_symplectic(&self) -> bool {
        Verdict::of(self.data, self.data.origin().angles()).causes.is_empty()
    }

    /// The size of a network's rate of friction, for one step.
    pub fn friction(&self, Entrant { net, .. }: &Entrant) -> f64 {
        let uses = AsModel::<f64, 0, 0>::model(net).blocks(self.data.parameters(0));
        let rates = uses.iter().filter(|block| block.kind == Kind::Damp);
        rates.map(|block| (block.factor * net.params()[block.fields[0]]).abs()).sum()
    }

    /// All the work that is planned, or that the user's limits allow at the pace so far.
    pub fn work(&self) -> f64 {
        self.monitor.affordable().min(WORK * self.settings.effort())
    }

    pub fn work_left(&self) -> f64 {
        self.work() * (1.0 - self.monitor.spent_overall())
    }

    /// Whether a limit is reached, or nothing better than this is wanted.
    pub fn is_over(&self, Entrant { trial, .. }: &Entrant) -> bool {
        let is_exact = trial.resumption.stop == Stop::Precision || trial.score < 2.0 * ENOUGH.ln();
        let within = |mse: f64| trial.error <= mse;
        let is_met = self.settings.relative_tolerance.is_some() && trial.holds
            || self.settings.limits.tolerance.is_some_and(within);
        self.monitor.stop.is_some() || is_exact || is_met
    }

    /// Trains a design, from new weights or on from those of another network.
    pub fn attempt(
        &mut self,
        design: Design,
        from: Option<&Entrant>,
        work: f64,
    ) -> Result<Entrant, FitError> {
        let mut net = self
            .signature
            .network(design, self.settings.seed)
            .map_err(|error| FitError::Invalid(error.to_string()))?;
        let kept = from.map(|from| {
            let resumption = match from.origin() {
                // A larger network finds out anew how many samples it needs.
                Origin::New if design.size > from.design.size => {
                    Resumption { origin: Origin::New, samples: None, ..from.trial.resumption }
                }
                _ => from.trial.resumption,
            };
            (transfer::kept(&from.net, &net), resumption)
        });
        self.monitor.plan(work);
        self.monitor.allot((2.0 * work / self.work_left()).clamp(0.0, 0.95));
        let trial = on_steps(&net, self.data, |job| trial(job, self.settings, kept, self.monitor))?;
        // A network that meets the tolerance is still tried without its friction.
        self.monitor.stop.take_if(|stop| *stop == Stop::Tolerance);
        net.params_mut().copy_from_slice(&trial.theta);
        self.starts += if from.is_none() { trial.starts } else { 0 };
        Ok(Entrant { design, net, trial })
    }

    /// Takes in the held-out samples, and judges the map.
    pub fn finish(self, winner: Entrant) -> Result<(DynNetwork, Report), FitError> {
        let stop = match self.monitor.stop {
            Some(stop) => stop,
            None if self.has_tolerance() && self.is_over(&winner) => Stop::Tolerance,
            None if winner.trial.resumption.stop == Stop::Precision => Stop::Precision,
            None if self.monitor.spent_overall() > 0.75 => {
                self.monitor.binding().unwrap_or(Stop::DiminishingReturns)
            }
            None if self.is_over(&winner) => Stop::DiminishingReturns,
            None => Stop::Converged,
        };
        if self.monitor.iterations() == 0 {
            return Err(FitError::Untrained(stop));
        }
        let Entrant { mut net, trial, .. } = winner;
        self.monitor.plan(self.work_left().min(12.0 * trial.iteration_cost(1.0)).max(1e-9));
        self.monitor.allot(1.0);
        let (theta, report) = on_steps(&net, self.data, |job| match trial.measured {
            Some(measured) => conclude::measured(job, self.settings, measured, (stop, 0), self.monitor),
            None => run::fit(job, self.settings, Some(Resumption { stop, ..trial.resumption }), self.monitor),
        })?;
        net.params_mut().copy_from_slice(&theta);
        let initial_error = report.history[0].training_error;
        Ok((net, Report { starts: self.starts, initial_error, improved: true, ..report }))
    }
}

fn on_steps<R>(
    net: &DynNetwork,
    data: &Dataset,
    work: impl FnOnce(&Job<'_>) -> Result<R, FitError>,
) -> Result<R, FitError> {
    Job::on_steps(Step { model: &*AsModel::<f64, 0, 0>::model(net), stages: &[Stage::Network] }, data, work)
}
