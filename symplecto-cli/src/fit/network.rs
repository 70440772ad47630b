//! The network to fit: the user's, or one that serves most data.

use anyhow::{Context, Result};
use symplecto::verdict::{Cause, Verdict};
use symplecto::{Dataset, DynNetwork, Fit};
use symplecto_syntax::parse;

use super::{Answer, Options};

/// The angles' planes and the parameters' names in a definition. They say how to read the data, whose N the
/// network needs.
pub fn declarations(options: &Options) -> Result<(Vec<usize>, Vec<String>)> {
    let Some(definition) = &options.network else { return Ok(Default::default()) };
    let network = parse::text(definition).map_err(|error| anyhow::anyhow!("--network: {error}"))?;
    let parameters = network.parameters.into_iter().map(|name| name.text);
    Ok((network.angles.into_iter().map(|(plane, _)| plane).collect(), parameters.collect()))
}

pub fn choose(options: &Options, data: &Dataset) -> Result<(DynNetwork, Fit<'static>)> {
    let (declared, _) = declarations(options)?;
    let others = data.origin().angles().iter().filter(|plane| !declared.contains(plane));
    let angles = String::from_iter(others.map(|plane| format!("#[angles(q{})] ", plane + 1)));
    let build =
        |definition: &str| DynNetwork::new(&format!("{angles}{definition}"), data.planes(), options.seed);
    if let Some(definition) = &options.network {
        return Ok((build(definition).context("--network")?, Fit::new()));
    }
    // A column's name may be no name in the language, or one that the network has already.
    let columns = data.origin().parameter_names();
    let numbered =
        columns.iter().zip(1..).map(|(name, i)| if name == "h" { name.clone() } else { format!("mu{i}") });
    let plain = columns.iter().all(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    let named = plain.then(|| build(&default(columns)).ok()).flatten();
    let net = named.map_or_else(|| build(&default(&Vec::from_iter(numbered))), Ok)?;

    let has_friction = || {
        let verdict = Verdict::of(data, data.origin().angles());
        verdict.causes.iter().any(|cause| matches!(cause, Cause::Friction { .. }))
    };
    let friction = options.friction.map_or_else(has_friction, |answer| answer == Answer::Yes);
    // With its rate held at 0, `Damp` is the identity and the map is symplectic.
    Ok((net, if friction { Fit::new() } else { Fit::new().freeze("g") }))
}

/// A time step `h` scales every block, and any other parameter is an input of every potential.
fn default(parameters: &[String]) -> String {
    let family =
        if parameters.is_empty() { String::new() } else { format!("({}) = ", parameters.join(", ")) };
    let h = if parameters.iter().any(|name| name == "h") { "h * " } else { "" };
    let given =
        if parameters.is_empty() { String::new() } else { format!("; given = [{}]", parameters.join(", ")) };
    format!(
        "{family}Damp({h}g) o [Ridge({h}S) o pSh({h}V) o Ridge({h}R) o qSh({h}F); 6] \
         where F, V: mlp(6{given}), R, S: mlp(4{given})"
    )
}
