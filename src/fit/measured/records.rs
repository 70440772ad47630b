//! Measurements in the order of time, with a row for every step, also where nothing was measured.

use std::collections::HashMap;

use crate::fit::problem::{Span, Task};
use crate::numerics::statistics::quantile;

/// A pair whose squared residual is this many times the median one has a bad value, or a break in the motion.
const SUSPECT: f64 = 100.0;
/// Estimated momenta can cause a squared residual this large, as at the ends of a trajectory.
const ESTIMATED: f64 = 0.01;

pub struct Records {
    /// Of a state, and of a step's parameters.
    pub width: usize,
    pub parameter_count: usize,
    /// NaN where a value is missing. A momentum that was never measured has an estimate.
    pub values: Vec<f64>,
    /// Of the step from each row. The last row of a motion repeats those before it.
    pub parameters: Vec<f64>,
    pub weights: Vec<f64>,
    /// Whether the step from each row is a pair of the data that the first map believes.
    pub believed: Vec<bool>,
    /// The rows of each unbroken motion.
    pub motions: Vec<Span>,
    /// The row of each pair's input, unless the pair has no say or repeats another.
    pub rows: Vec<Option<usize>>,
}

impl Records {
    /// `squares` are the pairs' squared residuals under a first map.
    pub fn new(task: &Task<'_>, squares: &[f64]) -> Self {
        let data = task.data;
        let (values, parameters, weights, believed, motions) = Default::default();
        let (width, parameter_count, rows) = (task.width(), data.parameter_count(), vec![None; data.len()]);
        let mut records =
            Self { width, parameter_count, values, parameters, weights, believed, motions, rows };
        let least = if data.origin().unmeasured().is_empty() { 0.0 } else { ESTIMATED };
        let suspect = (SUSPECT * quantile(squares.iter().copied(), 0.5)).max(least);
        let mut last: Option<usize> = None;
        for (i, leads_on) in order(task) {
            let weight = task.sample_weight(i);
            match (last, leads_on) {
                (Some(_), Link::Direct) => {}
                (Some(last), Link::Gap(trajectory)) => {
                    let gap = data.gap_after(trajectory).expect("the gap that links them");
                    records.values.extend(data.target(last).iter().chain(&gap.states));
                    records.parameters.extend(&gap.parameters);
                    records.weights.resize(records.values.len() / width, task.sample_weight(last));
                    records.believed.resize(records.weights.len(), false);
                }
                _ => records.end_motion(task, last),
            }
            records.rows[i] = Some(records.len());
            records.push(data.input(i), data.parameters(i), weight, squares[i] <= suspect);
            last = Some(i);
        }
        records.end_motion(task, last);
        records
    }

    fn push(&mut self, state: &[f64], parameters: &[f64], weight: f64, believed: bool) {
        self.values.extend(state);
        self.parameters.extend(parameters);
        self.weights.push(weight);
        self.believed.push(believed);
    }

    fn end_motion(&mut self, task: &Task<'_>, last: Option<usize>) {
        let Some(last) = last else { return };
        self.push(task.data.target(last), task.data.parameters(last), task.sample_weight(last), false);
        self.motions.push(self.motions.last().map_or(0, |motion| motion.end)..self.len());
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn state(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    pub fn parameters(&self, rows: Span) -> &[f64] {
        &self.parameters[rows.start * self.parameter_count..rows.end * self.parameter_count]
    }

    pub fn motion_of(&self, row: usize) -> &Span {
        &self.motions[self.motions.partition_point(|motion| motion.end <= row)]
    }

    /// Whether a row is a whole state that some believed pair touches.
    pub fn is_trusted(&self, row: usize) -> bool {
        self.believed[row] || row > 0 && self.believed[row - 1]
    }

    /// The longest runs of rows that believed pairs join.
    pub fn runs(&self) -> impl Iterator<Item = Span> {
        let mut rows = 0..self.len();
        std::iter::from_fn(move || {
            let first = rows.find(|&row| self.believed[row])?;
            Some(first..rows.find(|&row| !self.believed[row])? + 1)
        })
    }
}

/// How a pair follows the one before it.
#[derive(Clone, Copy)]
enum Link {
    Direct,
    /// Across the gap after this trajectory.
    Gap(usize),
    None,
}

/// The pairs that have a say, in the order of their motions.
fn order(task: &Task<'_>) -> Vec<(usize, Link)> {
    let (data, counts) = (task.data, |i: usize| task.sample_weight(i) > 0.0);
    if data.trajectories().len() == 0 {
        return chains(task);
    }
    let link = |trajectory: usize, steps: &Span, i: usize| match trajectory.checked_sub(1) {
        _ if i == 0 || !counts(i - 1) => Link::None,
        _ if i > steps.start => Link::Direct,
        before => before.filter(|&before| data.gap_after(before).is_some()).map_or(Link::None, Link::Gap),
    };
    let of_trajectory = |(trajectory, steps): (usize, Span)| {
        steps.clone().filter(|&i| counts(i)).map(move |i| (i, link(trajectory, &steps, i)))
    };
    data.trajectories().enumerate().flat_map(of_trajectory).collect()
}

/// Pairs that were cut from a trajectory share its states, and so their noise. In whatever order, they join up again.
fn chains(task: &Task<'_>) -> Vec<(usize, Link)> {
    let (data, mut pairs) = (task.data, task.split.sample(task.split.len()));
    pairs.sort_unstable();
    let bits = |state: &[f64]| Vec::from_iter(state.iter().map(|x| x.to_bits()));
    let mut starts: HashMap<_, _> = pairs.iter().rev().map(|&i| (bits(data.input(i)), i)).collect();
    let (mut next, mut follows, mut placed) =
        (vec![None; data.len()], vec![false; data.len()], vec![false; data.len()]);
    for &i in &pairs {
        next[i] = starts.remove(&bits(data.target(i)));
        next[i].inspect(|&next| follows[next] = true);
    }
    // What is left after the chains with a beginning are closed loops.
    pairs.sort_by_key(|&i| follows[i]);
    let mut order = Vec::with_capacity(pairs.len());
    for first in pairs {
        for i in std::iter::successors(Some(first), |&i| next[i]) {
            if std::mem::replace(&mut placed[i], true) {
                break;
            }
            order.push((i, if i == first { Link::None } else { Link::Direct }));
        }
    }
    order
}
