//! From a plan's steps and programs to the interpreter's.

use std::collections::HashMap;
use std::ops::Range;

use symplecto_runtime::Kind;
use symplecto_runtime::interpreter::{Application, Factor, Instruction, Op, Program, Slot};
use symplecto_syntax::ast::{Block, Function};
use symplecto_syntax::fields::Field;
use symplecto_syntax::plan::{Plan, Step};
use symplecto_syntax::symbolic::{self, Leaf};

/// Where a named part first stands among a network's instructions, and whether it is inverted there.
#[derive(Clone, Default)]
pub struct Occurrence(Range<usize>, bool);

impl Occurrence {
    /// The part's own instructions, out of `all`.
    pub fn instructions(&self, all: &[Instruction]) -> Vec<Instruction> {
        let Self(range, inverted) = self.clone();
        if !inverted {
            return all[range].to_vec();
        }
        let mut instructions = Instruction::reversed(&all[range]);
        for instruction in &mut instructions {
            if let Instruction::Block(block) = instruction {
                block.factor.scale = -block.factor.scale;
            }
        }
        instructions
    }
}

/// The distinct factors, the instructions with every part written out, and where each part stands.
pub fn instructions(
    plan: &Plan,
    fields: &[Field],
    slots: &[Slot],
) -> (Vec<Program>, Vec<Instruction>, Vec<Occurrence>) {
    let (out, factors, parts) = (Vec::new(), HashMap::new(), vec![Occurrence::default(); plan.parts.len()]);
    let mut writer = Writer { plan, fields, slots, out, factors, parts };
    writer.steps(&plan.steps, false);
    let mut factors = Vec::from_iter(writer.factors);
    factors.sort_by_key(|&(_, index)| index);
    let places = Places { fields, slots, own: 0 };
    (factors.into_iter().map(|(factor, _)| places.program(factor)).collect(), writer.out, writer.parts)
}

struct Writer<'a> {
    plan: &'a Plan,
    fields: &'a [Field<'a>],
    slots: &'a [Slot],
    out: Vec<Instruction>,
    factors: HashMap<&'a symbolic::Program, usize>,
    parts: Vec<Occurrence>,
}

impl<'a> Writer<'a> {
    fn steps(&mut self, steps: &'a [Step], inverse: bool) {
        for i in 0..steps.len() {
            self.step(&steps[if inverse { steps.len() - 1 - i } else { i }], inverse);
        }
    }

    fn step(&mut self, step: &'a Step, inverse: bool) {
        match *step {
            Step::Block { kind, owner, ref factor } => {
                let first = Plan::first_field(self.fields, owner);
                let mut owned = (first..self.fields.len()).take_while(|&i| self.fields[i].owner == owner);
                let own = owned.find(|&i| self.fields[i].kind.belongs_to(kind)).map(|i| self.slots[i]);
                let places = Places { fields: self.fields, slots: self.slots, own: 0 };
                let slopes = factor.slopes.iter();
                let slopes =
                    slopes.map(|(constant, slope)| (places.declared(*constant), self.factor(slope, false)));
                let (slopes, factor) = (slopes.collect(), self.factor(factor, inverse));
                let (kind, own) = (runtime_kind(kind), own.unwrap_or_default());
                self.out.push(Instruction::Block(Application {
                    kind,
                    potential: owner,
                    own,
                    factor,
                    slopes,
                }));
            }
            Step::Flip => {
                let flip = Application {
                    kind: Kind::Flip,
                    potential: 0,
                    own: Slot::default(),
                    factor: Factor { scale: 0.0, register: None },
                    slopes: Vec::new(),
                };
                self.out.push(Instruction::Block(flip));
            }
            Step::Part { part, inverse: own } => {
                let start = self.out.len();
                self.steps(&self.plan.parts[part].steps, inverse != own);
                self.parts[part] = Occurrence(start..self.out.len(), inverse != own);
            }
            Step::Repeat { ref count, ref steps } => self.repeat(count.at_least(), 0, steps, inverse),
            Step::Copies { ref count, descending, ref steps } => {
                self.repeat(count.at_least(), if descending == inverse { 1 } else { -1 }, steps, inverse);
            }
        }
    }

    fn repeat(&mut self, count: usize, step: isize, steps: &'a [Step], inverse: bool) {
        let (start, count) = (self.out.len(), u32::try_from(count).expect("the language limits a count"));
        self.out.push(Instruction::Loop { count, step, len: 0 });
        self.steps(steps, inverse);
        let len = self.out.len() - start - 1;
        self.out[start] = Instruction::Loop { count, step, len };
        self.out.push(Instruction::End { count, step, len });
    }

    fn factor(&mut self, factor: &'a symbolic::Factor, inverse: bool) -> Factor {
        let register = factor.rest.as_ref().map(|rest| self.register(rest));
        Factor { scale: if inverse { -factor.scale } else { factor.scale }, register }
    }

    fn register(&mut self, factor: &'a symbolic::Program) -> usize {
        if let [symbolic::Op::Leaf(Leaf::Parameter(k))] = factor.ops[..] {
            return k;
        }
        let next = self.factors.len();
        self.plan.parameters.len() + *self.factors.entry(factor).or_insert(next)
    }
}

fn runtime_kind(block: Block) -> Kind {
    match block {
        Block::QShear => Kind::QShear,
        Block::PShear => Kind::PShear,
        Block::Stretch => Kind::Stretch,
        Block::Ridge => Kind::Ridge,
        Block::Rot => Kind::Rotation,
        Block::Damp => Kind::Damp,
        Block::Flow => Kind::Flow,
        Block::QScale => Kind::QScale,
        Block::PScale => Kind::PScale,
        Block::Mix => Kind::Mix,
    }
}

/// Where a program's trained constants are among the weights.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub fields: &'a [Field<'a>],
    /// Those of the first fields, at least as far as the constants that it reads.
    pub slots: &'a [Slot],
    /// The first of its own.
    pub own: usize,
}

impl Places<'_> {
    pub fn declared(self, owner: usize) -> usize {
        self.slots[Plan::first_field(self.fields, owner)].offset
    }

    pub fn program(self, program: &symbolic::Program) -> Program {
        use symbolic::Op as Symbolic;
        let op = |&op: &Symbolic| match op {
            Symbolic::Number(x) => Op::Number(x.0),
            Symbolic::Leaf(Leaf::Input(i)) => Op::Input(i),
            Symbolic::Leaf(Leaf::Direction(i)) => Op::Direction(i),
            Symbolic::Leaf(Leaf::Trained(i)) => Op::Trained(self.own + i),
            Symbolic::Leaf(Leaf::Declared(owner)) => Op::Trained(self.declared(owner)),
            Symbolic::Leaf(Leaf::Slope(j)) => Op::Slope(j),
            Symbolic::Leaf(Leaf::Cotangent(j)) => Op::Cotangent(j),
            Symbolic::Leaf(Leaf::Parameter(k)) => Op::Parameter(k),
            Symbolic::Leaf(Leaf::Constant(_)) => unreachable!("Rust constants were refused"),
            Symbolic::Neg(a) => Op::Neg(a),
            Symbolic::Add(a, b) => Op::Add(a, b),
            Symbolic::Sub(a, b) => Op::Sub(a, b),
            Symbolic::Mul(a, b) => Op::Mul(a, b),
            Symbolic::Div(a, b) => Op::Div(a, b),
            Symbolic::Pow(a, b) => match program.ops[b] {
                Symbolic::Number(exponent) => Op::Power(a, exponent.0),
                _ => Op::Pow(a, b),
            },
            Symbolic::Call(Function::Sqrt, a) => Op::Sqrt(a),
            Symbolic::Call(Function::Exp, a) => Op::Exp(a),
            Symbolic::Call(Function::Ln, a) => Op::Ln(a),
            Symbolic::Call(Function::Sin, a) => Op::Sin(a),
            Symbolic::Call(Function::Cos, a) => Op::Cos(a),
            Symbolic::Call(Function::Tanh, a) => Op::Tanh(a),
            Symbolic::Call(Function::Abs, a) => Op::Abs(a),
            Symbolic::Call(Function::Sign, a) => Op::Sign(a),
            Symbolic::Atan2(y, x) => Op::Atan2(y, x),
            Symbolic::Call(
                Function::Tan
                | Function::Sinh
                | Function::Cosh
                | Function::Recip
                | Function::Atan
                | Function::Asin
                | Function::Acos,
                _,
            ) => {
                unreachable!("a program writes these with the others")
            }
        };
        Program { ops: program.ops.iter().map(op).collect(), outputs: program.outputs.clone() }
    }
}
