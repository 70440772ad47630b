//! The residuals of pairs and rollouts, through a sequence of learned and exact stages.

use super::linear::{add_product, add_scaled};
use super::objective::LANES;
use super::problem::{Problem, Span};
use super::samples::Samples;

/// A map on batches of states in f64. `states` holds 2N numbers for each sample, and `family` holds K.
pub trait Stage {
    /// Replaces each state by its image.
    fn apply(&self, states: &mut [f64], family: &[f64]);

    /// Writes ∂image/∂state, and for a network ∂image/∂θ, as one row for each sample and component.
    fn linearise(&self, states: &[f64], family: &[f64], by_state: &mut [f64], by_weight: &mut [f64]);

    /// Carries cotangents from the images back to the states, and adds the gradient in θ.
    fn pullback(&self, states: &[f64], family: &[f64], cotangents: &mut [f64], gradient: &mut [f64]);
}

/// Makes the network with the weights θ.
pub type Learned = fn(&[f64]) -> Box<dyn Stage>;

/// One stage of a step.
#[derive(Clone, Copy)]
pub enum Link<'a> {
    Network,
    Exact(&'a (dyn Stage + Sync)),
}

pub struct Steps<'a> {
    pub samples: &'a Samples,
    pub network: Learned,
    /// In the order in which they act.
    pub links: &'a [Link<'a>],
}

/// Spans that advance together, the longest first, so that those still running are always the first ones.
struct Convoy<'a> {
    samples: &'a Samples,
    /// Each span, and the place of its first residual.
    spans: Vec<(Span, usize)>,
    states: Vec<f64>,
    family: Vec<f64>,
    /// The number of steps begun.
    begun: usize,
}

impl<'a> Convoy<'a> {
    /// Cuts `spans` into convoys of `size`.
    fn all(samples: &'a Samples, spans: &[Span], size: usize) -> Vec<Self> {
        let mut place = 0;
        let mut placed = |span: &Span| {
            place += span.len() * samples.width;
            (span.clone(), place - span.len() * samples.width)
        };
        let convoy = |spans: &[Span]| {
            let mut spans: Vec<_> = spans.iter().map(&mut placed).collect();
            spans.sort_by_key(|(span, _)| std::cmp::Reverse(span.len()));
            Self { samples, spans, states: Vec::new(), family: Vec::new(), begun: 0 }
        };
        spans.chunks(size).map(convoy).collect()
    }

    /// Readies the states and parameters of the next step, if any span has one.
    fn begin_step(&mut self) -> bool {
        let (samples, step) = (self.samples, self.begun);
        let running = self.spans.partition_point(|(span, _)| span.len() > step);
        self.states.resize(running * samples.width, 0.0);
        self.family.clear();
        for ((span, _), state) in self.spans.iter().zip(self.states.chunks_exact_mut(samples.width)) {
            let sample = span.start + step;
            self.family.extend_from_slice(samples.family(sample));
            if step == 0 {
                state.copy_from_slice(samples.input(sample));
            } else {
                // An input differs from the target before it by the whole turns of a wrapped angle.
                let turns = samples.input(sample).iter().zip(samples.target(sample - 1));
                state.iter_mut().zip(turns).for_each(|(z, (input, target))| *z += input - target);
            }
        }
        self.begun += 1;
        running > 0
    }

    /// For each span that runs at `step`, its sample and the place of that sample's residuals.
    fn places(&self, step: usize) -> impl Iterator<Item = (usize, usize)> + '_ {
        let running = self.spans.iter().take_while(move |(span, _)| span.len() > step);
        running.map(move |(span, place)| (span.start + step, place + step * self.samples.width))
    }
}

impl Steps<'_> {
    fn stages<'s>(
        &'s self,
        network: &'s dyn Stage,
    ) -> impl DoubleEndedIterator<Item = (&'s dyn Stage, bool)> {
        self.links.iter().map(move |link| match *link {
            Link::Network => (network, true),
            Link::Exact(stage) => (stage as &dyn Stage, false),
        })
    }
}

impl Problem for Steps<'_> {
    fn width(&self) -> usize {
        self.samples.width
    }

    fn residuals(&self, theta: &[f64], spans: &[Span], residuals: &mut [f64]) {
        let network = (self.network)(theta);
        for mut convoy in Convoy::all(self.samples, spans, 16 * LANES) {
            while convoy.begin_step() {
                self.stages(&*network).for_each(|(stage, _)| stage.apply(&mut convoy.states, &convoy.family));
                let images = convoy.states.chunks_exact(self.width());
                for ((sample, place), image) in convoy.places(convoy.begun - 1).zip(images) {
                    let errors = image.iter().zip(self.samples.target(sample));
                    residuals[place..].iter_mut().zip(errors).for_each(|(r, (z, target))| *r = z - target);
                }
            }
        }
    }

    /// Forward accumulation: each stage takes the sensitivity S = ∂state/∂θ to (∂image/∂state) S + ∂image/∂θ.
    fn jacobian(&self, theta: &[f64], spans: &[Span], row: &mut dyn FnMut(usize, &[f64])) {
        let (network, width, weights) = ((self.network)(theta), self.width(), theta.len());
        let mut by_state = vec![0.0; LANES * width * width];
        let (mut sensitivity, mut next) = (Vec::new(), Vec::new());
        for mut convoy in Convoy::all(self.samples, spans, LANES) {
            let mut started = false;
            while convoy.begin_step() {
                let rows = convoy.states.len();
                for (stage, learned) in self.stages(&*network) {
                    if learned || started {
                        next.resize(rows * weights, 0.0);
                        if !learned {
                            next.fill(0.0);
                        }
                        stage.linearise(
                            &convoy.states,
                            &convoy.family,
                            &mut by_state[..rows * width],
                            &mut next,
                        );
                        if started {
                            chain(&by_state, &sensitivity, &mut next, width, weights);
                        }
                        std::mem::swap(&mut sensitivity, &mut next);
                        started = true;
                    }
                    stage.apply(&mut convoy.states, &convoy.family);
                }
                let indices = convoy.places(convoy.begun - 1).flat_map(|(_, place)| place..place + width);
                indices
                    .zip(sensitivity.chunks_exact(weights))
                    .for_each(|(index, gradient)| row(index, gradient));
            }
        }
    }

    /// Reverse accumulation through the saved input of every stage.
    fn pullback(&self, theta: &[f64], spans: &[Span], cotangent: &[f64]) -> Vec<f64> {
        let (network, width) = ((self.network)(theta), self.width());
        let mut gradient = vec![0.0; theta.len()];
        for mut convoy in Convoy::all(self.samples, spans, 16 * LANES) {
            let mut saved = Vec::new();
            let stages = convoy.spans[0].0.len() * self.links.len();
            while convoy.begin_step() {
                for (stage, _) in self.stages(&*network) {
                    saved.push((convoy.states.clone(), convoy.family.clone()));
                    if saved.len() < stages {
                        stage.apply(&mut convoy.states, &convoy.family);
                    }
                }
            }
            let mut carried = Vec::new();
            for (step, inputs) in saved.chunks(self.links.len()).enumerate().rev() {
                carried.resize(inputs[0].0.len(), 0.0);
                for ((_, place), carried) in convoy.places(step).zip(carried.chunks_exact_mut(width)) {
                    add_scaled(carried, 1.0, &cotangent[place..]);
                }
                for ((stage, _), (states, family)) in self.stages(&*network).rev().zip(inputs.iter().rev()) {
                    stage.pullback(states, family, &mut carried, &mut gradient);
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
