//! States into lanes and back.

use core::ops::Range;

use crate::State;
use crate::blocks::Phase;
use crate::engine::outline;
use crate::flat;
use crate::layout::has_bit;
use crate::maths::{Lane, Scalar, Vector, WIDEST};

/// Which items of a slice go in the lanes. Spare lanes repeat the last item, so that they meet no
/// singularity that the samples do not.
#[derive(Clone, Copy)]
pub struct Pick<'a> {
    pub first: usize,
    pub count: usize,
    /// The indices that `first` and `count` select from, if not the slice's own.
    pub order: Option<&'a [u32]>,
}

impl Pick<'_> {
    pub const fn range(first: usize, count: usize) -> Self {
        Self { first, count, order: None }
    }

    /// 1 in the lanes that have an item of their own, and 0 in the spare ones.
    #[inline(always)]
    pub fn used<L: Lane>(self, any: L) -> L {
        let mut used = [any.constant(1.0)];
        flat::unpack_mut(&mut used)[self.count..].fill(Scalar(L::Real::default()));
        used[0]
    }

    /// Puts number `i` of `M` of each picked item in its lane of `lanes[i]`.
    #[inline(always)]
    fn gather<L: Lane, X, const M: usize>(
        self,
        items: &[X],
        row: impl Fn(&X) -> &[L::Real; M],
        lanes: &mut [L; M],
    ) {
        let (any, numbers) = (lanes[0].fold(), flat::unpack_mut(lanes));
        if self.order.is_none() && self.count == L::WIDTH {
            let items = &items[self.first..][..L::WIDTH];
            let width = L::Vector::WIDTH;
            if const { L::Vector::WIDTH > 1 && 2 * M > L::Vector::WIDTH } {
                for (s, items) in (0..).step_by(width).zip(items.chunks_exact(width)) {
                    for i in 0..M / width {
                        transpose(any, items, &row, i * width..(i + 1) * width, &mut numbers[s..], L::WIDTH);
                    }
                    transpose(any, items, &row, M - M % width..M, &mut numbers[s..], L::WIDTH);
                }
                return;
            }
            for s in 0..L::WIDTH {
                for i in 0..M {
                    numbers[i * L::WIDTH + s] = Scalar(row(&items[s])[i]);
                }
            }
            return;
        }
        for s in 0..L::WIDTH {
            let place = self.first + s.min(self.count - 1);
            let row = row(&items[self.order.map_or(place, |order| order[place] as usize)]);
            for i in 0..M {
                numbers[i * L::WIDTH + s] = Scalar(row[i]);
            }
        }
    }

    #[inline(always)]
    pub fn parameters<L: Lane, const K: usize>(self, parameters: &[[L::Real; K]], lanes: &mut [L; K]) {
        if const { K > 0 } {
            outline!(lanes[0].fold(), self.gather(parameters, |row| row, lanes));
        }
    }

    #[inline(always)]
    pub fn states<L: Lane, const N: usize>(self, states: &[State<L::Real, N>], z: &mut Phase<L, N>) {
        outline!(z.q[0].fold(), {
            self.gather(states, |z| &z.q.data.0[0], &mut z.q);
            self.gather(states, |z| &z.p.data.0[0], &mut z.p);
        });
    }
}

/// Puts number `i` of item `s` at `out[i * stride + s]`, for a vector's worth of items and at most as many numbers.
#[inline(always)]
fn transpose<W: Vector, X, const M: usize>(
    any: W,
    items: &[X],
    row: impl Fn(&X) -> &[W::Real; M],
    numbers: Range<usize>,
    out: &mut [Scalar<W::Real>],
    stride: usize,
) {
    let mut square = [any; WIDEST];
    for s in 0..W::WIDTH {
        square[s] = any.load(&row(&items[s])[numbers.clone()]);
    }
    W::transpose(&mut square);
    for j in 0..W::WIDTH {
        if j < numbers.len() {
            out[(numbers.start + j) * stride..][..W::WIDTH].copy_from_slice(flat::unpack(&[square[j]]));
        }
    }
}

impl<L: Lane, const N: usize> Phase<L, N> {
    #[inline(always)]
    pub(crate) fn filled(x: L) -> Self {
        Self { q: [x; N], p: [x; N] }
    }

    /// `z` in every lane.
    #[inline(always)]
    pub(crate) fn splat(any: L, z: &State<L::Real, N>) -> Self {
        let mut phase = Self::filled(any);
        for i in 0..N {
            (phase.q[i], phase.p[i]) = (any.splat(z[i]), any.splat(z[N + i]));
        }
        phase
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
        outline!(self.q[0].fold(), {
            for s in 0..states.len().min(L::WIDTH) {
                states[s] = self.lane(s);
            }
        });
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
        Self::splat(Scalar(T::zero()), z)
    }
}
