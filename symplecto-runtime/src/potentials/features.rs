//! `of = …`: V(x) = Σ U(y), for a learned U and groups of closed-form features y = φ(x).

use core::marker::PhantomData;

use super::formula::in_lanes;
use super::{At, Backprop, Hamiltonian, Numbers, Potential, keep, kept};
use crate::dim::{Const, Dim, Len};
use crate::engine::{Engine, Sink, outline};
use crate::layout::Room;
use crate::maths::{Lane, Real};

/// What is asked of the features. Of all groups together, s = ∇U(y) are the slopes, and ȳ the cotangents.
#[derive(Clone, Copy)]
pub enum Stage {
    /// y.
    Values,
    /// The gradient of s·φ in x, which is ∇V.
    Gradient,
    /// ẏ, the derivative of φ along u.
    Tangents,
    /// The gradient of s·ẏ + ȳ·φ in x, and then in the constants.
    Pullback,
}

/// u, s and ȳ, as far as a stage reads them.
pub type Vectors<'a, L> = [&'a [L]; 3];

/// A reference to some features.
pub trait Features<T: Real>: Copy {
    /// The number of features in a group.
    type Width: Dim;
    /// The groups and their width, if the compiler knows them.
    const SHAPE: (usize, usize) = (0, 0);

    /// The groups and their width.
    fn shape(self) -> (usize, Self::Width);
    /// The `c`th constant that they read.
    fn constant(&self, c: usize) -> &T;
    /// Hands each result of a stage, with its index, to `finish`.
    fn run<E: Engine<Real = T>, N: Dim>(
        self,
        stage: Stage,
        at: At<E, N>,
        vectors: Vectors<E::Number>,
        spare: &mut [E::Unit],
        finish: impl FnMut(usize, E::Number),
    );
}

/// The features of field number `ID` of a network, which read `C` constants. The macro writes them out.
pub trait ClosedFeatures<const ID: usize, const C: usize> {
    /// Hands each result of a stage, with its index, to `finish`.
    fn run<L: Lane>(
        stage: Stage,
        x: &[L],
        theta: &[L; C],
        mu: &[L],
        vectors: Vectors<L>,
        finish: impl FnMut(usize, L),
    );
}

/// The closed features of `F`, in `G` groups of `W`, with their constants.
pub struct FeaturesOf<'a, F, T, const ID: usize, const C: usize, const G: usize, const W: usize>(
    pub [&'a T; C],
    pub PhantomData<F>,
);

impl<F, T, const ID: usize, const C: usize, const G: usize, const W: usize> Clone
    for FeaturesOf<'_, F, T, ID, C, G, W>
{
    fn clone(&self) -> Self {
        *self
    }
}
impl<F, T, const ID: usize, const C: usize, const G: usize, const W: usize> Copy
    for FeaturesOf<'_, F, T, ID, C, G, W>
{
}

impl<F: ClosedFeatures<ID, C>, T: Real, const ID: usize, const C: usize, const G: usize, const W: usize>
    Features<T> for FeaturesOf<'_, F, T, ID, C, G, W>
{
    type Width = Const<W>;
    const SHAPE: (usize, usize) = (G, W);

    #[inline(always)]
    fn shape(self) -> (usize, Const<W>) {
        (G, Const)
    }

    #[inline(always)]
    fn constant(&self, c: usize) -> &T {
        self.0[c]
    }

    #[inline(always)]
    fn run<E: Engine<Real = T>, N: Dim>(
        self,
        stage: Stage,
        at: At<E, N>,
        vectors: Vectors<E::Number>,
        _: &mut [E::Unit],
        finish: impl FnMut(usize, E::Number),
    ) {
        F::run(stage, at.x.as_ref(), &in_lanes(at.e, self.0), at.parameters, vectors, finish);
    }
}

/// The memo for groups of some width: y, s, and what U keeps of each group.
pub const fn room(learned: Room, (groups, width): (usize, usize)) -> Room {
    learned.times(groups).plus(Room::arrays(2, groups * width))
}

/// Features, and the potential U of each group.
#[derive(Clone, Copy)]
pub struct Featured<F, U>(pub F, pub U);

#[inline(always)]
fn group<'a, E: Engine, N: Dim, W: Dim>(at: At<'a, E, N>, width: W, y: &'a [E::Number]) -> At<'a, E, W> {
    At { e: at.e, n: width, x: width.view(y), parameters: at.parameters }
}

impl<T: Real, N: Dim, F: Features<T>, U: Potential<T, F::Width>> Potential<T, N> for Featured<F, U> {
    const ROOM: Room = room(U::ROOM, F::SHAPE);

    #[inline(always)]
    fn room(self) -> Room {
        let (groups, width) = self.0.shape();
        room(self.1.room(), (groups, width.get()))
    }

    fn value<E: Engine<Real = T>>(self, at: At<E, N>, memo: &mut [E::Unit]) -> E::Number {
        let (groups, width) = self.0.shape();
        let (y, memo) = keep::<E>(groups * width.get(), memo);
        self.0.run(Stage::Values, at, [&[]; 3], memo, |j, value| y[j] = value);
        y.chunks(width.get()).fold(at.e.zero(), |sum, y| sum + self.1.value(group(at, width, y), memo))
    }

    #[inline(always)]
    fn gradient<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        factor: E::Number,
        out: &mut Numbers<E, N>,
        memo: &mut [E::Unit],
    ) {
        outline!(at.e, N, {
            let ((groups, width), stride) = (self.0.shape(), self.1.room().units(E::SPAN));
            let (y, memo) = keep::<E>(groups * width.get(), memo);
            let (s, memo) = keep::<E>(y.len(), memo);
            self.0.run(
                Stage::Values,
                at,
                [&[]; 3],
                memo,
                #[inline(always)]
                |j, value| (y[j], s[j]) = (value, -at.e.zero()),
            );
            for g in 0..groups {
                let (y, s) = (&y[g * width.get()..], width.view_mut(&mut s[g * width.get()..]));
                self.1.gradient(group(at, width, y), factor.constant(1.0), s, &mut memo[g * stride..]);
            }
            self.0.run(
                Stage::Gradient,
                at,
                [&[], s, &[]],
                memo,
                #[inline(always)]
                |i, slope| out[i] = factor.mul_add(slope, out[i]),
            );
        })
    }

    /// u·∇V = s·ẏ, and U turns ẏ into ȳ = ∇²U ẏ.
    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        u: &Numbers<E, N>,
        out: &mut Numbers<E, N>,
        back: Backprop<E>,
    ) {
        outline!(at.e, N, {
            let ((groups, width), stride, n) = (self.0.shape(), self.1.room().units(E::SPAN), at.n.get());
            let (y, back) = kept(groups * width.get(), back);
            let (s, Backprop { memo, work, sink }) = kept(y.len(), back);
            let (dy, work) = keep::<E>(y.len(), work);
            let (bar, work) = keep::<E>(y.len(), work);
            self.0.run(
                Stage::Tangents,
                at,
                [u.as_ref(), &[], &[]],
                work,
                #[inline(always)]
                |j, tangent| (dy[j], bar[j]) = (tangent, -at.e.zero()),
            );
            for g in 0..groups {
                let (first, back) = (g * width.get(), Backprop { memo: &memo[g * stride..], work, sink });
                let (dy, bar) = (width.view(&dy[first..]), width.view_mut(&mut bar[first..]));
                self.1.pullback(group(at, width, &y[first..]), dy, bar, back);
            }
            self.0.run(
                Stage::Pullback,
                at,
                [u.as_ref(), s, bar],
                work,
                #[inline(always)]
                |i, slope| {
                    if i < n {
                        out[i] += slope
                    } else {
                        sink.add(self.0.constant(i - n), slope, slope.constant(1.0))
                    }
                },
            );
        })
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        self.1.fields(visit);
    }
}

impl<T: Real, N: Dim, F: Features<T>, U: Potential<T, F::Width>> Hamiltonian<T, N> for Featured<F, U> {
    /// Each row of the Hessian is a pullback.
    #[inline(always)]
    fn expand<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        gradient: &mut Numbers<E, N>,
        hessian: &mut [E::Number],
        mut memo: &mut [E::Unit],
    ) {
        let (n, zero, one) = (at.n.get(), at.e.zero(), at.e.splat(T::one()));
        self.gradient(at, one, gradient, memo);
        let mut u = at.e.buffer(at.n, zero, &mut memo);
        let (memo, work) = memo.split_at_mut(Potential::<T, N>::room(self).units(E::SPAN));
        for i in 0..n {
            u[i] = one;
            let back = Backprop { memo, work, sink: &mut Sink::none() };
            self.pullback(at, &u, at.n.view_mut(&mut hessian[i * n..]), back);
            u[i] = zero;
        }
    }
}
