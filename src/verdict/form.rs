//! Constant two-forms W = Σ wₖ dqₖ ∧ dpₖ, and whether measured Jacobians keep them.

use faer::Mat;

use super::Defect;
use super::patch::Probe;
use crate::numerics::linear::{Cholesky, Matrix, gram};
use crate::numerics::statistics::median;

/// A pairing of the columns into planes, with a weight for each plane.
#[derive(Clone)]
pub(super) struct Form {
    columns: Vec<(usize, usize)>,
    pub(super) weights: Vec<f64>,
}

/// JᵀWJ − c W at one probe.
pub(super) struct Check {
    /// Its size in units of its error.
    pub(super) score: f64,
    pub(super) defect: Defect,
}

/// One plane's part in the form on two directions.
struct Area {
    before: f64,
    after: f64,
    /// The variance of `after`.
    variance: f64,
}

impl Form {
    /// Ω, for the columns q₁ … q_N, p₁ … p_N.
    pub(super) fn canonical(planes: usize) -> Self {
        Self { columns: (0..planes).map(|k| (k, planes + k)).collect(), weights: vec![1.0; planes] }
    }

    /// Ω, for the columns q₁, p₁, q₂, p₂, ….
    pub(super) fn interleaved(planes: usize) -> Self {
        Self { columns: (0..planes).map(|k| (2 * k, 2 * k + 1)).collect(), weights: vec![1.0; planes] }
    }

    pub(super) fn with_weights(&self, weights: impl Iterator<Item = f64>) -> Self {
        Self { columns: self.columns.clone(), weights: weights.collect() }
    }

    /// The planes' areas, for every two directions of the probe.
    fn areas<'a>(&'a self, probe: &'a Probe) -> impl Iterator<Item = impl Iterator<Item = Area> + 'a> {
        let two = (0..probe.directions.ncols()).flat_map(|b| (0..b).map(move |a| (a, b)));
        two.map(move |(a, b)| {
            let columns = |m: &'a Matrix| (m.col_as_slice(a), m.col_as_slice(b));
            let ((u, v), (ju, jv), (du, dv)) =
                (columns(&probe.directions), columns(&probe.images), columns(&probe.errors));
            self.columns.iter().map(move |&(q, p)| Area {
                before: u[q] * v[p] - u[p] * v[q],
                after: ju[q] * jv[p] - ju[p] * jv[q],
                variance: [
                    du[q] * jv[p],
                    du[p] * jv[q],
                    dv[q] * ju[p],
                    dv[p] * ju[q],
                    du[q] * dv[p],
                    du[p] * dv[q],
                ]
                .iter()
                .map(|error| error * error)
                .sum(),
            })
        })
    }

    /// Tests JᵀWJ = `factor` W.
    pub(super) fn check(&self, probe: &Probe, factor: f64) -> Check {
        let (mut count, mut scores, mut worst) = (0.0, 0.0, 0.0_f64);
        let (mut sizes, mut defects, mut variances) = (0.0, 0.0, 0.0);
        for areas in self.areas(probe) {
            let (mut size, mut defect, mut variance) = (0.0, 0.0, 0.0);
            for (area, weight) in areas.zip(&self.weights) {
                size += weight * area.before;
                defect += weight * (area.after - factor * area.before);
                variance += weight * weight * area.variance;
            }
            let score = if variance > 0.0 { defect * defect / variance } else { 0.0 };
            (count, scores, worst) = (count + 1.0, scores + score, worst.max(score));
            (sizes, defects, variances) =
                (sizes + size * size, defects + defect * defect, variances + variance);
        }
        Check {
            // Among many planes, a fault in one would vanish in the mean.
            score: f64::max(scores / count, worst / 9.0).sqrt(),
            defect: Defect { size: (defects / sizes).sqrt(), error: (variances / sizes).sqrt() },
        }
    }

    /// The c that best fits JᵀWJ = c W.
    pub(super) fn factor(&self, probe: &Probe) -> f64 {
        let (mut products, mut squares) = (0.0, 0.0);
        for areas in self.areas(probe) {
            let weighted = areas.zip(&self.weights).map(|(area, w)| (w * area.before, w * area.after));
            let (before, after) = weighted.fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
            (products, squares) = (products + before * after, squares + before * before);
        }
        products / squares
    }

    /// The median score over the probes.
    pub(super) fn score(&self, probes: &[Probe], factor: impl Fn(&Probe) -> f64) -> f64 {
        median(probes.iter().map(|probe| self.check(probe, factor(probe)).score)).unwrap_or(f64::INFINITY)
    }

    /// One step of inverse iteration towards the weights with the least defect for its variance. It leaves
    /// the weight of an uncoupled plane, which any value fits, about where it was.
    pub(super) fn reweighted(&self, probes: &[Probe], factor: impl Fn(&Probe) -> f64) -> Option<Self> {
        let planes = self.weights.len();
        let (mut defects, mut variances) = (Vec::new(), vec![0.0; planes]);
        for probe in probes {
            let factor = factor(probe);
            for areas in self.areas(probe) {
                let areas: Vec<_> = areas.collect();
                let variance: f64 =
                    areas.iter().zip(&self.weights).map(|(area, w)| w * w * area.variance).sum();
                if variance > 0.0 {
                    defects.extend(
                        areas.iter().map(|area| (area.after - factor * area.before) / variance.sqrt()),
                    );
                    variances.iter_mut().zip(&areas).for_each(|(sum, area)| *sum += area.variance / variance);
                }
            }
        }
        let mut normal = gram(faer::MatRef::from_row_major_slice(&defects, defects.len() / planes, planes));
        (0..planes).for_each(|k| normal[(k, k)] += variances[k]);
        let weights =
            Cholesky::new(normal)?.solve(Mat::from_fn(planes, 1, |k, _| variances[k] * self.weights[k]));
        let relative = self.with_weights((0..planes).map(|k| weights[(k, 0)] / weights[(0, 0)]));
        relative.weights.iter().all(|weight| weight.is_normal()).then_some(relative)
    }
}
