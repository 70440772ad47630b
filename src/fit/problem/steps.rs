//! The residuals of pairs and rollouts, of any step.

use super::cost::SENSITIVITIES;
use super::step::chain;
use super::{LANES, Problem, Span, Step, Windings};
use crate::Dataset;
use crate::numerics::linear::add_scaled;

pub struct Steps<'a> {
    data: &'a Dataset,
    step: Step<'a>,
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
    pub fn new(data: &'a Dataset, step: Step<'a>) -> Self {
        let predict =
            |states: &mut [f64], parameters: &[f64]| step.at(&step.model.weights()).apply(states, parameters);
        // Exact stages turn as they do, whichever turn the data were wrapped to.
        let angles = Vec::from_iter(step.model.layout().angle_indices());
        Self { data, step, windings: Windings::new(data, &angles, &predict, step.stages.len() == 1) }
    }
}

impl Problem for Steps<'_> {
    fn width(&self) -> usize {
        2 * self.data.planes()
    }

    fn residuals(&self, theta: &[f64], spans: &[Span], residuals: &mut [f64]) {
        let map = self.step.at(theta);
        for mut bundle in Bundle::all(self, spans, 16 * LANES) {
            while bundle.begin_step() {
                map.apply(&mut bundle.states, &bundle.parameters);
                let images = bundle.states.chunks_exact(self.width());
                for ((sample, place), image) in bundle.places(bundle.begun - 1).zip(images) {
                    let errors = image.iter().zip(self.data.target(sample));
                    residuals[place..].iter_mut().zip(errors).for_each(|(r, (z, target))| *r = z - target);
                    self.windings.unwrap(&mut residuals[place..], (bundle.begun == 1).then_some(sample));
                }
            }
        }
    }

    /// Forward accumulation: each step takes the sensitivity S = ∂state/∂θ to (∂image/∂state) S + ∂image/∂θ.
    fn jacobian(&self, theta: &[f64], spans: &[Span], row: &mut dyn FnMut(usize, &[f64])) {
        let (map, width, weights) = (self.step.at(theta), self.width(), theta.len());
        let lanes = (SENSITIVITIES / (width * weights.max(width))).clamp(1, LANES);
        let mut by_state = vec![0.0; lanes * width * width];
        let (mut sensitivity, mut next) = (Vec::new(), Vec::new());
        for mut bundle in Bundle::all(self, spans, lanes) {
            while bundle.begin_step() {
                let rows = bundle.states.len();
                next.resize(rows * weights, 0.0);
                map.linearise(&bundle.states, &bundle.parameters, &mut by_state[..rows * width], &mut next);
                if bundle.begun > 1 {
                    chain(&by_state[..rows * width], &sensitivity, &mut next, width);
                }
                std::mem::swap(&mut sensitivity, &mut next);
                if bundle.begun < bundle.spans[0].0.len() {
                    map.apply(&mut bundle.states, &bundle.parameters);
                }
                let indices = bundle.places(bundle.begun - 1).flat_map(|(_, place)| place..place + width);
                indices
                    .zip(sensitivity.chunks_exact(weights))
                    .for_each(|(index, gradient)| row(index, gradient));
            }
        }
    }

    /// Reverse accumulation through the saved input of every step.
    fn pullback(&self, theta: &[f64], spans: &[Span], cotangent: &[f64]) -> Vec<f64> {
        let (map, width) = (self.step.at(theta), self.width());
        let mut gradient = vec![0.0; theta.len()];
        for mut bundle in Bundle::all(self, spans, 16 * LANES) {
            let mut saved = Vec::new();
            while bundle.begin_step() {
                saved.push((bundle.states.clone(), bundle.parameters.clone()));
                if bundle.begun < bundle.spans[0].0.len() {
                    map.apply(&mut bundle.states, &bundle.parameters);
                }
            }
            let mut carried = Vec::new();
            for (step, (states, parameters)) in saved.iter().enumerate().rev() {
                carried.resize(states.len(), 0.0);
                for ((_, place), carried) in bundle.places(step).zip(carried.chunks_exact_mut(width)) {
                    add_scaled(carried, 1.0, &cotangent[place..]);
                }
                map.pullback(states, parameters, &mut carried, &mut gradient);
            }
        }
        gradient
    }
}
