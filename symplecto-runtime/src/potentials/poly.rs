//! `poly`: V = P(y) = Σₖ aₖ yᵏ for k = 1 … D, with y = w·x + c. Each aₖ is affine in the given parameters.

use super::{At, Backprop, Numbers, Potential};
use crate::dim::{Const, Dim, Len};
use crate::engine::Engine;
use crate::flat::flat;
use crate::layout::{FieldRef, Group, Role, Tensor, Weights, has_bit};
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

flat!([const N: usize, const D: usize, const G: usize, const ANGLES: u128, const GIVEN: u32] Poly<T, N, D, G, ANGLES, GIVEN>);

impl<T, const N: usize, const D: usize, const G: usize, const ANGLES: u128, const GIVEN: u32>
    Poly<T, N, D, G, ANGLES, GIVEN>
{
    /// The potential that has these weights.
    #[inline(always)]
    pub fn kernel(&self) -> PolyKernel<&Self, Const<D>> {
        PolyKernel(self, Const)
    }
}

/// The polynomial with the weights of a [`Poly`], and its degree.
#[derive(Clone, Copy)]
pub struct PolyKernel<W, D>(pub W, pub D);

impl<W, D: Len> PolyKernel<W, D> {
    /// The coefficients a on `n` inputs, for `g` = 0, and then their derivatives in each given parameter.
    #[inline(always)]
    fn coefficients<T>(&self, n: usize, g: usize) -> &[T]
    where
        W: FieldRef<T>,
    {
        &self.0.numbers()[n + 1 + g * self.1.get()..][..self.1.get()]
    }

    /// w·`x` + `start`.
    #[inline(always)]
    fn combine<E: Engine, N: Dim>(&self, at: At<E, N>, x: &Numbers<E, N>, start: E::Real) -> E::Number
    where
        W: FieldRef<E::Real>,
    {
        let mut y = at.e.splat(start);
        for i in 0..at.n.get() {
            if !has_bit(self.0.angles(), i) {
                y = y.splat(self.0.numbers()[i]).mul_add(x[i], y);
            }
        }
        y
    }

    /// y = w·x + c.
    #[inline(always)]
    fn argument<E: Engine, N: Dim>(&self, at: At<E, N>) -> E::Number
    where
        W: FieldRef<E::Real>,
    {
        self.combine(at, at.x, self.0.numbers()[at.n.get()])
    }

    /// The coefficient of yᵏ in P, times the factor that `ORDER` derivatives bring down.
    #[inline(always)]
    fn coefficient<E: Engine, N: Dim, const ORDER: usize>(&self, at: At<E, N>, k: usize) -> E::Number
    where
        W: FieldRef<E::Real>,
    {
        let (n, falling) = (at.n.get(), E::Real::of(f64::from([1, k, k * (k - 1)][ORDER] as i32)));
        let mut a = at.e.splat(self.coefficients(n, 0)[k - 1] * falling);
        for g in 0..self.0.given().count_ones() as usize {
            a = a.splat(self.coefficients(n, 1 + g)[k - 1] * falling).mul_add(at.given(self.0.given(), g), a);
        }
        a
    }

    /// The derivative of P of order `ORDER`, by Horner's rule.
    #[inline(always)]
    fn derivative<E: Engine, N: Dim, const ORDER: usize>(&self, at: At<E, N>, y: E::Number) -> E::Number
    where
        W: FieldRef<E::Real>,
    {
        let degree = self.1.get();
        if degree < ORDER.max(1) {
            return at.e.zero();
        }
        let mut sum = self.coefficient::<E, N, ORDER>(at, degree);
        for lower in 1..degree + 1 - ORDER.max(1) {
            sum = sum.mul_add(y, self.coefficient::<E, N, ORDER>(at, degree - lower));
        }
        if ORDER == 0 { sum * y } else { sum }
    }

    /// The w and the c of a polynomial of one input.
    #[inline(always)]
    pub(crate) fn line<E: Engine>(&self, e: E) -> (E::Number, E::Number)
    where
        W: FieldRef<E::Real>,
    {
        (e.splat(self.0.numbers()[0]), e.splat(self.0.numbers()[1]))
    }

    /// Its P′(y), where `at` holds y itself. Horner's rule in y⁴, on groups of four terms, has few steps in a row.
    #[inline(always)]
    pub(crate) fn slope_by_fours<E: Engine>(&self, at: At<E, Const<1>>) -> E::Number
    where
        W: FieldRef<E::Real>,
    {
        let (square, mut lower) = (at.x[0] * at.x[0], (self.1.get() - 1) / 4 * 4);
        let mut sum = self.terms(at, lower, self.1.get() - lower);
        while lower > 0 {
            lower -= 4;
            sum = sum.mul_add(square * square, self.terms(at, lower, 4));
        }
        sum
    }

    /// From one to four terms of P′(y) / y^`lower`, from the lowest on.
    #[inline(always)]
    fn terms<E: Engine>(&self, at: At<E, Const<1>>, lower: usize, count: usize) -> E::Number
    where
        W: FieldRef<E::Real>,
    {
        let (y, mut sum) = (at.x[0], self.coefficient::<E, _, 1>(at, lower + 1));
        if count > 1 {
            sum = self.coefficient::<E, _, 1>(at, lower + 2).mul_add(y, sum);
        }
        if count > 2 {
            let mut upper = self.coefficient::<E, _, 1>(at, lower + 3);
            if count > 3 {
                upper = self.coefficient::<E, _, 1>(at, lower + 4).mul_add(y, upper);
            }
            sum = upper.mul_add(y * y, sum);
        }
        sum
    }
}

impl<T: Real, N: Dim, W: FieldRef<T>, D: Len> Potential<T, N> for PolyKernel<W, D> {
    fn value<E: Engine<Real = T>>(self, at: At<E, N>, _: &mut [E::Unit]) -> E::Number {
        self.derivative::<E, N, 0>(at, self.argument(at))
    }

    /// ∇V = P′(y) w.
    #[inline(always)]
    fn gradient<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        factor: E::Number,
        out: &mut Numbers<E, N>,
        _: &mut [E::Unit],
    ) {
        let slope = self.derivative::<E, N, 1>(at, self.argument(at));
        for i in 0..at.n.get() {
            if !has_bit(self.0.angles(), i) {
                out[i] = (factor * at.e.splat(self.0.numbers()[i])).mul_add(slope, out[i]);
            }
        }
    }

    /// u·∇V = P′(y) t, with t = w·u.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        u: &Numbers<E, N>,
        out: &mut Numbers<E, N>,
        back: Backprop<E>,
    ) {
        let (n, degree, given) = (at.n.get(), self.1.get(), self.0.given().count_ones() as usize);
        let (y, t) = (self.argument(at), self.combine(at, u, -T::zero()));
        let (slope, dy) = (self.derivative::<E, N, 1>(at, y), t * self.derivative::<E, N, 2>(at, y));
        for i in 0..n {
            if !has_bit(self.0.angles(), i) {
                out[i] = at.e.splat(self.0.numbers()[i]).mul_add(dy, out[i]);
            }
        }
        let Some(cells) = back.sink.cells(&self.0.numbers()[..n + 1 + (1 + given) * degree]) else { return };
        for i in 0..n {
            if !has_bit(self.0.angles(), i) {
                E::add_product(&mut cells[i], dy, at.x[i]);
                E::add_product(&mut cells[i], slope, u[i]);
            }
        }
        E::add_product(&mut cells[n], dy, y.constant(1.0));
        let mut power = t;
        for k in 0..degree {
            let order = y.constant(f64::from(k as i32 + 1));
            E::add_product(&mut cells[n + 1 + k], order, power);
            for g in 0..given {
                E::add_product(
                    &mut cells[n + 1 + (1 + g) * degree + k],
                    order * at.given(self.0.given(), g),
                    power,
                );
            }
            power = power * y;
        }
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        visit(self.0.numbers());
    }
}
