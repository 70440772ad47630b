//! Points of phase space.

use core::fmt;
use core::ops::{Add, Index, IndexMut, Mul, Neg, Sub};

use nalgebra::SVector;

use crate::{Real, flat};

/// A point (q, p) of phase space, or a deviation from one.
///
/// In memory, and for indexing, it is the 2N numbers q₁ … q_N, p₁ … p_N.
///
/// ```
/// # use symplecto_runtime::State;
/// let z = State::new([0.1, 0.2], [0.3, 0.4]);
/// assert_eq!((z.q[1], z[2]), (0.2, 0.3));
/// assert_eq!(z.as_slice(), [0.1, 0.2, 0.3, 0.4]);
/// assert_eq!(State::from_slice(z.as_slice()), Some(z));
/// ```
#[derive(Clone, Copy, PartialEq)]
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
    #[inline]
    pub fn as_slice(&self) -> &[T] {
        flat::numbers(self)
    }

    /// See [`State::as_slice`].
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        flat::numbers_mut(self)
    }

    /// The 2N components, by value.
    pub fn iter(&self) -> impl Iterator<Item = T> + '_ {
        self.as_slice().iter().copied()
    }

    /// Whether no component is infinite or NaN.
    pub fn is_finite(&self) -> bool {
        self.iter().all(|x| x.is_finite())
    }

    /// The Euclidean length over all 2N components.
    pub fn norm(&self) -> T {
        // In f32, the squares of momenta in SI units would underflow.
        T::of(num_traits::Float::sqrt(self.iter().map(|x| x.to_f64() * x.to_f64()).sum::<f64>()))
    }

    /// The same state in another precision.
    pub fn cast<U: Real>(&self) -> State<U, N> {
        State::from_fn(|i| U::of(self[i].to_f64()))
    }
}

impl<T: fmt::Debug, const N: usize> fmt::Debug for State<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("State").field("q", &self.q.data.0[0]).field("p", &self.p.data.0[0]).finish()
    }
}

/// `q = [0.1, 0.2], p = [0.3, 0.4]`. A precision, as in `{:.3}`, applies to each number.
impl<T: Real, const N: usize> fmt::Display for State<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("q = ")?;
        fmt::Debug::fmt(self.q.as_slice(), f)?;
        f.write_str(", p = ")?;
        fmt::Debug::fmt(self.p.as_slice(), f)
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
        &self.as_slice()[i]
    }
}

impl<T: Real, const N: usize> IndexMut<usize> for State<T, N> {
    #[inline]
    fn index_mut(&mut self, i: usize) -> &mut T {
        &mut self.as_mut_slice()[i]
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
