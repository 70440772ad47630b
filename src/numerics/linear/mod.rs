//! Dense linear algebra. faer runs on one thread, whatever its global setting. Large products are cut into parts
//! by size alone and the parts are summed in order, so every thread count gives the same bits.

mod cholesky;
mod gram;
mod refined;
#[cfg(test)]
mod tests;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::{dot::inner_prod, matmul};
use faer::{Accum, ColRef, Conj, Mat, MatMut, MatRef, Par, RowRef};
use rayon::prelude::*;

pub use cholesky::Cholesky;
pub use gram::Gram;
pub use refined::Refined;

/// The bytes of fresh memory that are worth a thread.
const PAGES: usize = 1 << 18;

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

/// `Vec::resize` on all threads. Fresh pages cost as much as a product that fills them.
fn resize<T: Clone + Default + Send>(numbers: &mut Vec<T>, len: usize) {
    numbers.truncate(len);
    numbers.par_extend(
        rayon::iter::repeat_n(T::default(), len - numbers.len()).with_min_len(PAGES / size_of::<T>()),
    );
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

    /// Its entries are then of no use until they are written.
    pub fn reshape(&mut self, rows: usize, columns: usize) {
        self.columns = columns;
        resize(&mut self.numbers, rows * columns);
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
