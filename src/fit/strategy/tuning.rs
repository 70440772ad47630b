//! The constants of the strategy, and the decisions that rest on them alone.

use crate::fit::knob;
use crate::fit::solve::RobustLoss;
use crate::numerics::statistics::{mean, quantile};

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The effort for a fit whose iterations cost 8 ms. It grows as the square root of their cost.
    pub budget: f64,
    pub largest_budget: f64,
    /// Factors on it. Rollouts make iterations dearer, and L-BFGS gains less from each.
    pub for_rollouts: f64,
    pub for_lbfgs: f64,
    pub extension: f64,

    /// The most starts, and the iterations that each gets before they are compared.
    pub starts: usize,
    pub first_iterations: usize,
    pub finalists: usize,
    pub sharp: bool,
    pub off_centre: bool,
    /// Whether named constants start at the order of magnitude that suits the data.
    pub magnitudes: bool,

    /// The training set grows outward in this many stages. All at once, a map that winds far sticks.
    pub stages: usize,
    /// Iterations between changes to the curriculum and the prior.
    pub period: usize,
    /// The first subset of large data has this many samples, or 4 residuals to each unknown.
    pub subset: usize,
    /// The curvature comes from at most this many residuals to each unknown.
    pub curvature: usize,
    /// Iterations on one step alone, and then on each horizon.
    pub one_step_iterations: usize,
    pub horizon_iterations: usize,
    /// The relative mean squared error up to which a rollout still tells which way to go.
    pub tracking: f64,
    /// Whether the held-out samples of small data train in a last pass.
    pub last_pass: bool,

    /// The most Newton iterations in a step of Levenberg–Marquardt.
    pub corrections: usize,
    /// Whether learned weights have a prior.
    pub prior: bool,
    /// The least weight of a component that the map explains, beside the best one. At 1 there is no balancing.
    pub least_balance: f64,
    /// The scale of the robust loss, over a typical residual.
    pub loss_width: f64,
    /// Whether the fit gives up on outer data that it cannot learn.
    pub core_first: bool,
    pub training_share: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            budget: 6.0,
            largest_budget: 80.0,
            for_rollouts: 5.0,
            for_lbfgs: 2.0,
            extension: knob("extension", 1.9),
            starts: knob("starts", 12.0) as usize,
            first_iterations: knob("heat", 120.0) as usize,
            finalists: knob("finalists", 3.0) as usize,
            sharp: knob("sharp", 1.0) > 0.0,
            off_centre: knob("off_centre", 1.0) > 0.0,
            magnitudes: knob("magnitudes", 1.0) > 0.0,
            stages: knob("stages", 10.0) as usize,
            period: 4,
            subset: knob("subset", 1024.0) as usize,
            curvature: knob("curvature", 48.0) as usize,
            one_step_iterations: 100,
            horizon_iterations: 16,
            tracking: knob("tracking", 0.05),
            last_pass: knob("last_pass", 1.0) > 0.0,
            corrections: knob("corrections", 12.0) as usize,
            prior: knob("prior", 1.0) > 0.0,
            least_balance: knob("balance", 0.1),
            loss_width: knob("width", 6.0),
            core_first: knob("core_first", 1.0) > 0.0,
            training_share: knob("share", 0.25),
        }
    }
}

impl Tuning {
    /// The square of a scale well above the usual ones of these squared residuals: the median, or the larger of those
    /// that are below `holds`, so that the fit serves all of these alike.
    pub fn loss_scale(&self, squares: impl Iterator<Item = f64> + Clone, holds: f64) -> f64 {
        let holding = mean(squares.clone().map(|square| f64::from(square < holds)));
        self.loss_width.powi(2) * quantile(squares, (knob("upper", 0.9) * holding).max(knob("lower", 0.5)))
    }

    /// The loss for samples with these squared residuals, in units in which the data are of size 1.
    pub fn loss(&self, squares: impl Iterator<Item = f64> + Clone, holds: f64, core_first: bool) -> RobustLoss {
        // Where a third of the data are far worse than the best tenth, even their faint pull would add up and ruin the
        // core. The loss then hears only what is within reach of holding.
        let core = (knob("cw", 1.5).powi(2) * quantile(squares.clone(), knob("core", 0.1))).max(knob("ct", 0.7).powi(2) * holds);
        let far = mean(squares.clone().map(|square| f64::from(square.min(f64::MAX) > knob("wild", 5.0).powi(2) * core)));
        if core_first && self.core_first && far > 1.0 / 3.0 {
            return RobustLoss::new(core, knob("cc", 2.0).powi(2) * core);
        }
        // No say goes to a residual that is both far beyond the scale and larger than the data.
        let scale = self.loss_scale(squares, holds);
        RobustLoss::new(scale, (100.0 * scale).max(1.0))
    }
}

/// MacKay's update: α is the residuals' variance over that of the weights which the data determine.
///
/// `misfit` is the sum of `rows` squared residuals, and `deviation` that of the weights' squared deviations.
pub fn prior_strength(misfit: f64, rows: f64, deviation: f64, determined: Option<f64>) -> f64 {
    // Without the curvature the weights are taken to have variance 1.
    let Some(determined) = determined.map(|count| count.min(rows).max(1.0)) else { return misfit / rows };
    misfit / (rows - determined).max(0.1 * rows) / (deviation / determined).max(0.01)
}

/// Tells when a start has stalled: its score has not fallen by 1% in 32 iterations, nor in the last third.
#[derive(Clone, Copy)]
pub struct Plateau {
    /// The iteration and score of the last gain that counted.
    pub since: usize,
    pub score: f64,
}

impl Plateau {
    pub fn note(&mut self, iteration: usize, score: f64) {
        if score < 0.99 * self.score {
            *self = Self { since: iteration, score };
        }
    }

    pub fn is_reached(&self, iteration: usize) -> bool {
        iteration - self.since > (iteration / 3).max(32)
    }
}
