//! Blocks that are compiled ahead for the numbers of planes that most maps have.

use crate::blocks::{Block, Input, Kind, Memos, Phase, Step};
use crate::dim::{Const, Dim, Dyn};
use crate::engine::Engine;
use crate::layout::Room;
use crate::maths::Real;
use crate::potentials::Backprop;

/// A block with so little work for each plane that its loops over them would count.
#[derive(Clone, Copy)]
pub struct Small<B>(pub B);

/// Evaluates `$body` with `$step` on a fixed number of planes, if there are at most three.
macro_rules! on_planes {
    ($step:ident, $body:expr) => {
        match $step.n.0 {
            1 => on_planes!($step, Const::<1>, $body),
            2 => on_planes!($step, Const::<2>, $body),
            3 => on_planes!($step, Const::<3>, $body),
            _ => $body,
        }
    };
    ($step:ident, $n:expr, $body:expr) => {{
        let $step = Step { e: $step.e, n: $n, c: $step.c, parameters: $step.parameters };
        $body
    }};
}

#[inline(always)]
fn phase<E: Engine, N: Dim>(n: N, z: Phase<'_, E, Dyn>) -> Phase<'_, E, N> {
    Phase { q: n.view_mut(z.q), p: n.view_mut(z.p) }
}

impl<T: Real, B> Block<T, Dyn> for Small<B>
where
    B: Block<T, Dyn> + Block<T, Const<1>> + Block<T, Const<2>> + Block<T, Const<3>>,
{
    const KIND: Kind = <B as Block<T, Dyn>>::KIND;

    #[inline(always)]
    fn room(self, n: Dyn) -> Room {
        self.0.room(n)
    }

    #[inline(always)]
    fn apply<E: Engine<Real = T>>(self, step: Step<E, Dyn>, z: Phase<E, Dyn>, memo: &mut [E::Unit]) {
        on_planes!(step, self.0.apply(step, phase(step.n, z), memo));
    }

    #[inline(always)]
    fn tangent<E: Engine<Real = T>>(
        self,
        step: Step<E, Dyn>,
        z: Input<E, Dyn>,
        v: Phase<E, Dyn>,
        back: Backprop<E>,
    ) {
        self.0.tangent(step, z, v, back);
    }

    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        step: Step<E, Dyn>,
        (q, p): Input<E, Dyn>,
        w: Phase<E, Dyn>,
        back: Backprop<E>,
    ) {
        on_planes!(step, self.0.pullback(step, (step.n.view(q), step.n.view(p)), phase(step.n, w), back));
    }

    #[inline(always)]
    fn by_factor<E: Engine<Real = T>>(
        self,
        step: Step<E, Dyn>,
        z: Input<E, Dyn>,
        w: Input<E, Dyn>,
        memos: Memos<E>,
    ) -> E::Number {
        self.0.by_factor(step, z, w, memos)
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        Block::<T, Dyn>::fields(self.0, visit);
    }
}
