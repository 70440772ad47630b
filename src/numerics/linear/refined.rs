//! JᵀJ to twice the digits that its Gram matrix holds.
//!
//! With L Lᵀ = JᵀJ + s for a small s, the columns of J L⁻ᵀ are nearly orthonormal, so their Gram matrix G loses little, and
//! JᵀJ + λ = L (G + λ L⁻¹L⁻ᵀ) Lᵀ.

use faer::MatMut;
use rayon::prelude::*;

use super::{Cholesky, Gram, RowMajor, add_scaled};

#[derive(Default)]
pub struct Refined {
    outer: Cholesky,
    /// J L⁻ᵀ
    whitened: Vec<f64>,
    inner: Gram,
    /// L⁻¹L⁻ᵀ
    metric: Gram,
}

impl Refined {
    /// Takes in a `jacobian` and its `gram`, unless rounding prevents it.
    pub fn form(&mut self, jacobian: &RowMajor, gram: &Gram) -> bool {
        let least = gram.least_shift();
        if ![3.0, 30.0, 300.0].into_iter().any(|more| gram.refactor(|_| more * least, &mut self.outer)) {
            return false;
        }
        jacobian.numbers.par_iter().copied().collect_into_vec(&mut self.whitened);
        let mut transposed =
            MatMut::from_column_major_slice_mut(&mut self.whitened, jacobian.columns, jacobian.rows());
        self.outer.lower_solve_in_place(transposed.as_mut());
        self.inner.of_rows(transposed.as_ref());
        self.metric.of_rows(self.outer.inverse_factor().as_ref());
        true
    }

    /// Makes `factor` that of JᵀJ + `shift`, unless rounding leaves that indefinite.
    pub fn refactor(&self, shift: f64, factor: &mut Cholesky) -> bool {
        let is_definite = factor.renew(self.inner.column(0).len(), |j, column| {
            column.copy_from_slice(self.inner.column(j));
            add_scaled(column, shift, self.metric.column(j));
        });
        if is_definite {
            factor.premultiply(&self.outer);
        }
        is_definite
    }
}
