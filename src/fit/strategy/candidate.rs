//! One start: its weights, what it trains on, and the best that it has reached.

use rand::Rng;

use super::curriculum::{Curriculum, Origin};
use super::descent::Descent;
use super::score::Score;
use super::tuning::{Tuning, noise_share, prior_strength};
use crate::fit::problem::{Scaled, Task, WATCHED, count};
use crate::fit::scaling::{Chart, Draw};
use crate::fit::solve::{Objective, Prior, Solver};
use crate::numerics::linear::square;

/// Iterations between changes to the curriculum and the prior.
const PERIOD: usize = 4;
/// With an error on unseen samples this many times that in training, a start takes more samples: once its score falls slowly, or
/// at once. Or it has memorised them.
const OVERFITS: [f64; 2] = [2.0, 8.0];
const MEMORISES: f64 = 300.0;
/// The size of a start under plain least squares, over the usual one. Smoother starts end in lower minima.
const SMOOTHER: f64 = 0.5;

#[derive(Clone)]
pub struct Snapshot {
    pub x: Vec<f64>,
    pub score: Score,
    horizon: usize,
    pub iteration: usize,
}

#[derive(Clone)]
pub struct Candidate<'a> {
    pub chart: &'a Chart,
    tuning: &'a Tuning,
    x: Vec<f64>,
    prior: Prior,
    pub curriculum: Curriculum,
    pub iterations: usize,
    pub best: Snapshot,
    descent: Descent,
    /// The iteration from which the horizon may grow.
    next_horizon: usize,
    /// The loss's scale a period ago, if that was in the same stage of growth.
    stage_scale: f64,
    /// The number of directions that its samples determine, if that is known.
    determined: Option<f64>,
    /// Whether it is stuck, and has nothing new to learn from.
    pub stalled: bool,
    at_minimum: bool,
    /// Whether it can pass through its samples, whose residuals then say nothing of other states.
    pub memorises: bool,
}

impl<'a> Candidate<'a> {
    pub fn new(task: &Task<'_>, tuning: &'a Tuning, chart: &'a Chart, x: Vec<f64>, origin: Origin) -> Self {
        let (mut curriculum, theta) = (Curriculum::new(task, tuning, origin), chart.theta(&x));
        let score = Score::new(task, tuning, &curriculum, &theta);
        curriculum.measure.loss = score.loss;
        curriculum.prepare(task, tuning, &theta);
        let centre = chart.axes.iter().zip(&x).map(|(axis, &x)| (axis.draw != Draw::Given).then_some(x));
        let (prior, descent) = (Prior { alpha: 0.0, centre: centre.collect() }, Descent::new(score.value));
        let memorises = score.gap > MEMORISES;
        let best = Snapshot { x: x.clone(), score, horizon: 1, iteration: 0 };
        let (next_horizon, stage_scale) = (tuning.horizon_iterations[0], f64::INFINITY);
        Self {
            chart,
            tuning,
            x,
            prior,
            curriculum,
            iterations: 0,
            best,
            descent,
            next_horizon,
            stage_scale,
            determined: None,
            stalled: false,
            at_minimum: false,
            memorises,
        }
    }

    /// A new start. That of a large network, or one of many, begins with few samples, which are quick to fit.
    pub fn drawn(
        task: &Task<'_>,
        tuning: &'a Tuning,
        chart: &'a Chart,
        rng: &mut impl Rng,
        origin: Origin,
    ) -> Self {
        let size = if origin == Origin::Plain { SMOOTHER } else { 1.0 };
        let mut new =
            Self::new(task, tuning, chart, chart.draw(rng).iter().map(|x| size * x).collect(), origin);
        let is_large = origin == Origin::New && task.cost.samples_for(4) > tuning.subset;
        if (is_large || origin == Origin::Plain) && chart.learns() && task.cost.has_curvature && tuning.prior
        {
            new.curriculum.size = new.curriculum.size.min(tuning.few);
            new.curriculum.prepare(task, tuning, &chart.theta(&new.x));
        }
        new
    }

    /// Goes back to the best weights, to go on from them with the first `size` samples of `task`.
    pub fn resume(&mut self, task: &Task<'_>, size: usize) {
        let (best, curriculum) = (&self.best, &mut self.curriculum);
        (self.x, curriculum.horizon, curriculum.size, curriculum.outward) =
            (best.x.clone(), best.horizon, size, None);
        if best.score.validation_error.is_some() && task.split.validation.is_empty() {
            curriculum.least_loss = Some(best.score.loss);
        }
        self.best = self.snapshot(task);
        self.curriculum.prepare(task, self.tuning, &self.chart.theta(&self.x));
        (self.descent, self.stalled) = (Descent::new(self.best.score.value), false);
    }

    /// Whether it has stalled because its score no longer falls, and not just slowly.
    pub fn has_converged(&self) -> bool {
        self.stalled && (self.at_minimum || self.descent.is_flat() || self.descent.fall(3 * PERIOD) < 1.01)
    }

    /// Scores the weights, and suits the loss to them.
    fn snapshot(&mut self, task: &Task<'_>) -> Snapshot {
        let score = Score::new(task, self.tuning, &self.curriculum, &self.chart.theta(&self.x));
        self.curriculum.measure.loss = score.loss;
        Snapshot { x: self.x.clone(), score, horizon: self.curriculum.horizon, iteration: self.iterations }
    }

    /// Takes one iteration, and gives its cost. `spent` is the share that is over of what the fit has for this start.
    pub fn advance(&mut self, task: &Task<'_>, solver: &mut dyn Solver, spent: f64, effort: f64) -> f64 {
        let Curriculum { batch, scales, weights, measure, size, .. } = &self.curriculum;
        let curvature_samples = weights.len().min(task.cost.room());
        let problem = &Scaled { problem: task.problem, chart: self.chart, batch, scales };
        let objective = Objective {
            problem,
            weights,
            loss: measure.loss,
            prior: &self.prior,
            curvature_samples,
            pulls_back: task.cost.pulls_back,
        };
        let iteration = solver.iterate(&objective, &mut self.x);
        let scored = task.trials.iter().map(|spans| count(spans)).sum::<usize>() + WATCHED.min(*size);
        let probed = if self.curriculum.is_judged_on_all() { 4 * WATCHED.min(task.split.len()) } else { 0 };
        let work = task.cost.of(&iteration, batch, curvature_samples) + task.cost.images(scored + probed);

        self.iterations += 1;
        let is_due = self.iterations.is_multiple_of(PERIOD);
        if is_due && iteration.moved && self.tuning.prior && self.chart.learns() {
            let (misfit, rows) = objective.inlying_misfit(&iteration.residuals);
            self.determined = solver.determined();
            self.prior.alpha = prior_strength(
                misfit * noise_share(self.iterations, self.best.score.holds(task)),
                rows,
                square(&self.prior.deviation(&self.x)),
                self.determined,
            );
        }
        let now = self.snapshot(task);
        self.descent.record(now.score.value, work);
        self.at_minimum = !iteration.moved;
        if is_due || self.at_minimum {
            self.review(task, &now.score, spent, effort);
        }
        // Where the objective has more samples than the score can tell apart, it knows better.
        let outranked = self.curriculum.size > WATCHED || task.split.validation.is_empty();
        let slack = if outranked && task.trials.is_empty() { 2.0 } else { 1.0 };
        if now.score.value < slack * self.best.score.value {
            self.best = now;
        }
        work
    }

    /// Moves the curriculum on.
    fn review(&mut self, task: &Task<'_>, now: &Score, spent: f64, effort: f64) {
        let (tuning, curriculum, theta) = (self.tuning, &mut self.curriculum, self.chart.theta(&self.x));
        if let Some((stage, _)) = curriculum.outward {
            // A stage goes on while its error is too large and falls fast, but all must be over in good time.
            let holds = tuning.loss_width.powi(2) * task.holds();
            let pays = curriculum.origin == Origin::Core
                && !self.at_minimum
                && (holds..0.85 * self.stage_scale).contains(&now.loss.scale);
            let next = (stage + usize::from(!pays)).max(1 + (1.7 * spent * tuning.stages as f64) as usize);
            self.stage_scale = if next > stage { f64::INFINITY } else { now.loss.scale };
            curriculum.grow_to(task, tuning, next);
            self.descent = Descent::new(now.value);
        } else {
            if tuning.balance {
                curriculum.rebalance(task, &now.errors);
            }
            self.memorises |= now.gap > MEMORISES && curriculum.size == task.split.training.len();
            // A map that does not hold is of no use yet, and may be on a plateau.
            let is_slow = now.holds(task) && self.descent.is_slow(tuning.patience * effort.max(1.0));
            let stuck = self.at_minimum || is_slow || self.descent.is_flat();
            let overfits = now.gap > OVERFITS[usize::from(!stuck && self.descent.fall(3 * PERIOD) > 1.4)];
            // In a race, a mean error that is large at a few edges does not call for dearer iterations.
            let is_racing = curriculum.origin == Origin::Plain && self.iterations <= tuning.race_iterations;
            let widened =
                curriculum.widen(task, tuning, self.determined.filter(|_| !stuck), overfits && !is_racing);
            let lengthened =
                (stuck || self.iterations >= self.next_horizon) && curriculum.lengthen(task, tuning, &theta);
            if lengthened {
                self.next_horizon = self.iterations + tuning.horizon_iterations[1];
            }
            if lengthened || (widened && stuck) {
                self.descent.renew();
            }
            self.stalled = stuck && !widened && !lengthened;
        }
        curriculum.prepare(task, tuning, &theta);
    }
}
