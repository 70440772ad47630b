//! One start: its weights, what it trains on, and the best that it has reached.

use super::curriculum::Curriculum;
use super::tuning::{Plateau, Tuning, prior_strength};
use crate::fit::problem::{Scaled, Task, WATCHED, count};
use crate::fit::scaling::{Chart, Draw};
use crate::fit::solve::{Objective, Prior, RobustLoss, Solver};
use crate::numerics::linear::square;
use crate::numerics::statistics::{geometric_mean, mean};

/// More samples are taken when the error on unseen ones is this many times that on those in use.
const OVERFITS: f64 = 1.5;
const MEMORISES: f64 = 300.0;
/// The errors that a user is shown leave out samples whose square is this many times the usual scale's.
const SHOWN: f64 = 1e4;

/// Weights, and how well they do.
#[derive(Clone)]
pub struct Snapshot {
    pub x: Vec<f64>,
    /// Free of units; lower is better. It covers one step and, for trajectories, every horizon.
    pub score: f64,
    /// Mean squared errors in the data's units.
    pub training_error: f64,
    pub validation_error: Option<f64>,
    /// The robust error of each component on the training set, and how many times that the unseen samples have.
    errors: Vec<f64>,
    gap: f64,
    /// The loss that suits the samples in use.
    loss: RobustLoss,
    horizon: usize,
    pub iteration: usize,
}

impl Snapshot {
    /// Whether the weights pass through their samples, whose residuals then say nothing of other states.
    pub fn memorises(&self) -> bool {
        self.gap > crate::fit::knob("memo", MEMORISES)
    }
}

#[derive(Clone)]
pub struct Candidate<'a> {
    pub chart: &'a Chart,
    tuning: &'a Tuning,
    x: Vec<f64>,
    prior: Prior,
    pub curriculum: Curriculum,
    pub iterations: usize,
    /// The iteration from which the horizon may grow.
    next_horizon: usize,
    pub best: Snapshot,
    plateau: Plateau,
    pub stalled: bool,
    stage_scale: f64,
    began: Option<f64>,
}

/// Measures the weights x. Held-out samples have a say in the scale of the loss, so that it does not shrink with
/// the residuals of samples that are merely memorised.
pub fn judge(
    task: &Task<'_>,
    tuning: &Tuning,
    curriculum: &Curriculum,
    chart: &Chart,
    x: &[f64],
) -> Snapshot {
    let (theta, split, measure) = (chart.theta(x), task.split, &curriculum.measure);
    let sets =
        [&split.training[..curriculum.size], &split.validation].map(|set| &set[..set.len().min(WATCHED)]);
    let residuals = sets.map(|set| task.residuals(&theta, set));
    let (holds, unseen) = (task.holds(), usize::from(!sets[1].is_empty()));
    let squares = [0, unseen].map(|set| Vec::from_iter(measure.squares(&residuals[set])));
    let in_reach = |set: usize| {
        let places =
            squares[set].iter().enumerate().filter(move |(place, _)| curriculum.reaches(set, *place));
        places.map(|(_, &square)| square)
    };
    let mut loss = tuning.loss(in_reach(0), holds, curriculum.core_first);
    if split.len() < 10 {
        loss = RobustLoss::SQUARES;
    } else if in_reach(unseen).next().is_some() {
        let of_unseen =
            if unseen == 1 { tuning.loss(in_reach(1), holds, curriculum.core_first) } else { curriculum.least_loss.unwrap_or(loss) };
        loss = RobustLoss::new(loss.scale.max(of_unseen.scale), loss.cutoff.max(of_unseen.cutoff));
    }

    // The score is the error of the usual samples, raised by the geometric mean of how far the others are beyond.
    let scale =
        squares.iter().map(|squares| tuning.loss(squares.iter().copied(), holds, curriculum.core_first).scale).fold(curriculum.least_loss.map_or(0.0, |least| least.scale), f64::max);
    let usual = if split.len() < 10 { loss } else { RobustLoss::new(scale, 100.0 * scale.max(holds)) };
    let errors =
        [0, unseen].map(|set| task.robust_errors(sets[set], &residuals[set], &measure.scales, usual.scale));
    let one_step = |set: usize| {
        task.relative(&errors[set])
            * mean(squares[set].iter().map(|&square| usual.value(square) / usual.scale)).exp()
    };
    let rollouts = task.trials.iter().map(|spans| curriculum.rollout_error(task, tuning, &theta, spans));
    let score = geometric_mean(rollouts.chain([one_step(1)]));
    let score = score.powf(1.0 - tuning.training_share) * one_step(0).powf(tuning.training_share);
    let mse = |set: usize| {
        let shown = squares[set].iter().map(|&square| square < SHOWN * usual.scale);
        task.mse(&task.errors(sets[set], &residuals[set], shown))
    };
    Snapshot {
        x: x.to_vec(),
        score: if score.is_nan() { f64::INFINITY } else { score },
        training_error: mse(0),
        validation_error: (unseen == 1).then(|| mse(1)),
        gap: task.relative(&errors[1]) / task.relative(&errors[0]),
        errors: errors[0].clone(),
        loss,
        horizon: curriculum.horizon,
        iteration: 0,
    }
}

impl<'a> Candidate<'a> {
    pub fn new(
        task: &Task<'_>,
        tuning: &'a Tuning,
        chart: &'a Chart,
        x: Vec<f64>,
        centre: Option<&[f64]>,
    ) -> Self {
        let mut curriculum = Curriculum::new(task, tuning, centre);
        let best = judge(task, tuning, &curriculum, chart, &x);
        curriculum.measure.loss = best.loss;
        curriculum.prepare(task, tuning, &chart.theta(&x));
        let centre = chart.axes.iter().zip(&x).map(|(axis, &x)| (axis.draw != Draw::Given).then_some(x));
        let (prior, plateau) =
            (Prior { alpha: 0.0, centre: centre.collect() }, Plateau { since: 0, score: best.score });
        let next_horizon = tuning.one_step_iterations;
        Self {
            chart,
            tuning,
            x,
            prior,
            curriculum,
            iterations: 0,
            next_horizon,
            best,
            plateau,
            stalled: false,
            stage_scale: f64::INFINITY, began: None,
        }
    }

    /// Goes back to the best weights, to go on from them with the first `size` samples of `task`.
    pub fn resume(&mut self, task: &Task<'_>, size: usize) {
        self.x = self.best.x.clone();
        self.curriculum.grow_to(task, self.tuning, self.tuning.stages);
        (self.curriculum.horizon, self.curriculum.size) = (self.best.horizon, size);
        self.curriculum.least_loss =
            self.best.validation_error.map(|_| self.best.loss).or(self.curriculum.least_loss);
        self.best = self.judge(task);
        self.curriculum.prepare(task, self.tuning, &self.chart.theta(&self.x));
        (self.plateau, self.stalled) = (Plateau { since: self.iterations, score: self.best.score }, false);
    }

    fn judge(&mut self, task: &Task<'_>) -> Snapshot {
        let snapshot = judge(task, self.tuning, &self.curriculum, self.chart, &self.x);
        self.curriculum.measure.loss = snapshot.loss;
        Snapshot { iteration: self.iterations, ..snapshot }
    }

    /// Takes one iteration, and gives its cost. `spent` is the share of the fit that is over.
    pub fn advance(&mut self, task: &Task<'_>, solver: &mut dyn Solver, spent: f64) -> f64 {
        let Curriculum { batch, scales, weights, measure, horizon, size, .. } = &self.curriculum;
        let enough = task.cost.samples_for(self.tuning.curvature).max(WATCHED).min(task.cost.room());
        let curvature_samples = if *horizon == 1 { weights.len().min(enough) } else { weights.len() };
        let problem = &Scaled { problem: task.problem, chart: self.chart, batch, scales };
        let objective =
            Objective { problem, weights, loss: measure.loss, prior: &self.prior, curvature_samples };
        let iteration = solver.iterate(&objective, &mut self.x);
        let judged = task.trials.iter().map(|spans| count(spans)).sum::<usize>() + WATCHED.min(*size);
        let work = task.cost.of(&iteration, batch, curvature_samples) + task.cost.images(judged);

        let began = *self.began.get_or_insert(spent);
        let spent = (spent - began) / (1.0 - began);
        self.iterations += 1;
        let is_due = self.iterations.is_multiple_of(self.tuning.period);
        if is_due && iteration.moved && self.tuning.prior && self.prior.centre.iter().any(Option::is_some) {
            let (misfit, rows) = objective.inlying_misfit(&iteration.residuals);
            let deviation = square(&self.prior.deviation(&self.x));
            self.prior.alpha =
                crate::fit::knob("alpha", 1.0) * (misfit / rows / crate::fit::knob("fade", 1e-30)).min(1.0).max(crate::fit::knob("faded", 0.01)) * prior_strength(misfit, rows, deviation, solver.determined());
        }
        let snapshot = self.judge(task);
        self.plateau.note(self.iterations, snapshot.score);
        if is_due && crate::fit::knob("trace", 0.0) > 0.0 {
            eprintln!(
                "{} n {} size {} h {} score {:.1e} s {:.1e} tr {:.1e} va {:.1e} alpha {:.1e} ev {} f {} work {work:.3}",
                self.iterations,
                self.curriculum.weights.len(),
                self.curriculum.size,
                self.curriculum.horizon,
                snapshot.score.sqrt(),
                snapshot.loss.scale.sqrt(),
                task.relative(&snapshot.errors).sqrt(),
                snapshot.gap,
                self.prior.alpha,
                iteration.evaluations,
                iteration.factorisations
            );
        }
        if is_due || !iteration.moved {
            self.review(task, &snapshot, !iteration.moved, spent);
        }
        // With nothing held out, there is nothing to choose by: the objective knows best.
        if snapshot.score < self.best.score
            || (task.split.validation.is_empty()
                && task.trials.is_empty()
                && snapshot.score < 2.0 * self.best.score)
        {
            self.best = snapshot;
        }
        work
    }

    /// Moves the curriculum on. A start that is stuck, and has nothing new to learn from, has stalled.
    fn review(&mut self, task: &Task<'_>, now: &Snapshot, at_minimum: bool, spent: f64) {
        let (tuning, curriculum, theta) = (self.tuning, &mut self.curriculum, self.chart.theta(&self.x));
        let stuck = at_minimum || self.plateau.is_reached(self.iterations);
        if let Some(stage) = curriculum.stage() {
            // A stage goes on while its error is both too large and falling fast, unless half the fit would not do.
            let holds = task.holds() * crate::fit::knob("gate", 6.0).powi(2);
            let pays = !at_minimum
                && (holds..crate::fit::knob("falls", 0.8) * self.stage_scale).contains(&now.loss.scale);
            let next = (stage + usize::from(!pays))
                .max((crate::fit::knob("haste", 1.7) * spent * tuning.stages as f64) as usize + 1);
            self.stage_scale = if next > stage { f64::INFINITY } else { now.loss.scale };
            curriculum.grow_to(task, tuning, next);
            self.plateau = Plateau { since: self.iterations, score: now.score };
        } else {
            curriculum.rebalance(task, tuning, &now.errors);
            let overfits = now.gap > OVERFITS;
            let widened = (overfits
                || 2 * curriculum.weights.len() < Curriculum::first_size(task, tuning) * 3 / 2)
                && curriculum.widen(task);
            let lengthened =
                (stuck || self.iterations >= self.next_horizon) && curriculum.lengthen(task, tuning, &theta);
            if lengthened {
                self.next_horizon = self.iterations + tuning.horizon_iterations;
            }
            if lengthened || (widened && stuck) {
                self.plateau.since = self.iterations;
            }
            self.stalled = stuck && !widened && !lengthened;
        }
        curriculum.prepare(task, tuning, &theta);
    }
}
