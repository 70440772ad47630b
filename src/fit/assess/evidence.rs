//! A fair sample of the data, with each one's neighbours and the residuals that it has when unseen.

use rayon::prelude::*;

use crate::fit::problem::{Measure, Task, WATCHED};
use crate::numerics::neighbours::KdTree;
use crate::numerics::statistics::{mean, quantile};

/// The level of the residuals about a state is the median over this many samples.
pub const NEIGHBOURS: usize = 11;

pub struct Evidence {
    pub samples: Vec<Observation>,
    tree: KdTree,
}

/// One sample of the evidence.
pub struct Observation {
    /// Its index in the data.
    pub sample: usize,
    /// Its place in the task's embedding.
    pub point: Vec<f64>,
    /// The nearest others, as (squared distance, place in the evidence).
    pub neighbours: Vec<(f64, usize)>,
    /// Each moving component's residual over its spread, and their root mean square.
    pub residuals: Vec<f64>,
    pub error: f64,
    /// The residuals' size in the fit's own measure.
    pub size: f64,
    /// Whether the robust loss gave it any say.
    pub counted: bool,
}

/// NaN counts as infinite.
pub fn rms(values: impl Iterator<Item = f64>) -> f64 {
    mean(values.map(|x| x * x)).sqrt().min(f64::INFINITY)
}

impl Evidence {
    /// The first of the `samples`, which have the residuals `seen`, and would have had `unseen`.
    pub fn new(task: &Task<'_>, measure: &Measure, samples: &[usize], seen: &[f64], unseen: &[f64]) -> Self {
        let points =
            Vec::from_iter(samples.iter().take(WATCHED).map(|&i| task.embedding.sample(task.data, i)));
        let (tree, width) = (KdTree::new(&points), task.width());
        let observe = |(place, point): (usize, Vec<f64>)| {
            let [seen, unseen] = [seen, unseen].map(|residuals| &residuals[place * width..][..width]);
            let residuals = task.relative_residuals(unseen);
            Observation {
                sample: samples[place],
                neighbours: tree
                    .nearest(&point, NEIGHBOURS + 1)
                    .into_iter()
                    .filter(|near| near.1 != place)
                    .collect(),
                error: rms(residuals.iter().copied()),
                size: measure.squares(unseen).sum::<f64>().sqrt().min(f64::INFINITY),
                counted: measure.squares(seen).all(|square| measure.loss.weight(square) > 0.0),
                point,
                residuals,
            }
        };
        Self { samples: points.into_par_iter().enumerate().map(observe).collect(), tree }
    }

    /// The median size of the residuals of these neighbours.
    pub fn level(&self, neighbours: &[(f64, usize)]) -> f64 {
        quantile(neighbours.iter().map(|near| self.samples[near.1].size), 0.5)
    }

    pub fn level_at(&self, point: &[f64]) -> f64 {
        self.level(&self.tree.nearest(point, NEIGHBOURS))
    }
}
