//! States into lanes and back.

use crate::blocks::Phase;
use crate::dim::{Const, Dim, Len, may_hold};
use crate::engine::{Engine, outline};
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

    /// Puts number `i` of each picked item in its lane of `lanes[i]`. An item is `PARTS` rows of `len` numbers, of which
    /// this takes number `part`.
    #[inline(always)]
    fn gather<L: Lane, M: Len, const PARTS: usize>(
        self,
        items: &[L::Real],
        len: M,
        part: usize,
        lanes: &mut [L],
    ) {
        let (len, width) = (len.get(), L::Vector::WIDTH);
        let (any, numbers) = (lanes[0].fold(), flat::unpack_mut(&mut lanes[..len]));
        if self.order.is_some() || self.count < L::WIDTH {
            for s in 0..L::WIDTH {
                let place = self.first + s.min(self.count - 1);
                let row = &items
                    [(self.order.map_or(place, |order| order[place] as usize) * PARTS + part) * len..][..len];
                for i in 0..len {
                    numbers[i * L::WIDTH + s] = Scalar(row[i]);
                }
            }
            return;
        }
        let items = &items[self.first * PARTS * len..][..L::WIDTH * PARTS * len];
        if may_hold!(|len: M| is_long::<L, M>(len)) && is_long::<L, M>(len) {
            // As two loops, the compiler would vectorise the outer one, with gathers.
            for place in 0..L::WIDTH / width * len.div_ceil(width) {
                let (done, i) = (place / len.div_ceil(width) * width, place % len.div_ceil(width));
                let ((first, count), mut square) = (square::<L, M>(len, i), [any; WIDEST]);
                for s in 0..width {
                    square[s] = any.load(&items[((done + s) * PARTS + part) * len + first..][..count]);
                }
                Vector::transpose(&mut square);
                for j in 0..count {
                    numbers[(first + j) * L::WIDTH + done..][..width]
                        .copy_from_slice(flat::unpack(&[square[j]]));
                }
            }
        } else {
            each_number::<M>(
                0..L::WIDTH,
                len,
                #[inline(always)]
                |s, i| numbers[i * L::WIDTH + s] = Scalar(items[(s * PARTS + part) * len + i]),
            );
        }
    }

    /// Puts the picked sets of `k` parameters in the first lanes.
    #[inline(always)]
    pub fn parameters<L: Lane, K: Len>(self, parameters: &[L::Real], k: K, lanes: &mut [L]) {
        if may_hold!(|k: K| k > 0) && k.get() > 0 {
            outline!(lanes[0].fold(), self.gather::<L, K, 1>(parameters, k, 0, lanes));
        }
    }

    #[inline(always)]
    pub fn states<E: Engine, N: Dim>(self, states: &[E::Real], z: &mut PhaseBuffer<E, N>) {
        outline!(z.q[0].fold(), {
            let (n, q, p) = (z.n, (*z.q).as_mut(), (*z.p).as_mut());
            // Only a fixed stride is gathered with shuffles.
            match n.get() {
                1 if const { N::FIXED.is_none() } => self.halves(states, Const::<1>, q, p),
                2 if const { N::FIXED.is_none() } => self.halves(states, Const::<2>, q, p),
                _ => self.halves(states, n, q, p),
            }
        });
    }

    #[inline(always)]
    fn halves<L: Lane, N: Len>(self, states: &[L::Real], n: N, q: &mut [L], p: &mut [L]) {
        self.gather::<L, N, 2>(states, n, 0, q);
        self.gather::<L, N, 2>(states, n, 1, p);
    }
}

/// Whether rows of `len` numbers are long enough to be moved by transposing squares of vectors. Part of a vector is
/// quick to move only if its length is fixed.
#[inline(always)]
const fn is_long<L: Lane, M: Len>(len: usize) -> bool {
    let width = L::Vector::WIDTH;
    width > 1 && if M::FIXED.is_some() { 2 * len > width } else { len >= width }
}

/// Where square `i` of a long row starts, and its length. The last overlaps the one before, if there is one.
#[inline(always)]
fn square<L: Lane, M: Len>(len: usize, i: usize) -> (usize, usize) {
    let width = L::Vector::WIDTH;
    ((i * width).min(len.saturating_sub(width)), M::FIXED.map_or(width, |len| len.min(width)))
}

/// Visits number i of sample s for short rows. The inner loop is one that unrolls, or else the longer.
#[inline(always)]
fn each_number<M: Len>(samples: core::ops::Range<usize>, len: usize, mut visit: impl FnMut(usize, usize)) {
    if const { M::FIXED.is_some() } {
        for s in samples {
            for i in 0..len {
                visit(s, i);
            }
        }
    } else {
        for i in 0..len {
            for s in samples.start..samples.end {
                visit(s, i);
            }
        }
    }
}

/// Writes lane s of `lanes` to row `part` of item s, for `count` items of `PARTS` rows of `len` numbers.
#[inline(always)]
pub fn scatter<L: Lane, M: Len, const PARTS: usize>(
    lanes: &[L],
    len: M,
    part: usize,
    count: usize,
    items: &mut [L::Real],
) {
    outline!(lanes[0].fold(), {
        let (len, count, width, mut done) = (len.get(), count.min(L::WIDTH), L::Vector::WIDTH, 0);
        // With its range known, `part` needs no checks of bounds.
        let part = part.min(PARTS - 1);
        let (any, numbers, items) =
            (lanes[0].fold(), flat::reals(&lanes[..len]), &mut items[..count * PARTS * len]);
        while may_hold!(|len: M| is_long::<L, M>(len)) && is_long::<L, M>(len) && done + width <= count {
            let rows = &mut items[done * PARTS * len..][..width * PARTS * len];
            for i in 0..len.div_ceil(width) {
                let (first, part_len) = square::<L, M>(len, i);
                let mut square = [any; WIDEST];
                for j in 0..part_len {
                    square[j] = any.load(&numbers[(first + j) * L::WIDTH + done..][..width]);
                }
                Vector::transpose(&mut square);
                for s in 0..width {
                    rows[(s * PARTS + part) * len + first..][..part_len]
                        .copy_from_slice(&flat::reals(&[square[s]])[..part_len]);
                }
            }
            done += width;
        }
        each_number::<M>(
            done..count,
            len,
            #[inline(always)]
            |s, i| items[(s * PARTS + part) * len + i] = numbers[i * L::WIDTH + s],
        );
    });
}

/// The memory of a [`Phase`] on `n` planes.
pub struct PhaseBuffer<'a, E: Engine, N: Dim> {
    n: N,
    pub q: N::Buffer<'a, E::Number>,
    pub p: N::Buffer<'a, E::Number>,
}

impl<'a, E: Engine, N: Dim> PhaseBuffer<'a, E, N> {
    /// Zeros. See [`Engine::buffer`].
    #[inline(always)]
    pub fn new(e: E, n: N, spare: &mut &'a mut [E::Unit]) -> Self {
        Self { n, q: e.buffer(n, e.zero(), spare), p: e.buffer(n, e.zero(), spare) }
    }

    #[inline(always)]
    pub fn phase(&mut self) -> Phase<'_, E, N> {
        Phase { q: &mut self.q, p: &mut self.p }
    }

    /// Puts the state `z` in every lane.
    #[inline(always)]
    pub fn splat(&mut self, z: &[E::Real]) {
        let (q, p) = (self.n.view(z), self.n.view(&z[self.n.get()..]));
        for i in 0..self.n.get() {
            (self.q[i], self.p[i]) = (self.q[i].splat(q[i]), self.p[i].splat(p[i]));
        }
    }

    /// Copies another state.
    #[inline(always)]
    pub fn set(&mut self, other: &Self) {
        for i in 0..self.n.get() {
            (self.q[i], self.p[i]) = (other.q[i], other.p[i]);
        }
    }

    /// Writes the state in the first lane to `z`.
    #[inline(always)]
    pub fn first(&self, z: &mut [E::Real]) {
        let (q, p) = z[..2 * self.n.get()].split_at_mut(self.n.get());
        for i in 0..self.n.get() {
            (q[i], p[i]) = (flat::reals(&[self.q[i]])[0], flat::reals(&[self.p[i]])[0]);
        }
    }

    /// Writes the first `count` lanes to `states`.
    #[inline(always)]
    pub fn scatter(&self, count: usize, states: &mut [E::Real]) {
        scatter::<_, N, 2>(self.q.as_ref(), self.n, 0, count, states);
        scatter::<_, N, 2>(self.p.as_ref(), self.n, 1, count, states);
    }

    /// Component `i` of 2N.
    #[inline(always)]
    pub fn component(&mut self, i: usize) -> &mut E::Number {
        if i < self.n.get() { &mut self.q[i] } else { &mut self.p[i - self.n.get()] }
    }

    #[inline(always)]
    pub fn wrap(&mut self, angles: u128) {
        for i in 0..self.n.get() {
            if has_bit(angles, i) {
                self.q[i] = self.q[i].wrap_angle();
            }
        }
    }
}

/// Brings the angles among a state's positions `q` into [−π, π).
#[inline(always)]
pub fn wrap<T: crate::Real>(q: &mut [T], angles: u128) {
    for i in 0..q.len() {
        if has_bit(angles, i) {
            q[i] = Scalar(q[i]).wrap_angle().0;
        }
    }
}
