//! How well some weights do, in one number that bad values hardly move.

use super::curriculum::{Curriculum, Origin};
use super::tuning::Tuning;
use crate::fit::problem::{Task, WATCHED};
use crate::fit::solve::RobustLoss;
use crate::numerics::linear::add_scaled;
use crate::numerics::statistics::{geometric_mean, mean};

/// A sample is past helping at 100 times the residual that holds, or that is usual.
const FAR: f64 = 1e4;

#[derive(Clone)]
pub struct Score {
    /// Free of units; lower is better. It covers one step on unseen samples and, for trajectories, every horizon.
    pub value: f64,
    /// The same for one step alone.
    pub one_step: f64,
    /// The relative mean squared error of all samples, seen or not, with none forgiven.
    pub mean: f64,
    /// Mean squared errors in the data's units, without the samples that are far off.
    pub training_error: f64,
    pub validation_error: Option<f64>,
    /// The robust error of each component in training, and how many times that the unseen samples have.
    pub errors: Vec<f64>,
    pub gap: f64,
    /// The loss that suits the samples in use.
    pub loss: RobustLoss,
}

fn is_held(error: f64, task: &Task<'_>) -> bool {
    error * task.width() as f64 <= task.holds()
}

impl Score {
    /// Whether the usual sample holds.
    pub fn holds(&self, task: &Task<'_>) -> bool {
        is_held(self.value, task)
    }

    /// Whether it does so for one step, however rollouts fare.
    pub fn holds_a_step(&self, task: &Task<'_>) -> bool {
        is_held(self.one_step, task)
    }

    pub fn new(task: &Task<'_>, tuning: &Tuning, curriculum: &Curriculum, theta: &[f64]) -> Self {
        let (split, measure, holds) = (task.split, &curriculum.measure, task.holds());
        let training = &split.training[..curriculum.size.min(WATCHED)];
        let (is_plain, is_thorough) = (curriculum.origin == Origin::Plain, curriculum.is_judged_on_all());
        let unused = if is_thorough && !split.validation.is_empty() {
            &split.training[curriculum.size..]
        } else {
            &[]
        };
        let unseen = Vec::from_iter(split.validation.iter().chain(unused).take(WATCHED).copied());
        let sets = &[training, &unseen][..if unseen.is_empty() { 1 } else { 2 }];
        let residuals = Vec::from_iter(sets.iter().map(|set| task.residuals(theta, set)));
        let squares = Vec::from_iter(residuals.iter().map(|r| Vec::from_iter(measure.squares(r))));

        // Held-out samples have a say, so that the scale does not shrink with residuals that are merely memorised.
        let loss = |counts: &dyn Fn(usize) -> bool| {
            let of_set = |(set, squares): (&&[usize], &Vec<f64>)| {
                let counted = Vec::from_iter(
                    set.iter().zip(squares).filter(|(i, _)| counts(**i)).map(|(_, square)| *square),
                );
                (!counted.is_empty()).then(|| {
                    RobustLoss::suiting(
                        counted.into_iter(),
                        holds,
                        tuning.loss_width,
                        curriculum.origin == Origin::Core,
                    )
                })
            };
            let losses = sets.iter().zip(&squares).filter_map(of_set).chain(curriculum.least_loss);
            losses.reduce(RobustLoss::wider).filter(|_| split.len() >= 10 && !is_plain).unwrap_or_default()
        };
        let (whole, unseen) = (loss(&|_| true), sets.len() - 1);
        let errors = [0, unseen]
            .map(|set| task.robust_errors(sets[set], &residuals[set], &measure.scales, whole.scale));
        // The error of the usual samples, raised by the geometric mean of how far the others are beyond them.
        let beyond = RobustLoss::new(whole.scale, (100.0 * whole.scale).max(FAR * holds));
        let excess = mean(squares.iter().flatten().map(|&square| beyond.value(square) / beyond.scale)).exp();
        let rollouts = task.trials.iter().map(|spans| curriculum.final_error(task, tuning, theta, spans));
        let mse = |set: usize| {
            task.mse(&task.errors(
                sets[set],
                &residuals[set],
                squares[set].iter().map(|&square| square < FAR * whole.scale),
            ))
        };
        let judged = if curriculum.origin == Origin::Given { &errors[..] } else { &errors[1..] };
        let all = sets.concat();
        let mut plain = task.errors(&all, &residuals.concat(), std::iter::repeat(true));
        if is_thorough {
            add_scaled(&mut plain, 1.0, &task.spikes(theta, &all));
        }
        let plain = task.relative(&plain);
        let one_step = if is_plain {
            plain
        } else {
            excess * geometric_mean(judged.iter().map(|errors| task.relative(errors)))
        };
        Self {
            value: geometric_mean(rollouts.chain([one_step])).min(f64::INFINITY),
            one_step,
            mean: plain,
            training_error: mse(0),
            validation_error: (unseen > 0).then(|| mse(unseen)),
            gap: task.relative(&errors[1]) / task.relative(&errors[0]),
            errors: errors[0].clone(),
            // Once a core holds, the stages that are left must not widen the loss.
            loss: if curriculum.outward.is_none() || whole.scale <= 2.25 * holds {
                whole
            } else {
                loss(&|i| curriculum.reaches(task, i))
            },
        }
    }
}
