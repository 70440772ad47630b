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
use crate::engine::{Engine, Matrix};
use crate::flat;
use crate::layout::Room;
use crate::layout::{Group, Role, Tensor};
use crate::maths::{Activation, Lane, Pair, Real};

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
    const GROUP: &'static Group<'static>;
    /// One array for each of its layers.
    const ROOM: Room;

    /// V(h), after `gradient` has filled the memo.
    fn value<E: Engine<Real = T>, A: Activation>(&self, e: E, h: &[E::Number], memo: &[E::Unit])
    -> E::Number;

    /// Hands each unit of g to `finish`.
    fn gradient<E: Engine<Real = T>, A: Activation>(
        &self,
        e: E,
        h: &[E::Number],
        memo: &mut [E::Unit],
        finish: impl FnMut(usize, E::Unit),
    );

    /// Takes h and ḣ, and hands each unit of h̄ to `finish`. A linear tail has nothing to hand over.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>, A: Activation>(
        &self,
        _: E,
        _: [&[E::Number]; 2],
        _: Back<E>,
        _finish: impl FnMut(usize, E::Unit),
    ) {
    }

    /// Its weights w, if it is linear. Then g = w, h̄ = 0 and w̄ = ḣ.
    #[inline(always)]
    fn linear(&self) -> Option<&[T; I]> {
        None
    }
}

impl<T: Real, const I: usize> Tail<T, I> for Output<T, I> {
    const GROUP: &'static Group<'static> = &Group {
        tensors: &[Tensor { name: "weight", shape: &[1, I], role: Role::Output }],
        is_layer: true,
        next: None,
    };
    const ROOM: Room = Room::NONE;

    fn value<E: Engine<Real = T>, A: Activation>(&self, e: E, h: &[E::Number], _: &[E::Unit]) -> E::Number {
        (0..I).fold(e.zero(), |sum, i| e.splat(self.weight[i]).mul_add(h[i], sum))
    }

    #[inline(always)]
    fn gradient<E: Engine<Real = T>, A: Activation>(
        &self,
        e: E,
        _: &[E::Number],
        _: &mut [E::Unit],
        mut finish: impl FnMut(usize, E::Unit),
    ) {
        for k in 0..I.div_ceil(E::SPAN) {
            finish(k, e.unit(&self.weight, k));
        }
    }

    #[inline(always)]
    fn linear(&self) -> Option<&[T; I]> {
        Some(&self.weight)
    }
}

/// How many arrays a layer keeps: h and δ, and σ′ and g unless these follow.
pub(super) const fn arrays<A: Activation>() -> usize {
    if A::FROM_VALUE { 2 } else { 4 }
}

impl<T: Real, const I: usize, const X: usize, const O: usize, Next: Tail<T, O>> Layer<T, I, X, O, Next> {
    const BIAS: Tensor<'static> = Tensor { name: "bias", shape: &[O], role: Role::Bias };
    pub(super) const AS_FIRST: &'static Group<'static> = &Group {
        tensors: &[Tensor { name: "weight", shape: &[O, I + X], role: Role::Input }, Self::BIAS],
        is_layer: true,
        next: Some(Next::GROUP),
    };
}

impl<T: Real, const I: usize, const X: usize, const O: usize, Next: Tail<T, O>> Tail<T, I>
    for Layer<T, I, X, O, Next>
{
    const GROUP: &'static Group<'static> = &Group {
        tensors: &[Tensor { name: "weight", shape: &[O, I + X], role: Role::Hidden }, Self::BIAS],
        ..*Self::AS_FIRST
    };
    const ROOM: Room = Next::ROOM.plus(Room::arrays(1, O));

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
        memo: &mut [E::Unit],
        finish: impl FnMut(usize, E::Unit),
    ) {
        let n = O.div_ceil(E::SPAN);
        let (own, memo) = memo.split_at_mut(arrays::<A>() * n);
        let (h, own) = own.split_at_mut(n);
        let (delta, own) = own.split_at_mut(n);
        let (slopes, gs) = own.split_at_mut(own.len() / 2);

        e.multiply(
            &self.weight,
            Some(&self.bias),
            x,
            #[inline(always)]
            |k, a| h[k] = a,
        );
        // Two units at a time hide the latency of the activation. An odd last one is paired with itself.
        for pair in 0..n.div_ceil(2) {
            let (k, l) = (2 * pair, (2 * pair + 1).min(n - 1));
            let (value, slope) = A::evaluate(Pair(h[k], h[l]));
            Pair(h[k], h[l]) = value;
            if !A::FROM_VALUE {
                Pair(slopes[k], slopes[l]) = slope;
            }
        }
        self.next.gradient::<E, A>(
            e,
            E::numbers(h),
            memo,
            #[inline(always)]
            |k, g| {
                if A::FROM_VALUE {
                    delta[k] = g * A::slope(h[k], h[k]);
                } else {
                    (delta[k], gs[k]) = (g * slopes[k], g);
                }
            },
        );
        e.multiply_transposed(&self.weight, delta, finish);
    }

    #[inline(always)]
    fn pullback<E: Engine<Real = T>, A: Activation>(
        &self,
        e: E,
        [x, dx]: [&[E::Number]; 2],
        back: Back<E>,
        finish: impl FnMut(usize, E::Unit),
    ) {
        let n = O.div_ceil(E::SPAN);
        let Back { memo, work, sink } = back;
        let (own, memo) = memo.split_at(arrays::<A>() * n);
        let (h, delta) = (&own[..n], &own[n..2 * n]);
        // Where σ′ and g were not kept, the activation ignores what stands in for them.
        let (slopes, gs) = if A::FROM_VALUE { (h, delta) } else { own[2 * n..].split_at(n) };
        let (a_bar, work) = work.split_at_mut(n);
        let (dh, work) = work.split_at_mut(n);

        let mut last = self.next.linear().and_then(|w| sink.cells(w));
        e.multiply(
            &self.weight,
            None,
            dx,
            #[inline(always)]
            |k, da| {
                let slope = A::slope(h[k], slopes[k]);
                a_bar[k] = A::bend(h[k], slope, gs[k], delta[k]) * da;
                if self.next.linear().is_none() {
                    dh[k] = slope * da;
                } else if let Some(cells) = &mut last {
                    e.add_unit::<O>(cells, k, slope * da);
                }
            },
        );
        self.next.pullback::<E, A>(
            e,
            [E::numbers(h), E::numbers(dh)],
            Back { memo, work, sink },
            #[inline(always)]
            |k, h_bar| {
                a_bar[k] = A::slope(h[k], slopes[k]).mul_add(h_bar, a_bar[k]);
            },
        );
        if let Some(cells) = sink.cells(&self.bias) {
            for k in 0..n {
                e.add_unit::<O>(cells, k, a_bar[k]);
            }
        }
        sink.add_outer(e, &self.weight, [(dx, delta), (x, a_bar)]);
        e.multiply_transposed(&self.weight, a_bar, finish);
    }
}

/// The first weights of a list of layers, which stand for all of it.
pub(super) fn first_weights<T: Real, const I: usize, const X: usize, const O: usize, Next>(
    layer: &Layer<T, I, X, O, Next>,
) -> &[T] {
    flat::numbers(&layer.weight)
}
