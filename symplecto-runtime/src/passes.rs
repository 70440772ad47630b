//! The passes that compute: the map and its inverse, tangents, and the pullback.

use crate::blocks::{Block, Input, Phase, PolyRidge, Step, apply_overlapped};
use crate::dim::{Const, Dim, Len};
use crate::engine::{Engine, Sink, apart, once};
use crate::layout::{FieldRef, Room};
use crate::maths::Lane;
use crate::potentials::Backprop;
use crate::walk::{Pass, each};

/// The engine, the number of planes, and each sample's values of the family's parameters.
#[derive(Clone, Copy)]
pub struct Context<'a, E: Engine, N> {
    pub e: E,
    pub n: N,
    pub parameters: &'a [E::Number],
}

impl<'a, E: Engine, N: Dim> Context<'a, E, N> {
    #[inline(always)]
    fn step(self, c: E::Number) -> Step<'a, E, N> {
        Step { e: self.e, n: self.n, c, parameters: self.parameters }
    }
}

macro_rules! from_context {
    () => {
        type Number = E::Number;
        #[inline(always)]
        fn zero(&self) -> E::Number {
            self.context.e.zero()
        }
        #[inline(always)]
        fn parameter(&self, k: usize) -> E::Number {
            self.context.parameters[k]
        }
        #[inline(always)]
        fn outline(&mut self, walk: impl FnOnce(&mut Self)) {
            let e = self.context.e;
            let kernel = once(
                #[inline(always)]
                || walk(self),
            );
            if const { N::FIXED.is_none() && E::Unit::WIDTH == 1 } { apart(kernel) } else { e.enter(kernel) }
        }
    };
}

/// Where the number of planes is not fixed but at most three, returns `$body` with a `$context` that fixes it. Each
/// `$state` is then a copy of that field of the pass, which stays in registers from block to block.
macro_rules! on_few_planes {
    ($pass:ident, |$context:ident $(, $state:ident)*| $body:expr) => {
        if const { N::FIXED.is_none() } {
            match $pass.context.n.get() {
                1 => on_few_planes!(1, $pass, |$context $(, $state)*| $body),
                2 => on_few_planes!(2, $pass, |$context $(, $state)*| $body),
                3 => on_few_planes!(3, $pass, |$context $(, $state)*| $body),
                _ => {}
            }
        }
    };
    ($n:literal, $pass:ident, |$context:ident $(, $state:ident)*| $body:expr) => {{
        let $context = Context { e: $pass.context.e, n: Const::<$n>, parameters: $pass.context.parameters };
        $(let mut $state = Held::<E, $n>::of(&$pass.$state);)*
        {
            $(let $state = Phase { q: &mut $state.0, p: &mut $state.1 };)*
            $body;
        }
        $($state.write(&mut $pass.$state);)*
        return;
    }};
}

/// A copy of a state on `M` planes.
struct Held<E: Engine, const M: usize>([E::Number; M], [E::Number; M]);

impl<E: Engine, const M: usize> Held<E, M> {
    #[inline(always)]
    fn of<N: Dim>(z: &Phase<E, N>) -> Self {
        Self(*Const::<M>.view(z.q.as_ref()), *Const::<M>.view(z.p.as_ref()))
    }

    #[inline(always)]
    fn write<N: Dim>(self, z: &mut Phase<E, N>) {
        (*Const::<M>.view_mut(z.q.as_mut()), *Const::<M>.view_mut(z.p.as_mut())) = (self.0, self.1);
    }
}

/// Applies each block to `z`. With `UNDO`, and last to first, it applies the inverse.
pub struct Apply<'a, E: Engine, N: Dim, const UNDO: bool> {
    pub context: Context<'a, E, N>,
    pub z: Phase<'a, E, N>,
    /// A second tile, if the number of planes is not fixed. Such a state goes through memory between blocks, and
    /// one tile's work fills the other's wait.
    pub twin: Option<Phase<'a, E, N>>,
    pub memo: &'a mut [E::Unit],
}

impl<E: Engine, N: Dim, const UNDO: bool> Pass<E::Real, N> for Apply<'_, E, N, UNDO> {
    from_context!();

    #[inline(always)]
    fn block<B: Block<E::Real, N>>(&mut self, block: B, c: E::Number) {
        let step = self.context.step(if UNDO { -c } else { c });
        if const { N::FIXED.is_some() || E::Number::WIDTH == 1 } {
            return block.apply(step, self.z.borrow(), self.memo);
        }
        for tile in 0..1 + usize::from(self.twin.is_some()) {
            let z = if let (1, Some(twin)) = (tile, &mut self.twin) { twin } else { &mut self.z };
            block.apply(step, z.borrow(), self.memo);
        }
    }

    #[inline(always)]
    fn ridges<W: FieldRef<E::Real>, D: Len, A: FieldRef<E::Real>>(
        &mut self,
        count: usize,
        ridge: impl Fn(usize) -> PolyRidge<W, D, A>,
        c: E::Number,
    ) {
        if const { N::FIXED.is_some() } || self.context.n.get() > 3 {
            return self.run(count, ridge, c);
        }
        if const { E::Number::WIDTH == 1 } {
            return self.run_held(count, ridge, c);
        }
        for k in 0..count {
            for tile in 0..1 + usize::from(self.twin.is_some()) {
                let z = if let (1, Some(twin)) = (tile, &mut self.twin) {
                    twin.borrow()
                } else {
                    self.z.borrow()
                };
                let mut pass = Apply::<E, N, UNDO> { context: self.context, z, twin: None, memo: self.memo };
                pass.run_held(
                    1,
                    #[inline(always)]
                    |_| ridge(k),
                    c,
                );
            }
        }
    }
}

impl<E: Engine, N: Dim, const UNDO: bool> Apply<'_, E, N, UNDO> {
    /// Whether one point waits for its arithmetic, on a processor that could do more of it at once.
    const WAITS: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"))
        && E::BRANCHES
        && E::Number::WIDTH == 1
        && matches!(N::FIXED, Some(..=6));

    #[inline(always)]
    fn run<W: FieldRef<E::Real>, D: Len, A: FieldRef<E::Real>>(
        &mut self,
        count: usize,
        ridge: impl Fn(usize) -> PolyRidge<W, D, A>,
        c: E::Number,
    ) {
        if const { Self::WAITS } {
            apply_overlapped(count, ridge, self.context.step(if UNDO { -c } else { c }), self.z.borrow());
        } else {
            each(self, count, ridge, c);
        }
    }

    #[inline(always)]
    fn run_held<W: FieldRef<E::Real>, D: Len, A: FieldRef<E::Real>>(
        &mut self,
        count: usize,
        ridge: impl Fn(usize) -> PolyRidge<W, D, A>,
        c: E::Number,
    ) {
        on_few_planes!(self, |context, z| {
            Apply::<E, _, UNDO> { context, z, twin: None, memo: self.memo }.run(count, ridge, c)
        });
    }
}

/// Applies each block to `z`, and its Jacobian to every tangent.
pub struct Carry<'a, E: Engine, N: Dim> {
    pub context: Context<'a, E, N>,
    pub z: Phase<'a, E, N>,
    pub before: Phase<'a, E, N>,
    /// One after the other, each as q and then p.
    pub tangents: &'a mut [E::Number],
    pub memo: &'a mut [E::Unit],
    pub work: &'a mut [E::Unit],
}

impl<E: Engine, N: Dim> Carry<'_, E, N> {
    /// Takes the tangents through `block`, and the state too, with the engine `forward`.
    #[inline(always)]
    pub fn through<F, B: Block<E::Real, N>>(&mut self, forward: F, block: B, c: E::Number)
    where
        F: Engine<Real = E::Real, Number = E::Number, Unit = E::Unit>,
    {
        let Context { n, parameters, .. } = self.context;
        for i in 0..n.get() {
            (self.before.q[i], self.before.p[i]) = (self.z.q[i], self.z.p[i]);
        }
        block.apply(Step { e: forward, n, c, parameters }, Phase { q: self.z.q, p: self.z.p }, self.memo);
        let mut tangents = &mut *self.tangents;
        while let Some((v, later)) = tangents.split_at_mut_checked(2 * n.get()) {
            let (q, p) = v.split_at_mut(n.get());
            let v = Phase { q: n.view_mut(q), p: n.view_mut(p) };
            let back = Backprop { memo: self.memo, work: self.work, sink: &mut Sink::none() };
            block.tangent(self.context.step(c), (self.before.q, self.before.p), v, back);
            tangents = later;
        }
    }
}

impl<E: Engine, N: Dim> Pass<E::Real, N> for Carry<'_, E, N> {
    from_context!();

    #[inline(always)]
    fn block<B: Block<E::Real, N>>(&mut self, block: B, c: E::Number) {
        self.through(self.context.e, block, c);
    }

    #[inline(always)]
    fn ridges<W: FieldRef<E::Real>, D: Len, A: FieldRef<E::Real>>(
        &mut self,
        count: usize,
        ridge: impl Fn(usize) -> PolyRidge<W, D, A>,
        c: E::Number,
    ) {
        on_few_planes!(self, |context, z, before| {
            let (tangents, memo, work) = (&mut *self.tangents, &mut *self.memo, &mut *self.work);
            each(&mut Carry { context, z, before, tangents, memo, work }, count, ridge, c)
        });
        each(self, count, ridge, c);
    }
}

/// What the pullback knows of the forward pass.
///
/// A tape with `top` holds each block's input and memo. Without `top` there is room for one memo, and the
/// pullback recovers both by undoing each block: a third more work, in memory that does not grow with depth.
pub struct Tape<'a, E: Engine> {
    pub units: &'a mut [E::Unit],
    pub top: Option<usize>,
}

/// The units that a block on `n` planes takes on a tape.
#[inline(always)]
pub const fn entry<E: Engine>(n: usize, memo: Room) -> usize {
    (2 * n).div_ceil(E::SPAN) + memo.units(E::SPAN)
}

/// Applies each block to `z`, and fills the tape.
pub struct Record<'a, 't, E: Engine, N: Dim> {
    pub context: Context<'a, E, N>,
    pub z: Phase<'a, E, N>,
    pub tape: &'a mut Tape<'t, E>,
}

impl<E: Engine, N: Dim> Pass<E::Real, N> for Record<'_, '_, E, N> {
    from_context!();

    #[inline(always)]
    fn block<B: Block<E::Real, N>>(&mut self, block: B, c: E::Number) {
        let mut memo = &mut *self.tape.units;
        if let Some(top) = &mut self.tape.top {
            let input;
            let n = self.context.n.get();
            (input, memo) = memo[*top..].split_at_mut((2 * n).div_ceil(E::SPAN));
            let input = E::numbers_mut(input);
            for i in 0..n {
                (input[i], input[n + i]) = (self.z.q[i], self.z.p[i]);
            }
            *top += entry::<E>(n, block.room(self.context.n));
        }
        block.apply(self.context.step(c), self.z.borrow(), memo);
    }

    #[inline(always)]
    fn ridges<W: FieldRef<E::Real>, D: Len, A: FieldRef<E::Real>>(
        &mut self,
        count: usize,
        ridge: impl Fn(usize) -> PolyRidge<W, D, A>,
        c: E::Number,
    ) {
        on_few_planes!(self, |context, z| {
            let mut tape = Tape { units: self.tape.units, top: self.tape.top };
            each(&mut Record { context, z, tape: &mut tape }, count, ridge, c);
            self.tape.top = tape.top
        });
        each(self, count, ridge, c);
    }
}

/// Last to first, carries the cotangent `w` from the image `z` back to the input.
pub struct Pull<'a, 't, 's, E: Engine, N: Dim> {
    pub context: Context<'a, E, N>,
    pub z: Phase<'a, E, N>,
    pub w: Phase<'a, E, N>,
    pub tape: &'a mut Tape<'t, E>,
    pub work: &'a mut [E::Unit],
    pub sink: &'a mut Sink<'s, E>,
}

impl<E: Engine> Tape<'_, E> {
    /// The input and the memo of the block at the top. Without a top, that input is `z`.
    #[inline(always)]
    fn last<'a, N: Dim>(&'a self, n: N, z: &'a Phase<E, N>) -> (Input<'a, E, N>, &'a [E::Unit]) {
        let Some(top) = self.top else { return ((z.q, z.p), self.units) };
        let (input, memo) = self.units[top..].split_at((2 * n.get()).div_ceil(E::SPAN));
        let (q, p) = E::numbers(input).split_at(n.get());
        ((n.view(q), n.view(p)), memo)
    }
}

impl<E: Engine, N: Dim> Pass<E::Real, N> for Pull<'_, '_, '_, E, N> {
    const HAS_GRADIENT: bool = true;
    from_context!();

    #[inline(always)]
    fn block<B: Block<E::Real, N>>(&mut self, block: B, c: E::Number) {
        let n = self.context.n;
        if let Some(top) = &mut self.tape.top {
            *top -= entry::<E>(n.get(), block.room(n));
        } else {
            block.apply(self.context.step(-c), self.z.borrow(), self.tape.units);
        }
        let (input, memo) = self.tape.last(n, &self.z);
        block.pullback(
            self.context.step(c),
            input,
            self.w.borrow(),
            Backprop { memo, work: self.work, sink: self.sink },
        );
    }

    #[inline(always)]
    fn ridges<W: FieldRef<E::Real>, D: Len, A: FieldRef<E::Real>>(
        &mut self,
        count: usize,
        ridge: impl Fn(usize) -> PolyRidge<W, D, A>,
        c: E::Number,
    ) {
        on_few_planes!(self, |context, z, w| {
            let mut tape = Tape { units: self.tape.units, top: self.tape.top };
            each(
                &mut Pull { context, z, w, tape: &mut tape, work: self.work, sink: self.sink },
                count,
                ridge,
                c,
            );
            self.tape.top = tape.top
        });
        each(self, count, ridge, c);
    }

    #[inline(always)]
    fn by_factor<B: Block<E::Real, N>>(&mut self, block: B, c: E::Number) -> E::Number {
        let (input, memo) = self.tape.last(self.context.n, &self.z);
        block.by_factor(self.context.step(c), input, (self.w.q, self.w.p), (memo, self.work))
    }

    #[inline(always)]
    fn add_gradient(&mut self, weight: &E::Real, a: E::Number, b: E::Number) {
        self.sink.add(weight, a, b);
    }
}
