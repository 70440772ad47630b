//! L-BFGS, for problems whose Gram matrix would be too large or too slow.

use std::collections::VecDeque;

use super::{Iteration, Objective, Solver, column_squares};
use crate::numerics::linear::{add_scaled, dot};

/// Steps that are remembered, unless they would hold more than `NUMBERS`: 160 MB.
const MEMORY: usize = 50;
const NUMBERS: usize = 20_000_000;
/// Steps in an iteration.
const STEPS: usize = 12;
const HALVINGS: i32 = 30;
/// The preconditioner is measured on this many samples, once in this many iterations.
const SAMPLED: usize = 128;
const REFRESH: usize = 4;
/// Added to the diagonal of JᵀJ, as a share of its mean.
const FLOOR: f64 = 1e-4;

/// A step s, the change y of the gradient along it, and s·y.
struct Secant {
    s: Vec<f64>,
    y: Vec<f64>,
    curvature: f64,
}

#[derive(Default)]
pub struct Lbfgs {
    secants: VecDeque<Secant>,
    /// The first guess at the inverse Hessian's diagonal, up to a factor.
    preconditioner: Vec<f64>,
    iterations: usize,
}

impl Lbfgs {
    /// The inverse Hessian's estimate times the gradient.
    fn direction(&self, gradient: &[f64], value: f64) -> Vec<f64> {
        let mut d = gradient.to_vec();
        let mut shares = Vec::new();
        for Secant { s, y, curvature } in self.secants.iter().rev() {
            let share = dot(s, &d) / curvature;
            add_scaled(&mut d, -share, y);
            shares.push(share);
        }
        let weighted = |v: &[f64]| v.iter().zip(&self.preconditioner).map(|(v, c)| v * v * c).sum::<f64>();
        let scale = match self.secants.back() {
            Some(last) => last.curvature / weighted(&last.y),
            None => 0.1 * value / weighted(gradient),
        };
        d.iter_mut().zip(&self.preconditioner).for_each(|(d, c)| *d *= scale * c);
        for (Secant { s, y, curvature }, share) in self.secants.iter().zip(shares.iter().rev()) {
            let amount = share - dot(y, &d) / curvature;
            add_scaled(&mut d, amount, s);
        }
        d
    }

    /// Inverts the diagonal of JᵀJ. Weights beneath a small last layer move the residuals far less than it does.
    fn precondition(&mut self, objective: &Objective<'_>, x: &[f64], residuals: &[f64]) {
        let factors = objective.robust_weights(residuals).into_iter().take(SAMPLED).map(f64::sqrt);
        let diagonal = column_squares(objective.problem, x, &factors.collect::<Vec<_>>());
        let floor = FLOOR * diagonal.iter().sum::<f64>() / diagonal.len() as f64 + f64::MIN_POSITIVE.sqrt();
        self.preconditioner = diagonal.iter().map(|entry| (entry + floor).recip()).collect();
    }

    fn remember(&mut self, s: Vec<f64>, y: Vec<f64>) {
        let curvature = dot(&s, &y);
        if curvature > 0.0 {
            if self.secants.len() >= (NUMBERS / (2 * s.len())).clamp(3, MEMORY) {
                self.secants.pop_front();
            }
            self.secants.push_back(Secant { s, y, curvature });
        }
    }
}

impl Solver for Lbfgs {
    fn iterate(&mut self, objective: &Objective<'_>, x: &mut Vec<f64>) -> Iteration {
        let Objective { problem, prior, .. } = *objective;
        let half_gradient = |x: &[f64], r: &[f64]| {
            let mut gradient = problem.pullback(x, &objective.scaled(r, &objective.robust_weights(r)));
            add_scaled(&mut gradient, prior.alpha, &prior.deviation(x));
            gradient
        };
        let mut done = Iteration { residuals: problem.residuals(x), evaluations: 1, ..Iteration::default() };
        if self.iterations.is_multiple_of(REFRESH) {
            self.precondition(objective, x, &done.residuals);
        }
        self.iterations += 1;
        let mut gradient = half_gradient(x, &done.residuals);
        for _ in 0..STEPS {
            let start = objective.value(x, &done.residuals);
            let direction = self.direction(&gradient, start);
            let slope = 2.0 * dot(&direction, &gradient);
            let accepted = (0..HALVINGS).map(|halvings| 0.5f64.powi(halvings)).find_map(|length| {
                let mut trial = x.clone();
                add_scaled(&mut trial, -length, &direction);
                let r = problem.residuals(&trial);
                done.evaluations += 1;
                (objective.value(&trial, &r) < start - 1e-4 * length * slope.max(0.0)).then_some((trial, r))
            });
            let Some((next, residuals)) = accepted else {
                // Without its memory the method may still find a way down.
                done.moved |= !self.secants.is_empty();
                self.secants.clear();
                break;
            };
            let next_gradient = half_gradient(&next, &residuals);
            let difference = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect();
            self.remember(difference(&next, x), difference(&next_gradient, &gradient));
            (*x, gradient, done.residuals, done.moved) = (next, next_gradient, residuals, true);
        }
        done
    }

    fn restart(&mut self) {
        *self = Self::default();
    }

    fn determined(&self) -> Option<f64> {
        None
    }
}
