//! The tangent, the Jacobian and the pullback at one point.

use super::{Blocks, context, fits};
use crate::blocks::Phase;
use crate::engine::{Engine, Samples, Sink, Target, Task, on_stack};
use crate::lanes::scatter;
use crate::maths::{Lane, Real, Scalar};
use crate::passes::{Carry, Pull, Tape};
use crate::{Jacobian, State, flat};

/// A map, and a point that a task moves.
struct Place<'a, T, const N: usize, const K: usize, B> {
    blocks: B,
    parameters: &'a [T; K],
    z: &'a mut State<T, N>,
}

impl<T: Real, const N: usize, const K: usize, B: Blocks<T, N, K>> Place<'_, T, N, K, B> {
    /// Carries `tangents` to the image of the point, and returns that image.
    #[inline(never)]
    fn carry<E: Engine<Real = T>>(&self, e: E, tangents: &mut [Phase<E::Number, N>]) -> State<T, N> {
        on_stack!(e, 2 * B::ROOM.units(E::SPAN), |scratch| {
            let (memo, work) = scratch.split_at_mut(const { B::ROOM.units(E::SPAN) });
            let (z, before) = (&mut Phase::splat(e.zero(), self.z), &mut Phase::filled(e.zero()));
            let context = &context(e, self.parameters);
            self.blocks.first_to_last(&mut Carry { context, z, before, tangents, memo, work });
            z.lane(0)
        })
    }

    /// The Jacobian, from `GROUPS` times as many unit tangents at a time as the engine has lanes.
    fn jacobian<E: Engine<Real = T>, const GROUPS: usize>(&self, e: E, jacobian: &mut Jacobian<T, N>) {
        let width = E::Number::WIDTH;
        for first in (0..2 * N).step_by(GROUPS * width) {
            let count = (2 * N - first).min(GROUPS * width);
            let tangents = &mut e.enter(
                #[inline(always)]
                || [Phase::filled(e.zero()); GROUPS],
            )[..count.div_ceil(width)];
            for j in 0..count {
                let unit = core::slice::from_mut(tangents[j / width].component(first + j));
                flat::unpack_mut(unit)[j % width] = Scalar(T::one());
            }
            self.carry(e, tangents);
            for (group, v) in tangents.iter().enumerate() {
                let Jacobian { qq, qp, pq, pp } = jacobian;
                place(&v.q, first + group * width, [&mut qq.data.0, &mut qp.data.0]);
                place(&v.p, first + group * width, [&mut pq.data.0, &mut pp.data.0]);
            }
        }
    }
}

/// Writes the lanes to the columns from `first` on, of two blocks that stand side by side.
#[inline(always)]
fn place<L: Lane, const N: usize>(lanes: &[L; N], first: usize, [left, right]: [&mut [[L::Real; N]; N]; 2]) {
    if first >= N {
        return scatter(lanes, &mut right[first - N..], |column| column);
    }
    let on_left = N - first;
    scatter(lanes, &mut left[first..], |column| column);
    for s in on_left..L::WIDTH.min(on_left + N) {
        for i in 0..N {
            right[s - on_left][i] = flat::reals(lanes)[i * L::WIDTH + s];
        }
    }
}

struct Tangent<'a, T, const N: usize, const K: usize, B>(
    Place<'a, T, N, K, B>,
    &'a mut [Phase<Scalar<T>, N>; 1],
);

impl<T: Real, const N: usize, const K: usize, B: Blocks<T, N, K>> Task<T> for Tangent<'_, T, N, K, B> {
    type Output = ();
    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) {
        *self.0.z = self.0.carry(vector.point(), self.1);
    }
}

pub fn tangent<T: Real, const N: usize, const K: usize, B: Blocks<T, N, K>>(
    blocks: B,
    parameters: &[T; K],
    mut z: State<T, N>,
    v: State<T, N>,
) -> (State<T, N>, State<T, N>) {
    let mut v = [Phase::from(&v)];
    B::on_point(Tangent(Place { blocks, parameters, z: &mut z }, &mut v));
    (z, v[0].lane(0))
}

struct Columns<'a, T, const N: usize, const K: usize, B>(Place<'a, T, N, K, B>, &'a mut Jacobian<T, N>);

impl<T: Real, const N: usize, const K: usize, B: Blocks<T, N, K>> Task<T> for Columns<'_, T, N, K, B> {
    type Output = ();
    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) {
        // With enough columns to fill most of a vector, these go in the lanes.
        if const { W::WIDTH > 1 && 2 * N >= W::WIDTH * 3 / 4 && fits::<W>(N, B::ROOM.times(2), B::DEBUG) } {
            if const { N <= W::WIDTH || N > 128 } {
                self.0.jacobian::<_, 2>(Samples::<W>(vector), self.1);
            } else {
                self.0.jacobian::<_, 7>(Samples::<W>(vector), self.1);
            }
        } else if const { N == 1 } {
            self.0.jacobian::<_, 2>(vector.point(), self.1);
        } else {
            self.0.jacobian::<_, 10>(vector.point(), self.1);
        }
    }
}

pub fn jacobian<T: Real, const N: usize, const K: usize, B: Blocks<T, N, K>>(
    blocks: B,
    parameters: &[T; K],
    mut z: State<T, N>,
) -> Jacobian<T, N> {
    let mut jacobian = Jacobian::identity();
    B::on_point(Columns(Place { blocks, parameters, z: &mut z }, &mut jacobian));
    jacobian
}

struct Pullback<'a, T, const N: usize, const K: usize, B> {
    place: Place<'a, T, N, K, B>,
    w: &'a mut Phase<Scalar<T>, N>,
    weights: &'a [T],
    gradient: &'a mut [T],
}

impl<T: Real, const N: usize, const K: usize, B: Blocks<T, N, K>> Task<T> for Pullback<'_, T, N, K, B> {
    type Output = ();
    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) {
        let (e, Self { place, w, weights, mut gradient }) = (vector.point(), self);
        on_stack!(e, 2 * B::ROOM.units(W::Point::SPAN), |scratch| {
            let (units, work) = scratch.split_at_mut(const { B::ROOM.units(W::Point::SPAN) });
            let (context, z) = (&context(e, place.parameters), &mut Phase::from(&*place.z));
            place.blocks.apply::<_, false>(context, z, units);
            let sink = &mut Sink::new(weights, flat::take(e.zero(), &mut gradient, weights.len()));
            place.blocks.last_to_first(&mut Pull {
                context,
                z,
                w,
                tape: &mut Tape { units, top: None },
                work,
                sink,
            });
        });
    }
}

pub fn pullback<T: Real, const N: usize, const K: usize, B: Blocks<T, N, K>>(
    blocks: B,
    parameters: &[T; K],
    mut z: State<T, N>,
    dw: State<T, N>,
    weights: &[T],
    gradient: &mut [T],
) -> State<T, N> {
    let mut w = Phase::from(&dw);
    B::on_point(Pullback { place: Place { blocks, parameters, z: &mut z }, w: &mut w, weights, gradient });
    w.lane(0)
}
