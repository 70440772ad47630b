//! Dense linear algebra for least squares. Work is cut into parts by size alone and the parts are summed in
//! order, so every thread count gives the same bits.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, ColMut, ColRef, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

/// The most numbers that the partial sums of a Gram matrix may hold.
const PARTIAL_SUMS: usize = 1 << 24;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    ColRef::from_slice(a).transpose() * ColRef::from_slice(b)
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

fn product(matrix: MatRef<'_, f64>, x: &[f64]) -> Vec<f64> {
    let mut y = vec![0.0; matrix.nrows()];
    let (into, x) = (ColMut::from_slice_mut(&mut y).as_mat_mut(), ColRef::from_slice(x).as_mat());
    matmul(into, Accum::Replace, matrix, x, 1.0, Par::Seq);
    y
}

/// C ← C + A B, for a square A of `n` rows. All are stored row after row.
pub fn add_product(c: &mut [f64], a: &[f64], b: &[f64], n: usize) {
    let columns = b.len() / n;
    let (a, b) = (MatRef::from_column_major_slice(a, n, n), MatRef::from_column_major_slice(b, columns, n));
    matmul(MatMut::from_column_major_slice_mut(c, columns, n), Accum::Add, b, a, 1.0, Par::Seq);
}

/// A Jacobian J, row after row.
#[derive(Default)]
pub struct Rows {
    pub numbers: Vec<f64>,
    pub columns: usize,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.numbers.len() / self.columns
    }

    fn view<'a>(&self, numbers: &'a [f64]) -> MatRef<'a, f64> {
        MatRef::from_row_major_slice(numbers, numbers.len() / self.columns, self.columns)
    }

    fn rows_per_part(&self) -> usize {
        ((1 << 16) / self.columns).max(32)
    }

    /// J x
    pub fn times(&self, x: &[f64]) -> Vec<f64> {
        let parts = self.numbers.par_chunks(self.rows_per_part() * self.columns);
        parts.map(|part| product(self.view(part), x)).collect::<Vec<_>>().concat()
    }

    /// Jᵀ r
    pub fn transposed_times(&self, r: &[f64]) -> Vec<f64> {
        let rows = self.rows_per_part();
        let parts = self.numbers.par_chunks(rows * self.columns).zip(r.par_chunks(rows));
        sum(self.columns, parts.map(|(part, r)| product(self.view(part).transpose(), r)).collect::<Vec<_>>())
    }
}

/// The lower triangle of JᵀJ or of J Jᵀ.
#[derive(Default)]
pub struct Gram {
    /// The first holds the sum. They are kept because fresh pages cost as much as the product.
    parts: Vec<Mat<f64>>,
}

impl Gram {
    /// Forms JᵀJ, or J Jᵀ if `dual`.
    pub fn form(&mut self, jacobian: &Rows, dual: bool) {
        let j = jacobian.view(&jacobian.numbers);
        let wide = if dual { j } else { j.transpose() };
        let (n, depth) = wide.shape();
        let count = (depth / 448).min(PARTIAL_SUMS / (n * n)).clamp(2, 16);
        let count = 1 << count.ilog2();
        self.parts.resize_with(count, Mat::new);
        self.parts.par_iter_mut().enumerate().for_each(|(i, part)| {
            if part.nrows() != n {
                *part = Mat::zeros(n, n);
            }
            let slab = wide.get(.., depth * i / count..depth * (i + 1) / count);
            let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            triangular::matmul(
                part,
                lower,
                Accum::Replace,
                slab,
                full,
                slab.transpose(),
                full,
                1.0,
                Par::Seq,
            );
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
}

/// The Cholesky factor L of a Gram matrix G with a shifted diagonal.
pub struct Factor(Mat<f64>);

impl Factor {
    pub fn new() -> Self {
        Self(Mat::new())
    }

    /// Factors G + diag(`shift`). Returns false if rounding leaves that indefinite.
    pub fn compute(&mut self, gram: &Gram, shift: impl Fn(usize) -> f64) -> bool {
        let n = gram.parts[0].nrows();
        self.0.resize_with(n, n, |_, _| 0.0);
        self.0.copy_from_triangular_lower(&gram.parts[0]);
        (0..n).for_each(|i| self.0[(i, i)] += shift(i));
        let mut buffer =
            MemBuffer::new(llt::factor::cholesky_in_place_scratch::<f64>(n, Par::Seq, <_>::default()));
        let stack = MemStack::new(&mut buffer);
        llt::factor::cholesky_in_place(self.0.as_mut(), <_>::default(), Par::Seq, stack, <_>::default())
            .is_ok()
    }

    /// (L Lᵀ)⁻¹ b
    pub fn solve(&self, mut b: Vec<f64>) -> Vec<f64> {
        solve_lower_triangular_in_place(
            self.0.as_ref(),
            ColMut::from_slice_mut(&mut b).as_mat_mut(),
            Par::Seq,
        );
        solve_upper_triangular_in_place(
            self.0.transpose(),
            ColMut::from_slice_mut(&mut b).as_mat_mut(),
            Par::Seq,
        );
        b
    }

    /// The diagonal of (L Lᵀ)⁻¹.
    pub fn inverse_diagonal(&self) -> Vec<f64> {
        let n = self.0.nrows();
        let mut inverse = Mat::zeros(n, n);
        invert_lower_triangular(inverse.as_mut(), self.0.as_ref(), Par::Seq);
        (0..n).map(|c| square(&inverse.col_as_slice(c)[c..])).collect()
    }
}
