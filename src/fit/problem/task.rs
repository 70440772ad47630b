//! Everything that the starts of one fit share, and how their errors are measured.

use super::{Batch, Cost, Problem, Span, Split, Step, singles, windows};
use crate::Dataset;
use crate::fit::solve::RobustLoss;
use crate::numerics::linear::{dot, square};
use crate::numerics::neighbours::Embedding;
use crate::numerics::statistics::{geometric_mean, mean};

/// The most samples on which progress is measured.
pub const WATCHED: usize = 4096;
/// The mean cosine between the residuals of consecutive steps that shows noise. Noise alone gives about −0.4.
const OPPOSED: f64 = -0.15;
/// Fresh states reach about this share beyond the samples, as seen from the centre.
const MARGIN: f64 = 0.005;
/// No smooth map bends by this share of a unit within that margin.
const SPIKE: f64 = 0.025;

#[derive(Clone)]
pub struct Task<'a> {
    pub problem: &'a dyn Problem,
    pub data: &'a Dataset,
    /// `None` if the residuals are the user's own, and not errors of states.
    pub step: Option<Step<'a>>,
    pub embedding: &'a Embedding,
    pub split: &'a Split,
    /// See [`Split::trials`].
    pub trials: Vec<Vec<Span>>,
    pub cost: Cost,
    /// The size of each residual of a sample.
    pub units: Vec<f64>,
    /// What each is divided by in a relative error. It is 0 for a component that does not move.
    pub spreads: Vec<f64>,
    pub sample_weights: Option<&'a [f64]>,
    /// Without them, the fit balances the components itself.
    pub component_weights: Option<&'a [f64]>,
    /// The relative error up to which a pair holds.
    pub tolerance: f64,
    /// The relative error below which the network's precision ends.
    pub rounding: f64,
}

/// How residuals count.
#[derive(Clone, Default)]
pub struct Measure {
    /// The factor on each component's residual, which frees it of its unit.
    pub scales: Vec<f64>,
    pub loss: RobustLoss,
}

impl Measure {
    /// The squared size of each sample's residuals.
    pub fn squares<'a>(&'a self, residuals: &'a [f64]) -> impl Iterator<Item = f64> + Clone + 'a {
        squares(&self.scales, residuals)
    }
}

fn squares<'a>(scales: &'a [f64], residuals: &'a [f64]) -> impl Iterator<Item = f64> + Clone + 'a {
    let square = |(r, &scale): (&f64, &f64)| if scale == 0.0 { 0.0 } else { (r * scale).powi(2) };
    residuals.chunks_exact(scales.len()).map(move |r| r.iter().zip(scales).map(square).sum())
}

impl<'a> Task<'a> {
    /// The same task on another split of its data.
    pub fn on(&self, split: &'a Split) -> Self {
        Self { split, trials: split.trials(), ..self.clone() }
    }

    /// The same task, trained and judged on single steps.
    pub fn without_rollouts(&self) -> Self {
        Self { trials: Vec::new(), ..self.clone() }
    }

    /// Whether the states of trajectories are noisy, by the residuals of the weights θ. `None` if they have too few steps.
    ///
    /// An error e of a state gives its step the residual −e, and the next one J e. A rollout over both steps carries the
    /// first residual through J, and so shows the two to be opposed. Noise in the motion itself does not do that.
    pub fn has_noisy_orbits(&self, measure: &Measure, theta: &[f64]) -> Option<bool> {
        let twice = Some(windows(self.split.orbits.iter().filter(|orbit| orbit.len() >= 2), 2, 1024))
            .filter(|twice| twice.len() >= 16)?;
        let scaled = |residuals: &[f64]| {
            Vec::from_iter(residuals.iter().zip(measure.scales.iter().cycle()).map(|(r, s)| r * s))
        };
        let (second, both) = &self.rollouts(theta, twice)[1];
        let (alone, both) = (scaled(&self.residuals(theta, second)), scaled(both));
        let cosine = |(alone, both): (&[f64], &[f64])| {
            let carried = Vec::from_iter(both.iter().zip(alone).map(|(both, alone)| both - alone));
            Some(dot(&carried, alone) / (square(&carried) * square(alone)).sqrt())
                .filter(|cosine| cosine.is_finite())
        };
        Some(
            mean(alone.chunks_exact(self.width()).zip(both.chunks_exact(self.width())).filter_map(cosine))
                < OPPOSED,
        )
    }

    /// The mean squared error of each component that spikes right beside these samples add to fresh ones. It needs no
    /// targets: a spike shows in the second difference f(z + δ) − 2 f(z) + f(z − δ).
    pub fn spikes(&self, theta: &[f64], samples: &[usize]) -> Vec<f64> {
        let Some(step) = self.step else { return vec![0.0; self.width()] };
        let (map, data) = (step.at(theta), self.data);
        let parameters = Vec::from_iter(samples.iter().flat_map(|&i| data.parameters(i)).copied());
        let [inner, own, outer] = [-MARGIN, 0.0, MARGIN].map(|share| {
            let inputs = samples.iter().flat_map(|&i| data.input(i).iter().zip(&self.embedding.centres));
            let mut states = Vec::from_iter(inputs.map(|(z, centre)| z + share * (z - centre)));
            map.apply(&mut states, &parameters);
            states
        });
        let spike = |k: usize| {
            let bend = outer[k] - 2.0 * own[k] + inner[k];
            if bend.abs() < SPIKE * self.units[k % self.width()] { 0.0 } else { bend }
        };
        self.errors(samples, &Vec::from_iter((0..own.len()).map(spike)), std::iter::repeat(true))
    }

    pub fn width(&self) -> usize {
        self.cost.width
    }

    /// The squared size of a sample's residuals, in their units, up to which it holds. A unit is two spreads.
    pub fn holds(&self) -> f64 {
        self.width() as f64 * (self.tolerance / 2.0).powi(2)
    }

    /// Each moving component's residual over its spread.
    pub fn relative_residuals(&self, residuals: &[f64]) -> Vec<f64> {
        self.moving().map(|c| residuals[c] / self.spreads[c]).collect()
    }

    pub fn sample_weight(&self, sample: usize) -> f64 {
        self.sample_weights.map_or(1.0, |weights| weights[sample])
    }

    /// The one-step residuals of these samples.
    pub fn residuals(&self, theta: &[f64], samples: &[usize]) -> Vec<f64> {
        Batch::new(singles(samples)).residuals(self.problem, theta)
    }

    /// For each step of these rollouts, the samples that they reach then, and their residuals there.
    pub fn rollouts(&self, theta: &[f64], spans: Vec<Span>) -> Vec<(Vec<usize>, Vec<f64>)> {
        let mut by_step = vec![(Vec::new(), Vec::new()); spans.iter().map(Span::len).max().unwrap_or(0)];
        let batch = Batch::new(spans);
        let residuals = batch.residuals(self.problem, theta);
        for ((sample, step), residuals) in batch.steps().zip(residuals.chunks_exact(self.width())) {
            by_step[step].0.push(sample);
            by_step[step].1.extend(residuals);
        }
        by_step
    }

    /// The residuals at the ends of rollouts of equal length. A lost one is off by a unit.
    pub fn final_residuals(&self, theta: &[f64], spans: &[Span]) -> Vec<f64> {
        let residuals = Batch::new(spans.to_vec()).residuals(self.problem, theta);
        let ends = residuals.chunks_exact(spans[0].len() * self.width());
        let ends = ends.flat_map(|rollout| rollout[rollout.len() - self.width()..].iter().zip(&self.units));
        ends.map(|(r, unit)| r.abs().min(*unit)).collect()
    }

    /// The factor on each component's residual: the user's, or else `balance` over its unit.
    pub fn scales(&self, balance: &[f64]) -> Vec<f64> {
        let Some(weights) = self.component_weights else {
            return balance.iter().zip(&self.units).map(|(balance, unit)| balance / unit).collect();
        };
        let size = mean(weights.iter().zip(&self.units).map(|(weight, unit)| weight * unit * unit));
        weights.iter().map(|weight| (weight / size).sqrt()).collect()
    }

    /// The mean squared error of each component, over the samples that `count`.
    pub fn errors(
        &self,
        samples: &[usize],
        residuals: &[f64],
        count: impl IntoIterator<Item = bool>,
    ) -> Vec<f64> {
        self.shrunk_errors(samples, residuals, count.into_iter().map(|counts| counts.then_some(1.0)))
    }

    /// The same over all samples, with each cut down to a squared size of `most` under these `scales`. It hardly
    /// feels bad values.
    pub fn robust_errors(&self, samples: &[usize], residuals: &[f64], scales: &[f64], most: f64) -> Vec<f64> {
        let shrink = |square: f64| square.is_finite().then(|| (most / square).min(1.0));
        self.shrunk_errors(samples, residuals, squares(scales, residuals).map(shrink))
    }

    fn shrunk_errors(
        &self,
        samples: &[usize],
        residuals: &[f64],
        factors: impl Iterator<Item = Option<f64>>,
    ) -> Vec<f64> {
        let (mut sums, mut total) = (vec![0.0; self.width()], 0.0);
        for ((&sample, residuals), factor) in
            samples.iter().zip(residuals.chunks_exact(self.width())).zip(factors)
        {
            let (Some(factor), weight) = (factor, self.sample_weight(sample)) else { continue };
            total += weight;
            sums.iter_mut().zip(residuals).for_each(|(sum, r)| *sum += weight * factor * r * r);
        }
        sums.iter()
            .map(|sum| sum / total)
            .map(|mean| if mean.is_nan() { f64::INFINITY } else { mean })
            .collect()
    }

    /// The mean of the components' `errors`, in the data's units.
    pub fn mse(&self, errors: &[f64]) -> f64 {
        let Some(weights) = self.component_weights else { return mean(errors.iter().copied()) };
        let counted = weights.iter().zip(errors).filter(|(weight, _)| **weight > 0.0);
        counted.map(|(weight, error)| weight * error).sum::<f64>() / weights.iter().sum::<f64>()
    }

    /// The components that count and move, or all that count if none does.
    pub fn moving(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        let counted =
            (0..self.width()).filter(|&c| self.component_weights.is_none_or(|weights| weights[c] > 0.0));
        let any = counted.clone().any(|c| self.spreads[c] > 0.0);
        counted.filter(move |&c| !any || self.spreads[c] > 0.0)
    }

    /// One number for `errors` that does not depend on units. It is their geometric mean, so that neither a
    /// noisy component nor a large one hides the others.
    pub fn relative(&self, errors: &[f64]) -> f64 {
        if self.component_weights.is_some() {
            return self.mse(errors) / self.mse(&Vec::from_iter(self.units.iter().map(|unit| unit * unit)));
        }
        geometric_mean(self.moving().map(|c| errors[c] / self.units[c].powi(2) + self.rounding.powi(2)))
    }
}
