//! `qSh(F)`: q ← q + c ∇F(p), and `pSh(G)`: p ← p + c ∇G(q).

use super::{Block, Input, Kind, Memos, Phase, Step, dot};
use crate::dim::Dim;
use crate::engine::Engine;
use crate::layout::Room;
use crate::maths::{Lane, Real};
use crate::potentials::{Backprop, Numbers, Potential};

/// Adds c ∇²V(x) `u` to `out`.
#[inline(always)]
fn add_hessian<E: Engine, N: Dim>(
    potential: impl Potential<E::Real, N>,
    step: Step<E, N>,
    x: &Numbers<E, N>,
    u: &Numbers<E, N>,
    out: &mut Numbers<E, N>,
    mut back: Backprop<E>,
) {
    let mut scaled = step.empty(&mut back.work);
    for i in 0..step.n.get() {
        scaled[i] = step.c * u[i];
    }
    potential.pullback(step.at(x), &*scaled, out, back);
}

macro_rules! shear {
    ($name:ident moves $moved:ident = z.$other:tt by $fixed:ident = z.$index:tt) => {
        #[doc = concat!("The shear that moves ", stringify!($moved), ".")]
        #[derive(Clone, Copy)]
        pub struct $name<P>(pub P);

        impl<T: Real, N: Dim, P: Potential<T, N>> Block<T, N> for $name<P> {
            const KIND: Kind = Kind::$name;

            #[inline(always)]
            fn room(self, _: N) -> Room {
                self.0.room()
            }

            #[inline(always)]
            fn apply<E: Engine<Real = T>>(self, step: Step<E, N>, z: Phase<E, N>, memo: &mut [E::Unit]) {
                self.0.gradient(step.at(z.$fixed), step.c, z.$moved, memo);
            }

            /// The moved half gains c ∇²V times the fixed half.
            #[inline(always)]
            fn tangent<E: Engine<Real = T>>(
                self,
                step: Step<E, N>,
                z: Input<E, N>,
                v: Phase<E, N>,
                back: Backprop<E>,
            ) {
                add_hessian(self.0, step, z.$index, v.$fixed, v.$moved, back);
            }

            /// The fixed half gains c ∇²V times the moved half.
            #[inline(always)]
            fn pullback<E: Engine<Real = T>>(
                self,
                step: Step<E, N>,
                z: Input<E, N>,
                w: Phase<E, N>,
                back: Backprop<E>,
            ) {
                add_hessian(self.0, step, z.$index, w.$moved, w.$fixed, back);
            }

            /// c̄ is ∇V times the moved half.
            #[inline(always)]
            fn by_factor<E: Engine<Real = T>>(
                self,
                step: Step<E, N>,
                z: Input<E, N>,
                w: Input<E, N>,
                (_, mut work): Memos<E>,
            ) -> E::Number {
                let mut slope = step.empty(&mut work);
                self.0.gradient(step.at(z.$index), step.c.constant(1.0), &mut slope, work);
                dot(step, &slope, w.$other)
            }

            fn fields(self, visit: &mut dyn FnMut(&[T])) {
                self.0.fields(visit);
            }
        }
    };
}

shear!(QShear moves q = z.0 by p = z.1);
shear!(PShear moves p = z.1 by q = z.0);
