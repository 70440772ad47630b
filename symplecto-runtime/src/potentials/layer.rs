//! The layers of a dense potential.
//!
//! A layer maps x to h = σ(a), with a = Wx + b, and hands h to the layers after it. They return
//! g = ∂V/∂h, and the layer returns ∂V/∂x = Wᵀδ, with δ = g σ′.
//!
//! The pullback differentiates V̇ = ẋ · ∂V/∂x. It hands on the tangent ḣ = σ′ ȧ, with ȧ = Wẋ, and gets
//! back h̄ = ∂V̇/∂h. Then ā = σ′ h̄ + g σ″ ȧ, and
//!
//! x̄ = Wᵀā,  W̄ = δ ẋᵀ + ā xᵀ,  b̄ = ā.

use super::Backprop;
use crate::dim::Len;
use crate::engine::{Engine, Matrix};
use crate::maths::{AnyActivation, Lane};

/// What a list of layers is applied with: their activation, the number of inputs, and the weights from theirs on.
#[derive(Clone, Copy)]
pub struct Entry<'a, E: Engine, A, I> {
    pub(crate) e: E,
    pub(crate) activation: A,
    pub(crate) inputs: I,
    pub(crate) weights: &'a [E::Real],
}

/// The widths of a list of layers.
pub trait Layers: Copy {
    /// Whether there is only the last layer, with weights w. Then g = w, h̄ = 0 and w̄ = ḣ.
    fn is_linear(self) -> bool;

    /// V(x), after `gradient` has filled the memo.
    fn value<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        x: &[E::Number],
        memo: &[E::Unit],
    ) -> E::Number;

    /// Hands each unit of ∂V/∂x to `finish`.
    fn gradient<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        x: &[E::Number],
        memo: &mut [E::Unit],
        finish: impl FnMut(usize, E::Unit),
    );

    /// Takes x and ẋ, and hands each unit of x̄ to `finish`. The last layer has nothing to hand over.
    fn pullback<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        x: [&[E::Number]; 2],
        back: Backprop<E>,
        finish: impl FnMut(usize, E::Unit),
    );

    /// Writes ∂V/∂x to `out`.
    #[inline(always)]
    fn gradient_into<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        x: &[E::Number],
        memo: &mut [E::Unit],
        out: &mut [E::Unit],
    ) {
        self.gradient(
            entry,
            x,
            memo,
            #[inline(always)]
            |k, unit| out[k] = unit,
        );
    }

    /// Writes x̄ to `out`.
    #[inline(always)]
    fn pullback_into<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        x: [&[E::Number]; 2],
        back: Backprop<E>,
        out: &mut [E::Unit],
    ) {
        self.pullback(
            entry,
            x,
            back,
            #[inline(always)]
            |k, unit| out[k] = unit,
        );
    }
}

/// The last layer, V = w · h. A bias would have no effect.
#[derive(Clone, Copy)]
pub struct Linear;

impl Layers for Linear {
    #[inline(always)]
    fn is_linear(self) -> bool {
        true
    }

    fn value<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        h: &[E::Number],
        _: &[E::Unit],
    ) -> E::Number {
        (0..entry.inputs.get())
            .fold(entry.e.zero(), |sum, i| entry.e.splat(entry.weights[i]).mul_add(h[i], sum))
    }

    #[inline(always)]
    fn gradient<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        _: &[E::Number],
        _: &mut [E::Unit],
        mut finish: impl FnMut(usize, E::Unit),
    ) {
        for k in 0..entry.inputs.units(E::SPAN) {
            finish(k, entry.e.unit(entry.weights, entry.inputs, k));
        }
    }

    #[inline(always)]
    fn pullback<E: Engine, A: AnyActivation, I: Len>(
        self,
        _: Entry<E, A, I>,
        _: [&[E::Number]; 2],
        _: Backprop<E>,
        _: impl FnMut(usize, E::Unit),
    ) {
    }
}

/// How many arrays a layer keeps: h and δ, and σ′ and g unless these follow from the value.
#[inline(always)]
pub const fn arrays(follows_from_value: bool) -> usize {
    if follows_from_value { 2 } else { 4 }
}

#[inline(always)]
fn with_signature<A, U, F: FnMut(A, usize, U) -> U>(closure: F) -> F {
    closure
}

/// Unoptimised, a product for a width that is not fixed takes hundreds of kilobytes of stack. In a function of its own
/// it gives them back before the next layer, which is a call.
#[cfg(debug_assertions)]
macro_rules! apart {
    ($e:ident, $len:ty, $body:expr) => {
        if const { <$len>::FIXED.is_none() } { crate::engine::outline!($e, $body) } else { $body }
    };
}
#[cfg(not(debug_assertions))]
macro_rules! apart {
    ($e:ident, $len:ty, $body:expr) => {
        $body
    };
}

/// A layer of `O` neurons, and the layers after it.
#[derive(Clone, Copy)]
pub struct Hidden<O, Next>(pub O, pub Next);

impl<'a, E: Engine, A: AnyActivation, I: Len> Entry<'a, E, A, I> {
    /// The matrix and the bias of a layer of `outputs` neurons, and the entry to the next layer.
    #[inline(always)]
    #[expect(clippy::type_complexity, reason = "callers take it apart at once")]
    fn split<O: Len>(self, outputs: O) -> (Matrix<'a, E::Real, I, O>, &'a [E::Real], Entry<'a, E, A, O>) {
        let Self { e, activation, inputs, weights } = self;
        let bias = &weights[inputs.get() * outputs.get()..];
        let next = Entry { e, activation, inputs: outputs, weights: &bias[outputs.get()..] };
        (Matrix { numbers: weights, inputs, outputs }, bias, next)
    }
}

impl<O: Len, Next: Layers> Layers for Hidden<O, Next> {
    #[inline(always)]
    fn is_linear(self) -> bool {
        false
    }

    #[inline(always)]
    fn value<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        _: &[E::Number],
        memo: &[E::Unit],
    ) -> E::Number {
        let own = arrays(entry.activation.follows_from_value()) * self.0.units(E::SPAN);
        self.1.value(entry.split(self.0).2, E::numbers(memo), &memo[own..])
    }

    #[inline(always)]
    fn gradient<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        x: &[E::Number],
        memo: &mut [E::Unit],
        finish: impl FnMut(usize, E::Unit),
    ) {
        let (Entry { e, activation, .. }, (matrix, bias, next)) = (entry, entry.split(self.0));
        let n = self.0.units(E::SPAN);
        let (h, memo) = memo.split_at_mut(n);
        let (delta, memo) = memo.split_at_mut(n);
        let kept = if activation.follows_from_value() { 0 } else { n };
        let (slopes, memo) = memo.split_at_mut(kept);
        let (gs, memo) = memo.split_at_mut(kept);

        apart!(
            e,
            O,
            e.multiply(
                matrix,
                Some(bias),
                x,
                #[inline(always)]
                |k, a| h[k] = a,
            )
        );
        apart!(e, O, activation.activate(h, slopes));
        self.1.gradient(
            next,
            E::numbers(h),
            memo,
            #[inline(always)]
            |k, g| {
                if activation.follows_from_value() {
                    delta[k] = g * activation.slope(h[k], h[k]);
                } else {
                    (delta[k], gs[k]) = (g * slopes[k], g);
                }
            },
        );
        apart!(e, O, e.multiply_transposed(matrix, delta, finish));
    }

    #[inline(always)]
    fn pullback<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        [x, dx]: [&[E::Number]; 2],
        back: Backprop<E>,
        finish: impl FnMut(usize, E::Unit),
    ) {
        let (Entry { e, activation, .. }, (matrix, bias, next)) = (entry, entry.split(self.0));
        let (outputs, n) = (self.0.get(), self.0.units(E::SPAN));
        let Backprop { memo, work, sink } = back;
        let (own, memo) = memo.split_at(arrays(activation.follows_from_value()) * n);
        let (h, delta) = (&own[..n], &own[n..][..n]);
        // Where σ′ and g were not kept, the activation ignores what stands in for them.
        let kept = &own[own.len() - 2 * n..];
        let (slopes, gs) = (&kept[..n], &kept[n..][..n]);
        let (a_bar, work) = work.split_at_mut(n);
        let (dh, work) = work.split_at_mut(n);

        let mut last = if self.1.is_linear() { sink.cells(&next.weights[..outputs]) } else { None };
        // Takes a unit of ȧ, and gives the first term of ā.
        let mut bent = with_signature(
            #[inline(always)]
            |activation: A, k, da| {
                let slope = activation.slope(h[k], slopes[k]);
                let a_bar = activation.bend(h[k], slope, gs[k], delta[k]) * da;
                if !self.1.is_linear() {
                    dh[k] = slope * da;
                } else if let Some(cells) = &mut last {
                    e.add_unit(cells, self.0, k, slope * da);
                }
                a_bar
            },
        );
        if const { O::FIXED.is_some() } {
            apart!(
                e,
                O,
                e.multiply(
                    matrix,
                    None,
                    dx,
                    #[inline(always)]
                    |k, da| a_bar[k] = bent(activation, k, da),
                )
            );
        } else {
            // With its choices made at run time, that is too much code to keep the sums in registers.
            apart!(
                e,
                O,
                e.multiply(
                    matrix,
                    None,
                    dx,
                    #[inline(always)]
                    |k, da| a_bar[k] = da,
                )
            );
            apart!(
                e,
                O,
                activation.as_constant(
                    #[inline(always)]
                    |activation| {
                        for k in 0..n {
                            a_bar[k] = bent(activation, k, a_bar[k]);
                        }
                    },
                )
            );
        }
        self.1.pullback(
            next,
            [E::numbers(h), E::numbers(dh)],
            Backprop { memo, work, sink },
            #[inline(always)]
            |k, h_bar| {
                a_bar[k] = activation.slope(h[k], slopes[k]).mul_add(h_bar, a_bar[k]);
            },
        );
        if let Some(cells) = sink.cells(&bias[..outputs]) {
            for k in 0..n {
                e.add_unit(cells, self.0, k, a_bar[k]);
            }
        }
        apart!(e, O, sink.add_outer(e, matrix, [(dx, delta), (x, a_bar)]));
        apart!(e, O, e.multiply_transposed(matrix, a_bar, finish));
    }
}
