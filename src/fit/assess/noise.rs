//! Tells noise from misfit. Misfit is alike between neighbours in phase space, and larger in some parts than in
//! others. Noise is neither.

use super::evidence::{Evidence, Observation};
use crate::numerics::statistics::{NORMAL_MEDIAN, mean, quantile};

/// Fewer samples than this cannot show that residuals are noise.
const FEWEST: usize = 20;
/// Misfit stays alike over about this distance, in spreads of a coordinate.
const CORRELATION_LENGTH: f64 = 0.25;
const FARTHEST: f64 = 2.0 * CORRELATION_LENGTH;
/// The level of noise varies by less than this factor over the middle three fifths of the data. It is not quite
/// even, as the map stretches the noise of its inputs.
const EVEN: f64 = 2.5;

/// The standard deviation of each component's relative residuals, if they are noise. `converged` tells whether the
/// fit's error had ceased to fall.
pub fn deviations(evidence: &Evidence, converged: bool) -> Option<Vec<f64>> {
    let samples = &evidence.samples;
    let levels = Vec::from_iter(samples.iter().map(|sample| evidence.level(&sample.neighbours)));
    let unevenness = quantile(levels.iter().copied(), 0.8) / quantile(levels.iter().copied(), 0.2);

    let largest = 4.0 * quantile(samples.iter().map(|sample| sample.error), 0.5);
    let usual = Vec::from_iter(samples.iter().filter(|sample| sample.error < largest));
    let nearest =
        |sample: &Observation| sample.neighbours.iter().find(|near| samples[near.1].error < largest).copied();
    let pairs = Vec::from_iter(usual.iter().filter_map(|&sample| Some((sample, nearest(sample)?))));
    let product =
        |a: &Observation, b: &Observation| mean(a.residuals.iter().zip(&b.residuals).map(|(a, b)| a * b));
    let correlation = mean(pairs.iter().map(|(own, near)| product(own, &samples[near.1])))
        / mean(pairs.iter().map(|(own, _)| product(own, own)));
    // A third of what pure misfit would give at the neighbours' distance, and what chance adds.
    let distance = quantile(pairs.iter().map(|(_, near)| near.0), 0.5) / samples[0].point.len() as f64;
    let allowed = 0.35 / (1.0 + distance / CORRELATION_LENGTH.powi(2)) + 2.0 / (pairs.len() as f64).sqrt();

    let deviation =
        |c: usize| quantile(samples.iter().map(|sample| sample.residuals[c].abs()), 0.5) / NORMAL_MEDIAN;
    // In many dimensions even the nearest samples share no misfit. An error that still falls is then no noise.
    let can_tell = pairs.len() >= FEWEST && (converged || distance < FARTHEST.powi(2));
    let is_noise = can_tell && correlation < allowed && unevenness < EVEN;
    is_noise.then(|| (0..samples[0].residuals.len()).map(deviation).collect())
}
