//! The robust loss: all that stands between the solvers and bad values.
//!
//! It is Cauchy's, ρ(m) = s² ln(1 + m/s²) of a sample's squared residual m, and flat past a cutoff. A sample
//! pulls as in least squares while √m is below s, and then ever less, as s²/√m. So a glitch has no say, while a
//! good sample that the map has yet to reach still draws it on.

use crate::numerics::statistics::{mean, quantile};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RobustLoss {
    /// s².
    pub scale: f64,
    /// The m from which a sample has no say at all.
    pub cutoff: f64,
}

impl Default for RobustLoss {
    fn default() -> Self {
        Self::SQUARES
    }
}

impl RobustLoss {
    /// Plain least squares, for residuals up to 10⁵⁰.
    pub const SQUARES: Self = Self { scale: 1e120, cutoff: 1e200 };

    pub fn new(scale: f64, cutoff: f64) -> Self {
        if scale < Self::SQUARES.scale { Self { scale: scale.max(1e-150), cutoff } } else { Self::SQUARES }
    }

    /// The loss for samples with these squared residuals, in units in which the data are of size 1. Those below
    /// `holds` hold, and s is up to `width` times a usual residual.
    pub fn suiting(
        squares: impl Iterator<Item = f64> + Clone,
        holds: f64,
        width: f64,
        keeps_core: bool,
    ) -> Self {
        let share_below = |bound: f64| mean(squares.clone().map(|square| f64::from(square < bound)));
        // Where the best tenth hold and a third are far worse, even the faint pull of those adds up and ruins the
        // core. The loss then hears only what is within reach of holding.
        let best = quantile(squares.clone(), 0.1);
        let core = (2.25 * best).max(0.5 * holds);
        if keeps_core && best < holds && share_below(9.0 * core) < 2.0 / 3.0 {
            return Self::new(core, 30.0 * core);
        }
        // The scale follows the median, or the larger residuals of those that hold, so that all these count alike.
        // While the map is as wrong as a glitch is, it stays close to them, or the glitches would shape it.
        let usual = quantile(squares.clone(), (0.9 * share_below(holds)).max(0.5));
        let scale = (width.powi(2) * usual).min(2.0 * usual + (width / 30.0).powi(2));
        // No say goes to a residual that is both far beyond the scale and larger than the data.
        let cutoff = (25.0 * scale).max(1.0);
        // Particles that escape come with others that nearly do, unlike glitches. Those must not bend the bulk.
        let (median, heard) = (quantile(squares.clone(), 0.5), share_below(cutoff));
        let nearly =
            (heard - share_below((400.0 * median).max(1e-4 * holds))).min(10.0 * (1.0 - heard)).max(0.0);
        Self::new((scale / (1.0 + 3e4 * nearly)).max(median / 3.0), cutoff)
    }

    /// The loss that hears all that either does.
    pub fn wider(self, other: Self) -> Self {
        Self { scale: self.scale.max(other.scale), cutoff: self.cutoff.max(other.cutoff) }
    }

    /// ρ(m). NaN counts as past the cutoff.
    pub fn value(self, square: f64) -> f64 {
        self.scale * (square.min(self.cutoff) / self.scale).ln_1p()
    }

    /// ρ′(m).
    pub fn weight(self, square: f64) -> f64 {
        if square < self.cutoff { (1.0 + square / self.scale).recip() } else { 0.0 }
    }
}
