//! `mlp`: a dense network on the features of x.
//!
//! The features are x, with the cosine in place of each angle, then each angle's sine, then the given
//! parameters.

use core::marker::PhantomData;

use super::layer::{Layer, Tail, arrays, first_weights};
use super::{At, Back, Potential};
use crate::engine::{Engine, outline};
use crate::layout::Room;
use crate::layout::{Group, Weights, has_bit};
use crate::maths::{Activation, Lane, Real};

/// The layers `L` with the activation `A`. The first layer has an extra input for each bit of the masks.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Mlp<L, A, const ANGLES: u128 = 0, const GIVEN: u32 = 0>(L, PhantomData<A>);

/// Where the sine of angle `i` is among the features.
#[inline(always)]
const fn sine<const N: usize>(angles: u128, i: usize) -> usize {
    N + (angles & ((1 << i) - 1)).count_ones() as usize
}

impl<T: Real, const N: usize, const X: usize, const O: usize, Next, A, const ANGLES: u128, const GIVEN: u32>
    Weights for Mlp<Layer<T, N, X, O, Next>, A, ANGLES, GIVEN>
where
    Next: Tail<T, O>,
    A: Activation,
{
    const GROUP: &'static Group<'static> = Layer::<T, N, X, O, Next>::AS_FIRST;
    const ROOM: Room =
        Layer::<T, N, X, O, Next>::ROOM.times(arrays::<A>()).plus(Room::arrays(Self::OWN, N + X));
    const ANGLES: u128 = ANGLES;
    const GIVEN: u32 = GIVEN;
}

impl<T, const N: usize, const X: usize, const O: usize, Next, A, const ANGLES: u128, const GIVEN: u32>
    Mlp<Layer<T, N, X, O, Next>, A, ANGLES, GIVEN>
{
    /// Its arrays ahead of the layers': the gradient in the features and, unless they are x, the features.
    const OWN: usize = if X == 0 { 1 } else { 2 };
}

impl<T: Real, const N: usize, const X: usize, const O: usize, Next, A, const ANGLES: u128, const GIVEN: u32>
    Potential<T, N> for &Mlp<Layer<T, N, X, O, Next>, A, ANGLES, GIVEN>
where
    Next: Tail<T, O>,
    A: Activation,
{
    const ROOM: Room = <Mlp<Layer<T, N, X, O, Next>, A, ANGLES, GIVEN> as Weights>::ROOM;

    fn value<E: Engine<Real = T>>(self, at: At<E, N>, memo: &mut [E::Unit]) -> E::Number {
        self.gradient(at, at.e.zero(), &mut [at.e.zero(); N], memo);
        self.0.value::<E, A>(at.e, &[], &memo[(1 + X.min(1)) * (N + X).div_ceil(E::SPAN)..])
    }

    #[inline(always)]
    fn gradient<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        factor: E::Number,
        out: &mut [E::Number; N],
        memo: &mut [E::Unit],
    ) {
        outline!(at.e, {
            let n = (N + X).div_ceil(E::SPAN);
            let (g, memo) = memo.split_at_mut(n);
            let (features, memo) = memo.split_at_mut(X.min(1) * n);
            let features = E::numbers_mut(features);
            if const { X > 0 } {
                for i in 0..N {
                    features[i] = at.x[i];
                    if has_bit(ANGLES, i) {
                        (features[sine::<N>(ANGLES, i)], features[i]) = at.x[i].sin_cos();
                    }
                }
                let count = GIVEN.count_ones() as usize;
                features[N + X - count..N + X].copy_from_slice(&at.given::<X>(GIVEN)[..count]);
            }
            self.0.gradient::<E, A>(
                at.e,
                if X == 0 { at.x } else { features },
                memo,
                #[inline(always)]
                |k, unit| g[k] = unit,
            );
            let g = E::numbers(g);
            for i in 0..N {
                let mut slope = g[i];
                if has_bit(ANGLES, i) {
                    let s = sine::<N>(ANGLES, i);
                    slope = g[s] * features[i] - g[i] * features[s];
                }
                out[i] = factor.mul_add(slope, out[i]);
            }
        })
    }

    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        u: &[E::Number; N],
        out: &mut [E::Number; N],
        back: Back<E>,
    ) {
        outline!(at.e, {
            let n = (N + X).div_ceil(E::SPAN);
            let Back { memo, work, sink } = back;
            let (own, memo) = memo.split_at((1 + X.min(1)) * n);
            let (g, features) = (E::numbers(&own[..n]), if X == 0 { at.x } else { E::numbers(&own[n..]) });
            let (bar, work) = work.split_at_mut(n);
            let (along, work) = work.split_at_mut(X.min(1) * n);
            let along = E::numbers_mut(along);
            if const { X > 0 } {
                along[N..N + X].fill(at.e.zero());
                for i in 0..N {
                    along[i] = u[i];
                    if has_bit(ANGLES, i) {
                        let s = sine::<N>(ANGLES, i);
                        (along[i], along[s]) = (-features[s] * u[i], features[i] * u[i]);
                    }
                }
            }
            let inputs = [features, if X == 0 { u } else { along }];
            self.0.pullback::<E, A>(
                at.e,
                inputs,
                Back { memo, work, sink },
                #[inline(always)]
                |k, unit| bar[k] = unit,
            );
            let bar = E::numbers(bar);
            for i in 0..N {
                if has_bit(ANGLES, i) {
                    // The second term is the curvature of the circle (cos x, sin x).
                    let s = sine::<N>(ANGLES, i);
                    let (cos, sin) = (features[i], features[s]);
                    out[i] += bar[s] * cos - bar[i] * sin - u[i] * (g[i] * cos + g[s] * sin);
                } else {
                    out[i] += bar[i];
                }
            }
        })
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        visit(first_weights(&self.0));
    }
}
