//! The Jacobian of a map of phase space.

use core::ops::{Add, Index, Mul};

use nalgebra::SMatrix;

use crate::flat::flat;
use crate::{Real, State};

/// The Jacobian of (q, p) ↦ (Q, P), in four blocks because Rust has no type for 2N × 2N.
///
/// `j[(row, column)]` indexes the whole matrix, and `j * v` carries a deviation along.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Jacobian<T, const N: usize> {
    /// ∂Q/∂q.
    pub qq: SMatrix<T, N, N>,
    /// ∂Q/∂p.
    pub qp: SMatrix<T, N, N>,
    /// ∂P/∂q.
    pub pq: SMatrix<T, N, N>,
    /// ∂P/∂p.
    pub pp: SMatrix<T, N, N>,
}

// nalgebra's matrices are `repr(C)` around a transparent array.
flat!([const N: usize] Jacobian<T, N>);

impl<T: Real, const N: usize> Jacobian<T, N> {
    /// The Jacobian of the identity.
    pub fn identity() -> Self {
        let (one, zero) = (SMatrix::identity(), SMatrix::zeros());
        Self { qq: one, qp: zero, pq: zero, pp: one }
    }

    /// Column `j` of 2N: the image of a unit deviation in component `j`.
    pub fn column(&self, j: usize) -> State<T, N> {
        State::from_fn(|i| self[(i, j)])
    }

    pub(crate) fn set_column(&mut self, j: usize, v: State<T, N>) {
        let (top, bottom) = if j < N { (&mut self.qq, &mut self.pq) } else { (&mut self.qp, &mut self.pp) };
        top.set_column(j % N, &v.q);
        bottom.set_column(j % N, &v.p);
    }

    /// The largest entry of JᵀΩJ − Ω in size: 0 for a symplectic map, and NaN if J has one.
    ///
    /// Some entries have the units of q/p or p/q, so it is a relative error only where q and p are of one size.
    pub fn symplectic_error(&self) -> T {
        let omega = |a: usize, b: usize| {
            let planes = (0..N).map(|i| self[(i, a)] * self[(N + i, b)] - self[(N + i, a)] * self[(i, b)]);
            planes.fold(if b == a + N { -T::one() } else { T::zero() }, Add::add).abs()
        };
        let errors = (0..2 * N).flat_map(|b| (0..b).map(move |a| omega(a, b)));
        errors.fold(T::zero(), |worst, e| if e > worst || e.to_f64().is_nan() { e } else { worst })
    }
}

impl<T: Real, const N: usize> Index<(usize, usize)> for Jacobian<T, N> {
    type Output = T;
    fn index(&self, (row, column): (usize, usize)) -> &T {
        match (row.checked_sub(N), column.checked_sub(N)) {
            (None, None) => &self.qq[(row, column)],
            (None, Some(j)) => &self.qp[(row, j)],
            (Some(i), None) => &self.pq[(i, column)],
            (Some(i), Some(j)) => &self.pp[(i, j)],
        }
    }
}

impl<T: Real, const N: usize> Mul<State<T, N>> for Jacobian<T, N> {
    type Output = State<T, N>;
    fn mul(self, v: State<T, N>) -> State<T, N> {
        State { q: self.qq * v.q + self.qp * v.p, p: self.pq * v.q + self.pp * v.p }
    }
}

impl<T: Real, const N: usize> Mul for Jacobian<T, N> {
    type Output = Self;
    fn mul(self, first: Self) -> Self {
        Self {
            qq: self.qq * first.qq + self.qp * first.pq,
            qp: self.qq * first.qp + self.qp * first.pp,
            pq: self.pq * first.qq + self.pp * first.pq,
            pp: self.pq * first.qp + self.pp * first.pp,
        }
    }
}
