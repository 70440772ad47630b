//! Potentials: scalar functions V(x; θ), with the two derivatives that blocks need.

pub mod features;
mod formula;
pub mod layer;
mod layer_weights;
pub mod mlp;
mod named;
pub mod poly;
pub mod quad;
mod sum;

pub use features::{ClosedFeatures, Featured, FeaturesOf, Stage};
pub use formula::{ClosedForm, ClosedHessian, Constants, Formula};
pub use layer_weights::{Layer, Mlp, Output};
pub use named::NamedPotential;
pub use poly::Poly;
pub use quad::Quad;
pub use sum::Sum;

use crate::dim::Dim;
use crate::engine::{Engine, Sink};
use crate::layout::Room;
use crate::maths::Real;

/// One number for each sample and each of `N` inputs.
pub type Numbers<E, N> = <N as Dim>::Array<<E as Engine>::Number>;

/// Where a potential is evaluated: its `n` inputs, and the family's parameters.
pub struct At<'a, E: Engine, N: Dim> {
    pub(crate) e: E,
    pub(crate) n: N,
    pub(crate) x: &'a Numbers<E, N>,
    pub(crate) parameters: &'a [E::Number],
}

impl<E: Engine, N: Dim> Clone for At<'_, E, N> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<E: Engine, N: Dim> Copy for At<'_, E, N> {}

impl<E: Engine, N: Dim> At<'_, E, N> {
    /// Parameter `k` of those whose bits are set in `mask`.
    #[inline(always)]
    fn given(self, mut mask: u32, k: usize) -> E::Number {
        for _ in 0..k {
            mask &= mask - 1;
        }
        self.parameters[mask.trailing_zeros() as usize]
    }
}

/// Runs a potential's kernel. With a fixed number of inputs that is a function of its own, which is compiled once for
/// all the blocks that use it. Otherwise the interpreter has made one of the whole sum.
macro_rules! kernel {
    ($at:ident: $n:ty, $body:expr) => {{
        let body = $crate::engine::once(
            #[inline(always)]
            || $body,
        );
        if const { <$n as $crate::dim::Len>::FIXED.is_some() } { $at.e.outline(body) } else { body() }
    }};
}
use kernel;

/// What a pullback works with.
pub struct Backprop<'a, 's, E: Engine> {
    /// What the gradient kept.
    pub(crate) memo: &'a [E::Unit],
    /// As much room again, free to use.
    pub(crate) work: &'a mut [E::Unit],
    pub(crate) sink: &'a mut Sink<'s, E>,
}

impl<'s, E: Engine> Backprop<'_, 's, E> {
    /// The same, without the start of the memo.
    #[inline(always)]
    pub(crate) fn after(&mut self, units: usize) -> Backprop<'_, 's, E> {
        Backprop { memo: &self.memo[units..], work: self.work, sink: self.sink }
    }
}

/// Splits off `len` numbers, to keep ahead of a potential's memo.
#[inline(always)]
pub fn keep<E: Engine>(len: usize, memo: &mut [E::Unit]) -> (&mut [E::Number], &mut [E::Unit]) {
    let (own, rest) = memo.split_at_mut(len.div_ceil(E::SPAN));
    (&mut E::numbers_mut(own)[..len], rest)
}

/// Reads them back.
#[inline(always)]
pub fn kept<'a, 's, E: Engine>(
    len: usize,
    back: Backprop<'a, 's, E>,
) -> (&'a [E::Number], Backprop<'a, 's, E>) {
    let (own, memo) = back.memo.split_at(len.div_ceil(E::SPAN));
    (&E::numbers(own)[..len], Backprop { memo, ..back })
}

/// A reference to a potential of `N` inputs.
///
/// Temporaries whose length is not fixed come from the end of the memo or, in a pullback, of the work.
pub trait Potential<T: Real, N: Dim>: Copy {
    /// The size of its memo, if the compiler knows it.
    const ROOM: Room = Room::NONE;

    /// The size of its memo.
    #[inline(always)]
    fn room(self) -> Room {
        Self::ROOM
    }

    /// V(x).
    fn value<E: Engine<Real = T>>(self, at: At<E, N>, memo: &mut [E::Unit]) -> E::Number;

    /// Adds `factor` · ∇V(x) to `out`, and keeps in `memo` what the pullback needs.
    fn gradient<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        factor: E::Number,
        out: &mut Numbers<E, N>,
        memo: &mut [E::Unit],
    );

    /// Adds the gradient of the scalar u · ∇V(x; θ): in x to `out`, and in θ to the sink. The part in x
    /// is the Hessian times u, so this also serves tangents.
    fn pullback<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        u: &Numbers<E, N>,
        out: &mut Numbers<E, N>,
        back: Backprop<E>,
    );

    /// Visits each field that it reads.
    fn fields(self, visit: &mut dyn FnMut(&[T]));
}

/// A potential that Newton's method can work with.
pub trait Hamiltonian<T: Real, N: Dim>: Potential<T, N> {
    /// Adds ∇V(x) to `gradient`, and ∇²V(x) to `hessian`, row by row. It keeps what [`Potential::gradient`] does, and
    /// may overwrite as much of `memo` again.
    fn expand<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        gradient: &mut Numbers<E, N>,
        hessian: &mut [E::Number],
        memo: &mut [E::Unit],
    );
}
