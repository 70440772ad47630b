//! Named constants, whose units nothing tells: where new starts put them, and how large a step in them is.

use super::chart::{Chart, Draw};
use super::objective::LANES;
use super::problem::singles;
use super::task::Task;

/// Constants in SI units span about this many powers of ten each way.
const DECADES: i32 = 45;
/// Trials in each. With one, a mass can be too small at one trial and hardly matter at the next.
const RUNGS: i32 = 4;
const SWEEPS: usize = 3;
/// Another size must cut the error to this share, and then any nearer one within `TIE` of it wins.
const CLEARLY: f64 = 0.7;
const TIE: f64 = 1.01;

fn some_samples<'a>(task: &Task<'a>) -> &'a [usize] {
    &task.split.training[..task.split.training.len().min(8 * LANES)]
}

/// Puts each constant's origin at its `given` value times the positive factor that suits the data best. Steps cannot
/// find that: from a mass of 1 where 1e-27 is right, the slope says nothing.
pub fn find_magnitudes(chart: &mut Chart, task: &Task<'_>, given: &[f64]) {
    let mut theta = chart.theta(&vec![0.0; chart.len()]);
    let mut constants: Vec<_> = chart.axes.iter_mut().filter(|axis| axis.draw == Draw::Given).collect();
    constants.iter().for_each(|axis| theta[axis.weight] = given[axis.weight]);
    for _ in 0..SWEEPS {
        let before = theta.clone();
        for weight in constants.iter().map(|axis| axis.weight).filter(|&weight| given[weight] != 0.0) {
            let value = theta[weight];
            let rungs = (0..=2 * RUNGS * DECADES).map(|i| if i % 2 == 0 { i / 2 } else { -i / 2 - 1 });
            let nearest_first = rungs.map(|rung| value * 10f64.powf(f64::from(rung) / f64::from(RUNGS)));
            let error = |trial: f64| {
                theta[weight] = trial;
                (trial, task.relative(&task.errors(&theta, some_samples(task))))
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
pub fn scale(chart: &mut Chart, task: &Task<'_>, theta: &[f64]) {
    let mut constants: Vec<_> = chart.axes.iter_mut().filter(|axis| axis.draw == Draw::Given).collect();
    if constants.is_empty() {
        return;
    }
    let (some, mut effects) = (some_samples(task), vec![0.0; constants.len()]);
    task.problem.jacobian(theta, &singles(some), &mut |index, row| {
        for (effect, axis) in effects.iter_mut().zip(&constants) {
            *effect += (row[axis.weight] / task.units[index % task.units.len()]).powi(2) / some.len() as f64;
        }
    });
    for (axis, effect) in constants.iter_mut().zip(effects) {
        let sizes = [effect.sqrt().recip(), theta[axis.weight].abs()];
        axis.scale = sizes.into_iter().find(|size| size.is_normal()).unwrap_or(1.0);
        axis.origin = theta[axis.weight];
    }
}
