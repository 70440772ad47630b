//! L-BFGS, for networks whose Gram matrix would be too large or too slow.

use std::collections::VecDeque;

use super::cost::Cost;
use super::linear::{add_scaled, dot, square};
use super::marquardt::Step;
use super::objective::{Objective, Prior};

/// Steps that are remembered.
const MEMORY: usize = 50;
/// Steps in one of the fit's iterations.
const STEPS: usize = 12;
const HALVINGS: usize = 30;
/// The preconditioner is measured on this many spans, once in this many iterations.
const PROBES: usize = 32;
const REFRESH: usize = 4;
/// Added to the diagonal of JᵀJ, as a share of its mean.
const FLOOR: f64 = 1e-4;

/// A step s, the change y of the gradient along it, and s·y.
#[derive(Clone)]
struct Secant {
    s: Vec<f64>,
    y: Vec<f64>,
    curvature: f64,
}

#[derive(Clone, Default)]
pub struct Lbfgs {
    secants: VecDeque<Secant>,
    /// The inverse Hessian's first guess, up to a factor. It is diagonal.
    compliance: Vec<f64>,
    rounds: usize,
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
        let weighted = |v: &[f64]| v.iter().zip(&self.compliance).map(|(v, c)| v * v * c).sum::<f64>();
        let scale = match self.secants.back() {
            Some(last) => last.curvature / weighted(&last.y),
            None => 0.1 * value / weighted(gradient),
        };
        d.iter_mut().zip(&self.compliance).for_each(|(d, compliance)| *d *= scale * compliance);
        for (Secant { s, y, curvature }, share) in self.secants.iter().zip(shares.iter().rev()) {
            let amount = share - dot(y, &d) / curvature;
            add_scaled(&mut d, amount, s);
        }
        d
    }

    /// Inverts the diagonal of JᵀJ. Weights beneath a small last layer move the residuals far less than it does.
    fn precondition(&mut self, objective: Objective<'_>, x: &[f64]) {
        let diagonal = objective.column_squares(x, PROBES);
        let floor = FLOOR * diagonal.iter().sum::<f64>() / diagonal.len() as f64 + f64::MIN_POSITIVE.sqrt();
        self.compliance = diagonal.iter().map(|entry| (entry + floor).recip()).collect();
    }

    /// Takes several steps on |r|² + α |x − centre|².
    pub fn iterate(
        &mut self,
        objective: Objective<'_>,
        prior: &Prior,
        cost: &Cost,
        x: &mut Vec<f64>,
    ) -> Step {
        let value = |x: &[f64], r: &[f64]| square(r) + prior.alpha * square(&prior.deviation(x));
        let half_gradient = |x: &[f64], r: &[f64]| {
            let mut gradient = objective.pullback(x, r);
            add_scaled(&mut gradient, prior.alpha, &prior.deviation(x));
            gradient
        };
        if self.rounds.is_multiple_of(REFRESH) {
            self.precondition(objective, x);
        }
        self.rounds += 1;
        let mut r = objective.residuals(x);
        let mut gradient = half_gradient(x, &r);
        let (mut moved, mut evaluations) = (false, 1);
        for _ in 0..STEPS {
            let start = value(x, &r);
            let direction = self.direction(&gradient, start);
            let slope = 2.0 * dot(&direction, &gradient);
            let accepted = (0..HALVINGS).find_map(|halvings| {
                let length = 0.5f64.powi(halvings as i32);
                let mut trial = x.clone();
                add_scaled(&mut trial, -length, &direction);
                let r = objective.residuals(&trial);
                evaluations += 1;
                (value(&trial, &r) < start - 1e-4 * length * slope.max(0.0)).then_some((trial, r))
            });
            let Some((next, next_r)) = accepted else {
                moved |= !self.secants.is_empty();
                self.secants.clear();
                break;
            };
            let next_gradient = half_gradient(&next, &next_r);
            let difference = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>();
            let (s, y) = (difference(&next, x), difference(&next_gradient, &gradient));
            let curvature = dot(&s, &y);
            if curvature > 0.0 {
                if self.secants.len() >= MEMORY {
                    self.secants.pop_front();
                }
                self.secants.push_back(Secant { s, y, curvature });
            }
            (*x, r, gradient, moved) = (next, next_r, next_gradient, true);
        }
        Step { moved, misfit: square(&r), work: f64::from(evaluations) * cost.gradient(objective.batch) }
    }
}
