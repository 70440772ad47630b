//! Eliminates one window's first state.
//!
//! The window's residuals are r + A δz + B δx, for changes of its first state and of the weights' coordinates. With
//! A = Q R, the best δz is −R⁻¹ Qᵀ (r + B δx), and what is left of B is B − Q QᵀB. The Gram matrix of those rests is
//! the Schur complement, so the cost is linear in the number of windows.

use crate::numerics::linear::{add_scaled, dot, square};

/// A column of A counts as lying among those before it if they leave less than this share of it.
const DEPENDENT: f64 = 1e-12;

#[derive(Clone)]
pub struct Elimination {
    width: usize,
    /// Column after column.
    q: Vec<f64>,
    /// Row after row. The diagonal is infinite for a direction that the window does not determine.
    r: Vec<f64>,
    /// QᵀB, row after row.
    coupling: Vec<f64>,
}

impl Elimination {
    /// Takes A column after column, and replaces B, which is row after row, by what is left of it.
    pub fn new(mut q: Vec<f64>, b: &mut [f64], width: usize) -> Self {
        let (rows, mut r) = (q.len() / width, vec![0.0; width * width]);
        let columns = b.len() / rows;
        let mut coupling = vec![0.0; width * columns];
        if !q.iter().chain(&*b).all(|x| x.is_finite()) {
            q.fill(0.0);
            b.fill(0.0);
        }
        // Modified Gram–Schmidt, with B as further columns.
        for j in 0..width {
            let (before, rest) = q.split_at_mut(j * rows);
            let column = &mut rest[..rows];
            let whole = square(column).sqrt();
            for (i, earlier) in before.chunks_exact(rows).enumerate() {
                r[i * width + j] = dot(earlier, column);
                add_scaled(column, -r[i * width + j], earlier);
            }
            let left = square(column).sqrt();
            r[j * width + j] = if left > DEPENDENT * whole { left } else { f64::INFINITY };
            column.iter_mut().for_each(|x| *x /= r[j * width + j]);
            if columns > 0 {
                let coupling = &mut coupling[j * columns..][..columns];
                b.chunks_exact(columns).zip(&*column).for_each(|(row, &q)| add_scaled(coupling, q, row));
                b.chunks_exact_mut(columns).zip(&*column).for_each(|(row, &q)| add_scaled(row, -q, coupling));
            }
        }
        Self { width, q, r, coupling }
    }

    /// start ← start − share × R⁻¹ y
    fn shift(&self, start: &mut [f64], share: f64, mut y: Vec<f64>) {
        for (i, row) in self.r.chunks_exact(self.width).enumerate().rev() {
            y[i] = (y[i] - (i + 1..self.width).map(|j| row[j] * y[j]).sum::<f64>()) / row[i];
        }
        add_scaled(start, -share, &y);
    }

    /// Moves the first state by this share of the way to the best one for these residuals.
    pub fn correct(&self, start: &mut [f64], share: f64, residuals: &[f64]) {
        self.shift(start, share, self.q.chunks_exact(residuals.len()).map(|q| dot(q, residuals)).collect());
    }

    /// Moves the first state along with the weights.
    pub fn follow(&self, start: &mut [f64], change: &[f64]) {
        self.shift(
            start,
            1.0,
            self.coupling.chunks_exact(change.len()).map(|row| dot(row, change)).collect(),
        );
    }

    /// The share of each residual's variance that the first state takes up.
    pub fn leverages(&self) -> impl Iterator<Item = f64> {
        let rows = self.q.len() / self.width;
        (0..rows).map(move |i| self.q[i..].iter().step_by(rows).map(|q| q * q).sum())
    }

    /// ln det R
    pub fn log_determinant(&self) -> f64 {
        self.r.iter().step_by(self.width + 1).filter(|r| r.is_finite()).map(|r| r.ln()).sum()
    }

    /// For a quantity with the gradients `a` in the first state and `b` in the weights: gives the variance that the
    /// window's noise causes through the first state, and makes `b` the gradient along which the first state follows.
    pub fn propagate(&self, a: &[f64], b: &mut [f64]) -> f64 {
        let mut y = a.to_vec();
        for j in 0..self.width {
            y[j] = (y[j] - (0..j).map(|i| self.r[i * self.width + j] * y[i]).sum::<f64>())
                / self.r[j * (self.width + 1)];
            add_scaled(b, -y[j], &self.coupling[j * b.len()..][..b.len()]);
        }
        square(&y)
    }
}
