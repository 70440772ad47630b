//! Resolves names, and refuses what parses but means nothing.

mod constants;
mod coordinates;
mod formula;
mod period;
mod uses;

pub use coordinates::coordinates;
pub use uses::{Checked, Owner, argument_name, refuse_bare_block};

use std::collections::HashSet;

use crate::ast::{Block, Name, Network, Term};
use crate::error::{Result, closest, suggest};
use crate::limits;

pub use formula::{check_period, check_trained, fixed_n};

pub fn check(network: &Network) -> Result<Checked<'_>> {
    if let Some(extra) = network.parameters.get(limits::PARAMETERS) {
        return Err(extra
            .place
            .error(format!("a family may have at most {} parameters", limits::PARAMETERS)));
    }
    let declared = || {
        let (parts, potentials) = (network.parts.iter(), network.potentials.iter());
        let names = parts.map(|(name, _)| name).chain(potentials.map(|(name, _)| name));
        names.chain(network.constants.iter().map(|(name, _)| name))
    };
    distinct(network.parameters.iter().chain(declared()))?;
    for (_, terms) in &network.potentials {
        check_terms(terms, &network.parameters)?;
    }

    let checked = uses::visit(network)?;
    let used: HashSet<&str> = checked
        .owners
        .iter()
        .map(|o| o.name.text.as_str())
        .chain(checked.parts.iter().map(|p| p.name.text.as_str()))
        .collect();
    if let Some(Name { text, place }) = declared().find(|name| !used.contains(name.text.as_str())) {
        let undeclared = checked.owners.iter().filter(|owner| owner.terms.is_none() && owner.is_learned());
        let advice = closest(text, undeclared.map(|owner| owner.name.text.as_str()))
            .map_or_else(String::new, |other| format!("; did you mean `{other}`?"));
        return Err(place.error(format!("`{text}` is declared but never used{advice}")));
    }
    checked.owners.iter().try_for_each(|owner| check_owner(owner, network))?;
    Ok(checked)
}

fn distinct<'a>(names: impl IntoIterator<Item = &'a Name>) -> Result<()> {
    let mut seen = HashSet::new();
    match names.into_iter().find(|name| !seen.insert(&name.text)) {
        Some(name) => Err(name.place.error(format!("`{}` is declared twice", name.text))),
        None => Ok(()),
    }
}

fn check_terms(terms: &[Term], parameters: &[Name]) -> Result<()> {
    let mut constants = Vec::new();
    for term in terms {
        match term {
            Term::Learned { given, features, .. } => {
                distinct(features.iter().flat_map(|features| &features.inputs).map(|input| &input.name))?;
                distinct(given)?;
                let known = || parameters.iter().map(|parameter| parameter.text.as_str());
                if let Some(Name { text, place }) = given.iter().find(|name| known().all(|p| p != name.text))
                {
                    let advice = suggest(text, known(), &format!("declare it, as in `struct Net({text})`"));
                    return Err(place.error(format!("`{text}` is not a parameter of the family; {advice}")));
                }
            }
            Term::Formula(formula) => {
                let names = || formula.constants.iter().map(|(name, _)| name);
                distinct(formula.inputs.iter().map(|input| &input.name).chain(names()))?;
                constants.extend(names());
            }
        }
    }
    distinct(parameters.iter().chain(constants))
}

/// Checks that a name's uses agree with one another.
fn check_owner(owner: &Owner, network: &Network) -> Result<()> {
    let name = &owner.name.text;
    let Some(&(first, _)) = owner.uses.first() else { return Ok(()) };
    for (block, place) in &owner.uses {
        let differs = |kind| (*block == kind) != (first == kind);
        let reason = if differs(Block::Damp) {
            "one takes a rate and the other a potential"
        } else if differs(Block::Ridge) {
            "a ridge's potential has one input, and the other has N"
        } else if differs(Block::Flow) {
            "a flow's Hamiltonian has 2N inputs, and the other has N"
        } else if block.sees_angles() != first.sees_angles()
            && !network.angles.is_empty()
            && owner.is_learned()
        {
            "only one sees the angles, so their inputs differ"
        } else {
            continue;
        };
        let (a, b) = (first.spelling(), block.spelling());
        return Err(place.error(format!("`{a}` and `{b}` cannot share `{name}`: {reason}")));
    }
    match &owner.stray {
        Some(place) if owner.is_copied() => Err(place.error(format!(
            "`[…; n]` gives each copy its own `{name}`, so it cannot also be used outside those brackets; \
             rename one, or share the weights with a power, as in `(…)^n`"
        ))),
        _ => Ok(()),
    }
}
