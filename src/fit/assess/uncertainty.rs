//! Standard errors of named constants.
//!
//! Let v be what is left of a constant's column of J after projecting out every other column. A change δr of
//! the residuals moves the constant by −v·δr / v·v, so its variance is Σ (v·r)² / (v·v)², summed over
//! independent samples. That holds also where the noise differs between components and samples.

use std::fmt::{self, Display, Formatter};

use super::Fitted;
use crate::fit::problem::{Span, Task};
use crate::fit::scaling::Draw;
use crate::layout::{Layout, Placed, Role};
use crate::numerics::linear::{Gram, dot, square};

/// A constant is not identifiable if learned weights leave less than this share of its squared column,
const BESIDE_LEARNED: f64 = 1e-5;
/// or if the other constants leave less than this.
const BESIDE_CONSTANTS: f64 = 1e-11;
/// Added to the unit diagonal, to make a singular Gram matrix definite.
const RIDGE: f64 = 1e-13;

/// A named constant after the fit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Constant {
    /// Its tensor's name.
    pub name: String,
    /// Its fitted value.
    pub value: f64,
    /// How well the data determine it.
    pub uncertainty: Uncertainty,
}

/// How well the data determine a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Uncertainty {
    /// The standard error from the scatter of the residuals. It does not cover a wrong model.
    StandardError(f64),
    /// Other weights can make up for a change in it, so its value means nothing.
    NotIdentifiable,
    /// It was not trained.
    Frozen,
    /// The network is too large for the estimate, or the data too few.
    NotEstimated,
}

impl Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { name, value, uncertainty } = self;
        match *uncertainty {
            Uncertainty::StandardError(error) => {
                // As many digits as reach the second of the error.
                let digits =
                    (value.abs().log10().floor() - error.log10().floor() + 1.0).clamp(1.0, 16.0) as usize;
                write!(f, "{name} = {value:.digits$e} ± {error:.1e}")
            }
            Uncertainty::NotIdentifiable => write!(f, "{name} = {value:.3e}, not identifiable"),
            Uncertainty::Frozen => write!(f, "{name} = {value:e}, frozen"),
            Uncertainty::NotEstimated => write!(f, "{name} = {value:.6e}, standard error not estimated"),
        }
    }
}

/// The constants of formulas and the rates of `Damp`.
pub fn constants(task: &Task<'_>, fitted: &Fitted<'_>, layout: &Layout) -> Vec<Constant> {
    let tensors: Vec<_> =
        layout.tensors().filter(|t| matches!(t.role, Role::Constant(_) | Role::Rate)).collect();
    let axis = |weight: usize| fitted.chart.axes.iter().position(|axis| axis.weight == weight);
    let axes: Vec<usize> = tensors.iter().filter_map(|tensor| axis(tensor.offset)).collect();
    let mut estimates = estimate(task, fitted, &axes).into_iter();
    let constant = |tensor: &Placed| Constant {
        name: tensor.name().to_string(),
        value: fitted.theta[tensor.offset],
        uncertainty: axis(tensor.offset).and_then(|_| estimates.next()).unwrap_or(Uncertainty::Frozen),
    };
    tensors.iter().map(constant).collect()
}

/// The uncertainty of each of these coordinates.
fn estimate(task: &Task<'_>, fitted: &Fitted<'_>, axes: &[usize]) -> Vec<Uncertainty> {
    let (width, spans, x) = (task.width(), &fitted.batch.spans, &fitted.x);
    if axes.is_empty() || !task.cost.affords_curvature(usize::MAX) {
        return vec![Uncertainty::NotEstimated; axes.len()];
    }
    let pairs = fitted.pairs();
    let kept = if pairs < spans.len() { spans.len() } else { pairs.min(task.cost.room()) };
    let linear = fitted.linearise(task, kept);
    let (jacobian, residuals, mut gram) = (&linear.jacobian, &linear.residuals, Gram::default());
    gram.form(jacobian, false);
    let diagonal: Vec<f64> = gram.diagonal().map(|entry| entry.max(f64::MIN_POSITIVE.sqrt())).collect();

    let is_constant = |i: usize| fitted.chart.axes[i].draw == Draw::Given;
    let factors = std::iter::successors(Some(RIDGE), |ridge| Some(10.0 * ridge)).take(6).find_map(|ridge| {
        // A huge shift holds the learned weights still.
        let constants = gram.factor(|i| if is_constant(i) { ridge } else { 1e20 } * diagonal[i])?;
        Some((ridge, gram.factor(|i| ridge * diagonal[i])?, constants))
    });
    let Some((ridge, all, constants)) = factors else { return vec![Uncertainty::NotEstimated; axes.len()] };
    let determined: f64 =
        all.inverse_diagonal().iter().zip(&diagonal).map(|(e, d)| 1.0 - ridge * d * e).sum();
    let rows = (pairs.min(kept) * width) as f64;
    // Overlapping rollouts share their noise, so each counts for less than an independent one.
    let overlap = (linear.factors.len() as f64 / task.split.len() as f64).max(1.0);

    let estimate = |&axis: &usize| {
        let unit: Vec<f64> = (0..x.len()).map(|i| f64::from(i == axis)).collect();
        let (column, among_constants) = (all.solve_vector(unit.clone()), constants.solve_vector(unit)[axis]);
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
        let variance = square(&spans[..kept].iter().map(shift).collect::<Vec<_>>());
        let factor = rows / (rows - determined) * overlap * kept as f64 / spans.len() as f64;
        Uncertainty::StandardError(fitted.chart.axes[axis].scale * (factor * variance).sqrt())
    };
    axes.iter().map(estimate).collect()
}
