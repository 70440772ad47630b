//! The error of a map on data that it never saw.

use std::fmt::{self, Display, Formatter};

use super::report::{LISTED, list};
use crate::Dataset;
use crate::Real;
use crate::data::Data;
use crate::model::{AsModel, Model};
use crate::numerics::circle;
use crate::numerics::statistics::{Summary, mean, quantile};

/// Of so many pairs, one counts as few.
const FEW: usize = 50;

/// The one-step errors of a map on test data. It prints as a few lines of text.
///
/// An error is infinite where the map overflows, and never NaN.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TestError {
    /// The mean squared error over all pairs, in the data's units.
    pub mse: f64,
    /// The median over the pairs of the error relative to the test data's spread.
    pub median_relative: f64,
    /// The pairs, counted from 0, that overflow, and the few that each add more to `mse` than all the ordinary ones.
    pub dominant: Vec<usize>,
    /// For data from a file, the line or row that each of their targets came from, counted from 1.
    pub dominant_rows: Vec<usize>,
    /// The mean squared error of the other pairs. It is infinite if there are none.
    pub mse_of_others: f64,
    /// That of the map which moves nothing, on those other pairs.
    pub standing_still: f64,
    pairs: usize,
}

impl TestError {
    /// Measures a network on these data.
    ///
    /// # Panics
    /// If the two differ in N or in the number of parameters.
    #[track_caller]
    pub fn of<T: Real, const N: usize, const K: usize>(
        net: &impl AsModel<T, N, K>,
        data: &impl Data<T, N, K>,
    ) -> Self {
        Self::measure(&*net.model(), &data.dataset().to_f64())
    }

    #[track_caller]
    fn measure(model: &dyn Model, data: &Dataset) -> Self {
        let (layout, width, pairs) = (model.layout(), 2 * data.planes(), data.len());
        assert!(
            (model.planes(), layout.parameters.len()) == (data.planes(), data.parameter_count()),
            "the network and the data differ in N or in the number of parameters"
        );
        let angles = Vec::from_iter(layout.angle_indices());
        let spread = |c: usize| {
            let values = Vec::from_iter((0..pairs).map(|i| data.target(i)[c]));
            let values = if angles.contains(&c) { circle::gathered(&values) } else { values };
            Summary::robust(&values, f64::EPSILON).spread
        };
        let moving = Vec::from_iter((0..width).map(|c| (c, spread(c))).filter(|&(_, spread)| spread > 0.0));
        let ones = Vec::from_iter((0..width).map(|c| (c, 1.0)));
        let square = |i: usize, image: &[f64], units: &[(usize, f64)]| {
            let square = mean(units.iter().map(|&(c, unit)| {
                let miss = image[c] - data.target(i)[c];
                (if angles.contains(&c) { circle::shortest(miss) } else { miss } / unit).powi(2)
            }));
            if square.is_nan() { f64::INFINITY } else { square }
        };
        let mut images = Vec::from_iter((0..pairs).flat_map(|i| data.input(i)).copied());
        let parameters = Vec::from_iter((0..pairs).flat_map(|i| data.parameters(i)).copied());
        model.with_weights(&model.weights()).apply(&mut images, &parameters);
        let all = |units| Vec::from_iter(images.chunks(width).enumerate().map(|(i, z)| square(i, z, units)));
        let (squares, relative) = (all(&ones), all(if moving.is_empty() { &ones } else { &moving }));

        let bound = bound(&squares);
        let (others, dominant): (Vec<_>, Vec<_>) = (0..pairs).partition(|&i| squares[i] <= bound);
        let over_others = |of: &dyn Fn(usize) -> f64| {
            if others.is_empty() { f64::INFINITY } else { mean(others.iter().map(|&i| of(i))) }
        };
        Self {
            mse: mean(squares.iter().copied()),
            median_relative: quantile(relative, 0.5).sqrt(),
            dominant_rows: dominant.iter().filter_map(|&i| data.row(i)).collect(),
            dominant,
            mse_of_others: over_others(&|i| squares[i]),
            standing_still: over_others(&|i| square(i, data.input(i), &ones)),
            pairs,
        }
    }
}

/// The square above which a pair dominates.
fn bound(squares: &[f64]) -> f64 {
    let mut finite = Vec::from_iter(squares.iter().copied().filter(|square| square.is_finite()));
    finite.sort_unstable_by(f64::total_cmp);
    // One bad state spoils two pairs. Among a handful of pairs, any may outweigh the rest by chance.
    let ordinary = finite.len().saturating_sub((finite.len() / FEW).max(2));
    let sum: f64 = finite[..ordinary].iter().sum();
    if ordinary >= 10 && sum > 0.0 { sum.min(f64::MAX) } else { f64::MAX }
}

impl Display for TestError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { mse, median_relative, mse_of_others, standing_still, pairs, .. } = self;
        write!(f, "test mse: {mse:.1e}\ntest relative error: {median_relative:.1e} in the median")?;
        let count = self.dominant.len();
        if count > 0 {
            let what = if mse.is_finite() { "dominate the mse" } else { "overflow or dominate the mse" };
            let places = match &self.dominant_rows[..] {
                [] => format!("counted from 0: {}", list(&self.dominant, LISTED)),
                rows => format!("with their targets in rows {}", list(rows, LISTED)),
            };
            write!(f, "\ntest outliers: {count} of {pairs} pairs {what}, {places}")?;
            if count == *pairs {
                return Ok(());
            }
            write!(f, "\ntest mse without them: {mse_of_others:.1e}")?;
        }
        write!(f, "\nstanding still: {standing_still:.1e}")?;
        let gain = Some(standing_still / mse_of_others).filter(|gain| gain.is_finite());
        gain.iter().try_for_each(|gain| write!(f, ", or {gain:.1e} times that"))
    }
}
