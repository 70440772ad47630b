//! What a start trains on at the moment: which samples, over which horizon, and with which weights.

use super::Tuning;
use crate::fit::problem::{Batch, LADDER, LANES, LONGEST, Measure, Task, WATCHED, count, singles, windows};
use crate::fit::solve::RobustLoss;
use crate::numerics::neighbours::squared_distance;
use crate::numerics::statistics::quantile;

/// Rollouts have this many times as many steps as there are pairs in use, of at most `MOST_PAIRS`.
const OVERLAP: usize = 4;
const MOST_PAIRS: usize = 2048;
/// A component whose error is above this share of its variance is taken for noise.
const UNEXPLAINED: f64 = 0.25;

#[derive(Clone)]
pub struct Curriculum {
    /// The length of the prefix of the training samples that is in use.
    pub size: usize,
    /// While the training set grows outward: its stage, and the distances of the training and the validation
    /// samples from where it began.
    outward: Option<(usize, [Vec<f64>; 2])>,
    /// The distance up to which samples are in use.
    radius: f64,
    /// Whether it began at a core, which it then keeps at the cost of the outer data.
    pub core_first: bool,
    pub horizon: usize,
    /// The weight of each component, times its unit.
    balance: Vec<f64>,
    pub measure: Measure,
    /// The loss that suited the held-out samples, before they trained too.
    pub least_loss: Option<RobustLoss>,
    pub batch: Batch,
    /// The factor on each of the batch's residuals, and the weight of each of its samples.
    pub scales: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Curriculum {
    /// Starts with the samples around the point `centre`, or with the whole first subset.
    pub fn new(task: &Task<'_>, tuning: &Tuning, centre: Option<&[f64]>) -> Self {
        let (size, balance) = (Self::first_size(task, tuning), vec![1.0; task.width()]);
        let distances = |centre: &[f64], samples: &[usize]| {
            samples.iter().map(|&i| squared_distance(&task.embedding.sample(task.data, i), centre)).collect()
        };
        let sets = [&task.split.training, &task.split.validation]
            .map(|set| &set[..set.len().min(size.max(WATCHED))]);
        let outward = centre.map(|centre| (0, sets.map(|samples| distances(centre, samples))));
        let measure = Measure { scales: task.scales(&balance), loss: RobustLoss::SQUARES };
        let (batch, scales, weights) = Default::default();
        let mut new = Self {
            size,
            outward,
            radius: f64::INFINITY,
            core_first: centre.is_some(),
 horizon: 1,
            balance,
            measure,
            least_loss: None,
            batch,
            scales,
            weights,
        };
        new.grow_to(task, tuning, 1);
        new
    }

    pub fn first_size(task: &Task<'_>, tuning: &Tuning) -> usize {
        task.cost.samples_for(4).max(tuning.subset).min(task.split.training.len())
    }

    /// The stage of growth, if that is not over.
    pub fn stage(&self) -> Option<usize> {
        self.outward.as_ref().map(|(stage, _)| *stage)
    }

    /// Takes in the samples up to this stage, if it is still growing. The inner stages draw on more of the data, so
    /// that they are as well determined.
    pub fn grow_to(&mut self, task: &Task<'_>, tuning: &Tuning, next: usize) {
        let Some((stage, [training, _])) = &mut self.outward else { return };
        let share = (next as f64 / tuning.stages as f64).max(8.0 / training.len() as f64).min(1.0);
        self.size = ((Self::first_size(task, tuning) as f64 / share) as usize).min(training.len());
        (*stage, self.radius) = (next, quantile(training.iter().copied(), share));
        self.outward.take_if(|_| next >= tuning.stages);
    }

    /// Whether the sample at this place of the training (0) or validation (1) set is within the stage's reach.
    pub fn reaches(&self, set: usize, place: usize) -> bool {
        self.outward.as_ref().is_none_or(|(_, distances)| distances[set][place] <= self.radius)
    }

    /// Doubles the samples in use, if there are more.
    pub fn widen(&mut self, task: &Task<'_>) -> bool {
        let size = self.size;
        self.size = (2 * size).min(task.split.training.len());
        self.size > size
    }

    /// Lengthens the horizon, if the trajectories are longer and rollouts of that length stay on track.
    pub fn lengthen(&mut self, task: &Task<'_>, tuning: &Tuning, theta: &[f64]) -> bool {
        let most = task.split.longest_horizon().min(LONGEST).min(task.cost.room() / LANES);
        let next = (self.horizon * LADDER).min(most);
        let rollouts = windows(task.split.orbits.iter().filter(|orbit| orbit.len() >= next), next, 2 * LANES);
        let tracks =
            next > self.horizon && self.rollout_error(task, tuning, theta, &rollouts) < tuning.tracking;
        self.horizon = if tracks { next } else { self.horizon };
        tracks
    }

    /// The relative error at the end of rollouts of equal length.
    pub fn rollout_error(
        &self,
        task: &Task<'_>,
        tuning: &Tuning,
        theta: &[f64],
        spans: &[std::ops::Range<usize>],
    ) -> f64 {
        let ends = Vec::from_iter(spans.iter().map(|span| span.end - 1));
        self.own_error(task, tuning, &ends, &task.final_residuals(theta, spans))
    }

    /// The relative error of some residuals, under the loss that would suit them.
    fn own_error(&self, task: &Task<'_>, tuning: &Tuning, samples: &[usize], residuals: &[f64]) -> f64 {
        let scale = tuning.loss_scale(self.measure.squares(residuals), f64::INFINITY);
        task.relative(&task.robust_errors(samples, residuals, &self.measure.scales, scale))
    }

    /// Weighs each component by the inverse of its error, as the likelihood of unknown noise does. So a plane
    /// of noise does not bend the others.
    pub fn rebalance(&mut self, task: &Task<'_>, tuning: &Tuning, errors: &[f64]) {
        let relative = |c: usize| errors[c].sqrt() / task.units[c] + task.rounding;
        let best = task.moving().map(relative).fold(f64::INFINITY, f64::min);
        for c in task.moving().filter(|_| best.is_finite() && tuning.least_balance < 1.0) {
            let noise = errors[c] > UNEXPLAINED * task.spreads[c].powi(2);
            let wanted = (best / relative(c)).max(if noise { task.rounding } else { tuning.least_balance });
            self.balance[c] = (self.balance[c] * wanted).sqrt();
        }
        self.measure.scales = task.scales(&self.balance);
    }

    /// Lays out the batch: the pairs in use, and then rollouts that together count as much. Each step of these is
    /// scaled to the error of a pair.
    pub fn prepare(&mut self, task: &Task<'_>, tuning: &Tuning, theta: &[f64]) {
        let places = (0..self.size).filter(|&place| self.reaches(0, place));
        let mut pairs = Vec::from_iter(places.map(|place| task.split.training[place]));
        if pairs.len() <= 4 * WATCHED {
            let residuals = task.residuals(theta, &pairs);
            let mut heard =
                self.measure.squares(&residuals).map(|square| self.measure.loss.weight(square) > 0.0);
            if heard.clone().any(|heard| heard) {
                pairs.retain(|_| heard.next() == Some(true));
            }
        }
        let (mut rollouts, mut by_step) = (Vec::new(), Vec::new());
        if self.horizon > 1 {
            pairs.truncate(task.cost.room() / 2);
            let steps = (OVERLAP * pairs.len().min(MOST_PAIRS)).max(LANES * self.horizon);
            let most = steps.min(task.cost.room() - pairs.len()) / self.horizon;
            rollouts = windows(task.split.orbits.iter().filter(|orbit| orbit.len() > 1), self.horizon, most);
            let watched = &pairs[..pairs.len().min(WATCHED)];
            let one_step = self.own_error(task, tuning, watched, &task.residuals(theta, watched));
            let mut worst = one_step;
            for (samples, residuals) in task.rollouts(theta, rollouts.clone()) {
                worst = worst.max(self.own_error(task, tuning, &samples, &residuals));
                by_step.push(if worst.is_normal() { (one_step / worst).sqrt() } else { 0.0 });
            }
        }
        let share = pairs.len() as f64 / count(&rollouts) as f64;
        let of_pairs = pairs.iter().map(|&sample| (task.sample_weight(sample), 1.0));
        let steps = rollouts.iter().flat_map(|span| span.clone().zip(&by_step));
        let factors: Vec<f64>;
        (self.weights, factors) =
            of_pairs.chain(steps.map(|(i, &factor)| (share * task.sample_weight(i), factor))).unzip();
        self.scales =
            factors.iter().flat_map(|factor| self.measure.scales.iter().map(move |s| factor * s)).collect();
        self.batch = Batch::new([singles(&pairs), rollouts].concat());
    }
}
