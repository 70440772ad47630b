//! Angles that the data holds wrapped into one period.
//!
//! A loss on the circle loses the winding number, and training sticks. So trainers unwrap each step by
//! continuity between samples that are neighbours in phase space, and then use the plain loss.

use std::borrow::Cow;
use std::f64::consts::TAU;

use rayon::prelude::*;
use symplecto_runtime::layout::Layout;
use symplecto_runtime::training::images;

use crate::{Network, Pairs, Real, State};

/// This many samples are joined in a tree, at a quadratic cost. The others follow the nearest of them.
const ANCHORS: usize = 2000;

/// The mask of the angles whose inputs and targets all lie within one period, give or take their printing.
pub fn wrapped<T: Real, const N: usize, const K: usize>(layout: &Layout, data: &Pairs<T, N, K>) -> u128 {
    let is_wrapped = |&i: &usize| {
        let angles = data.inputs().iter().chain(data.targets()).map(|z| z.q[i].to_f64());
        let (low, high) = angles.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
        high - low <= TAU + 0.01
    };
    layout.angle_indices().filter(is_wrapped).map(|i| 1 << i).sum()
}

/// The targets, with whole turns added so that each wrapped angle's step is continuous in the input.
///
/// Steps that are continuous as given stay so. Otherwise the data leaves a common number of turns open,
/// and this takes the one nearest to what `net` does.
pub fn lift<'a, T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(
    net: &Net,
    data: &'a Pairs<T, N, K>,
) -> Cow<'a, [State<T, N>]> {
    let mask = wrapped(&Net::LAYOUT, data);
    let mut targets = Cow::Borrowed(data.targets());
    if mask == 0 {
        return targets;
    }
    let (inputs, angles) = (data.inputs(), Vec::from_iter(Net::LAYOUT.angle_indices()));
    let coordinate =
        |s: usize, j: usize| if j < 2 * N { inputs[s][j] } else { data.parameters()[s][j - 2 * N] }.to_f64();
    let tree = Tree::new(data.len(), 2 * N + K, &angles, &coordinate);
    let mut predicted = inputs.to_vec();
    images(net, &mut predicted, data.parameters());
    for i in angles.into_iter().filter(|i| mask >> i & 1 == 1) {
        let turns = tree.turns(&|s| (targets[s][i] - inputs[s][i]).to_f64());
        if turns.iter().any(|&turn| turn != 0.0) {
            let miss = |s: usize| (predicted[s][i] - targets[s][i]).to_f64() / TAU - turns[s];
            let mut misses = Vec::from_iter((0..data.len()).map(miss));
            let median = *misses.select_nth_unstable_by(data.len() / 2, f64::total_cmp).1;
            let common = if median.is_finite() { median.round() } else { 0.0 };
            for (target, turn) in targets.to_mut().iter_mut().zip(turns) {
                target[i] += T::of((turn + common) * TAU);
            }
        }
    }
    targets
}

/// Each sample with a near neighbour that comes before it.
struct Tree(Vec<(usize, usize)>);

impl Tree {
    fn new(
        samples: usize,
        columns: usize,
        angles: &[usize],
        coordinate: &(dyn Fn(usize, usize) -> f64 + Sync),
    ) -> Self {
        // An angle is a point on the unit circle, and other columns get a spread of 1.
        let scales = Vec::from_iter((0..columns).map(|j| {
            let mean = (0..samples).map(|s| coordinate(s, j)).sum::<f64>() / samples as f64;
            let variance =
                (0..samples).map(|s| (coordinate(s, j) - mean).powi(2)).sum::<f64>() / samples as f64;
            if variance > 0.0 { variance.sqrt().recip() } else { 0.0 }
        }));
        let point = |s: usize| {
            let plain = (0..columns).map(|j| {
                if angles.contains(&j) { coordinate(s, j).cos() } else { coordinate(s, j) * scales[j] }
            });
            Vec::from_iter(plain.chain(angles.iter().map(|&j| coordinate(s, j).sin())))
        };
        let distance = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
        let count = samples.min(ANCHORS);
        let anchors = Vec::from_iter((0..count).map(|a| a * samples / count).map(|s| (s, point(s))));

        // Prim's minimum spanning tree. Each anchor outside it has its distance to the nearest one inside.
        let mut outside = Vec::from_iter(anchors.iter().map(|anchor| (anchor, f64::INFINITY, anchors[0].0)));
        let (mut edges, mut next) = (Vec::with_capacity(samples), Some(0));
        while let Some(nearest) = next {
            let ((joined, place), _, neighbour) = outside.swap_remove(nearest);
            edges.push((*joined, neighbour));
            for ((_, other), least, neighbour) in &mut outside {
                let d = distance(place, other);
                if d < *least {
                    (*least, *neighbour) = (d, *joined);
                }
            }
            next = (0..outside.len()).min_by(|&a, &b| outside[a].1.total_cmp(&outside[b].1));
        }
        if count < samples {
            edges.par_extend((0..samples).into_par_iter().map(|s| {
                let place = point(s);
                let distances = anchors.iter().map(|(anchor, other)| (distance(&place, other), *anchor));
                (s, distances.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(s, |(_, anchor)| anchor))
            }));
        }
        Self(edges)
    }

    /// The whole turns that bring each sample's step nearest to its neighbour's.
    fn turns(&self, step: &dyn Fn(usize) -> f64) -> Vec<f64> {
        let mut turns = vec![0.0; self.0.iter().map(|&(s, _)| s + 1).max().unwrap_or(0)];
        for &(s, neighbour) in &self.0 {
            turns[s] = turns[neighbour] + ((step(neighbour) - step(s)) / TAU).round();
        }
        turns
    }
}
