//! `St(Φ)`: s = c ∇Φ(x), with x = q ⊙ p; Q = q ⊙ eˢ; P = p ⊙ e⁻ˢ.

use super::{Block, Input, Kind, Phase, Step, keep, kept};
use crate::engine::{Engine, outline};
use crate::layout::Room;
use crate::maths::{Lane, Real};
use crate::potentials::{Back, Potential};

/// The stretch, which keeps every product qᵢpᵢ.
#[derive(Clone, Copy)]
pub struct Stretch<P>(pub P);

#[inline(always)]
fn products<L: Lane, const N: usize>(q: &[L; N], p: &[L; N]) -> [L; N] {
    let mut x = *q;
    for i in 0..N {
        x[i] = q[i] * p[i];
    }
    x
}

impl<T: Real, const N: usize, P: Potential<T, N>> Block<T, N> for Stretch<P> {
    const KIND: Kind = Kind::Stretch;
    const ROOM: Room = P::ROOM.plus(Room::arrays(1, N));

    #[inline(always)]
    fn apply<E: Engine<Real = T>>(self, step: Step<E>, z: &mut Phase<E::Number, N>, memo: &mut [E::Unit]) {
        outline!(step.e, {
            let ((kept, memo), mut slope) = (keep::<E, N>(memo), step.empty());
            self.0.gradient(step.at(&products(&z.q, &z.p)), step.c.constant(1.0), &mut slope, memo);
            for i in 0..N {
                let stretch = (step.c * slope[i]).exp();
                (z.q[i], z.p[i], kept[i]) = (z.q[i] * stretch, z.p[i] / stretch, slope[i]);
            }
        })
    }

    /// ṡ = c ∇²Φ (p q̇ + q ṗ);  Q̇ = (q̇ + q ṡ) eˢ;  Ṗ = (ṗ − p ṡ) e⁻ˢ.
    #[inline(always)]
    fn tangent<E: Engine<Real = T>>(
        self,
        step: Step<E>,
        (q, p): Input<E, N>,
        v: &mut Phase<E::Number, N>,
        back: Back<E>,
    ) {
        outline!(step.e, {
            let ((slope, back), mut dx, mut ds) = (kept::<E, N>(back), step.empty(), step.empty());
            for i in 0..N {
                dx[i] = step.c * (p[i] * v.q[i] + q[i] * v.p[i]);
            }
            self.0.pullback(step.at(&products(q, p)), &dx, &mut ds, back);
            for i in 0..N {
                let stretch = (step.c * slope[i]).exp();
                (v.q[i], v.p[i]) = ((v.q[i] + q[i] * ds[i]) * stretch, (v.p[i] - p[i] * ds[i]) / stretch);
            }
        })
    }

    /// s̄ = Q̄ Q − P̄ P;  x̄ = c ∇²Φ s̄;  q̄ = Q̄ eˢ + p x̄;  p̄ = P̄ e⁻ˢ + q x̄.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E>,
        (q, p): Input<E, N>,
        w: &mut Phase<E::Number, N>,
        back: Back<E>,
    ) {
        outline!(step.e, {
            let ((slope, back), mut ds, mut dx) = (kept::<E, N>(back), step.empty(), step.empty());
            for i in 0..N {
                let stretch = (step.c * slope[i]).exp();
                (w.q[i], w.p[i]) = (w.q[i] * stretch, w.p[i] / stretch);
                ds[i] = step.c * (w.q[i] * q[i] - w.p[i] * p[i]);
            }
            self.0.pullback(step.at(&products(q, p)), &ds, &mut dx, back);
            for i in 0..N {
                (w.q[i], w.p[i]) = (p[i].mul_add(dx[i], w.q[i]), q[i].mul_add(dx[i], w.p[i]));
            }
        })
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        self.0.fields(visit);
    }
}
