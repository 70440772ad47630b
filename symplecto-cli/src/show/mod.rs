//! `symplecto show`: what a map's file says, and the motion about its fixed point.

mod frequencies;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use symplecto::analysis::{AnalysisError, PeriodicOrbit};
use symplecto::dynamic::DynMember;
use symplecto::prelude::*;

use crate::map::{Map, Member};
use crate::printable;

/// With more planes, detuning is not printed.
const DETUNED_PLANES: usize = 3;
/// The Hamiltonian is taken about 0 in each component that is nearer to 0 than this share of the region.
const NEAR_ZERO: f64 = 1e-3;

#[derive(clap::Args)]
pub struct Options {
    /// A weight file, or the folder that fit wrote
    map: PathBuf,
    #[command(flatten)]
    member: Member,
    /// Where to start the search for the fixed point or the orbit
    #[arg(long, value_name = "q1,…,p1,…", value_delimiter = ',', allow_hyphen_values = true)]
    guess: Option<Vec<f64>>,
    /// Look for an orbit of this period
    #[arg(long, value_name = "STEPS", default_value_t = 1)]
    period: usize,
    /// Print the Hamiltonian up to this degree
    #[arg(long, value_name = "ORDER")]
    hamiltonian: Option<usize>,
    /// The time of a step, for the Hamiltonian. By default it is h, or the data's, or 1
    #[arg(long, value_name = "TIME", requires = "hamiltonian")]
    step: Option<f64>,
    /// Write the frequency map, as an .svg figure or a .csv table
    #[arg(long, value_name = "FILE")]
    frequency_map: Option<PathBuf>,
    /// Replace that file if it is there
    #[arg(long)]
    force: bool,
}

/// One member of a map's family, with the names and the bounds of its components.
struct Shown<'a> {
    map: &'a Map,
    parameters: Vec<f64>,
    names: Vec<String>,
    bounds: Vec<(f64, f64)>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    options.frequency_map.iter().try_for_each(|path| frequencies::check(path, options.force))?;
    let map = Map::load(&options.map)?;
    let (net, names) = (&map.net, Vec::from_iter(map.names().iter().map(|name| printable(name))));
    let (q, p) = names.split_at(net.planes());
    let mut lines = vec![
        format!("formula: {}", net.formula()),
        format!("state: N = {}, q = ({}) and p = ({})", net.planes(), q.join(", "), p.join(", ")),
        format!("weights: {}", net.params().len()),
    ];
    for tensor in net.layout().tensors().filter(|tensor| tensor.scalar_name().is_some()) {
        lines.push(format!("constant: {} = {}", tensor.name(), net.params()[tensor.offset]));
    }
    let mut bounds = vec![(-1.0, 1.0); names.len()];
    if let Some(record) = &map.record {
        lines.push(format!("map: {}", record.grade));
        lines.extend(record.training_error.map(|error| format!("training mse: {error:.1e}")));
        lines.extend(record.validation_error.map(|error| format!("validation mse: {error:.1e}")));
        lines.extend(record.time_step.map(|h| format!("time step: {h}")));
        bounds = record.region.bounds().to_vec();
        let labels = names.iter().map(String::as_str).chain(net.parameters().iter().copied());
        let ranges = labels.zip(bounds.iter().chain(record.region.parameter_bounds()));
        lines
            .extend(ranges.map(|(name, (low, high))| format!("region: {name} from {low:.3e} to {high:.3e}")));
    } else {
        lines.push("map: no grade or region, since the file has no record of a fit".into());
    }
    let parameters: Option<Vec<f64>> = map.given(&options.member)?.into_iter().collect();
    crate::print(lines.join("\n"))?;
    let Some(parameters) = parameters else {
        let advice = format!("choose a member with --at {}=…", net.parameters().join("=…,"));
        if options.guess.is_some() || options.hamiltonian.is_some() || options.frequency_map.is_some() {
            bail!(advice);
        }
        return crate::print(format_args!("fixed point: {advice}"));
    };
    Shown { map: &map, parameters, names, bounds }.motion(options)
}

fn list(numbers: &[f64], text: impl Fn(f64) -> String) -> String {
    Vec::from_iter(numbers.iter().copied().map(text)).join(", ")
}

impl Shown<'_> {
    fn member(&self) -> DynMember<'_, f64> {
        self.map.net.at(&self.parameters)
    }

    fn knows(&self, z: &[f64]) -> bool {
        self.map.record.iter().all(|record| record.region.contains_slice(z))
    }

    fn motion(&self, options: &Options) -> Result<ExitCode> {
        let middle = || self.bounds.iter().map(|(low, high)| low.midpoint(*high)).collect();
        let guess = options.guess.clone().unwrap_or_else(middle);
        let is_free = options.guess.is_none() && options.period == 1;
        let found = match is_free {
            true => self.member().fixed_point(&self.bounds, |z| self.knows(z)),
            false => self.member().periodic_orbit(&guess, options.period),
        };
        let (centre, tunes) = match found {
            Ok(orbit) => {
                crate::print(self.orbit(&orbit).join("\n"))?;
                let tunes = orbit.tunes().ok().filter(|_| orbit.period == 1);
                (orbit.state, tunes.unwrap_or_default())
            }
            Err(error) if !is_free => return Err(error.into()),
            Err(AnalysisError::NoOrbit { .. }) => {
                crate::print("fixed point: none was found in the region")?;
                (guess, Vec::new())
            }
            Err(error) => {
                crate::print(format_args!("fixed point: {error}"))?;
                (guess, Vec::new())
            }
        };
        if let Some(order) = options.hamiltonian {
            crate::print(self.hamiltonian(&centre, order, options.step).context("--hamiltonian")?)?;
        }
        crate::print(frequencies::run(self, &centre, &tunes, options.frequency_map.as_deref())?.join("\n"))
    }

    fn orbit(&self, orbit: &PeriodicOrbit) -> Vec<String> {
        let label = if orbit.period == 1 {
            "fixed point".into()
        } else {
            format!("orbit of period {}", orbit.period)
        };
        let values =
            Vec::from_iter(self.names.iter().zip(&orbit.state).map(|(name, x)| format!("{name} = {x:.6e}")));
        let known = self.map.covers(&self.parameters) && self.knows(&orbit.state);
        let caveat = if known { "" } else { " (outside the region, so it and its tunes are a guess)" };
        let mut lines = vec![
            format!("{label}: {}{caveat}", values.join(", ")),
            format!("stability: {}", orbit.stability),
            format!("residue: {:.8e}", orbit.residue),
        ];
        let (tunes, twiss) = match orbit.tunes().and_then(|tunes| Ok((tunes, orbit.twiss()?))) {
            Ok(both) => both,
            Err(error) => return [lines, vec![format!("no tunes: {error}")]].concat(),
        };
        lines.push(format!("tunes: {}", list(&tunes, |x| format!("{x:.9}"))));
        lines.push(format!(
            "beta: {}",
            list(&Vec::from_iter(twiss.iter().map(|x| x.beta)), |x| format!("{x:.8e}"))
        ));
        lines.push(format!(
            "alpha: {}",
            list(&Vec::from_iter(twiss.iter().map(|x| x.alpha)), |x| format!("{x:.8e}"))
        ));
        if orbit.period == 1 && tunes.len() <= DETUNED_PLANES {
            match self.member().detuning(&orbit.state, 1) {
                Ok(detuning) => {
                    lines.extend(detuning.matrix().chunks(tunes.len()).zip(&self.names).map(|(row, name)| {
                        format!("detuning of {name}: {}", list(row, |x| format!("{x:.6e}")))
                    }))
                }
                Err(error) => lines.push(format!("no detuning: {error}")),
            }
        }
        lines
    }

    fn hamiltonian(&self, centre: &[f64], order: usize, step: Option<f64>) -> Result<String> {
        let (record, names) = (self.map.record.as_ref(), self.map.net.parameters());
        let h = names.iter().position(|name| *name == "h").map(|k| self.parameters[k]);
        let step = step.or(h).or(record.and_then(|record| record.time_step)).unwrap_or(1.0);
        let snapped =
            |(&z, (low, high)): (&f64, &(f64, f64))| if z.abs() < NEAR_ZERO * (high - low) { 0.0 } else { z };
        let (net, caveat) =
            (&self.map.net, if self.knows(centre) { "" } else { ", a guess outside the region" });
        if let Some(part) = net.layout().coordinates {
            // The record's names and errors are those of the data's coordinates, so every term stays.
            let at = net.coordinates().at(&self.parameters).forward(centre);
            let at = Vec::from_iter(at.iter().zip(&self.bounds).map(snapped));
            let whole = net.canonical().at(&self.parameters).hamiltonian(&at, order, step)?;
            return Ok(format!(
                "hamiltonian, in the learned coordinates (q, p) = {part}(z), for a step of {step}{caveat}: {whole}"
            ));
        }
        let whole = self.member().hamiltonian(
            &Vec::from_iter(centre.iter().zip(&self.bounds).map(snapped)),
            order,
            step,
        )?;
        let kept = record.into_iter().fold(whole, |whole, record| whole.significant(record));
        Ok(format!("hamiltonian, for a step of {step}{caveat}: {}", kept.named(&self.names)))
    }
}
