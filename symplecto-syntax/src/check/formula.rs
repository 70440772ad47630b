//! What a closed form must obey: its number of inputs, and the period of the angles.

use super::{Checked, Owner, period};
use crate::ast::{Block, Formula, Name, Network, Term};
use crate::error::Result;
use crate::symbolic::{Constants, Derivatives, Leaf};

/// The N that formulas impose, and the first potential to do so.
pub fn fixed_n(network: &Network, checked: &Checked) -> Result<Option<(usize, Name)>> {
    let mut fixed: Option<(usize, Name)> = None;
    for owner in &checked.owners {
        for term in owner.terms.unwrap_or_default() {
            let Term::Formula(Formula { each: false, inputs, place, .. }) = term else { continue };
            let (n, name) = (inputs.len(), &owner.name.text);
            if owner.is(Block::Ridge) {
                if n != 1 {
                    return Err(
                        place.error(format!("a ridge's potential has one input, but `{name}` has {n}"))
                    );
                }
                continue;
            }
            let (earlier, other) = fixed.get_or_insert((n, owner.name.clone()));
            if *earlier != n {
                return Err(place
                    .error(format!("this formula needs N = {n}, but `{}` needs N = {earlier}", other.text)));
            }
        }
    }
    if let (Some((n, name)), Some((angle, place))) = (&fixed, network.angles.last())
        && angle >= n
    {
        return Err(place.error(format!(
            "there is no `q{}`: the formula `{}` needs N = {n}",
            angle + 1,
            name.text
        )));
    }
    Ok(fixed)
}

/// Gives the Rust constants that must be whole numbers for the force to be periodic.
pub fn check_derivatives(
    formula: &Formula,
    derivatives: &Derivatives,
    owner: &Owner,
    network: &Network,
    constants: &Constants,
) -> Result<Vec<usize>> {
    let gradient = &derivatives.gradient;
    for (i, (name, _)) in formula.constants.iter().enumerate() {
        if !network.stored && !gradient.reads(Leaf::Trained(i)) {
            let message =
                format!("`{}` cannot be trained: the formula's gradient does not depend on it", name.text);
            return Err(name.place.error(message));
        }
    }
    let mut whole = Vec::new();
    // Every angle is the one input of `each`.
    let angles = network.angles.iter().take(if formula.each { 1 } else { usize::MAX });
    for &(angle, _) in angles.filter(|_| owner.is(Block::PShear)) {
        let input = if formula.each { 0 } else { angle };
        let Name { text, place } = &formula.inputs[input];
        whole.extend(period::harmonics(gradient, input, constants).ok_or_else(|| {
            place.error(format!(
                "`{text}` stands for the angle q{}, but the force of `{}` does not have period 2π in it; \
                 use it only inside `sin` or `cos`, times a fixed whole number",
                angle + 1,
                owner.name.text,
            ))
        })?);
    }
    Ok(whole)
}
