//! The network that the user gives.

use anyhow::{Context, Result};
use symplecto::{Dataset, DynNetwork};
use symplecto_syntax::parse;

use super::Options;

/// The angles' planes and the parameters' names in a definition. They say how to read the data, whose N the
/// network needs.
pub fn declarations(options: &Options) -> Result<(Vec<usize>, Vec<String>)> {
    let Some(definition) = &options.network else { return Ok(Default::default()) };
    let network = parse::text(definition).map_err(|error| anyhow::anyhow!("--network: {error}"))?;
    let parameters = network.parameters.into_iter().map(|name| name.text);
    Ok((network.angles.into_iter().map(|(plane, _)| plane).collect(), parameters.collect()))
}

/// The network of `--network`, with the data's angles too.
pub fn given(options: &Options, data: &Dataset) -> Result<Option<DynNetwork>> {
    let Some(definition) = &options.network else { return Ok(None) };
    let (declared, _) = declarations(options)?;
    let others = data.origin().angles().iter().filter(|plane| !declared.contains(plane));
    let angles = String::from_iter(others.map(|plane| format!("#[angles(q{})] ", plane + 1)));
    DynNetwork::new(&format!("{angles}{definition}"), data.planes(), options.seed)
        .map(Some)
        .context("--network")
}
