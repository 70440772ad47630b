//! Residuals of the angles that the data hold within one period.

use std::f64::consts::{PI, TAU};

use super::split::shuffled;
use crate::Dataset;
use crate::numerics::circle;
use crate::numerics::statistics::quantile;
use crate::numerics::winding::SpanningTree;

/// The first samples that a fit takes are unwrapped. A fit comes to the others once its map is good, and can measure those on the
/// circle.
const UNWRAPPED: usize = 1 << 15;

#[derive(Default)]
pub struct Windings {
    /// Each wrapped angle, and the whole turns that each sample's target lacks. They are NaN where not known.
    angles: Vec<(usize, Vec<f32>)>,
}

impl Windings {
    /// `predict` replaces states by their images under the given weights.
    /// With `keep`, steps that are continuous as given stay as they are.
    pub fn new(data: &Dataset, angles: &[usize], predict: &dyn Fn(&mut [f64], &[f64]), keep: bool) -> Self {
        let samples = &shuffled(data.len(), if angles.is_empty() { 0 } else { UNWRAPPED });
        let wrapped: Vec<usize> =
            angles.iter().copied().filter(|&c| is_within_a_period(data, samples, c)).collect();
        if wrapped.is_empty() {
            return Self::default();
        }
        let mut images = Vec::from_iter(samples.iter().flat_map(|&i| data.input(i)).copied());
        predict(&mut images, &Vec::from_iter(samples.iter().flat_map(|&i| data.parameters(i)).copied()));
        let tree = SpanningTree::new(data, samples, angles);
        let unwrap = |c: usize| {
            let steps = Vec::from_iter(samples.iter().map(|&i| data.target(i)[c] - data.input(i)[c]));
            let images = samples.iter().zip(images.chunks_exact(2 * data.planes()));
            let predicted = Vec::from_iter(images.map(|(&i, image)| image[c] - data.input(i)[c]));
            let mut turns = vec![f32::NAN; data.len()];
            samples.iter().zip(tree.turns(&steps, &predicted, keep)).for_each(|(&i, n)| turns[i] = n as f32);
            (c, turns)
        };
        Self { angles: wrapped.into_iter().map(unwrap).collect() }
    }

    /// Takes the whole turns out of the residuals of one step from `sample`, or of a later step of a rollout.
    pub fn unwrap(&self, residuals: &mut [f64], sample: Option<usize>) {
        for (c, turns) in &self.angles {
            let known = sample.map(|i| f64::from(turns[i])).filter(|turns| !turns.is_nan());
            residuals[*c] -= TAU * known.unwrap_or_else(|| circle::turns(residuals[*c]));
        }
    }

    /// Wraps the state of a rollout as the data wrap theirs.
    pub fn follow(&self, state: &mut [f64], of_data: &[f64]) {
        self.angles.iter().for_each(|&(c, _)| state[c] -= TAU * circle::turns(state[c] - of_data[c]));
    }

    /// Whether an angle leaps by a turn in enough samples that no continuous map can follow it.
    pub fn leaps(data: &Dataset, c: usize) -> bool {
        let samples = &shuffled(data.len(), UNWRAPPED);
        let leaps = |&&i: &&usize| (data.target(i)[c] - data.input(i)[c]).abs() > PI;
        is_within_a_period(data, samples, c) && samples.iter().filter(leaps).count() > samples.len() / 1000
    }
}

/// A tenth of the values at either end may be bad ones.
fn is_within_a_period(data: &Dataset, samples: &[usize], c: usize) -> bool {
    let values = || samples.iter().flat_map(|&i| [data.input(i)[c], data.target(i)[c]]);
    quantile(values(), 0.9) - quantile(values(), 0.1) <= TAU + 0.01
}
