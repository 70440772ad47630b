//! A checked network as plain data: its weights, and the blocks in the order in which they act.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::ast::{self, ACTIVATIONS, Block, Map, Name, Network, Shape, Size};
use crate::canonical::{Piece, canonical};
use crate::check::{self, Checked};
use crate::error::{Place, Result};
use crate::symbolic::{self, Constants, Derivatives, Factor, Leaf};

#[derive(Debug)]
pub struct Plan {
    pub parameters: Vec<Name>,
    /// Bit i is set if qᵢ₊₁ is an angle.
    pub angles: u128,
    pub last_angle: Option<(usize, Place)>,
    /// The N that a formula imposes, and its potential.
    pub fixed_n: Option<(usize, Name)>,
    pub owners: Vec<Owner>,
    pub parts: Vec<Part>,
    pub steps: Vec<Step>,
    pub constants: Constants,
    /// The Rust constants that multiply an angle, and so must be whole.
    pub harmonics: BTreeSet<usize>,
    pub text: Vec<Piece>,
}

/// A name with weights: a potential, or a rate of damping, which has no terms.
#[derive(Debug)]
pub struct Owner {
    pub name: Name,
    pub terms: Vec<Term>,
    /// The blocks that use it.
    pub blocks: Vec<Block>,
    /// The counts of the arrays that copy it, outermost first.
    pub copies: Vec<Size>,
}

#[derive(Debug)]
pub enum Term {
    /// Bit k of `given` is set if parameter k is an input.
    Learned {
        shape: Shape,
        given: u32,
    },
    Formula(Formula),
}

#[derive(Debug)]
pub struct Formula {
    pub inputs: Vec<Name>,
    /// The trained constants and their starting values.
    pub constants: Vec<(Name, Factor)>,
    pub derivatives: Derivatives,
}

#[derive(Debug)]
pub struct Part {
    pub name: Name,
    /// The counts of the arrays around it. It takes an index into each.
    pub copies: Vec<Size>,
    /// The owners that it uses, through other parts too.
    pub owners: Vec<usize>,
    /// Its blocks with its parts written out.
    pub written: usize,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Block {
        kind: Block,
        owner: usize,
        factor: Factor,
    },
    /// (q, p) ← (q, −p).
    Flip,
    Part {
        part: usize,
        inverse: bool,
    },
    Repeat {
        count: Size,
        steps: Vec<Step>,
    },
    /// Runs through an array's indices, from the last if `descending`.
    Copies {
        count: Size,
        descending: bool,
        steps: Vec<Step>,
    },
}

pub fn plan(network: &Network) -> Result<Plan> {
    let checked = check::check(network)?;
    let fixed_n = check::fixed_n(network, &checked)?;
    let mut planner =
        Planner { network, checked: &checked, constants: Vec::new(), harmonics: BTreeSet::new() };
    let steps = planner.steps(&network.body)?;

    let mut parts = Vec::new();
    for part in &checked.parts {
        let owners: Vec<usize> = part.contents.owners.iter().copied().collect();
        let copies = counts(&part.arrays, owners.iter().any(|&owner| checked.owners[owner].is_copied()));
        parts.push(Part {
            name: part.name.clone(),
            copies,
            owners,
            written: part.contents.written,
            steps: planner.steps(part.map)?,
        });
    }

    let definitions: Vec<_> = checked.owners.iter().map(definition).collect();
    let owners = checked.owners.iter().zip(&definitions).map(|(owner, terms)| planner.owner(owner, terms));
    let owners = owners.collect::<Result<Vec<_>>>()?;

    let named_parts: Vec<_> = checked.parts.iter().map(|part| (part.name.text.as_str(), part.map)).collect();
    let potentials =
        owners.iter().zip(&definitions).map(|(owner, terms)| (owner.name.text.as_str(), &terms[..]));
    let potentials: Vec<_> = potentials.filter(|(_, terms)| !terms.is_empty()).collect();
    let plan = Plan {
        parameters: network.parameters.clone(),
        angles: network.angles.iter().map(|(index, _)| 1 << index).sum(),
        last_angle: network.angles.last().cloned(),
        fixed_n,
        text: canonical(network, &named_parts, &potentials),
        owners,
        parts,
        steps,
        constants: planner.constants,
        harmonics: planner.harmonics,
    };
    match (0..plan.parameters.len())
        .find(|&k| !network.stored && !plan.uses_parameter(k))
        .map(|k| &plan.parameters[k])
    {
        Some(Name { text, place }) => Err(place.error(format!(
            "the map does not depend on `{text}`: use it as a factor, in a formula, or in `given = [{text}]`"
        ))),
        None => crate::methods::check(&plan).map(|()| plan),
    }
}

fn counts(arrays: &[(usize, &Size)], copied: bool) -> Vec<Size> {
    arrays.iter().filter(|_| copied).map(|&(_, count)| count.clone()).collect()
}

/// The declared terms, or else the paper's widths.
fn definition(owner: &check::Owner) -> Vec<ast::Term> {
    let widths: &[usize] = match owner.terms {
        Some(terms) => return terms.to_vec(),
        None if owner.is(Block::Damp) => return Vec::new(),
        None if owner.is(Block::QShear) || owner.is(Block::PShear) => &[20, 10],
        None => &[10],
    };
    let shape = Shape::Mlp {
        widths: widths.iter().copied().map(Size::Literal).collect(),
        activation: ACTIVATIONS[0],
    };
    vec![ast::Term::Learned { shape, given: Vec::new() }]
}

/// The steps that undo `steps`. Every block is undone by negating its factor.
pub fn inverted(steps: &[Step]) -> Vec<Step> {
    let invert = |step: &Step| match step {
        Step::Block { kind, owner, factor } => Step::Block {
            kind: *kind,
            owner: *owner,
            factor: Factor { scale: -factor.scale, ..factor.clone() },
        },
        Step::Flip => Step::Flip,
        Step::Part { part, inverse } => Step::Part { part: *part, inverse: !inverse },
        Step::Repeat { count, steps } => Step::Repeat { count: count.clone(), steps: inverted(steps) },
        Step::Copies { count, descending, steps } => {
            Step::Copies { count: count.clone(), descending: !descending, steps: inverted(steps) }
        }
    };
    steps.iter().rev().map(invert).collect()
}

struct Planner<'a> {
    network: &'a Network,
    checked: &'a Checked<'a>,
    constants: Constants,
    harmonics: BTreeSet<usize>,
}

impl Planner<'_> {
    fn steps(&mut self, map: &Map) -> Result<Vec<Step>> {
        Ok(match map {
            Map::Block { kind, argument, .. } => {
                let name = check::argument_name(*kind, argument, self.network)?;
                let owner = self.checked.owners.iter().position(|owner| owner.name.text == name.text);
                let factor =
                    symbolic::factor(argument, &name, &self.network.parameters, &mut self.constants)?;
                vec![Step::Block { kind: *kind, owner: owner.expect("every block was visited"), factor }]
            }
            Map::Part(name) => {
                let part = self.checked.parts.iter().position(|part| part.name.text == name.text);
                vec![Step::Part { part: part.expect("every part was visited"), inverse: false }]
            }
            Map::Composition(maps) => {
                maps.iter().rev().map(|map| self.steps(map)).collect::<Result<Vec<_>>>()?.concat()
            }
            Map::Power { base, inverse, count } => {
                let steps = self.steps(base)?;
                let steps = if *inverse { inverted(&steps) } else { steps };
                if matches!(count, Size::Literal(1)) {
                    steps
                } else {
                    vec![Step::Repeat { count: count.clone(), steps }]
                }
            }
            Map::Copies { body, count, .. } => {
                vec![Step::Copies { count: count.clone(), descending: false, steps: self.steps(body)? }]
            }
            Map::Reversible { half, .. } => {
                let half = self.steps(half)?;
                let back = inverted(&half);
                [half, vec![Step::Flip], back, vec![Step::Flip]].concat()
            }
        })
    }

    fn owner(&mut self, owner: &check::Owner, terms: &[ast::Term]) -> Result<Owner> {
        Ok(Owner {
            name: owner.name.clone(),
            terms: terms.iter().map(|term| self.term(term, owner)).collect::<Result<_>>()?,
            blocks: Block::ALL.iter().map(|&(block, ..)| block).filter(|&block| owner.is(block)).collect(),
            copies: counts(&owner.arrays, owner.is_copied()),
        })
    }

    fn term(&mut self, term: &ast::Term, owner: &check::Owner) -> Result<Term> {
        let parameters = &self.network.parameters;
        Ok(match term {
            ast::Term::Learned { shape, given } => {
                let is_given = |&k: &usize| given.iter().any(|name| name.text == parameters[k].text);
                Term::Learned {
                    shape: shape.clone(),
                    given: (0..parameters.len()).filter(is_given).map(|k| 1 << k).sum(),
                }
            }
            ast::Term::Formula(formula) => {
                let derivatives = symbolic::differentiate(formula, parameters, &mut self.constants)?;
                let whole =
                    check::check_derivatives(formula, &derivatives, owner, self.network, &self.constants)?;
                self.harmonics.extend(whole);
                let starts = formula.constants.iter();
                let starts = starts
                    .map(|(name, start)| Ok((name.clone(), symbolic::start(start, &mut self.constants)?)));
                let constants = starts.collect::<Result<_>>()?;
                Term::Formula(Formula { inputs: formula.inputs.clone(), constants, derivatives })
            }
        })
    }
}

impl Step {
    /// `steps`, and those inside their loops.
    pub fn flatten(steps: &[Self]) -> Vec<&Self> {
        let with_inner = |step| match step {
            &Self::Repeat { ref steps, .. } | &Self::Copies { ref steps, .. } => {
                [vec![step], Self::flatten(steps)].concat()
            }
            _ => vec![step],
        };
        steps.iter().flat_map(with_inner).collect()
    }

    /// Whether it is a block whose factor reads `leaf`.
    pub fn reads(&self, leaf: Leaf) -> bool {
        matches!(self, Self::Block { factor: Factor { rest: Some(program), .. }, .. } if program.reads(leaf))
    }
}

impl Plan {
    /// The values of N that formulas and angles allow, each with the message for any other.
    pub fn needs(&self) -> Vec<(RangeInclusive<usize>, String)> {
        let formula = self
            .fixed_n
            .iter()
            .map(|(n, name)| (*n..=*n, format!("the formula `{}` needs N = {n}", name.text)));
        let angle = self
            .last_angle
            .iter()
            .map(|(i, _)| (i + 1..=usize::MAX, format!("the angle q{0} needs N ≥ {0}", i + 1)));
        formula.chain(angle).collect()
    }

    /// Every step of every walk.
    pub fn all_steps(&self) -> Vec<&Step> {
        self.parts
            .iter()
            .map(|part| &part.steps)
            .chain([&self.steps])
            .flat_map(|steps| Step::flatten(steps))
            .collect()
    }

    fn uses_parameter(&self, k: usize) -> bool {
        let in_term = |term: &Term| match term {
            Term::Learned { given, .. } => given >> k & 1 == 1,
            Term::Formula(formula) => formula.derivatives.gradient.reads(Leaf::Parameter(k)),
        };
        self.owners.iter().flat_map(|owner| &owner.terms).any(in_term)
            || self.all_steps().iter().any(|step| step.reads(Leaf::Parameter(k)))
    }
}
