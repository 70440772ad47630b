//! A potential whose terms and sizes are data.

use std::boxed::Box;
use std::vec::Vec;

use super::dense::{ActivationKind, Dense};
use super::field::{Plain, Slot};
use super::program::{Leaves, Program};
use crate::dim::{Dim, Dyn};
use crate::engine::{Engine, outline, split_end};
use crate::layout::Room;
use crate::maths::{AnyActivation, Lane, Real};
use crate::potentials::mlp::{self, MlpKernel};
use crate::potentials::poly::PolyKernel;
use crate::potentials::quad::QuadKernel;
use crate::potentials::{At, Backprop, Numbers, Potential};

/// A closed form of `inputs` inputs, which is summed over consecutive groups of that many.
#[derive(Clone, Debug)]
pub struct Formula {
    pub inputs: usize,
    pub value: Program,
    pub gradient: Program,
    /// The gradient of u·∇V in the inputs, and then in the trained constants.
    pub pullback: Program,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Mlp { features: usize, widths: Vec<usize>, activation: ActivationKind },
    Poly { degree: usize },
    Quad,
    Formula(Box<Formula>),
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
                (mlp::room(inputs, features - inputs, neurons, activation.follows_from_value()), neurons)
            }
            Shape::Formula(formula) => {
                let programs = [&formula.value, &formula.gradient, &formula.pullback];
                (
                    Room::NONE,
                    Room::arrays(1, programs.iter().fold(0, |most, program| program.ops.len().max(most))),
                )
            }
            Shape::Poly { .. } | Shape::Quad => (Room::NONE, Room::NONE),
        };
        Self { shape, slot, room, spare }
    }
}

/// A formula with its trained constants.
#[derive(Clone, Copy)]
struct Closed<'a, T>(&'a Formula, &'a [T]);

impl<T: Real> Closed<'_, T> {
    /// Runs `program` on the group of inputs from `first`, and gives the result of each operation.
    #[inline(always)]
    fn run<'v, E: Engine<Real = T>>(
        self,
        program: &Program,
        at: At<E, Dyn>,
        first: usize,
        u: &[E::Number],
        mut spare: &'v mut [E::Unit],
    ) -> &'v [E::Number] {
        let v = E::numbers_mut(split_end(&mut spare, program.ops.len().div_ceil(E::SPAN)));
        program.run(at.e, Leaves { x: &at.x[first..], u, trained: self.1, parameters: at.parameters }, v);
        v
    }
}

impl<T: Real> Potential<T, Dyn> for Closed<'_, T> {
    fn value<E: Engine<Real = T>>(self, at: At<E, Dyn>, memo: &mut [E::Unit]) -> E::Number {
        let (program, groups) = (&self.0.value, (0..at.n.0).step_by(self.0.inputs));
        groups
            .fold(at.e.zero(), |sum, first| sum + self.run(program, at, first, &[], memo)[program.outputs[0]])
    }

    #[inline(always)]
    fn gradient<E: Engine<Real = T>>(
        self,
        at: At<E, Dyn>,
        factor: E::Number,
        out: &mut [E::Number],
        memo: &mut [E::Unit],
    ) {
        let (program, inputs) = (&self.0.gradient, self.0.inputs);
        for first in (0..at.n.0).step_by(inputs) {
            let v = self.run(program, at, first, &[], memo);
            for i in 0..inputs {
                out[first + i] = factor.mul_add(v[program.outputs[i]], out[first + i]);
            }
        }
    }

    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        at: At<E, Dyn>,
        u: &[E::Number],
        out: &mut [E::Number],
        back: Backprop<E>,
    ) {
        let (program, inputs) = (&self.0.pullback, self.0.inputs);
        for first in (0..at.n.0).step_by(inputs) {
            let v = self.run(program, at, first, &u[first..], back.work);
            for i in 0..inputs {
                out[first + i] += v[program.outputs[i]];
            }
            for c in inputs..program.outputs.len() {
                back.sink.add(&self.1[c - inputs], v[program.outputs[c]], at.e.splat(T::one()));
            }
        }
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        if self.0.pullback.outputs.len() > self.0.inputs {
            visit(self.1);
        }
    }
}

/// Evaluates `$body` with `$kernel` bound to a term's potential.
macro_rules! with_kernel {
    ($term:expr, $field:expr, |$kernel:ident| $body:expr) => {
        match &$term.shape {
            &Shape::Mlp { features, ref widths, activation } => {
                let $kernel = MlpKernel(Dense { field: $field, features, widths, activation });
                $body
            }
            Shape::Quad => {
                let $kernel = QuadKernel($field);
                $body
            }
            &Shape::Poly { degree } => {
                let $kernel = PolyKernel($field, Dyn(degree));
                $body
            }
            Shape::Formula(formula) => {
                let $kernel = Closed(formula, $field.0);
                $body
            }
        }
    };
}

/// One copy of a sum of terms.
#[derive(Clone, Copy)]
pub struct Terms<'a, T> {
    pub terms: &'a [Term],
    pub room: Room,
    pub weights: &'a [T],
    pub copy: usize,
}

/// These do not depend on a block's type of dimension, so all blocks share their kernels.
impl<'a, T: Real> Terms<'a, T> {
    /// The most common potential, a lone `mlp` of the `n` inputs themselves, needs no call but those of its layers.
    #[inline(always)]
    fn plain_mlp(self, n: usize) -> Option<MlpKernel<Dense<'a, Plain<'a, T>>>> {
        let [Term { shape: Shape::Mlp { features, widths, activation }, slot, .. }] = self.terms else {
            return None;
        };
        let field = Plain(slot.of(self.weights, self.copy));
        (*features == n).then_some(MlpKernel(Dense { field, features: n, widths, activation: *activation }))
    }

    #[inline(always)]
    fn add_gradients<E: Engine<Real = T>>(
        self,
        at: At<E, Dyn>,
        factor: E::Number,
        out: &mut [E::Number],
        memo: &mut [E::Unit],
    ) {
        if let Some(mlp) = self.plain_mlp(at.n.0) {
            return mlp.gradient(at, factor, out, memo);
        }
        outline!(at.e, {
            let mut start = 0;
            for term in self.terms {
                let (field, memo) = (term.slot.of(self.weights, self.copy), &mut memo[start..]);
                with_kernel!(term, field, |kernel| kernel.gradient(at, factor, out, memo));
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
        if let Some(mlp) = self.plain_mlp(at.n.0) {
            return mlp.pullback(at, u, out, back);
        }
        outline!(at.e, {
            let mut start = 0;
            for term in self.terms {
                let (field, back) = (term.slot.of(self.weights, self.copy), back.after(start));
                with_kernel!(term, field, |kernel| kernel.pullback(at, u, out, back));
                start += term.room.units(E::SPAN);
            }
        });
    }
}

#[inline(always)]
fn erased<E: Engine, N: Dim>(at: At<'_, E, N>) -> At<'_, E, Dyn> {
    At { e: at.e, n: Dyn(at.n.get()), x: at.x.as_ref(), parameters: at.parameters }
}

impl<T: Real, N: Dim> Potential<T, N> for Terms<'_, T> {
    #[inline(always)]
    fn room(self) -> Room {
        self.room
    }

    fn value<E: Engine<Real = T>>(self, at: At<E, N>, memo: &mut [E::Unit]) -> E::Number {
        self.terms.iter().fold(at.e.zero(), |sum, term| {
            let field = term.slot.of(self.weights, self.copy);
            sum + with_kernel!(term, field, |kernel| kernel.value(erased(at), memo))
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
        self.add_gradients(erased(at), factor, out.as_mut(), memo);
    }

    #[inline(always)]
    fn pullback<E: Engine<Real = T>>(
        self,
        at: At<E, N>,
        u: &Numbers<E, N>,
        out: &mut Numbers<E, N>,
        back: Backprop<E>,
    ) {
        self.add_pullbacks(erased(at), u.as_ref(), out.as_mut(), back);
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        for term in self.terms {
            let field = term.slot.of(self.weights, self.copy);
            match &term.shape {
                Shape::Formula(formula) => Closed(formula, field.0).fields(visit),
                Shape::Mlp { .. } | Shape::Poly { .. } | Shape::Quad => visit(field.0),
            }
        }
    }
}
