//! Dense linear algebra on Jacobians.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, evd_real, evd_scratch};
use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Par, c64};

pub type Matrix = Mat<f64>;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The largest magnitude, or NaN if there is one.
pub fn largest(numbers: impl IntoIterator<Item = f64>) -> f64 {
    numbers.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0)
}

pub fn from_rows(rows: &[f64]) -> Matrix {
    let size = rows.len().isqrt();
    Mat::from_fn(size, size, |i, j| rows[i * size + j])
}

pub fn entries(m: &Matrix) -> impl Iterator<Item = f64> {
    (0..m.nrows()).flat_map(move |i| (0..m.ncols()).map(move |j| m[(i, j)]))
}

pub fn identity(size: usize) -> Matrix {
    Mat::identity(size, size)
}

/// The largest sum of magnitudes in a row.
pub fn norm(m: &Matrix) -> f64 {
    largest(m.row_iter().map(|row| row.iter().map(|x| x.abs()).sum()))
}

/// It is not finite if `m` is singular.
pub fn inverse(m: &Matrix) -> Matrix {
    m.partial_piv_lu().inverse()
}

/// A unit for each component, in which ∂Q/∂p and ∂P/∂q of each plane are about as large, and areas stay as they are.
///
/// Norms and thresholds then mean the same in any units. Powers of 2 cost no rounding.
pub fn units(jacobian: &Matrix) -> Vec<f64> {
    let n = jacobian.nrows() / 2;
    let unit = |i: usize| (0.25 * (jacobian[(i, n + i)] / jacobian[(n + i, i)]).abs().log2()).round().exp2();
    let q = Vec::from_iter((0..n).map(unit).map(|unit| if unit.is_normal() { unit } else { 1.0 }));
    q.iter().copied().chain(q.iter().map(|unit| unit.recip())).collect()
}

pub fn in_units(jacobian: &Matrix, units: &[f64]) -> Matrix {
    Mat::from_fn(units.len(), units.len(), |i, j| jacobian[(i, j)] * units[j] / units[i])
}

/// The eigenvalues, and the eigenvectors as columns. Conjugate values are neighbours, and their two columns are the real
/// and the imaginary part of the first one's vector.
pub fn eigen(m: &Matrix) -> Option<(Vec<c64>, Matrix)> {
    let n = m.nrows();
    if !m.is_all_finite() {
        return None;
    }
    let (mut re, mut im, mut vectors) =
        (faer::diag::Diag::zeros(n), faer::diag::Diag::zeros(n), Mat::zeros(n, n));
    let size =
        evd_scratch::<f64>(n, ComputeEigenvectors::No, ComputeEigenvectors::Yes, Par::Seq, <_>::default());
    let mut buffer = MemBuffer::new(size);
    let stack = MemStack::new(&mut buffer);
    evd_real(
        m.as_ref(),
        re.as_mut(),
        im.as_mut(),
        None,
        Some(vectors.as_mut()),
        Par::Seq,
        stack,
        <_>::default(),
    )
    .ok()?;
    Some(((0..n).map(|i| c64::new(re[i], im[i])).collect(), vectors))
}

/// The principal logarithm of a matrix without negative eigenvalues: square roots bring it near I, where its series
/// converges quickly.
pub fn logarithm(m: &Matrix) -> Matrix {
    let (one, mut root, mut factor) = (identity(m.nrows()), m.clone(), 1.0);
    while norm(&(&root - &one)) > 0.25 && factor < 1e12 {
        // The iteration of Denman and Beavers takes (A, I) to the root and its inverse.
        let mut reciprocal = one.clone();
        for _ in 0..30 {
            (root, reciprocal) = (0.5 * (&root + inverse(&reciprocal)), 0.5 * (&reciprocal + inverse(&root)));
        }
        factor *= 2.0;
    }
    let x = &one - root;
    -factor * (1..=26).rev().fold(0.0 * &one, |sum, k| &x * (sum + &one / f64::from(k)))
}
