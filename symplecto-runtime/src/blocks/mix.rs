//! `pMix(S)`: P = p + φ (b·p) a, by an amount g = c (d·∇S(q) + g₀). It changes the symplectic form.
//!
//! With t = ½ g a·b, ρ = √(1 + t²) and r = t + ρ, it takes φ = g r. Then b·P = r² b·p, so the map is never singular,
//! and −g inverts it. It is a shear of the momenta if a·b = 0, and otherwise a scaling along a.

use super::{Block, Input, Kind, Memos, Phase, Step};
use crate::dim::Dim;
use crate::engine::{Engine, outline};
use crate::flat::flat;
use crate::layout::{FieldRef, Group, Role, Room, Tensor, Weights};
use crate::maths::{Lane, Real};
use crate::potentials::{Backprop, Potential, keep, kept};

/// The trained vectors a, b and d, and the number g₀.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Mixing<T, const N: usize> {
    vectors: [[T; N]; 3],
    offset: T,
}

impl<T, const N: usize> Weights for Mixing<T, N> {
    const GROUP: &'static Group<'static> = &Group::of(&[
        Tensor { name: "mixing", shape: &[3, N], role: Role::Mixing },
        Tensor { name: "mixing_offset", shape: &[], role: Role::Offset },
    ]);
}

flat!([const N: usize] Mixing<T, N>);

#[inline(always)]
fn dot<L: Lane>(weights: &[L::Real], x: &[L]) -> L {
    let mut sum = x[0].splat(weights[0]) * x[0];
    for i in 1..weights.len() {
        sum = sum.splat(weights[i]).mul_add(x[i], sum);
    }
    sum
}

/// The weights of a [`Mixing`], and the numbers of the equations at one state.
struct Amount<'a, L: Lane> {
    a: &'a [L::Real],
    b: &'a [L::Real],
    d: &'a [L::Real],
    /// g / c.
    rate: L,
    g: L,
    r: L,
    rho: L,
}

impl<'a, L: Lane> Amount<'a, L> {
    #[inline(always)]
    fn of(field: &'a impl FieldRef<L::Real>, c: L, slope: &[L]) -> Self {
        let (all, n) = (field.numbers(), slope.len());
        let (a, b, d, mut overlap) = (&all[..n], &all[n..][..n], &all[2 * n..][..n], L::Real::default());
        for i in 0..n {
            overlap += a[i] * b[i];
        }
        let rate = dot(d, slope) + c.splat(all[3 * n]);
        let t = c * rate * c.splat(overlap * L::Real::of(0.5));
        let rho = t.mul_add(t, c.constant(1.0)).sqrt();
        Self { a, b, d, rate, g: c * rate, r: t + rho, rho }
    }

    /// ∂φ/∂g.
    #[inline(always)]
    fn growth(&self) -> L {
        self.r * self.r / self.rho
    }
}

/// Adds `s` times `weights` to `x`.
#[inline(always)]
fn push<L: Lane>(s: L, weights: &[L::Real], x: &mut [L]) {
    for i in 0..weights.len() {
        x[i] = s.splat(weights[i]).mul_add(s, x[i]);
    }
}

/// The mixing of momenta, which keeps q.
#[derive(Clone, Copy)]
pub struct Mix<P, W>(pub P, pub W);

impl<T: Real, N: Dim, P: Potential<T, N>, W: FieldRef<T>> Block<T, N> for Mix<P, W> {
    const KIND: Kind = Kind::Mix;

    #[inline(always)]
    fn room(self, n: N) -> Room {
        self.0.room().plus(Room::arrays(1, n.get()))
    }

    #[inline(always)]
    fn apply<E: Engine<Real = T>>(self, step: Step<E, N>, z: Phase<E, N>, memo: &mut [E::Unit]) {
        outline!(step.e, N, {
            let (slope, memo) = keep::<E>(step.n.get(), memo);
            for i in 0..step.n.get() {
                slope[i] = -step.e.zero();
            }
            self.0.gradient(step.at(z.q), step.c.constant(1.0), step.n.view_mut(slope), memo);
            let Amount { a, b, g, r, .. } = Amount::of(&self.1, step.c, slope);
            push(g * r * dot(b, z.p.as_ref()), a, z.p.as_mut());
        })
    }

    /// ġ = c d·∇²S q̇;  Ṗ = ṗ + (φ b·ṗ + ġ b·p r²/ρ) a.
    #[inline(always)]
    fn tangent<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        (q, p): Input<E, N>,
        v: Phase<E, N>,
        back: Backprop<E>,
    ) {
        outline!(step.e, N, {
            let (slope, mut back) = kept(step.n.get(), back);
            let (amount, mut ds) = (Amount::of(&self.1, step.c, slope), step.empty(&mut back.work));
            self.0.pullback(step.at(q), v.q, &mut ds, back);
            let Amount { a, b, d, g, r, .. } = amount;
            let by_q = step.c * dot(d, (*ds).as_ref()) * dot(b, p.as_ref()) * amount.growth();
            push((g * r).mul_add(dot(b, v.p.as_ref()), by_q), a, v.p.as_mut());
        })
    }

    /// φ̄ = (a·P̄)(b·p);  ḡ = φ̄ r²/ρ;  q̄ = Q̄ + c ḡ ∇²S d;  p̄ = P̄ + φ (a·P̄) b.
    ///
    /// a·b has the cotangent k = φ̄ g² r / 2ρ, so that ā = φ (b·p) P̄ + k b and b̄ = φ (a·P̄) p + k a.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        (q, p): Input<E, N>,
        w: Phase<E, N>,
        back: Backprop<E>,
    ) {
        outline!(step.e, N, {
            let ((slope, mut back), e, n) = (kept(step.n.get(), back), step.e, step.n.get());
            let amount @ Amount { a, b, d, g, r, rho, .. } = Amount::of(&self.1, step.c, slope);
            let (along, read, phi) = (dot(a, w.p.as_ref()), dot(b, p.as_ref()), g * r);
            let by_rate = step.c * along * read * amount.growth();
            if let Some(cells) = back.sink.cells(&self.1.numbers()[..3 * n + 1]) {
                let k = along * read * g * phi / (rho + rho);
                for i in 0..n {
                    E::add_product(&mut cells[i], phi * read, w.p[i]);
                    E::add_product(&mut cells[i], k, e.splat(b[i]));
                    E::add_product(&mut cells[n + i], phi * along, p[i]);
                    E::add_product(&mut cells[n + i], k, e.splat(a[i]));
                    E::add_product(&mut cells[2 * n + i], by_rate, slope[i]);
                }
                E::add_product(&mut cells[3 * n], by_rate, k.constant(1.0));
            }
            let mut u = step.empty(&mut back.work);
            push(by_rate, d, (*u).as_mut());
            self.0.pullback(step.at(q), &u, w.q, back);
            push(phi * along, b, w.p.as_mut());
        })
    }

    /// c̄ = (a·p̄)(b·p) g / cρ.
    #[inline(always)]
    fn by_factor<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        (_, p): Input<E, N>,
        (_, wp): Input<E, N>,
        (memo, _): Memos<E>,
    ) -> E::Number {
        let Amount { a, b, rate, rho, .. } = Amount::of(&self.1, step.c, &E::numbers(memo)[..step.n.get()]);
        dot(a, wp.as_ref()) * dot(b, p.as_ref()) * rate / rho
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        self.0.fields(visit);
        visit(self.1.numbers());
    }
}
