//! Dense linear algebra. faer runs on one thread, whatever its global setting. Large products are cut into parts
//! by size alone and the parts are summed in order, so every thread count gives the same bits.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::matmul::{dot::inner_prod, matmul};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, ColMut, ColRef, Conj, Mat, MatMut, MatRef, Par, RowRef};
use rayon::prelude::*;

/// The most numbers that the partial sums of a Gram matrix may hold.
const PARTIAL_SUMS: usize = 1 << 24;

pub type Matrix = Mat<f64>;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    inner_prod(RowRef::from_slice(a), Conj::No, ColRef::from_slice(b), Conj::No)
}

pub fn square(a: &[f64]) -> f64 {
    dot(a, a)
}

/// y ← y + a x
pub fn add_scaled(y: &mut [f64], a: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x);
}

/// The sum of vectors of length `len`, in order.
pub fn sum(len: usize, parts: impl IntoIterator<Item = Vec<f64>>) -> Vec<f64> {
    let mut total = vec![0.0; len];
    parts.into_iter().for_each(|part| add_scaled(&mut total, 1.0, &part));
    total
}

/// A B
pub fn product(a: MatRef<f64>, b: MatRef<f64>) -> Matrix {
    let mut product = Mat::zeros(a.nrows(), b.ncols());
    matmul(product.as_mut(), Accum::Replace, a, b, 1.0, Par::Seq);
    product
}

/// AᵀA, both triangles.
pub fn gram(a: MatRef<f64>) -> Matrix {
    product(a.transpose(), a)
}

fn times(matrix: MatRef<f64>, x: &[f64]) -> Vec<f64> {
    product(matrix, ColRef::from_slice(x).as_mat()).col_as_slice(0).to_vec()
}

/// C ← C + A B, for a square A of `n` rows. All are stored row after row.
pub fn add_product(c: &mut [f64], a: &[f64], b: &[f64], n: usize) {
    let columns = b.len() / n;
    let (a, b) = (MatRef::from_column_major_slice(a, n, n), MatRef::from_column_major_slice(b, columns, n));
    matmul(MatMut::from_column_major_slice_mut(c, columns, n), Accum::Add, b, a, 1.0, Par::Seq);
}

/// The eigenvalues of a symmetric matrix in rising order, and its eigenvectors as columns.
pub fn eigen(a: &Matrix) -> Option<(Vec<f64>, Matrix)> {
    let n = a.nrows();
    if !a.is_all_finite() {
        return None;
    }
    let (mut values, mut vectors) = (faer::diag::Diag::zeros(n), Mat::zeros(n, n));
    let size = self_adjoint_evd_scratch::<f64>(n, ComputeEigenvectors::Yes, Par::Seq, <_>::default());
    let mut buffer = MemBuffer::new(size);
    let stack = MemStack::new(&mut buffer);
    self_adjoint_evd(a.as_ref(), values.as_mut(), Some(vectors.as_mut()), Par::Seq, stack, <_>::default())
        .ok()?;
    Some((values.column_vector().iter().copied().collect(), vectors))
}

/// A large matrix J, stored row after row.
#[derive(Default)]
pub struct RowMajor {
    pub numbers: Vec<f64>,
    pub columns: usize,
}

impl RowMajor {
    pub fn rows(&self) -> usize {
        self.numbers.len() / self.columns
    }

    /// Some of its rows as a matrix.
    pub fn view<'a>(&self, numbers: &'a [f64]) -> MatRef<'a, f64> {
        MatRef::from_row_major_slice(numbers, numbers.len() / self.columns, self.columns)
    }

    fn rows_per_part(&self) -> usize {
        ((1 << 16) / self.columns).max(32)
    }

    /// J x
    pub fn times(&self, x: &[f64]) -> Vec<f64> {
        let parts = self.numbers.par_chunks(self.rows_per_part() * self.columns);
        parts.map(|part| times(self.view(part), x)).collect::<Vec<_>>().concat()
    }

    /// Jᵀ r
    pub fn transposed_times(&self, r: &[f64]) -> Vec<f64> {
        let rows = self.rows_per_part();
        let parts = self.numbers.par_chunks(rows * self.columns).zip(r.par_chunks(rows));
        sum(self.columns, parts.map(|(part, r)| times(self.view(part).transpose(), r)).collect::<Vec<_>>())
    }
}

/// The lower triangle of JᵀJ, or in the dual form of J Jᵀ.
#[derive(Default)]
pub struct Gram {
    /// The first holds the sum. They are kept because fresh pages cost as much as the product.
    parts: Vec<Matrix>,
}

impl Gram {
    pub fn form(&mut self, jacobian: &RowMajor, dual: bool) {
        let j = jacobian.view(&jacobian.numbers);
        let wide = if dual { j } else { j.transpose() };
        let (n, depth) = wide.shape();
        let count = 1 << (depth / 448).min(PARTIAL_SUMS / (n * n)).clamp(2, 16).ilog2();
        self.parts.resize_with(count, Mat::new);
        self.parts.par_iter_mut().enumerate().for_each(|(i, part)| {
            if part.nrows() != n {
                *part = Mat::zeros(n, n);
            }
            let a = wide.get(.., depth * i / count..depth * (i + 1) / count);
            let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            triangular::matmul(part, lower, Accum::Replace, a, full, a.transpose(), full, 1.0, Par::Seq);
        });
        let (total, rest) = self.parts.split_at_mut(1);
        for part in rest {
            (0..n).for_each(|c| {
                add_scaled(&mut total[0].col_as_slice_mut(c)[c..], 1.0, &part.col_as_slice(c)[c..])
            });
        }
    }

    pub fn diagonal(&self) -> impl Iterator<Item = f64> + '_ {
        self.parts[0].diagonal().column_vector().iter().copied()
    }

    /// The least shift of the diagonal at which rounding leaves the matrix definite, as a rule.
    pub fn least_shift(&self) -> f64 {
        3e-16 * self.diagonal().fold(f64::MIN_POSITIVE, f64::max)
    }

    /// The factor of this matrix plus diag(`shift`), unless rounding leaves that indefinite.
    pub fn factor(&self, shift: impl Fn(usize) -> f64) -> Option<Cholesky> {
        let mut shifted = self.parts[0].clone();
        (0..shifted.nrows()).for_each(|i| shifted[(i, i)] += shift(i));
        Cholesky::new(shifted)
    }
}

/// JᵀJ to twice the digits that its Gram matrix holds. With L Lᵀ = JᵀJ + s for a small s, the columns of J L⁻ᵀ are nearly
/// orthonormal, so their Gram matrix G loses little, and JᵀJ + λ = L (G + λ L⁻¹L⁻ᵀ) Lᵀ.
pub struct Refined {
    outer: Cholesky,
    inner: Gram,
    /// L⁻¹L⁻ᵀ
    metric: Matrix,
}

impl Refined {
    /// `gram` is that of `jacobian`.
    pub fn new(jacobian: &RowMajor, gram: &Gram) -> Option<Self> {
        let outer =
            [3.0, 30.0, 300.0].into_iter().find_map(|more| gram.factor(|_| more * gram.least_shift()))?;
        let (columns, mut inner) = (jacobian.columns, Gram::default());
        let mut whitened = RowMajor { numbers: jacobian.numbers.clone(), columns };
        whitened.numbers.par_chunks_mut(256 * columns).for_each(|part| {
            let transposed = MatMut::from_column_major_slice_mut(part, columns, part.len() / columns);
            solve_lower_triangular_in_place(outer.0.as_ref(), transposed, Par::Seq);
        });
        let metric =
            rayon::join(|| inner.form(&whitened, false), || self::gram(outer.inverse_factor().transpose())).1;
        Some(Self { outer, inner, metric })
    }

    /// The factor of JᵀJ + `shift`.
    pub fn factor(&self, shift: f64) -> Option<Cholesky> {
        let n = self.metric.nrows();
        let inner = Cholesky::new(Mat::from_fn(n, n, |i, j| {
            self.inner.parts[0][(i, j)] + shift * self.metric[(i, j)]
        }))?;
        let (mut whole, lower) = (Mat::zeros(n, n), BlockStructure::TriangularLower);
        triangular::matmul(
            &mut whole,
            lower,
            Accum::Replace,
            &self.outer.0,
            lower,
            &inner.0,
            lower,
            1.0,
            Par::Seq,
        );
        Some(Cholesky(whole))
    }
}

/// The factor L of A = L Lᵀ. Its leading block is the factor of A's leading block.
pub struct Cholesky(Matrix);

impl Cholesky {
    /// It reads the lower triangle.
    pub fn new(mut a: Matrix) -> Option<Self> {
        let mut buffer =
            MemBuffer::new(cholesky_in_place_scratch::<f64>(a.nrows(), Par::Seq, <_>::default()));
        let stack = MemStack::new(&mut buffer);
        cholesky_in_place(a.as_mut(), <_>::default(), Par::Seq, stack, <_>::default()).ok()?;
        Some(Self(a))
    }

    /// L⁻¹ B
    pub fn lower_solve(&self, mut b: Matrix) -> Matrix {
        solve_lower_triangular_in_place(self.0.as_ref(), b.as_mut(), Par::Seq);
        b
    }

    /// L⁻ᵀ B, for the leading block with as many rows as B.
    pub fn upper_solve(&self, mut b: Matrix) -> Matrix {
        let block = self.0.submatrix(0, 0, b.nrows(), b.nrows());
        solve_upper_triangular_in_place(block.transpose(), b.as_mut(), Par::Seq);
        b
    }

    /// A⁻¹ B
    pub fn solve(&self, b: Matrix) -> Matrix {
        self.upper_solve(self.lower_solve(b))
    }

    /// A⁻¹ b
    pub fn solve_vector(&self, mut b: Vec<f64>) -> Vec<f64> {
        let mut column = ColMut::from_slice_mut(&mut b).as_mat_mut();
        solve_lower_triangular_in_place(self.0.as_ref(), column.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(self.0.transpose(), column, Par::Seq);
        b
    }

    /// L⁻¹
    pub fn inverse_factor(&self) -> Matrix {
        let mut inverse = Mat::zeros(self.0.nrows(), self.0.nrows());
        invert_lower_triangular(inverse.as_mut(), self.0.as_ref(), Par::Seq);
        inverse
    }

    /// The diagonal of A⁻¹.
    pub fn inverse_diagonal(&self) -> Vec<f64> {
        let inverse = self.inverse_factor();
        (0..inverse.ncols()).map(|c| square(&inverse.col_as_slice(c)[c..])).collect()
    }

    /// ln det L
    pub fn log_determinant(&self) -> f64 {
        (0..self.0.nrows()).map(|i| self.0[(i, i)].ln()).sum()
    }
}
