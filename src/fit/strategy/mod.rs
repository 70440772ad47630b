//! The search of one network's weights: it trains the winner of a race of starts, and ends on all the data.

mod candidate;
mod curriculum;
mod descent;
mod monitor;
mod race;
mod score;
mod tuning;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub use candidate::Candidate;
pub use curriculum::Origin;
pub use monitor::{Callback, Limits, Monitor, Progress, Stop};
pub use score::Score;
pub use tuning::{Tuning, prior_strength};

use super::problem::Task;
use super::solve::{Lbfgs, Marquardt, Solver};

/// Each pass over large data has this many times the samples of the one before.
const GROWTH: usize = 4;

pub fn seeded_by(weights: &[f64]) -> Xoshiro256PlusPlus {
    let mix = |seed: u64, weight: &f64| Xoshiro256PlusPlus::seed_from_u64(seed ^ weight.to_bits()).random();
    Xoshiro256PlusPlus::seed_from_u64(weights.iter().fold(0, mix))
}

/// The work that a fit of one network plans.
pub fn budget(task: &Task<'_>, tuning: &Tuning, effort: f64) -> f64 {
    let for_solver = if task.cost.has_curvature { 1.0 } else { tuning.for_lbfgs };
    let factor = for_solver * if task.trials.is_empty() { 1.0 } else { tuning.for_rollouts };
    let iteration = task.cost.typical(curriculum::first_size(task, &Tuning::default()));
    effort * (factor * tuning.budget * (iteration / 0.008).sqrt()).min(tuning.largest_budget)
}

pub struct Search<'a, 'm, 'u> {
    /// Rollouts from noisy states mislead, so this has none until the states are seen to be exact.
    pub task: &'a Task<'a>,
    with_rollouts: &'a Task<'a>,
    tuning: &'a Tuning,
    solver: Box<dyn Solver>,
    pub monitor: &'m mut Monitor<'u>,
    effort: f64,
    /// The share of the fit that was over when the last start began.
    began: f64,
}

impl<'a, 'm, 'u> Search<'a, 'm, 'u> {
    pub fn new(
        with_rollouts: &'a Task<'a>,
        task: &'a Task<'a>,
        tuning: &'a Tuning,
        monitor: &'m mut Monitor<'u>,
        effort: f64,
    ) -> Self {
        let solver: Box<dyn Solver> = match task.cost.has_curvature {
            true => Box::new(Marquardt::new(tuning.corrections)),
            false => Box::new(Lbfgs::default()),
        };
        Self { task, with_rollouts, tuning, solver, monitor, effort, began: 0.0 }
    }

    /// Goes on with weights that an earlier search found, without rivals, on at least this many samples.
    pub fn resume<'c>(&mut self, mut given: Candidate<'c>, samples: Option<usize>) -> Candidate<'c> {
        samples.inspect(|&samples| given.resume(self.task, samples.max(given.curriculum.size)));
        self.monitor.begin(&given.best.score);
        given
    }

    pub fn allow_rollouts(&mut self, candidate: &mut Candidate<'_>) {
        if self.task.trials.len() < self.with_rollouts.trials.len() {
            (self.task, self.monitor.score) = (self.with_rollouts, f64::INFINITY);
            candidate.resume(self.task, candidate.curriculum.size);
        }
    }

    fn is_exact(&self, candidate: &Candidate<'_>) -> bool {
        candidate.best.score.value <= 2.0 * self.task.rounding.powi(2)
    }

    /// Trains until the start stalls, has had `iterations` in all, or the fit has reached the share `end`.
    fn run(&mut self, candidate: &mut Candidate<'_>, iterations: usize, end: f64) {
        while self.monitor.stop.is_none()
            && self.monitor.spent() < end
            && !(candidate.stalled || self.is_exact(candidate) || candidate.iterations >= iterations)
        {
            let spent = (self.monitor.spent() - self.began) / (1.0 - self.began);
            let work = candidate.advance(self.task, &mut *self.solver, spent, self.effort);
            self.monitor.record(&candidate.best.score, work);
        }
    }

    /// Trains the winner, for longer than planned while that pays, and says why that ended.
    pub fn train(&mut self, winner: &mut Candidate<'_>) -> Stop {
        let (end, planned) = (self.tuning.run_end, self.monitor.budget);
        self.run(winner, usize::MAX, end - 0.25);
        for left in (0..=self.tuning.extensions).rev() {
            let before = winner.best.score.value;
            self.run(winner, usize::MAX, end);
            if left == 0
                || self.monitor.work < end * self.monitor.budget
                || winner.best.score.value > 0.85 * before
            {
                break;
            }
            self.monitor.budget += 0.25 * planned;
        }
        match self.monitor.exhausted(end) {
            _ if self.is_exact(winner) => Stop::Precision,
            _ if winner.has_converged() => Stop::Converged,
            _ if winner.stalled => Stop::DiminishingReturns,
            stop => stop.unwrap_or(Stop::DiminishingReturns),
        }
    }

    /// A subset has found the map. The other samples of `task` then refine it in a few iterations, while affordable.
    pub fn take_in_the_rest(&mut self, winner: &mut Candidate<'_>, task: &'a Task<'a>) {
        let used = |monitor: &Monitor<'_>| [monitor.work, monitor.tightest().map_or(0.0, |(share, _)| share)];
        let (all, mut iterations) = (task.split.training.len(), (winner.best.iteration / 8).max(12));
        self.task = task;
        while winner.curriculum.size < all && self.monitor.stop.is_none() {
            let (before, first) = (used(self.monitor), winner.iterations);
            winner.resume(task, all.min(GROWTH * winner.curriculum.size));
            self.solver.restart();
            self.monitor.score = f64::INFINITY;
            self.run(winner, first + 3, f64::INFINITY);
            self.run(winner, first + std::mem::take(&mut iterations), 1.0);
            let after = used(self.monitor);
            let [work, share] = [0, 1].map(|i| GROWTH as f64 * (after[i] - before[i]));
            if work > self.effort * self.tuning.largest_budget || after[1] + share > 1.0 {
                return;
            }
        }
    }
}
