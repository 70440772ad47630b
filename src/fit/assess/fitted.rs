//! A fitted map, with the samples and weights that it was trained on.

use super::uncertainty::Influences;
use crate::fit::problem::{Batch, Measure, Scaled, Span, Task, count};
use crate::fit::scaling::Chart;
use crate::fit::solve::{LeastSquares, Objective, Prior};
use crate::fit::strategy::Candidate;
use crate::numerics::linear::RowMajor;

pub struct Fitted<'a> {
    pub theta: Vec<f64>,
    /// It passes through `theta`, at `x`.
    pub chart: Chart,
    pub x: Vec<f64>,
    pub batch: &'a Batch,
    pub measure: &'a Measure,
    scales: &'a [f64],
    weights: &'a [f64],
}

/// The plain least-squares problem that has the fit's gradient and curvature.
pub struct Linearised {
    /// The factor √(ω ρ′) on each sample, which the other two include.
    pub factors: Vec<f64>,
    pub residuals: Vec<f64>,
    pub jacobian: RowMajor,
}

impl<'a> Fitted<'a> {
    /// `theta` are the candidate's best weights, as the network stores them.
    pub fn new(candidate: &'a Candidate<'_>, theta: Vec<f64>) -> Self {
        let (mut chart, data) = (candidate.chart.clone(), &candidate.curriculum);
        let x = chart.pass_through(&theta);
        Self {
            theta,
            chart,
            x,
            batch: &data.batch,
            measure: &data.measure,
            scales: &data.scales,
            weights: &data.weights,
        }
    }

    /// The number of the batch's spans that are pairs. They come first.
    pub fn pairs(&self) -> usize {
        self.batch.spans.iter().take_while(|span| span.len() == 1).count()
    }

    /// `None` if the network is too large.
    pub fn influences(&self, task: &Task<'_>) -> Option<Influences> {
        if !task.cost.affords_curvature(usize::MAX) {
            return None;
        }
        let (spans, pairs, width) = (&self.batch.spans, self.pairs(), task.width());
        let kept = if pairs < spans.len() { spans.len() } else { pairs.min(task.cost.room()) };
        let Linearised { factors, residuals, jacobian } = self.linearise(task, kept);
        let rows = |end: &mut usize, span: &Span| {
            Some((span.start, std::mem::replace(end, *end + span.len() * width)..*end))
        };
        let mut samples = Vec::from_iter(spans[..kept].iter().scan(0, rows));
        samples.sort_by_key(|(first, _)| *first);
        // Overlapping rollouts share their noise, so each counts for less than an independent one.
        let overlap = (factors.len() as f64 / task.split.len() as f64).max(1.0);
        let (samples, factor) =
            (samples.into_iter().map(|(_, rows)| rows).collect(), overlap * kept as f64 / spans.len() as f64);
        Some(Influences { jacobian, residuals, samples, rows: pairs.min(kept) * width, factor })
    }

    /// Linearises the batch's first `spans`.
    pub fn linearise(&self, task: &Task<'_>, spans: usize) -> Linearised {
        let batch = &Batch::new(self.batch.spans[..spans].to_vec());
        let problem = &Scaled { problem: task.problem, chart: &self.chart, batch, scales: self.scales };
        let (weights, prior) =
            (&self.weights[..count(&batch.spans)], &Prior { alpha: 0.0, centre: Vec::new() });
        let objective = Objective {
            problem,
            weights,
            loss: self.measure.loss,
            prior,
            curvature_samples: 0,
            pulls_back: false,
        };
        let (residuals, mut jacobian) = (problem.residuals(&self.x), RowMajor::default());
        let factors: Vec<f64> = objective.robust_weights(&residuals).into_iter().map(f64::sqrt).collect();
        problem.jacobian(&self.x, &factors, &mut jacobian);
        Linearised { residuals: objective.scaled(&residuals, &factors), factors, jacobian }
    }
}
