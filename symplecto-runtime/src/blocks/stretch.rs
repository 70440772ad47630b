//! `St(Φ)`: s = c ∇Φ(x), with x = q ⊙ p; Q = q ⊙ eˢ; P = p ⊙ e⁻ˢ.

use super::{Block, Input, Kind, Memos, Phase, Step};
use crate::dim::Dim;
use crate::engine::{Engine, outline};
use crate::layout::Room;
use crate::maths::{Lane, Real};
use crate::potentials::{Backprop, Potential, keep, kept};

/// The stretch, which keeps every product qᵢpᵢ.
#[derive(Clone, Copy)]
pub struct Stretch<P>(pub P);

#[inline(always)]
fn products<'a, E: Engine, N: Dim>(
    step: Step<E, N>,
    (q, p): Input<E, N>,
    spare: &mut &'a mut [E::Unit],
) -> N::Buffer<'a, E::Number> {
    let mut x = step.empty(spare);
    for i in 0..step.n.get() {
        x[i] = q[i] * p[i];
    }
    x
}

impl<T: Real, N: Dim, P: Potential<T, N>> Block<T, N> for Stretch<P> {
    const KIND: Kind = Kind::Stretch;

    #[inline(always)]
    fn room(self, n: N) -> Room {
        self.0.room().plus(Room::arrays(1, n.get()))
    }

    #[inline(always)]
    fn apply<E: Engine<Real = T>>(self, step: Step<E, N>, z: Phase<E, N>, memo: &mut [E::Unit]) {
        outline!(step.e, N, {
            let (kept, mut memo) = keep::<E>(step.n.get(), memo);
            let (x, mut slope) = (products(step, (z.q, z.p), &mut memo), step.empty(&mut memo));
            self.0.gradient(step.at(&x), step.c.constant(1.0), &mut slope, memo);
            for i in 0..step.n.get() {
                let stretch = (step.c * slope[i]).exp();
                (z.q[i], z.p[i], kept[i]) = (z.q[i] * stretch, z.p[i] / stretch, slope[i]);
            }
        })
    }

    /// ṡ = c ∇²Φ (p q̇ + q ṗ);  Q̇ = (q̇ + q ṡ) eˢ;  Ṗ = (ṗ − p ṡ) e⁻ˢ.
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
            let (mut dx, mut ds) = (step.empty(&mut back.work), step.empty(&mut back.work));
            for i in 0..step.n.get() {
                dx[i] = step.c * (p[i] * v.q[i] + q[i] * v.p[i]);
            }
            self.0.pullback(step.at(&products(step, (q, p), &mut back.work)), &dx, &mut ds, back);
            for i in 0..step.n.get() {
                let stretch = (step.c * slope[i]).exp();
                (v.q[i], v.p[i]) = ((v.q[i] + q[i] * ds[i]) * stretch, (v.p[i] - p[i] * ds[i]) / stretch);
            }
        })
    }

    /// s̄ = Q̄ Q − P̄ P;  x̄ = c ∇²Φ s̄;  q̄ = Q̄ eˢ + p x̄;  p̄ = P̄ e⁻ˢ + q x̄.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        (q, p): Input<E, N>,
        w: Phase<E, N>,
        back: Backprop<E>,
    ) {
        outline!(step.e, N, {
            let (slope, mut back) = kept(step.n.get(), back);
            let (mut ds, mut dx) = (step.empty(&mut back.work), step.empty(&mut back.work));
            for i in 0..step.n.get() {
                let stretch = (step.c * slope[i]).exp();
                (w.q[i], w.p[i]) = (w.q[i] * stretch, w.p[i] / stretch);
                ds[i] = step.c * (w.q[i] * q[i] - w.p[i] * p[i]);
            }
            self.0.pullback(step.at(&products(step, (q, p), &mut back.work)), &ds, &mut dx, back);
            for i in 0..step.n.get() {
                (w.q[i], w.p[i]) = (p[i].mul_add(dx[i], w.q[i]), q[i].mul_add(dx[i], w.p[i]));
            }
        })
    }

    /// c̄ = ∇Φ · (q̄ q − p̄ p).
    #[inline(always)]
    fn by_factor<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        (q, p): Input<E, N>,
        (wq, wp): Input<E, N>,
        (memo, _): Memos<E>,
    ) -> E::Number {
        let (slope, mut sum) = (E::numbers(memo), step.e.zero());
        for i in 0..step.n.get() {
            sum = slope[i].mul_add(wq[i] * q[i] - wp[i] * p[i], sum);
        }
        sum
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        self.0.fields(visit);
    }
}
