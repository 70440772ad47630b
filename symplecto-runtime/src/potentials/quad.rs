//! `quad`: V = ½ xᵀSx + c·x, where S and c are affine in the given parameters.

use super::{At, Back, Potential};
use crate::engine::{Engine, Sink, outline};
use crate::layout::{Group, Role, Tensor, Weights, has_bit};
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

impl<T: Real, const N: usize, const G: usize, const ANGLES: u128, const GIVEN: u32>
    Quad<T, N, G, ANGLES, GIVEN>
{
    /// V is a sum of 1 + G plain quadratics. This is term `k`, with its factor.
    #[inline(always)]
    fn term<E: Engine<Real = T>>(&self, at: At<E, N>, k: usize) -> (E::Number, &[[T; N]; N], &[T; N]) {
        match k.checked_sub(1) {
            None => (at.e.splat(T::one()), &self.matrix, &self.linear),
            Some(k) => (at.given::<G>(GIVEN)[k], &self.given_matrix[k], &self.given_linear[k]),
        }
    }

    /// `start` + (Sx)ᵢ.
    #[inline(always)]
    fn row<L: Lane<Real = T>>(m: &[[T; N]; N], i: usize, x: &[L; N], start: L) -> L {
        let mut sum = start;
        for j in 0..N {
            if !has_bit(ANGLES, j) {
                sum = sum.splat((m[i][j] + m[j][i]) * T::of(0.5)).mul_add(x[j], sum);
            }
        }
        sum
    }

    /// The gradient of u·(Sx + c) in row `i` of the weights.
    #[inline(always)]
    fn add_row<E: Engine<Real = T>>(
        at: At<E, N>,
        u: &[E::Number; N],
        i: usize,
        mu: E::Number,
        row: &[T; N],
        sink: &mut Sink<E>,
    ) {
        let half = mu * mu.constant(0.5);
        if let Some(cells) = sink.cells(row) {
            for j in 0..N {
                if !has_bit(ANGLES, j) {
                    // In this form entries (i, j) and (j, i) get the same bits, so the matrix stays symmetric.
                    E::add_product(&mut cells[j], half, u[i] * at.x[j] + u[j] * at.x[i]);
                }
            }
        }
    }
}

impl<T: Real, const N: usize, const G: usize, const ANGLES: u128, const GIVEN: u32> Potential<T, N>
    for &Quad<T, N, G, ANGLES, GIVEN>
{
    fn value<E: Engine<Real = T>>(self, at: At<E, N>, memo: &mut [E::Unit]) -> E::Number {
        // For a quadratic, V(x) = x · ∇V(x/2).
        let (half, mut g) = (at.x.map(|x| x * x.constant(0.5)), [at.e.zero(); N]);
        self.gradient(At { x: &half, ..at }, at.e.splat(T::one()), &mut g, memo);
        (0..N).fold(at.e.zero(), |sum, i| at.x[i].mul_add(g[i], sum))
    }

    #[inline(always)]
    fn gradient<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        factor: E::Number,
        out: &mut [E::Number; N],
        _: &mut [E::Unit],
    ) {
        outline!(at.e, {
            for k in 0..1 + G {
                let (mu, m, c) = self.term(at, k);
                for i in 0..N {
                    if !has_bit(ANGLES, i) {
                        let slope = Quad::<T, N, G, ANGLES, GIVEN>::row(m, i, at.x, at.e.splat(c[i]));
                        out[i] = (factor * mu).mul_add(slope, out[i]);
                    }
                }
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
            for k in 0..1 + G {
                let (mu, m, c) = self.term(at, k);
                for i in 0..N {
                    if !has_bit(ANGLES, i) {
                        out[i] =
                            mu.mul_add(Quad::<T, N, G, ANGLES, GIVEN>::row(m, i, u, at.e.zero()), out[i]);
                        Quad::<T, N, G, ANGLES, GIVEN>::add_row(at, u, i, mu, &m[i], back.sink);
                        back.sink.add(&c[i], mu, u[i]);
                    }
                }
            }
        })
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        visit(self.matrix.as_flattened());
    }
}
