//! Weighted residuals of chosen spans, as functions of the solver's coordinates, on all cores.

use std::ops::Range;

use rayon::prelude::*;

use super::chart::Chart;
use super::linear::{Rows, sum};
use super::problem::{Problem, Span, count};

/// Spans that advance together, which fills the vector lanes.
pub const LANES: usize = 16;
/// The most parts that a batch is cut into. Each holds a gradient.
const PARTS: usize = 64;
const GROUP: usize = 4;

/// Spans, cut into parts for the threads. The cuts depend on the spans alone.
#[derive(Clone, Default)]
pub struct Batch {
    pub spans: Vec<Span>,
    /// Each part's spans, and its samples as they are laid out.
    parts: Vec<(Range<usize>, Range<usize>)>,
}

impl Batch {
    pub fn new(spans: Vec<Span>) -> Self {
        let least = (count(&spans) / PARTS).max(128);
        let (mut parts, mut first, mut done, mut samples) = (Vec::new(), 0, 0, 0);
        for (end, span) in (1..).zip(&spans) {
            samples += span.len();
            // Long rollouts are few, and a vector of them is work enough for a thread.
            let lanes = if span.len() > 1 { LANES / 2 } else { LANES };
            if end == spans.len() || (samples - done >= least && (end - first) % lanes == 0) {
                parts.push((first..end, done..samples));
                (first, done) = (end, samples);
            }
        }
        Self { spans, parts }
    }

    pub fn samples(&self) -> usize {
        self.parts.last().map_or(0, |(_, samples)| samples.end)
    }

    /// Each sample and its step within its span, as they are laid out.
    pub fn steps(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.spans.iter().flat_map(|span| span.clone().zip(0..))
    }

    /// Gives each part its spans, its first sample's place and its share of `numbers`.
    fn share<'a>(
        &'a self,
        mut numbers: &'a mut [f64],
        per_sample: usize,
    ) -> Vec<(&'a [Span], usize, &'a mut [f64])> {
        let share = |(spans, samples): &(Range<usize>, Range<usize>)| {
            let numbers = numbers.split_off_mut(..samples.len() * per_sample).expect("room for every sample");
            (&self.spans[spans.clone()], samples.start, numbers)
        };
        self.parts.iter().map(share).collect()
    }

    /// The residuals, unweighted.
    pub fn residuals(&self, problem: &dyn Problem, theta: &[f64]) -> Vec<f64> {
        let mut residuals = vec![0.0; self.samples() * problem.width()];
        let parts = self.share(&mut residuals, problem.width()).into_par_iter();
        parts.for_each(|(spans, _, out)| problem.residuals(theta, spans, out));
        residuals
    }
}

/// r(x): the residuals of a batch, each times its weight.
#[derive(Clone, Copy)]
pub struct Objective<'a> {
    pub problem: &'a dyn Problem,
    pub chart: &'a Chart,
    pub batch: &'a Batch,
    pub weights: &'a [f64],
}

impl Objective<'_> {
    pub fn residuals(&self, x: &[f64]) -> Vec<f64> {
        let mut residuals = self.batch.residuals(self.problem, &self.chart.theta(x));
        for (r, &weight) in residuals.iter_mut().zip(self.weights) {
            *r = if weight == 0.0 { 0.0 } else { weight * *r };
        }
        residuals
    }

    /// J = ∂r/∂x.
    pub fn jacobian(&self, x: &[f64], rows: &mut Rows) {
        let theta = self.chart.theta(x);
        let tangent = self.chart.tangent(&theta);
        let (width, columns) = (self.problem.width(), x.len());
        rows.columns = columns;
        rows.numbers.resize(self.batch.samples() * width * columns, 0.0);
        self.batch.share(&mut rows.numbers, width * columns).into_par_iter().for_each(
            |(spans, first, out)| {
                let mut scratch = vec![0.0; theta.len()];
                self.problem.jacobian(&theta, spans, &mut |index, row| {
                    let (weight, out) =
                        (self.weights[first * width + index], &mut out[index * columns..][..columns]);
                    if weight == 0.0 {
                        return out.fill(0.0);
                    }
                    scratch.copy_from_slice(row);
                    tangent.pull(&mut scratch, weight, out);
                });
            },
        );
    }

    /// The diagonal of JᵀJ over the first few spans.
    pub fn column_squares(&self, x: &[f64], spans: usize) -> Vec<f64> {
        let theta = self.chart.theta(x);
        let (tangent, width) = (self.chart.tangent(&theta), self.problem.width());
        let spans = &self.batch.spans[..spans.min(self.batch.spans.len())];
        // Small groups, since each holds a row for each of its residuals.
        let parts = spans.par_chunks(GROUP).enumerate().map(|(group, some)| {
            let weights = &self.weights[count(&spans[..group * GROUP]) * width..];
            let (mut scratch, mut by_x, mut squares) = (theta.clone(), x.to_vec(), vec![0.0; x.len()]);
            self.problem.jacobian(&theta, some, &mut |index, row| {
                scratch.copy_from_slice(row);
                tangent.pull(&mut scratch, weights[index], &mut by_x);
                squares.iter_mut().zip(&by_x).for_each(|(square, entry)| *square += entry * entry);
            });
            squares
        });
        sum(x.len(), parts.collect::<Vec<_>>())
    }

    /// Jᵀ `cotangent`, without forming J.
    pub fn pullback(&self, x: &[f64], cotangent: &[f64]) -> Vec<f64> {
        let theta = self.chart.theta(x);
        let mut weighted: Vec<f64> = cotangent.iter().zip(self.weights).map(|(c, w)| c * w).collect();
        let parts = self.batch.share(&mut weighted, self.problem.width()).into_par_iter();
        let parts = parts.map(|(spans, _, cotangent)| self.problem.pullback(&theta, spans, cotangent));
        let mut gradient = vec![0.0; x.len()];
        self.chart.tangent(&theta).pull(&mut sum(theta.len(), parts.collect::<Vec<_>>()), 1.0, &mut gradient);
        gradient
    }
}

/// The penalty α |x − centre|² on learned weights. It is a Gaussian prior of variance σ²/α, for residuals of
/// variance σ².
#[derive(Clone)]
pub struct Prior {
    pub alpha: f64,
    /// `None` for a named constant.
    pub centre: Vec<Option<f64>>,
}

impl Prior {
    pub fn deviation(&self, x: &[f64]) -> Vec<f64> {
        x.iter().zip(&self.centre).map(|(x, centre)| centre.map_or(0.0, |centre| x - centre)).collect()
    }
}
