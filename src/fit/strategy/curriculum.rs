//! What a start trains on at the moment: which samples, over which horizon, and with which weights.

use super::tuning::{Tuning, balance};
use crate::fit::problem::{
    Batch, LADDER, LANES, LONGEST, Measure, Span, Task, WATCHED, count, singles, windows,
};
use crate::fit::solve::RobustLoss;
use crate::numerics::linear::square;
use crate::numerics::statistics::quantile;

/// The relative mean squared error below which a rollout's error is linear in the weights, so that it needs no shorter one first.
const CLOSE: f64 = 1e-6;

/// What a start began from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Origin {
    /// New weights, on all the data.
    #[default]
    New,
    /// New weights at the data's core, which they then keep at the cost of the outer data.
    Core,
    /// New weights that grow outward from the core under plain least squares, and so give up no sample.
    Plain,
    /// The user's weights, which an earlier fit may have trained on the held-out samples too.
    Given,
}

#[derive(Clone, Default)]
pub struct Curriculum {
    /// The length of the prefix of the training samples that is in use.
    pub size: usize,
    pub origin: Origin,
    /// While it grows outward: its stage, and the distance from the centre up to which samples are in use.
    pub outward: Option<(usize, f64)>,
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

pub fn first_size(task: &Task<'_>, tuning: &Tuning) -> usize {
    task.cost.samples_for(4).max(tuning.subset).min(task.split.training.len())
}

fn radius(task: &Task<'_>, sample: usize) -> f64 {
    square(&task.embedding.sample(task.data, sample))
}

impl Curriculum {
    pub fn new(task: &Task<'_>, tuning: &Tuning, origin: Origin) -> Self {
        let balance = vec![1.0; task.width()];
        let measure = Measure { scales: task.scales(&balance), ..Measure::default() };
        let mut new =
            Self { size: first_size(task, tuning), origin, horizon: 1, balance, measure, ..Self::default() };
        new.grow_to(
            task,
            tuning,
            if matches!(origin, Origin::Core | Origin::Plain) { 1 } else { tuning.stages },
        );
        new
    }

    /// Takes in the samples up to this stage. A core is a small part of the data, so it draws on more of them.
    pub fn grow_to(&mut self, task: &Task<'_>, tuning: &Tuning, stage: usize) {
        let most = first_size(task, tuning).max(WATCHED);
        let pool = &task.split.training[..task.split.training.len().min(most)];
        let share = (stage as f64 / tuning.stages as f64).max(8.0 / pool.len() as f64).min(1.0);
        if self.origin == Origin::Core {
            self.size = pool.len();
        }
        self.outward =
            (stage < tuning.stages).then(|| (stage, quantile(pool.iter().map(|&i| radius(task, i)), share)));
    }

    /// Rare samples and spikes set a mean error, so plain least squares looks at all, once it has grown to the rim.
    pub fn is_judged_on_all(&self) -> bool {
        self.origin == Origin::Plain && self.outward.is_none()
    }

    pub fn reaches(&self, task: &Task<'_>, sample: usize) -> bool {
        self.outward.is_none_or(|(_, reach)| radius(task, sample) <= reach)
    }

    /// Doubles the samples in use, if there are more, and either they `overfit` or the loss hears too few. Fewer than the
    /// first subset do while they have 4 residuals to each direction that is `determined`.
    pub fn widen(
        &mut self,
        task: &Task<'_>,
        tuning: &Tuning,
        determined: Option<f64>,
        overfit: bool,
    ) -> bool {
        let (size, first) = (self.size, first_size(task, tuning));
        let needed =
            determined.filter(|_| size < first).map_or(first, |count| (4.0 * count) as usize / task.width());
        let too_few = 4 * self.weights.len() < 3 * needed;
        self.size = (size << u8::from(overfit || too_few)).min(task.split.training.len());
        self.size > size
    }

    /// Lengthens the horizon, if the trajectories are longer and rollouts of that length stay on track. It passes over those
    /// that stay very close.
    pub fn lengthen(&mut self, task: &Task<'_>, tuning: &Tuning, theta: &[f64]) -> bool {
        let (before, longest) =
            (self.horizon, task.split.longest_horizon().min(LONGEST).min(task.cost.room() / LANES));
        let mut bound = tuning.tracking;
        while self.horizon < longest && !task.trials.is_empty() {
            let next = longest.min(self.horizon * LADDER);
            let rollouts =
                windows(task.split.orbits.iter().filter(|orbit| orbit.len() >= next), next, 2 * LANES);
            match self.final_error(task, tuning, theta, &rollouts) < bound {
                true => (self.horizon, bound) = (next, CLOSE),
                false => break,
            }
        }
        self.horizon > before
    }

    /// The relative error at the end of rollouts of equal length.
    pub fn final_error(&self, task: &Task<'_>, tuning: &Tuning, theta: &[f64], spans: &[Span]) -> f64 {
        let ends = Vec::from_iter(spans.iter().map(|span| span.end - 1));
        self.error(task, tuning, &ends, &task.final_residuals(theta, spans))
    }

    /// The relative error of some residuals, under the loss that would suit them.
    fn error(&self, task: &Task<'_>, tuning: &Tuning, samples: &[usize], residuals: &[f64]) -> f64 {
        let loss = RobustLoss::suiting(self.measure.squares(residuals), 0.0, tuning.loss_width, false);
        task.relative(&task.robust_errors(samples, residuals, &self.measure.scales, loss.scale))
    }

    /// Moves each component's weight halfway to that which its error asks for.
    pub fn rebalance(&mut self, task: &Task<'_>, errors: &[f64]) {
        let relative = |c: usize| errors[c].sqrt() / task.units[c] + task.rounding;
        let least = task.moving().map(relative).fold(f64::INFINITY, f64::min);
        for c in task.moving().filter(|_| least.is_finite()) {
            let is_noise = errors[c].sqrt() > task.spreads[c] / 2.0;
            self.balance[c] = (self.balance[c] * balance(relative(c), least, is_noise)).sqrt();
        }
        self.measure.scales = task.scales(&self.balance);
    }

    /// Lays out the batch: the pairs in use that the loss hears, and then rollouts that together count as much. Each
    /// step of these is scaled to the error of a pair.
    pub fn prepare(&mut self, task: &Task<'_>, tuning: &Tuning, theta: &[f64]) {
        let mut pairs = Vec::from_iter(
            task.split.training[..self.size].iter().copied().filter(|&i| self.reaches(task, i)),
        );
        let watched = pairs[..pairs.len().min(WATCHED)].to_vec();
        let residuals = task.residuals(theta, &watched);
        let mut heard = self.measure.squares(&residuals).map(|square| self.measure.loss.weight(square) > 0.0);
        if heard.clone().any(|heard| heard) {
            pairs.retain(|_| heard.next().unwrap_or(true));
        }
        let (mut rollouts, mut by_step) = (Vec::new(), Vec::new());
        if self.horizon > 1 {
            pairs.truncate(task.cost.room() / 2);
            let steps = (4 * pairs.len())
                .min(2 * WATCHED)
                .max(LANES * self.horizon)
                .min(task.cost.room() - pairs.len());
            rollouts = windows(
                task.split.orbits.iter().filter(|orbit| orbit.len() > 1),
                self.horizon,
                steps / self.horizon,
            );
            let one_step = self.error(task, tuning, &watched, &residuals);
            let mut worst = one_step;
            for (samples, residuals) in task.rollouts(theta, rollouts.clone()) {
                worst = worst.max(self.error(task, tuning, &samples, &residuals));
                by_step.push(if worst.is_normal() { (one_step / worst).sqrt() } else { 0.0 });
            }
        }
        let share = pairs.len() as f64 / count(&rollouts) as f64;
        let of_rollouts = rollouts
            .iter()
            .flat_map(|span| span.clone().zip(&by_step))
            .map(|(i, &factor)| (i, share, factor));
        let samples = pairs.iter().map(|&i| (i, 1.0, 1.0)).chain(of_rollouts);
        self.weights = samples.clone().map(|(i, share, _)| share * task.sample_weight(i)).collect();
        self.scales = samples
            .flat_map(|(.., factor)| self.measure.scales.iter().map(move |scale| factor * scale))
            .collect();
        self.batch = Batch::new([singles(&pairs), rollouts].concat());
    }
}
