//! Blocks: the flows that a network is composed of.
//!
//! Each moves the state for a time c, and −c inverts it. Its potential sees the same input, and leaves the same
//! memo, in both directions.
//!
//! In the equations a dot marks a tangent, and a bar a cotangent.

mod damp;
mod flip;
mod flow;
mod mix;
mod ridge;
mod rotation;
mod scale;
mod shear;
mod stretch;

pub use damp::{Damp, Rate};
pub use flip::Flip;
pub use flow::{Flow, flow_room};
pub use mix::{Mix, Mixing};
pub use ridge::{Direction, PolyRidge, Ridge, apply_overlapped};
pub use rotation::{Ellipses, Rotation};
pub use scale::{PScale, QScale};
pub use shear::{PShear, QShear};
pub use stretch::Stretch;

use crate::dim::Dim;
use crate::engine::Engine;
use crate::layout::Room;
use crate::maths::{Lane, Real};
use crate::potentials::{At, Backprop, Numbers};

/// A state in lanes, or a tangent or cotangent at one.
pub struct Phase<'a, E: Engine, N: Dim> {
    pub(crate) q: &'a mut Numbers<E, N>,
    pub(crate) p: &'a mut Numbers<E, N>,
}

impl<E: Engine, N: Dim> Phase<'_, E, N> {
    /// The same, for a shorter time.
    #[inline(always)]
    pub(crate) fn borrow(&mut self) -> Phase<'_, E, N> {
        Phase { q: self.q, p: self.p }
    }
}

/// What a block is applied with: the engine, the number of planes, its factor c, and the family's parameters.
#[derive(Clone, Copy)]
pub struct Step<'a, E: Engine, N> {
    pub(crate) e: E,
    pub(crate) n: N,
    pub(crate) c: E::Number,
    pub(crate) parameters: &'a [E::Number],
}

impl<'a, E: Engine, N: Dim> Step<'a, E, N> {
    #[inline(always)]
    fn at(self, x: &'a Numbers<E, N>) -> At<'a, E, N> {
        At { e: self.e, n: self.n, x, parameters: self.parameters }
    }

    /// An array to add to, with a number for each plane. −0 is the number whose addition the compiler may drop.
    #[inline(always)]
    fn empty<'b>(self, spare: &mut &'b mut [E::Unit]) -> N::Buffer<'b, E::Number> {
        self.e.buffer(self.n, -self.e.zero(), spare)
    }
}

/// The most arrays of [`Step::empty`] that a block and its potential hold at once.
#[cfg(feature = "dynamic")]
pub const TEMPORARIES: usize = 8;

/// The state that a block was applied to.
pub type Input<'a, E, N> = (&'a Numbers<E, N>, &'a Numbers<E, N>);

/// What `apply` kept, and as much room again that is free to use.
pub type Memos<'a, E> = (&'a [<E as Engine>::Unit], &'a mut [<E as Engine>::Unit]);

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
    /// `Flow`.
    Flow,
    /// `qScale`.
    QScale,
    /// `pScale`.
    PScale,
    /// `pMix`.
    Mix,
}

/// A block, with references to its weights.
pub trait Block<T: Real, N: Dim>: Copy {
    /// Which it is.
    const KIND: Kind;

    /// The size of its memo on `n` planes: its potential's, and `n` numbers of its own unless the layout has more.
    #[inline(always)]
    fn room(self, _n: N) -> Room {
        Room::NONE
    }

    /// Moves `z`, and keeps in `memo` what the derivatives need.
    fn apply<E: Engine<Real = T>>(self, step: Step<E, N>, z: Phase<E, N>, memo: &mut [E::Unit]);
    /// Multiplies `v` by the Jacobian at `z`.
    fn tangent<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        z: Input<E, N>,
        v: Phase<E, N>,
        back: Backprop<E>,
    );
    /// Multiplies `w` by the transposed Jacobian at `z`, and adds the gradient in the weights to the sink.
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        z: Input<E, N>,
        w: Phase<E, N>,
        back: Backprop<E>,
    );
    /// The cotangent c̄ of the factor, given the cotangent `w` that the pullback left at `z`.
    fn by_factor<E: Engine<Real = T>>(
        self,
        step: Step<E, N>,
        z: Input<E, N>,
        w: Input<E, N>,
        memos: Memos<E>,
    ) -> E::Number;
    /// Visits the first weights of each field that it reads, declared constants aside.
    fn fields(self, visit: &mut dyn FnMut(&[T]));
}

#[inline(always)]
fn dot<E: Engine, N: Dim>(step: Step<E, N>, a: &Numbers<E, N>, b: &Numbers<E, N>) -> E::Number {
    let mut sum = a[0] * b[0];
    for i in 1..step.n.get() {
        sum = a[i].mul_add(b[i], sum);
    }
    sum
}
