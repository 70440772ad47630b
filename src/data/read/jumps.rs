//! Finds jumps that no continuous map can fit: components that wrap around, and joins between trajectories.

use std::f64::consts::TAU;

use super::fault::{Fault, option, refuse};
use super::plan::Plan;
use crate::Dataset;

/// Radians and degrees.
const PERIODS: [f64; 2] = [TAU, 360.0];
/// Printing may round a value past the end of its period by this share of the period.
const ROUNDING: f64 = 1e-3;

/// The pair at which component `i` first wraps with this period.
fn first_wrap(data: &Dataset, i: usize, period: f64, (low, high): (f64, f64)) -> Option<usize> {
    let slack = ROUNDING * period;
    if high - low > period + slack {
        return None;
    }
    let mut steps = (0..data.len()).map(|pair| (data.target(pair)[i] - data.input(pair)[i]).abs() / period);
    // A flow: every step is short on the circle, although some are nearly a whole period on the line.
    let flow = || {
        steps.clone().all(|step| step < 0.25 || (step - 1.0).abs() < 0.25)
            && steps.clone().any(|step| step < 0.25)
    };
    // A map with long steps: the images reach both ends of a usual interval, and never pass them.
    let confined =
        [0.0, -0.5 * period].iter().any(|start| low >= start - slack && high <= start + period + slack);
    let gap = (20.0 / data.len() as f64).clamp(2.0 * ROUNDING, 0.1);
    let wraps = confined && high - low >= (1.0 - gap) * period || high - low > 0.5 * period && flow();
    wraps.then(|| steps.position(|step| step > 0.5))?
}

/// Refuses an angle that wraps undeclared, and a leap to one of the lines that follow `breaks`.
pub(super) fn check(data: &Dataset, plan: &Plan, breaks: &[usize]) -> Result<(), Fault> {
    /// A step across a break may be this many times the longest other step.
    const LEAP: f64 = 3.0;
    let line = |pair| data.row(pair).unwrap_or(0);
    let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); plan.state.len()];
    for z in if data.ends.is_empty() { &data.targets } else { &data.states }.chunks(ranges.len()) {
        ranges.iter_mut().zip(z).for_each(|((low, high), &x)| (*low, *high) = (low.min(x), high.max(x)));
    }
    for (i, &column) in plan.state.iter().enumerate() {
        let name = &plan.names[column];
        let wrap =
            |period| first_wrap(data, i, period, ranges[i]).filter(|_| !plan.continuous.contains(&column));
        let wraps = match PERIODS.map(wrap) {
            [_, Some(pair)] => Some((pair, "360: convert it to radians, and declare it as an angle".into())),
            [Some(pair), _] if i >= data.planes => {
                Some((pair, "2π, but only positions can be angles: save it unwrapped".into()))
            }
            [Some(pair), _] if !plan.angles.contains(&i) => {
                let (declare, plane) = (option("angles", &[name]), i + 1);
                Some((
                    pair,
                    format!(
                        "2π: declare the angle with {declare}, and give the network `#[angles(q{plane})]`"
                    ),
                ))
            }
            _ => None,
        };
        if let Some((pair, cause)) = wraps {
            refuse!(
                at(line(pair)).column(plan.target.as_ref().map_or(column, |target| target[i])),
                "it wraps around with period {cause}. If it does not wrap, say so with {}",
                option("continuous", &[name])
            );
        }
        if !breaks.is_empty() && 4 * breaks.len() <= data.len() && !plan.angles.contains(&i) {
            let length = |&pair: &usize| (data.target(pair)[i] - data.input(pair)[i]).abs();
            let pairs = |across| {
                (0..data.len()).filter(move |&pair| breaks.binary_search(&line(pair)).is_ok() == across)
            };
            let longest = pairs(false).map(|pair| length(&pair)).fold(0.0, f64::max);
            if let Some(pair) = pairs(true).find(|pair| length(pair) > LEAP * longest) {
                refuse!(
                    at(line(pair)).column(column),
                    "the state leaps across the blank or comment line above: if such lines part trajectories, say so \
                     with `Reader::blocks()` or `--blocks`, and otherwise add a time column"
                );
            }
        }
    }
    Ok(())
}
