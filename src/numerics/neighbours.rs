//! Distances in phase space that do not depend on units, and a search for the nearest points.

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
        let mut found = Vec::with_capacity(count + 1);
        self.search(0..self.nodes.len(), point, count, &mut found);
        found
    }

    fn search(&self, range: std::ops::Range<usize>, to: &[f64], count: usize, found: &mut Vec<(f64, usize)>) {
        let point = |place: usize| &self.points[place * self.dimension..][..self.dimension];
        let bound = |found: &[(f64, usize)]| found.get(count - 1).map_or(f64::INFINITY, |last| last.0);
        let offer = |place: usize, found: &mut Vec<(f64, usize)>| {
            let distance = squared_distance(point(place), to);
            if distance < bound(found) {
                found.insert(
                    found.partition_point(|near| near.0 <= distance),
                    (distance, self.nodes[place].0),
                );
                found.truncate(count);
            }
        };
        if range.len() <= LEAF {
            return range.for_each(|place| offer(place, found));
        }
        let middle = range.start + range.len() / 2;
        let gap = to[self.nodes[middle].1] - point(middle)[self.nodes[middle].1];
        let (below, above) = (range.start..middle, middle + 1..range.end);
        let (near, far) = if gap < 0.0 { (below, above) } else { (above, below) };
        self.search(near, to, count, found);
        if gap * gap < bound(found) {
            offer(middle, found);
            self.search(far, to, count, found);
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
        }
    }
}
