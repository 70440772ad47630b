//! What a trace holds.

use std::vec::Vec;

use crate::maths::{Lane, Scalar};

/// An elementary function of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Sqrt,
    Exp,
    Ln,
    Sin,
    Cos,
    Tanh,
    /// ln(1 + eˣ).
    Softplus,
    /// 1/(1 + e⁻ˣ).
    Logistic,
    Sign,
}

/// An operation. From `Neg` on, it acts on numbers or, neuron by neuron, on layers and constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A component of the state before the block.
    State(usize),
    Parameter(usize),
    /// The bits of an `f64` that stands in the kernels' code.
    Literal(u64),
    /// The bits of an `f64` that comes from the weights.
    Weight(u64),
    /// A layer of weights: one of the trace's tables.
    Table(usize),
    /// Its operands as a layer.
    Gather,
    /// One neuron of a layer.
    Element(usize),
    /// Wx, plus a second operand if there is one. The table has a row for each neuron of x.
    Product(usize),
    /// The scalar product of a table and a layer.
    Dot(usize),
    Neg,
    Add,
    Sub,
    Mul,
    Div,
    /// a · b + c.
    MulAdd,
    /// c where a < b, and elsewhere d.
    IfBelow,
    Call(Function),
    /// The angle of the point (b, a).
    Atan2,
    And,
    Xor,
    ShiftLeft(u32),
    ShiftRight(u32),
}

impl Op {
    /// Its value, if it is a constant.
    pub fn constant(self) -> Option<f64> {
        match self {
            Self::Literal(bits) | Self::Weight(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// Its result on these numbers, if it acts on numbers.
    pub fn evaluate(self, operands: &[f64]) -> Option<f64> {
        let [a, b, c, d] = core::array::from_fn(|i| Scalar(operands.get(i).copied().unwrap_or_default()));
        let result = match self {
            Self::State(_) | Self::Parameter(_) | Self::Literal(_) | Self::Weight(_) => return None,
            Self::Table(_) | Self::Gather | Self::Element(_) | Self::Product(_) | Self::Dot(_) => {
                return None;
            }
            Self::Neg => -a,
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::MulAdd => a.mul_add(b, c),
            Self::IfBelow => a.if_below(b, c, d),
            Self::Call(function) => return Some(function.of(a.0)),
            Self::Atan2 => a.atan2(b),
            Self::And => a.and(b),
            Self::Xor => a.xor(b),
            Self::ShiftLeft(bits) => a.shift_left(bits),
            Self::ShiftRight(bits) => a.shift_right(bits),
        };
        Some(result.0)
    }
}

impl Function {
    /// Its value, as the kernels compute it.
    pub fn of(self, x: f64) -> f64 {
        let x = Scalar(x);
        let result = match self {
            Self::Sqrt => x.sqrt(),
            Self::Exp => x.exp(),
            Self::Ln => x.ln(),
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tanh => x.tanh(),
            Self::Softplus => x.softplus().0,
            Self::Logistic => x.softplus().1,
            Self::Sign => x.sign(),
        };
        result.0
    }
}

/// An operation on the results of earlier nodes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub operands: Vec<usize>,
    /// The number of neurons, if the result is a layer.
    pub layer: Option<usize>,
}

/// One block, with nothing that its image does not need.
#[derive(Clone, Debug)]
pub struct Program {
    pub nodes: Vec<Node>,
    /// The node of each component of the image.
    pub outputs: Vec<usize>,
}

/// A whole map.
#[derive(Clone, Debug)]
pub struct Trace {
    /// No two are equal.
    pub programs: Vec<Program>,
    /// The program of each block, in the order in which they act.
    pub sequence: Vec<usize>,
    pub tables: Vec<Vec<f64>>,
}
