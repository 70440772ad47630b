//! `symplecto show`: what a map's file says, and the map's linear motion about its fixed point.

use std::f64::consts::TAU;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use faer::Mat;
use faer::linalg::solvers::Solve;
use symplecto::layout::Role;
use symplecto::{DynMap, DynNetwork};

use crate::map::{Map, Member, difference};
use crate::printable;

/// Newton's method and the tunes take a time that grows as N³.
const MAX_PLANES: usize = 200;

#[derive(clap::Args)]
pub struct Options {
    /// A weight file, or the folder that fit wrote
    map: PathBuf,
    #[command(flatten)]
    member: Member,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let map = Map::load(&options.map)?;
    let (net, names) = (&map.net, Vec::from_iter(map.names().iter().map(|name| printable(name))));
    let (q, p) = names.split_at(net.planes());
    let mut lines = vec![
        format!("formula: {}", net.formula()),
        format!("state: N = {}, q = ({}) and p = ({})", net.planes(), q.join(", "), p.join(", ")),
        format!("weights: {}", net.params().len()),
    ];
    for tensor in net.layout().tensors().filter(|tensor| matches!(tensor.role, Role::Constant(_))) {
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
    match map.given(&options.member)?.into_iter().collect::<Option<Vec<f64>>>() {
        Some(parameters) => lines.extend(linear_motion(&map, &parameters, &bounds, &names)),
        None => {
            lines.push(format!("fixed point: choose a member with --at {}=…", net.parameters().join("=…,")))
        }
    }
    crate::print(lines.join("\n"))
}

fn linear_motion(map: &Map, parameters: &[f64], bounds: &[(f64, f64)], names: &[String]) -> Vec<String> {
    if map.net.planes() > MAX_PLANES {
        return vec![format!("fixed point: not sought for N above {MAX_PLANES}")];
    }
    let Some(z) = fixed_point(&map.net, parameters, bounds) else {
        return vec!["fixed point: none was found from the middle of the region".into()];
    };
    let known = map.covers(parameters) && map.record.iter().all(|record| record.region.contains_slice(&z));
    let values = Vec::from_iter(names.iter().zip(&z).map(|(name, x)| format!("{name} = {x:.6e}")));
    let caveat = if known { "" } else { " (outside the region, so it and its tunes are a guess)" };
    let mut lines = vec![format!("fixed point: {}{caveat}", values.join(", "))];

    // A stable plane has the eigenvalues exp(±2πi·tune), and an unstable one has an eigenvalue outside the unit circle.
    let values = jacobian(&map.net, parameters, &z).eigenvalues().unwrap_or_default();
    let tunes = values.iter().filter(|value| value.im > 0.0).map(|value| value.im.atan2(value.re) / TAU);
    let growth = values.iter().map(|value| value.re.hypot(value.im)).filter(|&factor| factor > 1.0 + 1e-6);
    for (label, mut numbers) in
        [("tunes", Vec::from_iter(tunes)), ("unstable, with growth in a step by", growth.collect())]
    {
        numbers.sort_by(f64::total_cmp);
        let list = Vec::from_iter(numbers.iter().map(|x| format!("{x:.6}"))).join(", ");
        lines.extend((!list.is_empty()).then(|| format!("{label}: {list}")));
    }
    lines
}

fn jacobian(net: &DynNetwork, parameters: &[f64], z: &[f64]) -> Mat<f64> {
    let rows = net.at(parameters).jacobian(z);
    Mat::from_fn(z.len(), z.len(), |i, j| rows[i * z.len() + j])
}

/// Newton's method for f(z) = z from the middle of the bounds, in steps of at most a quarter of their extent.
fn fixed_point(net: &DynNetwork, parameters: &[f64], bounds: &[(f64, f64)]) -> Option<Vec<f64>> {
    let (size, mut z) = (bounds.len(), Vec::from_iter(bounds.iter().map(|(low, high)| (low + high) / 2.0)));
    for _ in 0..50 {
        let miss = difference(net, &z, &net.at(parameters).forward(&z));
        let matrix = Mat::<f64>::identity(size, size) - jacobian(net, parameters, &z);
        let step = matrix.partial_piv_lu().solve(Mat::from_fn(size, 1, |i, _| miss[i]));
        let shares = bounds.iter().enumerate().map(|(i, (low, high))| (step[(i, 0)] / (high - low)).abs());
        let share = shares.max_by(f64::total_cmp).filter(|share| share.is_finite())?;
        z.iter_mut().enumerate().for_each(|(i, x)| *x += step[(i, 0)] / (4.0 * share).max(1.0));
        if share < 1e-10 {
            return Some(z);
        }
    }
    None
}
