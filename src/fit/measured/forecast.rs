//! The motion after the last measurement, with its uncertainty.

use faer::Mat;

use super::estimate::{Estimate, Experiment};
use super::orbits::{differentiate, follow};
use super::windows::Window;
use crate::fit::problem::Batch;
use crate::numerics::circle;
use crate::numerics::linear::{Cholesky, RowMajor, square};
use crate::numerics::statistics::{evenly, mean};

/// The number of forecasts within the data, by which the map's misfit is measured.
const HINDCASTS: usize = 32;
/// A forecast that has lost the motion is off by about this many spreads.
const LOST: f64 = 2.0;

/// Where the last trajectory goes after its last row. In a family it keeps that row's parameters.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Forecast {
    /// The state at the last row without its noise, and then after each step: 2N numbers each.
    pub states: Vec<f64>,
    /// The standard error of each of those numbers. It covers the noise, through the weights and the last state, and is
    /// at least the error that such forecasts make within the data.
    pub errors: Vec<f64>,
}

impl Experiment<'_> {
    /// `states` are those of every row, and `curvature` is the inverse of the weights' covariance.
    pub fn forecast(
        &self,
        estimate: &Estimate,
        states: &[f64],
        curvature: Option<&Cholesky>,
        steps: usize,
    ) -> Option<Forecast> {
        let (records, width, theta) = (self.records, self.records.width, &self.chart.theta(&estimate.x));
        let last = estimate
            .windows
            .last()
            .filter(|window| records.motion_of(window.rows.start).end == records.len())?;
        let (map, known, held) = (
            self.step.at(theta),
            records.len() - last.rows.start,
            records.parameters(records.len() - 1..records.len()),
        );
        let mut orbit = states[last.rows.start * width..].to_vec();
        for _ in 0..steps {
            let end = orbit.len();
            orbit.extend_from_within(end - width..);
            map.apply(&mut orbit[end..], held);
        }
        let parameters = [records.parameters(last.rows.start..records.len()), &held.repeat(steps)].concat();

        let (shooting, start) = self.shooting(std::slice::from_ref(last), &estimate.scales);
        let (fitted, mut jacobian) = (shooting.orbits(theta, start), RowMajor::default());
        let chart = curvature.map(|_| (self.chart, &mut jacobian));
        let window = shooting.tangents(theta, &fitted, shooting.factors(&fitted), chart).windows.remove(0);
        let (tangent, columns) = (self.chart.tangent(theta), jacobian.columns);
        let (mut variances, mut gradients) = (Vec::new(), Mat::zeros(columns, (steps + 1) * width));
        let (sizes, all) = ((width, theta.len(), columns > 0), 0..known + steps);
        differentiate(
            &*self.step.at(theta),
            sizes,
            std::slice::from_ref(&all),
            (&orbit, &parameters),
            |at| {
                let rows = at.by_start.chunks_exact(width).zip(at.by_weight.chunks_exact(theta.len()));
                for (by_start, by_weight) in rows.filter(|_| at.row + 1 >= known) {
                    let gradient = gradients.col_as_slice_mut(variances.len());
                    tangent.pull(&mut by_weight.to_vec(), 1.0, gradient);
                    variances.push(window.propagate(by_start, gradient));
                }
            },
        );
        if let Some(whitened) = curvature.map(|curvature| curvature.lower_solve(gradients)) {
            variances
                .iter_mut()
                .enumerate()
                .for_each(|(i, variance)| *variance += square(whitened.col_as_slice(i)));
        }
        let misfit = self.hindcast(theta, &estimate.windows, states, steps);
        let error = |(i, variance): (usize, &f64)| {
            variance.sqrt().min(LOST * self.task.spreads[i % width]).max(misfit[i])
        };
        Some(Forecast {
            states: orbit.split_off((known - 1) * width),
            errors: variances.iter().enumerate().map(error).collect(),
        })
    }

    /// For each lead and component, the rms error of forecasts from the ends of windows into later ones. It never falls, and
    /// past the data's reach it grows in proportion.
    fn hindcast(&self, theta: &[f64], windows: &[Window], states: &[f64], steps: usize) -> Vec<f64> {
        let (records, width) = (self.records, self.records.width);
        let followed = windows
            .windows(2)
            .filter(|pair| records.motion_of(pair[0].rows.start).contains(&pair[1].rows.start));
        let ends = Vec::from_iter(followed.map(|pair| pair[0].rows.end - 1));
        let span = |i: usize| ends[i]..records.motion_of(ends[i]).end.min(ends[i] + steps + 1);
        let batch = Batch::new(evenly(ends.len(), HINDCASTS).map(span).collect());
        let starts = Vec::from_iter(
            batch.spans.iter().flat_map(|span| &states[span.start * width..][..width]).copied(),
        );
        let mut squares = vec![Vec::new(); (steps + 1) * width];
        for ((row, lead), state) in
            batch.steps().zip(follow(self.step, theta, records, &batch, &starts).chunks_exact(width))
        {
            for (c, x) in state.iter().enumerate() {
                let error = x - states[row * width + c];
                let error =
                    if self.task.embedding.angles.contains(&c) { circle::shortest(error) } else { error };
                squares[lead * width + c].push(error.abs().min(LOST * self.task.spreads[c]).powi(2));
            }
        }
        let mut errors = vec![0.0; squares.len()];
        for i in width..errors.len() {
            let (before, lead): (f64, _) = (errors[i - width], (i / width) as f64);
            let grown = (before * (lead + 1.0) / lead).min(LOST * self.task.spreads[i % width]);
            errors[i] = if squares[i].is_empty() {
                grown
            } else {
                mean(squares[i].iter().copied()).sqrt().max(before)
            };
        }
        errors
    }
}
