//! Expressions as a graph in which equal subexpressions are one node, simplified as they are built.
//!
//! Products are normalised to a number times powers of distinct factors, which is what makes the chain
//! rule's output collapse. Sums keep their written order and are never multiplied out, so that a
//! difference such as `x - x0` keeps its digits.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use crate::ast::Function;

/// A wider product is split, which keeps its derivatives linear in its length.
const FACTORS: usize = 8;

/// Whether a number is far enough from 1 to stand for units.
pub fn has_units(scale: f64) -> bool {
    !(1e-3..=1e3).contains(&scale.abs())
}

/// An `f64` that can be part of a key.
#[derive(Clone, Copy, Debug)]
pub struct Number(pub f64);

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Leaf {
    Input(usize),
    /// A component of the vector u in u·∇V.
    Direction(usize),
    /// The derivative of a learned potential in one of its features.
    Slope(usize),
    /// A feature's cotangent.
    Cotangent(usize),
    /// A trained constant of the formula's own.
    Trained(usize),
    /// A trained constant that the network declares, by its index among the plan's owners.
    Declared(usize),
    Parameter(usize),
    /// A Rust constant.
    Constant(usize),
}

/// A number times a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub scale: Number,
    pub node: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Leaf(Leaf),
    Sum(Value, Value),
    /// Bases and their exponents, in order of node. The empty product is node 0.
    Product(Vec<(Value, Number)>),
    /// A power whose exponent is not a literal.
    Power(Value, Value),
    Call(Function, Value),
    /// atan2.
    Angle(Value, Value),
}

impl Value {
    pub fn number(x: f64) -> Self {
        Self::of(0).times(x)
    }

    pub fn of(node: usize) -> Self {
        Self { scale: Number(1.0), node }
    }

    pub fn times(self, x: f64) -> Self {
        let scale = self.scale.0 * x;
        if scale == 0.0 {
            Self { scale: Number(0.0), node: 0 }
        } else {
            Self { scale: Number(scale), ..self }
        }
    }

    pub fn as_number(self) -> Option<f64> {
        (self.node == 0).then_some(self.scale.0)
    }

    fn is_zero(self) -> bool {
        self.scale.0 == 0.0
    }
}

impl Node {
    pub fn operands(&self) -> Vec<Value> {
        match self {
            Self::Leaf(_) => Vec::new(),
            Self::Sum(a, b) | Self::Power(a, b) | Self::Angle(a, b) => vec![*a, *b],
            Self::Product(factors) => factors.iter().map(|&(base, _)| base).collect(),
            Self::Call(_, x) => vec![*x],
        }
    }
}

/// A node comes after its operands.
pub struct Graph {
    pub nodes: Vec<Node>,
    index: HashMap<Node, usize>,
}

impl Graph {
    pub fn new() -> Self {
        Self { nodes: vec![Node::Product(Vec::new())], index: HashMap::new() }
    }

    fn intern(&mut self, node: Node) -> Value {
        Value::of(*self.index.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        }))
    }

    pub fn leaf(&mut self, leaf: Leaf) -> Value {
        self.intern(Node::Leaf(leaf))
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        let (a, b) = if a.node >= b.node { (a, b) } else { (b, a) };
        if b.is_zero() {
            a
        } else if a.node == b.node {
            Value::of(a.node).times(a.scale.0 + b.scale.0)
        } else {
            // A shared number comes out, and so does the sign, so that a − b and b − a are one node.
            // One that stands for units stays with its products, which need it to stay in range.
            let shared = if a.scale.0.abs() == b.scale.0.abs() && !has_units(a.scale.0) {
                a.scale.0
            } else {
                a.scale.0.signum()
            };
            let divided = |x: Value| Value::of(x.node).times(x.scale.0 / shared);
            self.intern(Node::Sum(divided(a), divided(b))).times(shared)
        }
    }

    fn factors(&self, node: usize) -> Vec<(Value, Number)> {
        match &self.nodes[node] {
            Node::Product(factors) => factors.clone(),
            _ => vec![(Value::of(node), Number(1.0))],
        }
    }

    fn product(&mut self, mut factors: Vec<(Value, Number)>) -> Value {
        factors.sort_by_key(|(base, _)| (base.node, base.scale.0.to_bits()));
        factors.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            kept.1.0 += if same { next.1.0 } else { 0.0 };
            same
        });
        factors.retain(|(_, exponent)| exponent.0 != 0.0);
        match factors[..] {
            [] => Value::number(1.0),
            [(base, Number(1.0))] => base,
            _ => self.intern(Node::Product(factors)),
        }
    }

    pub fn mul(&mut self, a: Value, b: Value) -> Value {
        let mut factors = [self.factors(a.node), self.factors(b.node)].concat();
        if factors.len() > FACTORS {
            factors = vec![(Value::of(a.node), Number(1.0)), (Value::of(b.node), Number(1.0))];
        }
        self.product(factors).times(a.scale.0 * b.scale.0)
    }

    pub fn div(&mut self, a: Value, b: Value) -> Value {
        let reciprocal = self.pow(Value::of(b.node), Value::number(-1.0));
        self.mul(Value::of(a.node), reciprocal).times(a.scale.0 / b.scale.0)
    }

    pub fn pow(&mut self, base: Value, exponent: Value) -> Value {
        let Some(e) = exponent.as_number() else { return self.intern(Node::Power(base, exponent)) };
        if let Some(x) = base.as_number() {
            return Value::number(x.powf(e));
        }
        let factors = self.factors(base.node);
        let (whole, unit) = (e.fract() == 0.0, base.scale.0.abs() == 1.0);
        // √(x²) is not x, and (σ/r)¹² is finite where σ¹² and r¹² underflow: both stay as written.
        let distributes = match factors[..] {
            _ if e.abs() == 1.0 => true,
            [(_, inner)] => whole && unit || base.scale.0 == 1.0 && inner.0.fract() != 0.0,
            _ => false,
        };
        if distributes {
            let raised = factors.into_iter().map(|(base, inner)| (base, Number(inner.0 * e))).collect();
            self.product(raised).times(base.scale.0.powf(e))
        } else {
            self.product(vec![(base, Number(e))])
        }
    }

    pub fn call(&mut self, function: Function, x: Value) -> Value {
        match function {
            _ if x.node == 0 => Value::number(function.apply(x.scale.0)),
            Function::Sqrt => self.pow(x, Value::number(0.5)),
            Function::Recip => self.pow(x, Value::number(-1.0)),
            Function::Tan => {
                let (sin, cos) = (self.call(Function::Sin, x), self.call(Function::Cos, x));
                self.div(sin, cos)
            }
            // A difference of exponentials would lose its digits near 0.
            Function::Sinh => {
                let (tanh, cosh) = (self.call(Function::Tanh, x), self.call(Function::Cosh, x));
                self.mul(tanh, cosh)
            }
            Function::Atan => self.angle(x, Value::number(1.0)),
            Function::Cos | Function::Cosh | Function::Abs if x.scale.0 < 0.0 => {
                self.call(function, x.times(-1.0))
            }
            Function::Sin | Function::Tanh | Function::Sign if x.scale.0 < 0.0 => {
                self.call(function, x.times(-1.0)).times(-1.0)
            }
            _ => self.intern(Node::Call(function, x)),
        }
    }

    pub fn angle(&mut self, y: Value, x: Value) -> Value {
        match (y.as_number(), x.as_number()) {
            (Some(y), Some(x)) => Value::number(y.atan2(x)),
            _ => self.intern(Node::Angle(y, x)),
        }
    }

    /// √(1 − x²), in a form that keeps its digits near ±1.
    fn complement(&mut self, x: Value) -> Value {
        let (less, more) = (self.add(Value::number(1.0), x.times(-1.0)), self.add(Value::number(1.0), x));
        let product = self.mul(less, more);
        self.call(Function::Sqrt, product)
    }

    /// Σ aᵢ bᵢ.
    pub fn dot(&mut self, a: fn(usize) -> Leaf, b: &[Value]) -> Value {
        b.iter().enumerate().fold(Value::number(0.0), |sum, (i, &b)| {
            let a = self.leaf(a(i));
            let term = self.mul(a, b);
            self.add(sum, term)
        })
    }

    /// The derivatives of `y` in `leaves`, by one reverse sweep, so that they share their work.
    pub fn gradient(&mut self, y: Value, leaves: &[Leaf]) -> Vec<Value> {
        let leaves: Vec<usize> = leaves.iter().map(|&leaf| self.leaf(leaf).node).collect();
        let mut adjoints = vec![Value::number(0.0); self.nodes.len()];
        adjoints[y.node] = Value::number(y.scale.0);
        for node in (1..=y.node).rev() {
            let adjoint = adjoints[node];
            if adjoint.is_zero() {
                continue;
            }
            for (operand, partial) in self.partials(node) {
                let share = self.mul(adjoint, partial).times(operand.scale.0);
                adjoints[operand.node] = self.add(adjoints[operand.node], share);
            }
        }
        leaves.into_iter().map(|leaf| adjoints[leaf]).collect()
    }

    /// Each operand of `node`, with the derivative of `node` in it.
    fn partials(&mut self, node: usize) -> Vec<(Value, Value)> {
        let (this, one) = (Value::of(node), Value::number(1.0));
        match self.nodes[node].clone() {
            Node::Leaf(_) => Vec::new(),
            Node::Sum(a, b) => vec![(a, one), (b, one)],
            Node::Product(factors) => (0..factors.len())
                .map(|i| {
                    let mut lowered = factors.clone();
                    lowered[i].1.0 -= 1.0;
                    (factors[i].0, self.product(lowered).times(factors[i].1.0))
                })
                .collect(),
            Node::Power(base, exponent) => {
                let less = self.add(exponent, Value::number(-1.0));
                let lowered = self.pow(base, less);
                let ln = self.call(Function::Ln, base);
                vec![(base, self.mul(exponent, lowered)), (exponent, self.mul(this, ln))]
            }
            Node::Angle(y, x) => {
                let (yy, xx) = (self.mul(y, y), self.mul(x, x));
                let square = self.add(yy, xx);
                vec![(y, self.div(x, square)), (x, self.div(y, square).times(-1.0))]
            }
            Node::Call(function, x) => {
                let derivative = match function {
                    Function::Sqrt | Function::Recip | Function::Tan | Function::Sinh | Function::Atan => {
                        unreachable!("`call` writes these with other nodes")
                    }
                    Function::Cosh => self.call(Function::Sinh, x),
                    Function::Abs => self.call(Function::Sign, x),
                    Function::Sign => Value::number(0.0),
                    Function::Asin | Function::Acos => {
                        let cosine = self.complement(x);
                        self.div(one, cosine).times(if function == Function::Asin { 1.0 } else { -1.0 })
                    }
                    Function::Exp => this,
                    Function::Ln => self.div(one, x),
                    Function::Sin => self.call(Function::Cos, x),
                    Function::Cos => self.call(Function::Sin, x).times(-1.0),
                    Function::Tanh => {
                        let square = self.mul(this, this);
                        self.add(one, square.times(-1.0))
                    }
                };
                vec![(x, derivative)]
            }
        }
    }
}
