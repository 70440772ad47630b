//! What a closed form must obey: its number of inputs, and the period of the angles.

use super::{Checked, Owner, period};
use crate::ast::{Block, Formula, Input, Name, Network, Term};
use crate::error::Result;
use crate::limits;
use crate::symbolic::{Constants, Leaf, Program};

/// The N that formulas impose, and the first potential to do so.
pub fn fixed_n(network: &Network, checked: &Checked) -> Result<Option<(usize, Name)>> {
    let mut fixed: Option<(usize, Name)> = None;
    for owner in &checked.owners {
        check_closed(owner)?;
        for (inputs, place) in owner.terms.unwrap_or_default().iter().filter_map(Term::inputs) {
            let (mut n, name) = (Input::count(inputs), &owner.name.text);
            if owner.is(Block::Ridge) {
                if n != 1 {
                    return Err(
                        place.error(format!("a ridge's potential has one input, but `{name}` has {n}"))
                    );
                }
                continue;
            }
            if owner.is(Block::Flow) {
                if n % 2 == 1 || n / 2 > limits::FLOW_PLANES {
                    return Err(place.error(format!(
                        "the inputs of a `Flow` are N positions and then N momenta, with N at most {}, but `{name}` has {n}",
                        limits::FLOW_PLANES
                    )));
                }
                n /= 2;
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

/// Every term of a flow names its inputs, and features are those of positions or momenta.
fn check_closed(owner: &Owner) -> Result<()> {
    let Name { text, place } = &owner.name;
    if owner.is(Block::Flow)
        && owner.terms.is_none_or(|terms| terms.iter().any(|term| term.inputs().is_none()))
    {
        return Err(place.error(format!(
            "`Flow` needs terms that name positions and momenta, as in `{text}: formula(|q, p| p^2 / 2 - cos(q))` \
             or `{text}: mlp(8; of = |q, p| [q, p])`"
        )));
    }
    let other = [Block::Stretch, Block::Ridge, Block::Rot].into_iter().find(|&block| owner.is(block));
    for term in owner.terms.unwrap_or_default() {
        if let (Term::Learned { features: Some(features), .. }, Some(block)) = (term, other) {
            let message = format!(
                "`of` takes positions or momenta, which are not the inputs in `{}`",
                block.spelling()
            );
            return Err(features.place.error(message));
        }
    }
    Ok(())
}

/// Refuses a constant of the formula's own that `gradient` does not read.
pub fn check_trained(formula: &Formula, gradient: &Program, network: &Network) -> Result<()> {
    for (i, (name, _)) in formula.constants.iter().enumerate() {
        if !network.stored && !gradient.reads(Leaf::Trained(i)) {
            let message =
                format!("`{}` cannot be trained: the formula's gradient does not depend on it", name.text);
            return Err(name.place.error(message));
        }
    }
    Ok(())
}

/// Gives the Rust constants that must be whole numbers for a force, or for features, to be periodic.
pub fn check_period(
    (what, program): (&str, &Program),
    inputs: &[Name],
    owner: &Owner,
    network: &Network,
    constants: &Constants,
) -> Result<Vec<usize>> {
    let mut whole = Vec::new();
    // Every angle is the one input of `each`.
    let angles = network.angles.iter().take(if inputs.len() == 1 { 1 } else { usize::MAX });
    for &(angle, _) in angles.filter(|_| owner.uses.iter().any(|(block, _)| block.sees_angles())) {
        let input = if inputs.len() == 1 { 0 } else { angle };
        let Name { text, place } = &inputs[input];
        whole.extend(period::harmonics(program, input, constants).ok_or_else(|| {
            place.error(format!(
                "`{text}` stands for the angle q{}, but {what} of `{}` does not have period 2π in it; \
                 use it only inside `sin` or `cos`, times a fixed whole number",
                angle + 1,
                owner.name.text,
            ))
        })?);
    }
    Ok(whole)
}
