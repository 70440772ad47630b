//! How much of a fit's time gains little.

use symplecto::fit::Report;

/// The share of the time that passed after the score on held-out data came within twice its last value.
/// Lower scores are those from before rollouts counted.
pub fn share(report: &Report) -> f64 {
    let judged = || report.history.iter().filter(|progress| progress.validation_error.is_some());
    let last = judged().next_back().map_or(0.0, |progress| progress.score);
    let near = judged().rev().take_while(|progress| (last..=2.0 * last).contains(&progress.score)).last();
    near.map_or(f64::NAN, |near| 1.0 - near.elapsed.div_duration_f64(report.elapsed))
}
