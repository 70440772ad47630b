//! The residuals that samples would have if they had been left out of training.
//!
//! To first order, leaving out a group g of samples turns its residuals r into A_gg⁻¹ r, where
//! A = 1 − J (JᵀJ + α)⁻¹ Jᵀ = α (J Jᵀ + α)⁻¹. Steps of one trajectory nearly repeat each other, so they are left out
//! together.

use std::collections::HashMap;

use faer::Mat;
use rayon::prelude::*;

use super::fitted::{Fitted, Linearised};
use crate::fit::problem::Task;
use crate::numerics::linear::{Cholesky, Gram, Matrix, gram, square};

/// A group has at most this many residuals, and one in this many of the samples.
const GROUP_ROWS: usize = 128;
const GROUPS: usize = 150;
/// The variance of a weight in the solver's coordinates.
const VARIANCE: f64 = 0.1;
/// The most by which a group's squared residuals exceed their expected size.
const EXCESS: f64 = 4.0;

/// The `residuals` of `samples`, with those of the ones that trained replaced. `None` if rounding prevents it.
///
/// If the fit `memorises` its samples, their residuals say nothing, and the result is right only up to a factor.
pub fn residuals(
    task: &Task<'_>,
    fitted: &Fitted<'_>,
    samples: &[usize],
    residuals: &[f64],
    memorises: bool,
) -> Option<Vec<f64>> {
    let (width, trained) =
        (task.width(), Vec::from_iter(fitted.batch.spans[..fitted.pairs()].iter().map(|span| span.start)));
    let (linear, groups) = (fitted.linearise(task, trained.len()), groups(task, &trained));
    let places: HashMap<usize, usize> = samples.iter().copied().zip(0..).collect();
    let mut unseen = residuals.to_vec();
    for (group, a) in groups.iter().zip(blocks(&linear, &groups, width)?) {
        let r = Vec::from_iter(group.iter().flat_map(|&s| &linear.residuals[s * width..][..width]).copied());
        let variance = if memorises { 1.0 } else { EXCESS * square(&r) / a.diagonal().column_vector().sum() };
        let shifted = |shift: f64| {
            Cholesky::new(Mat::from_fn(r.len(), r.len(), |i, j| a[(i, j)] + shift * f64::from(i == j)))
        };
        let factor = [0.0, 1e-12, 1e-9, 1e-6, 1e-3, 1.0].into_iter().find_map(shifted)?;
        let (expected, left_out) =
            (variance * factor.inverse_diagonal().iter().sum::<f64>(), factor.solve_vector(r));
        // The formula needs a minimum of the pairs' errors, and magnifies without bound what a fit has left undone. So
        // it is held to the size that residuals of covariance σ² A would give.
        let excess = (square(&left_out) / expected).sqrt().max(if memorises { 0.0 } else { 1.0 });
        for (&s, left_out) in group.iter().zip(left_out.chunks_exact(width)) {
            let own = unseen[places[&trained[s]] * width..].iter_mut();
            for ((r, left_out), scale) in own.zip(left_out).zip(&fitted.measure.scales) {
                let factor = linear.factors[s] * scale * excess;
                *r = if factor > 0.0 { left_out / factor } else { *r };
            }
        }
    }
    Some(unseen)
}

/// A_gg for each group.
fn blocks(linear: &Linearised, groups: &[Vec<usize>], width: usize) -> Option<Vec<Matrix>> {
    let (jacobian, mut normal) = (&linear.jacobian, Gram::default());
    let (rows, columns) = (jacobian.rows(), jacobian.columns);
    normal.form(jacobian, rows < columns);
    let least = (square(&linear.residuals) / rows as f64 / VARIANCE).max(3.0 * normal.least_shift());
    let (alpha, factor) = [1.0, 10.0, 1e2, 1e3]
        .into_iter()
        .find_map(|more| Some((more * least, normal.factor(|_| more * least)?)))?;

    let inverse = (rows < columns).then(|| factor.inverse_factor());
    let block = |group: &[usize]| {
        let (row, size) = (|i: usize| group[i / width] * width + i % width, group.len() * width);
        if let Some(inverse) = &inverse {
            return gram(Mat::from_fn(rows, size, |k, i| alpha.sqrt() * inverse[(k, row(i))]).as_ref());
        }
        let hat = gram(
            factor
                .lower_solve(Mat::from_fn(columns, size, |k, i| jacobian.numbers[row(i) * columns + k]))
                .as_ref(),
        );
        Mat::from_fn(size, size, |i, j| f64::from(i == j) - hat[(i, j)])
    };
    // Triangular solves are quick only for many columns at once, so several groups share one.
    let together = (GROUP_ROWS / (groups.iter().map(Vec::len).max()? * width)).max(1);
    let apart = |some: &[Vec<usize>]| {
        let (whole, mut first) = (block(&some.concat()), 0);
        let own = |group: &Vec<usize>| {
            let size = group.len() * width;
            first += size;
            whole.submatrix(first - size, first - size, size, size).to_owned()
        };
        Vec::from_iter(some.iter().map(own))
    };
    Some(groups.par_chunks(together).flat_map_iter(apart).collect())
}

/// The places of `samples`, in groups that follow one another along a trajectory.
fn groups(task: &Task<'_>, samples: &[usize]) -> Vec<Vec<usize>> {
    let most = (GROUP_ROWS / task.width()).min(samples.len() / GROUPS).max(1);
    let mut places = Vec::from_iter(0..samples.len());
    places.sort_unstable_by_key(|&place| samples[place]);
    let follows = |&a: &usize, &b: &usize| task.data.target(samples[a]) == task.data.input(samples[b]);
    places.chunk_by(follows).flat_map(|orbit| orbit.chunks(most)).map(<[_]>::to_vec).collect()
}
