//! Spans, shared among the threads.

use std::ops::Range;

use rayon::prelude::*;

use super::{Problem, Span, count};

/// Spans that advance together, which fills the vector lanes.
pub const LANES: usize = 16;
/// The most parts that a batch is cut into.
const PARTS: usize = 64;

/// Spans, cut into parts for the threads. The cuts depend on the spans alone.
#[derive(Clone, Default)]
pub struct Batch {
    pub spans: Vec<Span>,
    /// Each part's spans, and its samples as they are laid out.
    parts: Vec<(Range<usize>, Range<usize>)>,
}

impl Batch {
    pub fn new(spans: Vec<Span>) -> Self {
        Self::in_parts(spans, PARTS)
    }

    /// Cuts the spans into about `most` parts at most.
    pub fn in_parts(spans: Vec<Span>, most: usize) -> Self {
        let least = (count(&spans) / most.min(PARTS)).max(128);
        let (mut parts, mut first, mut done, mut samples) = (Vec::new(), 0, 0, 0);
        for (end, span) in (1..).zip(&spans) {
            samples += span.len();
            // Long rollouts are few, and a vector of them is work enough for a thread.
            let lanes = if span.len() > 1 { LANES / 2 } else { LANES };
            if end == spans.len() || (samples - done >= least && (end - first) % lanes == 0) {
                parts.push((first..end, done..samples));
                (first, done) = (end, samples);
            }
        }
        Self { spans, parts }
    }

    pub fn samples(&self) -> usize {
        self.parts.last().map_or(0, |(_, samples)| samples.end)
    }

    /// Each sample and its step within its span, as they are laid out.
    pub fn steps(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.spans.iter().flat_map(|span| span.clone().zip(0..))
    }

    /// Gives each part its spans, its first sample's place and its share of `numbers`.
    pub fn share<'a>(
        &'a self,
        mut numbers: &'a mut [f64],
        per_sample: usize,
    ) -> Vec<(&'a [Span], usize, &'a mut [f64])> {
        let share = |(spans, samples): &(Range<usize>, Range<usize>)| {
            let numbers = numbers.split_off_mut(..samples.len() * per_sample).expect("room for every sample");
            (&self.spans[spans.clone()], samples.start, numbers)
        };
        self.parts.iter().map(share).collect()
    }

    /// The residuals, unweighted.
    pub fn residuals(&self, problem: &dyn Problem, theta: &[f64]) -> Vec<f64> {
        let mut residuals = vec![0.0; self.samples() * problem.width()];
        let parts = self.share(&mut residuals, problem.width()).into_par_iter();
        parts.for_each(|(spans, _, out)| problem.residuals(theta, spans, out));
        residuals
    }
}
