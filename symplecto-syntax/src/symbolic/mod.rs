//! Symbolic arithmetic: names are resolved, and formulas simplified and differentiated.

mod graph;
mod program;
mod range;
mod scope;

pub use graph::{Leaf, Number};
pub use program::{Op, Program};
pub use scope::Symbols;

use std::rc::Rc;

use graph::Value;
use scope::{Scope, too_long};

use crate::ast::{self, Expr, Formula, Name, Path};
use crate::error::{Place, Result};
use crate::limits;

/// The Rust constants that a network uses. `Leaf::Constant` indexes them.
pub type Constants = Vec<Path>;

/// A closed form V(x; c) and the derivatives that blocks need.
#[derive(Clone, Debug)]
pub struct Derivatives {
    /// The declared constants that it reads.
    pub declared: Vec<usize>,
    pub value: Program,
    /// ∇V in x.
    pub gradient: Program,
    /// The gradient of u·∇V in x, then in its own constants, and then in the declared ones.
    pub pullback: Program,
    /// For a flow, ∇V and then ∇²V row by row.
    pub expansion: Option<Program>,
}

/// Features y = φ(x; c), in groups that one learned potential is summed over.
#[derive(Clone, Debug)]
pub struct Features {
    /// Every number of every array, as in `q[0]`.
    pub inputs: Vec<Name>,
    /// The declared constants that they read.
    pub declared: Vec<usize>,
    pub groups: usize,
    pub width: usize,
    /// With the slopes s: y; the gradient of s·φ; the derivative ẏ of φ along u; and the gradient of s·ẏ + ȳ·φ, in x
    /// and then in the constants.
    pub stages: [Program; 4],
}

/// A number times, if it is not a literal, an expression in parameters and constants.
#[derive(Clone, Debug)]
pub struct Factor {
    pub scale: f64,
    /// Shared, since each `Rev` around a block doubles it.
    pub rest: Option<Rc<Program>>,
    /// Each declared constant that `rest` reads, and the derivative of `rest` in it.
    pub slopes: Rc<[(usize, Factor)]>,
}

const DECLARE: &str = "declare it as a trained constant, as in `…; NAME = 1.0)`";

fn declared_leaves(declared: &[usize]) -> Vec<Leaf> {
    declared.iter().copied().map(Leaf::Declared).collect()
}

/// Gives the names of all its inputs too. A formula `for_flow` gets its Hessian.
pub fn differentiate(
    formula: &Formula,
    for_flow: bool,
    symbols: &mut Symbols,
) -> Result<(Vec<Name>, Derivatives)> {
    let (mut scope, place) = (Scope::new(symbols, DECLARE), &formula.place);
    let trained = scope.declare(formula.constants.iter().map(|(name, _)| name), Leaf::Trained);
    let (names, inputs) = scope.declare_inputs(&formula.inputs)?;
    let potential = scope.value(&formula.body)?;

    // Each is held to the limit before the next, larger one is built.
    let value = scope.program(&[potential], place)?;
    let force = scope.graph.gradient(potential, &inputs);
    let (gradient, declared) = (scope.program(&force, place)?, value.declared());
    let along = scope.graph.dot(Leaf::Direction, &force);
    let pullback =
        scope.graph.gradient(along, &[inputs.clone(), trained, declared_leaves(&declared)].concat());
    let pullback = scope.program(&pullback, place)?;
    let expansion = for_flow.then(|| expansion(&mut scope, force, &inputs, place)).transpose()?;
    Ok((names, Derivatives { declared, value, gradient, pullback, expansion }))
}

fn expansion(scope: &mut Scope, mut outputs: Vec<Value>, inputs: &[Leaf], place: &Place) -> Result<Program> {
    let n = inputs.len();
    for i in 0..n {
        // The entries left of the diagonal are those above it.
        (0..i).for_each(|j| outputs.push(outputs[n + j * n + i]));
        outputs.extend(scope.graph.gradient(outputs[i], &inputs[i..]));
        if scope.graph.nodes.len() > limits::WRITTEN_OUT {
            return Err(too_long(place));
        }
    }
    scope.program(&outputs, place)
}

pub fn features(features: &ast::Features, symbols: &mut Symbols) -> Result<Features> {
    let advice = "declare it as a trained constant, as in `where NAME: constant(1.0)`";
    let (mut scope, place) = (Scope::new(symbols, advice), &features.place);
    let (names, inputs) = scope.declare_inputs(&features.inputs)?;
    let mut groups = Vec::new();
    scope.for_each(&features.indices, &mut |scope| {
        scope.values(&features.body).map(|group| groups.push(group))
    })?;
    let (y, width) = (groups.concat(), groups.first().map_or(0, Vec::len));
    if width == 0 || groups.iter().any(|group| group.len() != width) {
        return Err(place.error("a potential needs a feature, and the same number of them in every term"));
    }

    let values = scope.program(&y, place)?;
    let (declared, weighted) = (values.declared(), scope.graph.dot(Leaf::Slope, &y));
    let force = scope.graph.gradient(weighted, &inputs);
    let gradient = scope.program(&force, place)?;
    let graph = &mut scope.graph;
    let (along, through) = (graph.dot(Leaf::Direction, &force), graph.dot(Leaf::Cotangent, &y));
    let tangents = graph.gradient(along, &Vec::from_iter((0..y.len()).map(Leaf::Slope)));
    let whole = graph.add(along, through);
    let pullback = graph.gradient(whole, &[inputs, declared_leaves(&declared)].concat());
    let stages = [values, gradient, scope.program(&tangents, place)?, scope.program(&pullback, place)?];
    Ok(Features { inputs: names, declared, groups: groups.len(), width, stages })
}

/// What multiplies `name` in a block's argument.
pub fn factor(argument: &Expr, name: &Name, symbols: &mut Symbols) -> Result<Factor> {
    let mut scope = Scope::new(symbols, "declare it as a parameter, as in `struct Net(NAME)`");
    let input = scope.declare([name], Leaf::Input)[0];
    let (whole, input) = (scope.value(argument)?, scope.graph.leaf(input));
    let quotient = scope.graph.div(whole, input);
    let program = scope.program(&[quotient], &argument.place)?;
    if program.reads(Leaf::Input(0)) {
        return Err(name.place.error(format!("`{}` may appear only once, times a factor", name.text)));
    }
    let declared = program.declared();
    let slopes = scope.graph.gradient(Value::of(quotient.node), &declared_leaves(&declared));
    let (mut factors, mut operations) = (Vec::new(), 0);
    for (constant, slope) in declared.into_iter().zip(slopes) {
        operations += scope.program(&[slope], &argument.place)?.ops.len();
        if operations > limits::OPERATIONS {
            return Err(too_long(&argument.place));
        }
        factors.push((constant, scope.factor(slope)));
    }
    Ok(Factor { slopes: factors.into(), ..scope.factor(quotient) })
}

/// A trained constant's starting value.
pub fn start(expr: &Expr, symbols: &mut Symbols) -> Result<Factor> {
    let mut scope = Scope::of_literals(symbols, "a starting value is made of literals and Rust constants");
    let value = scope.value(expr)?;
    let is_function = |op: &Op| matches!(op, Op::Call(..) | Op::Pow(..) | Op::Atan2(..));
    if scope.program(&[value], &expr.place)?.ops.iter().any(is_function) {
        return Err(expr
            .place
            .error("Rust cannot take a function of a constant at compile time: write its value"));
    }
    Ok(scope.factor(value))
}
