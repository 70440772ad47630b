//! Standard errors of named constants.
//!
//! Let v be what is left of a constant's column of J after projecting out every other column. A change δr of
//! the residuals moves the constant by −v·δr / v·v, so its variance is Σ (v·r)² / (v·v)², summed over
//! independent samples. That holds also where the noise differs between components and samples.

use super::chart::Draw;
use super::linear::{Factor, Gram, Rows, dot, square};
use super::objective::{Batch, Objective};
use super::problem::{Span, count};
use super::report::Uncertainty;
use super::task::Task;

/// A constant is not identifiable if learned weights leave less than this share of its squared column,
const BESIDE_LEARNED: f64 = 1e-5;
/// or if the other constants leave less than this.
const BESIDE_CONSTANTS: f64 = 1e-11;
/// Added to the unit diagonal, to make a singular Gram matrix definite.
const RIDGE: f64 = 1e-13;

/// The uncertainty of each of these coordinates at `x`.
pub fn estimate(task: &Task<'_>, objective: Objective<'_>, x: &[f64], axes: &[usize]) -> Vec<Uncertainty> {
    let (width, spans) = (task.cost.width, &objective.batch.spans);
    if axes.is_empty() || !task.cost.affords_curvature(usize::MAX) {
        return vec![Uncertainty::NotEstimated; axes.len()];
    }
    let pairs = spans.iter().take_while(|span| span.len() == 1).count();
    let kept = if pairs < spans.len() { spans.len() } else { pairs.min(task.cost.room()) };
    let batch = Batch::new(spans[..kept].to_vec());
    let objective =
        Objective { batch: &batch, weights: &objective.weights[..batch.samples() * width], ..objective };
    let (mut jacobian, mut gram) = (Rows::default(), Gram::default());
    objective.jacobian(x, &mut jacobian);
    gram.form(&jacobian, false);
    let residuals = objective.residuals(x);
    let diagonal: Vec<f64> = gram.diagonal().map(|entry| entry.max(f64::MIN_POSITIVE.sqrt())).collect();

    let (mut all, mut constants) = (Factor::new(), Factor::new());
    let is_constant = |i: usize| objective.chart.axes[i].draw == Draw::Given;
    let ridge = std::iter::successors(Some(RIDGE), |ridge| Some(10.0 * ridge)).take(6).find(|ridge| {
        // A huge shift holds the learned weights still.
        all.compute(&gram, |i| ridge * diagonal[i])
            && constants.compute(&gram, |i| if is_constant(i) { *ridge } else { 1e20 } * diagonal[i])
    });
    let Some(ridge) = ridge else { return vec![Uncertainty::NotEstimated; axes.len()] };
    let determined: f64 =
        all.inverse_diagonal().iter().zip(&diagonal).map(|(e, d)| 1.0 - ridge * d * e).sum();
    let rows = (pairs.min(kept) * width) as f64;
    // Overlapping rollouts share their noise, so each counts for less than an independent one.
    let overlap = (count(&batch.spans) as f64 / task.split.training.len() as f64).max(1.0);

    let estimate = |&axis: &usize| {
        let unit: Vec<f64> = (0..x.len()).map(|i| f64::from(i == axis)).collect();
        let (column, among_constants) = (all.solve(unit.clone()), constants.solve(unit)[axis]);
        let still = gram.diagonal().nth(axis) == Some(0.0);
        if still
            || among_constants * diagonal[axis] * BESIDE_CONSTANTS > 1.0
            || column[axis] * BESIDE_LEARNED > among_constants
        {
            return Uncertainty::NotIdentifiable;
        }
        if rows < determined + 1.0 {
            return Uncertainty::NotEstimated;
        }
        let (influence, mut place) = (jacobian.times(&column), 0);
        let shift = |span: &Span| {
            let rows = place..place + span.len() * width;
            place = rows.end;
            dot(&influence[rows.clone()], &residuals[rows])
        };
        let variance = square(&batch.spans.iter().map(shift).collect::<Vec<_>>());
        let factor = rows / (rows - determined) * overlap * kept as f64 / spans.len() as f64;
        Uncertainty::StandardError(objective.chart.axes[axis].scale * (factor * variance).sqrt())
    };
    axes.iter().map(estimate).collect()
}
