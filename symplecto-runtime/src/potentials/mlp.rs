//! `mlp`: a dense network on the features of x.
//!
//! The features are x, with the cosine in place of each angle, then each angle's sine, then the given
//! parameters.

use super::layer::{Entry, Layers, arrays};
use super::{At, Backprop, Numbers, Potential, kernel};
use crate::dim::{Dim, Len};
use crate::engine::Engine;
use crate::layout::{FieldRef, Room, has_bit};
use crate::maths::{AnyActivation, Lane, Real};

/// The sizes and the activation of a dense network.
pub trait MlpShape: Copy {
    /// See [`Potential::ROOM`].
    const ROOM: Room;
    /// The number of features.
    type Features: Len;
    /// The widths.
    type Layers: Layers;
    /// σ.
    type Activation: AnyActivation;
    /// All three.
    fn shape(self) -> (Self::Features, Self::Layers, Self::Activation);
}

/// The memo for `n` inputs and `extra` features, where `neurons` has one array for each hidden layer. Ahead of the
/// layers' arrays come the gradient in the features and, unless they are x, the features.
pub const fn room(n: usize, extra: usize, neurons: Room, follows_from_value: bool) -> Room {
    neurons.times(arrays(follows_from_value)).plus(Room::arrays(if extra == 0 { 1 } else { 2 }, n + extra))
}

/// The dense network with the weights of an `Mlp`.
#[derive(Clone, Copy)]
pub struct MlpKernel<W>(pub W);

impl<W: MlpShape> MlpKernel<W> {
    #[inline(always)]
    fn entry<E: Engine>(&self, e: E) -> (W::Layers, Entry<'_, E, W::Activation, W::Features>)
    where
        W: FieldRef<E::Real>,
    {
        let (inputs, layers, activation) = self.0.shape();
        (layers, Entry { e, activation, inputs, weights: self.0.numbers() })
    }
}

/// Where the sine of angle `i` is among the features of `n` inputs.
#[inline(always)]
const fn sine(n: usize, angles: u128, i: usize) -> usize {
    n + (angles & ((1 << i) - 1)).count_ones() as usize
}

impl<T: Real, N: Dim, W: FieldRef<T> + MlpShape> Potential<T, N> for MlpKernel<W> {
    const ROOM: Room = W::ROOM;

    fn value<E: Engine<Real = T>>(self, at: At<E, N>, mut memo: &mut [E::Unit]) -> E::Number {
        let mut unused = at.e.buffer(at.n, at.e.zero(), &mut memo);
        self.gradient(at, at.e.zero(), &mut *unused, memo);
        let (layers, entry) = self.entry(at.e);
        let own = if entry.inputs.get() == at.n.get() { 1 } else { 2 };
        layers.value(entry, &[], &memo[own * entry.inputs.get().div_ceil(E::SPAN)..])
    }

    #[inline(always)]
    fn gradient<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        factor: E::Number,
        out: &mut Numbers<E, N>,
        memo: &mut [E::Unit],
    ) {
        kernel!(at: N, {
            let ((layers, entry), n, angles) = (self.entry(at.e), at.n.get(), self.0.angles());
            let (len, units) = (entry.inputs.get(), entry.inputs.get().div_ceil(E::SPAN));
            let (g, memo) = memo.split_at_mut(units);
            let (features, memo) = memo.split_at_mut(if len == n { 0 } else { units });
            let features = E::numbers_mut(features);
            if const { !W::PLAIN } && len > n {
                for i in 0..n {
                    features[i] = at.x[i];
                    if has_bit(angles, i) {
                        (features[sine(n, angles, i)], features[i]) = at.x[i].sin_cos();
                    }
                }
                let given = self.0.given().count_ones() as usize;
                for k in 0..given {
                    features[len - given + k] = at.given(self.0.given(), k);
                }
            }
            layers.gradient_into(
                entry,
                if len == n { at.x.as_ref() } else { features },
                memo,
                g,
            );
            let g = E::numbers(g);
            for i in 0..n {
                let mut slope = g[i];
                if const { !W::PLAIN } && has_bit(angles, i) {
                    let s = sine(n, angles, i);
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
        u: &Numbers<E, N>,
        out: &mut Numbers<E, N>,
        back: Backprop<E>,
    ) {
        kernel!(at: N, {
            let ((layers, entry), n, angles) = (self.entry(at.e), at.n.get(), self.0.angles());
            let (len, units) = (entry.inputs.get(), entry.inputs.get().div_ceil(E::SPAN));
            let (Backprop { memo, work, sink }, kept) = (back, if len == n { 0 } else { units });
            let (own, memo) = memo.split_at(units + kept);
            let g = E::numbers(&own[..units]);
            let features = if len == n { at.x.as_ref() } else { E::numbers(&own[units..]) };
            let (bar, work) = work.split_at_mut(units);
            let (along, work) = work.split_at_mut(kept);
            let along = E::numbers_mut(along);
            if const { !W::PLAIN } && len > n {
                for i in n..len {
                    along[i] = at.e.zero();
                }
                for i in 0..n {
                    along[i] = u[i];
                    if has_bit(angles, i) {
                        let s = sine(n, angles, i);
                        (along[i], along[s]) = (-features[s] * u[i], features[i] * u[i]);
                    }
                }
            }
            layers.pullback_into(
                entry,
                [features, if len == n { u.as_ref() } else { along }],
                Backprop { memo, work, sink },
                bar,
            );
            let bar = E::numbers(bar);
            for i in 0..n {
                if const { !W::PLAIN } && has_bit(angles, i) {
                    // The second term is the curvature of the circle (cos x, sin x).
                    let s = sine(n, angles, i);
                    let (cos, sin) = (features[i], features[s]);
                    out[i] += bar[s] * cos - bar[i] * sin - u[i] * (g[i] * cos + g[s] * sin);
                } else {
                    out[i] += bar[i];
                }
            }
        })
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        visit(self.0.numbers());
    }
}
