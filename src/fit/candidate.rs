//! One start: its weights, its solver's state, and the best that it has reached.

use super::chart::{Chart, Draw};
use super::lbfgs::Lbfgs;
use super::linear::square;
use super::marquardt::{Marquardt, Step};
use super::objective::{Objective, Prior};
use super::problem::{Span, count};
use super::split::WATCHED;
use super::syllabus::Syllabus;
use super::task::{Task, geometric_mean};

/// Iterations between changes to the syllabus and the prior.
const PERIOD: usize = 4;
/// Iterations on one step alone, and then on each horizon.
const SETTLE: usize = 100;
const RUNG: usize = 16;
/// A start has stalled when its score has not fallen by `GAIN` in `PATIENCE` iterations, nor in the last third.
const GAIN: f64 = 0.99;
const PATIENCE: usize = 32;
/// More samples are taken when the error on unseen ones is this many times that on those in use.
const GAP: f64 = 1.5;

/// The least variance of the prior.
const LEAST_VARIANCE: f64 = 0.01;
/// The first λ, as a share of |r|².
const FIRST_DAMPING: f64 = 0.1;
/// The training error's part in the score. It breaks the ties that a small validation set leaves.
const TRAINING_SHARE: f64 = 0.25;

/// Weights, and how well they do.
#[derive(Clone)]
pub struct Snapshot {
    pub x: Vec<f64>,
    /// Free of units; lower is better.
    pub score: f64,
    pub training_error: f64,
    pub validation_error: Option<f64>,
    pub horizon: usize,
    pub iteration: usize,
}

#[derive(Clone)]
pub struct Candidate<'a> {
    pub chart: &'a Chart,
    x: Vec<f64>,
    prior: Prior,
    damping: Option<f64>,
    lbfgs: Lbfgs,
    pub syllabus: Syllabus,
    pub iterations: usize,
    /// The iteration at which the horizon was last set.
    rung: usize,
    pub best: Snapshot,
    /// The iteration and score of the last gain that counted.
    gain: (usize, f64),
    pub stalled: bool,
}

/// What all starts of a fit use in turn.
pub struct Bench<'a> {
    pub task: &'a Task<'a>,
    /// `None` where the curvature is not affordable.
    pub marquardt: Option<Marquardt>,
    pub trials: Vec<Vec<Span>>,
}

impl Bench<'_> {
    /// Measures the weights. Their score covers one step and, for trajectories, every horizon.
    pub fn judge(&self, chart: &Chart, x: &[f64], size: usize) -> (Snapshot, [Vec<f64>; 2]) {
        let (task, theta) = (self.task, chart.theta(x));
        let training = task.watch(&theta, &task.split.training[..size]);
        let validates = !task.split.validation.is_empty();
        let validation =
            if validates { task.watch(&theta, &task.split.validation) } else { training.clone() };
        let rollouts = self.trials.iter().map(|spans| task.final_error(&theta, spans));
        let unseen = geometric_mean(rollouts.chain([task.relative(&validation)]));
        let relative = task.relative(&training);
        let score = unseen.powf(1.0 - TRAINING_SHARE) * relative.powf(TRAINING_SHARE);
        let snapshot = Snapshot {
            x: x.to_vec(),
            score: if score.is_nan() { f64::INFINITY } else { score },
            training_error: task.mse(&training),
            validation_error: validates.then(|| task.mse(&validation)),
            horizon: 1,
            iteration: 0,
        };
        (snapshot, [training, validation])
    }
}

impl<'a> Candidate<'a> {
    pub fn new(bench: &Bench<'_>, chart: &'a Chart, x: Vec<f64>, mut syllabus: Syllabus) -> Self {
        syllabus.prepare(bench.task, &chart.theta(&x));
        let centre = chart.axes.iter().zip(&x).map(|(axis, &x)| (axis.draw != Draw::Given).then_some(x));
        let (best, _) = bench.judge(chart, &x, syllabus.size);
        Self {
            chart,
            prior: Prior { alpha: 0.0, centre: centre.collect() },
            x,
            damping: None,
            lbfgs: Lbfgs::default(),
            syllabus,
            iterations: 0,
            rung: 0,
            gain: (0, best.score),
            best,
            stalled: false,
        }
    }

    pub fn objective<'s>(&'s self, task: &'s Task<'_>) -> Objective<'s> {
        let Syllabus { batch, weights, .. } = &self.syllabus;
        Objective { problem: task.problem, chart: self.chart, batch, weights }
    }

    /// Goes back to the best weights, to go on from them with the data of another `bench`.
    pub fn resume(&mut self, bench: &Bench<'_>, size: usize) {
        self.x = self.best.x.clone();
        (self.syllabus.horizon, self.syllabus.size) = (self.best.horizon, size);
        while self.syllabus.is_growing_outward() {
            self.syllabus.grow_outward();
        }
        self.syllabus.prepare(bench.task, &self.chart.theta(&self.x));
        let (judged, _) = bench.judge(self.chart, &self.x, size);
        self.best = Snapshot { horizon: self.best.horizon, iteration: self.iterations, ..judged };
        (self.gain, self.stalled, self.damping) = ((self.iterations, self.best.score), false, None);
    }

    fn step(&mut self, bench: &mut Bench<'_>) -> Step {
        let (task, mut x) = (bench.task, std::mem::take(&mut self.x));
        let mut lbfgs = std::mem::take(&mut self.lbfgs);
        let objective = self.objective(task);
        let mut damping = self.damping.unwrap_or_else(|| FIRST_DAMPING * square(&objective.residuals(&x)));
        let step = match &mut bench.marquardt {
            Some(marquardt) => {
                let part = self.syllabus.sample.as_ref();
                let sample =
                    part.map_or(objective, |(batch, weights)| Objective { batch, weights, ..objective });
                marquardt.iterate((objective, sample), &self.prior, &task.cost, &mut x, &mut damping)
            }
            None => lbfgs.iterate(objective, &self.prior, &task.cost, &mut x),
        };
        (self.x, self.lbfgs, self.damping) = (x, lbfgs, step.moved.then_some(damping));
        step
    }

    /// MacKay's update: α is the residuals' variance over that of the weights which the data determine.
    fn update_prior(&mut self, bench: &Bench<'_>, misfit: f64) {
        let rows = (self.syllabus.batch.spans.len() * bench.task.cost.width) as f64;
        let learned = self.prior.centre.iter().any(Option::is_some);
        self.prior.alpha = match &bench.marquardt {
            _ if !learned => 0.0,
            // Without the curvature the weights are taken to have variance 1.
            None => misfit / rows,
            Some(marquardt) => {
                let determined = marquardt.determined().clamp(1.0, rows.min(self.x.len() as f64));
                let noise = misfit / (rows - determined).max(0.1 * rows);
                noise / (square(&self.prior.deviation(&self.x)) / determined).max(LEAST_VARIANCE)
            }
        };
    }

    /// Takes one iteration, and gives its cost.
    pub fn advance(&mut self, bench: &mut Bench<'_>) -> f64 {
        let step = self.step(bench);
        self.iterations += 1;
        let (task, period) = (bench.task, self.iterations.is_multiple_of(PERIOD) || !step.moved);
        let (snapshot, [training, validation]) = bench.judge(self.chart, &self.x, self.syllabus.size);
        let judged: usize = bench.trials.iter().map(|spans| count(spans)).sum();
        let work = step.work + task.cost.images(judged + self.syllabus.size.min(WATCHED));
        if snapshot.score < GAIN * self.gain.1 || self.syllabus.is_growing_outward() {
            self.gain = (self.iterations, snapshot.score);
        }
        // With nothing held out, the objective has seen more samples than the score, and knows better.
        let outranked =
            task.split.validation.is_empty() && bench.trials.is_empty() && self.syllabus.size > WATCHED;
        if snapshot.score < self.best.score * if outranked { 2.0 } else { 1.0 } {
            self.best = Snapshot { horizon: self.syllabus.horizon, iteration: self.iterations, ..snapshot };
        }
        if !period {
            return work;
        }
        if step.moved {
            self.update_prior(bench, step.misfit);
        }
        let theta = self.chart.theta(&self.x);
        let idle = self.iterations - self.gain.0;
        let stuck = !step.moved || idle > PATIENCE.max(self.iterations / 3);
        if self.syllabus.is_growing_outward() {
            self.syllabus.grow_outward();
        } else {
            self.syllabus.rebalance(task, &training);
            let overfits = task.relative(&validation) > GAP * task.relative(&training);
            let due = self.iterations >= self.rung + if self.rung == 0 { SETTLE } else { RUNG };
            let widened = overfits && self.syllabus.widen(task);
            let lengthened = (due || stuck) && self.syllabus.lengthen(task, &theta);
            if lengthened {
                self.rung = self.iterations;
            }
            if lengthened || (widened && stuck) {
                self.gain.0 = self.iterations;
            }
            self.stalled = stuck && !widened && !lengthened;
        }
        self.syllabus.prepare(task, &theta);
        work + task.cost.factorisation(&self.syllabus.batch)
    }
}
