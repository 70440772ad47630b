//! L-BFGS, for networks whose Gram matrix would be too large or too slow.

use std::collections::VecDeque;

use super::cost::Cost;
use super::linear::{add_scaled, dot, square};
use super::marquardt::Step;
use super::objective::{Objective, Prior};

/// Steps that are remembered.
const MEMORY: f64 = 50.0;
/// Steps in one of the fit's iterations.
const STEPS: f64 = 12.0;
const HALVINGS: usize = 30;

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
        let scale = match self.secants.back() {
            Some(last) => last.curvature / square(&last.y),
            None => 0.1 * value / square(gradient),
        };
        d.iter_mut().for_each(|d| *d *= scale);
        for (Secant { s, y, curvature }, share) in self.secants.iter().zip(shares.iter().rev()) {
            let amount = share - dot(y, &d) / curvature;
            add_scaled(&mut d, amount, s);
        }
        d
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
        let mut r = objective.residuals(x);
        let mut gradient = half_gradient(x, &r);
        let (mut moved, mut evaluations) = (false, 1);
        for _ in 0..STEPS as usize {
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
                if self.secants.len() >= MEMORY as usize {
                    self.secants.pop_front();
                }
                self.secants.push_back(Secant { s, y, curvature });
            }
            (*x, r, gradient, moved) = (next, next_r, next_gradient, true);
        }
        Step { moved, misfit: square(&r), work: f64::from(evaluations) * cost.gradient(objective.batch) }
    }
}
