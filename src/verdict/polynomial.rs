//! Least-squares polynomials of every degree up to one, from a single factorisation.

use faer::Mat;

use crate::numerics::linear::{Cholesky, Matrix, gram, product};

const MAX_DEGREE: usize = 10;
/// Enough for degree 6 at N = 2, degree 4 at N = 3 and degree 2 at N = 10.
const MAX_TERMS: usize = 240;
/// Keeps the normal equations definite where the data leave a coefficient open.
const RIDGE: f64 = 1e-12;

/// The number of monomials of at most this degree.
pub(super) fn terms(variables: usize, degree: usize) -> usize {
    (1..=degree).fold(1, |count, d| count * (variables + d) / d)
}

/// The highest degree that leaves half of the rows to show the misfit. A linear fit cannot tell a curve
/// from a cloud, so it serves only where a quadratic one is too large.
pub(super) fn highest_degree(variables: usize, rows: usize) -> Option<usize> {
    let affordable = (2..=MAX_DEGREE).take_while(|&degree| terms(variables, degree) <= MAX_TERMS).last();
    affordable.map_or(1..=1, |top| 2..=top).rfind(|&degree| 2 * terms(variables, degree) + 6 <= rows)
}

/// How one output scatters about the polynomial of one degree.
#[derive(Clone, Copy)]
pub(super) struct Scatter {
    /// The residual variance.
    pub(super) variance: f64,
    /// The number of independent residuals: along a finely sampled orbit, neighbours share their errors.
    pub(super) independent: f64,
}

pub(super) struct Polynomials {
    /// After the constant, each monomial is an earlier one times a variable. Lower degrees come first.
    recipe: Vec<(usize, usize)>,
    /// The monomials' values at the rows.
    values: Matrix,
    /// Turns the monomials into polynomials that are orthonormal over the rows.
    factor: Cholesky,
    /// The outputs' coefficients in that basis. Those of a lower degree are its leading rows.
    pub(super) coefficients: Matrix,
    /// By degree, then by output.
    pub(super) scatter: Vec<Vec<Scatter>>,
}

impl Polynomials {
    /// Fits each column of `y` in the columns of `x`. Both have about unit spread.
    pub(super) fn fit(x: &Matrix, y: &Matrix, degree: usize) -> Option<Self> {
        let (rows, variables) = x.shape();
        let count = terms(variables, degree);
        let mut recipe = vec![(0, 0)];
        for parent in 0..terms(variables, degree - 1) {
            recipe.extend((recipe[parent].1..variables).map(|variable| (parent, variable)));
        }
        let mut values = Mat::full(rows, count, 1.0);
        for (term, &(parent, variable)) in recipe.iter().enumerate().skip(1) {
            let factors = values.col_as_slice(parent).iter().zip(x.col_as_slice(variable));
            let column: Vec<_> = factors.map(|(a, b)| a * b).collect();
            values.col_as_slice_mut(term).copy_from_slice(&column);
        }
        let mean = |sums: Matrix| Mat::from_fn(count, sums.ncols(), |i, j| sums[(i, j)] / rows as f64);
        let mut moments = mean(gram(values.as_ref()));
        (0..count).for_each(|i| moments[(i, i)] += RIDGE * (1.0 + moments[(i, i)]));
        let factor = Cholesky::new(moments)?;
        let coefficients = factor.lower_solve(mean(product(values.transpose(), y.as_ref())));

        let scatter_at = |degree: usize| {
            let count = terms(variables, degree);
            let weights = factor.upper_solve(coefficients.subrows(0, count).to_owned());
            let fitted = product(values.subcols(0, count), weights.as_ref());
            (0..y.ncols()).map(|i| scatter(y.col_as_slice(i), fitted.col_as_slice(i), count)).collect()
        };
        let scatter = (0..=degree).map(scatter_at).collect();
        Some(Self { recipe, values, factor, coefficients, scatter })
    }

    /// The derivatives of the orthonormal polynomials by the first `variables` variables, at a row.
    pub(super) fn slopes(&self, row: usize, variables: usize) -> Matrix {
        let mut slopes = Mat::zeros(self.recipe.len(), variables);
        for by in 0..variables {
            for (term, &(parent, variable)) in self.recipe.iter().enumerate().skip(1) {
                let own = if variable == by { self.values[(row, parent)] } else { 0.0 };
                slopes[(term, by)] = own + slopes[(parent, by)] * self.values[(row, 1 + variable)];
            }
        }
        self.factor.lower_solve(slopes)
    }
}

fn scatter(outputs: &[f64], fitted: &[f64], terms: usize) -> Scatter {
    let residuals: Vec<_> = outputs.iter().zip(fitted).map(|(y, fit)| y - fit).collect();
    let squares = residuals.iter().map(|r| r * r).sum::<f64>() + RIDGE * outputs.len() as f64;
    let correlation = (residuals.windows(2).map(|r| r[0] * r[1]).sum::<f64>() / squares).max(0.0);
    let independent = outputs.len() as f64 * (1.0 - correlation) / (1.0 + correlation);
    Scatter { variance: squares / (outputs.len() - terms) as f64, independent: independent.max(terms as f64) }
}
