//! Checks a fit's inputs, and measures its data.

use super::error::FitError;
use super::measured;
use super::problem::{Cost, Problem, Split, Stage, Step, Steps, Task, WATCHED, Windings, singles};
use super::scaling::{self, Chart, Frame};
use super::settings::Settings;
use crate::Dataset;
use crate::model::{BlockUse, Model, Precision};
use crate::numerics::neighbours::Embedding;
use crate::numerics::statistics::{mean, quantile};

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub model: &'a dyn Model,
    pub problem: &'a dyn Problem,
    pub data: &'a Dataset,
    /// `None` if the residuals are the user's own, and not errors of states.
    pub step: Option<Step<'a>>,
    /// The rows on either side that the estimates of missing momenta were taken over.
    pub reach: usize,
}

impl Job<'_> {
    /// Checks that the network suits the data, and lends `work` the job of fitting its steps.
    pub fn on_steps<R>(
        step: Step<'_>,
        data: &Dataset,
        work: impl FnOnce(&Job<'_>) -> Result<R, FitError>,
    ) -> Result<R, FitError> {
        let (model, invalid) = (step.model, |message: String| Err(FitError::Invalid(message)));
        if !step.stages.iter().any(|stage| matches!(stage, Stage::Network)) {
            return invalid("the composition lacks the network; add `.network()` to it".into());
        }
        let layout = model.layout();
        let sizes =
            [("N", model.planes(), data.planes()), ("K", layout.parameters.len(), data.parameter_count())];
        if let Some((size, own, given)) = sizes.into_iter().find(|(_, own, given)| own != given) {
            let what = if size == "N" { "planes" } else { "family parameters" };
            return invalid(format!("the network has {size} = {own} {what}, but the data have {given}"));
        }
        let angles = Vec::from_iter(layout.angle_indices());
        let undeclared = |&&i: &&usize| !angles.contains(&i) && Windings::leaps(data, i);
        if let Some(&position) = data.origin().angles().iter().find(undeclared) {
            return Err(FitError::UndeclaredAngle(position));
        }
        let guessed = (!data.origin().unmeasured().is_empty()).then(|| measured::guessed(step, data));
        let (data, reach) = guessed.as_ref().map_or((data, 0), |(data, reach)| (data, *reach));
        work(&Job { model, problem: &Steps::new(data, step), data, step: Some(step), reach })
    }
}

pub struct Setup {
    /// For each weight, whether it is frozen.
    pub frozen: Vec<bool>,
    /// The coordinates of new starts, but for the named constants' scales.
    pub chart: Chart,
    /// With a mean of 1.
    sample_weights: Option<Vec<f64>>,
    component_weights: Option<Vec<f64>>,
    split: Split,
    frame: Frame,
    embedding: Embedding,
    cost: Cost,
}

impl Setup {
    pub fn new(job: &Job<'_>, settings: &Settings, given: &[f64]) -> Result<Self, FitError> {
        let (model, data, width) = (job.model, job.data, job.problem.width());
        settings.check(data.len(), width)?;
        let (layout, frozen) = (model.layout(), frozen(model, &settings.frozen, given.len())?);
        let sample_weights = settings.sample_weights.as_deref().map(mean_one);
        let split = Split::new(data, |i| sample_weights.as_ref().is_none_or(|weights| weights[i] > 0.0));
        let (some, angles) = (split.sample(4 * WATCHED), Vec::from_iter(layout.angle_indices()));
        let frame = Frame::new(data, &some, &angles, model.precision().epsilon());
        if !frame.units.iter().all(|unit| (unit * unit).is_normal()) {
            return Err(FitError::Invalid(
                "the data's squares leave the range of f64; change their units".into(),
            ));
        }
        let blocks = blocks(model, data, &some);
        let chart = scaling::chart(&layout, &blocks, &frame, given, &frozen);
        if chart.len() == 0 {
            return Err(FitError::NothingToTrain);
        }
        let cost = Cost::new(&layout, &blocks, chart.len(), split.len(), width);
        let is_alone =
            job.step.is_some_and(|step| step.stages.len() == 1) && model.precision() == Precision::Double;
        let cost = if is_alone { cost.of_network_alone() } else { cost };
        let component_weights =
            settings.component_weights.clone().or(job.step.is_none().then(|| vec![1.0; width]));
        let embedding = Embedding::new(data, &some, &angles);
        Ok(Self { frozen, chart, sample_weights, component_weights, split, frame, embedding, cost })
    }

    pub fn task<'a>(&'a self, job: &Job<'a>, settings: &Settings, given: &[f64]) -> Task<'a> {
        let (units, spreads) = if job.step.is_none() {
            let units = vec![residual_unit(job.problem, given, &self.split.sample(256)); self.cost.width];
            (units.clone(), units)
        } else {
            (
                self.frame.units.clone(),
                self.frame.components.iter().map(|component| component.spread).collect(),
            )
        };
        Task {
            problem: job.problem,
            data: job.data,
            step: job.step,
            embedding: &self.embedding,
            split: &self.split,
            trials: self.split.trials(),
            cost: self.cost,
            units,
            spreads,
            sample_weights: self.sample_weights.as_deref(),
            component_weights: self.component_weights.as_deref(),
            tolerance: settings.relative_tolerance.unwrap_or(1e-3),
            rounding: 4.0 * job.model.precision().epsilon(),
        }
    }
}

fn frozen(model: &dyn Model, names: &[String], weights: usize) -> Result<Vec<bool>, FitError> {
    let (layout, mut frozen) = (model.layout(), vec![false; weights]);
    for name in names {
        layout.freeze([name.as_str()], |weights| frozen[weights].fill(true)).map_err(|_| {
            let mut known: Vec<_> =
                layout.tensors().map(|tensor| format!("`{}`", tensor.field.name)).collect();
            known.dedup();
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            FitError::UnknownName { name: name.clone(), known }
        })?;
    }
    Ok(frozen)
}

/// The blocks, with the size of their factors on `some` samples.
fn blocks(model: &dyn Model, data: &Dataset, some: &[usize]) -> Vec<BlockUse> {
    let some = &some[..some.len().min(if data.parameter_count() == 0 { 1 } else { 32 })];
    let at: Vec<_> = some.iter().map(|&sample| model.blocks(data.parameters(sample))).collect();
    let size = |place: usize| quantile(at.iter().map(|blocks| blocks[place].factor.abs()), 0.6);
    at[0].iter().enumerate().map(|(place, block)| BlockUse { factor: size(place), ..block.clone() }).collect()
}

/// A user's residuals come with no unit, so they take that of their values at the start.
fn residual_unit(problem: &dyn Problem, given: &[f64], some: &[usize]) -> f64 {
    let mut residuals = vec![0.0; some.len() * problem.width()];
    problem.residuals(given, &singles(some), &mut residuals);
    let squares = residuals.chunks_exact(problem.width()).map(|r| mean(r.iter().map(|r| r * r)));
    Some(quantile(squares, 0.7).sqrt()).filter(|size| size.is_normal()).unwrap_or(1.0)
}

fn mean_one(weights: &[f64]) -> Vec<f64> {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    let mean = mean(weights.iter().map(|weight| weight / largest));
    weights.iter().map(|weight| weight / largest / mean).collect()
}
