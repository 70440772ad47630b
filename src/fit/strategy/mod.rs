//! Races several starts, trains the winner, and ends on all the data.

mod candidate;
pub mod constants;
mod curriculum;
mod monitor;
mod starts;
mod tuning;

pub use candidate::{Candidate, Snapshot, judge};
use curriculum::Curriculum;
pub use monitor::{Callback, Limits, Monitor, Progress, Stop};
pub use starts::Starts;
pub use tuning::Tuning;

use super::problem::Task;
use super::solve::{Lbfgs, Marquardt, Solver};

const HEATS_END: f64 = 0.25;
const FINAL_END: f64 = 0.45;
const RUN_END: f64 = 0.8;
const PAYS: f64 = 0.7;
/// Each pass over large data has this many times the samples of the one before.
const GROWTH: usize = 4;
/// Starts whose scores are this close have found the same floor.
const AGREE: f64 = 1.05;

pub struct Outcome<'a> {
    pub winner: Candidate<'a>,
    /// The winner before it saw the held-out samples.
    pub validated: Snapshot,
    pub stop: Stop,
    pub starts: usize,
}

struct Search<'a, 'm> {
    task: &'a Task<'a>,
    tuning: &'a Tuning,
    solver: Box<dyn Solver>,
    last: Option<(u64, usize)>,
    monitor: &'a mut Monitor<'m>,
}

impl Search<'_, '_> {
    fn is_exact(&self, candidate: &Candidate<'_>) -> bool {
        candidate.best.score <= 2.0 * self.task.rounding.powi(2)
    }

    /// Trains until the start stalls, has had `iterations` in all, or the fit has reached the share `end`.
    fn run(&mut self, candidate: &mut Candidate<'_>, iterations: usize, end: f64) {
        if candidate.iterations == 0 || self.last != Some((candidate.best.score.to_bits(), candidate.iterations)) {
            self.solver.restart();
        }
        while self.monitor.stop.is_none()
            && self.monitor.spent() < end
            && !(candidate.stalled || self.is_exact(candidate) || candidate.iterations >= iterations)
        {
            let work = candidate.advance(self.task, &mut *self.solver, self.monitor.spent());
            self.monitor.record(&candidate.best, work);
        }
        self.last = Some((candidate.best.score.to_bits(), candidate.iterations));
    }

    /// Adds starts to the pool, the best first, until their share of what is left is used.
    fn heats<'c>(&mut self, pool: &mut Vec<Candidate<'c>>, starts: &mut Starts<'c>) {
        let began = self.monitor.spent();
        let end = began + super::knob("heats_end", HEATS_END) * (1.0 - began);
        let iterations = self.tuning.first_iterations * if self.task.trials.is_empty() { 2 } else { 3 } / 2;
        for done in 1..=self.tuning.starts {
            let best = pool.first().map_or(f64::INFINITY, |leader| leader.best.score);
            let Some(mut candidate) = starts.next(self.task, best) else { break };
            self.monitor.begin(&candidate.best);
            self.run(&mut candidate, super::knob("glance", 20.0) as usize, RUN_END);
            if candidate.best.score < super::knob("hopeless", 0.01) || candidate.curriculum.core_first {
                self.run(&mut candidate, iterations, RUN_END);
            }
            pool.push(candidate);
            pool.sort_by(|a, b| a.best.score.total_cmp(&b.best.score));
            let spent = self.monitor.spent();
            let wants_core = starts.drawn == 1 && pool[0].best.score > self.task.holds() / self.task.width() as f64 && spent < 0.5 && self.tuning.starts > 1;
            if self.is_settled(pool) || (!wants_core && spent + 0.5 * (spent - began) / done as f64 > end) {
                break;
            }
        }
        pool.truncate(self.tuning.finalists);
    }

    /// Whether no further start can do better: one is exact, or two have stalled at the same score.
    fn is_settled(&self, pool: &[Candidate<'_>]) -> bool {
        let agree = |other: &Candidate<'_>| other.stalled && other.best.score < AGREE * pool[0].best.score;
        self.monitor.stop.is_some()
            || self.is_exact(&pool[0])
            || (pool[0].stalled && pool[1..].iter().any(agree))
    }

    fn finals(&mut self, pool: &mut [Candidate<'_>]) {
        let (began, count) = (self.monitor.spent(), pool.len() as f64);
        let share = (FINAL_END - HEATS_END) * (1.0 - began) / (1.0 - HEATS_END);
        for (place, candidate) in (1..).zip(pool.iter_mut()) {
            self.run(candidate, usize::MAX, RUN_END.min(began + share * f64::from(place) / count));
        }
        pool.sort_by(|a, b| a.best.score.total_cmp(&b.best.score));
    }

    fn long_run(&mut self, winner: &mut Candidate<'_>, planned: f64) {
        self.run(winner, usize::MAX, RUN_END - 0.25);
        loop {
            let before = winner.best.score;
            self.run(winner, usize::MAX, RUN_END);
            let by_budget = self.monitor.work >= RUN_END * self.monitor.budget;
            if !by_budget
                || winner.best.score > PAYS * before
                || self.monitor.budget > self.tuning.extension * planned
            {
                return;
            }
            self.monitor.budget += 0.25 * planned;
        }
    }

    /// A subset has found the map. The other samples then refine it, in a few iterations, while `affordable`.
    fn take_in_the_rest(&mut self, winner: &mut Candidate<'_>, affordable: f64) {
        let used = |monitor: &Monitor<'_>| (monitor.work, monitor.tightest().map_or(0.0, |(share, _)| share));
        let (all, mut limit) = (self.task.split.training.len(), ((winner.best.iteration / 3).max(12), 1.0));
        while winner.curriculum.size < all && self.monitor.stop.is_none() {
            let before = used(self.monitor);
            winner.resume(self.task, all.min(GROWTH * winner.curriculum.size));
            self.monitor.score = f64::INFINITY;
            let least = winner.iterations + 3;
            self.run(winner, winner.iterations + limit.0, limit.1);
            self.run(winner, least, f64::INFINITY);
            let (after, next) = (used(self.monitor), GROWTH as f64);
            if next * (after.0 - before.0) > affordable || after.1 + next * (after.1 - before.1) > 1.0 {
                return;
            }
            limit.0 = 0;
        }
    }
}

/// Trains on `task`, and then on the rest of the samples of `last`.
pub fn search<'c>(
    [task, last]: [&Task<'_>; 2],
    tuning: &Tuning,
    mut starts: Starts<'c>,
    monitor: &mut Monitor<'_>,
    effort: f64,
) -> Outcome<'c> {
    let (solver, for_solver): (Box<dyn Solver>, _) = match task.cost.has_curvature {
        true => (Box::new(Marquardt::new(tuning.corrections)), 1.0),
        false => (Box::new(Lbfgs::default()), tuning.for_lbfgs),
    };
    let factor = for_solver * if task.trials.is_empty() { 1.0 } else { tuning.for_rollouts };
    let iteration = task.cost.typical(Curriculum::first_size(task, tuning));
    let planned = effort * (factor * tuning.budget * (iteration / 0.008).sqrt()).min(tuning.largest_budget);
    monitor.budget = planned;
    let mut search = Search { task, tuning, solver, monitor, last: None };

    let mut pool = Vec::new();
    loop {
        let before = starts.count;
        search.heats(&mut pool, &mut starts);
        if !search.is_settled(&pool) {
            search.finals(&mut pool);
            search.long_run(&mut pool[0], planned);
        }
        if search.is_settled(&pool)
            || starts.count == before
            || search.monitor.spent() > FINAL_END
            || super::knob("rounds", 1.0) == 0.0
        {
            break;
        }
    }
    let mut winner = pool.swap_remove(0);
    let validated = winner.best.clone();
    let stop = match search.monitor.tightest() {
        _ if search.is_exact(&winner) => Stop::Precision,
        _ if winner.stalled => Stop::Converged,
        Some((RUN_END.., limit)) => limit,
        _ => Stop::DiminishingReturns,
    };
    // Samples that are merely memorised would teach little, and leave nothing to judge the map by.
    search.task = if validated.memorises() { task } else { last };
    search.take_in_the_rest(&mut winner, effort * tuning.largest_budget);
    Outcome { winner, validated, stop: search.monitor.stop.unwrap_or(stop), starts: starts.count }
}
