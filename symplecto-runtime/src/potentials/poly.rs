//! `poly`: V = P(y) = Σₖ aₖ yᵏ for k = 1 … D, with y = w·x + c. Each aₖ is affine in the given parameters.

use super::{At, Back, Potential};
use crate::engine::Engine;
use crate::layout::{Group, Role, Tensor, Weights, has_bit};
use crate::maths::{Lane, Real};

/// A polynomial of degree `D` in one combination of the inputs. Angles are left out.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Poly<
    T,
    const N: usize,
    const D: usize,
    const G: usize = 0,
    const ANGLES: u128 = 0,
    const GIVEN: u32 = 0,
> {
    w: [T; N],
    c: T,
    a: [T; D],
    given_a: [[T; D]; G],
}

impl<T, const N: usize, const D: usize, const G: usize, const ANGLES: u128, const GIVEN: u32> Weights
    for Poly<T, N, D, G, ANGLES, GIVEN>
{
    const GROUP: &'static Group<'static> = &Group::of(&[
        Tensor { name: "combination", shape: &[N], role: Role::Combination },
        Tensor { name: "offset", shape: &[], role: Role::Offset },
        Tensor { name: "coefficients", shape: &[D], role: Role::Coefficients },
        Tensor { name: "given_coefficients", shape: &[G, D], role: Role::GivenCoefficients },
    ]);
    const ANGLES: u128 = ANGLES;
    const GIVEN: u32 = GIVEN;
}

impl<T: Real, const N: usize, const D: usize, const G: usize, const ANGLES: u128, const GIVEN: u32>
    Poly<T, N, D, G, ANGLES, GIVEN>
{
    /// w·x + `start`.
    #[inline(always)]
    fn combine<L: Lane<Real = T>>(&self, x: &[L; N], start: T) -> L {
        let mut y = x[0].splat(start);
        for i in 0..N {
            if !has_bit(ANGLES, i) {
                y = y.splat(self.w[i]).mul_add(x[i], y);
            }
        }
        y
    }

    /// The derivative of P of order `ORDER`, by Horner's rule.
    #[inline(always)]
    fn derivative<E: Engine<Real = T>, const ORDER: usize>(&self, at: At<E, N>, y: E::Number) -> E::Number {
        let given = at.given::<G>(GIVEN);
        let mut sum = at.e.zero();
        for n in 0..(D + 1).saturating_sub(ORDER.max(1)) {
            let k = D - n;
            let falling = T::of([1, k, k * (k - 1)][ORDER] as f64);
            let mut a = y.splat(self.a[k - 1] * falling);
            for g in 0..G {
                a = y.splat(self.given_a[g][k - 1] * falling).mul_add(given[g], a);
            }
            sum = if n == 0 { a } else { sum.mul_add(y, a) };
        }
        if ORDER == 0 { sum * y } else { sum }
    }
}

impl<T: Real, const N: usize, const D: usize, const G: usize, const ANGLES: u128, const GIVEN: u32>
    Potential<T, N> for &Poly<T, N, D, G, ANGLES, GIVEN>
{
    fn value<E: Engine<Real = T>>(self, at: At<E, N>, _: &mut [E::Unit]) -> E::Number {
        self.derivative::<E, 0>(at, self.combine(at.x, self.c))
    }

    /// ∇V = P′(y) w.
    #[inline(always)]
    fn gradient<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        factor: E::Number,
        out: &mut [E::Number; N],
        _: &mut [E::Unit],
    ) {
        let slope = self.derivative::<E, 1>(at, self.combine(at.x, self.c));
        for i in 0..N {
            if !has_bit(ANGLES, i) {
                out[i] = (factor * at.e.splat(self.w[i])).mul_add(slope, out[i]);
            }
        }
    }

    /// u·∇V = P′(y) t, with t = w·u.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        u: &[E::Number; N],
        out: &mut [E::Number; N],
        back: Back<E>,
    ) {
        let (y, t) = (self.combine(at.x, self.c), self.combine(u, -T::zero()));
        let (slope, dy) = (self.derivative::<E, 1>(at, y), t * self.derivative::<E, 2>(at, y));
        for i in 0..N {
            if !has_bit(ANGLES, i) {
                out[i] = at.e.splat(self.w[i]).mul_add(dy, out[i]);
                back.sink.add(&self.w[i], dy, at.x[i]);
                back.sink.add(&self.w[i], slope, u[i]);
            }
        }
        back.sink.add(&self.c, dy, y.constant(1.0));
        let (given, mut power) = (at.given::<G>(GIVEN), t);
        for k in 0..D {
            let order = y.splat(T::of((k + 1) as f64));
            back.sink.add(&self.a[k], order, power);
            for g in 0..G {
                back.sink.add(&self.given_a[g][k], order * given[g], power);
            }
            power = power * y;
        }
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        visit(&self.w);
    }
}
