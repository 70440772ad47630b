//! The tangent, the Jacobian and the pullback at one point.

use core::mem::MaybeUninit;

use super::banded::Banded;
use super::columns::Columns;
use super::order::{ByBlocks, Order};
use crate::Jacobian;
use crate::chain::{Chain, fits, with_scratch};
use crate::dim::{Dim, Len, may_hold};
use crate::engine::{Engine, SampleLanes, Sink, Target, Task, UniformLanes, dispatch, outline};
use crate::flat;
use crate::lanes::{PhaseBuffer, Pick};
use crate::maths::{Lane, Real, Scalar};
use crate::passes::{Carry, Pull, Tape};

/// A map, and a point.
#[derive(Clone, Copy)]
struct Place<'a, T, C> {
    chain: C,
    parameters: &'a [T],
    z: &'a [T],
}

/// Takes the tangents through the chain. With `COLUMNS` they are a Jacobian's: see [`Columns`].
#[inline(always)]
fn walk<E: Engine, F, C: Chain<E::Real>, const COLUMNS: bool>(
    chain: C,
    mut carry: Carry<E, C::N>,
    forward: F,
    identity: Option<usize>,
) where
    F: Engine<Real = E::Real, Number = E::Number, Unit = E::Unit>,
{
    // The interpreter is slow to compile, so one pass serves all its tangents.
    if const { COLUMNS && C::DENSE || C::N::FIXED.is_none() } {
        chain.first_to_last(&mut Columns { carry, forward, identity });
    } else {
        chain.first_to_last(&mut carry);
    }
}

impl<T: Real, C: Chain<T>> Place<'_, T, C> {
    /// Carries `tangents` to the image of the point. See [`walk`].
    #[inline(never)]
    fn carry<E: Engine<Real = T>, F, const COLUMNS: bool>(
        self,
        (e, forward): (E, F),
        tangents: &mut [E::Number],
        identity: Option<usize>,
        image: Option<&mut [T]>,
    ) where
        F: Engine<Real = T, Number = E::Number, Unit = E::Unit>,
    {
        let (chain, n) = (self.chain, self.chain.planes());
        with_scratch!(e: E, chain: C, 2, |scratch| {
            let (mut z, mut before) = (PhaseBuffer::new(e, n, &mut scratch), PhaseBuffer::new(e, n, &mut scratch));
            let registers = chain.splat(e, self.parameters, &mut scratch);
            let (memo, work) = scratch.split_at_mut(chain.room().units(E::SPAN));
            z.splat(self.z);
            let context = chain.context(e, registers.as_ref());
            let carry = Carry { context, z: z.phase(), before: before.phase(), tangents, memo, work };
            walk::<E, F, C, COLUMNS>(chain, carry, forward, identity);
            if let Some(image) = image {
                z.first(image);
            }
        })
    }

    /// The Jacobian, from `GROUPS` times as many unit tangents at a time as the engine has lanes.
    fn jacobian<E: Engine<Real = T>, F, O: Order, const GROUPS: usize>(
        self,
        (e, forward): (E, F),
        jacobian: &mut [T],
    ) where
        F: Engine<Real = T, Number = E::Number, Unit = E::Unit>,
    {
        let n = self.chain.planes();
        let columns = |tangents: &mut [E::Number]| {
            let (size, width) = (2 * n.get(), E::Number::WIDTH);
            for first in (0..size).step_by(GROUPS * width) {
                let count = (size - first).min(GROUPS * width);
                let tangents = &mut tangents[..count.div_ceil(width) * size];
                if first > 0 {
                    outline!(e, tangents.fill(e.zero()));
                }
                for j in 0..count {
                    flat::unpack_mut(tangents)[(j / width * size + first + j) * width + j % width] =
                        Scalar(T::one());
                }
                self.carry::<E, F, true>((e, forward), tangents, Some(first), None);
                for group in 0..count.div_ceil(width) {
                    O::write(&tangents[group * size..], n, first + group * width, jacobian);
                }
            }
        };
        outline!(e, n.with_states::<_, GROUPS>(e.zero(), columns));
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
        let (e, len) = (vector.point(), v.len());
        place.carry::<_, _, false>((e, e), flat::take(Scalar(T::zero()), &mut v, len), None, Some(image));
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
                let carry = Carry { context, z: z.phase(), before: v.phase(), tangents, memo, work };
                walk::<E, E, C, false>(chain, carry, e, None);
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

struct Differentiate<'a, T, C, O>(Place<'a, T, C>, &'a mut [T], O);

impl<T: Real, C: Chain<T>, O: Order> Task<T> for Differentiate<'_, T, C, O> {
    type Output = ();
    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) {
        let (Self(place, jacobian, _), point) = (self, (vector.point(), vector.point()));
        let lanes = SampleLanes::<W>(vector);
        if const { W::WIDTH > 1 && fits::<W, C>(C::ROOM.times(2)) }
            && may_hold!(|n: C::N| fills::<W>(n))
            && (const { C::N::FIXED.is_some() } || interprets_in_lanes::<W, C>(place.chain))
        {
            // `Banded` and `UniformLanes` take kernels of their own, which the interpreter does without.
            if const { C::N::FIXED.is_none() } {
                place.jacobian::<_, _, O, 7>((lanes, lanes), jacobian);
            } else if may_hold!(|n: C::N| n <= W::WIDTH || n > 128) {
                place.jacobian::<_, _, O, 2>((Banded(lanes), UniformLanes(vector)), jacobian);
            } else {
                place.jacobian::<_, _, O, 7>((Banded(lanes), UniformLanes(vector)), jacobian);
            }
        } else if const { matches!(C::N::FIXED, Some(1)) } {
            place.jacobian::<_, _, O, 2>(point, jacobian);
        } else {
            place.jacobian::<_, _, O, 10>(point, jacobian);
        }
    }
}

/// Whether the columns for `n` planes fill most of a vector. They then go in its lanes.
const fn fills<W: Lane>(n: usize) -> bool {
    2 * n >= W::WIDTH * 3 / 4
}

/// The interpreter pays a fixed price for each tangent and layer, so its columns go in lanes from fewer planes on.
fn interprets_in_lanes<W: Lane, C: Chain<W::Real>>(chain: C) -> bool {
    let n = chain.planes().get();
    fills::<W>(n) || n >= if chain.large_layout().is_some() { 4 } else { 3 }
}

/// Writes the Jacobian at `z` to `jacobian`.
pub fn jacobian<T: Real, C: Chain<T>>(
    chain: C,
    parameters: &[T],
    z: &[T],
    jacobian: &mut [T],
    order: impl Order,
) {
    chain.on_point(Differentiate(Place { chain, parameters, z }, jacobian, order));
}

/// The same as a value.
#[inline(never)]
pub fn by_value<T: Real, C: Chain<T>, const N: usize>(chain: C, parameters: &[T], z: &[T]) -> Jacobian<T, N> {
    // Optimised, a result that a single call writes is built where the caller wants it, and not copied there.
    #[inline(never)]
    fn write<'a, T: Real, C: Chain<T>, const N: usize>(
        Place { chain, parameters, z }: Place<T, C>,
        result: &'a mut MaybeUninit<Jacobian<T, N>>,
    ) -> &'a Jacobian<T, N> {
        let result = result.write(flat::zeroed());
        jacobian(chain, parameters, z, flat::numbers_mut(result), ByBlocks);
        result
    }
    // Unoptimised, that would put several more copies on the stack.
    if const { C::DEBUG } {
        let mut result: Jacobian<T, N> = flat::zeroed();
        jacobian(chain, parameters, z, flat::numbers_mut(&mut result), ByBlocks);
        result
    } else {
        *write(Place { chain, parameters, z }, &mut MaybeUninit::uninit())
    }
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
