//! A network's weights as a list of fields: the terms of its potentials, and its blocks' own weights.

use std::mem::discriminant;

use crate::ast::{Block, Shape, Size};
use crate::plan::{Formula, Plan, Term};

/// The runtime's names for the tensors that can stand beside a formula's constants.
const TENSORS: [&str; 11] = [
    "quadratic",
    "linear",
    "given_quadratic",
    "given_linear",
    "combination",
    "offset",
    "coefficients",
    "given_coefficients",
    "direction",
    "centre",
    "log_aspect",
];

pub struct Field<'a> {
    pub owner: usize,
    pub kind: Kind<'a>,
    /// `term1` for term 1 of a sum, counted from 0, if its tensors' names could be another field's.
    pub label: Option<String>,
    /// The counts of the arrays that copy it, outermost first.
    pub copies: &'a [Size],
    /// Which of its inputs are angles.
    pub angles: u128,
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Learned { shape: &'a Shape, given: u32 },
    Constants(&'a Formula),
    Direction,
    Ellipses,
    Rate,
}

impl Kind<'_> {
    pub fn is_term(self) -> bool {
        matches!(self, Self::Learned { .. } | Self::Constants(_))
    }

    /// The weights that `block` has beside its potential's.
    pub fn of(block: Block) -> Option<Self> {
        match block {
            Block::Ridge => Some(Self::Direction),
            Block::Rot => Some(Self::Ellipses),
            Block::Damp => Some(Self::Rate),
            Block::QShear | Block::PShear | Block::Stretch => None,
        }
    }

    pub fn belongs_to(self, block: Block) -> bool {
        Self::of(block).is_some_and(|own| discriminant(&own) == discriminant(&self))
    }
}

impl Plan {
    /// In order of first action. The fields of one name are neighbours, as the runtime requires.
    pub fn fields(&self) -> Vec<Field<'_>> {
        let mut fields = Vec::new();
        for (index, owner) in self.owners.iter().enumerate() {
            let terms = owner.terms.iter().map(|term| match term {
                Term::Learned { shape, given } => Kind::Learned { shape, given: *given },
                Term::Formula(formula) => Kind::Constants(formula),
            });
            let kinds: Vec<_> =
                terms.chain(owner.blocks.iter().filter_map(|&block| Kind::of(block))).collect();
            fields.extend(kinds.iter().enumerate().map(|(position, &kind)| Field {
                owner: index,
                kind,
                label: clashes(&kinds, position).then(|| format!("term{position}")),
                copies: if matches!(kind, Kind::Constants(_)) { &[] } else { &owner.copies },
                angles: match kind {
                    Kind::Learned { .. } if owner.blocks.contains(&Block::PShear) => self.angles,
                    Kind::Direction => self.angles,
                    _ => 0,
                },
            }));
        }
        fields
    }

    /// The parts that use an owner.
    pub fn parts_with(&self, owner: usize) -> impl Iterator<Item = usize> {
        (0..self.parts.len()).filter(move |&part| self.parts[part].owners.binary_search(&owner).is_ok())
    }
}

fn clashes(siblings: &[Kind], position: usize) -> bool {
    match siblings[position] {
        Kind::Learned { shape, .. } => siblings[..position].iter().any(
            |other| matches!(other, Kind::Learned { shape: s, .. } if discriminant(*s) == discriminant(shape)),
        ),
        Kind::Constants(formula) => {
            siblings.len() > 1 && formula.constants.iter().any(|(name, _)| TENSORS.contains(&name.text.as_str()))
        }
        _ => false,
    }
}
