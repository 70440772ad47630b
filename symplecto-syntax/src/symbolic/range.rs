//! Products whose powers would leave the range of f32 in SI units, although their value does not.
//!
//! At r = 7e12 m, r³ overflows, and GM x / r³ comes out as 0. So factors that cancel in their units meet first, as
//! in x / r. The constants then take up the other factors a little at a time, as in GM / r². Each partial result lies
//! between the constants and the whole product, or is a square of an input.

use super::graph::{Graph, Leaf, Node, Number, Value, has_units};
use crate::ast::Function;

/// Up to this degree in the inputs, a power is taken to be in range. The formula itself has such squares.
const SAFE_DEGREE: f64 = 2.0;
/// Beyond this one, a power cannot be of a quantity with units, and repeated squaring is quicker.
const HIGHEST_DEGREE: f64 = 12.0;

/// The degree of each node in the inputs.
pub struct Degrees(Vec<f64>);

impl Degrees {
    pub fn of(graph: &Graph) -> Self {
        let mut degrees = Self(Vec::with_capacity(graph.nodes.len()));
        for node in &graph.nodes {
            degrees.0.push(match node {
                Node::Leaf(Leaf::Input(_)) => 1.0,
                Node::Call(Function::Abs, x) => degrees.0[x.node],
                Node::Leaf(_) | Node::Power(..) | Node::Call(..) | Node::Angle(..) => 0.0,
                Node::Sum(a, b) => degrees.0[a.node].max(degrees.0[b.node]),
                Node::Product(factors) => factors.iter().map(|&factor| degrees.of_power(graph, factor)).sum(),
            });
        }
        degrees
    }

    /// A base with a constant of its own, as in (σ/r)¹², counts as a pure number.
    pub fn of_power(&self, graph: &Graph, (base, exponent): (Value, Number)) -> f64 {
        let is_constant = |&(inner, _): &(Value, Number)| self.0[inner.node] == 0.0;
        let is_ratio =
            matches!(&graph.nodes[base.node], Node::Product(inner) if inner.iter().any(is_constant));
        let degree = self.0[base.node] * exponent.0;
        if is_ratio || has_units(base.scale.0) || degree.abs() > HIGHEST_DEGREE { 0.0 } else { degree }
    }

    /// Whether the numerator or the denominator of a product could leave the range.
    pub fn are_high(&self, graph: &Graph, factors: &[(Value, Number)]) -> bool {
        let side = |sign: f64| {
            factors.iter().map(|&factor| (sign * self.of_power(graph, factor)).max(0.0)).sum::<f64>()
        };
        side(1.0).max(side(-1.0)) > SAFE_DEGREE
    }
}

/// Groups operations, each with its degree, in the order in which to multiply them into the constants.
pub fn grouped(factors: Vec<(usize, f64)>) -> Vec<Vec<usize>> {
    let (mut above, mut below): (Vec<_>, Vec<_>) = factors.into_iter().partition(|&(_, degree)| degree > 0.0);
    let mut ratios = Vec::new();
    while !below.is_empty()
        && let Some((op, mut degree)) = above.pop()
    {
        let mut ratio = vec![op];
        while let Some((op, lower)) = below.pop_if(|(_, lower)| ratio.len() == 1 || degree + *lower >= 0.0) {
            ratio.push(op);
            degree += lower;
        }
        ratios.push(ratio);
    }
    let (mut groups, mut degree) = (Vec::<Vec<usize>>::new(), f64::INFINITY);
    for (op, own) in above.into_iter().chain(below) {
        degree += own.abs();
        match groups.last_mut() {
            Some(group) if degree <= SAFE_DEGREE => group.push(op),
            _ => {
                groups.push(vec![op]);
                degree = own.abs();
            }
        }
    }
    // The ratios differ from component to component, so they come last, and the rest is shared.
    groups.extend(ratios);
    groups
}
