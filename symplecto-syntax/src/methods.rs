//! Each name of a network has a method, in lower case.

use std::collections::HashMap;

use crate::ast::Name;
use crate::error::Result;
use crate::plan::{Plan, Term};

/// The methods of every network, which an accessor would hide, and the keywords that cannot be raw.
const RESERVED: &str = "new zeroed boxed params params_mut from_params at pullback initialise boxed_zeroed \
    forward inverse tangent jacobian wrap orbit backward_orbit advance rewind record track then inverted \
    par_advance loss loss_gradient fit save load clone \
    self super crate _";

/// The names that have a method, and whether each has a setter too.
pub fn names(plan: &Plan) -> impl Iterator<Item = (&Name, bool)> {
    let terms = plan.owners.iter().flat_map(|owner| &owner.terms);
    let formulas =
        terms.filter_map(|term| if let Term::Formula(formula) = term { Some(formula) } else { None });
    let constants = formulas.flat_map(|formula| &formula.constants).map(|(name, _)| (name, true));
    let owners = plan.owners.iter().map(|owner| (&owner.name, owner.terms.is_empty()));
    let parts = plan.parts.iter().map(|part| (&part.name, false));
    parts.chain(owners).chain(constants)
}

/// Refuses names whose accessors would collide.
pub fn check(plan: &Plan) -> Result<()> {
    let mut taken = HashMap::new();
    for (Name { text, place }, has_setter) in names(plan) {
        let getter = text.to_lowercase();
        let setter = has_setter.then(|| format!("set_{getter}"));
        for method in [getter].into_iter().chain(setter) {
            if RESERVED.split_whitespace().any(|reserved| reserved == method) {
                return Err(
                    place.error(format!("rename `{text}`: its accessor would be `{method}`, which is taken"))
                );
            }
            match taken.insert(method.clone(), text) {
                Some(other) if other == text => {
                    return Err(place.error(format!(
                        "`{text}` is declared twice: rename one or, to share it, declare it once as `{text}: constant(1.0)`"
                    )));
                }
                Some(other) => {
                    return Err(place.error(format!(
                        "`{text}` and `{other}` would both have the accessor `{method}`: rename one"
                    )));
                }
                None => {}
            }
        }
    }
    Ok(())
}
