//! Straight-line arithmetic over lanes: a closed form, one of its derivatives, or a block's factor.

use std::vec::Vec;

use crate::dim::Dyn;
use crate::engine::{Engine, outline};
use crate::maths::{Lane, Outlined};
use crate::potentials::features::Vectors;

/// An operation on the results of earlier ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Number(f64),
    Input(usize),
    /// A component of the vector u in u·∇V.
    Direction(usize),
    /// A component of the slopes of a potential of features, or of the features' cotangents.
    Slope(usize),
    Cotangent(usize),
    /// The weight at this index.
    Trained(usize),
    Parameter(usize),
    Neg(usize),
    Add(usize, usize),
    Sub(usize, usize),
    Mul(usize, usize),
    Div(usize, usize),
    Pow(usize, usize),
    /// A power with a constant exponent. If that is whole, the base may be negative.
    Power(usize, f64),
    Sqrt(usize),
    Exp(usize),
    Ln(usize),
    Sin(usize),
    Cos(usize),
    Tanh(usize),
    Abs(usize),
    Sign(usize),
    Atan2(usize, usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub ops: Vec<Op>,
    pub outputs: Vec<usize>,
}

/// What a program reads.
pub struct Leaves<'a, E: Engine> {
    pub x: &'a [E::Number],
    pub vectors: Vectors<'a, E::Number>,
    pub weights: &'a [E::Real],
    pub parameters: &'a [E::Number],
}

impl Program {
    /// Writes the result of each operation to its place in `v`.
    #[inline(always)]
    pub(super) fn run<E: Engine>(&self, e: E, leaves: Leaves<E>, v: &mut [E::Number]) {
        outline!(e, Dyn, {
            for i in 0..self.ops.len() {
                v[i] = match self.ops[i] {
                    Op::Number(x) => e.zero().constant(x),
                    Op::Input(j) => leaves.x[j],
                    Op::Direction(j) => leaves.vectors[0][j],
                    Op::Slope(j) => leaves.vectors[1][j],
                    Op::Cotangent(j) => leaves.vectors[2][j],
                    Op::Trained(j) => e.splat(leaves.weights[j]),
                    Op::Parameter(k) => leaves.parameters[k],
                    Op::Neg(a) => -v[a],
                    Op::Add(a, b) => v[a] + v[b],
                    Op::Sub(a, b) => v[a] - v[b],
                    Op::Mul(a, b) => v[a] * v[b],
                    Op::Div(a, b) => v[a] / v[b],
                    Op::Pow(a, b) => v[a].powf(v[b]),
                    Op::Power(a, exponent) => v[a].power(exponent),
                    Op::Sqrt(a) => v[a].sqrt(),
                    Op::Exp(a) => v[a].outlined_exp(),
                    Op::Ln(a) => v[a].outlined_ln(),
                    Op::Sin(a) => v[a].outlined_sin(),
                    Op::Cos(a) => v[a].outlined_cos(),
                    Op::Tanh(a) => v[a].outlined_tanh(),
                    Op::Abs(a) => v[a].abs(),
                    Op::Sign(a) => v[a].sign(),
                    Op::Atan2(a, b) => v[a].outlined_atan2(v[b]),
                };
            }
        });
    }
}
