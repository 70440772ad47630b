//! The whole turns that data lose by holding an angle within one period.
//!
//! A loss on the circle has false minima, and training sticks. So trainers unwrap each step by continuity
//! between samples that are neighbours in phase space.

use std::f64::consts::TAU;

use rayon::prelude::*;

use super::circle;
use super::neighbours::{Embedding, KdTree, squared_distance};
use super::statistics::{evenly, median, quantile};
use crate::{Dataset, Real};

/// This many samples are joined in a tree, at a quadratic cost. The others follow the nearest of them.
const ANCHORS: usize = 2000;
/// A step follows the median of this many neighbours, so that a bad value does not pass on a wrong turn.
const NEIGHBOURS: usize = 3;

/// Each sample's place in a list, with those of its nearest neighbours among the ones before it.
pub struct SpanningTree(Vec<(usize, Vec<(f64, usize)>)>);

impl SpanningTree {
    pub fn new<T: Real>(data: &Dataset<T>, samples: &[usize], angles: &[usize]) -> Self {
        let anchors: Vec<usize> = evenly(samples.len(), ANCHORS).collect();
        let embedding = Embedding::new(data, &Vec::from_iter(anchors.iter().map(|&a| samples[a])), angles);
        let points: Vec<_> = anchors.iter().map(|&a| embedding.sample(data, samples[a])).collect();

        // Prim's method. Each anchor outside the tree has its nearest ones inside.
        let mut outside: Vec<(usize, Vec<(f64, usize)>)> =
            (0..anchors.len()).map(|a| (a, Vec::new())).collect();
        let (mut joined, mut next) = (Vec::with_capacity(samples.len()), Some(0));
        while let Some(nearest) = next {
            let (anchor, neighbours) = outside.swap_remove(nearest);
            joined.push((anchors[anchor], neighbours));
            for (other, near) in &mut outside {
                let distance = squared_distance(&points[anchor], &points[*other]);
                if near.get(NEIGHBOURS - 1).is_none_or(|last| distance < last.0) {
                    near.insert(near.partition_point(|n| n.0 <= distance), (distance, anchors[anchor]));
                    near.truncate(NEIGHBOURS);
                }
            }
            next = (0..outside.len()).min_by(|&a, &b| outside[a].1[0].0.total_cmp(&outside[b].1[0].0));
        }
        let tree = KdTree::new(&points);
        let others = (0..samples.len()).into_par_iter().filter(|place| anchors.binary_search(place).is_err());
        joined.par_extend(others.map(|place| {
            let mut near = tree.nearest(&embedding.sample(data, samples[place]), NEIGHBOURS);
            near.iter_mut().for_each(|(_, anchor)| *anchor = anchors[*anchor]);
            (place, near)
        }));
        Self(joined)
    }

    /// The whole turns to add to each of the `steps` to make them continuous.
    ///
    /// That leaves a common number of turns open, and this takes the one nearest to the `predicted` steps. With
    /// `keep`, steps that are continuous as given stay as they are.
    pub fn turns(&self, steps: &[f64], predicted: &[f64], keep: bool) -> Vec<f64> {
        let mut turns = vec![0.0; steps.len()];
        for (place, near) in &self.0 {
            let beside = median(near.iter().map(|&(_, other)| steps[other] + TAU * turns[other]));
            turns[*place] = beside.map_or(0.0, |beside| circle::turns(beside - steps[*place]));
        }
        let usual = quantile(turns.iter().copied(), 0.5);
        let is_continuous = turns.iter().all(|&turn| turn == usual);
        let misses = (0..steps.len()).map(|place| predicted[place] - steps[place] - TAU * turns[place]);
        let common = median(misses).filter(|_| !(keep && is_continuous)).map_or(-usual, circle::turns);
        turns.iter().map(|turn| turn + common).collect()
    }
}
