//! The residuals that samples would have if they had been left out of training.
//!
//! To first order, leaving out a group g of samples turns its residuals r into A_gg⁻¹ r, where
//! A = 1 − J (JᵀJ + α)⁻¹ Jᵀ = α (J Jᵀ + α)⁻¹. Steps of one trajectory nearly repeat each other, so they are left out
//! together.

use std::collections::HashMap;

use faer::Mat;
use rayon::prelude::*;

use super::Fitted;
use crate::fit::knob;
use crate::fit::problem::Task;
use crate::numerics::linear::{Cholesky, Gram, Matrix, gram, square};

/// A group has at most this many residuals, and this share of the samples.
const GROUP_ROWS: usize = 128;
const GROUPS: usize = 40;
/// The variance of a weight in the solver's coordinates.
const VARIANCE: f64 = 0.1;

/// The `residuals` of `samples`, with those of the ones that trained replaced. `None` if rounding prevents it.
pub fn residuals(
    task: &Task<'_>,
    fitted: &Fitted<'_>,
    samples: &[usize],
    residuals: &[f64],
) -> Option<Vec<f64>> {
    let (width, trained) = (task.width(), &fitted.batch.spans[..fitted.pairs()]);
    let linear = fitted.linearise(task, trained.len());
    let (jacobian, mut normal) = (&linear.jacobian, Gram::default());
    let (rows, misfit) = (jacobian.rows(), square(&linear.residuals));
    let dual = rows < jacobian.columns;
    normal.form(jacobian, dual);
    let variance = knob("variance", VARIANCE);
    let least = (misfit / rows as f64 / variance).max(knob("floor", 3.0) * normal.least_shift());
    let mut shifts = std::iter::successors(Some(least), |shift| Some(10.0 * shift)).take(4);
    let (alpha, factor) = shifts.find_map(|shift| Some((shift, normal.factor(|_| shift)?)))?;

    let inverse = dual.then(|| factor.inverse_factor());
    let block = |group: &Vec<usize>| -> Matrix {
        let row = |i: usize| group[i / width] * width + i % width;
        let size = group.len() * width;
        if let Some(inverse) = &inverse {
            return gram(Mat::from_fn(rows, size, |k, i| alpha.sqrt() * inverse[(k, row(i))]).as_ref());
        }
        let entry = |k: usize, i: usize| jacobian.numbers[row(i) * jacobian.columns + k];
        let hat = gram(factor.lower_solve(Mat::from_fn(jacobian.columns, size, entry)).as_ref());
        Mat::from_fn(size, size, |i, j| f64::from(i == j) - hat[(i, j)])
    };
    let groups = groups(task, &Vec::from_iter(trained.iter().map(|span| span.start)));
    // Triangular solves are quick only for many columns at once, so several groups share a block.
    let together = groups.chunks((GROUP_ROWS / (groups.iter().map(Vec::len).max()? * width)).max(1));
    let split = |some: &[Vec<usize>]| {
        let (whole, mut first) = (block(&some.concat()), 0);
        let own = |group: &Vec<usize>| {
            let size = group.len() * width;
            first += size;
            whole.submatrix(first - size, first - size, size, size).to_owned()
        };
        some.iter().map(own).collect::<Vec<_>>()
    };
    let blocks: Vec<Matrix> = together.collect::<Vec<_>>().into_par_iter().flat_map_iter(split).collect();

    // With no degree of freedom left, the fit passes through the data, at an α below any that can be factored.
    // A is then proportional to α, and α to the size of the residuals that it leaves.
    let counted = linear.factors.iter().filter(|&&factor| factor > 0.0).count() * width;
    let freedom =
        blocks.iter().map(|a| a.diagonal().column_vector().sum()).sum::<f64>() - (rows - counted) as f64;
    let shrink = if freedom < knob("freedom", 1.0) {
        (misfit / (variance * alpha * freedom)).sqrt().min(1.0)
    } else {
        1.0
    };
    if knob("debug", 0.0) > 0.0 {
        eprint!("[free {freedom:.1e}/{rows} shrink {shrink:.1e}] ");
    }

    let places: HashMap<usize, usize> = samples.iter().copied().zip(0..).collect();
    let mut unseen = residuals.to_vec();
    for (group, mut a) in groups.iter().zip(blocks) {
        let r = Vec::from_iter(group.iter().flat_map(|&s| &linear.residuals[s * width..][..width]).copied());
        let mut floors = std::iter::successors(Some(if dual { 0.0 } else { 1e-12 }), |floor: &f64| {
            Some((100.0 * floor).max(1e-14))
        })
        .take(9);
        let left_out = floors
            .find_map(|floor| {
                (0..a.nrows()).for_each(|i| a[(i, i)] += floor);
                Cholesky::new(a.clone())
            })?
            .solve_vector(r);
        for (&s, left_out) in group.iter().zip(left_out.chunks_exact(width)) {
            let own = unseen[places[&trained[s].start] * width..].iter_mut();
            for ((r, left_out), scale) in own.zip(left_out).zip(&fitted.measure.scales) {
                let factor = linear.factors[s] * scale * shrink;
                *r = if factor > 0.0 { left_out / factor } else { *r };
            }
        }
    }
    Some(unseen)
}

/// The places of `samples`, in groups that follow one another along a trajectory.
fn groups(task: &Task<'_>, samples: &[usize]) -> Vec<Vec<usize>> {
    let most = (GROUP_ROWS / task.width()).min(samples.len() / knob("groups", GROUPS as f64) as usize).max(1);
    let mut places = Vec::from_iter(0..samples.len());
    places.sort_unstable_by_key(|&place| samples[place]);
    let follows = |&a: &usize, &b: &usize| task.data.target(samples[a]) == task.data.input(samples[b]);
    places.chunk_by(follows).flat_map(|orbit| orbit.chunks(most)).map(<[_]>::to_vec).collect()
}
