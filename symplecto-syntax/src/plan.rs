//! A checked network as plain data: its weights, and the blocks in the order in which they act.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use crate::ast::{self, ACTIVATIONS, Block, Map, Name, Network, Shape, Size};
use crate::canonical::{Piece, canonical};
use crate::check::{self, Checked};
use crate::error::{Place, Result};
use crate::symbolic::{self, Constants, Derivatives, Factor, Features, Leaf, Program, Symbols};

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
    /// The part C, if the network is `C^-1 o A o C` and C changes the symplectic form.
    pub coordinates: Option<usize>,
    pub steps: Vec<Step>,
    pub constants: Constants,
    /// The Rust constants that multiply an angle, and so must be whole.
    pub harmonics: BTreeSet<usize>,
    pub text: Vec<Piece>,
}

/// A name with weights: a potential, or a rate of damping or a declared constant, which have no terms.
#[derive(Debug)]
pub struct Owner {
    pub name: Name,
    pub terms: Vec<Term>,
    /// The starting value, if it is a constant. It comes before the owners that read it.
    pub start: Option<Factor>,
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
        features: Option<Features>,
    },
    Formula(Formula),
}

#[derive(Debug)]
pub struct Formula {
    /// Every number of every array, as in `q[0]`.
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
    let coordinates = check::coordinates(&network.body, &checked)?;
    let declared = checked.owners.iter().enumerate().filter(|(_, owner)| owner.start.is_some());
    let symbols =
        Symbols::new(&network.parameters, declared.map(|(i, owner)| (&*owner.name.text, i)).collect());
    let mut planner = Planner { network, checked: &checked, symbols, harmonics: BTreeSet::new() };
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
    let starts = checked.owners.iter().filter_map(|owner| Some((&*owner.name.text, owner.start?)));
    let plan = Plan {
        parameters: network.parameters.clone(),
        angles: network.angles.iter().map(|(index, _)| 1 << index).sum(),
        last_angle: network.angles.last().cloned(),
        fixed_n,
        text: canonical(network, &named_parts, &potentials, &Vec::from_iter(starts)),
        owners,
        parts,
        coordinates,
        steps,
        constants: planner.symbols.constants,
        harmonics: planner.harmonics,
    };
    if !network.stored {
        check_effects(&plan)?;
    }
    crate::methods::check(&plan).map(|()| plan)
}

/// Refuses a parameter or a declared constant that the map does not depend on.
fn check_effects(plan: &Plan) -> Result<()> {
    let mut read = HashSet::new();
    for term in plan.owners.iter().flat_map(|owner| &owner.terms) {
        if let Term::Learned { given, .. } = term {
            read.extend((0..plan.parameters.len()).filter(|k| given >> k & 1 == 1).map(Leaf::Parameter));
        }
        read.extend(term.force().into_iter().flat_map(Program::leaves));
    }
    for step in plan.all_steps() {
        if let Step::Block { factor: Factor { rest: Some(program), .. }, .. } = step {
            read.extend(program.leaves());
        }
    }
    if let Some(k) = (0..plan.parameters.len()).find(|&k| !read.contains(&Leaf::Parameter(k))) {
        let Name { text, place } = &plan.parameters[k];
        return Err(place.error(format!(
            "the map does not depend on `{text}`: use it as a factor, in a formula, or in `given = [{text}]`"
        )));
    }
    let is_idle = |&(i, owner): &(usize, &Owner)| owner.start.is_some() && !read.contains(&Leaf::Declared(i));
    match plan.owners.iter().enumerate().find(is_idle) {
        Some((_, Owner { name: Name { text, place }, .. })) => {
            Err(place.error(format!("`{text}` cannot be trained: no factor and no gradient depends on it")))
        }
        None => Ok(()),
    }
}

fn counts(arrays: &[(usize, &Size)], copied: bool) -> Vec<Size> {
    arrays.iter().filter(|_| copied).map(|&(_, count)| count.clone()).collect()
}

/// The declared terms, or else the paper's widths.
fn definition(owner: &check::Owner) -> Vec<ast::Term> {
    let widths: &[usize] = match owner.terms {
        Some(terms) => return terms.to_vec(),
        None if owner.is(Block::Damp) || owner.start.is_some() => return Vec::new(),
        None if owner.is(Block::QShear) || owner.is(Block::PShear) => &[20, 10],
        None => &[10],
    };
    let shape = Shape::Mlp {
        widths: widths.iter().copied().map(Size::Literal).collect(),
        activation: ACTIVATIONS[0],
    };
    vec![ast::Term::Learned { shape, given: Vec::new(), features: None }]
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
    symbols: Symbols<'a>,
    harmonics: BTreeSet<usize>,
}

impl Planner<'_> {
    fn steps(&mut self, map: &Map) -> Result<Vec<Step>> {
        Ok(match map {
            Map::Block { kind, argument, .. } => {
                let name = check::argument_name(*kind, argument, self.network)?;
                let owner = self.checked.owners.iter().position(|owner| owner.name.text == name.text);
                let factor = symbolic::factor(argument, &name, &mut self.symbols)?;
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
            start: owner.start.map(|start| symbolic::start(start, &mut self.symbols)).transpose()?,
            blocks: Block::ALL.iter().map(|&(block, ..)| block).filter(|&block| owner.is(block)).collect(),
            copies: counts(&owner.arrays, owner.is_copied()),
        })
    }

    fn term(&mut self, term: &ast::Term, owner: &check::Owner) -> Result<Term> {
        let parameters = &self.network.parameters;
        Ok(match term {
            ast::Term::Learned { shape, given, features } => {
                let features =
                    features.as_ref().map(|of| symbolic::features(of, &mut self.symbols)).transpose()?;
                if let Some(Features { inputs, stages: [values, ..], .. }) = &features {
                    if !self.network.stored && !values.leaves().any(|leaf| matches!(leaf, Leaf::Input(_))) {
                        let message = "no feature depends on the inputs, so the potential has no force";
                        return Err(inputs[0].place.error(message));
                    }
                    self.check_period(("a feature", values), inputs, owner)?;
                }
                let is_given = |&k: &usize| given.iter().any(|name| name.text == parameters[k].text);
                Term::Learned {
                    shape: shape.clone(),
                    given: (0..parameters.len()).filter(is_given).map(|k| 1 << k).sum(),
                    features,
                }
            }
            ast::Term::Formula(formula) => {
                let (inputs, derivatives) =
                    symbolic::differentiate(formula, owner.is(Block::Flow), &mut self.symbols)?;
                check::check_trained(formula, &derivatives.gradient, self.network)?;
                self.check_period(("the force", &derivatives.gradient), &inputs, owner)?;
                let starts = formula.constants.iter();
                let starts = starts
                    .map(|(name, start)| Ok((name.clone(), symbolic::start(start, &mut self.symbols)?)));
                let constants = starts.collect::<Result<_>>()?;
                Term::Formula(Formula { inputs, constants, derivatives })
            }
        })
    }

    fn check_period(&mut self, what: (&str, &Program), inputs: &[Name], owner: &check::Owner) -> Result<()> {
        self.harmonics.extend(check::check_period(
            what,
            inputs,
            owner,
            self.network,
            &self.symbols.constants,
        )?);
        Ok(())
    }
}

impl Term {
    /// The program that reads all the names on which its force depends, but those that it is `given`.
    fn force(&self) -> Option<&Program> {
        match self {
            Self::Learned { features, .. } => features.as_ref().map(|features| &features.stages[0]),
            Self::Formula(formula) => Some(&formula.derivatives.gradient),
        }
    }
}

impl Owner {
    /// How many inputs it has on `planes` planes.
    pub fn inputs(&self, planes: usize) -> usize {
        match self.blocks[..] {
            [Block::Ridge] => 1,
            [Block::Flow] => 2 * planes,
            _ => planes,
        }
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
}
