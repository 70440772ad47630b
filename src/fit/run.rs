//! A fit from beginning to end, free of type parameters.

use std::time::Instant;

use symplecto_runtime::layout::{Layout, Placed, Role};

use super::candidate::Candidate;
use super::constants;
use super::cost::Cost;
use super::error::FitError;
use super::frame::Frame;
use super::horizon;
use super::linear::square;
use super::monitor::{Callback, Monitor};
use super::objective::Objective;
use super::problem::{Problem, singles};
use super::region::Region;
use super::report::{Constant, Method, Report, Uncertainty};
use super::samples::Samples;
use super::scaling::{self, Use};
use super::search::search;
use super::settings::Settings;
use super::split::{Split, WATCHED};
use super::starts::Starts;
use super::task::{Task, geometric_mean};
use super::uncertainty;
use crate::verdict::{self, Shape};

/// What the fit needs to know of a network's type.
pub struct Description {
    pub layout: Layout<'static>,
    pub epsilon: f64,
    /// The blocks in order, with their factors at these parameters of the family.
    pub blocks: fn(&[f64]) -> Vec<Use>,
    /// Rounds to the network's precision.
    pub round: fn(f64) -> f64,
}

pub struct Job<'a> {
    pub network: &'a Description,
    pub given: &'a [f64],
    pub problem: &'a dyn Problem,
    pub samples: &'a Samples,
    /// Whether the residuals are the user's own, and not errors of states.
    pub own_residuals: bool,
    pub began: Instant,
}

/// Gives the fitted weights and the report.
pub fn run(
    job: &Job<'_>,
    settings: &Settings,
    callback: Option<&mut Callback<'_>>,
) -> Result<(Vec<f64>, Report), FitError> {
    settings.check(job.samples.len(), job.problem.width())?;
    let Some(threads) = settings.threads else { return job.fit(settings, callback) };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| FitError::Threads(error.to_string()))?.install(|| job.fit(settings, callback))
}

impl Job<'_> {
    fn fit(
        &self,
        settings: &Settings,
        callback: Option<&mut Callback<'_>>,
    ) -> Result<(Vec<f64>, Report), FitError> {
        let (samples, width) = (self.samples, self.problem.width());
        let frozen = self.frozen(&settings.frozen)?;
        let sample_weights = settings.sample_weights.as_deref().map(mean_one);
        let split = Split::new(samples, |i| sample_weights.as_ref().is_none_or(|weights| weights[i] > 0.0));
        let all = split.rejoined();
        let some = &all.training[..all.training.len().min(4 * WATCHED)];
        let frame = Frame::new(samples, some, self.network.epsilon);
        if !frame.units.iter().all(|unit| (unit * unit).is_normal()) {
            return Err(FitError::Invalid(
                "the data's squares leave the range of f64; change their units".into(),
            ));
        }
        let uses = self.uses(some);
        let mut chart = scaling::chart(&self.network.layout, &uses, &frame, self.given, &frozen);
        if chart.len() == 0 {
            return Err(FitError::NothingToTrain);
        }

        let equal = vec![1.0; width];
        let task = |split| Task {
            problem: self.problem,
            samples,
            frame: &frame,
            split,
            cost: Cost::new(&self.network.layout, &uses, chart.len(), all.training.len(), width),
            units: if self.own_residuals { self.residual_units(some) } else { frame.units.clone() },
            sample_weights: sample_weights.as_deref(),
            component_weights: settings.component_weights.as_deref().or(self.own_residuals.then_some(&equal)),
            rounding: 4.0 * self.network.epsilon,
        };
        let (task, whole) = (task(&split), task(&all));
        let mut continued = chart.clone();
        constants::scale(&mut continued, &task, self.given);
        constants::find_magnitudes(&mut chart, &task, self.given);
        let blank = chart.theta(&vec![0.0; chart.len()]);
        constants::scale(&mut chart, &task, &blank);
        let x = continued.pass_through(self.given);

        let verdict = (!self.own_residuals).then(|| examine(samples, sample_weights.as_deref()));
        let region = Region::new(samples, &all.training, &frame);
        let initial_error = whole.mse(&whole.errors(self.given, &all.training));

        let mut monitor = Monitor::new(settings.limits, callback.map(|callback| callback as _), self.began);
        let starts = Starts::new(&chart, &continued, &x, self.given);
        let outcome = search([&task, &whole], starts, &mut monitor, settings.effort.unwrap_or(1.0));
        let winner = &outcome.winner;
        let round = |x: &[f64]| -> Vec<f64> {
            let kept = winner.chart.theta(x).into_iter().zip(self.given).zip(&frozen);
            kept.map(|((new, &old), &frozen)| if frozen { old } else { (self.network.round)(new) }).collect()
        };
        let (fitted, validated) = (round(&winner.best.x), round(&outcome.validated.x));
        let error = whole.mse(&whole.errors(&fitted, &all.training));
        let is_better = match whole.trials() {
            trials if trials.is_empty() => error < initial_error,
            trials => {
                let score = |theta: &[f64]| {
                    let one_step = whole.relative(&whole.watch(theta, some));
                    geometric_mean(
                        trials.iter().map(|spans| whole.final_error(theta, spans)).chain([one_step]),
                    )
                };
                score(&fitted) < score(self.given)
            }
        };
        let improved =
            is_better && fitted.iter().all(|weight| weight.is_finite()) && monitor.history.len() > 1;
        if !improved && !initial_error.is_finite() && monitor.stop.is_none() {
            return Err(FitError::NotFinite);
        }
        let (theta, validated) =
            if improved { (fitted, &validated[..]) } else { (self.given.to_vec(), self.given) };

        let report = Report {
            stop: outcome.stop,
            method: if task.cost.has_curvature { Method::LevenbergMarquardt } else { Method::Lbfgs },
            iterations: monitor.history.len() - 1,
            starts: outcome.starts,
            initial_error,
            training_error: if improved { error } else { initial_error },
            validation_error: (!split.validation.is_empty())
                .then(|| task.mse(&task.errors(validated, &split.validation))),
            improved,
            history: std::mem::take(&mut monitor.history),
            region,
            rollouts: horizon::measure(&task, validated),
            constants: self.constants(&whole, winner, &theta),
            verdict,
            elapsed: self.began.elapsed(),
        };
        Ok((theta, report))
    }

    /// For each weight, whether one of these names covers it.
    fn frozen(&self, names: &[String]) -> Result<Vec<bool>, FitError> {
        let (layout, mut frozen) = (&self.network.layout, vec![false; self.given.len()]);
        for name in names {
            let mut named = layout.tensors().filter(|tensor| tensor.is_named(name)).peekable();
            if named.peek().is_none() {
                let mut known: Vec<_> =
                    layout.tensors().map(|tensor| format!("`{}`", tensor.field.name)).collect();
                known.dedup();
                let known = if known.is_empty() { "none".into() } else { known.join(", ") };
                return Err(FitError::UnknownName { name: name.clone(), known });
            }
            named.for_each(|tensor| frozen[tensor.range()].fill(true));
        }
        Ok(frozen)
    }

    /// The blocks, with the size of their factors on `some` samples.
    fn uses(&self, some: &[usize]) -> Vec<Use> {
        let some = &some[..some.len().min(if self.samples.parameters == 0 { 1 } else { 32 })];
        let mut uses = (self.network.blocks)(self.samples.family(some[0]));
        uses.iter_mut().for_each(|block| block.factor = 0.0);
        for &sample in some {
            for (block, at) in uses.iter_mut().zip((self.network.blocks)(self.samples.family(sample))) {
                block.factor = block.factor.hypot(at.factor / (some.len() as f64).sqrt());
            }
        }
        uses
    }

    /// A user's residuals come with no units, so they take those of their values at the start.
    fn residual_units(&self, some: &[usize]) -> Vec<f64> {
        let some = &some[..some.len().min(256)];
        let mut residuals = vec![0.0; some.len() * self.problem.width()];
        self.problem.residuals(self.given, &singles(some), &mut residuals);
        let size = (square(&residuals) / residuals.len() as f64).sqrt();
        vec![if size.is_normal() { size } else { 1.0 }; self.problem.width()]
    }

    fn constants(&self, task: &Task<'_>, winner: &Candidate<'_>, theta: &[f64]) -> Vec<Constant> {
        let tensors = self.network.layout.tensors();
        let tensors: Vec<_> = tensors.filter(|t| matches!(t.role, Role::Constant(_) | Role::Rate)).collect();
        let mut chart = winner.chart.clone();
        let x = chart.pass_through(theta);
        let axis = |weight: usize| chart.axes.iter().position(|axis| axis.weight == weight);
        let axes: Vec<usize> = tensors.iter().filter_map(|tensor| axis(tensor.offset)).collect();
        let objective = Objective { chart: &chart, ..winner.objective(task) };
        let mut estimates = uncertainty::estimate(task, objective, &x, &axes).into_iter();
        let constant = |tensor: &Placed| Constant {
            name: tensor.name().to_string(),
            value: theta[tensor.offset],
            uncertainty: axis(tensor.offset).and_then(|_| estimates.next()).unwrap_or(Uncertainty::Frozen),
        };
        tensors.iter().map(constant).collect()
    }
}

fn mean_one(weights: &[f64]) -> Vec<f64> {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    let mean = weights.iter().map(|weight| weight / largest).sum::<f64>() / weights.len() as f64;
    weights.iter().map(|weight| weight / largest / mean).collect()
}

fn examine(samples: &Samples, weights: Option<&[f64]>) -> verdict::Verdict {
    let counted: Vec<usize> = (0..samples.len()).filter(|&i| weights.is_none_or(|w| w[i] > 0.0)).collect();
    let (planes, parameters) = (samples.width / 2, samples.parameters);
    let shape = Shape { pairs: counted.len(), planes, parameters, angles: &samples.angles };
    verdict::examine(shape, &|i, row| row.copy_from_slice(samples.row(counted[i])))
}
