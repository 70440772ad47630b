//! The stages as ordinary functions, on the text of definitions.

mod mistakes;
mod planning;
mod symbolic;
mod texts;

use crate::plan::Plan;

/// Plans a definition, or gives the message that the user would see.
fn try_plan(attributes: &str, source: &str) -> Result<Plan, String> {
    let network = crate::parse::text(&format!("{attributes} {source}"));
    network.and_then(|network| crate::plan::plan(&network)).map_err(|error| error.to_string())
}

fn plan(source: &str) -> Plan {
    try_plan("", source).unwrap_or_else(|message| panic!("{source}: {message}"))
}
