//! A network as the kernels' drivers see it, whether the macro or the interpreter walks its blocks.

use crate::blocks::Phase;
use crate::dim::{Dim, Len};
use crate::engine::{Engine, Task, dispatch};
use crate::layout::{Layout, Room};
use crate::maths::{Lane, Real, Scalar};
use crate::passes::{Apply, Context};
use crate::walk::Pass;

/// The blocks of a network, or of a named part. A state is 2N numbers, q and then p.
///
/// The constants say what is worth compiling. For a network made at run time they are cautious.
pub trait Chain<T: Real>: Copy {
    /// The number of planes.
    type N: Dim;
    /// A number of parameters.
    type K: Dim;

    /// The room on the stack.
    const ROOM: Room;
    /// Whether it may have angles.
    const ANGLES: bool;
    /// See `Network::DEBUG`.
    const DEBUG: bool;
    /// Whether it may have a dense layer, without which vectors do nothing for a single point.
    const DENSE: bool;
    /// Whether it is worth compiling every block of a single point inline, and affordable.
    const SMALL: bool;

    fn planes(self) -> Self::N;
    /// The family's parameters.
    fn family(self) -> Self::K;
    fn angles(self) -> u128;
    fn weights(&self) -> &[T];
    /// The layout, if it may have a large matrix.
    fn large_layout(&self) -> Option<&Layout<'_>>;
    fn first_to_last<P: Pass<T, Self::N>>(self, pass: &mut P);
    fn last_to_first<P: Pass<T, Self::N>>(self, pass: &mut P);

    /// Room for any one block's memo, and for its temporaries if they are not on the stack.
    #[inline(always)]
    fn room(self) -> Room {
        Self::ROOM
    }

    #[inline(always)]
    fn is_dense(self) -> bool {
        Self::DENSE
    }

    /// The family's parameters, and the numbers that [`Chain::derive`] needs after them.
    #[inline(always)]
    fn registers(self) -> Self::K {
        self.family()
    }

    /// Computes the blocks' factors from new parameters, unless the walks do.
    #[inline(always)]
    fn derive<E: Engine<Real = T>>(self, _: E, _registers: &mut [E::Number]) {}

    /// The units of a driver's own arrays that are not on the stack: four states, and the parameters.
    #[inline(always)]
    fn spare<E: Engine>(self) -> usize {
        if const { Self::N::FIXED.is_some() && Self::K::FIXED.is_some() } {
            return 0;
        }
        8 * self.planes().get().div_ceil(E::SPAN) + self.registers().get().div_ceil(E::SPAN)
    }

    /// Registers with the same parameters for every sample.
    #[inline(always)]
    fn splat<'a, E: Engine<Real = T>>(
        self,
        e: E,
        parameters: &[T],
        spare: &mut &'a mut [E::Unit],
    ) -> <Self::K as Dim>::Buffer<'a, E::Number> {
        let mut registers = e.buffer(self.registers(), e.zero(), spare);
        for k in 0..self.family().get() {
            registers[k] = e.splat(parameters[k]);
        }
        self.derive(e, (*registers).as_mut());
        registers
    }

    #[inline(always)]
    fn context<E: Engine>(self, e: E, registers: &[E::Number]) -> Context<'_, E, Self::N> {
        Context { e, n: self.planes(), parameters: registers }
    }

    /// Applies the map, or with `UNDO` its inverse. See [`Apply::twin`].
    #[inline(always)]
    fn apply<E: Engine<Real = T>, const UNDO: bool>(
        self,
        context: Context<E, Self::N>,
        mut z: Phase<E, Self::N>,
        mut twin: Option<Phase<E, Self::N>>,
        memo: &mut [E::Unit],
    ) {
        let mut pass = Apply::<E, Self::N, UNDO> {
            context,
            z: z.borrow(),
            twin: twin.as_mut().map(Phase::borrow),
            memo,
        };
        if UNDO { self.last_to_first(&mut pass) } else { self.first_to_last(&mut pass) }
    }

    /// Runs a task on one point. Without a dense layer there is nothing to put in lanes, and with no
    /// dispatch the map can be inlined into the caller's loop.
    #[inline(always)]
    fn on_point<X: Task<T>>(self, task: X) -> X::Output {
        if const { Self::DENSE } && self.is_dense() { dispatch(task) } else { task.run(Scalar(T::zero())) }
    }
}

/// Whether states and `room` fit on the stack with this many samples in lanes. If not, a kernel falls back to
/// fewer, so that its stack stays under about 1 MB in every build.
pub const fn fits<L: Lane, C: Chain<L::Real>>(room: Room) -> bool {
    let n = if let Some(n) = C::N::FIXED { n } else { 0 };
    let bytes = room.plus(Room::arrays(12, n)).units(1) * size_of::<L>();
    if C::DEBUG { L::WIDTH == L::Vector::WIDTH && bytes <= 256 << 10 } else { bytes <= 512 << 10 }
}

/// Evaluates `$body` with `$scratch` bound to `$copies` times the room of `$chain`, and its spare units.
macro_rules! with_scratch {
    ($e:ident: $E:ty, $chain:ident: $C:ty, $copies:literal, |$scratch:ident| $body:expr) => {{
        let kernel = $crate::engine::Kernel::of(
            $e,
            #[inline(always)]
            |mut $scratch| $body,
        );
        if const { <<$C>::K as $crate::dim::Len>::FIXED.is_some() } {
            $crate::engine::on_stack!(kernel, $copies * <$C>::ROOM.units(<$E>::SPAN))
        } else {
            kernel.on_heap($copies * $chain.room().units(<$E>::SPAN) + $chain.spare::<$E>())
        }
    }};
}
pub(crate) use with_scratch;
