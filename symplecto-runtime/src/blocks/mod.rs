//! Blocks: the flows that a network is composed of.
//!
//! Each is the flow, for a time c, of a Hamiltonian whose argument the flow keeps fixed. So −c inverts
//! it, and its potential sees the same input, and leaves the same memo, in both directions.
//!
//! In the equations a dot marks a tangent, and a bar a cotangent.

mod damp;
mod flip;
mod ridge;
mod rotation;
mod shear;
mod stretch;

pub use damp::{Damp, Rate};
pub use flip::Flip;
pub use ridge::{Direction, Ridge};
pub use rotation::{Ellipses, Rotation};
pub use shear::{PShear, QShear};
pub use stretch::Stretch;

use crate::engine::Engine;
use crate::layout::Room;
use crate::maths::Real;
use crate::potentials::{At, Back};

/// A state in lanes, or a tangent or cotangent at one.
#[derive(Clone, Copy)]
pub struct Phase<L, const N: usize> {
    pub(crate) q: [L; N],
    pub(crate) p: [L; N],
}

/// What a block is applied with: the engine, its factor c, and the family's parameters.
#[derive(Clone, Copy)]
pub struct Step<'a, E: Engine> {
    pub(crate) e: E,
    pub(crate) c: E::Number,
    pub(crate) parameters: &'a [E::Number],
}

impl<'a, E: Engine> Step<'a, E> {
    #[inline(always)]
    fn at<const M: usize>(self, x: &'a [E::Number; M]) -> At<'a, E, M> {
        At { e: self.e, x, parameters: self.parameters }
    }

    /// c · `u`.
    #[inline(always)]
    fn scale<const M: usize>(self, u: &[E::Number; M]) -> [E::Number; M] {
        let mut scaled = *u;
        for i in 0..M {
            scaled[i] = self.c * u[i];
        }
        scaled
    }

    /// An array to add to. −0 is the number whose addition the compiler may drop.
    #[inline(always)]
    fn empty<const M: usize>(self) -> [E::Number; M] {
        [-self.e.zero(); M]
    }
}

/// The state that a block was applied to.
pub type Input<'a, E, const N: usize> = (&'a [<E as Engine>::Number; N], &'a [<E as Engine>::Number; N]);

/// Which block of the language a step is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `qSh`.
    QShear,
    /// `pSh`.
    PShear,
    /// `St`.
    Stretch,
    /// `Ridge`.
    Ridge,
    /// `Rot`.
    Rotation,
    /// `Damp`.
    Damp,
    /// The reflection in `Rev`.
    Flip,
}

/// A block, with references to its weights.
pub trait Block<T: Real, const N: usize>: Copy {
    /// Which it is.
    const KIND: Kind;
    /// The size of its memo: its potential's, and at most N numbers of its own.
    const ROOM: Room = Room::NONE;

    /// Moves `z`, and keeps in `memo` what the derivatives need.
    fn apply<E: Engine<Real = T>>(self, step: Step<E>, z: &mut Phase<E::Number, N>, memo: &mut [E::Unit]);
    /// Multiplies `v` by the Jacobian at `z`.
    fn tangent<E: Engine<Real = T>>(
        self,
        step: Step<E>,
        z: Input<E, N>,
        v: &mut Phase<E::Number, N>,
        back: Back<E>,
    );
    /// Multiplies `w` by the transposed Jacobian at `z`, and adds the gradient in the weights to the sink.
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E>,
        z: Input<E, N>,
        w: &mut Phase<E::Number, N>,
        back: Back<E>,
    );
    /// Visits the first weights of each field that it reads.
    fn fields(self, visit: &mut dyn FnMut(&[T]));
}

/// Splits off the `M` numbers that a block keeps ahead of its potential's memo.
#[inline(always)]
fn keep<E: Engine, const M: usize>(memo: &mut [E::Unit]) -> (&mut [E::Number], &mut [E::Unit]) {
    let (own, rest) = memo.split_at_mut(M.div_ceil(E::SPAN));
    (&mut E::numbers_mut(own)[..M], rest)
}

/// Reads them back.
#[inline(always)]
fn kept<'a, 's, E: Engine, const M: usize>(back: Back<'a, 's, E>) -> (&'a [E::Number], Back<'a, 's, E>) {
    let (own, memo) = back.memo.split_at(M.div_ceil(E::SPAN));
    (&E::numbers(own)[..M], Back { memo, ..back })
}
