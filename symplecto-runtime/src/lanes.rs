//! States into lanes and back.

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
            if const { is_long::<L>(M) } {
                let width = L::Vector::WIDTH;
                for square in 0..L::WIDTH / width * M.div_ceil(width) {
                    let (done, i) = (square / M.div_ceil(width) * width, square % M.div_ceil(width));
                    // The last square overlaps the one before, if there is one.
                    let (first, len) = ((i * width).min(M.saturating_sub(width)), M.min(width));
                    let mut square = [any; WIDEST];
                    for s in 0..width {
                        square[s] = any.load(&row(&items[done + s])[first..first + len]);
                    }
                    Vector::transpose(&mut square);
                    for j in 0..len {
                        numbers[(first + j) * L::WIDTH + done..][..width]
                            .copy_from_slice(flat::unpack(&[square[j]]));
                    }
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

/// Whether rows of `len` numbers are long enough to be moved by transposing squares of vectors.
const fn is_long<L: Lane>(len: usize) -> bool {
    L::Vector::WIDTH > 1 && 2 * len > L::Vector::WIDTH
}

/// Writes lane s of `lanes` to the row of item s, for as many as there are of both.
#[inline(always)]
pub fn scatter<L: Lane, X, const M: usize>(
    lanes: &[L; M],
    items: &mut [X],
    row: impl Fn(&mut X) -> &mut [L::Real; M],
) {
    let (any, numbers, width) = (lanes[0].fold(), flat::reals(lanes), L::Vector::WIDTH);
    outline!(any, {
        let (count, mut done) = (items.len().min(L::WIDTH), 0);
        while const { is_long::<L>(M) } && done + width <= count {
            for i in 0..M.div_ceil(width) {
                // The last square overlaps the one before, if there is one.
                let (first, len) = ((i * width).min(M.saturating_sub(width)), M.min(width));
                let mut square = [any; WIDEST];
                for j in 0..len {
                    square[j] = any.load(&numbers[(first + j) * L::WIDTH + done..][..width]);
                }
                Vector::transpose(&mut square);
                for s in 0..width {
                    row(&mut items[done + s])[first..first + len]
                        .copy_from_slice(&flat::reals(&[square[s]])[..len]);
                }
            }
            done += width;
        }
        for s in done..count {
            for i in 0..M {
                row(&mut items[s])[i] = numbers[i * L::WIDTH + s];
            }
        }
    });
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
        scatter(&self.q, states, |z| &mut z.q.data.0[0]);
        scatter(&self.p, states, |z| &mut z.p.data.0[0]);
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
