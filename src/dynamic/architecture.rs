//! From a definition to everything about a network but its weights.

use std::sync::Arc;

use symplecto_runtime::interpreter::{Instruction, Interpreter, Schedule};
use symplecto_syntax::ast::{self, Expr, ExprKind, Size};
use symplecto_syntax::canonical::{self, Piece};
use symplecto_syntax::error::Place;
use symplecto_syntax::plan::{self, Plan};
use symplecto_syntax::rewrite::Visit;
use symplecto_syntax::{limits, parse};

use super::DefinitionError;
use super::schedule::{self, Occurrence};
use super::tensors::OwnedLayout;
use crate::layout::Layout;

/// A named part or potential.
pub struct Named<X> {
    pub name: String,
    /// The lengths of the arrays that copy it, the outermost first.
    pub copies: Vec<usize>,
    pub about: X,
}

/// What networks of one definition and N share.
pub struct Architecture {
    /// With its starting values, which the layout's formula lacks.
    definition: String,
    stored: bool,
    pub planes: usize,
    pub weights: usize,
    pub layout: OwnedLayout,
    pub schedule: Schedule,
    pub walks: [Vec<Instruction>; 2],
    pub parts: Vec<Named<Occurrence>>,
    /// One for each of the schedule's, with its number of inputs if it has terms.
    pub potentials: Vec<Named<Option<usize>>>,
}

impl Architecture {
    /// For a definition that a user wrote.
    pub fn written(definition: &str, planes: usize) -> Result<Arc<Self>, DefinitionError> {
        let mut network = parse::text(definition)?;
        network.visit(&mut substitute_pi);
        Self::new(&network, None, planes)
    }

    /// For a weight file's formula. That is kept letter for letter, since the macro's networks compare it so.
    pub fn stored(formula: &str, planes: usize) -> Result<Arc<Self>, DefinitionError> {
        Self::new(&ast::Network { stored: true, ..parse::text(formula)? }, Some(formula), planes)
    }

    /// For a network that was put together from others. Its text is read again, so that it obeys every limit.
    pub fn composed(network: &ast::Network, planes: usize) -> Result<Arc<Self>, DefinitionError> {
        let text = canonical::definition(&plan::plan(network)?.text);
        Self::new(&ast::Network { stored: network.stored, ..parse::text(&text)? }, None, planes)
    }

    fn new(
        network: &ast::Network,
        formula: Option<&str>,
        planes: usize,
    ) -> Result<Arc<Self>, DefinitionError> {
        if !(1..=limits::PLANES).contains(&planes) {
            return Err(DefinitionError::new(format!("N is from 1 to {}, not {planes}", limits::PLANES)));
        }
        let plan = plan::plan(network)?;
        check(&plan, planes)?;
        let canonical = canonical::render(&plan.text, " ", |written| written);
        let fields = plan.fields();
        let (layout, terms) = OwnedLayout::of(&plan, &fields, formula.unwrap_or(&canonical), planes)?;
        let (factors, instructions, occurrences) = schedule::instructions(&plan, &fields, &terms.slots);
        let schedule = Schedule::new(layout.borrow_dependent(), planes, terms.potentials, factors).ok_or_else(|| {
            DefinitionError::new("a potential's hidden layers may have 20,000 neurons in all, or 10,000 with softplus or sin")
        })?;

        let lengths = |copies: &[Size]| copies.iter().map(Size::at_least).collect();
        let parts = plan.parts.iter().zip(occurrences);
        let parts = parts.map(|(part, about)| Named {
            name: part.name.text.clone(),
            copies: lengths(&part.copies),
            about,
        });
        let potentials = plan.owners.iter().map(|owner| {
            let learned = owner.terms.iter().any(|term| matches!(term, plan::Term::Learned { .. }));
            let copies = lengths(if learned { &owner.copies } else { &[] });
            Named {
                name: owner.name.text.clone(),
                copies,
                about: (!owner.terms.is_empty()).then_some(owner.inputs(planes)),
            }
        });
        Ok(Arc::new(Self {
            definition: canonical::definition(&plan.text),
            stored: network.stored,
            planes,
            weights: terms.weights,
            layout,
            schedule,
            parts: parts.collect(),
            potentials: potentials.collect(),
            walks: both_ways(instructions),
        }))
    }

    #[inline]
    pub fn layout(&self) -> &Layout<'_> {
        self.layout.borrow_dependent()
    }

    /// The network with these weights, which have their padding.
    #[inline]
    pub fn interpreter<'a, T>(&'a self, weights: &'a [T]) -> Interpreter<'a, T> {
        Interpreter {
            schedule: &self.schedule,
            layout: self.layout(),
            walks: &self.walks,
            weights,
            copy: 0,
            uniform: false,
        }
    }

    /// The network as it was written.
    pub fn syntax(&self) -> Result<ast::Network, DefinitionError> {
        Ok(ast::Network { stored: self.stored, ..parse::text(&self.definition)? })
    }
}

pub fn both_ways(instructions: Vec<Instruction>) -> [Vec<Instruction>; 2] {
    let reversed = Instruction::reversed(&instructions);
    [instructions, reversed]
}

/// The Rust constants that messages recommend, to the 15 digits that a weight file has of them.
#[expect(clippy::approx_constant, reason = "the digits are cut on purpose")]
fn substitute_pi(met: Visit) {
    if let Visit::Expr(Expr { kind, .. }) = met
        && let ExprKind::Path(path) = kind
    {
        match path.text.rsplit_once("consts::") {
            Some((_, "PI")) => *kind = ExprKind::Number(3.14159265358979),
            Some((_, "TAU")) => *kind = ExprKind::Number(6.28318530717959),
            _ => {}
        }
    }
}

/// Refuses what the compiler would refuse of the macro's code, and Rust constants.
fn check(plan: &Plan, planes: usize) -> Result<(), DefinitionError> {
    let in_text = plan.text.iter().filter_map(|piece| match piece {
        Piece::Constant { written, expr } => Some((written, &expr.place)),
        _ => None,
    });
    let in_starts = plan.constants.iter().map(|path| (&path.text, &path.segments[0].place));
    if let Some((written, place)) = in_text.chain(in_starts).next() {
        let message = format!(
            "`{written}` would be a Rust constant, which only the macro can look up: write its value"
        );
        return Err(Place::error(place, message).into());
    }
    match plan.needs().into_iter().find(|(allowed, _)| !allowed.contains(&planes)) {
        Some((_, message)) => Err(DefinitionError::new(format!("{message}, and N is {planes}"))),
        None => Ok(()),
    }
}
