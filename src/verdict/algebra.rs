//! faer's routines on one thread, so that a verdict does not depend on the machine's cores.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, Mat, MatRef, Par};

pub(super) type Matrix = Mat<f64>;

/// A B.
pub(super) fn product(a: MatRef<f64>, b: MatRef<f64>) -> Matrix {
    let mut product = Mat::zeros(a.nrows(), b.ncols());
    faer::linalg::matmul::matmul(product.as_mut(), Accum::Replace, a, b, 1.0, Par::Seq);
    product
}

/// AᵀA.
pub(super) fn gram(a: MatRef<f64>) -> Matrix {
    product(a.transpose(), a)
}

/// The factor L of A = L Lᵀ. Its leading block is the factor of A's leading block.
pub(super) struct Cholesky(Matrix);

impl Cholesky {
    pub(super) fn new(mut a: Matrix) -> Option<Self> {
        let mut buffer =
            MemBuffer::new(cholesky_in_place_scratch::<f64>(a.nrows(), Par::Seq, Default::default()));
        let stack = MemStack::new(&mut buffer);
        cholesky_in_place(a.as_mut(), Default::default(), Par::Seq, stack, Default::default()).ok()?;
        Some(Self(a))
    }

    /// L⁻¹ B.
    pub(super) fn lower_solve(&self, mut b: Matrix) -> Matrix {
        solve_lower_triangular_in_place(self.0.as_ref(), b.as_mut(), Par::Seq);
        b
    }

    /// L⁻ᵀ B, for the leading block with as many rows as B.
    pub(super) fn upper_solve(&self, mut b: Matrix) -> Matrix {
        let block = self.0.submatrix(0, 0, b.nrows(), b.nrows());
        solve_upper_triangular_in_place(block.transpose(), b.as_mut(), Par::Seq);
        b
    }

    /// A⁻¹ B.
    pub(super) fn solve(&self, b: Matrix) -> Matrix {
        self.upper_solve(self.lower_solve(b))
    }

    /// ln det L.
    pub(super) fn log_determinant(&self) -> f64 {
        (0..self.0.nrows()).map(|i| self.0[(i, i)].ln()).sum()
    }
}

/// The eigenvalues of a symmetric matrix in rising order, and its eigenvectors as columns.
pub(super) fn eigen(a: &Matrix) -> Option<(Vec<f64>, Matrix)> {
    let n = a.nrows();
    if !a.is_all_finite() {
        return None;
    }
    let (mut values, mut vectors) = (faer::diag::Diag::zeros(n), Mat::zeros(n, n));
    let size = self_adjoint_evd_scratch::<f64>(n, ComputeEigenvectors::Yes, Par::Seq, Default::default());
    let mut buffer = MemBuffer::new(size);
    let stack = MemStack::new(&mut buffer);
    self_adjoint_evd(
        a.as_ref(),
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        stack,
        Default::default(),
    )
    .ok()?;
    Some((values.column_vector().iter().copied().collect(), vectors))
}
