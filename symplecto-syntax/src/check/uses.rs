//! One visit to every block: which names own weights, and which arrays copy them.

use std::collections::BTreeSet;

use super::constants::Reader;
use crate::ast::{Block, Expr, ExprKind, Map, Name, Network, Path, Size, Term};
use crate::error::{Place, Result, suggest};
use crate::{lex, limits};

/// The arrays around a block, outermost first.
type Arrays<'a> = Vec<(usize, &'a Size)>;

/// A potential, a rate of damping or a declared constant.
pub struct Owner<'a> {
    pub name: Name,
    /// `None` if it is not declared.
    pub terms: Option<&'a [Term]>,
    /// The starting value, if it is a constant.
    pub start: Option<&'a Expr>,
    /// The constants that its terms read.
    constants: Vec<usize>,
    pub uses: Vec<(Block, Place)>,
    pub arrays: Arrays<'a>,
    /// A use inside other arrays than the first.
    pub(super) stray: Option<Place>,
}

impl Owner<'_> {
    pub fn is(&self, block: Block) -> bool {
        self.uses.iter().any(|&(kind, _)| kind == block)
    }

    pub(super) fn is_learned(&self) -> bool {
        let learned = |terms: &[Term]| terms.iter().any(|term| matches!(term, Term::Learned { .. }));
        self.start.is_none() && !self.is(Block::Damp) && self.terms.is_none_or(learned)
    }

    /// Whether it has weights that an array copies.
    pub fn is_copied(&self) -> bool {
        self.is_learned() || self.is(Block::Ridge) || self.is(Block::Rot) || self.is(Block::Mix)
    }
}

pub struct Part<'a> {
    pub name: &'a Name,
    pub map: &'a Map,
    pub arrays: Arrays<'a>,
    pub contents: Contents,
}

/// What a map holds, through its parts too.
#[derive(Clone, Default)]
pub struct Contents {
    pub owners: BTreeSet<usize>,
    damp: Option<Place>,
    pub written: usize,
    applied: usize,
    depth: usize,
}

/// Owners are in order of first action, and a part comes after those that it uses.
pub struct Checked<'a> {
    pub owners: Vec<Owner<'a>>,
    pub parts: Vec<Part<'a>>,
}

pub fn visit(network: &Network) -> Result<Checked<'_>> {
    let checked = Checked { owners: Vec::new(), parts: Vec::new() };
    let (reader, constants) = (Reader::new(network), vec![None; network.constants.len()]);
    let mut visitor = Visitor { network, checked, reader, constants, arrays: Vec::new(), open: Vec::new() };
    visitor.map(&network.body)?;
    Ok(visitor.checked)
}

struct Visitor<'a> {
    network: &'a Network,
    checked: Checked<'a>,
    reader: Reader<'a>,
    /// The owner that each declared constant is, once it was read.
    constants: Vec<Option<usize>>,
    arrays: Arrays<'a>,
    /// The parts being visited.
    open: Vec<&'a str>,
}

fn same(a: &Arrays, b: &Arrays) -> bool {
    a.iter().map(|array| array.0).eq(b.iter().map(|array| array.0))
}

/// The first token that can stand for a map in a message.
fn place_of(map: &Map) -> &Place {
    match map {
        Map::Block { place, .. } | Map::Reversible { place, .. } | Map::Part(Name { place, .. }) => place,
        Map::Composition(maps) => place_of(&maps[0]),
        Map::Power { base: inner, .. } | Map::Copies { body: inner, .. } => place_of(inner),
    }
}

impl<'a> Visitor<'a> {
    fn map(&mut self, map: &'a Map) -> Result<Contents> {
        let around = |mut inner: Contents, written: usize, applied: usize| {
            inner.written *= written;
            inner.applied = inner.applied.saturating_mul(applied);
            inner.depth += 1;
            inner
        };
        let contents = match map {
            Map::Block { kind, place, argument } => self.block(*kind, place, argument)?,
            Map::Part(name) => around(self.part(name)?, 1, 1),
            Map::Composition(maps) => maps.iter().rev().try_fold(Contents::default(), |mut all, map| {
                self.map(map).map(|next| {
                    all.owners.extend(next.owners);
                    all.damp = all.damp.take().or(next.damp);
                    all.written += next.written;
                    all.applied = all.applied.saturating_add(next.applied);
                    all.depth = all.depth.max(next.depth);
                    all
                })
            })?,
            Map::Power { base, count, .. } => around(self.map(base)?, 1, count.at_least()),
            Map::Copies { array, body, count } => {
                self.arrays.push((*array, count));
                let copies =
                    self.arrays.iter().fold(1, |n: usize, (_, count)| n.saturating_mul(count.at_least()));
                if self.arrays.len() > limits::ARRAYS || copies > limits::COPIES {
                    let (arrays, copies) = (limits::ARRAYS, limits::COPIES);
                    let message = format!(
                        "arrays may nest at most {arrays} deep, and make at most {copies} copies in all"
                    );
                    return Err(place_of(map).error(message));
                }
                let inner = self.map(body)?;
                self.arrays.pop();
                around(inner, 1, count.at_least())
            }
            Map::Reversible { half, .. } => match self.map(half)? {
                Contents { damp: Some(place), .. } => {
                    return Err(place.error("friction is not reversible: move `Damp` outside `Rev`"));
                }
                inner => around(inner, 2, 2),
            },
        };
        if contents.depth > limits::NESTING {
            return Err(lex::too_deep(place_of(map)));
        }
        if contents.written > limits::WRITTEN_BLOCKS {
            let limit = limits::WRITTEN_BLOCKS;
            let message = format!(
                "written out, this has more than {limit} blocks; `A^n` and `[A; n]` count as one `A`"
            );
            return Err(place_of(map).error(message));
        }
        if contents.applied > limits::APPLIED_BLOCKS {
            return Err(
                place_of(map).error(format!("this applies more than {} blocks", limits::APPLIED_BLOCKS))
            );
        }
        Ok(contents)
    }

    fn block(&mut self, kind: Block, place: &Place, argument: &'a Expr) -> Result<Contents> {
        if matches!(kind, Block::Stretch | Block::Rot | Block::QScale) && !self.network.angles.is_empty() {
            let message =
                format!("`{}` would break the period of the angles; use shears or `Ridge`", kind.spelling());
            return Err(place.error(message));
        }
        let name = argument_name(kind, argument, self.network)?;
        let in_factor = self.constants(|reader| reader.expr(argument));
        let known = self.checked.owners.iter().position(|owner| owner.name.text == name.text);
        let index = known.unwrap_or_else(|| {
            let terms = self.network.potentials.iter().find(|(declared, _)| declared.text == name.text);
            let terms = terms.map(|(_, terms)| &terms[..]);
            let constants = self.constants(|reader| reader.terms(terms.unwrap_or_default()));
            self.add(Owner { terms, constants, ..self.owner(&name) })
        });
        let owner = &mut self.checked.owners[index];
        if !same(&owner.arrays, &self.arrays) {
            owner.stray.get_or_insert(name.place.clone());
        }
        owner.uses.push((kind, name.place));
        let damp = (kind == Block::Damp).then(|| place.clone());
        let owners = in_factor.into_iter().chain(owner.constants.iter().copied()).chain([index]).collect();
        Ok(Contents { owners, damp, written: 1, applied: 1, depth: 0 })
    }

    fn owner(&self, name: &Name) -> Owner<'a> {
        let (name, arrays, constants, uses) = (name.clone(), self.arrays.clone(), Vec::new(), Vec::new());
        Owner { name, terms: None, start: None, constants, uses, arrays, stray: None }
    }

    fn add(&mut self, owner: Owner<'a>) -> usize {
        self.checked.owners.push(owner);
        self.checked.owners.len() - 1
    }

    /// The owners that are the constants which `read` finds. So each comes before what reads it.
    fn constants(&mut self, read: impl FnOnce(&mut Reader<'a>)) -> Vec<usize> {
        read(&mut self.reader);
        let read = std::mem::take(&mut self.reader.found);
        let owner = |declared: usize| {
            let (name, start) = &self.network.constants[declared];
            let index = self.constants[declared]
                .unwrap_or_else(|| self.add(Owner { start: Some(start), ..self.owner(name) }));
            *self.constants[declared].insert(index)
        };
        read.into_iter().map(owner).collect()
    }

    fn part(&mut self, used @ Name { text, place }: &'a Name) -> Result<Contents> {
        if let Some(part) = self.checked.parts.iter().find(|part| part.name.text == *text) {
            if !same(&part.arrays, &self.arrays) {
                for &owner in &part.contents.owners {
                    self.checked.owners[owner].stray.get_or_insert(place.clone());
                }
            }
            return Ok(part.contents.clone());
        }
        if let Some(start) = self.open.iter().position(|open| open == text) {
            let cycle = self.open[start..].join(" → ");
            return Err(place.error(format!("the part `{text}` contains itself: {cycle} → {text}")));
        }
        if self.open.len() >= limits::NESTING {
            return Err(lex::too_deep(place));
        }
        let Some((name, map)) = self.network.parts.iter().find(|(name, _)| name.text == *text) else {
            refuse_bare_block(used)?;
            if self.network.potentials.iter().any(|(name, _)| name.text == *text) {
                return Err(place.error(format!(
                    "`{text}` is a potential, not a map: put it in a block, as in `qSh({text})`"
                )));
            }
            let parts = self.network.parts.iter().map(|(name, _)| name.text.as_str());
            let advice = suggest(text, parts, &format!("declare it, as in `where {text} = pSh(G) o qSh(F)`"));
            return Err(place.error(format!("unknown part `{text}`; {advice}")));
        };
        self.open.push(text);
        let contents = self.map(map)?;
        self.open.pop();
        self.checked.parts.push(Part { name, map, arrays: self.arrays.clone(), contents: contents.clone() });
        Ok(contents)
    }
}

/// Refuses a block's name where a part's is expected. A part that is declared may have such a name.
pub fn refuse_bare_block(Name { text, place }: &Name) -> Result<()> {
    if Block::spellings().any(|spelling| spelling == text) {
        return Err(place.error(format!("`{text}` needs an argument, as in `{text}(F)`")));
    }
    Ok(())
}

/// The potential or rate in a block's argument; the rest is its factor.
pub fn argument_name(kind: Block, argument: &Expr, network: &Network) -> Result<Name> {
    let is_potential = |text: &str| network.potentials.iter().any(|(name, _)| name.text == text);
    let is_part = |text: &str| network.parts.iter().any(|(name, _)| name.text == text);
    let mut names = Vec::new();
    collect_names(argument, true, &mut names);
    let numbers = || network.parameters.iter().chain(network.constants.iter().map(|(name, _)| name));
    names.retain(|(path, ..)| !path.is_qualified() && numbers().all(|name| name.text != path.text));

    // The last name wins, unless it is plainly a Rust constant or a parameter that was not declared.
    let rank = |path: &Path| match kind {
        Block::Damp => u8::from(!path.looks_constant()),
        _ if is_potential(&path.text) => 3,
        _ if !path.text.starts_with(char::is_uppercase) => 0,
        _ if path.looks_constant() && path.text.matches(char::is_alphabetic).count() > 1 => 1,
        _ => 2,
    };
    let block = kind.spelling();
    let Some(&(chosen, place, _)) = names.iter().filter(|name| name.2).max_by_key(|name| rank(name.0)) else {
        return Err(argument.place.error(match kind {
            Block::Damp => "`Damp` takes the name of a trained rate, times a factor, as in `Damp(h * g)`; the rate needs no declaration".to_owned(),
            _ => format!("`{block}` takes one potential times a factor, as in `{block}(0.5 * F)`; declare a sum as `F: quad + mlp(8)`"),
        }));
    };
    for (Path { text, .. }, place, _) in names {
        if is_part(text) {
            return Err(place.error(format!(
                "`{text}` is a part, so it is a map already: it cannot go inside `{block}`"
            )));
        }
        if is_potential(text) && kind == Block::Damp {
            return Err(
                place.error(format!("`{text}` is a potential; the rate of `Damp` needs no declaration"))
            );
        }
        if is_potential(text) && *text != chosen.text {
            return Err(place.error(format!(
                "a block takes one potential, and this one has `{text}` and `{}`",
                chosen.text
            )));
        }
    }
    Ok(Name { text: chosen.text.clone(), place: place.clone() })
}

/// The names in `expr`, and whether each multiplies the whole argument.
fn collect_names<'e>(expr: &'e Expr, multiplies: bool, names: &mut Vec<(&'e Path, &'e Place, bool)>) {
    match &expr.kind {
        ExprKind::Path(path) => names.push((path, &expr.place, multiplies)),
        ExprKind::Negative(x) => collect_names(x, multiplies, names),
        ExprKind::Product(factors) => {
            factors.iter().for_each(|(over, x)| collect_names(x, multiplies && !over, names))
        }
        _ => expr.operands().into_iter().for_each(|x| collect_names(x, false, names)),
    }
}
