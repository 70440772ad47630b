//! The constants of the strategy, and the decisions that rest on them alone.

use super::Origin;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The effort for a fit whose iterations cost 8 ms, and the most. It grows as the square root of their cost.
    pub budget: f64,
    pub largest_budget: f64,
    /// Factors on it. Rollouts make iterations dearer, and L-BFGS gains less from each.
    pub for_rollouts: f64,
    pub for_lbfgs: f64,
    /// It grows by up to this many quarters, while the last one has cut the score by 15%.
    pub extensions: usize,
    /// The shares of it at which the race of starts and the winner's run end.
    pub race_end: f64,
    pub run_end: f64,
    /// The share at which the race ends if its leader holds.
    pub held_race_end: f64,
    /// The same if the leader does not, and starts of other kinds are due.
    pub hard_race_end: f64,
    /// A map that holds trains on for this share of the work that brought it within twice its score.
    pub patience: f64,

    /// The most starts, and the iterations that each gets. One whose score is still `hopeless` after a sixth of
    /// them gets no more.
    pub starts: usize,
    pub race_iterations: usize,
    pub hopeless: f64,
    /// Whether named constants start at the order of magnitude that suits the data.
    pub magnitudes: bool,
    /// The kinds of start that take turns while the leader does not hold, and is far worse on some samples.
    pub rivals: &'static [Origin],
    /// The stages in which a start grows outward from the data's core.
    pub stages: usize,

    /// The first subset of large data has this many samples, or 4 residuals to each unknown.
    pub subset: usize,
    /// A new start has this many, and then 4 residuals to each direction that they determine.
    pub few: usize,
    /// Iterations on one step alone, and then on each horizon.
    pub horizon_iterations: [usize; 2],
    /// The relative mean squared error up to which a rollout still tells which way to go.
    pub tracking: f64,
    /// Whether the held-out samples of small data train in a last pass.
    pub last_pass: bool,

    /// The most Newton iterations in a step of Levenberg–Marquardt.
    pub corrections: usize,
    /// Whether learned weights have a prior.
    pub prior: bool,
    /// Whether each component counts by the inverse of its error.
    pub balance: bool,
    /// The scale of the robust loss, over a usual residual.
    pub loss_width: f64,
    /// The misfit, as a share of the spread, up to which windows of measured data grow past what their noise explains.
    pub window_misfit: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            budget: 6.0,
            largest_budget: 80.0,
            for_rollouts: 5.0,
            for_lbfgs: 2.0,
            extensions: 4,
            race_end: 0.3,
            run_end: 0.8,
            held_race_end: 0.12,
            hard_race_end: 0.55,
            patience: 0.75,
            starts: 12,
            race_iterations: 120,
            hopeless: 0.01,
            magnitudes: true,
            rivals: &[Origin::New, Origin::Plain, Origin::Plain, Origin::Core],
            stages: 10,
            subset: 1024,
            few: 128,
            horizon_iterations: [100, 16],
            tracking: 0.05,
            last_pass: true,
            corrections: 30,
            prior: true,
            balance: true,
            loss_width: 6.0,
            window_misfit: 0.01,
        }
    }
}

impl Tuning {
    /// The same with plain least squares.
    pub fn believing_all(self) -> Self {
        Self { loss_width: 1e40, ..self }
    }

    /// The same with one heuristic switched off, to measure what it is worth.
    pub fn without(self, heuristic: &str) -> Option<Self> {
        Some(match heuristic {
            "extension" => Self { extensions: 0, ..self },
            "starts" => Self { starts: 1, ..self },
            "magnitudes" => Self { magnitudes: false, ..self },
            "core" => Self { rivals: &[Origin::New, Origin::Plain], ..self },
            "plain" => Self { rivals: &[Origin::New, Origin::Core], ..self },
            "subset" => Self { subset: usize::MAX, few: usize::MAX, ..self },
            "few" => Self { few: usize::MAX, ..self },
            "rollouts" => Self { tracking: 0.0, ..self },
            "last-pass" => Self { last_pass: false, ..self },
            "corrections" => Self { corrections: 1, ..self },
            "prior" => Self { prior: false, ..self },
            "balance" => Self { balance: false, ..self },
            "robust-loss" => self.believing_all(),
            "long-windows" => Self { window_misfit: 0.0, ..self },
            _ => return None,
        })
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

/// The share of the residuals' squares that counts as noise. Those that still fall after many `iterations` are rather
/// misfit, and the more surely if the map `holds`. So the prior fades.
pub fn noise_share(iterations: usize, holds: bool) -> f64 {
    let (onset, power) = if holds { (60.0, 4) } else { (120.0, 2) };
    (onset / iterations as f64).min(1.0).powi(power)
}

/// The weight of a component with the relative `error`, beside one with the `least`: the inverse of its error, as
/// in the likelihood of unknown noise. It stays above 0.3, unless the component `is_noise` alone.
pub fn balance(error: f64, least: f64, is_noise: bool) -> f64 {
    (least / error).max(if is_noise { f64::EPSILON } else { 0.3 })
}
