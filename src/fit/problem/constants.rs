//! Named constants, whose units nothing tells: where new starts put them, and how large a step in them is.

use super::{Batch, LANES, Scaled, Task, singles};
use crate::fit::scaling::{Chart, Draw};
use crate::fit::solve::column_squares;
use crate::numerics::linear::square;
use crate::numerics::statistics::quantile;

/// Constants in SI units span about this many powers of ten each way.
const DECADES: i32 = 45;
/// Trials in each. With one, a mass can be too small at one trial and hardly matter at the next.
const PER_DECADE: i32 = 4;
const SWEEPS: usize = 3;
/// Another size must cut the error to this share, and then any nearer one within `TIE` of it wins.
const CLEARLY: f64 = 0.7;
const TIE: f64 = 1.01;

/// The charts of new starts and of the `given` weights, with their constants' scales, and the given weights'
/// coordinates. With `magnitudes`, new starts have their constants at the sizes that suit the data.
pub fn charts(chart: &Chart, task: &Task<'_>, given: &[f64], magnitudes: bool) -> (Chart, Chart, Vec<f64>) {
    let (mut fresh, mut continued) = (chart.clone(), chart.clone());
    find_magnitudes(&mut fresh, task, given, if magnitudes { SWEEPS } else { 0 });
    let blank = fresh.theta(&vec![0.0; fresh.len()]);
    scale(&mut fresh, task, &blank);
    scale(&mut continued, task, given);
    let x = continued.pass_through(given);
    (fresh, continued, x)
}

fn some_samples<'a>(task: &Task<'a>) -> &'a [usize] {
    &task.split.training[..task.split.training.len().min(8 * LANES)]
}

/// The relative error that four in five of a few samples stay within.
fn bulk_error(task: &Task<'_>, theta: &[f64]) -> f64 {
    let residuals = task.residuals(theta, some_samples(task));
    let of = |c: usize| {
        quantile(residuals[c..].iter().step_by(task.width()).map(|r| r * r), 0.8).min(f64::INFINITY)
    };
    task.relative(&Vec::from_iter((0..task.width()).map(of)))
}

/// Puts each constant's origin at its `given` value times the positive factor that suits the data best. Steps cannot
/// find that: from a mass of 1 where 1e-27 is right, the slope says nothing.
fn find_magnitudes(chart: &mut Chart, task: &Task<'_>, given: &[f64], sweeps: usize) {
    let mut theta = chart.theta(&vec![0.0; chart.len()]);
    let mut constants: Vec<_> = chart.axes.iter_mut().filter(|axis| axis.draw == Draw::Given).collect();
    constants.iter().for_each(|axis| theta[axis.weight] = given[axis.weight]);
    for _ in 0..sweeps {
        let before = theta.clone();
        for weight in constants.iter().map(|axis| axis.weight).filter(|&weight| given[weight] != 0.0) {
            let value = theta[weight];
            let steps = (0..=2 * PER_DECADE * DECADES).map(|i| if i % 2 == 0 { i / 2 } else { -i / 2 - 1 });
            let nearest_first = steps.map(|step| value * 10f64.powf(f64::from(step) / f64::from(PER_DECADE)));
            let error = |trial: f64| {
                theta[weight] = trial;
                (trial, bulk_error(task, &theta))
            };
            let trials: Vec<(f64, f64)> = nearest_first.map(error).collect();
            let least = trials.iter().map(|trial| trial.1).fold(f64::INFINITY, f64::min);
            let best = trials.iter().find(|trial| least < CLEARLY * trials[0].1 && trial.1 <= TIE * least);
            theta[weight] = best.map_or(value, |trial| trial.0);
        }
        if theta == before {
            break;
        }
    }
    constants.iter_mut().for_each(|axis| axis.origin = theta[axis.weight]);
}

/// Scales each constant so that, at the weights `theta`, a step of 1 moves the residuals by their own units.
fn scale(chart: &mut Chart, task: &Task<'_>, theta: &[f64]) {
    let mut probe = Chart { base: theta.to_vec(), axes: chart.axes.clone(), terms: Vec::new() };
    probe.axes.retain(|axis| axis.draw == Draw::Given);
    if probe.axes.is_empty() {
        return;
    }
    probe.axes.iter_mut().for_each(|axis| (axis.origin, axis.scale) = (theta[axis.weight], 1.0));
    // The inner half of the samples has no sentinel.
    let mut inner = some_samples(task).to_vec();
    inner.sort_by_cached_key(|&i| square(&task.embedding.sample(task.data, i)).to_bits());
    inner.truncate(inner.len().div_ceil(2));
    let scales = &Vec::from_iter(inner.iter().flat_map(|_| &task.units).map(|unit| unit.recip()));
    let problem =
        Scaled { problem: task.problem, chart: &probe, batch: &Batch::new(singles(&inner)), scales };
    let effects = column_squares(
        &problem,
        &vec![0.0; probe.len()],
        &vec![(inner.len() as f64).sqrt().recip(); inner.len()],
    );
    for (axis, effect) in chart.axes.iter_mut().filter(|axis| axis.draw == Draw::Given).zip(effects) {
        let sizes = [effect.sqrt().recip(), theta[axis.weight].abs()];
        axis.scale = sizes.into_iter().find(|size| size.is_normal()).unwrap_or(1.0);
        axis.origin = theta[axis.weight];
    }
}
