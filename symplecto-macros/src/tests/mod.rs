//! The stages as ordinary functions, without the compiler.

mod golden;
mod mistakes;
mod planning;
mod symbolic;

use crate::plan::Plan;

/// Plans `struct Net` followed by `source`, or gives the message that the user would see.
fn try_plan(attributes: &str, source: &str) -> Result<Plan, String> {
    let tokens = format!("{attributes} struct Net{source};").parse().expect("the source is Rust tokens");
    let (mut definitions, error) = crate::parse::definitions(tokens);
    assert!(error.is_none(), "{error:?}");
    let plan = definitions.remove(0).network.and_then(|network| crate::plan::plan(&network));
    plan.map_err(|error| syn::Error::from(error).to_string())
}

fn plan(source: &str) -> Plan {
    try_plan("", source).unwrap_or_else(|message| panic!("{source}: {message}"))
}
