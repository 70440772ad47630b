//! The robust loss: all that stands between the solvers and bad values.
//!
//! It is Cauchy's, ρ(m) = s² ln(1 + m/s²) of a sample's squared residual m, and flat past a cutoff. A sample
//! pulls as in least squares while √m is below s, and then ever less, as s²/√m. So a glitch has no say, while a
//! good sample that the map has yet to reach still draws it on.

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
