//! The frequency map over a grid of starts.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use symplecto::analysis::Frequencies;
use symplecto::prelude::*;
use symplecto::report::frequency_map;

use super::Shown;
use crate::folder::check_replaceable;
use crate::output::Output;

/// The starts along each side of the grid, for the summary and for a file.
const SIDES: [usize; 2] = [16, 64];
/// The summary is left out if it would apply more weights than this, which take about a second.
const WORK: usize = 5_000_000_000;
/// A tune that changes by less belongs to a regular orbit.
const REGULAR: f64 = 1e-7;

/// Refuses a file that could not be written, before any work.
pub fn check(path: &Path, force: bool) -> Result<()> {
    if !path.extension().is_some_and(|extension| extension == "svg" || extension == "csv") {
        bail!("--frequency-map: {} is neither an .svg nor a .csv file", path.display());
    }
    check_replaceable(path, force)
}

/// The first two components cover their bounds, and the others stay at the centre.
fn grid(shown: &Shown, centre: &[f64], side: usize) -> Vec<f64> {
    let place = |i: usize, k: usize| {
        let (low, high) = shown.bounds[i];
        low + (high - low) * (k as f64 + 0.5) / side as f64
    };
    let starts = (0..side * side).map(|k| [&[place(0, k % side), place(1, k / side)], &centre[2..]].concat());
    starts.filter(|z| shown.knows(z)).flatten().collect()
}

/// The lines of the summary. `tunes` are those at the centre, if there are any.
pub fn run(shown: &Shown, centre: &[f64], tunes: &[f64], file: Option<&Path>) -> Result<Vec<String>> {
    let (n, turns) = (centre.len() / 2, Frequencies::turns_for(tunes));
    let starts = grid(shown, centre, SIDES[usize::from(file.is_some())]);
    let (count, weights) = (starts.len() / centre.len(), shown.map.net.params().len());
    if file.is_none() && (shown.map.record.is_none() || count * turns * weights > WORK) {
        return Ok(vec!["frequency map: ask for one with --frequency-map FILE".into()]);
    }
    let found = shown.member().frequencies(&starts, turns)?;
    let regular =
        Vec::from_iter(found.tunes.chunks(n).zip(&found.chaos).filter(|(_, chaos)| **chaos < REGULAR));
    let lost = found.chaos.iter().filter(|chaos| chaos.is_nan()).count();
    let mut lines = vec![format!(
        "frequency map: of {count} orbits in the region over {turns} steps, {} keep their tunes to {REGULAR:e} and {lost} are lost",
        regular.len()
    )];
    for plane in 0..n {
        let tunes = || regular.iter().map(|(tunes, _)| tunes[plane]);
        if let (Some(low), Some(high)) = (tunes().reduce(f64::min), tunes().reduce(f64::max)) {
            lines.push(format!("those tunes: {} from {low:.6} to {high:.6}", shown.names[plane]));
        }
    }
    if let Some(path) = file {
        write(path, shown, &starts, &found).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(lines)
}

fn write(path: &Path, shown: &Shown, starts: &[f64], found: &Frequencies) -> Result<()> {
    if path.extension().is_some_and(|extension| extension == "svg") {
        return Ok(frequency_map(starts, found, &shown.names).save(path)?);
    }
    let n = shown.map.net.planes();
    let header = shown
        .map
        .plain_names()
        .into_iter()
        .chain((1..=n).map(|i| format!("tune{i}")))
        .chain(["chaos".into()]);
    // `check` has refused a file that may not be replaced.
    let mut output = Output::open(Some(path), true)?;
    writeln!(output.writer, "{}", Vec::from_iter(header).join(","))?;
    for ((z, tunes), chaos) in starts.chunks(2 * n).zip(found.tunes.chunks(n)).zip(&found.chaos) {
        let cells = z.iter().chain(tunes).chain([chaos]).map(|x| format!("{x:?}"));
        writeln!(output.writer, "{}", Vec::from_iter(cells).join(","))?;
    }
    Ok(output.finish(None)?)
}
