//! From a graph to straight-line code, with as few divisions and roots as a person would use.

use std::collections::{BTreeSet, HashMap};

use super::graph::{Graph, Leaf, Node, Number, Value, has_units};
use super::range::{self, Degrees};
use crate::ast::Function;

/// The largest power that is multiplied out.
const MULTIPLIED: f64 = 1024.0;

/// An operation on the results of earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Number(Number),
    Leaf(Leaf),
    Neg(usize),
    Add(usize, usize),
    Sub(usize, usize),
    Mul(usize, usize),
    Div(usize, usize),
    Pow(usize, usize),
    Atan2(usize, usize),
    Call(Function, usize),
}

impl Op {
    fn renumbered(self, places: &[usize]) -> Self {
        match self {
            Self::Number(_) | Self::Leaf(_) => self,
            Self::Neg(a) => Self::Neg(places[a]),
            Self::Call(function, a) => Self::Call(function, places[a]),
            Self::Add(a, b) => Self::Add(places[a], places[b]),
            Self::Sub(a, b) => Self::Sub(places[a], places[b]),
            Self::Mul(a, b) => Self::Mul(places[a], places[b]),
            Self::Div(a, b) => Self::Div(places[a], places[b]),
            Self::Pow(a, b) => Self::Pow(places[a], places[b]),
            Self::Atan2(a, b) => Self::Atan2(places[a], places[b]),
        }
    }

    pub fn operands(self) -> Vec<usize> {
        match self {
            Self::Number(_) | Self::Leaf(_) => Vec::new(),
            Self::Neg(a) | Self::Call(_, a) => vec![a],
            Self::Add(a, b)
            | Self::Sub(a, b)
            | Self::Mul(a, b)
            | Self::Div(a, b)
            | Self::Pow(a, b)
            | Self::Atan2(a, b) => {
                vec![a, b]
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    pub ops: Vec<Op>,
    pub outputs: Vec<usize>,
}

impl Program {
    pub fn new(graph: &Graph, outputs: &[Value]) -> Self {
        let mut live = vec![false; graph.nodes.len()];
        outputs.iter().for_each(|output| live[output.node] = true);
        let mut lowering = Lowering::new(graph);
        for (id, node) in graph.nodes.iter().enumerate().rev() {
            if live[id] {
                node.operands().iter().for_each(|operand| live[operand.node] = true);
                if let Node::Product(factors) = node {
                    factors.iter().for_each(|&factor| lowering.count(factor));
                }
            }
        }
        for (id, node) in graph.nodes.iter().enumerate().skip(1).filter(|&(id, _)| live[id]) {
            let result = lowering.node(node);
            lowering.results.insert(id, result);
        }
        let outputs = outputs.iter().map(|&output| lowering.value(output)).collect();
        Self { ops: lowering.ops, outputs }.pruned()
    }

    /// Without the operations that no output needs.
    fn pruned(self) -> Self {
        let mut live = vec![false; self.ops.len()];
        self.outputs.iter().for_each(|&output| live[output] = true);
        for (i, op) in self.ops.iter().enumerate().rev() {
            op.operands().into_iter().for_each(|operand| live[operand] |= live[i]);
        }
        let (mut ops, mut places) = (Vec::new(), Vec::new());
        for (op, live) in self.ops.into_iter().zip(live) {
            places.push(ops.len());
            ops.extend(live.then(|| op.renumbered(&places)));
        }
        Self { ops, outputs: self.outputs.iter().map(|&output| places[output]).collect() }
    }

    pub fn evaluate(&self, leaf: impl Fn(Leaf) -> f64) -> Vec<f64> {
        let mut v: Vec<f64> = Vec::with_capacity(self.ops.len());
        for &op in &self.ops {
            v.push(match op {
                Op::Number(x) => x.0,
                Op::Leaf(l) => leaf(l),
                Op::Neg(a) => -v[a],
                Op::Add(a, b) => v[a] + v[b],
                Op::Sub(a, b) => v[a] - v[b],
                Op::Mul(a, b) => v[a] * v[b],
                Op::Div(a, b) => v[a] / v[b],
                Op::Pow(a, b) => v[a].powf(v[b]),
                Op::Atan2(a, b) => v[a].atan2(v[b]),
                Op::Call(function, a) => function.apply(v[a]),
            });
        }
        self.outputs.iter().map(|&output| v[output]).collect()
    }

    pub fn leaves(&self) -> impl Iterator<Item = Leaf> {
        self.ops.iter().filter_map(|op| if let Op::Leaf(leaf) = op { Some(*leaf) } else { None })
    }

    /// The declared constants that it reads, in order.
    pub fn declared(&self) -> Vec<usize> {
        let declared =
            self.leaves().filter_map(|leaf| if let Leaf::Declared(i) = leaf { Some(i) } else { None });
        BTreeSet::from_iter(declared).into_iter().collect()
    }

    pub fn reads(&self, leaf: Leaf) -> bool {
        self.ops.contains(&Op::Leaf(leaf))
    }

    /// Whether no literal arithmetic in it divided by zero or left a function's domain.
    pub fn is_finite(&self) -> bool {
        self.ops.iter().all(|op| !matches!(op, Op::Number(x) if !x.0.is_finite()))
    }
}

struct Lowering<'a> {
    graph: &'a Graph,
    degrees: Degrees,
    /// The operation that holds each product with a number folded into it.
    scaled: HashMap<Value, usize>,
    ops: Vec<Op>,
    index: HashMap<Op, usize>,
    /// The operation that holds each node.
    results: HashMap<usize, usize>,
    /// How many products have each power.
    uses: HashMap<(Value, Number), usize>,
    /// The distinct negative exponents of each base.
    divisors: HashMap<Value, Vec<f64>>,
}

fn multiplies_out(exponent: f64) -> bool {
    (2.0 * exponent).fract() == 0.0 && exponent.abs() <= MULTIPLIED
}

impl<'a> Lowering<'a> {
    fn new(graph: &'a Graph) -> Self {
        let (scaled, ops, index, results, uses, divisors) = Default::default();
        Self { graph, degrees: Degrees::of(graph), scaled, ops, index, results, uses, divisors }
    }

    fn count(&mut self, (base, exponent): (Value, Number)) {
        let uses = self.uses.entry((base, exponent)).or_default();
        *uses += 1;
        if *uses == 1 && exponent.0 < 0.0 && multiplies_out(exponent.0) {
            self.divisors.entry(base).or_default().push(exponent.0);
        }
    }

    fn op(&mut self, op: Op) -> usize {
        *self.index.entry(op).or_insert_with(|| {
            self.ops.push(op);
            self.ops.len() - 1
        })
    }

    fn number(&mut self, x: f64) -> usize {
        self.op(Op::Number(Number(x)))
    }

    fn mul(&mut self, a: usize, b: usize) -> usize {
        self.op(Op::Mul(a.min(b), a.max(b)))
    }

    fn value(&mut self, value: Value) -> usize {
        let Some(&result) = self.results.get(&value.node) else { return self.number(value.scale.0) };
        if let Node::Product(factors) = &self.graph.nodes[value.node]
            && has_units(value.scale.0)
            && self.degrees.are_high(self.graph, factors)
        {
            let result = self.scaled.get(&value).copied().unwrap_or_else(|| {
                let scale = self.number(value.scale.0);
                self.product_in_range(Some(scale), factors)
            });
            return *self.scaled.entry(value).or_insert(result);
        }
        match value.scale.0 {
            1.0 => result,
            -1.0 => self.op(Op::Neg(result)),
            scale => {
                let scale = self.number(scale);
                self.op(Op::Mul(scale, result))
            }
        }
    }

    fn node(&mut self, node: &Node) -> usize {
        let op = match *node {
            Node::Leaf(leaf) => Op::Leaf(leaf),
            Node::Sum(a, b) if b.scale.0 < 0.0 => Op::Sub(self.value(a), self.value(b.times(-1.0))),
            Node::Sum(a, b) => Op::Add(self.value(b), self.value(a)),
            Node::Power(base, exponent) => Op::Pow(self.value(base), self.value(exponent)),
            Node::Call(Function::Cosh, x) => {
                let [up, down] = [x, x.times(-1.0)].map(|x| {
                    let x = self.value(x);
                    self.op(Op::Call(Function::Exp, x))
                });
                Op::Mul(self.number(0.5), self.op(Op::Add(up, down)))
            }
            Node::Angle(y, x) => Op::Atan2(self.value(y), self.value(x)),
            Node::Call(function @ (Function::Asin | Function::Acos), x) => {
                let (x, one) = (self.value(x), self.number(1.0));
                let (less, more) = (self.op(Op::Sub(one, x)), self.op(Op::Add(one, x)));
                let square = self.mul(less, more);
                let other = self.op(Op::Call(Function::Sqrt, square));
                if function == Function::Asin { Op::Atan2(x, other) } else { Op::Atan2(other, x) }
            }
            Node::Call(function, x) => Op::Call(function, self.value(x)),
            Node::Product(ref factors) if self.degrees.are_high(self.graph, factors) => {
                return self.product_in_range(None, factors);
            }
            Node::Product(ref factors) => return self.product(factors),
        };
        self.op(op)
    }

    /// Multiplies the most widely shared factors first, so that products share their beginnings, and divides once.
    fn product(&mut self, factors: &[(Value, Number)]) -> usize {
        let divides = |&(base, e): &(Value, Number)| {
            e.0 < 0.0 && multiplies_out(e.0) && self.divisors[&base].len() == 1
        };
        let (below, mut above): (Vec<_>, Vec<_>) = factors.iter().copied().partition(divides);
        above.sort_by_key(|factor| std::cmp::Reverse(self.uses[factor]));
        let shared = below.iter().map(|factor| self.uses[factor]).min().unwrap_or(0);
        let (early, late) = above.split_at(above.partition_point(|factor| self.uses[factor] >= shared));

        let mut result = self.multiply(None, early, 1.0);
        if let Some(denominator) = self.multiply(None, &below, -1.0) {
            let numerator = result.unwrap_or_else(|| self.number(1.0));
            result = Some(self.op(Op::Div(numerator, denominator)));
        }
        self.multiply(result, late, 1.0).expect("a product has a factor")
    }

    /// The product of `start` and `factors`, in the order that [`range`] describes.
    fn product_in_range(&mut self, start: Option<usize>, factors: &[(Value, Number)]) -> usize {
        let (mut constants, mut directions, mut simple) = (Vec::new(), Vec::new(), Vec::new());
        for &(base, exponent) in factors {
            let degree = self.degrees.of_power(self.graph, (base, exponent));
            if matches!(self.graph.nodes[base.node], Node::Leaf(Leaf::Direction(_))) {
                directions.push((base, exponent));
            } else if degree == 0.0 || !multiplies_out(exponent.0) {
                constants.push((base, exponent));
            } else {
                let (op, count) = self.root(base, exponent.0);
                simple.extend((0..count).map(|_| (op, degree / f64::from(count))));
            }
        }
        // Rust constants multiply in f64 for as long as they meet nothing else.
        constants
            .sort_by_key(|(base, _)| !matches!(self.graph.nodes[base.node], Node::Leaf(Leaf::Constant(_))));
        let mut result = self.multiply(start, &constants, 1.0);
        for group in range::grouped(simple) {
            let group = group.into_iter().reduce(|a, b| self.mul(a, b));
            result = result.into_iter().chain(group).reduce(|a, b| self.mul(a, b));
        }
        self.multiply(result, &directions, 1.0).expect("a product has a factor")
    }

    /// x, √x or the reciprocal of either, and the whole power of it that is `base` to this `exponent`.
    fn root(&mut self, base: Value, exponent: f64) -> (usize, u32) {
        // Several negative powers of one base are powers of one reciprocal.
        let halves = if exponent < 0.0 {
            self.divisors[&base].iter().any(|e| e.fract() != 0.0)
        } else {
            exponent.fract() != 0.0
        };
        let x = self.value(base);
        let root = if halves { self.op(Op::Call(Function::Sqrt, x)) } else { x };
        let count = (exponent.abs() * if halves { 2.0 } else { 1.0 }) as u32;
        if exponent > 0.0 {
            return (root, count);
        }
        // Where a sum of squares overflows, 1/√x would be a finite and wrong 0, and √x/x is NaN.
        let has_squares = halves && self.degrees.of_power(self.graph, (base, Number(1.0))) > 1.0;
        let op = if has_squares { Op::Div(root, x) } else { Op::Div(self.number(1.0), root) };
        (self.op(op), count)
    }

    fn multiply(&mut self, start: Option<usize>, factors: &[(Value, Number)], sign: f64) -> Option<usize> {
        factors.iter().fold(start, |so_far, &(base, exponent)| {
            let power = self.power(base, sign * exponent.0);
            Some(so_far.map_or(power, |so_far| self.mul(so_far, power)))
        })
    }

    fn power(&mut self, base: Value, exponent: f64) -> usize {
        let x = self.value(base);
        if !multiplies_out(exponent) {
            let exponent = self.number(exponent);
            return self.op(Op::Pow(x, exponent));
        }
        if exponent < 0.0 {
            let (reciprocal, count) = self.root(base, exponent);
            return self.whole_power(reciprocal, count);
        }
        if exponent.fract() == 0.0 {
            return self.whole_power(x, exponent as u32);
        }
        let root = self.op(Op::Call(Function::Sqrt, x));
        if exponent < 1.0 {
            return root;
        }
        let whole = self.whole_power(x, exponent as u32);
        self.mul(whole, root)
    }

    fn whole_power(&mut self, x: usize, n: u32) -> usize {
        if n == 1 {
            return x;
        }
        let half = self.whole_power(x, n / 2);
        let square = self.mul(half, half);
        if n % 2 == 1 { self.mul(square, x) } else { square }
    }
}
