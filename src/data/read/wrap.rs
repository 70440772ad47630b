//! Finds components that wrap around, which no continuous map can fit.

use std::f64::consts::TAU;

use super::fault::{Fault, option};
use super::plan::Plan;

/// Radians and degrees.
const PERIODS: [f64; 2] = [TAU, 360.0];
/// Printing may round a value past the end of its period by this share of the period.
const ROUNDING: f64 = 1e-3;

/// How a component's steps compare with one period.
#[derive(Clone, Copy, Default)]
struct Lengths {
    short: usize,
    /// Steps between a quarter and three quarters of a period, or well over a whole one.
    middling: usize,
    /// The first row that a step of over half a period leads to.
    first_jump: Option<usize>,
}

#[derive(Clone, Copy)]
struct Component {
    low: f64,
    high: f64,
    lengths: [Lengths; 2],
}

pub(super) struct Wraps {
    components: Vec<Component>,
    steps: usize,
}

impl Wraps {
    pub fn new(size: usize) -> Self {
        let component =
            Component { low: f64::INFINITY, high: f64::NEG_INFINITY, lengths: Default::default() };
        Self { components: vec![component; size], steps: 0 }
    }

    /// Takes in a step from `z` to `w`, which is on `row`.
    pub fn see(&mut self, row: usize, z: &[f64], w: &[f64]) {
        self.steps += 1;
        for (component, (&z, &w)) in self.components.iter_mut().zip(z.iter().zip(w)) {
            (component.low, component.high) = (component.low.min(w), component.high.max(w));
            let step = (w - z).abs();
            for (lengths, period) in component.lengths.iter_mut().zip(PERIODS) {
                lengths.short += usize::from(step < 0.25 * period);
                lengths.middling +=
                    usize::from(step >= 0.25 * period && (step - period).abs() >= 0.25 * period);
                if step > 0.5 * period {
                    lengths.first_jump.get_or_insert(row);
                }
            }
        }
    }

    /// The row at which a component first wraps with the given one of [`PERIODS`].
    fn first_wrap(&self, i: usize, unit: usize) -> Option<usize> {
        let (Component { low, high, lengths }, period) = (self.components[i], PERIODS[unit]);
        let (lengths, slack) = (lengths[unit], ROUNDING * period);
        // A flow: every step is short on the circle, although some are nearly a whole period on the line.
        let flow = lengths.middling == 0 && lengths.short > 0 && high - low <= period + slack;
        // A map with long steps: the images reach both ends of a usual interval, and never pass them.
        let confined =
            [0.0, -0.5 * period].iter().any(|start| low >= start - slack && high <= start + period + slack);
        let gap = (20.0 / self.steps as f64).clamp(2.0 * ROUNDING, 0.1);
        lengths.first_jump.filter(|_| flow || confined && high - low >= (1.0 - gap) * period)
    }

    pub fn check(&self, plan: &Plan) -> Result<(), (usize, Fault)> {
        for (i, &column) in
            plan.state.iter().enumerate().filter(|(_, column)| !plan.continuous.contains(column))
        {
            let name = &plan.names[column];
            let (row, cause) = match (self.first_wrap(i, 0), self.first_wrap(i, 1)) {
                (_, Some(row)) => (row, "it wraps around with period 360: convert it to radians, and declare it as an angle".into()),
                (Some(row), _) if i >= plan.state.len() / 2 => {
                    (row, "this momentum wraps around with period 2π, but only positions can be angles: save it unwrapped".into())
                }
                (Some(row), _) if !plan.angles.contains(&i) => {
                    let (declare, plane) = (option("angles", &[name]), i + 1);
                    let cause = format!(
                        "it wraps around with period 2π: declare the angle with {declare}, and give the network \
                         `#[angles(q{plane})]`"
                    );
                    (row, cause)
                }
                _ => continue,
            };
            let cause =
                format!("{cause}. If it does not wrap, say so with {}", option("continuous", &[name]));
            return Err((
                row,
                Fault::new(cause).column(plan.target.as_ref().map_or(column, |target| target[i])),
            ));
        }
        Ok(())
    }
}
