//! Closed forms whose programs are data: formulas, and the features of learned potentials.

use std::vec::Vec;

use super::program::{Leaves, Program};
use crate::dim::{Dim, Dyn};
use crate::engine::{Engine, split_end};
use crate::maths::{Lane, Real};
use crate::potentials::features::{Features, Vectors};
use crate::potentials::{At, Backprop, Hamiltonian, Potential, Stage};

/// A closed form of `inputs` inputs, which is summed over consecutive groups of that many.
#[derive(Clone, Debug)]
pub struct Formula {
    pub inputs: usize,
    /// The index of each trained constant among the weights.
    pub constants: Vec<usize>,
    /// Whether the first of them are a field of its own.
    pub has_field: bool,
    pub value: Program,
    pub gradient: Program,
    /// The gradient of u·∇V in the inputs, and then in the trained constants.
    pub pullback: Program,
    /// ∇V, and then ∇²V row by row, if a flow uses it.
    pub expansion: Option<Program>,
}

/// Groups of features.
#[derive(Clone, Debug)]
pub struct FeatureGroups {
    pub groups: usize,
    pub width: usize,
    /// The index of each trained constant among the weights.
    pub constants: Vec<usize>,
    /// One for each [`Stage`].
    pub stages: [Program; 4],
}

/// A closed form, with the network's weights.
pub struct Closed<'a, F, T>(pub &'a F, pub &'a [T]);

impl<F, T> Clone for Closed<'_, F, T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<F, T> Copy for Closed<'_, F, T> {}

impl<F, T: Real> Closed<'_, F, T> {
    /// Runs `program` on the inputs from `first`, and gives the result of each operation.
    #[inline(always)]
    fn results<'v, E: Engine<Real = T>, N: Dim>(
        self,
        program: &Program,
        at: At<E, N>,
        first: usize,
        vectors: Vectors<E::Number>,
        mut spare: &'v mut [E::Unit],
    ) -> &'v [E::Number] {
        let v = E::numbers_mut(split_end(&mut spare, program.ops.len().div_ceil(E::SPAN)));
        let x = &at.x.as_ref()[first..];
        program.run(at.e, Leaves { x, vectors, weights: self.1, parameters: at.parameters }, v);
        v
    }
}

impl<T: Real> Potential<T, Dyn> for Closed<'_, Formula, T> {
    fn value<E: Engine<Real = T>>(self, at: At<E, Dyn>, memo: &mut [E::Unit]) -> E::Number {
        let (program, groups) = (&self.0.value, (0..at.n.0).step_by(self.0.inputs));
        groups.fold(at.e.zero(), |sum, first| {
            sum + self.results(program, at, first, [&[]; 3], memo)[program.outputs[0]]
        })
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
            let v = self.results(program, at, first, [&[]; 3], memo);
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
            let v = self.results(program, at, first, [&u[first..], &[], &[]], back.work);
            for i in 0..inputs {
                out[first + i] += v[program.outputs[i]];
            }
            for c in inputs..program.outputs.len() {
                back.sink.add(
                    &self.1[self.0.constants[c - inputs]],
                    v[program.outputs[c]],
                    at.e.splat(T::one()),
                );
            }
        }
    }

    fn fields(self, visit: &mut dyn FnMut(&[T])) {
        if self.0.has_field {
            visit(&self.1[self.0.constants[0]..]);
        }
    }
}

impl<T: Real> Hamiltonian<T, Dyn> for Closed<'_, Formula, T> {
    #[inline(always)]
    fn expand<E: Engine<Real = T>>(
        self,
        at: At<E, Dyn>,
        gradient: &mut [E::Number],
        hessian: &mut [E::Number],
        memo: &mut [E::Unit],
    ) {
        let program = self.0.expansion.as_ref().expect("a flow's formula has its Hessian");
        let (v, (first, second)) =
            (self.results(program, at, 0, [&[]; 3], memo), program.outputs.split_at(at.n.0));
        for i in 0..first.len() {
            gradient[i] += v[first[i]];
        }
        for i in 0..second.len() {
            hessian[i] += v[second[i]];
        }
    }
}

impl<T: Real> Features<T> for Closed<'_, FeatureGroups, T> {
    type Width = Dyn;

    #[inline(always)]
    fn shape(self) -> (usize, Dyn) {
        (self.0.groups, Dyn(self.0.width))
    }

    #[inline(always)]
    fn constant(&self, c: usize) -> &T {
        &self.1[self.0.constants[c]]
    }

    #[inline(always)]
    fn run<E: Engine<Real = T>, N: Dim>(
        self,
        stage: Stage,
        at: At<E, N>,
        vectors: Vectors<E::Number>,
        spare: &mut [E::Unit],
        mut finish: impl FnMut(usize, E::Number),
    ) {
        let program = &self.0.stages[stage as usize];
        let v = self.results(program, at, 0, vectors, spare);
        for i in 0..program.outputs.len() {
            finish(i, v[program.outputs[i]]);
        }
    }
}
