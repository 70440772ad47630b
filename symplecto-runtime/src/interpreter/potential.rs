//! A potential whose terms and sizes are data.

use std::boxed::Box;
use std::vec::Vec;

use super::closed::{Closed, FeatureGroups, Formula};
use super::dense::{ActivationKind, Dense};
use super::field::{Plain, Slot};
use super::program::Program;
use crate::blocks::TEMPORARIES;
use crate::dim::{Dim, Dyn};
use crate::engine::{Engine, outline};
use crate::layout::Room;
use crate::maths::{AnyActivation, Real};
use crate::potentials::mlp::{self, MlpKernel};
use crate::potentials::poly::PolyKernel;
use crate::potentials::quad::QuadKernel;
use crate::potentials::{At, Backprop, Featured, Hamiltonian, Numbers, Potential, features};

#[derive(Clone, Debug)]
pub enum Shape {
    Mlp {
        features: usize,
        widths: Vec<usize>,
        activation: ActivationKind,
    },
    Poly {
        degree: usize,
    },
    Quad,
    Formula(Box<Formula>),
    /// Features, and the learned term of each group.
    Featured(Box<(FeatureGroups, Term)>),
}

/// One term of a sum.
#[derive(Clone, Debug)]
pub struct Term {
    pub(super) shape: Shape,
    pub(super) slot: Slot,
    /// Its memo.
    pub room: Room,
    /// The temporaries that it takes beyond a block's.
    pub(super) spare: Room,
}

impl Term {
    /// For a potential of `inputs` inputs.
    pub fn new(shape: Shape, slot: Slot, inputs: usize) -> Self {
        let (room, spare) = match &shape {
            Shape::Mlp { features, widths, activation } => {
                let neurons =
                    widths.iter().fold(Room::NONE, |room, &width| room.plus(Room::arrays(1, width)));
                let room = mlp::room(inputs, features - inputs, neurons, activation.follows_from_value());
                (room, neurons.plus(Room::arrays(1, *features)))
            }
            Shape::Formula(formula) => {
                let programs = [&formula.value, &formula.gradient, &formula.pullback];
                (Room::NONE, results(programs.into_iter().chain(&formula.expansion)))
            }
            Shape::Featured(featured) => {
                let (of, learned) = &**featured;
                let temporaries = Room::arrays(TEMPORARIES, of.width).plus(results(&of.stages));
                (features::room(learned.room, (of.groups, of.width)), learned.spare.plus(temporaries))
            }
            Shape::Poly { .. } | Shape::Quad => (Room::NONE, Room::NONE),
        };
        Self { shape, slot, room, spare }
    }
}

/// Room for the results of any one of `programs`.
fn results<'a>(programs: impl IntoIterator<Item = &'a Program>) -> Room {
    Room::arrays(1, programs.into_iter().fold(0, |most, program| program.ops.len().max(most)))
}

/// Evaluates `$body` with `$kernel` bound to a term's potential.
macro_rules! with_kernel {
    ($terms:ident, $term:expr, |$kernel:ident| $body:expr) => {{
        let field = $term.slot.of($terms.weights, $terms.copy);
        match &$term.shape {
            &Shape::Mlp { features, ref widths, activation } => {
                let $kernel =
                    MlpKernel(Dense { field, features, widths, activation, uniform: $terms.uniform });
                $body
            }
            Shape::Quad => {
                let $kernel = QuadKernel(field);
                $body
            }
            &Shape::Poly { degree } => {
                let $kernel = PolyKernel(field, Dyn(degree));
                $body
            }
            Shape::Formula(formula) => {
                let $kernel = Closed(&**formula, $terms.weights);
                $body
            }
            Shape::Featured(featured) => {
                let $kernel = $terms.featured(featured);
                $body
            }
        }
    }};
}

/// One copy of a sum of terms.
///
/// With `HOT`, a block that uses it gets a lone `mlp`'s kernel inline. The rarer blocks are not worth that compile time.
#[derive(Clone, Copy)]
pub struct Terms<'a, T, const HOT: bool = false> {
    pub terms: &'a [Term],
    pub room: Room,
    pub weights: &'a [T],
    pub copy: usize,
    /// Whether all lanes have the same inputs.
    pub uniform: bool,
}

impl<'a, T, const HOT: bool> Terms<'a, T, HOT> {
    #[inline(always)]
    pub fn with<const OTHER: bool>(self) -> Terms<'a, T, OTHER> {
        let Self { terms, room, weights, copy, uniform } = self;
        Terms { terms, room, weights, copy, uniform }
    }
}

/// These do not depend on a block's type of dimension, so all blocks share their kernels.
impl<'a, T: Real> Terms<'a, T> {
    #[inline(always)]
    fn featured(
        self,
        (of, learned): &'a (FeatureGroups, Term),
    ) -> Featured<Closed<'a, FeatureGroups, T>, Self> {
        Featured(
            Closed(of, self.weights),
            Self { terms: core::slice::from_ref(learned), room: learned.room, ..self },
        )
    }

    /// The most common potential, a lone `mlp` of the `n` inputs themselves, needs no call but those of its layers.
    #[inline(always)]
    fn plain_mlp(self, n: usize) -> Option<MlpKernel<Dense<'a, Plain<'a, T>>>> {
        let [Term { shape: Shape::Mlp { features, widths, activation }, slot, .. }] = self.terms else {
            return None;
        };
        let (field, activation) = (Plain(slot.of(self.weights, self.copy)), *activation);
        (*features == n).then_some(MlpKernel(Dense {
            field,
            features: n,
            widths,
            activation,
            uniform: self.uniform,
        }))
    }

    #[inline(always)]
    fn add_gradients<E: Engine<Real = T>>(
        self,
        at: At<E, Dyn>,
        factor: E::Number,
        out: &mut [E::Number],
        memo: &mut [E::Unit],
    ) {
        outline!(at.e, Dyn, {
            let mut start = 0;
            for term in self.terms {
                let memo = &mut memo[start..];
                with_kernel!(self, term, |kernel| kernel.gradient(at, factor, out, memo));
                start += term.room.units(E::SPAN);
            }
        });
    }

    #[inline(always)]
    fn add_pullbacks<E: Engine<Real = T>>(
        self,
        at: At<E, Dyn>,
        u: &[E::Number],
        out: &mut [E::Number],
        mut back: Backprop<E>,
    ) {
        outline!(at.e, Dyn, {
            let mut start = 0;
            for term in self.terms {
                let back = back.after(start);
                with_kernel!(self, term, |kernel| kernel.pullback(at, u, out, back));
                start += term.room.units(E::SPAN);
            }
        });
    }
}

#[inline(always)]
fn erased<E: Engine, N: Dim>(at: At<'_, E, N>) -> At<'_, E, Dyn> {
    At { e: at.e, n: Dyn(at.n.get()), x: at.x.as_ref(), parameters: at.parameters }
}

impl<T: Real, N: Dim, const HOT: bool> Potential<T, N> for Terms<'_, T, HOT> {
    #[inline(always)]
    fn room(self) -> Room {
        self.room
    }

    fn value<E: Engine<Real = T>>(self, at: At<E, N>, memo: &mut [E::Unit]) -> E::Number {
        let terms = self.with::<false>();
        self.terms.iter().fold(at.e.zero(), |sum, term| {
            sum + with_kernel!(terms, term, |kernel| kernel.value(erased(at), memo))
        })
    }

    #[inline(always)]
    fn gradient<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        factor: E::Number,
        out: &mut Numbers<E, N>,
        memo: &mut [E::Unit],
    ) {
        let terms = self.with::<false>();
        if const { HOT }
            && let Some(mlp) = terms.plain_mlp(at.n.get())
        {
            return mlp.gradient(erased(at), factor, out.as_mut(), memo);
        }
        terms.add_gradients(erased(at), factor, out.as_mut(), memo);
    }

    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        u: &Numbers<E, N>,
        out: &mut Numbers<E, N>,
        back: Backprop<E>,
    ) {
        let terms = self.with::<false>();
        if const { HOT }
            && let Some(mlp) = terms.plain_mlp(at.n.get())
        {
            return mlp.pullback(erased(at), u.as_ref(), out.as_mut(), back);
        }
        terms.add_pullbacks(erased(at), u.as_ref(), out.as_mut(), back);
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        for term in self.terms {
            let field = term.slot.of(self.weights, self.copy);
            match &term.shape {
                Shape::Formula(formula) => Closed(&**formula, self.weights).fields(visit),
                Shape::Mlp { .. } | Shape::Poly { .. } | Shape::Quad | Shape::Featured(_) => visit(field.0),
            }
        }
    }
}

impl<T: Real> Hamiltonian<T, Dyn> for Terms<'_, T> {
    #[inline(always)]
    fn expand<E: Engine<Real = T>>(
        self,
        at: At<E, Dyn>,
        gradient: &mut [E::Number],
        hessian: &mut [E::Number],
        memo: &mut [E::Unit],
    ) {
        let mut start = 0;
        for term in self.terms {
            let memo = &mut memo[start..];
            match &term.shape {
                Shape::Formula(formula) => {
                    Closed(&**formula, self.weights).expand(at, gradient, hessian, memo)
                }
                Shape::Featured(featured) => self.featured(featured).expand(at, gradient, hessian, memo),
                Shape::Mlp { .. } | Shape::Poly { .. } | Shape::Quad => {
                    unreachable!("the language refuses it")
                }
            }
            start += term.room.units(E::SPAN);
        }
    }
}
