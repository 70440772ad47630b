//! The graph that a thread is recording. Equal nodes are one, so a block that acts again adds nothing.

use core::cell::RefCell;
use std::collections::HashMap;
use std::vec;
use std::vec::Vec;

use super::program::{Function, Node, Op, Program, Trace};

/// Limits that bound a recording to seconds, and to under a gigabyte.
const BLOCKS: usize = 1 << 20;
const NODES: usize = 1 << 22;
const OPERATIONS: usize = 1 << 26;

/// How a trace holds the elementary functions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Functions {
    /// By name, for power series. There are then no operations on bits.
    #[default]
    Named,
    /// As the kernels' own arithmetic, which runs on vectors in C too. Only the square root has a name.
    Expanded,
}

#[derive(Default)]
pub struct Tape {
    pub functions: Functions,
    nodes: Vec<Node>,
    known: HashMap<Node, usize>,
    operations: usize,
    tables: Vec<Vec<f64>>,
    /// By the address and the number of their weights, and whether they are transposed.
    known_tables: HashMap<(usize, usize, bool), usize>,
    /// By their outputs.
    programs: HashMap<Vec<usize>, usize>,
    sequence: Vec<usize>,
}

impl Tape {
    /// Its node 0 is the number 0.
    pub fn new(functions: Functions) -> Self {
        let mut tape = Self { functions, ..Self::default() };
        tape.node(Op::Literal(0), &[], None);
        tape
    }

    /// Lends `work` the thread's tape. A handle has the size of a number, so it has no room for a reference.
    pub fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        std::thread_local!(static TAPE: RefCell<Tape> = RefCell::default());
        TAPE.with_borrow_mut(work)
    }

    pub fn is_full(&self) -> bool {
        self.sequence.len() > BLOCKS || self.nodes.len() > NODES || self.operations > OPERATIONS
    }

    pub fn node(&mut self, op: Op, operands: &[usize], layer: Option<usize>) -> usize {
        self.operations += 1;
        if self.is_full() {
            return 0;
        }
        *self.known.entry(Node { op, operands: operands.to_vec(), layer }).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        })
    }

    pub fn table(&mut self, key: (usize, usize, bool), numbers: &dyn Fn() -> Vec<f64>) -> usize {
        *self.known_tables.entry(key).or_insert_with(|| {
            self.tables.push(numbers());
            self.tables.len() - 1
        })
    }

    /// These numbers as a layer.
    pub fn gather(&mut self, numbers: &[usize]) -> usize {
        let whole = self.neuron(numbers[0]).map(|(layer, _)| layer).filter(|&layer| {
            self.nodes[layer].layer == Some(numbers.len())
                && numbers.iter().enumerate().all(|(k, &number)| self.neuron(number) == Some((layer, k)))
        });
        whole.unwrap_or_else(|| self.node(Op::Gather, numbers, Some(numbers.len())))
    }

    /// The layer that `number` is a neuron of, and its place there.
    fn neuron(&self, number: usize) -> Option<(usize, usize)> {
        let Node { op: Op::Element(k), operands, .. } = &self.nodes[number] else { return None };
        Some((operands[0], *k))
    }

    /// Records an operation on numbers.
    pub fn record(&mut self, op: Op, operands: &[usize]) -> usize {
        (self.fold(op, operands))
            .or_else(|| self.simplify(op, operands))
            .or_else(|| self.on_layers(op, operands))
            .unwrap_or_else(|| self.node(op, operands, None))
    }

    fn fold(&mut self, op: Op, operands: &[usize]) -> Option<usize> {
        let values: Option<Vec<_>> = operands.iter().map(|&i| self.nodes[i].op.constant()).collect();
        let bits = op.evaluate(&values?)?.to_bits();
        let trained = operands.iter().any(|&i| matches!(self.nodes[i].op, Op::Weight(_)));
        Some(self.node(if trained { Op::Weight(bits) } else { Op::Literal(bits) }, &[], None))
    }

    /// Drops a literal 0 from a sum, and a literal 1 from a product.
    fn simplify(&mut self, op: Op, operands: &[usize]) -> Option<usize> {
        let is =
            |i: usize, x: f64| matches!(self.nodes[i].op, Op::Literal(bits) if f64::from_bits(bits) == x);
        match (op, operands) {
            (Op::Add, &[a, b] | &[b, a]) if is(b, 0.0) => Some(a),
            (Op::Mul, &[a, b] | &[b, a]) if is(b, 1.0) => Some(a),
            (Op::MulAdd, &[a, b, c]) if is(c, 0.0) => Some(self.record(Op::Mul, &[a, b])),
            (Op::MulAdd, &[a, b, c] | &[b, a, c]) if is(b, 1.0) => Some(self.record(Op::Add, &[a, c])),
            _ => None,
        }
    }

    /// Kernels treat a layer neuron by neuron. An operation on neuron k of some layers, and on constants, is neuron k of
    /// that operation on the whole layers. So all neurons share its node, and it can be printed as a loop.
    fn on_layers(&mut self, op: Op, operands: &[usize]) -> Option<usize> {
        let (first, k) = operands.iter().find_map(|&i| self.neuron(i))?;
        let len = self.nodes[first].layer;
        let whole = |&i: &usize| match self.neuron(i) {
            Some((layer, place)) => (place == k && self.nodes[layer].layer == len).then_some(layer),
            None => self.nodes[i].op.constant().map(|_| i),
        };
        let layers: Vec<_> = operands.iter().map(whole).collect::<Option<_>>()?;
        // C has no square root of a vector.
        (op != Op::Call(Function::Sqrt)).then(|| {
            let layer = self.node(op, &layers, len);
            self.node(Op::Element(k), &[layer], None)
        })
    }

    pub fn end_block(&mut self, outputs: Vec<usize>) {
        let next = self.programs.len();
        self.sequence.push(*self.programs.entry(outputs).or_insert(next));
    }

    pub fn finish(self) -> Option<Trace> {
        if self.is_full() {
            return None;
        }
        let mut programs = Vec::from_iter(&self.programs);
        programs.sort_by_key(|(_, index)| **index);
        let programs = programs.into_iter().map(|(outputs, _)| self.program(outputs)).collect();
        Some(Trace { programs, sequence: self.sequence, tables: self.tables })
    }

    /// The nodes that `outputs` need, depth first. That order is the same for blocks that differ only in weights.
    fn program(&self, outputs: &[usize]) -> Program {
        let (mut nodes, mut places) = (Vec::new(), HashMap::new());
        for &output in outputs {
            let mut path = vec![(output, 0)];
            while let Some((index, done)) = path.pop() {
                let node = &self.nodes[index];
                if places.contains_key(&index) {
                    continue;
                }
                if let Some(&operand) = node.operands.get(done) {
                    path.extend([(index, done + 1), (operand, 0)]);
                } else {
                    nodes.push(Node { operands: node.operands.iter().map(|i| places[i]).collect(), ..*node });
                    places.insert(index, nodes.len() - 1);
                }
            }
        }
        Program { nodes, outputs: outputs.iter().map(|i| places[i]).collect() }
    }
}
