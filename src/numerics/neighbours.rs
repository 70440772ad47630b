//! Distances in phase space that do not depend on units, and a search for the nearest points.

use std::ops::Range;

use super::circle;
use super::statistics::Summary;
use crate::{Dataset, Real};

/// Points in a leaf of the tree.
const LEAF: usize = 12;

/// Takes rows of numbers to points whose every coordinate has a spread of 1, or is 0. An angle becomes a point
/// on a circle.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "fit", derive(serde::Serialize, serde::Deserialize))]
pub struct Embedding {
    pub centres: Vec<f64>,
    /// 1 over each column's robust spread, or 0 for a constant.
    pub scales: Vec<f64>,
    pub angles: Vec<usize>,
}

impl Embedding {
    /// For the inputs of these samples, followed by their parameters.
    pub fn new<T: Real>(data: &Dataset<T>, samples: &[usize], angles: &[usize]) -> Self {
        let width = 2 * data.planes();
        let describe = |c: usize| {
            let value = |&i: &usize| if c < width { data.input(i)[c] } else { data.parameters(i)[c - width] };
            let values: Vec<f64> = samples.iter().map(|i| value(i).to_f64()).collect();
            let values = if angles.contains(&c) { circle::gathered(&values) } else { values };
            let Summary { mean, spread } = Summary::robust(&values, 4.0 * T::EPSILON);
            (mean, if spread > 0.0 { spread.recip() } else { 0.0 })
        };
        let (centres, scales) = (0..width + data.parameter_count()).map(describe).unzip();
        Self { centres, scales, angles: angles.to_vec() }
    }

    /// The point of a state, with or without parameters after it. The data's centre is the origin.
    pub fn point(&self, row: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut point = Vec::with_capacity(self.scales.len() + self.angles.len());
        for (c, ((x, centre), scale)) in row.into_iter().zip(&self.centres).zip(&self.scales).enumerate() {
            if self.angles.contains(&c) {
                let (sin, cos) = (x - centre).sin_cos();
                point.extend([sin * scale, (1.0 - cos) * scale]);
            } else {
                // The squares of sentinels must stay finite.
                point.push(((x - centre) * scale).clamp(-1e15, 1e15));
            }
        }
        point
    }

    /// The point of a sample's input and parameters.
    pub fn sample<T: Real>(&self, data: &Dataset<T>, i: usize) -> Vec<f64> {
        self.point(data.input(i).iter().chain(data.parameters(i)).map(|x| x.to_f64()))
    }
}

pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// A k-d tree. Each range of its points is split at its middle one.
#[derive(Clone, Debug, PartialEq)]
pub struct KdTree {
    dimension: usize,
    /// The coordinates, in the tree's order.
    points: Vec<f64>,
    /// For each point there, its index as given, and the axis along which it splits its range.
    nodes: Vec<(usize, usize)>,
}

impl KdTree {
    pub fn new(points: &[Vec<f64>]) -> Self {
        let mut nodes: Vec<_> = (0..points.len()).map(|index| (index, 0)).collect();
        arrange(points, &mut nodes);
        let dimension = points.first().map_or(0, Vec::len);
        Self { dimension, points: nodes.iter().flat_map(|&(i, _)| &points[i]).copied().collect(), nodes }
    }

    /// The `count` points nearest to `point` as (squared distance, index), the nearest first.
    pub fn nearest(&self, point: &[f64], count: usize) -> Vec<(f64, usize)> {
        let mut found: Vec<(f64, usize)> = Vec::with_capacity(count + 1);
        self.search(0..self.nodes.len(), point, &mut { f64::INFINITY }, &mut |distance, index| {
            found.insert(found.partition_point(|near| near.0 <= distance), (distance, index));
            found.truncate(count);
            found.get(count - 1).map_or(f64::INFINITY, |last| last.0)
        });
        found
    }

    /// Whether any point is nearer than this squared distance.
    pub fn any_within(&self, point: &[f64], mut bound: f64) -> bool {
        self.search(0..self.nodes.len(), point, &mut bound, &mut |_, _| -1.0);
        bound < 0.0
    }

    /// Hands each point that is nearer than the squared distance `bound` to `found`, which gives the next bound.
    fn search(
        &self,
        range: Range<usize>,
        to: &[f64],
        bound: &mut f64,
        found: &mut impl FnMut(f64, usize) -> f64,
    ) {
        let point = |place: usize| &self.points[place * self.dimension..][..self.dimension];
        let (mut own, mut far) = (range.clone(), 0..0);
        if range.len() > LEAF {
            let middle = range.start + range.len() / 2;
            let gap = to[self.nodes[middle].1] - point(middle)[self.nodes[middle].1];
            let (below, above) = (range.start..middle, middle + 1..range.end);
            let near;
            (own, (near, far)) =
                (middle..middle + 1, if gap < 0.0 { (below, above) } else { (above, below) });
            self.search(near, to, bound, found);
            if gap * gap >= *bound {
                return;
            }
        }
        for place in own {
            let distance = squared_distance(point(place), to);
            if distance < *bound {
                *bound = found(distance, self.nodes[place].0);
            }
            if *bound < 0.0 {
                return;
            }
        }
        if !far.is_empty() {
            self.search(far, to, bound, found);
        }
    }
}

fn arrange(points: &[Vec<f64>], nodes: &mut [(usize, usize)]) {
    if nodes.len() <= LEAF {
        return;
    }
    let extent = |axis: usize| {
        let values = || nodes.iter().map(|&(i, _)| points[i][axis]);
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    };
    let extents = (0..points[0].len()).map(|axis| (extent(axis), axis));
    let axis = extents.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |widest| widest.1);
    let (below, middle, above) =
        nodes.select_nth_unstable_by(nodes.len() / 2, |a, b| points[a.0][axis].total_cmp(&points[b.0][axis]));
    middle.1 = axis;
    arrange(points, below);
    arrange(points, above);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tree_finds_what_a_full_search_does() {
        let point = |i: usize| Vec::from_iter((1..=3).map(|axis| ((i * i * axis) as f64).sin()));
        let points: Vec<_> = (0..500).map(point).collect();
        let tree = KdTree::new(&points);
        for query in (490..540).map(point) {
            let mut all: Vec<_> = points.iter().map(|p| squared_distance(p, &query)).zip(0..).collect();
            all.sort_by(|a, b| a.0.total_cmp(&b.0));
            assert_eq!(tree.nearest(&query, 7), all[..7]);
            assert!(tree.any_within(&query, all[0].0 + 1e-12) && !tree.any_within(&query, all[0].0));
        }
    }
}
