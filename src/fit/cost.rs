//! Counts operations. Every choice that weighs effort uses these counts and not a clock, so that it is the
//! same on every machine. The unit is about a second of one core with 512-bit vectors.

use super::objective::Batch;

/// A multiply-add in a matrix product.
const PRODUCT: f64 = 2.2e-11;
/// An entry of the Jacobian.
const ENTRY: f64 = 1.5e-9;
/// One use of a weight on one sample, forward and back.
const USE: f64 = 6e-10;
/// The most numbers in a Jacobian: 320 MB.
const JACOBIAN: usize = 40_000_000;
/// The most that one Gram matrix may cost.
const DEAREST_GRAM: f64 = 1.5;

#[derive(Clone, Copy)]
pub struct Cost {
    /// The coordinates that are trained.
    pub unknowns: usize,
    /// Uses of weights for one sample.
    pub uses: usize,
    /// Residuals of one sample.
    pub width: usize,
}

impl Cost {
    fn gram(&self, samples: usize) -> f64 {
        let (rows, columns) = ((samples * self.width) as f64, self.unknowns as f64);
        PRODUCT * rows * columns * rows.min(columns) / 2.0
    }

    /// A Jacobian and its Gram matrix.
    pub fn curvature(&self, batch: &Batch) -> f64 {
        let chained = 2 * batch.samples() - batch.spans.len();
        self.gram(batch.samples()) + ENTRY * (chained * self.width * self.uses) as f64
    }

    pub fn factorisation(&self, batch: &Batch) -> f64 {
        PRODUCT * ((batch.samples() * self.width).min(self.unknowns) as f64).powi(3) / 3.0
    }

    /// The residuals and one pullback.
    pub fn gradient(&self, batch: &Batch) -> f64 {
        3.0 * self.images(batch.samples())
    }

    pub fn images(&self, samples: usize) -> f64 {
        USE / 3.0 * (samples * (self.uses + 20 * self.width)) as f64 + 1e-5
    }

    /// A typical iteration on this many pairs.
    pub fn iteration(&self, samples: usize, with_curvature: bool) -> f64 {
        if !with_curvature {
            return 40.0 * self.images(samples);
        }
        self.gram(samples) + ENTRY * (samples * self.width * self.uses) as f64 + 12.0 * self.images(samples)
    }

    /// Enough samples for `ratio` residuals to each unknown.
    pub fn samples_for(&self, ratio: usize) -> usize {
        (ratio * self.unknowns).div_ceil(self.width)
    }

    /// The most samples whose Jacobian is held.
    pub fn room(&self) -> usize {
        JACOBIAN / (self.unknowns.max(1) * self.width)
    }

    /// Whether Levenberg–Marquardt can afford the curvature of `samples` samples, or of a fair part of them.
    pub fn affords_curvature(&self, samples: usize) -> bool {
        let needed = samples.min(self.samples_for(6));
        needed <= self.room() && self.gram(needed) <= DEAREST_GRAM
    }
}
