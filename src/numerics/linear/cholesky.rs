//! The Cholesky factor and its triangular solves. They halve their matrices until faer can take each part on one thread.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, ColMut, Mat, MatMut, MatRef, Par};
use rayon::join;
use rayon::prelude::*;

use super::{Matrix, square};

/// Matrices up to this side are not halved.
const SMALL: usize = 144;
/// The columns of a triangular result that one thread takes at a time.
const STRIP: usize = 96;

/// About half of `n`, in whole vectors.
fn half(n: usize) -> usize {
    (n / 2).next_multiple_of(8)
}

/// C ← C − A B
fn subtract_product(c: MatMut<f64>, a: MatRef<f64>, b: MatRef<f64>) {
    let (rows, columns) = c.shape();
    if rows.max(columns) <= SMALL {
        matmul(c, Accum::Add, a, b, -1.0, Par::Seq);
    } else if rows >= columns {
        let ((c1, c2), (a1, a2)) = (c.split_at_row_mut(half(rows)), a.split_at_row(half(rows)));
        join(|| subtract_product(c1, a1, b), || subtract_product(c2, a2, b));
    } else {
        let ((c1, c2), (b1, b2)) = (c.split_at_col_mut(half(columns)), b.split_at_col(half(columns)));
        join(|| subtract_product(c1, a, b1), || subtract_product(c2, a, b2));
    }
}

/// C ← C − A Aᵀ, in the lower triangle.
fn subtract_gram(c: MatMut<f64>, a: MatRef<f64>) {
    if c.nrows() <= SMALL {
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        return triangular::matmul(c, lower, Accum::Add, a, full, a.transpose(), full, -1.0, Par::Seq);
    }
    let k = half(c.nrows());
    let ((c11, _, c21, c22), (a1, a2)) = (c.split_at_mut(k, k), a.split_at_row(k));
    join(
        || subtract_product(c21, a2, a1.transpose()),
        || join(|| subtract_gram(c11, a1), || subtract_gram(c22, a2)),
    );
}

/// B ← T⁻¹ B, for a triangle T that is `lower` or upper.
fn solve(t: MatRef<f64>, lower: bool, b: MatMut<f64>) {
    let (n, columns) = b.shape();
    if columns > SMALL {
        let (b1, b2) = b.split_at_col_mut(half(columns));
        join(|| solve(t, lower, b1), || solve(t, lower, b2));
    } else if n > 2 * SMALL {
        let ((t11, t12, t21, t22), (b1, b2)) = (t.split_at(half(n), half(n)), b.split_at_row_mut(half(n)));
        let (first, coupling, second, mut known, mut rest) =
            if lower { (t11, t21, t22, b1, b2) } else { (t22, t12, t11, b2, b1) };
        solve(first, lower, known.as_mut());
        subtract_product(rest.as_mut(), coupling, known.as_ref());
        solve(second, lower, rest);
    } else if lower {
        solve_lower_triangular_in_place(t, b, Par::Seq);
    } else {
        solve_upper_triangular_in_place(t, b, Par::Seq);
    }
}

/// Replaces the lower triangle by its factor.
fn factorise(a: MatMut<f64>) -> Option<()> {
    let n = a.nrows();
    if n <= SMALL {
        let mut buffer = MemBuffer::new(cholesky_in_place_scratch::<f64>(n, Par::Seq, <_>::default()));
        let stack = MemStack::new(&mut buffer);
        return cholesky_in_place(a, <_>::default(), Par::Seq, stack, <_>::default()).ok().map(drop);
    }
    let (mut a11, _, mut a21, mut a22) = a.split_at_mut(half(n), half(n));
    factorise(a11.as_mut())?;
    solve(a11.as_ref(), true, a21.as_mut().transpose_mut());
    subtract_gram(a22.as_mut(), a21.as_ref());
    factorise(a22)
}

/// The factor L of A = L Lᵀ. Its leading block is the factor of A's leading block.
pub struct Cholesky(Matrix);

impl Default for Cholesky {
    fn default() -> Self {
        Self(Mat::new())
    }
}

impl Cholesky {
    /// It reads the lower triangle.
    pub fn new(mut a: Matrix) -> Option<Self> {
        factorise(a.as_mut())?;
        Some(Self(a))
    }

    /// Becomes the factor of another matrix of `n` rows, unless that is indefinite. `fill` writes each column from its diagonal down.
    pub(super) fn renew(&mut self, n: usize, fill: impl Fn(usize, &mut [f64]) + Sync) -> bool {
        self.by_strips(n, |first, mut strip| {
            for j in 0..strip.ncols() {
                fill(
                    first + j,
                    strip.as_mut().get_mut(j.., j).try_as_col_major_mut().expect("a column").as_slice_mut(),
                );
            }
        });
        factorise(self.0.as_mut()).is_some()
    }

    pub(super) fn lower_solve_in_place(&self, b: MatMut<f64>) {
        solve(self.0.as_ref(), true, b);
    }

    /// L⁻¹ B
    pub fn lower_solve(&self, mut b: Matrix) -> Matrix {
        self.lower_solve_in_place(b.as_mut());
        b
    }

    /// L⁻ᵀ B, for the leading block with as many rows as B.
    pub fn upper_solve(&self, mut b: Matrix) -> Matrix {
        solve(self.0.submatrix(0, 0, b.nrows(), b.nrows()).transpose(), false, b.as_mut());
        b
    }

    /// A⁻¹ B
    pub fn solve(&self, b: Matrix) -> Matrix {
        self.upper_solve(self.lower_solve(b))
    }

    /// A⁻¹ b
    pub fn solve_vector(&self, mut b: Vec<f64>) -> Vec<f64> {
        let mut column = ColMut::from_slice_mut(&mut b).as_mat_mut();
        self.lower_solve_in_place(column.as_mut());
        solve(self.0.transpose(), false, column);
        b
    }

    /// Gives `fill` each strip of a matrix of `n` rows, by its first column and from that row down. The memory is kept if it
    /// can be, because fresh pages cost as much as a factorisation.
    fn by_strips(&mut self, n: usize, fill: impl Fn(usize, MatMut<f64>) + Sync) {
        if self.0.nrows() != n {
            self.0 = Mat::zeros(n, n);
        }
        let (mut rest, mut strips) = (self.0.as_mut(), Vec::new());
        for first in (0..n).step_by(STRIP) {
            let (strip, right) = rest.split_at_col_mut(STRIP.min(n - first));
            strips.push((first, strip.get_mut(first.., ..)));
            rest = right;
        }
        strips.into_par_iter().for_each(|(first, strip)| fill(first, strip));
    }

    /// Writes the first columns of the inverse of L's corner from row `first` on, to zeros.
    fn invert(&self, first: usize, mut strip: MatMut<f64>) {
        (0..strip.ncols()).for_each(|i| strip[(i, i)] = 1.0);
        solve(self.0.get(first.., first..), true, strip);
    }

    /// L⁻¹
    pub fn inverse_factor(&self) -> Matrix {
        let mut inverse = Self::default();
        inverse.by_strips(self.0.nrows(), |first, strip| self.invert(first, strip));
        inverse.0
    }

    /// Replaces this factor M by L M.
    pub(super) fn premultiply(&mut self, Self(l): &Self) {
        self.by_strips(l.nrows(), |first, strip| {
            let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            let mut m = Mat::zeros(strip.nrows(), strip.ncols());
            m.copy_from_triangular_lower(&strip);
            triangular::matmul(
                strip,
                full,
                Accum::Replace,
                l.get(first.., first..),
                lower,
                m,
                full,
                1.0,
                Par::Seq,
            );
        });
    }

    /// The diagonal of A⁻¹.
    pub fn inverse_diagonal(&self) -> Vec<f64> {
        let n = self.0.nrows();
        let of_strip = |first: usize| {
            let mut strip = Mat::zeros(n - first, STRIP.min(n - first));
            self.invert(first, strip.as_mut());
            Vec::from_iter((0..strip.ncols()).map(|c| square(strip.col_as_slice(c))))
        };
        (0..n).into_par_iter().step_by(STRIP).flat_map_iter(of_strip).collect()
    }

    /// ln det L
    pub fn log_determinant(&self) -> f64 {
        (0..self.0.nrows()).map(|i| self.0[(i, i)].ln()).sum()
    }
}
