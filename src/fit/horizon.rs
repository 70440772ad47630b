//! For how many steps the fitted map holds.

use super::problem::Span;
use super::report::Rollouts;
use super::split::Stretch;
use super::task::Task;

/// Rollouts hold while their error is below this share of the data's standard deviation.
const HOLDS: f64 = 0.05;
/// The longest rollout, and about how many there are.
const LONGEST: usize = 10_000;
const ROLLOUTS: usize = 64;

/// Rollouts that reach the stretch after every number of steps that its trajectory allows.
fn reaching(stretch: &Stretch) -> Vec<Span> {
    let Span { start, end } = stretch.samples;
    let earliest = start.saturating_sub(LONGEST - (end - start).min(LONGEST)).max(stretch.origin);
    let starts = (earliest + 1..=start).rev().step_by((end - start).div_ceil(2)).chain([earliest]);
    starts.map(|first| first..end.min(first + LONGEST)).collect()
}

pub fn measure(task: &Task<'_>, theta: &[f64]) -> Option<Rollouts> {
    let (mut spans, mut stretches) = (Vec::new(), Vec::new());
    for stretch in &task.split.held_out {
        if spans.len() < ROLLOUTS {
            spans.extend(reaching(stretch));
            stretches.push(&stretch.samples);
        }
    }
    let is_held_out = |sample: usize| stretches.iter().any(|held| held.contains(&sample));
    let mut by_step = task.errors_by_step(theta, spans.clone(), is_held_out);
    // The end of a motion that dies down is its easiest part, so the way there counts too.
    for (held_out, all) in by_step.iter_mut().zip(task.errors_by_step(theta, spans, |_| true)) {
        held_out.iter_mut().zip(all).for_each(|(error, all)| *error = error.max(all));
    }
    let relative = |errors: &[f64]| {
        let shares = task.moving().map(|c| errors[c] / task.frame.components[c].spread.powi(2));
        shares.sum::<f64>() / task.moving().count() as f64
    };
    let horizon = by_step.iter().take_while(|errors| relative(errors) < HOLDS * HOLDS).count();
    let errors: Vec<f64> = by_step.iter().map(|errors| task.mse(errors).sqrt()).collect();
    (!errors.is_empty()).then_some(Rollouts { errors, horizon })
}
