//! The residuals of a batch as the solvers see them: free of units, and functions of the chart's coordinates.

use rayon::prelude::*;

use super::{Batch, Problem};
use crate::fit::scaling::Chart;
use crate::fit::solve::LeastSquares;
use crate::numerics::linear::{RowMajor, sum};

/// The most numbers that the gradients of a batch's parts may hold.
const GRADIENTS: usize = 8_000_000;

#[derive(Clone, Copy)]
pub struct Scaled<'a> {
    pub problem: &'a dyn Problem,
    pub chart: &'a Chart,
    pub batch: &'a Batch,
    /// The factor on each residual.
    pub scales: &'a [f64],
}

impl LeastSquares for Scaled<'_> {
    fn width(&self) -> usize {
        self.problem.width()
    }

    fn residuals(&self, x: &[f64]) -> Vec<f64> {
        let mut residuals = self.batch.residuals(self.problem, &self.chart.theta(x));
        for (r, &scale) in residuals.iter_mut().zip(self.scales) {
            *r = if scale == 0.0 { 0.0 } else { scale * *r };
        }
        residuals
    }

    fn jacobian(&self, x: &[f64], factors: &[f64], jacobian: &mut RowMajor) {
        let (theta, width, columns) = (self.chart.theta(x), self.width(), x.len());
        let tangent = self.chart.tangent(&theta);
        jacobian.reshape(factors.len() * width, columns);
        // Only a batch of pairs is ever cut short.
        let batch = Batch::new(self.batch.spans.iter().take(factors.len()).cloned().collect());
        batch.share(&mut jacobian.numbers, width * columns).into_par_iter().for_each(
            |(spans, first, out)| {
                let mut scratch = vec![0.0; theta.len()];
                self.problem.jacobian(&theta, spans, &mut |index, row| {
                    let factor = factors[first + index / width] * self.scales[first * width + index];
                    let out = &mut out[index * columns..][..columns];
                    if factor == 0.0 {
                        return out.fill(0.0);
                    }
                    scratch.copy_from_slice(row);
                    tangent.pull(&mut scratch, factor, out);
                });
            },
        );
    }

    fn pullback(&self, x: &[f64], cotangent: &[f64]) -> Vec<f64> {
        let (theta, width) = (self.chart.theta(x), self.width());
        // A lost state would turn even a cotangent of 0 into NaN, so each span ends at its last sample that counts.
        let (mut spans, mut scaled, mut place) = (Vec::new(), Vec::new(), 0);
        for span in &self.batch.spans {
            let Some(own) = cotangent.get(place..place + span.len() * width) else { break };
            if let Some(last) = own.chunks_exact(width).rposition(|sample| sample.iter().any(|&c| c != 0.0)) {
                spans.push(span.start..span.start + last + 1);
                scaled
                    .extend(own[..(last + 1) * width].iter().zip(&self.scales[place..]).map(|(c, s)| c * s));
            }
            place += own.len();
        }
        let batch = Batch::in_parts(spans, (GRADIENTS / theta.len()).max(2));
        let parts = batch.share(&mut scaled, width).into_par_iter();
        let parts = parts.map(|(spans, _, cotangent)| self.problem.pullback(&theta, spans, cotangent));
        let mut gradient = vec![0.0; x.len()];
        self.chart.tangent(&theta).pull(&mut sum(theta.len(), parts.collect::<Vec<_>>()), 1.0, &mut gradient);
        gradient
    }
}
