//! The residuals of pairs, rollouts and users' own samples as functions of the weights, and how they are measured.

mod angles;
mod batch;
pub mod constants;
mod cost;
mod objective;
mod split;
mod step;
mod steps;
mod task;

use std::ops::Range;

pub use angles::Windings;
pub use batch::{Batch, LANES};
pub use cost::{Cost, SENSITIVITIES};
pub use objective::Scaled;
pub use split::{HeldOut, LADDER, LONGEST, Split, windows};
pub use step::{Stage, Step};
pub use steps::Steps;
pub use task::{Measure, Task, WATCHED};

/// Samples that follow one another in time. Each after the first starts from the image of the one before, so
/// the residuals of a span are the errors of a rollout. A pair is a span of one.
pub type Span = Range<usize>;

pub fn singles(samples: &[usize]) -> Vec<Span> {
    samples.iter().map(|&i| i..i + 1).collect()
}

pub fn count(spans: &[Span]) -> usize {
    spans.iter().map(Span::len).sum()
}

/// A least-squares problem. Residuals are laid out span by span, sample by sample, component by component.
pub trait Problem: Sync {
    /// The number of residuals of a sample.
    fn width(&self) -> usize;

    /// The residuals at the weights θ.
    fn residuals(&self, theta: &[f64], spans: &[Span], residuals: &mut [f64]);

    /// Calls `row` with each residual's index and its gradient in θ, in any order.
    fn jacobian(&self, theta: &[f64], spans: &[Span], row: &mut dyn FnMut(usize, &[f64]));

    /// The gradient in θ of Σ cotangent × residual.
    fn pullback(&self, theta: &[f64], spans: &[Span], cotangent: &[f64]) -> Vec<f64>;
}
