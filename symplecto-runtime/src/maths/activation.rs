//! The activations of a dense potential, with their first two derivatives.

use super::{Lane, Pair};

/// A function σ that a neuron applies to its input a.
pub trait Activation: Copy + Default + Send + Sync + 'static {
    /// Whether σ′ and gσ″ follow from σ and δ = gσ′. If so, a layer need not keep σ′ and g.
    const FROM_VALUE: bool;
    /// σ(a) and σ′(a).
    fn evaluate<L: Lane>(a: L) -> (L, L);
    /// σ′ again, from what was kept.
    #[inline(always)]
    fn slope<L: Lane>(_value: L, kept: L) -> L {
        kept
    }
    /// gσ″.
    fn bend<L: Lane>(value: L, slope: L, g: L, delta: L) -> L;
}

/// tanh a, with a relative error under 4ε.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tanh;

impl Activation for Tanh {
    const FROM_VALUE: bool = true;
    #[inline(always)]
    fn evaluate<L: Lane>(a: L) -> (L, L) {
        let value = a.tanh();
        (value, <Self as Activation>::slope(value, value))
    }
    #[inline(always)]
    fn slope<L: Lane>(value: L, _: L) -> L {
        value.mul_add(-value, value.constant(1.0))
    }
    #[inline(always)]
    fn bend<L: Lane>(value: L, _: L, _: L, delta: L) -> L {
        -(value + value) * delta
    }
}

/// 1/(1 + e⁻ᵃ) = ½ + ½ tanh(a/2), with an absolute error under 2ε.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sigmoid;

impl Activation for Sigmoid {
    const FROM_VALUE: bool = true;
    #[inline(always)]
    fn evaluate<L: Lane>(a: L) -> (L, L) {
        let half = a.constant(0.5);
        let value = (a * half).tanh().mul_add(half, half);
        (value, <Self as Activation>::slope(value, value))
    }
    #[inline(always)]
    fn slope<L: Lane>(value: L, _: L) -> L {
        value.mul_add(-value, value)
    }
    #[inline(always)]
    fn bend<L: Lane>(value: L, _: L, _: L, delta: L) -> L {
        (value + value).mul_add(-delta, delta)
    }
}

/// ln(1 + eᵃ), with an error under 3ε of its value or of 1, whichever is larger.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Softplus;

impl Activation for Softplus {
    const FROM_VALUE: bool = false;
    #[inline(always)]
    fn evaluate<L: Lane>(a: L) -> (L, L) {
        a.softplus()
    }
    #[inline(always)]
    fn bend<L: Lane>(_: L, slope: L, _: L, delta: L) -> L {
        slope.mul_add(-delta, delta)
    }
}

/// sin a, with the error of [`Lane::sin_cos`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sin;

impl Activation for Sin {
    const FROM_VALUE: bool = false;
    #[inline(always)]
    fn evaluate<L: Lane>(a: L) -> (L, L) {
        a.sin_cos()
    }
    #[inline(always)]
    fn bend<L: Lane>(value: L, _: L, g: L, _: L) -> L {
        -value * g
    }
}

/// An [`Activation`], or one that is chosen at run time.
pub trait AnyActivation: Copy {
    /// See [`Activation::FROM_VALUE`].
    fn follows_from_value(self) -> bool;
    /// Replaces each a in `h` by σ(a), and keeps σ′(a) in `slopes` unless it follows from that.
    fn activate<L: Lane>(self, h: &mut [L], slopes: &mut [L]);
    /// Runs `work` on itself as a constant, so that a loop in there makes no choice.
    #[inline(always)]
    fn as_constant(self, mut work: impl FnMut(Self)) {
        work(self);
    }
    /// See [`Activation::slope`].
    fn slope<L: Lane>(self, value: L, kept: L) -> L;
    /// See [`Activation::bend`].
    fn bend<L: Lane>(self, value: L, slope: L, g: L, delta: L) -> L;
}

impl<A: Activation> AnyActivation for A {
    #[inline(always)]
    fn follows_from_value(self) -> bool {
        A::FROM_VALUE
    }
    #[inline(always)]
    fn activate<L: Lane>(self, h: &mut [L], slopes: &mut [L]) {
        // Two units at a time hide the latency of the activation.
        let pairs = if L::PAIRS { h.len() / 2 } else { 0 };
        for pair in 0..pairs {
            let (k, l) = (2 * pair, 2 * pair + 1);
            let (value, slope) = A::evaluate(Pair(h[k], h[l]));
            Pair(h[k], h[l]) = value;
            if !A::FROM_VALUE {
                Pair(slopes[k], slopes[l]) = slope;
            }
        }
        for k in 2 * pairs..h.len() {
            let (value, slope) = A::evaluate(h[k]);
            h[k] = value;
            if !A::FROM_VALUE {
                slopes[k] = slope;
            }
        }
    }
    #[inline(always)]
    fn slope<L: Lane>(self, value: L, kept: L) -> L {
        <A as Activation>::slope(value, kept)
    }
    #[inline(always)]
    fn bend<L: Lane>(self, value: L, slope: L, g: L, delta: L) -> L {
        <A as Activation>::bend(value, slope, g, delta)
    }
}
