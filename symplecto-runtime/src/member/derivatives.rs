//! The tangent, the Jacobian and the pullback at one point.

use super::columns::Columns;
use crate::chain::{Chain, fits, with_scratch};
use crate::dim::{Dim, Len, may_hold};
use crate::engine::{Engine, SampleLanes, Sink, Target, Task, dispatch};
use crate::flat;
use crate::lanes::{PhaseBuffer, Pick, scatter};
use crate::maths::{Lane, Real, Scalar, Vector};
use crate::passes::{Carry, Pull, Tape};

/// A map, and a point.
#[derive(Clone, Copy)]
struct Place<'a, T, C> {
    chain: C,
    parameters: &'a [T],
    z: &'a [T],
}

/// A Jacobian's four blocks, row by row. Each has its columns one after the other.
pub type Quarters<'a, T> = [[&'a mut [T]; 2]; 2];

/// A way to take tangents through a chain.
trait Carrier<E: Engine> {
    fn walk<C: Chain<E::Real>>(chain: C, pass: Carry<E, C::N>);
}

/// One by one.
struct Plain;

impl<E: Engine> Carrier<E> for Plain {
    #[inline(always)]
    fn walk<C: Chain<E::Real>>(chain: C, mut pass: Carry<E, C::N>) {
        chain.first_to_last(&mut pass);
    }
}

/// As the lanes of one point. That takes kernels of its own, which only the macro's dense networks get.
struct InLanes;

impl<W: Vector> Carrier<SampleLanes<W>> for InLanes {
    #[inline(always)]
    fn walk<C: Chain<W::Real>>(chain: C, mut pass: Carry<SampleLanes<W>, C::N>) {
        if const { C::N::FIXED.is_some() && C::DENSE } {
            chain.first_to_last(&mut Columns(pass));
        } else {
            chain.first_to_last(&mut pass);
        }
    }
}

impl<T: Real, C: Chain<T>> Place<'_, T, C> {
    /// Carries `tangents` to the image of the point.
    #[inline(never)]
    fn carry<E: Engine<Real = T>, X: Carrier<E>>(
        self,
        e: E,
        tangents: &mut [E::Number],
        image: Option<&mut [T]>,
    ) {
        let (chain, n) = (self.chain, self.chain.planes());
        with_scratch!(e: E, chain: C, 2, |scratch| {
            let (mut z, mut before) = (PhaseBuffer::new(e, n, &mut scratch), PhaseBuffer::new(e, n, &mut scratch));
            let registers = chain.splat(e, self.parameters, &mut scratch);
            let (memo, work) = scratch.split_at_mut(chain.room().units(E::SPAN));
            z.splat(self.z);
            let context = chain.context(e, registers.as_ref());
            X::walk(chain, Carry { context, z: z.phase(), before: before.phase(), tangents, memo, work });
            if let Some(image) = image {
                z.first(image);
            }
        })
    }

    /// The Jacobian, from `GROUPS` times as many unit tangents at a time as the engine has lanes.
    fn jacobian<E: Engine<Real = T>, X: Carrier<E>, const GROUPS: usize>(
        self,
        e: E,
        [mut upper, mut lower]: Quarters<T>,
    ) {
        let (n, width) = (self.chain.planes(), E::Number::WIDTH);
        for first in (0..2 * n.get()).step_by(GROUPS * width) {
            let count = (2 * n.get() - first).min(GROUPS * width);
            let columns = |tangents: &mut [E::Number]| {
                let tangents = &mut tangents[..count.div_ceil(width) * 2 * n.get()];
                for j in 0..count {
                    flat::unpack_mut(tangents)[(j / width * 2 * n.get() + first + j) * width + j % width] =
                        Scalar(T::one());
                }
                self.carry::<E, X>(e, tangents, None);
                for (group, v) in tangents.chunks_exact(2 * n.get()).enumerate() {
                    place(&v[..n.get()], n, first + group * width, &mut upper);
                    place(&v[n.get()..], n, first + group * width, &mut lower);
                }
            };
            n.with_states::<_, GROUPS>(
                e.enter(
                    #[inline(always)]
                    || e.zero(),
                ),
                columns,
            );
        }
    }
}

/// Writes the lanes to the columns from `first` on, of two blocks that stand side by side.
#[inline(always)]
fn place<L: Lane, N: Len>(lanes: &[L], planes: N, first: usize, [left, right]: &mut [&mut [L::Real]; 2]) {
    let n = planes.get();
    if first >= n {
        return scatter::<L, N, 1>(lanes, planes, 0, 2 * n - first, &mut right[(first - n) * n..]);
    }
    let on_left = n - first;
    scatter::<L, N, 1>(lanes, planes, 0, on_left, &mut left[first * n..]);
    for s in on_left..L::WIDTH.min(on_left + n) {
        for i in 0..n {
            right[(s - on_left) * n + i] = flat::reals(lanes)[i * L::WIDTH + s];
        }
    }
}

struct Tangent<'a, T, C> {
    place: Place<'a, T, C>,
    v: &'a mut [T],
    image: &'a mut [T],
}

impl<T: Real, C: Chain<T>> Task<T> for Tangent<'_, T, C> {
    type Output = ();
    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) {
        let Self { place, mut v, image } = self;
        let len = v.len();
        place.carry::<_, Plain>(vector.point(), flat::take(Scalar(T::zero()), &mut v, len), Some(image));
    }
}

/// Writes the image of `z` to `image`, and multiplies `v` by the Jacobian at `z`.
pub fn tangent<T: Real, C: Chain<T>>(chain: C, parameters: &[T], z: &[T], image: &mut [T], v: &mut [T]) {
    chain.on_point(Tangent { place: Place { chain, parameters, z }, v, image });
}

struct Tangents<'a, T, C> {
    chain: C,
    parameters: &'a [T],
    states: &'a mut [T],
    deviations: &'a mut [T],
}

impl<T: Real, C: Chain<T>> Tangents<'_, T, C> {
    /// `tangents` is room for one state in lanes.
    #[inline(never)]
    fn carry<E: Engine<Real = T>>(self, e: E, tangents: &mut [E::Number]) {
        let (n, Self { chain, parameters, states, deviations }) = (self.chain.planes(), self);
        let (width, count) = (E::Number::WIDTH, states.len() / (2 * n.get()));
        with_scratch!(e: E, chain: C, 2, |scratch| {
            let (mut z, mut v) = (PhaseBuffer::new(e, n, &mut scratch), PhaseBuffer::new(e, n, &mut scratch));
            let registers = chain.splat(e, parameters, &mut scratch);
            let (memo, work) = scratch.split_at_mut(chain.room().units(E::SPAN));
            for group in 0..count.div_ceil(width) {
                let pick = Pick::range(group * width, width.min(count - group * width));
                pick.states(states, &mut z);
                pick.states(deviations, &mut v);
                for i in 0..2 * n.get() {
                    tangents[i] = *v.component(i);
                }
                let context = chain.context(e, registers.as_ref());
                chain.first_to_last(&mut Carry { context, z: z.phase(), before: v.phase(), tangents, memo, work });
                for i in 0..2 * n.get() {
                    *v.component(i) = tangents[i];
                }
                z.scatter(pick.count, &mut states[2 * n.get() * pick.first..]);
                v.scatter(pick.count, &mut deviations[2 * n.get() * pick.first..]);
            }
        });
    }

    fn with<E: Engine<Real = T>>(self, e: E) {
        let zero = e.enter(
            #[inline(always)]
            || e.zero(),
        );
        self.chain.planes().with_states::<_, 1>(zero, |tangents| self.carry(e, tangents));
    }
}

impl<T: Real, C: Chain<T>> Task<T> for Tangents<'_, T, C> {
    type Output = ();
    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) {
        if const { W::WIDTH > 1 && fits::<W, C>(C::ROOM.times(2)) } {
            self.with(SampleLanes::<W>(vector));
        } else {
            self.with(vector.point());
        }
    }
}

/// Replaces each state by its image, and multiplies its deviation by the Jacobian there.
pub fn tangent_all<T: Real, C: Chain<T>>(chain: C, parameters: &[T], states: &mut [T], deviations: &mut [T]) {
    assert_eq!(states.len(), deviations.len(), "`tangent_all` needs one deviation for each state");
    dispatch(Tangents { chain, parameters, states, deviations });
}

struct Differentiate<'a, T, C>(Place<'a, T, C>, Quarters<'a, T>);

impl<T: Real, C: Chain<T>> Task<T> for Differentiate<'_, T, C> {
    type Output = ();
    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) {
        let Self(place, jacobian) = self;
        if const { W::WIDTH > 1 && fits::<W, C>(C::ROOM.times(2)) }
            && may_hold!(|n: C::N| fills::<W>(n))
            && (const { C::N::FIXED.is_some() } || fills::<W>(place.chain.planes().get()))
        {
            if const { matches!(C::N::FIXED, Some(n) if n <= W::WIDTH || n > 128) } {
                place.jacobian::<_, InLanes, 2>(SampleLanes::<W>(vector), jacobian);
            } else {
                place.jacobian::<_, InLanes, 7>(SampleLanes::<W>(vector), jacobian);
            }
        } else if const { matches!(C::N::FIXED, Some(1)) } {
            place.jacobian::<_, Plain, 2>(vector.point(), jacobian);
        } else {
            place.jacobian::<_, Plain, 10>(vector.point(), jacobian);
        }
    }
}

/// Whether the columns for `n` planes fill most of a vector. They then go in its lanes.
const fn fills<W: Lane>(n: usize) -> bool {
    2 * n >= W::WIDTH * 3 / 4
}

pub fn jacobian<'a, T: Real, C: Chain<T>>(
    chain: C,
    parameters: &'a [T],
    z: &'a [T],
    jacobian: Quarters<'a, T>,
) {
    chain.on_point(Differentiate(Place { chain, parameters, z }, jacobian));
}

struct Pullback<'a, T, C> {
    place: Place<'a, T, C>,
    cotangent: &'a mut [T],
    gradient: &'a mut [T],
}

impl<T: Real, C: Chain<T>> Task<T> for Pullback<'_, T, C> {
    type Output = ();
    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) {
        let (e, Self { place, cotangent, mut gradient }) = (vector.point(), self);
        let (chain, n) = (place.chain, place.chain.planes());
        with_scratch!(e: W::Point, chain: C, 2, |scratch| {
            let (mut z, mut w) = (PhaseBuffer::new(e, n, &mut scratch), PhaseBuffer::new(e, n, &mut scratch));
            let registers = chain.splat(e, place.parameters, &mut scratch);
            let (units, work) = scratch.split_at_mut(chain.room().units(W::Point::SPAN));
            let (context, weights) = (chain.context(e, registers.as_ref()), chain.weights());
            z.splat(place.z);
            w.splat(cotangent);
            chain.apply::<_, false>(context, z.phase(), None, units);
            let sink = &mut Sink::new(weights, flat::take(e.zero(), &mut gradient, weights.len()));
            let tape = &mut Tape { units, top: None };
            chain.last_to_first(&mut Pull { context, z: z.phase(), w: w.phase(), tape, work, sink });
            w.first(cotangent);
        });
    }
}

/// Pulls `cotangent` back from the image of `z`, and adds the gradient in the weights to `gradient`.
pub fn pullback<T: Real, C: Chain<T>>(
    chain: C,
    parameters: &[T],
    z: &[T],
    cotangent: &mut [T],
    gradient: &mut [T],
) {
    chain.on_point(Pullback { place: Place { chain, parameters, z }, cotangent, gradient });
}
