//! Standard errors of named constants.
//!
//! Let v be what is left of a constant's column of J after projecting out every other column. A change δr of
//! the residuals moves the constant by −v·δr / v·v, so its variance is Σ (v·r)² / (v·v)², summed over
//! independent samples. That holds also where the noise differs between components and samples. Residuals that are
//! alike for a while are independent only between long blocks of the data, so the larger of the two sums counts.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use crate::fit::scaling::{Chart, Draw};
use crate::layout::{Layout, Placed};
use crate::numerics::linear::{Gram, RowMajor, dot, square};

/// A constant is not identifiable if learned weights leave less than this share of its squared column,
const BESIDE_LEARNED: f64 = 1e-5;
/// or if the other constants leave less than this.
const BESIDE_CONSTANTS: f64 = 1e-11;
/// Added to the unit diagonal, to make a singular Gram matrix definite.
const RIDGE: f64 = 1e-13;

/// The number of those blocks.
const BLOCKS: usize = 20;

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

/// A fit's residuals and their Jacobian, both weighted.
pub struct Influences {
    pub jacobian: RowMajor,
    pub residuals: Vec<f64>,
    /// The rows of each sample, in the order of the data.
    pub samples: Vec<Range<usize>>,
    /// The number of residuals that are independent.
    pub rows: usize,
    /// The factor on a sum over these samples that gives the variance from all the data.
    pub factor: f64,
}

/// The constants of formulas and the rates of `Damp`. There are no `influences` if the network is too large.
pub fn constants(
    chart: &Chart,
    theta: &[f64],
    layout: &Layout,
    influences: impl FnOnce() -> Option<Influences>,
) -> Vec<Constant> {
    let tensors: Vec<_> = layout.tensors().filter(|t| t.scalar_name().is_some()).collect();
    let axis = |weight: usize| chart.axes.iter().position(|axis| axis.weight == weight);
    let axes: Vec<usize> = tensors.iter().filter_map(|tensor| axis(tensor.offset)).collect();
    let estimates = (!axes.is_empty())
        .then(influences)
        .flatten()
        .and_then(|influences| estimate(chart, &influences, &axes));
    let mut estimates = estimates.unwrap_or_else(|| vec![Uncertainty::NotEstimated; axes.len()]).into_iter();
    let constant = |tensor: &Placed| Constant {
        name: tensor.name().to_string(),
        value: theta[tensor.offset],
        uncertainty: axis(tensor.offset).and_then(|_| estimates.next()).unwrap_or(Uncertainty::Frozen),
    };
    tensors.iter().map(constant).collect()
}

/// The uncertainty of each of these coordinates.
fn estimate(chart: &Chart, influences: &Influences, axes: &[usize]) -> Option<Vec<Uncertainty>> {
    let (Influences { jacobian, residuals, samples, .. }, mut gram) = (influences, Gram::default());
    gram.form(jacobian, false);
    let diagonal: Vec<f64> = gram.diagonal().map(|entry| entry.max(f64::MIN_POSITIVE.sqrt())).collect();

    let is_constant = |i: usize| chart.axes[i].draw == Draw::Given;
    let factors = std::iter::successors(Some(RIDGE), |ridge| Some(10.0 * ridge)).take(6).find_map(|ridge| {
        // A huge shift holds the learned weights still.
        let constants = gram.factor(|i| if is_constant(i) { ridge } else { 1e20 } * diagonal[i])?;
        Some((ridge, gram.factor(|i| ridge * diagonal[i])?, constants))
    });
    let (ridge, all, constants) = factors?;
    let determined: f64 =
        all.inverse_diagonal().iter().zip(&diagonal).map(|(e, d)| 1.0 - ridge * d * e).sum();
    let rows = influences.rows as f64;

    let estimate = |&axis: &usize| {
        let unit: Vec<f64> = (0..chart.len()).map(|i| f64::from(i == axis)).collect();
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
        let influence = jacobian.times(&column);
        let shifts = Vec::from_iter(
            samples.iter().map(|rows| dot(&influence[rows.clone()], &residuals[rows.clone()])),
        );
        let blocks = Vec::from_iter(
            shifts.chunks(shifts.len().div_ceil(BLOCKS)).map(|block| block.iter().sum::<f64>()),
        );
        let variance = square(&shifts).max(square(&blocks)) * influences.factor * rows / (rows - determined);
        Uncertainty::StandardError(chart.axes[axis].scale * variance.sqrt())
    };
    Some(axes.iter().map(estimate).collect())
}
