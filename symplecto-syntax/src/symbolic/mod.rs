//! Symbolic arithmetic: names are resolved, and formulas simplified and differentiated.

mod graph;
mod program;
mod range;

pub use graph::{Leaf, Number};
pub use program::{Op, Program};

use std::rc::Rc;

use graph::{Graph, Value};

use crate::ast::{Expr, ExprKind, Formula, Name, Path};
use crate::error::{Place, Result, closest};
use crate::limits;

/// The Rust constants that a network uses. `Leaf::Constant` indexes them.
pub type Constants = Vec<Path>;

/// A closed form V(x; c) and the derivatives that blocks need.
#[derive(Clone, Debug)]
pub struct Derivatives {
    pub value: Program,
    /// ∇V in x.
    pub gradient: Program,
    /// The gradient of u·∇V in x, and then in the trained constants.
    pub pullback: Program,
}

/// A number times, if it is not a literal, an expression in parameters and Rust constants.
#[derive(Clone, Debug)]
pub struct Factor {
    pub scale: f64,
    /// Shared, since each `Rev` around a block doubles it.
    pub rest: Option<Rc<Program>>,
}

pub fn differentiate(
    formula: &Formula,
    parameters: &[Name],
    constants: &mut Constants,
) -> Result<Derivatives> {
    let mut scope =
        Scope::new(parameters, constants, "declare it as a trained constant, as in `…; NAME = 1.0)`");
    let trained = scope.declare(formula.constants.iter().map(|(name, _)| name), Leaf::Trained);
    let inputs = scope.declare(&formula.inputs, Leaf::Input);
    let value = scope.value(&formula.body)?;

    // Each is held to the limit before the next, larger one is built.
    let for_value = scope.program(&[value], &formula.place)?;
    let gradient = scope.graph.gradient(value, &inputs);
    let for_gradient = scope.program(&gradient, &formula.place)?;
    let (graph, mut slope) = (&mut scope.graph, Value::number(0.0));
    for (i, &component) in gradient.iter().enumerate() {
        let direction = graph.leaf(Leaf::Direction(i));
        let term = graph.mul(direction, component);
        slope = graph.add(slope, term);
    }
    let pullback = graph.gradient(slope, &[inputs, trained].concat());
    Ok(Derivatives {
        value: for_value,
        gradient: for_gradient,
        pullback: scope.program(&pullback, &formula.place)?,
    })
}

/// What multiplies `name` in a block's argument.
pub fn factor(
    argument: &Expr,
    name: &Name,
    parameters: &[Name],
    constants: &mut Constants,
) -> Result<Factor> {
    let mut scope = Scope::new(parameters, constants, "declare it as a parameter, as in `struct Net(NAME)`");
    let input = scope.declare([name], Leaf::Input)[0];
    let (whole, input) = (scope.value(argument)?, scope.graph.leaf(input));
    let quotient = scope.graph.div(whole, input);
    if scope.program(&[quotient], &argument.place)?.reads(Leaf::Input(0)) {
        return Err(name.place.error(format!("`{}` may appear only once, times a factor", name.text)));
    }
    Ok(scope.factor(quotient))
}

/// A trained constant's starting value.
pub fn start(expr: &Expr, constants: &mut Constants) -> Result<Factor> {
    let mut scope = Scope::new(&[], constants, "a starting value is made of literals and Rust constants");
    let value = scope.value(expr)?;
    if scope.program(&[value], &expr.place)?.ops.iter().any(|op| matches!(op, Op::Call(..) | Op::Pow(..))) {
        return Err(expr
            .place
            .error("Rust cannot take a function of a constant at compile time: write its value"));
    }
    Ok(scope.factor(value))
}

struct Scope<'a> {
    graph: Graph,
    /// The last of one name shadows the others.
    names: Vec<(String, Value)>,
    constants: &'a mut Constants,
    /// What to do about an unknown name, for which `NAME` stands.
    advice: &'static str,
}

impl<'a> Scope<'a> {
    fn new(parameters: &[Name], constants: &'a mut Constants, advice: &'static str) -> Self {
        let mut scope = Self { graph: Graph::new(), names: Vec::new(), constants, advice };
        scope.declare(parameters, Leaf::Parameter);
        scope
    }

    fn declare<'n>(
        &mut self,
        names: impl IntoIterator<Item = &'n Name>,
        leaf: fn(usize) -> Leaf,
    ) -> Vec<Leaf> {
        let declare = |(i, name): (usize, &Name)| {
            self.names.push((name.text.clone(), self.graph.leaf(leaf(i))));
            leaf(i)
        };
        names.into_iter().enumerate().map(declare).collect()
    }

    fn value(&mut self, expr: &Expr) -> Result<Value> {
        Ok(match &expr.kind {
            ExprKind::Number(x) => Value::number(*x),
            ExprKind::Path(path) => self.look_up(path, &expr.place)?,
            ExprKind::Negative(x) => self.value(x)?.times(-1.0),
            ExprKind::Sum(terms) => terms.iter().try_fold(Value::number(0.0), |sum, (minus, term)| {
                self.value(term).map(|term| self.graph.add(sum, term.times(if *minus { -1.0 } else { 1.0 })))
            })?,
            ExprKind::Product(factors) => {
                factors.iter().try_fold(Value::number(1.0), |product, (over, x)| {
                    self.value(x)
                        .map(|x| if *over { self.graph.div(product, x) } else { self.graph.mul(product, x) })
                })?
            }
            ExprKind::Power(base, exponent) => {
                let (base, exponent) = (self.value(base)?, self.value(exponent)?);
                self.graph.pow(base, exponent)
            }
            ExprKind::Call(function, x) => self.value(x).map(|x| self.graph.call(*function, x))?,
            ExprKind::Let(bindings, body) => {
                let outer = self.names.len();
                for (name, bound) in bindings {
                    let bound = self.value(bound)?;
                    self.names.push((name.text.clone(), bound));
                }
                let body = self.value(body)?;
                self.names.truncate(outer);
                body
            }
        })
    }

    fn look_up(&mut self, path: &Path, place: &Place) -> Result<Value> {
        let text = &path.text;
        if let Some(&(_, value)) = self.names.iter().rev().find(|(name, _)| name == text) {
            return Ok(value);
        }
        if !path.looks_constant() {
            let advice = match closest(text, self.names.iter().map(|(name, _)| name.as_str())) {
                _ if text == "pi" => "π is `core::f64::consts::PI`".to_owned(),
                Some(name) => format!("did you mean `{name}`?"),
                None => self.advice.replace("NAME", text),
            };
            return Err(place.error(format!("unknown name `{text}`; {advice}")));
        }
        let index = self.constants.iter().position(|known| known.text == *text).unwrap_or_else(|| {
            self.constants.push(path.clone());
            self.constants.len() - 1
        });
        Ok(self.graph.leaf(Leaf::Constant(index)))
    }

    fn program(&self, outputs: &[Value], place: &Place) -> Result<Program> {
        let program = Program::new(&self.graph, outputs);
        if !program.is_finite() {
            return Err(place.error("this is not finite: look for a division by zero, or a root or logarithm of a negative number"));
        }
        if program.ops.len() > limits::OPERATIONS {
            let limit = limits::OPERATIONS;
            return Err(place.error(format!(
                "a formula and each of its derivatives may have at most {limit} operations"
            )));
        }
        Ok(program)
    }

    fn factor(&self, value: Value) -> Factor {
        let rest =
            value.as_number().is_none().then(|| Program::new(&self.graph, &[Value::of(value.node)]).into());
        Factor { scale: value.scale.0, rest }
    }
}
