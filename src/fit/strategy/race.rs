//! Trains several starts briefly, and keeps the best.

use super::descent::TRIFLE;
use super::{Candidate, Origin, Score, Search, seeded_by};
use crate::fit::scaling::Chart;

/// A start whose mean error is within this factor of its score has given up no sample.
const EVEN: f64 = 3.0;
/// Giving up the outer data must divide the score by this. Plain least squares must do so to the mean error, which bad
/// values would not allow.
const CLEARLY: f64 = 2.0;
/// Such a start goes on after half of its iterations if its rank is within this factor of the best at that point.
const PROMISING: f64 = 4.0;

impl<'a> Search<'a, '_, '_> {
    /// Gives the best of the `trained` weights and of new ones on `chart`, and the number of starts. Those are drawn
    /// by a seed that the `given` weights make.
    pub fn race<'c>(
        &mut self,
        mut trained: Option<Candidate<'c>>,
        chart: &'c Chart,
        given: &[f64],
    ) -> (Candidate<'c>, usize)
    where
        'a: 'c,
    {
        let (tuning, mut rng) = (self.tuning, seeded_by(given));
        let (mut leader, mut starts, mut origin) = (None::<Candidate<'c>>, 0, Origin::New);
        let mut least_rank = f64::INFINITY;
        loop {
            let is_new = trained.is_none();
            let mut start = trained
                .take()
                .unwrap_or_else(|| Candidate::drawn(self.task, tuning, chart, &mut rng, origin));
            starts += 1;
            let iterations = self.try_out(&mut start, starts == 1);
            let promises = match origin {
                Origin::Core => true,
                Origin::Plain => {
                    let rank = self.rank(&start.best.score);
                    least_rank = least_rank.min(rank);
                    rank <= PROMISING * least_rank && start.best.score.value < tuning.hopeless
                }
                Origin::New | Origin::Given => start.best.score.value < tuning.hopeless,
            };
            if promises {
                self.run(&mut start, iterations, tuning.run_end);
            }

            let agree = leader.as_ref().is_some_and(|leader| found_the_floor(leader, &start));
            let wins = leader.as_ref().is_none_or(|leader| self.beats(&start, leader));
            let mut best = leader.take().filter(|_| !wins).unwrap_or(start);
            origin = if is_new { self.next_origin(&mut best, starts) } else { Origin::New };

            let spent = self.monitor.spent();
            let end = match origin {
                Origin::Plain => tuning.hard_race_end,
                Origin::Core if starts < tuning.rivals.len() => tuning.hard_race_end,
                _ => {
                    let is_held = best.best.score.holds(self.task) && self.monitor.work > TRIFLE;
                    (if is_held { tuning.held_race_end } else { tuning.race_end })
                        - 0.5 * spent / starts as f64
                }
            };
            // Constants alone have nothing to draw.
            let is_last = starts
                >= if chart.learns() {
                    tuning.starts << u8::from(origin == Origin::Plain)
                } else {
                    tuning.starts.min(3)
                };
            if agree || is_last || spent > end || self.is_exact(&best) || self.monitor.stop.is_some() {
                if !wins {
                    self.solver.restart();
                }
                return (best, starts);
            }
            leader = Some(best);
        }
    }

    /// Trains a start until it shows its worth, and gives the iterations that it gets if that is high. The first also
    /// shows whether the states are exact enough for rollouts.
    fn try_out(&mut self, start: &mut Candidate<'_>, is_first: bool) -> usize {
        let (task, tuning, origin) = (self.task, self.tuning, start.curriculum.origin);
        let has_orbits = !self.with_rollouts.trials.is_empty();
        let iterations = tuning.race_iterations * if has_orbits { 3 } else { 2 } / 2;
        if origin == Origin::Given && has_orbits {
            start.resume(task, start.curriculum.size);
        }
        self.monitor.begin(&start.best.score);
        self.solver.restart();
        self.began = self.monitor.spent();
        // The starts of constants alone differ in one step, or not at all.
        if is_first && has_orbits && start.chart.learns() {
            // Trained weights show the noise as they are, and single steps alone would spoil their rollouts.
            if origin != Origin::Given {
                self.run(start, iterations / 6, tuning.run_end);
            }
            let theta = start.chart.theta(&start.best.x);
            let is_exact = task.has_noisy_orbits(&start.curriculum.measure, &theta) != Some(true);
            if is_exact && task.data.origin().unmeasured().is_empty() {
                self.allow_rollouts(start);
            }
        }
        // One that grows outward needs longer to show its worth.
        self.run(start, iterations / if origin == Origin::Plain { 2 } else { 6 }, tuning.run_end);
        iterations
    }

    /// Orders starts under plain least squares. Their score is mostly the luck of a few edges, while the error in
    /// training shows how low a minimum is.
    fn rank(&self, score: &Score) -> f64 {
        score.value * self.task.relative(&score.errors)
    }

    fn beats(&self, start: &Candidate<'_>, leader: &Candidate<'_>) -> bool {
        let replaces = |plain: &Score, robust: &Score| {
            let fits_more = !robust.holds_a_step(self.task) && plain.mean < robust.mean / CLEARLY;
            plain.mean < self.tuning.hopeless && (fits_more || plain.value < robust.value)
        };
        let price =
            |start: &Candidate<'_>| if start.curriculum.origin == Origin::Core { CLEARLY } else { 1.0 };
        let (own, other) = (&start.best.score, &leader.best.score);
        match [start, leader].map(|start| start.curriculum.origin == Origin::Plain) {
            [true, true] => self.rank(own) < self.rank(other),
            [true, false] => replaces(own, other),
            [false, true] => !replaces(other, own),
            [false, false] => price(start) * own.value < price(leader) * other.value,
        }
    }

    /// How the next start begins. A `leader` that does not hold, but fits all samples alike, is kept from giving any up.
    fn next_origin(&self, leader: &mut Candidate<'_>, starts: usize) -> Origin {
        let (tuning, score) = (self.tuning, &leader.best.score);
        let (holds, fits_all) = (score.holds_a_step(self.task), score.mean < tuning.hopeless);
        let is_even = fits_all && score.mean < EVEN * score.one_step;
        if is_even && !holds && !leader.stalled && tuning.rivals.contains(&Origin::Plain) {
            leader.curriculum.origin = Origin::Plain;
            leader.resume(self.task, leader.curriculum.size);
        }
        let rivals = tuning.rivals.iter().filter(|&&origin| origin != Origin::Core || !fits_all);
        match leader.curriculum.origin {
            Origin::Plain => Origin::Plain,
            _ if holds || is_even => Origin::New,
            _ => *rivals.cycle().nth(starts).unwrap_or(&Origin::New),
        }
    }
}

/// Whether two starts have stalled at the same score.
fn found_the_floor(a: &Candidate<'_>, b: &Candidate<'_>) -> bool {
    let (x, y) = (a.best.score.value, b.best.score.value);
    a.stalled && b.stalled && x.max(y) < 1.05 * x.min(y)
}
