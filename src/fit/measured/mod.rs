//! Fits to measured data, whose true states are unknown: multiple shooting.
//!
//! The records are cut into windows, each with an unknown first state and residuals on whatever was measured. That covers
//! noise without bias, gaps, missing values and positions alone. A noisy pair is a window of two rows.

mod detect;
mod elimination;
mod estimate;
mod forecast;
mod growth;
mod momenta;
mod orbits;
mod records;
mod shooting;
mod windows;

pub use forecast::Forecast;
pub use momenta::guessed;

use super::assess::uncertainty::{self, Constant, Influences};
use super::problem::{Batch, Measure, Step, Task};
use super::scaling::{Chart, Draw};
use super::solve::Prior;
use super::strategy::{Monitor, Tuning};
use crate::Dataset;
use crate::numerics::linear::{Cholesky, Gram, RowMajor};
use crate::numerics::statistics::{mean, quantile};
use estimate::{Estimate, Experiment};
use records::Records;

/// Less relative noise than this is left to plain least squares: on pairs with learned potentials, and otherwise.
const NEGLIGIBLE: [f64; 2] = [2e-4, 1e-8];
/// Windows of positions alone begin with this many rows, for each row on either side that a velocity was taken over.
const FIRST_ROWS: usize = 8;
/// The gain in χ² of an iteration that ends the training: a tenth of a standard error, squared.
const CONVERGED: f64 = 0.01;
/// The most rows whose residuals count as one independent sample, for the standard errors.
const SAMPLE_ROWS: usize = 16;

/// Measured data without their noise.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Denoised {
    /// The true states as the fit estimates them, with 2N numbers each: for pairs their inputs, and for trajectories every
    /// row, those in gaps too. Trajectories from memory keep the layout in which they were given. It is NaN where there is no
    /// estimate, as after a loss.
    pub states: Vec<f64>,
    /// The standard deviation of each component's noise. It is NaN for one that was not measured.
    pub noise: Vec<f64>,
    /// The usual number of rows in the windows that trained the map.
    pub window: usize,
    /// For trajectories, where the last one goes.
    pub forecast: Option<Forecast>,
}

/// A map that plain least squares has found, and what the fit to measured data may do with it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub task: &'a Task<'a>,
    pub tuning: &'a Tuning,
    pub step: Step<'a>,
    pub chart: &'a Chart,
    pub x: &'a [f64],
    pub measure: &'a Measure,
    pub converged: bool,
    /// The rows on either side that the estimates of missing momenta were taken over.
    pub reach: usize,
    /// The steps to forecast, if not the default.
    pub forecast: Option<usize>,
}

#[derive(Clone)]
pub struct Measured {
    pub theta: Vec<f64>,
    pub constants: Vec<Constant>,
    pub denoised: Denoised,
    /// Where momenta were not measured: the data with the fit's.
    pub completed: Option<Dataset>,
    /// Schwarz's criterion for each measured number: the logarithm of the noise's relative variance, and a price for each unknown.
    pub criterion: f64,
    /// Whether the noise explains the residuals of windows that are as long as they can be.
    pub explains_noise: bool,
}

/// `None` if the data are complete, and their states show no noise.
pub fn fit(request: Request<'_>, monitor: &mut Monitor<'_>) -> Option<Measured> {
    let Request { task, tuning, step, chart, x, measure, .. } = request;
    let (data, width, theta) = (task.data, task.width(), chart.theta(x));
    let is_complete = data.origin().unmeasured().is_empty();
    let typical = quantile(measure.squares(&task.residuals(&theta, &task.split.sample(256))), 0.5);
    let negligible =
        NEGLIGIBLE[usize::from(!chart.learns() || !task.split.orbits.is_empty())].max(100.0 * task.rounding);
    let matters = monitor.stop.is_none()
        && task.component_weights.is_none()
        && 4.0 * typical > width as f64 * negligible.powi(2);
    if is_complete && !(matters && detect::is_noisy(task, measure, &theta, request.converged)) {
        return None;
    }

    let residuals = task.residuals(&theta, &Vec::from_iter(0..data.len()));
    let records = &Records::new(task, &Vec::from_iter(measure.squares(&residuals)));
    let is_measured = |c: usize| {
        let is_missing =
            c.checked_sub(width / 2).is_some_and(|plane| data.origin().unmeasured().contains(&plane));
        !is_missing && task.component_weights.is_none_or(|weights| weights[c] > 0.0)
    };
    let experiment =
        Experiment { task, tuning, step, chart, records, measured: (0..width).map(is_measured).collect() };
    let mut length = if is_complete { 2 } else { FIRST_ROWS * request.reach };
    let noise = |c: usize| {
        quantile(residuals[c..].iter().step_by(width).map(|r| r.abs()), 0.7)
            .max(task.rounding * task.units[c])
    };
    let centre = chart.axes.iter().zip(x).map(|(axis, &x)| (axis.draw != Draw::Given).then_some(x)).collect();
    let mut estimate = Estimate {
        x: x.to_vec(),
        prior: Prior { alpha: f64::from(chart.learns()), centre },
        windows: windows::first(records, length, if is_complete { 2 } else { 4 }),
        scales: (0..width).map(|c| f64::from(is_measured(c)) / noise(c)).collect(),
        determined: 0.0,
    };
    if estimate.windows.is_empty() {
        return None;
    }
    // The second time, the components have their weights.
    (0..2).for_each(|_| experiment.settle(&mut estimate));
    let are_pairs =
        2 * records.motions.iter().filter(|motion| motion.len() < 4).count() > records.motions.len();
    if is_complete && are_pairs && experiment.has_exact_inputs(&estimate) {
        return None;
    }
    let work = monitor.work;
    monitor.budget += work;
    if !is_complete {
        experiment.train(&mut estimate, monitor, 2.0, 0.2);
    }
    let explains_noise = experiment.grow(&mut estimate, &mut length, 0.0, monitor);
    if is_complete && !are_pairs && length == 2 {
        monitor.budget -= work;
        return None;
    }

    // Windows that the noise explains give the states. Longer ones, with some misfit, give the better weights for a forecast.
    let mut trained = estimate.clone();
    if !explains_noise {
        experiment.grow(&mut trained, &mut length, tuning.window_misfit, monitor);
    }
    experiment.train(&mut trained, monitor, CONVERGED, 1.0);
    if trained.windows.len() == estimate.windows.len() {
        estimate = trained.clone();
    } else {
        estimate.x.clone_from(&trained.x);
        experiment.settle(&mut estimate);
    }
    Some(experiment.results(&estimate, &trained, explains_noise, request.forecast))
}

impl Experiment<'_> {
    fn results(
        &self,
        estimate: &Estimate,
        trained: &Estimate,
        explains_noise: bool,
        forecast: Option<usize>,
    ) -> Measured {
        let (records, data, width, theta) =
            (self.records, self.task.data, self.records.width, self.chart.theta(&trained.x));
        let covering = Batch::new(windows::covering(records, &estimate.windows));
        let starts = Vec::from_iter(estimate.windows.iter().flat_map(|window| &window.start).copied());
        let mut states = vec![f64::NAN; records.values.len()];
        for ((row, _), state) in covering
            .steps()
            .zip(orbits::follow(self.step, &theta, records, &covering, &starts).chunks_exact(width))
        {
            states[row * width..][..width].copy_from_slice(state);
        }
        self.wrap(&mut states);

        let (influences, curvature) = self.linearise(trained).unzip();
        let constants = uncertainty::constants(self.chart, &theta, &self.step.model.layout(), || influences);
        let steps =
            forecast.unwrap_or(records.motions.last().map_or(0, |motion| (motion.len() / 2).min(1000)));
        let forecast = (data.trajectories().len() > 0)
            .then(|| self.forecast(estimate, &states, curvature.flatten().as_ref(), steps));

        let measured = || estimate.scales.iter().zip(&self.task.units).filter(|(scale, _)| **scale > 0.0);
        let numbers = (records.len() * measured().count()) as f64;
        let unknowns = trained.determined + (estimate.windows.len() * width) as f64;
        let denoised = Denoised {
            states: self.laid_out(&states),
            noise: estimate
                .scales
                .iter()
                .map(|&scale| if scale > 0.0 { scale.recip() } else { f64::NAN })
                .collect(),
            window: quantile(
                trained
                    .windows
                    .iter()
                    .flat_map(|window| window.rows.clone().map(|_| window.rows.len() as f64)),
                0.5,
            ) as usize,
            forecast: forecast.flatten(),
        };
        Measured {
            completed: (!data.origin().unmeasured().is_empty()).then(|| self.completed(&states)),
            // The noise is per degree of freedom, which has paid for each unknown once.
            criterion: mean(measured().map(|(scale, unit)| -2.0 * (scale * unit).ln()))
                + (numbers.ln() - 1.0) * unknowns / numbers,
            explains_noise,
            theta,
            constants,
            denoised,
        }
    }

    /// Puts each angle in the turn of the nearest earlier measurement.
    fn wrap(&self, states: &mut [f64]) {
        for &c in &self.task.embedding.angles {
            let mut near = 0.0;
            for (x, &value) in
                states[c..].iter_mut().zip(&self.records.values[c..]).step_by(self.records.width)
            {
                near = if value.is_finite() { value } else { near };
                *x = near + crate::numerics::circle::shortest(*x - near);
            }
        }
    }

    /// The residuals' influence on the weights, and the inverse of the weights' covariance.
    fn linearise(&self, estimate: &Estimate) -> Option<(Influences, Option<Cholesky>)> {
        if !self.task.cost.affords_curvature(usize::MAX) {
            return None;
        }
        let (some, width, theta) =
            (self.affordable(&estimate.windows), self.records.width, self.chart.theta(&estimate.x));
        let ((shooting, starts), mut jacobian) =
            (self.shooting(&some, &estimate.scales), RowMajor::default());
        let orbits = shooting.orbits(&theta, starts);
        let factors = shooting
            .tangents(&theta, &orbits, shooting.factors(&orbits), Some((self.chart, &mut jacobian)))
            .factors;
        let weighted = |(r, &factor): (&f64, &f64)| if factor == 0.0 { 0.0 } else { r * factor };
        let residuals = orbits
            .residuals
            .iter()
            .zip(factors.iter().flat_map(|f| std::iter::repeat_n(f, width)))
            .map(weighted)
            .collect();
        let cut = |place: std::ops::Range<usize>| {
            place
                .clone()
                .step_by(SAMPLE_ROWS)
                .map(move |first| first * width..place.end.min(first + SAMPLE_ROWS) * width)
        };
        let numbers =
            shooting.rows().flat_map(|row| shooting.scales_at(row)).filter(|&scale| scale > 0.0).count();
        let mut gram = Gram::default();
        gram.form(&jacobian, false);
        let prior = |i: usize| {
            estimate.prior.centre[i].map_or(0.0, |_| estimate.prior.alpha) + 10.0 * gram.least_shift()
        };
        let rows = numbers.saturating_sub(some.len() * width);
        let influences = Influences {
            jacobian,
            residuals,
            samples: shooting.places().flat_map(cut).collect(),
            rows,
            factor: 1.0,
        };
        Some((influences, gram.factor(prior)))
    }

    /// The rows of the records that each state of the data is, in order.
    fn rows_of(&self, steps: std::ops::Range<usize>) -> impl Iterator<Item = Option<usize>> {
        let rows = &self.records.rows;
        let after =
            move |i: usize| i.checked_sub(1).filter(|&i| i >= steps.start).and_then(|i| Some(rows[i]? + 1));
        (steps.start..=steps.end)
            .map(move |i| rows.get(i).copied().flatten().filter(|_| i < steps.end).or_else(|| after(i)))
    }

    /// See [`Denoised::states`].
    fn laid_out(&self, states: &[f64]) -> Vec<f64> {
        let (data, width, mut out) = (self.task.data, self.records.width, Vec::new());
        let push = |out: &mut Vec<f64>, row: Option<usize>| {
            out.extend((0..width).map(|c| row.map_or(f64::NAN, |row| states[row * width + c])))
        };
        if data.trajectories().len() == 0 {
            self.records.rows.iter().for_each(|&row| push(&mut out, row));
        }
        for (index, steps) in data.trajectories().enumerate() {
            data.places().get(index).inspect(|&&first| out.resize(first * width, f64::NAN));
            self.rows_of(steps.clone()).for_each(|row| push(&mut out, row));
            let bridged =
                self.records.rows[steps.end - 1].filter(|&row| self.records.motion_of(row).end > row + 2);
            let rows = data.gap_after(index).map_or(0, |gap| gap.states.len() / width);
            (0..rows).for_each(|k| push(&mut out, bridged.map(|row| row + 2 + k)));
        }
        data.places().last().inspect(|&&count| out.resize(count * width, f64::NAN));
        out
    }

    fn completed(&self, states: &[f64]) -> Dataset {
        let (mut data, width) = (self.task.data.clone(), self.records.width);
        let rows = self.task.data.trajectories().flat_map(|steps| self.rows_of(steps));
        for (state, row) in data.states_mut().chunks_exact_mut(width).zip(rows) {
            for c in self.task.data.origin().unmeasured().iter().map(|plane| width / 2 + plane) {
                state[c] =
                    row.map(|row| states[row * width + c]).filter(|p| p.is_finite()).unwrap_or(state[c]);
            }
        }
        data
    }
}
