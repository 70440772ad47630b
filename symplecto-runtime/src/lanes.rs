//! States into lanes and back.

use crate::State;
use crate::blocks::Phase;
use crate::flat;
use crate::layout::has_bit;
use crate::maths::{Lane, Scalar};

/// Puts `row(s)` in lane s, for `count` rows. Spare lanes repeat the last row, so that they meet no
/// singularity that the samples do not.
#[inline(always)]
pub fn gather<'a, L: Lane, const M: usize>(
    lanes: &mut [L; M],
    count: usize,
    row: impl Fn(usize) -> &'a [L::Real; M],
) {
    if const { M > 0 } {
        let numbers = flat::unpack_mut(lanes);
        for s in 0..L::WIDTH {
            let row = row(s.min(count - 1));
            for i in 0..M {
                numbers[i * L::WIDTH + s] = Scalar(row[i]);
            }
        }
    }
}

impl<L: Lane, const N: usize> Phase<L, N> {
    #[inline(always)]
    pub(crate) fn filled(x: L) -> Self {
        Self { q: [x; N], p: [x; N] }
    }

    /// See [`gather`].
    #[inline(always)]
    pub(crate) fn gather<'a>(&mut self, count: usize, state: impl Fn(usize) -> &'a State<L::Real, N>) {
        gather(&mut self.q, count, |s| &state(s).q.data.0[0]);
        gather(&mut self.p, count, |s| &state(s).p.data.0[0]);
    }

    /// The state in lane `s`.
    #[inline(always)]
    pub(crate) fn lane(&self, s: usize) -> State<L::Real, N> {
        let (mut q, mut p) = ([L::Real::default(); N], [L::Real::default(); N]);
        for i in 0..N {
            (q[i], p[i]) = (flat::reals(&self.q)[i * L::WIDTH + s], flat::reals(&self.p)[i * L::WIDTH + s]);
        }
        State::new(q, p)
    }

    /// Writes the first lanes to `states`.
    #[inline(always)]
    pub(crate) fn scatter(&self, states: &mut [State<L::Real, N>]) {
        for s in 0..states.len().min(L::WIDTH) {
            states[s] = self.lane(s);
        }
    }

    /// Component `i` of 2N.
    #[inline(always)]
    pub(crate) fn component(&mut self, i: usize) -> &mut L {
        if i < N { &mut self.q[i] } else { &mut self.p[i - N] }
    }

    #[inline(always)]
    pub(crate) fn wrap(&mut self, angles: u128) {
        for i in 0..N {
            if has_bit(angles, i) {
                self.q[i] = self.q[i].wrap_angle();
            }
        }
    }
}

impl<T: crate::Real, const N: usize> From<&State<T, N>> for Phase<Scalar<T>, N> {
    #[inline(always)]
    fn from(z: &State<T, N>) -> Self {
        let mut phase = Self::filled(Scalar(T::zero()));
        phase.gather(1, |_| z);
        phase
    }
}
