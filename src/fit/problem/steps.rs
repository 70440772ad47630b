//! The residuals of pairs and rollouts, through a sequence of learned and exact stages.

use super::cost::SENSITIVITIES;
use super::{LANES, Problem, Span, Windings};
use crate::Dataset;
use crate::model::{BatchMap, Model};
use crate::numerics::linear::{add_product, add_scaled};

/// One stage of a step.
#[derive(Clone, Copy)]
pub enum Stage<'a> {
    Network,
    /// A map without weights.
    Exact(&'a (dyn BatchMap + Sync)),
}

pub struct Steps<'a> {
    data: &'a Dataset,
    model: &'a dyn Model,
    /// In the order in which they act.
    stages: &'a [Stage<'a>],
    windings: Windings,
}

/// Spans that advance together, the longest first, so that those still running are always the first ones.
struct Bundle<'a> {
    steps: &'a Steps<'a>,
    /// Each span, and the place of its first residual.
    spans: Vec<(Span, usize)>,
    states: Vec<f64>,
    parameters: Vec<f64>,
    /// The number of steps begun.
    begun: usize,
}

impl<'a> Bundle<'a> {
    /// Cuts `spans` into bundles of `size`.
    fn all(steps: &'a Steps<'a>, spans: &[Span], size: usize) -> Vec<Self> {
        let mut place = 0;
        let mut placed = |span: &Span| {
            place += span.len() * steps.width();
            (span.clone(), place - span.len() * steps.width())
        };
        let bundle = |spans: &[Span]| {
            let mut spans: Vec<_> = spans.iter().map(&mut placed).collect();
            spans.sort_by_key(|(span, _)| std::cmp::Reverse(span.len()));
            Self { steps, spans, states: Vec::new(), parameters: Vec::new(), begun: 0 }
        };
        spans.chunks(size).map(bundle).collect()
    }

    /// Readies the states and parameters of the next step, if any span has one.
    fn begin_step(&mut self) -> bool {
        let (data, width, step) = (self.steps.data, self.steps.width(), self.begun);
        let running = self.spans.partition_point(|(span, _)| span.len() > step);
        self.states.resize(running * width, 0.0);
        self.parameters.clear();
        for ((span, _), state) in self.spans.iter().zip(self.states.chunks_exact_mut(width)) {
            let sample = span.start + step;
            self.parameters.extend_from_slice(data.parameters(sample));
            if step == 0 {
                state.copy_from_slice(data.input(sample));
            } else {
                self.steps.windings.follow(state, data.input(sample));
            }
        }
        self.begun += 1;
        running > 0
    }

    /// For each span that runs at `step`, its sample and the place of that sample's residuals.
    fn places(&self, step: usize) -> impl Iterator<Item = (usize, usize)> + '_ {
        let running = self.spans.iter().take_while(move |(span, _)| span.len() > step);
        running.map(move |(span, place)| (span.start + step, place + step * self.steps.width()))
    }
}

impl<'a> Steps<'a> {
    pub fn new(data: &'a Dataset, model: &'a dyn Model, stages: &'a [Stage<'a>]) -> Self {
        let steps = Self { data, model, stages, windings: Windings::default() };
        let predict = |states: &mut [f64], parameters: &[f64]| {
            let network = model.with_weights(&model.weights());
            steps.maps(&*network).for_each(|(stage, _)| stage.apply(states, parameters));
        };
        // Exact stages turn as they do, whichever turn the data were wrapped to.
        let windings =
            Windings::new(data, &Vec::from_iter(model.layout().angle_indices()), &predict, stages.len() == 1);
        Self { windings, ..steps }
    }

    fn maps<'s>(
        &'s self,
        network: &'s dyn BatchMap,
    ) -> impl DoubleEndedIterator<Item = (&'s dyn BatchMap, bool)> {
        self.stages.iter().map(move |stage| match *stage {
            Stage::Network => (network, true),
            Stage::Exact(stage) => (stage as &dyn BatchMap, false),
        })
    }
}

impl Problem for Steps<'_> {
    fn width(&self) -> usize {
        2 * self.data.planes()
    }

    fn residuals(&self, theta: &[f64], spans: &[Span], residuals: &mut [f64]) {
        let network = self.model.with_weights(theta);
        for mut bundle in Bundle::all(self, spans, 16 * LANES) {
            while bundle.begin_step() {
                self.maps(&*network)
                    .for_each(|(stage, _)| stage.apply(&mut bundle.states, &bundle.parameters));
                let images = bundle.states.chunks_exact(self.width());
                for ((sample, place), image) in bundle.places(bundle.begun - 1).zip(images) {
                    let errors = image.iter().zip(self.data.target(sample));
                    residuals[place..].iter_mut().zip(errors).for_each(|(r, (z, target))| *r = z - target);
                    self.windings.unwrap(&mut residuals[place..], (bundle.begun == 1).then_some(sample));
                }
            }
        }
    }

    /// Forward accumulation: each stage takes the sensitivity S = ∂state/∂θ to (∂image/∂state) S + ∂image/∂θ.
    fn jacobian(&self, theta: &[f64], spans: &[Span], row: &mut dyn FnMut(usize, &[f64])) {
        let (network, width, weights) = (self.model.with_weights(theta), self.width(), theta.len());
        let lanes = (SENSITIVITIES / (width * weights.max(width))).clamp(1, LANES);
        let mut by_state = vec![0.0; lanes * width * width];
        let (mut sensitivity, mut next) = (Vec::new(), Vec::new());
        for mut bundle in Bundle::all(self, spans, lanes) {
            let mut started = false;
            while bundle.begin_step() {
                let rows = bundle.states.len();
                for (stage, learned) in self.maps(&*network) {
                    if learned || started {
                        next.resize(rows * weights, 0.0);
                        if !learned {
                            next.fill(0.0);
                        }
                        stage.linearise(
                            &bundle.states,
                            &bundle.parameters,
                            &mut by_state[..rows * width],
                            &mut next,
                        );
                        if started {
                            chain(&by_state, &sensitivity, &mut next, width, weights);
                        }
                        std::mem::swap(&mut sensitivity, &mut next);
                        started = true;
                    }
                    stage.apply(&mut bundle.states, &bundle.parameters);
                }
                let indices = bundle.places(bundle.begun - 1).flat_map(|(_, place)| place..place + width);
                indices
                    .zip(sensitivity.chunks_exact(weights))
                    .for_each(|(index, gradient)| row(index, gradient));
            }
        }
    }

    /// Reverse accumulation through the saved input of every stage.
    fn pullback(&self, theta: &[f64], spans: &[Span], cotangent: &[f64]) -> Vec<f64> {
        let (network, width) = (self.model.with_weights(theta), self.width());
        let mut gradient = vec![0.0; theta.len()];
        for mut bundle in Bundle::all(self, spans, 16 * LANES) {
            let mut saved = Vec::new();
            let stages = bundle.spans[0].0.len() * self.stages.len();
            while bundle.begin_step() {
                for (stage, _) in self.maps(&*network) {
                    saved.push((bundle.states.clone(), bundle.parameters.clone()));
                    if saved.len() < stages {
                        stage.apply(&mut bundle.states, &bundle.parameters);
                    }
                }
            }
            let mut carried = Vec::new();
            for (step, inputs) in saved.chunks(self.stages.len()).enumerate().rev() {
                carried.resize(inputs[0].0.len(), 0.0);
                for ((_, place), carried) in bundle.places(step).zip(carried.chunks_exact_mut(width)) {
                    add_scaled(carried, 1.0, &cotangent[place..]);
                }
                for ((stage, _), (states, parameters)) in self.maps(&*network).rev().zip(inputs.iter().rev())
                {
                    stage.pullback(states, parameters, &mut carried, &mut gradient);
                }
            }
        }
        gradient
    }
}

/// For each sample, next ← next + by_state × sensitivity.
fn chain(by_state: &[f64], sensitivity: &[f64], next: &mut [f64], width: usize, weights: usize) {
    let matrices = by_state.chunks_exact(width * width).zip(sensitivity.chunks_exact(width * weights));
    for (next, (by_state, sensitivity)) in next.chunks_exact_mut(width * weights).zip(matrices) {
        add_product(next, by_state, sensitivity, width);
    }
}
