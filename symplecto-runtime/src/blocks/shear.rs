//! `qSh(F)`: q ← q + c ∇F(p), and `pSh(G)`: p ← p + c ∇G(q).

use super::{Block, Input, Kind, Phase, Step};
use crate::engine::Engine;
use crate::layout::Room;
use crate::maths::Real;
use crate::potentials::{Back, Potential};

macro_rules! shear {
    ($name:ident moves $moved:ident by $fixed:ident = z.$index:tt) => {
        #[doc = concat!("The shear that moves ", stringify!($moved), ".")]
        #[derive(Clone, Copy)]
        pub struct $name<P>(pub P);

        impl<T: Real, const N: usize, P: Potential<T, N>> Block<T, N> for $name<P> {
            const KIND: Kind = Kind::$name;
            const ROOM: Room = P::ROOM;

            #[inline(always)]
            fn apply<E: Engine<Real = T>>(
                self,
                step: Step<E>,
                z: &mut Phase<E::Number, N>,
                memo: &mut [E::Unit],
            ) {
                self.0.gradient(step.at(&z.$fixed), step.c, &mut z.$moved, memo);
            }

            /// The moved half gains c ∇²V times the fixed half.
            #[inline(always)]
            fn tangent<E: Engine<Real = T>>(
                self,
                step: Step<E>,
                z: Input<E, N>,
                v: &mut Phase<E::Number, N>,
                back: Back<E>,
            ) {
                self.0.pullback(step.at(z.$index), &step.scale(&v.$fixed), &mut v.$moved, back);
            }

            /// The fixed half gains c ∇²V times the moved half.
            #[inline(always)]
            fn pullback<E: Engine<Real = T>>(
                self,
                step: Step<E>,
                z: Input<E, N>,
                w: &mut Phase<E::Number, N>,
                back: Back<E>,
            ) {
                self.0.pullback(step.at(z.$index), &step.scale(&w.$moved), &mut w.$fixed, back);
            }

            fn fields(self, visit: &mut dyn FnMut(&[T])) {
                self.0.fields(visit);
            }
        }
    };
}

shear!(QShear moves q by p = z.1);
shear!(PShear moves p by q = z.0);
