//! Which states a segment is sampled at.

use super::LearnError;
use super::tracker::is_alive;
use crate::numerics::circle;
use crate::numerics::neighbours::{Embedding, KdTree};
use crate::numerics::statistics::{evenly, golden_fraction, quantile};
use crate::{Dataset, DynMap, DynNetwork};

/// A particle that will be lost counts while it is within this share of the survivors' extent from them.
const MARGIN: f64 = 0.05;
/// The share of the particles that must survive to outline the aperture.
const SURVIVING: f64 = 0.1;
/// A new state lies toward one of this many neighbours of a sample.
const NEIGHBOURS: usize = 8;

/// Finite pairs.
pub struct Samples {
    width: usize,
    inputs: Vec<f64>,
    targets: Vec<f64>,
}

impl Samples {
    pub fn new(width: usize) -> Self {
        Self { width, inputs: Vec::new(), targets: Vec::new() }
    }

    /// Up to `most` pairs of some `passages`, each from one of the `frames` to the next.
    ///
    /// An escaping particle soon has amplitudes that no map can follow, so it counts only among the survivors.
    pub fn of(frames: &[Vec<f64>], passages: &[usize], width: usize, most: usize) -> Self {
        let state = |frame: usize, particle: usize| &frames[frame][particle * width..][..width];
        let particles = frames[0].len() / width;
        let survives = Vec::from_iter((0..particles).map(|i| is_alive(state(frames.len() - 1, i))));
        let all = passages.iter().flat_map(|&frame| (0..particles).map(move |i| (frame, i)));
        let mut pairs = Vec::from_iter(all.filter(|&(frame, i)| is_alive(state(frame + 1, i))));
        if survives.iter().filter(|&&alive| alive).count() as f64 >= SURVIVING * particles as f64 {
            let extent = |c: usize| {
                let values = pairs.iter().filter(|(_, i)| survives[*i]).map(|&(frame, i)| state(frame, i)[c]);
                let [low, high] = [0.001, 0.999].map(|share| quantile(values.clone(), share));
                low - MARGIN * (high - low)..=high + MARGIN * (high - low)
            };
            let extents = Vec::from_iter((0..width).map(extent));
            let within = |z: &[f64]| extents.iter().zip(z).all(|(extent, x)| extent.contains(x));
            pairs.retain(|&(frame, i)| survives[i] || within(state(frame, i)));
        }
        let mut samples = Self::new(width);
        for (frame, i) in evenly(pairs.len(), most).map(|index| pairs[index]) {
            samples.extend(state(frame, i), state(frame + 1, i));
        }
        samples
    }

    pub fn len(&self) -> usize {
        self.inputs.len() / self.width
    }

    /// Adds the pairs whose particles were not lost.
    pub fn extend(&mut self, inputs: &[f64], targets: &[f64]) {
        for (z, w) in inputs.chunks(self.width).zip(targets.chunks(self.width)).filter(|(_, w)| is_alive(w)) {
            self.inputs.extend(z);
            self.targets.extend(w);
        }
    }

    pub fn dataset(&self, angles: &[usize]) -> Result<Dataset, LearnError> {
        let data = Dataset::from_pairs(self.width / 2, self.inputs.clone(), self.targets.clone(), Vec::new());
        Ok(data?.with_angles(angles)?)
    }
}

/// The distances between the inputs of some data, in which units do not matter.
pub struct Neighbourhood<'a> {
    data: &'a Dataset,
    embedding: Embedding,
}

impl<'a> Neighbourhood<'a> {
    pub fn new(data: &'a Dataset) -> Self {
        let all = Vec::from_iter(0..data.len());
        Self { data, embedding: Embedding::new(data, &all, data.origin().angles()) }
    }

    fn difference(&self, from: &[f64], to: &[f64], c: usize) -> f64 {
        let plain = to[c] - from[c];
        if self.embedding.angles.contains(&c) { circle::shortest(plain) } else { plain }
    }

    /// A new state near each of these inputs, up to half way to a neighbour. So none leaves the data.
    pub fn near(&self, samples: impl Iterator<Item = usize>) -> Vec<f64> {
        let points = Vec::from_iter((0..self.data.len()).map(|i| self.embedding.sample(self.data, i)));
        let (tree, mut states) = (KdTree::new(&points), Vec::new());
        for (count, i) in samples.enumerate() {
            let nearest = tree.nearest(&points[i], NEIGHBOURS + 1);
            let other = nearest[(1 + count % NEIGHBOURS).min(nearest.len() - 1)].1;
            let (from, to, share) =
                (self.data.input(i), self.data.input(other), golden_fraction(count) / 2.0);
            states.extend((0..from.len()).map(|c| from[c] + share * self.difference(from, to, c)));
        }
        states
    }

    /// The relative error of a pair.
    pub fn error(&self, net: &DynNetwork, input: &[f64], target: &[f64]) -> f64 {
        let image = net.forward(input);
        let scaled = |c: usize| (self.difference(target, &image, c) * self.embedding.scales[c]).powi(2);
        ((0..image.len()).map(scaled).sum::<f64>() / image.len() as f64).sqrt()
    }
}
