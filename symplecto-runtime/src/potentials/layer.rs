//! The layers of a dense potential, as a list of types.
//!
//! A layer maps x to h = σ(a), with a = Wx + b, and hands h to the layers after it. They return
//! g = ∂V/∂h, and the layer returns ∂V/∂x = Wᵀδ, with δ = g σ′.
//!
//! The pullback differentiates V̇ = ẋ · ∂V/∂x. It hands on the tangent ḣ = σ′ ȧ, with ȧ = Wẋ, and gets
//! back h̄ = ∂V̇/∂h. Then ā = σ′ h̄ + g σ″ ȧ, and
//!
//! x̄ = Wᵀā,  W̄ = δ ẋᵀ + ā xᵀ,  b̄ = ā.

use super::Back;
use crate::engine::{Engine, Matrix, Room};
use crate::flat;
use crate::layout::{Group, Role, Tensor};
use crate::maths::{Activation, Lane, Real};

/// `O` neurons on `I` + `X` inputs, and the layers after them.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Layer<T, const I: usize, const X: usize, const O: usize, Next> {
    weight: Matrix<T, I, X, O>,
    bias: [T; O],
    next: Next,
}

/// The last layer, V = w · h. A bias would have no effect.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Output<T, const I: usize> {
    weight: [T; I],
}

/// What follows a layer of `I` neurons.
pub trait Tail<T: Real, const I: usize> {
    /// Its tensors.
    const GROUP: &'static Group;
    /// One array for each of its layers.
    const ROOM: Room;
    /// Whether it is linear, so that g is its weights and h̄ = 0.
    const LINEAR: bool;

    /// Its weights, if it is linear.
    #[inline(always)]
    fn linear(&self) -> Option<&[T; I]> {
        None
    }
    /// V(h), after `gradient` has filled the memo.
    fn value<E: Engine<Real = T>, A: Activation>(&self, e: E, h: &[E::Number], memo: &[E::Unit])
    -> E::Number;
    /// Writes g, unless it is linear.
    #[inline(always)]
    fn gradient<E: Engine<Real = T>, A: Activation>(
        &self,
        _: E,
        _h: &[E::Number],
        _g: &mut [E::Unit],
        _: &mut [E::Unit],
    ) {
    }
    /// Replaces ḣ by h̄, unless it is linear.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>, A: Activation>(
        &self,
        _: E,
        _h: &[E::Number],
        _dh: &mut [E::Unit],
        _: Back<E>,
    ) {
    }
}

impl<T: Real, const I: usize> Tail<T, I> for Output<T, I> {
    const GROUP: &'static Group = &Group {
        tensors: &[Tensor { name: "weight", shape: &[1, I], role: Role::Output }],
        is_layer: true,
        next: None,
    };
    const ROOM: Room = Room::NONE;
    const LINEAR: bool = true;

    #[inline(always)]
    fn linear(&self) -> Option<&[T; I]> {
        Some(&self.weight)
    }
    #[inline(always)]
    fn value<E: Engine<Real = T>, A: Activation>(&self, e: E, h: &[E::Number], _: &[E::Unit]) -> E::Number {
        (0..I).fold(e.zero(), |sum, i| e.splat(self.weight[i]).mul_add(h[i], sum))
    }
}

/// How many arrays a layer keeps: h and δ, and σ′ and g unless these follow.
pub(super) const fn arrays<A: Activation>() -> usize {
    if A::FROM_VALUE { 2 } else { 4 }
}

impl<T: Real, const I: usize, const X: usize, const O: usize, Next: Tail<T, O>> Layer<T, I, X, O, Next> {
    const BIAS: Tensor = Tensor { name: "bias", shape: &[O], role: Role::Bias };
    pub(super) const AS_FIRST: &'static Group = &Group {
        tensors: &[Tensor { name: "weight", shape: &[O, I + X], role: Role::Input }, Self::BIAS],
        is_layer: true,
        next: Some(Next::GROUP),
    };
}

impl<T: Real, const I: usize, const X: usize, const O: usize, Next: Tail<T, O>> Tail<T, I>
    for Layer<T, I, X, O, Next>
{
    const GROUP: &'static Group = &Group {
        tensors: &[Tensor { name: "weight", shape: &[O, I + X], role: Role::Hidden }, Self::BIAS],
        ..*Self::AS_FIRST
    };
    const ROOM: Room = Next::ROOM.plus(Room::arrays(1, O));
    const LINEAR: bool = false;

    #[inline(always)]
    fn value<E: Engine<Real = T>, A: Activation>(
        &self,
        e: E,
        _: &[E::Number],
        memo: &[E::Unit],
    ) -> E::Number {
        self.next.value::<E, A>(e, E::numbers(memo), &memo[arrays::<A>() * O.div_ceil(E::SPAN)..])
    }

    #[inline(always)]
    fn gradient<E: Engine<Real = T>, A: Activation>(
        &self,
        e: E,
        x: &[E::Number],
        out: &mut [E::Unit],
        memo: &mut [E::Unit],
    ) {
        let n = O.div_ceil(E::SPAN);
        let (own, memo) = memo.split_at_mut(arrays::<A>() * n);
        let (h, own) = own.split_at_mut(n);
        let (delta, own) = own.split_at_mut(n);
        let (slopes, gs) = own.split_at_mut(own.len() / 2);

        e.multiply(&self.weight, Some(&self.bias), x, h);
        for k in 0..n {
            let (value, slope) = A::evaluate(h[k]);
            h[k] = value;
            if !A::FROM_VALUE {
                slopes[k] = slope;
            }
            if let Some(w) = self.next.linear() {
                delta[k] = e.unit(w, k) * slope;
            }
        }
        if !Next::LINEAR {
            self.next.gradient::<E, A>(e, E::numbers(h), if A::FROM_VALUE { delta } else { gs }, memo);
            for k in 0..n {
                delta[k] = if A::FROM_VALUE { delta[k] * A::slope(h[k], h[k]) } else { gs[k] * slopes[k] };
            }
        }
        e.multiply_transposed(&self.weight, delta, out);
    }

    #[inline(always)]
    fn pullback<E: Engine<Real = T>, A: Activation>(
        &self,
        e: E,
        x: &[E::Number],
        dx: &mut [E::Unit],
        back: Back<E>,
    ) {
        let n = O.div_ceil(E::SPAN);
        let Back { memo, work, sink } = back;
        let (own, memo) = memo.split_at(arrays::<A>() * n);
        let (h, delta) = (&own[..n], &own[n..2 * n]);
        // Where σ′ and g were not kept, the activation ignores what stands in for them.
        let (slopes, gs) = if A::FROM_VALUE { (h, delta) } else { own[2 * n..].split_at(n) };
        let (da, work) = work.split_at_mut(n);
        let (dh, work) = work.split_at_mut(n);

        e.multiply(&self.weight, None, E::numbers(dx), da);
        if let Some(w) = self.next.linear() {
            let mut cells = sink.cells(w);
            for k in 0..n {
                let slope = A::slope(h[k], slopes[k]);
                if let Some(cells) = &mut cells {
                    e.add_unit::<O>(cells, k, slope * da[k]);
                }
                da[k] = A::bend(h[k], slope, e.unit(w, k), delta[k]) * da[k];
            }
        }
        if !Next::LINEAR {
            for k in 0..n {
                dh[k] = A::slope(h[k], slopes[k]) * da[k];
            }
            self.next.pullback::<E, A>(e, E::numbers(h), dh, Back { memo, work, sink });
            for k in 0..n {
                let slope = A::slope(h[k], slopes[k]);
                da[k] = A::bend(h[k], slope, gs[k], delta[k]).mul_add(da[k], slope * dh[k]);
            }
        }
        if let Some(cells) = sink.cells(&self.bias) {
            for k in 0..n {
                e.add_unit::<O>(cells, k, da[k]);
            }
        }
        sink.add_outer(e, &self.weight, [(E::numbers(dx), delta), (x, da)]);
        e.multiply_transposed(&self.weight, da, dx);
    }
}

/// The first weights of a list of layers, which stand for all of it.
pub(super) fn first_weights<T: Real, const I: usize, const X: usize, const O: usize, Next>(
    layer: &Layer<T, I, X, O, Next>,
) -> &[T] {
    flat::numbers(&layer.weight)
}
