//! Races several starts, trains the winner, and ends on all the data.

use super::candidate::{Bench, Candidate, Snapshot};
use super::marquardt::Marquardt;
use super::monitor::Monitor;
use super::report::Stop;
use super::starts::Starts;
use super::syllabus::Syllabus;
use super::task::Task;

/// The effort for a fit whose iterations cost `USUAL`. It grows as the square root of their cost.
const BUDGET: f64 = 6.0;
const USUAL: f64 = 0.008;
const LARGEST_BUDGET: f64 = 80.0;
/// Rollouts make iterations dearer.
const FOR_TRAJECTORIES: f64 = 5.0;
/// L-BFGS gains less from each.
const FOR_LBFGS: f64 = 2.0;
/// Iterations that each start gets.
const HEAT: usize = 120;
const MOST_STARTS: usize = 12;
const FINALISTS: usize = 3;
/// The shares of the fit at which the heats, the final and the winner's run end.
const HEATS_END: f64 = 0.25;
const FINAL_END: f64 = 0.45;
const RUN_END: f64 = 0.8;
/// The budget grows by a quarter, up to twice, while the last quarter has cut the score by this factor.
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
    bench: Bench<'a>,
    monitor: &'a mut Monitor<'m>,
}

impl Search<'_, '_> {
    fn is_exact(&self, candidate: &Candidate<'_>) -> bool {
        candidate.best.score <= 2.0 * self.bench.task.rounding.powi(2)
    }

    /// Trains until the start stalls, `enough` says so, or the fit has reached the share `end`.
    fn run(&mut self, candidate: &mut Candidate<'_>, end: f64, enough: impl Fn(&Candidate<'_>) -> bool) {
        while self.monitor.stop.is_none()
            && self.monitor.spent() < end
            && !(candidate.stalled || self.is_exact(candidate) || enough(candidate))
        {
            let work = candidate.advance(&mut self.bench);
            self.monitor.record(&candidate.best, work);
        }
    }

    /// Adds starts to the pool, the best first, until their share of what is left is used.
    fn heats<'c>(&mut self, pool: &mut Vec<Candidate<'c>>, starts: &mut Starts<'c>) {
        let began = self.monitor.spent();
        let end = began + HEATS_END * (1.0 - began);
        for done in 1..=MOST_STARTS {
            let best = pool.first().map_or(f64::INFINITY, |leader| leader.best.score);
            let Some(mut candidate) = starts.next(&self.bench, best) else { break };
            if self.monitor.history.is_empty() {
                self.monitor.record(&candidate.best, 0.0);
            }
            let trajectories = !self.bench.trials.is_empty();
            let heat = HEAT * if trajectories { 3 } else { 2 } / 2;
            self.run(&mut candidate, RUN_END, |candidate| candidate.iterations >= heat);
            pool.push(candidate);
            pool.sort_by(|a, b| a.best.score.total_cmp(&b.best.score));
            let spent = self.monitor.spent();
            if self.is_settled(pool) || spent + 0.5 * (spent - began) / done as f64 > end {
                break;
            }
        }
        pool.truncate(FINALISTS);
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
            self.run(candidate, RUN_END.min(began + share * f64::from(place) / count), |_| false);
        }
        pool.sort_by(|a, b| a.best.score.total_cmp(&b.best.score));
    }

    /// Trains the best weights on the first `size` samples.
    fn pass(&mut self, winner: &mut Candidate<'_>, size: usize, iterations: usize, end: f64) {
        winner.resume(&self.bench, size);
        self.monitor.score = f64::INFINITY;
        let last = winner.iterations + iterations;
        self.run(winner, end, |winner| winner.iterations >= last);
    }

    /// A subset of large data finds the map. The rest then averages out the noise, in a few iterations.
    fn take_in_the_rest(&mut self, winner: &mut Candidate<'_>, effort: f64) {
        let used = |monitor: &Monitor<'_>| (monitor.work, monitor.tightest().map_or(0.0, |(share, _)| share));
        let all = self.bench.task.split.training.len();
        while winner.syllabus.size < all && self.monitor.stop.is_none() {
            let before = used(self.monitor);
            self.pass(winner, all.min(GROWTH * winner.syllabus.size), 3, f64::INFINITY);
            let (after, next) = (used(self.monitor), GROWTH as f64);
            if next * (after.0 - before.0) > effort * LARGEST_BUDGET
                || after.1 + next * (after.1 - before.1) > 1.0
            {
                return;
            }
        }
    }

    /// Trains the winner, for longer than planned while that pays.
    fn long_run(&mut self, winner: &mut Candidate<'_>, planned: f64) {
        self.run(winner, RUN_END - 0.25, |_| false);
        loop {
            let before = winner.best.score;
            self.run(winner, RUN_END, |_| false);
            let by_budget = self.monitor.work >= RUN_END * self.monitor.budget;
            if !by_budget || winner.best.score > PAYS * before || self.monitor.budget > 1.9 * planned {
                return;
            }
            self.monitor.budget += 0.25 * planned;
        }
    }
}

/// `whole` is `task` with nothing held out.
pub fn search<'c>(
    [task, whole]: [&Task<'_>; 2],
    mut starts: Starts<'c>,
    monitor: &mut Monitor<'_>,
    effort: f64,
) -> Outcome<'c> {
    let marquardt = task.cost.has_curvature.then(Marquardt::new);
    let iteration = task.cost.iteration(Syllabus::new(task, None).size);
    let trials = task.trials();
    let factor = if trials.is_empty() { 1.0 } else { FOR_TRAJECTORIES }
        * if marquardt.is_some() { 1.0 } else { FOR_LBFGS };
    let planned = effort * (factor * BUDGET * (iteration / USUAL).sqrt()).min(LARGEST_BUDGET);
    monitor.budget = planned;
    let mut search = Search { bench: Bench { task, marquardt, trials }, monitor };

    let mut pool = Vec::new();
    loop {
        let before = starts.count;
        search.heats(&mut pool, &mut starts);
        if !search.is_settled(&pool) {
            search.finals(&mut pool);
            search.long_run(&mut pool[0], planned);
        }
        if search.is_settled(&pool) || starts.count == before || search.monitor.spent() > FINAL_END {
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

    let mut search = Search {
        bench: Bench { task: whole, trials: whole.trials(), ..search.bench },
        monitor: search.monitor,
    };
    if search.monitor.stop.is_none() && !task.split.validation.is_empty() {
        let uses_all = winner.syllabus.size == task.split.training.len();
        let size = if uses_all { whole.split.training.len() } else { winner.syllabus.size };
        search.pass(&mut winner, size, (validated.iteration / 3).max(12), 1.0);
        search.take_in_the_rest(&mut winner, effort);
    }
    Outcome { winner, validated, stop: search.monitor.stop.unwrap_or(stop), starts: starts.count }
}
