//! A network's weights as a list of fields: the terms of its potentials, its blocks' own weights, and its constants.

use std::mem::discriminant;

use crate::ast::{Block, Shape, Size};
use crate::plan::{Formula, Plan, Term};
use crate::symbolic::{Factor, Features};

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
/// Those of `pMix`, which count only beside it: a label changes a tensor's name in files.
const MIXING_TENSORS: [&str; 2] = ["mixing", "mixing_offset"];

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
    Learned {
        shape: &'a Shape,
        given: u32,
        features: Option<&'a Features>,
    },
    Constants(&'a Formula),
    Direction,
    Ellipses,
    Mixing,
    Rate,
    /// A declared constant, with its starting value.
    Declared(&'a Factor),
}

impl<'a> Kind<'a> {
    /// The last piece of each tensor's name, and its starting value, if the field holds trained constants.
    pub fn constants(self) -> Option<Vec<(&'a str, &'a Factor)>> {
        match self {
            Self::Constants(formula) => {
                Some(formula.constants.iter().map(|(name, start)| (&*name.text, start)).collect())
            }
            Self::Declared(start) => Some(vec![("", start)]),
            _ => None,
        }
    }

    pub fn is_term(self) -> bool {
        matches!(self, Self::Learned { .. } | Self::Constants(_))
    }

    /// The weights that `block` has beside its potential's.
    pub fn of(block: Block) -> Option<Self> {
        match block {
            Block::Ridge => Some(Self::Direction),
            Block::Rot => Some(Self::Ellipses),
            Block::Damp => Some(Self::Rate),
            Block::Mix => Some(Self::Mixing),
            Block::QShear | Block::PShear | Block::Stretch | Block::Flow | Block::QScale | Block::PScale => {
                None
            }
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
                Term::Learned { shape, given, features } => {
                    Kind::Learned { shape, given: *given, features: features.as_ref() }
                }
                Term::Formula(formula) => Kind::Constants(formula),
            });
            let kinds: Vec<_> = terms
                .chain(owner.blocks.iter().filter_map(|&block| Kind::of(block)))
                .chain(owner.start.as_ref().map(Kind::Declared))
                .collect();
            fields.extend(kinds.iter().enumerate().map(|(position, &kind)| Field {
                owner: index,
                kind,
                label: clashes(&kinds, position).then(|| format!("term{position}")),
                copies: if matches!(kind, Kind::Constants(_)) { &[] } else { &owner.copies },
                angles: match kind {
                    Kind::Learned { features: None, .. }
                        if owner.blocks.iter().any(|block| block.sees_angles()) =>
                    {
                        self.angles
                    }
                    Kind::Direction => self.angles,
                    _ => 0,
                },
            }));
        }
        fields
    }

    /// The index in `fields` of an owner's first.
    pub fn first_field(fields: &[Field], owner: usize) -> usize {
        fields.partition_point(|field| field.owner < owner)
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
            let mixes = siblings.iter().any(|other| matches!(other, Kind::Mixing));
            let is_taken = |name: &str| TENSORS.contains(&name) || mixes && MIXING_TENSORS.contains(&name);
            siblings.len() > 1 && formula.constants.iter().any(|(name, _)| is_taken(&name.text))
        }
        _ => false,
    }
}
