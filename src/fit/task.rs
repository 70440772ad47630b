//! Everything that the starts of one fit share, and how their weights are judged.

use super::cost::Cost;
use super::frame::Frame;
use super::objective::{Batch, LANES};
use super::problem::{Problem, Span, singles};
use super::samples::Samples;
use super::split::{Split, WATCHED, full_windows};

/// The longest rollout that is trained or judged.
pub const LONGEST: usize = 1024;
/// Each horizon is this many times the one before.
pub const LADDER: usize = 4;

pub struct Task<'a> {
    pub problem: &'a dyn Problem,
    pub samples: &'a Samples,
    pub frame: &'a Frame,
    pub split: &'a Split,
    pub cost: Cost,
    /// The size of each residual of a sample.
    pub units: Vec<f64>,
    pub sample_weights: Option<&'a [f64]>,
    /// Without them, the fit balances the components itself.
    pub component_weights: Option<&'a [f64]>,
    /// The relative error below which the network's precision ends.
    pub rounding: f64,
}

/// Mean squared errors, one for each component.
pub type Errors = Vec<f64>;

impl Task<'_> {
    pub fn sample_weight(&self, sample: usize) -> f64 {
        self.sample_weights.map_or(1.0, |weights| weights[sample])
    }

    /// The one-step errors of these samples.
    pub fn errors(&self, theta: &[f64], samples: &[usize]) -> Errors {
        let (mut sums, mut total) = (vec![0.0; self.cost.width], 0.0);
        for samples in samples.chunks(1 << 16) {
            let residuals = Batch::new(singles(samples)).residuals(self.problem, theta);
            for (&sample, residuals) in samples.iter().zip(residuals.chunks_exact(self.cost.width)) {
                let weight = self.sample_weight(sample);
                total += weight;
                sums.iter_mut().zip(residuals).for_each(|(sum, r)| *sum += weight * r * r);
            }
        }
        sums.iter().map(|sum| if sum.is_nan() { f64::INFINITY } else { sum / total }).collect()
    }

    /// The errors of the first few of these samples.
    pub fn watch(&self, theta: &[f64], samples: &[usize]) -> Errors {
        self.errors(theta, &samples[..samples.len().min(WATCHED)])
    }

    /// The mean squared error in the data's units.
    pub fn mse(&self, errors: &[f64]) -> f64 {
        let Some(weights) = self.component_weights else {
            return errors.iter().sum::<f64>() / errors.len() as f64;
        };
        let counted = weights.iter().zip(errors).filter(|(weight, _)| **weight > 0.0);
        counted.map(|(weight, error)| weight * error).sum::<f64>() / weights.iter().sum::<f64>()
    }

    /// The components that the fit balances: those that move, or all if none does.
    pub fn moving(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        let moves = |c: &usize| self.frame.components[*c].spread > 0.0;
        let any = (0..self.cost.width).any(|c| moves(&c));
        (0..self.cost.width).filter(move |c| !any || moves(c))
    }

    /// One number for `errors` that does not depend on units. It is their geometric mean, so that neither a
    /// noisy component nor a large one hides the others.
    pub fn relative(&self, errors: &[f64]) -> f64 {
        if self.component_weights.is_some() {
            return self.mse(errors)
                / self.mse(&self.units.iter().map(|unit| unit * unit).collect::<Errors>());
        }
        geometric_mean(self.moving().map(|c| errors[c] / self.units[c].powi(2) + self.rounding.powi(2)))
    }

    /// The errors after each step of these rollouts, over those that are then at a sample that `counts`.
    pub fn errors_by_step(
        &self,
        theta: &[f64],
        spans: Vec<Span>,
        counts: impl Fn(usize) -> bool,
    ) -> Vec<Errors> {
        let longest = spans.iter().map(Span::len).max().unwrap_or(0);
        let (mut sums, mut totals) = (vec![vec![0.0; self.cost.width]; longest], vec![0.0; longest]);
        let batch = Batch::new(spans);
        let residuals = batch.residuals(self.problem, theta);
        let steps = batch.steps().zip(residuals.chunks_exact(self.cost.width));
        for ((_, step), residuals) in steps.filter(|((sample, _), _)| counts(*sample)) {
            totals[step] += 1.0;
            let squares = residuals.iter().map(|r| if r.is_nan() { f64::INFINITY } else { r * r });
            sums[step].iter_mut().zip(squares).for_each(|(sum, square)| *sum += square);
        }
        sums.iter_mut().zip(totals).for_each(|(sums, total)| sums.iter_mut().for_each(|sum| *sum /= total));
        sums
    }

    /// Rollouts that judge each horizon past 1: into the held-out data, or without any, all over.
    pub fn trials(&self) -> Vec<Vec<Span>> {
        let reach = self.split.held_out.iter().map(|stretch| stretch.samples.end - stretch.origin).max();
        let longest = reach.unwrap_or(self.split.longest_horizon()).min(LONGEST);
        let mut horizons: Vec<usize> =
            (1..=LONGEST.ilog(LADDER)).map(|i| LADDER.pow(i).min(longest)).collect();
        horizons.dedup();
        let trials = |steps| match reach {
            Some(_) => self.split.trials(steps, 2 * LANES),
            None => full_windows(&self.split.orbits, steps, 2 * LANES),
        };
        horizons.into_iter().filter(|&steps| steps > 1).map(trials).collect()
    }

    /// The relative error at the end of rollouts of equal length. One that is lost counts as 1, so that it
    /// does not hide how the others do.
    pub fn final_error(&self, theta: &[f64], spans: &[Span]) -> f64 {
        let residuals = Batch::new(spans.to_vec()).residuals(self.problem, theta);
        let mut errors = vec![0.0; self.cost.width];
        for rollout in residuals.chunks_exact(spans[0].len() * self.cost.width) {
            let last = rollout[rollout.len() - self.cost.width..].iter().zip(&self.units);
            for (error, (r, unit)) in errors.iter_mut().zip(last) {
                *error += (r * r).min(unit * unit) / spans.len() as f64;
            }
        }
        self.relative(&errors)
    }
}

pub fn geometric_mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), x| (sum + x.ln(), count + 1.0));
    (sum / count).exp()
}
