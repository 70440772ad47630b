//! The weights, the first states and the noise that best explain one set of windows.

use super::records::Records;
use super::shooting::{Orbits, Projected, Shooting, Tangents};
use super::windows::Window;
use crate::fit::problem::{Batch, Step, Task};
use crate::fit::scaling::Chart;
use crate::fit::solve::{Marquardt, Objective, Prior, RobustLoss, Solver};
use crate::fit::strategy::{Monitor, Tuning, prior_strength};
use crate::numerics::linear::square;
use crate::numerics::statistics::{NORMAL_MEDIAN, evenly, mean, quantile};

/// A residual beyond this many standard deviations is no part of the noise.
pub const OUTLYING: f64 = 5.0;
/// No component's noise counts as less than this share of the largest, in their units.
const QUIETEST: f64 = 1e-3;
/// Iterations between estimates of the noise and the prior.
const PERIOD: usize = 4;

/// What all estimates of one fit share.
pub struct Experiment<'a> {
    pub task: &'a Task<'a>,
    pub tuning: &'a Tuning,
    pub step: Step<'a>,
    pub chart: &'a Chart,
    pub records: &'a Records,
    /// Whether each component was measured.
    pub measured: Vec<bool>,
}

#[derive(Clone)]
pub struct Estimate {
    pub x: Vec<f64>,
    pub prior: Prior,
    pub windows: Vec<Window>,
    /// One over the standard deviation of each component's residuals, or 0 if it was not measured.
    pub scales: Vec<f64>,
    /// The number of the weights' directions that the data determine.
    pub determined: f64,
}

impl Experiment<'_> {
    pub fn shooting<'s>(&'s self, windows: &[Window], scales: &'s [f64]) -> (Shooting<'s>, Vec<f64>) {
        let scale =
            self.tuning.loss_width.powi(2) * scales.iter().filter(|&&scale| scale > 0.0).count() as f64;
        let shooting = Shooting {
            step: self.step,
            records: self.records,
            angles: &self.task.embedding.angles,
            windows: Batch::new(windows.iter().map(|window| window.rows.clone()).collect()),
            scales,
            loss: RobustLoss::new(scale, 1e4 * scale),
        };
        (shooting, windows.iter().flat_map(|window| &window.start).copied().collect())
    }

    /// Finds the first states for the weights as they are, and the noise that they leave.
    pub fn settle(&self, estimate: &mut Estimate) {
        let (shooting, starts) = self.shooting(&estimate.windows, &estimate.scales);
        let (orbits, tangents) = shooting.settle(&self.chart.theta(&estimate.x), starts);
        estimate.scales = self.scales(&shooting, &orbits, &tangents, estimate.determined);
        store(&mut estimate.windows, &orbits);
    }

    /// The restricted maximum likelihood estimate of the noise: a residual of leverage h has the variance σ² (1 − h).
    fn scales(
        &self,
        shooting: &Shooting<'_>,
        orbits: &Orbits,
        tangents: &Tangents,
        determined: f64,
    ) -> Vec<f64> {
        let (width, units) = (self.records.width, &self.task.units);
        let mut samples = vec![Vec::new(); width];
        let mut leverages = tangents.windows.iter().flat_map(|window| window.leverages());
        for (row, residuals) in shooting.rows().zip(orbits.residuals.chunks_exact(width)) {
            for ((c, scale), leverage) in shooting.scales_at(row).enumerate().zip(&mut leverages) {
                let square = self.records.weights[row] * (residuals[c] / scale).powi(2);
                samples[c].extend((scale > 0.0 && leverage < 0.999).then_some((square, 1.0 - leverage)));
            }
        }
        let freedom: f64 = samples.iter().flatten().map(|sample| sample.1).sum();
        let deviation = |c: usize| {
            // A coarse sensor's residuals can be 0 more often than not, so the bulk is wider than the median's.
            let bulk = |share: f64| quantile(samples[c].iter().map(|(square, left)| square / left), share);
            let most = OUTLYING.powi(2) * (bulk(0.5) / NORMAL_MEDIAN.powi(2)).max(bulk(0.75));
            let inliers = samples[c].iter().filter(|(square, left)| square / left <= most);
            let variance =
                mean(inliers.clone().map(|sample| sample.0)) / mean(inliers.map(|sample| sample.1));
            (variance * freedom / (freedom - determined).max(0.1 * freedom)).sqrt() / units[c]
        };
        let relative = Vec::from_iter((0..width).map(deviation));
        let least = (QUIETEST * relative.iter().copied().fold(0.0, f64::max)).max(self.task.rounding);
        (0..width).map(|c| f64::from(self.measured[c]) / (relative[c].max(least) * units[c])).collect()
    }

    /// As many windows, spread over the records, as the Jacobian has room for.
    pub fn affordable(&self, windows: &[Window]) -> Vec<Window> {
        let rows: usize = windows.iter().map(|window| window.rows.len()).sum();
        let share = (self.task.cost.room() as f64 / rows as f64).min(1.0);
        evenly(windows.len(), ((share * windows.len() as f64) as usize).max(1))
            .map(|i| windows[i].clone())
            .collect()
    }

    /// Trains the weights along with the first states, until an iteration gains less than `enough` in χ², or the share
    /// `end` of the fit is over.
    pub fn train(&self, estimate: &mut Estimate, monitor: &mut Monitor<'_>, enough: f64, end: f64) {
        let mut solver = Marquardt::with_damping(self.tuning.corrections, 1.0);
        let mut some = self.affordable(&estimate.windows);
        let (mut goes_on, mut idle) = (self.task.cost.has_curvature, 0);
        while goes_on && monitor.stop.is_none() && monitor.spent() < end {
            let (shooting, starts) = self.shooting(&some, &estimate.scales);
            let orbits = shooting.orbits(&self.chart.theta(&estimate.x), starts);
            let problem = &Projected::new(&shooting, self.chart, &estimate.x, orbits);
            let weights = &Vec::from_iter(shooting.rows().map(|row| self.records.weights[row]));
            let objective = Objective {
                problem,
                weights,
                loss: shooting.loss,
                prior: &estimate.prior,
                curvature_samples: weights.len(),
                pulls_back: false,
            };
            let mut value = objective.value(&estimate.x, &problem.orbits(&estimate.x).residuals);
            for _ in 0..PERIOD {
                let iteration = solver.iterate(&objective, &mut estimate.x);
                let before =
                    std::mem::replace(&mut value, objective.value(&estimate.x, &iteration.residuals));
                monitor.record_errors(
                    self.mse(&shooting, &iteration.residuals),
                    None,
                    self.task.cost.of_windows(&iteration, &shooting.windows),
                );
                idle = if before - value > enough * (value / weights.len() as f64).max(1.0) {
                    0
                } else {
                    idle + 1
                };
                goes_on = iteration.moved && idle < if self.chart.learns() { PERIOD } else { 1 };
                if !goes_on || monitor.stop.is_some() {
                    break;
                }
            }
            let orbits = problem.orbits(&estimate.x);
            let tangents =
                shooting.tangents(&self.chart.theta(&estimate.x), &orbits, shooting.factors(&orbits), None);
            estimate.determined = solver.determined().unwrap_or(estimate.determined);
            let scales = self.scales(&shooting, &orbits, &tangents, estimate.determined);
            if self.tuning.prior && self.chart.learns() {
                // In units of the new noise, the misfit is its degrees of freedom.
                let (rows, deviation) = (
                    (weights.len() * self.records.width) as f64,
                    square(&estimate.prior.deviation(&estimate.x)),
                );
                estimate.prior.alpha =
                    prior_strength(rows - estimate.determined, rows, deviation, Some(estimate.determined));
            }
            store(&mut some, &orbits);
            estimate.scales = scales;
        }
        if some.len() == estimate.windows.len() {
            estimate.windows = some;
        } else {
            self.settle(estimate);
        }
    }

    /// The mean squared residual of what was measured, in the data's units and without outliers.
    fn mse(&self, shooting: &Shooting<'_>, residuals: &[f64]) -> f64 {
        let scales = shooting.rows().flat_map(|row| shooting.scales_at(row));
        let counted = residuals
            .iter()
            .zip(scales)
            .filter(|(r, scale)| *scale > 0.0 && shooting.loss.weight(**r * **r) > 0.5);
        mean(counted.map(|(r, scale)| (r / scale).powi(2)))
    }
}

fn store(windows: &mut [Window], orbits: &Orbits) {
    let starts = orbits.starts.chunks_exact(orbits.starts.len() / windows.len());
    windows.iter_mut().zip(starts).for_each(|(window, start)| window.start.copy_from_slice(start));
}
