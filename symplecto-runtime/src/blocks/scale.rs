//! `qScale(S)`: q ← q ⊙ exp c∇S(p), and `pScale(S)`: p ← p ⊙ exp c∇S(q). They change the symplectic form.
//!
//! The equations call the half that moves y, and the other x. Then s = c ∇S(x) and Y = y ⊙ eˢ.

use super::{Block, Input, Kind, Memos, Phase, Step};
use crate::dim::Dim;
use crate::engine::{Engine, outline};
use crate::layout::Room;
use crate::maths::{Lane, Real};
use crate::potentials::{Backprop, Numbers, Potential, keep, kept};

#[inline(always)]
fn apply<E: Engine, N: Dim>(
    potential: impl Potential<E::Real, N>,
    step: Step<E, N>,
    x: &Numbers<E, N>,
    y: &mut Numbers<E, N>,
    memo: &mut [E::Unit],
) {
    outline!(step.e, N, {
        let (kept, mut memo) = keep::<E>(step.n.get(), memo);
        let mut slope = step.empty(&mut memo);
        potential.gradient(step.at(x), step.c.constant(1.0), &mut slope, memo);
        for i in 0..step.n.get() {
            (y[i], kept[i]) = (y[i] * (step.c * slope[i]).exp(), slope[i]);
        }
    })
}

/// ṡ = c ∇²S ẋ;  Ẏ = (ẏ + y ṡ) eˢ.
#[inline(always)]
fn tangent<E: Engine, N: Dim>(
    potential: impl Potential<E::Real, N>,
    step: Step<E, N>,
    (x, y): Input<E, N>,
    (dx, dy): (&Numbers<E, N>, &mut Numbers<E, N>),
    back: Backprop<E>,
) {
    outline!(step.e, N, {
        let (slope, mut back) = kept(step.n.get(), back);
        let mut ds = step.empty(&mut back.work);
        potential.pullback(step.at(x), dx, &mut ds, back);
        for i in 0..step.n.get() {
            dy[i] = (step.c * y[i]).mul_add(ds[i], dy[i]) * (step.c * slope[i]).exp();
        }
    })
}

/// ȳ = Ȳ eˢ;  x̄ = X̄ + c ∇²S (ȳ y).
#[inline(always)]
fn pullback<E: Engine, N: Dim>(
    potential: impl Potential<E::Real, N>,
    step: Step<E, N>,
    (x, y): Input<E, N>,
    (wx, wy): (&mut Numbers<E, N>, &mut Numbers<E, N>),
    back: Backprop<E>,
) {
    outline!(step.e, N, {
        let (slope, mut back) = kept(step.n.get(), back);
        let mut ds = step.empty(&mut back.work);
        for i in 0..step.n.get() {
            wy[i] = wy[i] * (step.c * slope[i]).exp();
            ds[i] = step.c * wy[i] * y[i];
        }
        potential.pullback(step.at(x), &ds, wx, back);
    })
}

macro_rules! scale {
    ($name:ident moves $y:ident = z.$moved:tt by $x:ident = z.$fixed:tt) => {
        #[doc = concat!("The scaling of ", stringify!($y), ".")]
        #[derive(Clone, Copy)]
        pub struct $name<P>(pub P);

        impl<T: Real, N: Dim, P: Potential<T, N>> Block<T, N> for $name<P> {
            const KIND: Kind = Kind::$name;

            #[inline(always)]
            fn room(self, n: N) -> Room {
                self.0.room().plus(Room::arrays(1, n.get()))
            }

            #[inline(always)]
            fn apply<E: Engine<Real = T>>(self, step: Step<E, N>, z: Phase<E, N>, memo: &mut [E::Unit]) {
                apply(self.0, step, z.$x, z.$y, memo);
            }

            #[inline(always)]
            fn tangent<E: Engine<Real = T>>(
                self,
                step: Step<E, N>,
                z: Input<E, N>,
                v: Phase<E, N>,
                back: Backprop<E>,
            ) {
                tangent(self.0, step, (z.$fixed, z.$moved), (v.$x, v.$y), back);
            }

            #[inline(always)]
            fn pullback<E: Engine<Real = T>>(
                self,
                step: Step<E, N>,
                z: Input<E, N>,
                w: Phase<E, N>,
                back: Backprop<E>,
            ) {
                pullback(self.0, step, (z.$fixed, z.$moved), (w.$x, w.$y), back);
            }

            /// c̄ = ∇S · (ȳ y).
            #[inline(always)]
            fn by_factor<E: Engine<Real = T>>(
                self,
                step: Step<E, N>,
                z: Input<E, N>,
                w: Input<E, N>,
                (memo, _): Memos<E>,
            ) -> E::Number {
                let (slope, mut sum) = (E::numbers(memo), step.e.zero());
                for i in 0..step.n.get() {
                    sum = slope[i].mul_add(w.$moved[i] * z.$moved[i], sum);
                }
                sum
            }

            fn fields(self, visit: &mut dyn FnMut(&[T])) {
                self.0.fields(visit);
            }
        }
    };
}

scale!(QScale moves q = z.0 by p = z.1);
scale!(PScale moves p = z.1 by q = z.0);
