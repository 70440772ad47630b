//! Levenberg–Marquardt, with steps that follow a curved valley.
//!
//! With J frozen at x, a step δ solves Jᵀ r(x + δ) + α (x + δ − centre) + λ δ = 0. One Newton iteration from
//! δ = 0 is the classical step, the second adds geodesic acceleration, and later ones add higher orders. They
//! all share one Gram matrix and one factorisation, so each costs little more than the residuals. Anderson's acceleration
//! lets them converge for longer steps.
//!
//! The robust loss enters as the factor √(ω ρ′) on each sample's residuals and rows of J.

use super::anderson::{Anderson, Iterate};
use super::{Iteration, Objective, Solver};
use crate::numerics::linear::{Cholesky, Gram, Refined, RowMajor, add_scaled, square};

/// What a correction could remove must fall to this share of the least so far, with at most this many exceptions in a row.
const CONTRACTION: f64 = 0.8;
const SETBACKS: usize = 2;
/// Corrections end when they could remove less than this share of what the step has gained.
const WORTHWHILE: f64 = 0.1;
/// The share of the objective below which a gain is lost in the rounding of small residuals.
const NEGLIGIBLE: f64 = 1e-12;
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
    refined: Refined,
    factor: Cholesky,
    /// The shift α + λ of the factor's diagonal, if it is valid.
    shift: Option<f64>,
}

impl Marquardt {
    pub fn new(corrections: usize) -> Self {
        Self {
            corrections,
            damping: None,
            jacobian: RowMajor::default(),
            gram: Gram::default(),
            refined: Refined::default(),
            factor: Cholesky::default(),
            shift: None,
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

        let weighted = objective.scaled(&residuals, &factors);
        let first = || FIRST_DAMPING * square(&weighted);
        let (mut damping, least) =
            (self.damping.take().unwrap_or_else(first).max(1e-3 * alpha), self.gram.least_shift());
        let refined = !dual && alpha + damping < least && self.refined.form(&self.jacobian, &self.gram);
        damping = damping.max(if refined { REFINED * least } else { least });
        let mut done = Iteration { evaluations: 1, refined, ..Iteration::default() };
        let start = objective.value(x, &residuals);
        for trial in 0..TRIALS {
            let shift = alpha + damping;
            let is_definite = match refined {
                true => self.refined.refactor(shift, &mut self.factor),
                false => self.gram.refactor(|_| shift, &mut self.factor),
            };
            self.shift = is_definite.then_some(shift);
            done.factorisations += 1;
            if is_definite {
                let step = Step { solver: self, damping, objective, factors: &factors, x };
                match step.solve(start, &weighted, &mut done.evaluations) {
                    Outcome::Moved { point, residuals, gain } => {
                        let change = match gain {
                            0.5.. => 1.0 / 3.0,
                            ..0.2 => 1.5,
                            _ => 1.0,
                        };
                        (*x, self.damping) = (point, Some(damping * change));
                        return Iteration { moved: true, residuals, ..done };
                    }
                    Outcome::AtMinimum => break,
                    Outcome::Failed => {}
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
        let shift = self.shift?;
        Some(self.factor.inverse_diagonal().iter().map(|entry| 1.0 - shift * entry).sum())
    }
}

/// The equations of a step from `x` at one damping.
struct Step<'a> {
    solver: &'a Marquardt,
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
        if self.solver.jacobian.rows() == r.len() && !self.objective.pulls_back {
            return self.solver.jacobian.transposed_times(r);
        }
        self.objective.problem.pullback(self.x, &self.objective.scaled(r, self.factors))
    }

    /// The Newton iteration from `point`, whose weighted residuals are `r`. Its matrix is JᵀJ + α + λ.
    fn newton(&self, point: &[f64], r: &[f64]) -> Iterate {
        let (Marquardt { jacobian, factor, .. }, prior) = (self.solver, self.objective.prior);
        let deviation = prior.deviation(point);
        let mut u = Vec::from_iter(
            (0..point.len()).map(|i| prior.alpha * deviation[i] + self.damping * (point[i] - self.x[i])),
        );
        let mut gradient = self.transposed_times(r);
        add_scaled(&mut gradient, 1.0, &u);
        let correction = if self.solver.is_dual() {
            let mut rest = r.to_vec();
            u.iter_mut().for_each(|u| *u /= prior.alpha + self.damping);
            add_scaled(&mut rest, -1.0, &jacobian.times(&u));
            add_scaled(&mut u, 1.0, &jacobian.transposed_times(&factor.solve_vector(rest)));
            u
        } else {
            factor.solve_vector(gradient.clone())
        };
        let mut next = point.to_vec();
        add_scaled(&mut next, -1.0, &correction);
        Iterate { gradient, correction, next }
    }

    /// `start` is the objective at `x`, and `r` are its weighted residuals.
    fn solve(&self, start: f64, r: &[f64], evaluations: &mut usize) -> Outcome {
        let Self { objective, damping, x, .. } = *self;
        let first = self.newton(x, r);
        let length = square(&first.correction);
        let predicted = first.dot(&first) + damping * length;
        if predicted.abs() <= NEGLIGIBLE * start {
            return Outcome::AtMinimum;
        }
        let (mut point, mut anderson) = (first.next, Anderson::default());
        let (mut best, mut lowest, mut least, mut setbacks) = (Outcome::Failed, start, f64::INFINITY, 0);
        for order in 1..=self.solver.corrections {
            if !square(&point).is_finite() {
                break;
            }
            let residuals = objective.problem.residuals(&point);
            let (value, r) = (objective.value(&point, &residuals), self.weighted(&residuals));
            *evaluations += 1;
            if value < lowest {
                lowest = value;
                best = Outcome::Moved { point: point.clone(), residuals, gain: (start - value) / predicted };
            }
            if order == self.solver.corrections || start - lowest > (1.0 - WORTHWHILE) * predicted {
                break;
            }
            let now = self.newton(&point, &r);
            let removable = now.dot(&now);
            setbacks = if removable < CONTRACTION * least { 0 } else { setbacks + 1 };
            least = least.min(removable);
            let diverges = setbacks > SETBACKS || (order == 1 && square(&now.correction) > length);
            // With little left to remove, the step is either done or past saving.
            if diverges || removable < WORTHWHILE * (start - lowest).max((value - start) / 3.0) {
                break;
            }
            point = anderson.next(now);
        }
        best
    }
}

enum Outcome {
    /// The best point that lowers the objective, with its share of the gain that the linear model predicts.
    Moved { point: Vec<f64>, residuals: Vec<f64>, gain: f64 },
    /// More damping may help.
    Failed,
    /// The model predicts next to no gain.
    AtMinimum,
}
