//! For how many steps the fitted map holds.

use std::fmt::{self, Display, Formatter};

use crate::fit::problem::{HeldOut, Span, Task};
use crate::numerics::statistics::mean;

/// Rollouts hold while their error is below this share of the data's standard deviation.
pub const HOLDS: f64 = 0.05;
/// The longest rollout, and about how many there are.
const LONGEST: usize = 10_000;
const ROLLOUTS: usize = 64;

/// How the error grows when the map is iterated.
///
/// The rollouts lead into held-out data, before a last pass took those in too. Each error is the larger of that
/// at held-out samples and that at all which the rollouts pass.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rollouts {
    /// `errors[k]` is the root mean square error after k + 1 steps, in the data's units.
    pub errors: Vec<f64>,
    /// The number of steps for which the error stays below 5% of the data's standard deviation. If it equals
    /// `errors.len()`, the rollouts held for as long as the data could test them.
    pub horizon: usize,
}

impl Display for Rollouts {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (horizon, tested) = (self.horizon, self.errors.len());
        let last = self.errors.last().copied().unwrap_or(0.0);
        if horizon == tested {
            write!(
                f,
                "hold for all {tested} steps that the data can test, with an rms error of {last:.1e} at the end"
            )
        } else {
            write!(f, "hold for {horizon} of {tested} steps, to within 5% of the data's spread")
        }
    }
}

/// Rollouts that reach the part after every number of steps that its trajectory allows.
fn reaching(part: &HeldOut) -> Vec<Span> {
    let Span { start, end } = part.samples;
    let earliest = start.saturating_sub(LONGEST - (end - start).min(LONGEST)).max(part.origin);
    let starts = (earliest + 1..=start).rev().step_by((end - start).div_ceil(2)).chain([earliest]);
    starts.map(|first| first..end.min(first + LONGEST)).collect()
}

/// `set_aside` is in rising order.
pub fn measure(task: &Task<'_>, theta: &[f64], set_aside: &[usize]) -> Option<Rollouts> {
    // A bad state spoils the steps on both sides of it. One bad step alone is a true break in the motion.
    let is_aside = |sample: usize| set_aside.binary_search(&sample).is_ok();
    let (mut spans, mut parts) = (Vec::new(), Vec::new());
    for part in &task.split.held_out {
        if spans.len() < ROLLOUTS {
            let from_good = |span: Span| span.clone().find(|&i| !is_aside(i)).map(|first| first..span.end);
            spans.extend(reaching(part).into_iter().filter_map(from_good));
            parts.push(&part.samples);
        }
    }
    let is_last = |sample: usize| parts.iter().any(|part| part.end == sample + 1);
    let is_good = |sample: usize| !(is_aside(sample) && (is_aside(sample + 1) || is_last(sample)));
    let mut last = vec![0.0; task.width()];
    let (mut errors, mut horizon) = (Vec::new(), 0);
    for (samples, residuals) in task.rollouts(theta, spans) {
        // The end of a motion that dies down is its easiest part, so the way there counts too.
        let over = |counts: &dyn Fn(usize) -> bool| {
            let counted = samples.iter().map(|&i| is_good(i) && counts(i));
            counted.clone().any(|counts| counts).then(|| task.errors(&samples, &residuals, counted))
        };
        let held_out = over(&|i| parts.iter().any(|part| part.contains(&i)));
        let larger = |a: Vec<f64>, b: Vec<f64>| a.iter().zip(b).map(|(a, b)| a.max(b)).collect();
        last = held_out.into_iter().chain(over(&|_| true)).reduce(larger).unwrap_or(last);
        let relative = mean(task.moving().map(|c| last[c] / task.spreads[c].powi(2)));
        horizon += usize::from(horizon == errors.len() && relative < HOLDS * HOLDS);
        errors.push(task.mse(&last).sqrt());
    }
    (!errors.is_empty()).then_some(Rollouts { errors, horizon })
}
