//! Points of phase space, and the Jacobian of a map between them.

use core::ops::{Add, Index, IndexMut, Mul, Neg, Sub};

use nalgebra::{SMatrix, SVector};

use crate::Real;

/// A point (q, p) of phase space, or a deviation from one.
///
/// In memory, and for indexing, it is the 2N numbers q₁ … q_N, p₁ … p_N.
///
/// ```
/// # use symplecto_runtime::State;
/// let z = State::new([0.1, 0.2], [0.3, 0.4]);
/// assert_eq!((z.q[1], z[2]), (0.2, 0.3));
/// assert_eq!(State::from_slice(&[0.1, 0.2, 0.3, 0.4]), Some(z));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct State<T, const N: usize> {
    /// The positions.
    pub q: SVector<T, N>,
    /// The momenta.
    pub p: SVector<T, N>,
}

impl<T: Real, const N: usize> State<T, N> {
    /// Takes arrays or nalgebra vectors.
    #[inline]
    pub fn new(q: impl Into<SVector<T, N>>, p: impl Into<SVector<T, N>>) -> Self {
        Self { q: q.into(), p: p.into() }
    }

    /// The origin.
    #[inline]
    pub fn zero() -> Self {
        Self::from_fn(|_| T::zero())
    }

    /// The state whose component `i` of 2N is `component(i)`.
    #[inline]
    pub fn from_fn(mut component: impl FnMut(usize) -> T) -> Self {
        let q: [T; N] = core::array::from_fn(&mut component);
        let p: [T; N] = core::array::from_fn(|i| component(N + i));
        Self::new(q, p)
    }

    /// Reads q and then p. Gives `None` unless there are 2N numbers.
    pub fn from_slice(numbers: &[T]) -> Option<Self> {
        (numbers.len() == 2 * N).then(|| Self::from_fn(|i| numbers[i]))
    }

    /// The 2N components, q and then p.
    pub fn iter(&self) -> impl Iterator<Item = T> + '_ {
        self.q.as_slice().iter().chain(self.p.as_slice()).copied()
    }

    /// Whether no component is infinite or NaN.
    pub fn is_finite(&self) -> bool {
        self.iter().all(|x| x.is_finite())
    }

    /// The Euclidean length over all 2N components.
    pub fn norm(&self) -> T {
        self.iter().fold(T::zero(), |sum, x| sum + x * x).sqrt()
    }

    /// The same state in another precision.
    pub fn cast<U: Real>(&self) -> State<U, N> {
        State::from_fn(|i| U::of(self[i].to_f64()))
    }
}

impl<T: Real, const N: usize> Default for State<T, N> {
    fn default() -> Self {
        Self::zero()
    }
}

impl<T: Real, const N: usize> Index<usize> for State<T, N> {
    type Output = T;
    #[inline]
    fn index(&self, i: usize) -> &T {
        if i < N { &self.q.data.0[0][i] } else { &self.p.data.0[0][i - N] }
    }
}

impl<T: Real, const N: usize> IndexMut<usize> for State<T, N> {
    #[inline]
    fn index_mut(&mut self, i: usize) -> &mut T {
        if i < N { &mut self.q.data.0[0][i] } else { &mut self.p.data.0[0][i - N] }
    }
}

impl<T: Real, const N: usize> Add for State<T, N> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::from_fn(|i| self[i] + other[i])
    }
}

impl<T: Real, const N: usize> Sub for State<T, N> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::from_fn(|i| self[i] - other[i])
    }
}

impl<T: Real, const N: usize> Neg for State<T, N> {
    type Output = Self;
    fn neg(self) -> Self {
        Self::from_fn(|i| -self[i])
    }
}

impl<T: Real, const N: usize> Mul<T> for State<T, N> {
    type Output = Self;
    fn mul(self, factor: T) -> Self {
        Self::from_fn(|i| self[i] * factor)
    }
}

impl<T: Real, const N: usize> From<[[T; N]; 2]> for State<T, N> {
    fn from([q, p]: [[T; N]; 2]) -> Self {
        Self::new(q, p)
    }
}

impl<T: Real, const N: usize> From<State<T, N>> for [[T; N]; 2] {
    fn from(z: State<T, N>) -> Self {
        [z.q.into(), z.p.into()]
    }
}

impl<T: Real, const N: usize> From<(SVector<T, N>, SVector<T, N>)> for State<T, N> {
    fn from((q, p): (SVector<T, N>, SVector<T, N>)) -> Self {
        Self { q, p }
    }
}

impl<T: Real, const N: usize> From<State<T, N>> for (SVector<T, N>, SVector<T, N>) {
    fn from(z: State<T, N>) -> Self {
        (z.q, z.p)
    }
}

/// The Jacobian of (q, p) ↦ (Q, P), in four blocks because Rust has no type for 2N × 2N.
///
/// `j[(row, column)]` indexes the whole matrix, and `j * v` carries a deviation along.
#[derive(Clone, Copy, Debug, PartialEq)]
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
