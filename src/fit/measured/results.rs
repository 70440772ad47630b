//! What a fit to measured data gives: the weights, their errors, and the states without their noise.

use std::ops::Range;

use super::estimate::{Estimate, Experiment};
use super::forecast::Forecast;
use super::{orbits, windows};
use crate::Dataset;
use crate::fit::assess::uncertainty::{self, Constant, Influences};
use crate::fit::problem::Batch;
use crate::numerics::circle;
use crate::numerics::linear::{Cholesky, Gram, RowMajor};
use crate::numerics::statistics::{mean, quantile};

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

#[derive(Clone)]
#[cfg_attr(
    not(feature = "dynamic"),
    expect(dead_code, reason = "only the choice of a network compares fits")
)]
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

impl Experiment<'_> {
    /// The state at every row, or NaN before a motion's first window.
    pub fn states(&self, estimate: &Estimate) -> Vec<f64> {
        let (records, width, theta) = (self.records, self.records.width, self.chart.theta(&estimate.x));
        let covering = Batch::new(windows::covering(records, &estimate.windows));
        let starts = Vec::from_iter(estimate.windows.iter().flat_map(|window| &window.start).copied());
        let mut states = vec![f64::NAN; records.values.len()];
        for ((row, _), state) in covering
            .steps()
            .zip(orbits::follow(self.step, &theta, records, &covering, &starts).chunks_exact(width))
        {
            states[row * width..][..width].copy_from_slice(state);
        }
        states
    }

    /// `estimate` has the windows that the noise explains, and `trained` those that gave the weights.
    pub fn results(
        &self,
        estimate: &Estimate,
        trained: &Estimate,
        explains_noise: bool,
        forecast: Option<usize>,
    ) -> Measured {
        let (records, data, width, theta) =
            (self.records, self.task.data, self.records.width, self.chart.theta(&trained.x));
        let mut states = self.states(estimate);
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
                *x = near + circle::shortest(*x - near);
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
        let cut = |place: Range<usize>| {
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
    fn rows_of(&self, steps: Range<usize>) -> impl Iterator<Item = Option<usize>> {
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
