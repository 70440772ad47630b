//! What a start trains on at the moment: how many samples, over which horizon, and with which weights.

use super::objective::{Batch, LANES};
use super::problem::{Span, count, singles};
use super::split::{full_windows, windows};
use super::task::{LADDER, LONGEST, Task};

/// The training set grows outward in this many stages. All at once, a map that winds far sticks.
const STAGES: usize = 10;
/// The first subset of large data has this many residuals to each unknown, or at least `FEWEST` samples.
const SUBSET: usize = 4;
const FEWEST: usize = 1024;
/// The curvature comes from at most this many residuals to each unknown.
const CURVATURE: usize = 48;
/// Rollouts have this many times as many steps as there are pairs in use.
const OVERLAP: usize = 4;
/// The relative mean squared error up to which a rollout still tells which way to go.
const TRACKING: f64 = 0.05;
/// The least weight of a component that the map explains, beside the best one.
const LEAST_BALANCE: f64 = 0.1;
/// A component whose error is above this share of its variance is taken for noise.
const UNEXPLAINED: f64 = 0.25;
/// A residual of more units than this is weighed down to it, so that a few samples on which a polynomial
/// overflows do not stop the rest. Past `LOST`, its sample is left out.
const FAR: f64 = 3.0;
const LOST: f64 = 1e9;

#[derive(Clone, Default)]
pub struct Syllabus {
    /// The first subset, nearest to where it grows from first. It is empty once that has grown.
    outward: Vec<usize>,
    stage: usize,
    /// The length of the prefix of the training samples that is in use.
    pub size: usize,
    pub horizon: usize,
    /// The weight of each component, times its unit.
    balance: Vec<f64>,
    pub batch: Batch,
    pub weights: Vec<f64>,
    /// The part of the batch that gives the curvature, unless all does.
    pub sample: Option<(Batch, Vec<f64>)>,
}

impl Syllabus {
    /// Starts with the samples around `centre`, or with the whole first subset.
    pub fn new(task: &Task<'_>, centre: Option<&[f64]>) -> Self {
        let size = task.cost.samples_for(SUBSET).max(FEWEST).min(task.split.training.len());
        let mut outward = Vec::new();
        if let Some(centre) = centre {
            let distance = |i: usize| task.frame.distance(task.samples.input(i), centre);
            let mut ranked: Vec<_> = task.split.training[..size].iter().map(|&i| (distance(i), i)).collect();
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            outward.extend(ranked.into_iter().map(|(_, i)| i));
        }
        Self { outward, stage: 1, size, horizon: 1, balance: vec![1.0; task.cost.width], ..Self::default() }
    }

    pub fn is_growing_outward(&self) -> bool {
        !self.outward.is_empty()
    }

    pub fn grow_outward(&mut self) {
        self.stage += 1;
        if self.stage >= STAGES {
            self.outward = Vec::new();
        }
    }

    /// Doubles the samples in use, if there are more.
    pub fn widen(&mut self, task: &Task<'_>) -> bool {
        let size = self.size;
        self.size = (2 * size).min(task.split.training.len());
        self.size > size
    }

    /// Lengthens the horizon, if the trajectories are longer and rollouts of that length stay on track.
    pub fn lengthen(&mut self, task: &Task<'_>, theta: &[f64]) -> bool {
        let most = task.split.longest_horizon().min(LONGEST).min(task.cost.room() / LANES);
        let next = (self.horizon * LADDER).min(most);
        if next <= self.horizon {
            return false;
        }
        let tracks = task.final_error(theta, &full_windows(&task.split.orbits, next, 2 * LANES)) < TRACKING;
        if tracks {
            self.horizon = next;
        }
        tracks
    }

    /// Weighs each component by the inverse of its error, as the likelihood of unknown noise does. So a plane
    /// of noise does not bend the others.
    pub fn rebalance(&mut self, task: &Task<'_>, errors: &[f64]) {
        if task.component_weights.is_some() || self.is_growing_outward() {
            return;
        }
        let relative = |c: usize| errors[c].sqrt() / task.units[c] + task.rounding;
        let best = task.moving().map(relative).fold(f64::INFINITY, f64::min);
        for c in task.moving().filter(|_| best.is_finite()) {
            let noise = errors[c] > UNEXPLAINED * task.frame.components[c].spread.powi(2);
            let wanted = (best / relative(c)).max(if noise { task.rounding } else { LEAST_BALANCE });
            self.balance[c] = (self.balance[c] * wanted).sqrt();
        }
    }

    /// The weight of each component's residual.
    pub fn component_weights(&self, task: &Task<'_>) -> Vec<f64> {
        let Some(weights) = task.component_weights else {
            return self.balance.iter().zip(&task.units).map(|(balance, unit)| balance / unit).collect();
        };
        let size: f64 = weights.iter().zip(&task.units).map(|(weight, unit)| weight * unit * unit).sum();
        weights.iter().map(|weight| (weight * weights.len() as f64 / size).sqrt()).collect()
    }

    /// Lays out the batch and its weights.
    pub fn prepare(&mut self, task: &Task<'_>, theta: &[f64]) {
        let grown = (self.outward.len() * self.stage / STAGES).max(8).min(self.outward.len());
        let mut spans =
            singles(if grown > 0 { &self.outward[..grown] } else { &task.split.training[..self.size] });
        let room = task.cost.room();
        let (mut by_step, by_component) = (Vec::new(), self.component_weights(task));
        if self.horizon > 1 {
            spans.truncate(room / 2);
            let steps = (OVERLAP * spans.len().min(2 * FEWEST)).max(LANES * self.horizon);
            let rollouts =
                windows(&task.split.orbits, self.horizon, steps.min(room - spans.len()) / self.horizon);
            let rollouts = strays(task, theta, rollouts, &by_component)
                .filter(|(span, far)| span.len() > 1 && *far < FAR);
            let rollouts: Vec<Span> = rollouts.map(|(span, _)| span).collect();
            by_step = step_weights(task, theta, &rollouts, spans.len());
            spans.extend(rollouts);
        }
        let mut kept: Vec<_> = strays(task, theta, spans, &by_component).collect();
        let mut distances: Vec<f64> = kept.iter().map(|(_, far)| *far).collect();
        let usual = distances.select_nth_unstable_by(kept.len() / 4, f64::total_cmp).1.max(1.0);
        if usual.is_finite() {
            kept.retain(|(_, far)| *far < LOST * usual);
        }
        self.weights.clear();
        for (span, far) in &kept {
            for (step, sample) in span.clone().enumerate() {
                let own = if span.len() > 1 { by_step[step] } else { (FAR * usual / far).min(1.0) };
                let weight = own * task.sample_weight(sample).sqrt();
                self.weights.extend(by_component.iter().map(|component| weight * component));
            }
        }
        let spans: Vec<Span> = kept.into_iter().map(|(span, _)| span).collect();
        let enough = task.cost.samples_for(CURVATURE).max(4 * FEWEST).min(room);
        self.sample = (task.cost.has_curvature && self.horizon == 1 && spans.len() > enough).then(|| {
            let stands_for = (spans.len() as f64 / enough as f64).sqrt();
            let weights = self.weights[..enough * task.cost.width].iter().map(|weight| weight * stands_for);
            (Batch::new(spans[..enough].to_vec()), weights.collect())
        });
        self.batch = Batch::new(spans);
    }
}

/// Each span with its largest weighted residual.
fn strays(
    task: &Task<'_>,
    theta: &[f64],
    spans: Vec<Span>,
    weights: &[f64],
) -> impl Iterator<Item = (Span, f64)> + use<> {
    let batch = Batch::new(spans);
    let mut sizes = batch.residuals(task.problem, theta).into_iter().zip(weights.iter().cycle());
    let size = |(r, weight): (f64, &f64)| if r.is_nan() { f64::INFINITY } else { (r * weight).abs() };
    let largest = |span: &Span| sizes.by_ref().take(span.len() * weights.len()).map(size).fold(0.0, f64::max);
    let largest: Vec<f64> = batch.spans.iter().map(largest).collect();
    batch.spans.into_iter().zip(largest)
}

/// Weights under which every step of the rollouts has the same error, and all together count as `pairs` pairs.
fn step_weights(task: &Task<'_>, theta: &[f64], rollouts: &[Span], pairs: usize) -> Vec<f64> {
    let one_step = task.relative(&task.watch(theta, &task.split.training[..pairs]));
    let share = pairs as f64 / count(rollouts) as f64;
    let mut worst = one_step;
    let weight = |errors: &Vec<f64>| {
        worst = worst.max(task.relative(errors));
        if worst > 0.0 && worst.is_finite() { (share * one_step / worst).sqrt() } else { 0.0 }
    };
    task.errors_by_step(theta, rollouts.to_vec(), |_| true).iter().map(weight).collect()
}
