//! Minimises Σ ωᵢ ρ(|rᵢ(x)|²) + α |x − centre|² over samples i. Nothing here knows of networks.

mod anderson;
mod lbfgs;
mod loss;
mod marquardt;
#[cfg(test)]
mod tests;

pub use lbfgs::Lbfgs;
pub use loss::RobustLoss;
pub use marquardt::Marquardt;

use crate::numerics::linear::{RowMajor, square};

/// Residuals r(x), in samples of equally many.
pub trait LeastSquares {
    /// The number of residuals of a sample.
    fn width(&self) -> usize;

    /// r(x). It need not be finite.
    fn residuals(&self, x: &[f64]) -> Vec<f64>;

    /// ∂r/∂x of as many first samples as there are `factors`, each times its factor. A factor of 0 gives zeros.
    fn jacobian(&self, x: &[f64], factors: &[f64], jacobian: &mut RowMajor);

    /// Jᵀ `cotangent`, without forming J. Samples past its end, or whose cotangent is 0, add nothing.
    fn pullback(&self, x: &[f64], cotangent: &[f64]) -> Vec<f64>;
}

/// A method that lowers an objective, one iteration at a time.
pub trait Solver {
    /// Moves `x` downhill. The objective may change between iterations, if it does so gradually.
    fn iterate(&mut self, objective: &Objective<'_>, x: &mut Vec<f64>) -> Iteration;

    /// Forgets the path so far, before it is given another x.
    fn restart(&mut self);

    /// The number of directions that the data determined in the last iteration, if the method knows it.
    fn determined(&self) -> Option<f64>;
}

/// What an iteration did.
#[derive(Clone, Debug, Default)]
pub struct Iteration {
    /// False at a minimum, to rounding.
    pub moved: bool,
    /// The residuals after it.
    pub residuals: Vec<f64>,
    /// Evaluations of the residuals, each with a pullback.
    pub evaluations: usize,
    pub factorisations: usize,
    /// Whether the curvature was needed to more digits than a Gram matrix holds.
    pub refined: bool,
}

/// The penalty α |x − centre|². It is a Gaussian prior of variance σ²/α, for residuals of variance σ².
#[derive(Clone)]
pub struct Prior {
    pub alpha: f64,
    /// `None` for a coordinate that is free.
    pub centre: Vec<Option<f64>>,
}

impl Prior {
    pub fn deviation(&self, x: &[f64]) -> Vec<f64> {
        x.iter().zip(&self.centre).map(|(x, centre)| centre.map_or(0.0, |centre| x - centre)).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Objective<'a> {
    pub problem: &'a dyn LeastSquares,
    /// The ω of each sample.
    pub weights: &'a [f64],
    pub loss: RobustLoss,
    pub prior: &'a Prior,
    /// This many first samples stand for all in the curvature.
    pub curvature_samples: usize,
    /// Whether a pullback is quicker than a product with the stored Jacobian, and as exact.
    pub pulls_back: bool,
}

impl Objective<'_> {
    /// |rᵢ|² and ωᵢ.
    fn samples<'s>(&'s self, residuals: &'s [f64]) -> impl Iterator<Item = (f64, f64)> + 's {
        let squares = residuals.chunks_exact(self.problem.width()).map(|r| r.iter().map(|r| r * r).sum());
        squares.zip(self.weights.iter().copied())
    }

    pub fn value(&self, x: &[f64], residuals: &[f64]) -> f64 {
        let misfit: f64 =
            self.samples(residuals).map(|(square, weight)| weight * self.loss.value(square)).sum();
        misfit + self.prior.alpha * square(&self.prior.deviation(x))
    }

    /// ω ρ′ of each sample: the weights under which plain least squares has the same gradient.
    pub fn robust_weights(&self, residuals: &[f64]) -> Vec<f64> {
        self.samples(residuals).map(|(square, weight)| weight * self.loss.weight(square)).collect()
    }

    /// The sum of the squared residuals that the loss believes, and their number.
    pub fn inlying_misfit(&self, residuals: &[f64]) -> (f64, f64) {
        let believed =
            self.samples(residuals).map(|(square, weight)| (square, weight, self.loss.weight(square)));
        let (misfit, samples) =
            believed.filter(|&(.., belief)| belief > 0.0).fold((0.0, 0.0), |sums, (square, weight, b)| {
                (sums.0 + weight * b * b * square, sums.1 + weight * b)
            });
        (misfit, samples * self.problem.width() as f64)
    }

    /// Each sample's residuals times its factor. A factor of 0 clears also those that are not finite.
    pub fn scaled(&self, residuals: &[f64], factors: &[f64]) -> Vec<f64> {
        let mut scaled = residuals.to_vec();
        for (sample, &factor) in scaled.chunks_exact_mut(self.problem.width()).zip(factors) {
            sample.iter_mut().for_each(|r| *r = if factor == 0.0 { 0.0 } else { factor * *r });
        }
        scaled
    }
}

/// The diagonal of JᵀJ over as many first samples as there are `factors`, to about a third, without forming J:
/// for random signs v, (Jᵀv)² has that mean.
pub fn column_squares(problem: &dyn LeastSquares, x: &[f64], factors: &[f64]) -> Vec<f64> {
    use rand::{RngExt, SeedableRng};
    const PROBES: usize = 16;
    let (mut rng, mut squares) = (rand::rngs::Xoshiro256PlusPlus::seed_from_u64(0), vec![0.0; x.len()]);
    for _ in 0..PROBES {
        let rows = factors.iter().flat_map(|&factor| std::iter::repeat_n(factor, problem.width()));
        let signs: Vec<f64> = rows.map(|factor| if rng.random() { factor } else { -factor }).collect();
        squares
            .iter_mut()
            .zip(problem.pullback(x, &signs))
            .for_each(|(sum, g)| *sum += g * g / PROBES as f64);
    }
    squares
}
