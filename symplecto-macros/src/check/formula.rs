//! What a closed form must obey: its number of inputs, and the period of the angles.

use std::f64::consts::{PI, TAU};

use super::{Checked, Owner};
use crate::ast::{Block, Formula, Name, Network, Term};
use crate::error::Result;
use crate::symbolic::{Constants, Derivatives, Leaf, Program};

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

pub fn check_derivatives(
    formula: &Formula,
    derivatives: &Derivatives,
    owner: &Owner,
    network: &Network,
    constants: &Constants,
) -> Result<()> {
    let gradient = &derivatives.gradient;
    for (i, (name, _)) in formula.constants.iter().enumerate() {
        if !gradient.reads(Leaf::Trained(i)) {
            let message =
                format!("`{}` cannot be trained: the formula's gradient does not depend on it", name.text);
            return Err(name.place.error(message));
        }
    }
    for &(angle, _) in network.angles.iter().filter(|_| owner.is(Block::PShear)) {
        let input = if formula.each { 0 } else { angle };
        if !is_periodic(gradient, input, constants) {
            let Name { text, place } = &formula.inputs[input];
            return Err(place.error(format!(
                "`{text}` stands for the angle q{}, but the force of `{}` does not have period 2π in it; \
                 use it only inside `sin` or `cos`, times a whole number written as a literal",
                angle + 1,
                owner.name.text,
            )));
        }
    }
    Ok(())
}

/// Compares the gradient at scattered points with the gradient whole turns away. The other leaves vary
/// too: the period must survive training, and a macro cannot read a Rust constant's value.
fn is_periodic(gradient: &Program, input: usize, constants: &Constants) -> bool {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    (1..=48_usize).all(|trial| {
        let scattered = |slot: usize| ((trial * (slot * slot + 7 * slot + 11)) as f64 * GOLDEN).fract();
        let at = |turns: f64| {
            gradient.evaluate(|leaf| match leaf {
                Leaf::Input(i) => TAU * (scattered(4 * i) - 0.5 + if i == input { turns } else { 0.0 }),
                Leaf::Trained(i) | Leaf::Direction(i) => 2.0 * scattered(4 * i + 1),
                Leaf::Parameter(i) => 2.0 * scattered(4 * i + 2),
                Leaf::Constant(i) => match constants[i].text.rsplit(':').next() {
                    Some("PI") => PI,
                    Some("TAU") => TAU,
                    _ => 2.0 * scattered(4 * i + 3),
                },
            })
        };
        let turns = [1.0, -1.0, 5.0][trial % 3];
        let agree = |(a, b): (f64, f64)| {
            // Where the formula is undefined on both sides, this point says nothing.
            !a.is_finite() && !b.is_finite() || (a - b).abs() <= 1e-8 * a.abs().min(b.abs())
        };
        at(0.0).into_iter().zip(at(turns)).all(agree)
    })
}
