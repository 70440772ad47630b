//! The network that the user gives.

use anyhow::{Context, Result};
use symplecto::dynamic::Declarations;
use symplecto::{Dataset, DynNetwork};

use super::Options;

pub fn declarations(options: &Options) -> Result<Declarations> {
    options
        .network
        .as_deref()
        .map_or_else(|| Ok(Declarations::default()), Declarations::of)
        .context("--network")
}

/// The network of `--network`, with the data's angles too.
pub fn given(options: &Options, data: &Dataset) -> Result<Option<DynNetwork>> {
    let Some(definition) = &options.network else { return Ok(None) };
    let declared = declarations(options)?.angles;
    let others = data.origin().angles().iter().filter(|plane| !declared.contains(plane));
    let angles = String::from_iter(others.map(|plane| format!("#[angles(q{})] ", plane + 1)));
    DynNetwork::new(&format!("{angles}{definition}"), data.planes(), options.seed)
        .map(Some)
        .context("--network")
}
