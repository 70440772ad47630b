//! `quad`: V = ½ xᵀSx + c·x, where S and c are affine in the given parameters.

use super::{At, Backprop, Numbers, Potential, kernel};
use crate::dim::Dim;
use crate::engine::Engine;
use crate::flat::flat;
use crate::layout::{FieldRef, Group, Role, Tensor, Weights, has_bit};
use crate::maths::{Lane, Real};

/// S is the symmetric part of `matrix`, since N(N + 1)/2 cannot be written in a type. Angles are left out.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Quad<T, const N: usize, const G: usize = 0, const ANGLES: u128 = 0, const GIVEN: u32 = 0> {
    matrix: [[T; N]; N],
    linear: [T; N],
    given_matrix: [[[T; N]; N]; G],
    given_linear: [[T; N]; G],
}

impl<T, const N: usize, const G: usize, const ANGLES: u128, const GIVEN: u32> Weights
    for Quad<T, N, G, ANGLES, GIVEN>
{
    const GROUP: &'static Group<'static> = &Group::of(&[
        Tensor { name: "quadratic", shape: &[N, N], role: Role::Quadratic },
        Tensor { name: "linear", shape: &[N], role: Role::Linear },
        Tensor { name: "given_quadratic", shape: &[G, N, N], role: Role::GivenQuadratic },
        Tensor { name: "given_linear", shape: &[G, N], role: Role::GivenLinear },
    ]);
    const ANGLES: u128 = ANGLES;
    const GIVEN: u32 = GIVEN;
}

flat!([const N: usize, const G: usize, const ANGLES: u128, const GIVEN: u32] Quad<T, N, G, ANGLES, GIVEN>);

impl<T, const N: usize, const G: usize, const ANGLES: u128, const GIVEN: u32> Quad<T, N, G, ANGLES, GIVEN> {
    /// The potential that has these weights.
    #[inline(always)]
    pub fn kernel(&self) -> QuadKernel<&Self> {
        QuadKernel(self)
    }
}

/// The quadratic with the weights of a [`Quad`].
#[derive(Clone, Copy)]
pub struct QuadKernel<W>(pub W);

/// V is a sum of plain quadratics, one more than there are given parameters.
struct Term<'a, E: Engine> {
    factor: E::Number,
    matrix: &'a [E::Real],
    linear: &'a [E::Real],
    angles: u128,
}

impl<'a, E: Engine> Term<'a, E> {
    #[inline(always)]
    fn of<N: Dim>(field: &'a impl FieldRef<E::Real>, at: At<E, N>, k: usize) -> Self {
        let (n, given) = (at.n.get(), field.given().count_ones() as usize);
        let (factor, matrix, linear) = match k.checked_sub(1) {
            None => (at.e.zero().constant(1.0), 0, n * n),
            Some(k) => (at.given(field.given(), k), n * (n + 1 + k * n), n * (n + 1 + given * n + k)),
        };
        let (matrix, linear) = (&field.numbers()[matrix..][..n * n], &field.numbers()[linear..][..n]);
        Self { factor, matrix, linear, angles: field.angles() }
    }

    /// `start` + (Sx)ᵢ.
    #[inline(always)]
    fn row<N: Dim>(&self, n: N, i: usize, x: &Numbers<E, N>, start: E::Number) -> E::Number {
        let (n, m, mut sum) = (n.get(), self.matrix, start);
        for j in 0..n {
            if !has_bit(self.angles, j) {
                sum = sum.splat((m[i * n + j] + m[j * n + i]) * E::Real::of(0.5)).mul_add(x[j], sum);
            }
        }
        sum
    }
}

impl<T: Real, N: Dim, W: FieldRef<T>> Potential<T, N> for QuadKernel<W> {
    /// For a quadratic, V(x) = x · ∇V(x/2).
    fn value<E: Engine<Real = T>>(self, at: At<E, N>, mut memo: &mut [E::Unit]) -> E::Number {
        let mut half = at.e.buffer(at.n, at.e.zero(), &mut memo);
        let mut g = at.e.buffer(at.n, at.e.zero(), &mut memo);
        (0..at.n.get()).for_each(|i| half[i] = at.x[i] * at.x[i].constant(0.5));
        self.gradient(At { x: &*half, ..at }, at.e.splat(T::one()), &mut *g, memo);
        (0..at.n.get()).fold(at.e.zero(), |sum, i| at.x[i].mul_add(g[i], sum))
    }

    #[inline(always)]
    fn gradient<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        factor: E::Number,
        out: &mut Numbers<E, N>,
        _: &mut [E::Unit],
    ) {
        kernel!(at: N, {
            for k in 0..1 + self.0.given().count_ones() as usize {
                let term = Term::of(&self.0, at, k);
                for i in 0..at.n.get() {
                    if !has_bit(term.angles, i) {
                        let slope = term.row(at.n, i, at.x, at.e.splat(term.linear[i]));
                        out[i] = (factor * term.factor).mul_add(slope, out[i]);
                    }
                }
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
            let n = at.n.get();
            for k in 0..1 + self.0.given().count_ones() as usize {
                let term = Term::of(&self.0, at, k);
                let half = term.factor * term.factor.constant(0.5);
                for i in 0..n {
                    if has_bit(term.angles, i) {
                        continue;
                    }
                    out[i] = term.factor.mul_add(term.row(at.n, i, u, at.e.zero()), out[i]);
                    back.sink.add(&term.linear[i], term.factor, u[i]);
                    let Some(cells) = back.sink.cells(&term.matrix[i * n..][..n]) else { continue };
                    for j in 0..n {
                        if !has_bit(term.angles, j) {
                            // In this form entries (i, j) and (j, i) get the same bits, so the matrix stays symmetric.
                            E::add_product(&mut cells[j], half, u[i] * at.x[j] + u[j] * at.x[i]);
                        }
                    }
                }
            }
        })
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        visit(self.0.numbers());
    }
}
