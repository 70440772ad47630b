//! A fit without a network. Small networks of a few families race on held-out data, and the best grows while that pays.

mod families;
mod transfer;

use std::time::Instant;

use super::problem::{Stage, Step};
use super::run::{self, Opening, Trial};
use super::settings::Settings;
use super::setup::Job;
use super::strategy::{Monitor, Stop};
use super::{Fit, FitError, Report, conclude, knob};
use crate::model::AsModel;
use crate::{Dataset, DynNetwork};
use families::{Design, Signature};

/// The work that the whole choice may take, in the units of [`Cost`](super::problem::Cost).
const WORK: f64 = 80.0;
/// The relative error at which a network stops growing.
const ENOUGH: f64 = 1e-11;

impl Fit<'_> {
    /// Sets the seed of the first weights, for [`Fit::map`]. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Says whether the map that [`Fit::map`] chooses has friction. By default the data decide.
    pub fn friction(mut self, friction: bool) -> Self {
        self.settings.friction = Some(friction);
        self
    }

    /// Chooses a network for the data, and fits it. Its [`formula`](DynNetwork::formula) is the definition.
    ///
    /// The angles and the parameters' names are those of the data's [`Origin`](crate::data::Origin). With a
    /// [`tolerance`](Fit::tolerance) or a [`relative_tolerance`](Fit::relative_tolerance), the network grows only until it meets that.
    pub fn map(&self, data: &Dataset) -> Result<(DynNetwork, Report), FitError> {
        if let Some(name) = self.settings.frozen.first() {
            return Err(FitError::Invalid(format!(
                "cannot freeze `{name}`: that needs a network of your own"
            )));
        }
        let (began, settings) = (Instant::now(), &self.settings);
        self.monitored(cfg!(debug_assertions), began, |monitor| {
            monitor.overall = Some(WORK * settings.effort());
            Choice { data, settings, signature: Signature::of(data), monitor, starts: 0 }.run()
        })
    }
}

/// A network, and how it has done.
struct Entrant {
    design: Design,
    net: DynNetwork,
    trial: Trial,
    /// The fall of the score in its last growth.
    gain: Option<f64>,
}

struct Choice<'a, 'u> {
    data: &'a Dataset,
    settings: &'a Settings,
    signature: Signature,
    monitor: &'a mut Monitor<'u>,
    starts: usize,
}

impl Choice<'_, '_> {
    fn run(mut self) -> Result<(DynNetwork, Report), FitError> {
        let designs = self.signature.first_designs(self.data, self.settings.friction != Some(false));
        let mut entrants = Vec::new();
        for &design in &designs {
            if entrants.iter().all(|entrant| !self.is_over(entrant)) {
                entrants.push(self.attempt(design, None, knob("race", 0.02))?);
            }
        }
        entrants.sort_by(|a, b| a.trial.score.total_cmp(&b.trial.score));
        let mut best = self.with_or_without_friction(entrants.remove(0))?;
        let friction = best.design.friction;
        best = self.grow(best, f64::INFINITY)?;
        for rival in entrants {
            if !self.is_over(&best)
                && rival.trial.score - best.trial.score < knob("rival", 14.0)
                && self.left() > 0.3
            {
                let rival = Entrant { design: Design { friction, ..rival.design }, ..rival };
                let rival = self.grow(rival, best.trial.score)?;
                best = if rival.trial.score < best.trial.score { rival } else { best };
            }
        }
        if best.gain.is_some() && !friction && self.left() > 0.1 {
            best = self.with_or_without_friction(best)?;
        }
        self.finish(best)
    }

    /// The share of the work, or of the user's limit, that is left.
    fn left(&self) -> f64 {
        1.0 - self.monitor.spent_overall()
    }

    fn is_over(&self, best: &Entrant) -> bool {
        self.monitor.stop.is_some()
            || best.trial.stop == Stop::Precision
            || best.trial.score < 2.0 * ENOUGH.ln()
    }

    /// Doubles the network while that pays, and while it may still reach the score `to_beat`.
    fn grow(&mut self, mut best: Entrant, to_beat: f64) -> Result<Entrant, FitError> {
        while !self.is_over(&best) {
            let needs = |factor: f64| {
                knob("its", 100.0) * best.trial.iteration_cost * factor.powf(2.5)
                    / (WORK * self.settings.effort())
            };
            let Some(factor) =
                [2.0, 1.5, 1.25].into_iter().find(|&factor| needs(factor) < self.left() - 0.05)
            else {
                break;
            };
            // The last one that is affordable gets all that is left.
            let share = if needs(factor) + needs(1.5 * factor) < self.left() {
                needs(factor).max(knob("least", 0.02))
            } else {
                self.left() - 0.05
            };
            let size = (best.design.size as f64 * factor).ceil() as usize;
            let larger = self.attempt(Design { size, ..best.design }, Some(&best), share)?;
            let gain = best.trial.score - larger.trial.score;
            let pays = gain > margin(&larger);
            if pays || gain > 0.0 {
                best = Entrant { gain: Some(gain), ..larger };
            }
            if !pays || best.trial.score - 2.0 * gain > to_beat {
                break;
            }
        }
        Ok(best)
    }

    /// Fits the network the other way too, and keeps friction only if it pays.
    fn with_or_without_friction(&mut self, best: Entrant) -> Result<Entrant, FitError> {
        if self.settings.friction.is_some()
            || self.monitor.stop.is_some()
            || self.is_over(&best) && !best.design.friction
        {
            return Ok(best);
        }
        let share = (30.0 * best.trial.iteration_cost / WORK).max(0.01);
        let other =
            self.attempt(Design { friction: !best.design.friction, ..best.design }, Some(&best), share)?;
        let [with, without] = if best.design.friction { [best, other] } else { [other, best] };
        Ok(if without.trial.score - with.trial.score > 2.0 * margin(&with) { with } else { without })
    }

    /// Trains a design with this share of all the work, from new weights or on from those of another network.
    fn attempt(&mut self, design: Design, from: Option<&Entrant>, share: f64) -> Result<Entrant, FitError> {
        let mut net = self
            .signature
            .network(design, self.settings.seed)
            .map_err(|error| FitError::Invalid(error.to_string()))?;
        let kept = from.map(|from| transfer::kept(&from.net, &net));
        let opening = Opening {
            continues: from.map(|from| from.trial.origin),
            work: Some(share * WORK * self.settings.effort()),
        };
        self.monitor.allot((share / self.left()).clamp(0.0, 1.0));
        let trial = on_steps(&net, self.data, |job| {
            run::trial(job, self.settings, opening, kept.as_deref(), self.monitor)
        })?;
        net.params_mut().copy_from_slice(&trial.theta);
        self.starts += if from.is_none() { trial.starts } else { 0 };
        if knob("trace", 0.0) > 0.0 {
            eprintln!(
                "{:6.1?} {:.2} {design:?} rms {:.2e} {:?} it {} core {} {:?}",
                self.monitor.began.elapsed(),
                self.monitor.spent_overall(),
                (trial.score / 2.0).exp(),
                trial.stop,
                self.monitor.iterations(),
                trial.origin == super::strategy::Origin::Core,
                trial.measured.as_ref().map(|m| (m.criterion, m.denoised.window))
            );
        }
        Ok(Entrant { design, net, trial, gain: None })
    }

    /// Takes in the held-out samples, and judges the map.
    fn finish(self, Entrant { mut net, trial, .. }: Entrant) -> Result<(DynNetwork, Report), FitError> {
        if self.monitor.iterations() == 0 {
            return Err(FitError::Untrained(self.monitor.stop.unwrap_or(trial.stop)));
        }
        let work = (10.0 * trial.iteration_cost).max(0.01 * WORK);
        self.monitor.allot(1.0);
        let (theta, report) = on_steps(&net, self.data, |job| match trial.measured {
            Some(measured) => conclude::measured(job, self.settings, measured, (trial.stop, 0), self.monitor),
            None => run::fit(
                job,
                self.settings,
                Opening { continues: Some(trial.origin), work: Some(work) },
                self.monitor,
            ),
        })?;
        net.params_mut().copy_from_slice(&theta);
        let initial_error = report.history[0].training_error;
        Ok((net, Report { starts: self.starts, initial_error, improved: true, ..report }))
    }
}

/// The fall of the score that pays for a larger network. That of measured data has its price included.
fn margin(entrant: &Entrant) -> f64 {
    if entrant.trial.measured.is_some() { 0.0 } else { knob("margin", 2.0).ln() }
}

fn on_steps<R>(
    net: &DynNetwork,
    data: &Dataset,
    work: impl FnOnce(&Job<'_>) -> Result<R, FitError>,
) -> Result<R, FitError> {
    Job::on_steps(
        Step { model: &*AsModel::<f64, 0, 0, _>::model(net), stages: &[Stage::Network] },
        data,
        work,
    )
}
