//! Which declared constants an expression reads.

use std::collections::HashMap;

use crate::ast::{Expr, ExprKind, Index, Name, Network, Term};

/// Finds constants, by their places among a network's declarations.
pub struct Reader<'a> {
    declared: HashMap<&'a str, usize>,
    /// The names that shadow them.
    bound: Vec<&'a str>,
    /// In the order written.
    pub found: Vec<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(network: &'a Network) -> Self {
        let declared = network.constants.iter().enumerate().map(|(i, (name, _))| (name.text.as_str(), i));
        Self { declared: declared.collect(), bound: Vec::new(), found: Vec::new() }
    }

    pub fn terms(&mut self, terms: &'a [Term]) {
        for term in terms {
            let (inputs, indices, body) = match term {
                Term::Formula(formula) => (&formula.inputs, &[][..], &formula.body),
                Term::Learned { features: Some(of), .. } => (&of.inputs, &of.indices[..], &of.body),
                Term::Learned { features: None, .. } => continue,
            };
            self.bound.extend(inputs.iter().map(|input| input.name.text.as_str()));
            self.indexed(indices, body);
            self.bound.clear();
        }
    }

    fn indexed(&mut self, indices: &'a [Index], term: &'a Expr) {
        for Index { name, start, end, .. } in indices {
            [start, end].into_iter().for_each(|bound| self.expr(bound));
            self.bound.push(&name.text);
        }
        self.expr(term);
    }

    pub fn expr(&mut self, expr: &'a Expr) {
        let outer = self.bound.len();
        match &expr.kind {
            ExprKind::Path(path) => {
                let place = self.declared.get(path.text.as_str());
                self.found.extend(place.filter(|_| !self.bound.contains(&path.text.as_str())));
            }
            ExprKind::Let(bindings, body) => {
                for (Name { text, .. }, bound) in bindings {
                    self.expr(bound);
                    self.bound.push(text);
                }
                self.expr(body);
            }
            ExprKind::Series(indices, term) => self.indexed(indices, term),
            _ => expr.operands().into_iter().for_each(|operand| self.expr(operand)),
        }
        self.bound.truncate(outer);
    }
}
