//! Names the samples that the fit did not believe: those that the robust loss gave no say, and those whose
//! residuals stand far out from their neighbours'.

use super::evidence::{Evidence, NEIGHBOURS, rms};
use crate::fit::problem::{Measure, Task};
use crate::numerics::statistics::quantile;

/// Four in five residuals of noise are within some factor of their neighbours' level, and a bad one is beyond this
/// power of that factor. For Gaussian noise in one plane that is 6σ.
const TAIL: f64 = 3.3;
/// In many dimensions the sizes of residuals hardly scatter, but the power gives no less than this.
const LEAST_FACTOR: f64 = 3.0;
/// Misfit has no such tail, and can rise steeply at an edge. The factor is this for a sample that does not hold,
/// and that for one that does.
const MISFIT: [f64; 2] = [30.0, 3000.0];

pub struct Screen<'a> {
    task: &'a Task<'a>,
    measure: &'a Measure,
    evidence: &'a Evidence,
    /// The median size of the residuals, or that of rounding.
    typical: f64,
    /// How many times its level a bad residual is, if its sample does not hold and if it does.
    factors: [f64; 2],
}

impl<'a> Screen<'a> {
    pub fn new(task: &'a Task<'a>, measure: &'a Measure, evidence: &'a Evidence, is_noise: bool) -> Self {
        let counted = evidence.samples.iter().filter(|sample| sample.counted);
        let typical = quantile(counted.clone().map(|sample| sample.size), 0.5).max(4.0 * task.rounding);
        let ratios = Vec::from_iter(counted.map(|sample| sample.size / evidence.level(&sample.neighbours)));
        // Bad values widen the first estimate, so the later ones do without them.
        let refine = |factor: f64, _| {
            let usual = quantile(ratios.iter().copied().filter(|&ratio| ratio < factor), 0.8);
            usual.powf(TAIL).max(LEAST_FACTOR)
        };
        let factors = if is_noise { [(0..3).fold(MISFIT[0], refine); 2] } else { MISFIT };
        Self { task, measure, evidence, typical, factors }
    }

    /// Whether the sample with these residuals is a bad one.
    pub fn rejects(&self, sample: usize, residuals: &[f64]) -> bool {
        let Self { task, measure, evidence, factors, .. } = self;
        let square = measure.squares(residuals).sum();
        // A small weight may say that the sample is noisy.
        let size = f64::sqrt(square * task.sample_weight(sample).min(1.0));
        let stands_out = || {
            let holds = rms(task.relative_residuals(residuals).into_iter()) < task.tolerance;
            let level = evidence.level_at(&task.embedding.sample(task.data, sample));
            size > factors[usize::from(holds)] * level.max(self.typical)
        };
        measure.loss.weight(square) == 0.0
            || (evidence.samples.len() > NEIGHBOURS && size > factors[0] * self.typical && stands_out())
    }
}
