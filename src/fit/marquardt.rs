//! Levenberg–Marquardt, with steps that follow a curved valley.
//!
//! With J frozen at x, a step δ solves Jᵀ r(x + δ) + α (x + δ − centre) + λ δ = 0. One Newton iteration from
//! δ = 0 is the classical step, the second adds geodesic acceleration, and later ones add higher orders. They
//! all share one Gram matrix and one factorisation, so each costs little more than the residuals.

use super::cost::Cost;
use super::linear::{Factor, Gram, Rows, add_scaled, dot, square};
use super::objective::{Objective, Prior};

/// The most Newton iterations in a step.
const CORRECTIONS: usize = 12;
/// A correction must be at most this share of the one before.
const CONTRACTION: f64 = 0.9;
/// Corrections end when one gains less than this share of what the step has gained.
const WORTHWHILE: f64 = 0.05;
/// The most dampings that an iteration tries.
const TRIALS: usize = 12;
/// The least shift, over the largest diagonal entry, at which rounding leaves the Gram matrix definite.
const LEAST_SHIFT: f64 = 3e-16;
/// λ falls by `RELAX` after a step that gains more than the share `GOOD` of what was predicted.
const RELAX: f64 = 3.0;
const GOOD: f64 = 0.5;

/// Matrices that are kept between iterations.
pub struct Marquardt {
    jacobian: Rows,
    gram: Gram,
    factor: Factor,
    /// The shift α + λ of the factored diagonal.
    shift: f64,
}

/// What an iteration found.
pub struct Step {
    /// False at a minimum, to rounding.
    pub moved: bool,
    /// |r|² after the step.
    pub misfit: f64,
    pub work: f64,
}

/// The equations of one iteration.
struct System<'a> {
    solver: &'a Marquardt,
    objective: Objective<'a>,
    prior: &'a Prior,
    x: &'a [f64],
}

impl Marquardt {
    pub fn new() -> Self {
        Self { jacobian: Rows::default(), gram: Gram::default(), factor: Factor::new(), shift: 0.0 }
    }

    fn is_dual(&self) -> bool {
        self.jacobian.len() < self.jacobian.columns
    }

    /// Takes one step. The curvature comes from `sample`, which is `objective` or a weighted part of it.
    pub fn iterate(
        &mut self,
        (objective, sample): (Objective<'_>, Objective<'_>),
        prior: &Prior,
        cost: &Cost,
        x: &mut Vec<f64>,
        damping: &mut f64,
    ) -> Step {
        sample.jacobian(x, &mut self.jacobian);
        let dual = self.is_dual();
        self.gram.form(&self.jacobian, dual);
        let least = LEAST_SHIFT * self.gram.diagonal().fold(f64::MIN_POSITIVE, f64::max);
        let residuals = objective.residuals(x);
        let mut step = Step { moved: false, misfit: square(&residuals), work: cost.curvature(sample.batch) };
        for trial in 0..TRIALS {
            *damping = damping.max(least).max(1e-3 * prior.alpha);
            self.shift = prior.alpha + *damping;
            step.work += cost.factorisation(sample.batch);
            if self.factor.compute(&self.gram, |_| self.shift) {
                let system = System { solver: self, objective, prior, x };
                let (best, evaluations) = system.solve(&residuals);
                step.work += evaluations as f64 * cost.gradient(objective.batch);
                if let Some((better, misfit, gain)) = best {
                    *damping *= if gain > GOOD {
                        1.0 / RELAX
                    } else if gain < 0.2 {
                        1.5
                    } else {
                        1.0
                    };
                    *x = better;
                    return Step { moved: true, misfit, ..step };
                }
            }
            *damping = damping.max(0.1 * prior.alpha) * f64::from(3 << trial.min(3));
        }
        step
    }

    /// The number of directions that the data determine, tr G (G + shift)⁻¹, at the last step's shift.
    pub fn determined(&self) -> f64 {
        self.factor.inverse_diagonal().iter().map(|entry| 1.0 - self.shift * entry).sum()
    }
}

impl System<'_> {
    fn transposed_times(&self, r: &[f64]) -> Vec<f64> {
        let whole = self.solver.jacobian.len() == r.len();
        if whole { self.solver.jacobian.transposed_times(r) } else { self.objective.pullback(self.x, r) }
    }

    /// (JᵀJ + shift)⁻¹ (Jᵀ r + u)
    fn newton(&self, r: &[f64], mut u: Vec<f64>) -> Vec<f64> {
        let Marquardt { jacobian, factor, .. } = self.solver;
        if !self.solver.is_dual() {
            add_scaled(&mut u, 1.0, &self.transposed_times(r));
            return factor.solve(u);
        }
        u.iter_mut().for_each(|u| *u /= self.solver.shift);
        let mut rest = r.to_vec();
        add_scaled(&mut rest, -1.0, &jacobian.times(&u));
        add_scaled(&mut u, 1.0, &jacobian.transposed_times(&factor.solve(rest)));
        u
    }

    /// The best point that lowers the objective, with its |r|² and its share of the gain that the linear model
    /// predicts; and the number of evaluations.
    fn solve(&self, residuals: &[f64]) -> (Option<(Vec<f64>, f64, f64)>, usize) {
        let alpha = self.prior.alpha;
        let damping = self.solver.shift - alpha;
        let penalty = |x: &[f64]| alpha * square(&self.prior.deviation(x));
        let start = square(residuals) + penalty(self.x);
        let (mut point, mut r) = (self.x.to_vec(), residuals.to_vec());
        let (mut best, mut lowest, mut previous, mut predicted) = (None, start, f64::INFINITY, 0.0);
        let mut evaluations = 0;
        while evaluations < CORRECTIONS {
            let deviation = self.prior.deviation(&point);
            let u: Vec<f64> =
                (0..point.len()).map(|i| alpha * deviation[i] + damping * (point[i] - self.x[i])).collect();
            let correction = self.newton(&r, u.clone());
            let size = square(&correction);
            if !size.is_finite() || size > CONTRACTION * CONTRACTION * previous {
                break;
            }
            if evaluations == 0 {
                predicted =
                    dot(&correction, &self.transposed_times(&r)) + dot(&correction, &u) + damping * size;
            }
            add_scaled(&mut point, -1.0, &correction);
            r = self.objective.residuals(&point);
            (previous, evaluations) = (size, evaluations + 1);
            let misfit = square(&r);
            let value = misfit + penalty(&point);
            let gained = lowest - value;
            if gained > 0.0 {
                lowest = value;
                best = Some((point.clone(), misfit, (start - value) / predicted));
            }
            let all_there_is = start - lowest > (1.0 - WORTHWHILE) * predicted;
            if all_there_is || (best.is_some() && gained < WORTHWHILE * (start - lowest)) {
                break;
            }
        }
        (best, evaluations + 1)
    }
}
