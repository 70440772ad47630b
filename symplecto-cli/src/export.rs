//! `symplecto export`: a map as source code.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use symplecto::DynNetwork;

use crate::folder::Folder;
use crate::map::{self, Map};

const MODULE: &str = "map.rs";

#[derive(clap::Args)]
pub struct Options {
    /// A weight file, or the folder that fit wrote
    map: PathBuf,
    /// The language
    #[arg(long)]
    to: Language,
    /// The folder for the code and the weights
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// In C, what the files are called, and what every function's name starts with
    #[arg(long, default_value = "map")]
    name: String,
    /// Replace those files if they are there
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    C,
    Rust,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let map = Map::load(&options.map)?;
    match options.to {
        Language::C => to_c(&map, options),
        Language::Rust => to_rust(&map, options),
    }
}

fn to_c(map: &Map, options: &Options) -> Result<ExitCode> {
    let code = map.net.to_c(&options.name)?;
    let [header, source] = ["h", "c"].map(|extension| format!("{}.{extension}", options.name));
    Folder::prepare(&options.out, vec![&header, &source], options.force)?.fill(|folder| {
        fs::write(folder.join(&header), &code.header)?;
        Ok(fs::write(folder.join(&source), &code.source)?)
    })?;
    let [header, source] = [header, source].map(|name| options.out.join(name));
    crate::print(format_args!("header: {}\nsource: {}", header.display(), source.display()))
}

fn to_rust(map: &Map, options: &Options) -> Result<ExitCode> {
    let (weights, module) = (options.out.join(map::FILE), options.out.join(MODULE));
    // In the folder that `fit` wrote, the weights are there already.
    let in_place =
        fs::canonicalize(&weights).is_ok_and(|path| fs::canonicalize(&map.path).is_ok_and(|own| own == path));
    let names = if in_place { vec![MODULE] } else { vec![MODULE, map::FILE] };
    Folder::prepare(&options.out, names, options.force)?.fill(|folder| {
        fs::write(folder.join(map::FILE), fs::read(&map.path)?)?;
        Ok(fs::write(folder.join(MODULE), constant(&map.net, &weights))?)
    })?;
    crate::print(format_args!("module: {}\nweights: {}", module.display(), weights.display()))
}

/// A module with the map as a constant. It needs no std.
fn constant(net: &DynNetwork, weights: &Path) -> String {
    let (item, n, weights) = (net.to_rust("Map"), net.planes(), weights.to_string_lossy());
    format!(
        "//! A symplectic map with N = {n}. `MAP` is a constant, which needs no std and no heap.

use symplecto::{{include_net, symplectonet}};

{item}
// The path starts at the folder of the crate's Cargo.toml. `f32` serves in place of `f64`.
pub static MAP: Map<f64, {n}> = include_net!({weights:?});
"
    )
}

/// A program that loads the map, and iterates its member at these parameters.
pub fn program(net: &DynNetwork, parameters: &[f64], weights: &Path) -> String {
    let (item, n, weights) = (net.to_rust("Map"), net.planes(), weights.to_string_lossy());
    let member = if parameters.is_empty() {
        String::new()
    } else {
        format!("\n    let map = map.at({parameters:?});")
    };
    format!(
        r#"use symplecto::prelude::*;

{item}
fn main() -> Result<(), Box<dyn std::error::Error>> {{
    let map = Map::<f64, {n}>::load({weights:?})?;{member}
    // Put in a state like those of the data, in its units: the positions, then the momenta.
    let start = State::new([0.0; {n}], [0.0; {n}]);
    for state in map.orbit(start).take(10) {{
        println!("{{state:?}}");
    }}
    Ok(())
}}
"#
    )
}
