//! Levenberg–Marquardt, with steps that follow a curved valley.
//!
//! With J frozen at x, a step δ solves Jᵀ r(x + δ) + α (x + δ − centre) + λ δ = 0. One Newton iteration from
//! δ = 0 is the classical step, the second adds geodesic acceleration, and later ones add higher orders. They
//! all share one Gram matrix and one factorisation, so each costs little more than the residuals.
//!
//! The robust loss enters as the factor √(ω ρ′) on each sample's residuals and rows of J.

use super::{Iteration, Objective, Solver};
use crate::numerics::linear::{Cholesky, Gram, Refined, RowMajor, add_scaled, dot, square};

/// A correction must be at most this share of the one before.
const CONTRACTION: f64 = 0.9;
/// Corrections end when one gains less than this share of what the step has gained.
const WORTHWHILE: f64 = 0.05;
/// The most dampings that an iteration tries.
const TRIALS: usize = 12;
/// The first λ, as a share of |r|².
const FIRST_DAMPING: f64 = 0.1;

/// The least shift of a refined factor, over that of the Gram matrix.
const REFINED: f64 = 1e-12;

pub struct Marquardt {
    /// The most Newton iterations in a step.
    corrections: usize,
    /// λ.
    damping: Option<f64>,
    jacobian: RowMajor,
    gram: Gram,
    /// The last factor, and the shift α + λ of its diagonal.
    factor: Option<(Cholesky, f64)>,
}

impl Marquardt {
    pub fn new(corrections: usize) -> Self {
        Self {
            corrections,
            damping: None,
            jacobian: RowMajor::default(),
            gram: Gram::default(),
            factor: None,
        }
    }

    /// For a start near the minimum, which needs less than the usual first λ.
    pub fn with_damping(corrections: usize, damping: f64) -> Self {
        Self { damping: Some(damping), ..Self::new(corrections) }
    }

    fn is_dual(&self) -> bool {
        self.jacobian.rows() < self.jacobian.columns
    }
}

impl Solver for Marquardt {
    fn iterate(&mut self, objective: &Objective<'_>, x: &mut Vec<f64>) -> Iteration {
        let (alpha, residuals) = (objective.prior.alpha, objective.problem.residuals(x));
        let factors: Vec<f64> = objective.robust_weights(&residuals).into_iter().map(f64::sqrt).collect();
        let sampled = &factors[..objective.curvature_samples];
        let stands_for = (factors.len() as f64 / sampled.len() as f64).sqrt();
        objective.problem.jacobian(
            x,
            &Vec::from_iter(sampled.iter().map(|f| f * stands_for)),
            &mut self.jacobian,
        );
        let dual = self.is_dual();
        self.gram.form(&self.jacobian, dual);

        let first = || FIRST_DAMPING * square(&objective.scaled(&residuals, &factors));
        let (mut damping, least) =
            (self.damping.take().unwrap_or_else(first).max(1e-3 * alpha), self.gram.least_shift());
        let refines = !dual && alpha + damping < least;
        let refined = refines.then(|| Refined::new(&self.jacobian, &self.gram)).flatten();
        damping = damping.max(if refined.is_some() { REFINED * least } else { least });
        let mut done = Iteration { evaluations: 1, refined: refined.is_some(), ..Iteration::default() };
        for trial in 0..TRIALS {
            self.factor = None;
            let shift = alpha + damping;
            let factor =
                refined.as_ref().map_or_else(|| self.gram.factor(|_| shift), |refined| refined.factor(shift));
            self.factor = factor.map(|factor| (factor, shift));
            done.factorisations += 1;
            if let Some((factor, _)) = &self.factor {
                let step = Step { solver: self, factor, damping, objective, factors: &factors, x };
                if let Some((better, residuals, gain)) = step.solve(&residuals, &mut done.evaluations) {
                    let change = match gain {
                        0.5.. => 1.0 / 3.0,
                        ..0.2 => 1.5,
                        _ => 1.0,
                    };
                    (*x, self.damping) = (better, Some(damping * change));
                    return Iteration { moved: true, residuals, ..done };
                }
            }
            damping = damping.max(0.1 * alpha) * f64::from(3 << trial.min(3));
        }
        Iteration { residuals, ..done }
    }

    fn restart(&mut self) {
        self.damping = None;
    }

    /// tr G (G + shift)⁻¹
    fn determined(&self) -> Option<f64> {
        let (factor, shift) = self.factor.as_ref()?;
        Some(factor.inverse_diagonal().iter().map(|entry| 1.0 - shift * entry).sum())
    }
}

/// The equations of a step from `x` at one damping.
struct Step<'a> {
    solver: &'a Marquardt,
    factor: &'a Cholesky,
    damping: f64,
    objective: &'a Objective<'a>,
    /// √(ω ρ′) at `x`.
    factors: &'a [f64],
    x: &'a [f64],
}

impl Step<'_> {
    /// The residuals times their factors. A sample that the step throws past the loss's cutoff does not steer
    /// its corrections.
    fn weighted(&self, residuals: &[f64]) -> Vec<f64> {
        let weights = self.objective.robust_weights(residuals);
        let heard =
            self.factors.iter().zip(weights).map(|(&factor, weight)| if weight > 0.0 { factor } else { 0.0 });
        self.objective.scaled(residuals, &heard.collect::<Vec<_>>())
    }

    fn transposed_times(&self, r: &[f64]) -> Vec<f64> {
        if self.solver.jacobian.rows() == r.len() {
            return self.solver.jacobian.transposed_times(r);
        }
        self.objective.problem.pullback(self.x, &self.objective.scaled(r, self.factors))
    }

    /// (JᵀJ + α + λ)⁻¹ (Jᵀ r + u)
    fn newton(&self, r: &[f64], mut u: Vec<f64>) -> Vec<f64> {
        if !self.solver.is_dual() {
            add_scaled(&mut u, 1.0, &self.transposed_times(r));
            return self.factor.solve_vector(u);
        }
        let (jacobian, mut rest) = (&self.solver.jacobian, r.to_vec());
        u.iter_mut().for_each(|u| *u /= self.objective.prior.alpha + self.damping);
        add_scaled(&mut rest, -1.0, &jacobian.times(&u));
        add_scaled(&mut u, 1.0, &jacobian.transposed_times(&self.factor.solve_vector(rest)));
        u
    }

    /// The best point that lowers the objective, its residuals, and its share of the gain that the linear model
    /// predicts.
    fn solve(&self, residuals: &[f64], evaluations: &mut usize) -> Option<(Vec<f64>, Vec<f64>, f64)> {
        let Self { objective, damping, x, .. } = *self;
        let (prior, start) = (objective.prior, objective.value(x, residuals));
        let (mut point, mut r) = (x.to_vec(), self.weighted(residuals));
        let (mut best, mut lowest, mut previous, mut predicted) = (None, start, f64::INFINITY, 0.0);
        for order in 0..self.solver.corrections {
            let deviation = prior.deviation(&point);
            let u = Vec::from_iter(
                (0..x.len()).map(|i| prior.alpha * deviation[i] + damping * (point[i] - x[i])),
            );
            let correction = self.newton(&r, u.clone());
            let size = square(&correction);
            if !size.is_finite() || size > CONTRACTION * CONTRACTION * previous {
                break;
            }
            if order == 0 {
                predicted =
                    dot(&correction, &self.transposed_times(&r)) + dot(&correction, &u) + damping * size;
            }
            add_scaled(&mut point, -1.0, &correction);
            let residuals = objective.problem.residuals(&point);
            let value = objective.value(&point, &residuals);
            (r, previous) = (self.weighted(&residuals), size);
            *evaluations += 1;
            let gained = lowest - value;
            if gained > 0.0 {
                lowest = value;
                best = Some((point.clone(), residuals, (start - value) / predicted));
            }
            let all_there_is = start - lowest > (1.0 - WORTHWHILE) * predicted;
            if all_there_is || (best.is_some() && gained < WORTHWHILE * (start - lowest)) {
                break;
            }
        }
        best
    }
}
