//! The Taylor map: a network's trace, run on power series.

use std::rc::Rc;

use symplecto_runtime::trace::{Node, Op, Program, Trace};

use super::map::{Stop, limit, one_state};
use super::monomials::{self, Monomials, Space};
use super::series::{Coefficient, Series, add_scaled, scaled};
use super::{AnalysisError, Result};

/// The most multiplications in one call: about a minute.
pub(super) const WORK: f64 = 1e11;

/// A map as a polynomial in the deviation from one state.
#[derive(Clone, Debug, PartialEq)]
pub struct Taylor {
    monomials: Monomials,
    coefficients: Vec<f64>,
}

impl Taylor {
    /// Every monomial up to the order, in rising degree: its 2N exponents, and its coefficient in each component of the
    /// image. The first holds the image of the state itself.
    pub fn terms(&self) -> impl Iterator<Item = (&[u8], &[f64])> {
        self.monomials.iter().zip(self.coefficients.chunks(self.monomials.variables))
    }

    /// The 2N coefficients of a monomial, unless it is past the order.
    pub fn coefficients(&self, exponents: &[u8]) -> Option<&[f64]> {
        self.coefficients.chunks(self.monomials.variables).nth(self.monomials.index(exponents)?)
    }

    /// The polynomial's image of the state that has this deviation.
    ///
    /// # Panics
    /// Unless `deviation` has 2N numbers.
    #[track_caller]
    pub fn evaluate(&self, deviation: &[f64]) -> Vec<f64> {
        self.monomials.evaluate(&self.coefficients, deviation)
    }
}

/// For each of the first `len` monomials, its coefficient in every series.
pub(super) fn side_by_side(series: &[Series], len: usize) -> Vec<f64> {
    (0..len).flat_map(|i| series.iter().map(move |series| series[i])).collect()
}

/// One member of a family, as its trace.
pub struct Traced<'a> {
    trace: Trace,
    parameters: Vec<f64>,
    pub(super) width: usize,
    pub(super) stop: Stop<'a>,
}

/// Refuses a network that was too large to trace.
pub fn recorded(trace: Option<Trace>) -> Result<Trace> {
    let message =
        "the network is too large to trace: it applies over a million blocks, or 67 million operations";
    trace.ok_or_else(|| AnalysisError::TooLarge(message.into()))
}

/// A number, or each neuron of a layer.
type Value<S> = Vec<Rc<Series<S>>>;

impl<'a> Traced<'a> {
    pub fn new(trace: Option<Trace>, parameters: Vec<f64>, planes: usize, stop: Stop<'a>) -> Result<Self> {
        Ok(Self { trace: recorded(trace)?, parameters, width: 2 * planes, stop })
    }

    /// About how many multiplications [`Traced::run`] takes at this order.
    pub(super) fn work(&self, order: usize) -> f64 {
        let (terms, products) = (monomials::count(self.width, order), monomials::products(self.width, order));
        let of_node = |nodes: &[Node], node: &Node| {
            let varies = |k: usize| nodes[node.operands[k]].op.constant().is_none();
            let each = node.layer.unwrap_or(1) as f64;
            match node.op {
                Op::Product(table) | Op::Dot(table) => self.trace.tables[table].len() as f64 * terms,
                Op::Mul | Op::MulAdd if varies(0) && varies(1) => each * products,
                Op::Div | Op::Call(_) | Op::Atan2 => each * 2.0 * products,
                _ => each * terms,
            }
        };
        let of_program =
            |Program { nodes, .. }: &Program| nodes.iter().map(|node| of_node(nodes, node)).sum();
        let each: Vec<f64> = self.trace.programs.iter().map(of_program).collect();
        self.trace.sequence.iter().map(|&program| each[program]).sum()
    }

    /// Refuses an order past the tables, or one that would take more than [`WORK`].
    pub(super) fn check(&self, order: usize, work: impl Fn(usize) -> f64) -> Result<()> {
        monomials::check(self.width, order)?;
        limit(work(order) <= WORK, || {
            let most = (1..).take_while(|&order| work(order) <= WORK).count();
            format!("the order is too large: for this network, series past degree {most} would take minutes")
        })
    }

    /// The image of a state whose components are series.
    pub(super) fn run<S: Coefficient>(&self, space: &Space, state: Vec<Series<S>>) -> Result<Vec<Series<S>>> {
        let mut state = Vec::from_iter(state.into_iter().map(Rc::new));
        for &program in &self.trace.sequence {
            let Program { nodes, outputs } = &self.trace.programs[program];
            let mut uses = vec![0; nodes.len()];
            nodes.iter().flat_map(|node| &node.operands).chain(outputs).for_each(|&i| uses[i] += 1);
            let mut values: Vec<Value<S>> = Vec::with_capacity(nodes.len());
            for node in nodes {
                let operands = Vec::from_iter(node.operands.iter().map(|&i| &values[i]));
                values.push(self.node(space, node, &operands, &state)?);
                for &i in &node.operands {
                    uses[i] -= 1;
                    if uses[i] == 0 {
                        values[i].clear();
                    }
                }
            }
            state = outputs.iter().map(|&i| values[i][0].clone()).collect();
        }
        let whole = |mut series: Series<S>| {
            series.resize(space.len(), 0.0.into());
            series.iter().all(|x| x.real().is_finite()).then_some(series).ok_or(AnalysisError::NotSmooth)
        };
        state.into_iter().map(Rc::unwrap_or_clone).map(whole).collect()
    }

    fn node<S: Coefficient>(
        &self,
        space: &Space,
        node: &Node,
        x: &[&Value<S>],
        state: &Value<S>,
    ) -> Result<Value<S>> {
        let (tables, len) = (&self.trace.tables, node.layer.unwrap_or(1));
        let constant = |x: f64| Rc::new(vec![x.into()]);
        let neuron = |k: usize| {
            self.stop.check()?;
            Ok(match node.op {
                Op::State(i) => state[i].clone(),
                Op::Parameter(i) => constant(self.parameters[i]),
                Op::Literal(bits) | Op::Weight(bits) => constant(f64::from_bits(bits)),
                Op::Table(table) => constant(tables[table][k]),
                Op::Gather => x[k][0].clone(),
                Op::Element(k) => x[0][k].clone(),
                Op::Product(table) | Op::Dot(table) => {
                    let mut sum = x.get(1).map_or(Vec::new(), |bias| bias[k].to_vec());
                    let weights = tables[table][k..].iter().step_by(len);
                    x[0].iter().zip(weights).for_each(|(x, &w)| add_scaled(&mut sum, w.into(), x));
                    Rc::new(sum)
                }
                op => Rc::new(operate(space, op, &Vec::from_iter(x.iter().map(|x| &x[k % x.len()][..])))),
            })
        };
        (0..len).map(neuron).collect()
    }

    /// The image of `at` plus a deviation, whose components are the variables times their units.
    pub(super) fn expand(&self, space: &Space, at: &[f64], units: &[f64]) -> Result<Vec<Series>> {
        self.run(space, (0..self.width).map(|i| space.variable(i, at[i], units[i])).collect())
    }

    pub fn taylor(&self, at: &[f64], order: usize) -> Result<Taylor> {
        one_state("at", at, self.width)?;
        self.check(order, |order| self.work(order))?;
        let space = Space::new(self.width, order.max(1))?;
        let image = self.expand(&space, at, &vec![1.0; self.width])?;
        let monomials = space.monomials.up_to(order);
        Ok(Taylor { coefficients: side_by_side(&image, monomials.len()), monomials })
    }
}

/// An operation on numbers, for series.
fn operate<S: Coefficient>(space: &Space, op: Op, x: &[&[S]]) -> Series<S> {
    let at = Vec::from_iter(x.iter().map(|x| x[0].real()));
    let value = op.evaluate(&at).expect("it acts on numbers");
    let sum = |a: &[S], sign: f64, b: &[S]| {
        let mut sum = a.to_vec();
        add_scaled(&mut sum, sign.into(), b);
        sum
    };
    match op {
        _ if x.iter().all(|x| x.len() == 1) => vec![value.into()],
        Op::Neg => scaled(-1.0, x[0]),
        Op::Add => sum(x[0], 1.0, x[1]),
        Op::Sub => sum(x[0], -1.0, x[1]),
        Op::Mul => space.product(x[0], x[1]),
        Op::Div => space.quotient(x[0], x[1]),
        Op::MulAdd => sum(&space.product(x[0], x[1]), 1.0, x[2]),
        Op::IfBelow => x[if at[0] < at[1] { 2 } else { 3 }].to_vec(),
        Op::Atan2 => space.angle(value, x[0], x[1]),
        Op::Call(function) => space.call(function, x[0]),
        _ => unreachable!("a trace with named functions has no operation on bits"),
    }
}
