//! Whether the states of the data are noisy. Noise in the targets alone, or in the motion itself, leaves plain least
//! squares right.

use super::estimate::{Estimate, Experiment, OUTLYING};
use crate::fit::assess;
use crate::fit::problem::{Measure, Task};
use crate::numerics::linear::square;
use crate::numerics::statistics::mean;

/// The samples that are looked at.
const SAMPLES: usize = 1024;
/// Inputs count as exact if that is more likely by this much for each residual. Near the identity the two cannot be told apart.
const CLEARLY: f64 = 0.02;

/// Whether the residuals of the weights θ look like noise in the states.
pub fn is_noisy(task: &Task<'_>, measure: &Measure, theta: &[f64], converged: bool) -> bool {
    let of_pairs = || assess::is_noise(task, measure, theta, &task.split.sample(SAMPLES), converged);
    task.has_noisy_orbits(measure, theta).unwrap_or_else(of_pairs)
}

impl Experiment<'_> {
    /// Whether pairs, which are the windows of `estimate`, are better explained by noise in their targets alone.
    ///
    /// It compares the likelihoods of their residuals, whose covariance is Σ or Σ + J Σ Jᵀ.
    pub fn has_exact_inputs(&self, estimate: &Estimate) -> bool {
        let (width, theta) = (self.records.width, self.chart.theta(&estimate.x));
        let pairs = Vec::from_iter(
            estimate.windows.iter().filter(|window| window.rows.len() == 2).take(4 * SAMPLES).cloned(),
        );
        if pairs.is_empty() {
            return false;
        }
        let (shooting, starts) = self.shooting(&pairs, &estimate.scales);
        let (orbits, tangents) = shooting.settle(&theta, starts);
        let given = pairs.iter().flat_map(|pair| self.records.state(pair.rows.start)).copied().collect();
        let plain = shooting.orbits(&theta, given).residuals;

        let squares = Vec::from_iter(orbits.residuals.chunks_exact(2 * width).map(square));
        let usual =
            Vec::from_iter((0..pairs.len()).filter(|&i| squares[i] < OUTLYING.powi(2) * width as f64));
        // In units of the noise, det (1 + J Jᵀ) is (det R)² over the scales' product squared.
        let of_scales: f64 = estimate.scales.iter().map(|scale| scale.ln()).sum();
        let of_both = mean(usual.iter().map(|&i| squares[i] / width as f64)).ln()
            + 2.0 * (mean(usual.iter().map(|&i| tangents.windows[i].log_determinant())) - of_scales)
                / width as f64;
        let of_targets = mean(
            (0..width).map(|c| mean(usual.iter().map(|&i| plain[(2 * i + 1) * width + c].powi(2))).ln()),
        );
        of_both - of_targets > 2.0 * CLEARLY
    }
}
