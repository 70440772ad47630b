//! Counts operations. Every choice that weighs effort uses these counts and not a clock, so that it is the
//! same on every machine. The unit is about a second of one core with 512-bit vectors.

use symplecto_runtime::layout::{Layout, Role};

use super::{Batch, LANES};
use crate::fit::scaling::fields;
use crate::fit::solve::Iteration;
use crate::model::BlockUse;

/// A multiply-add in a matrix product.
const PRODUCT: f64 = 1.9e-11;
/// An entry of the Jacobian.
const ENTRY: f64 = 1.3e-9;
/// One that is read back from memory.
const STORED: f64 = 3e-10;
/// In the image of one sample: a weight, a neuron, and a component on its way through the solver.
const WEIGHT: f64 = 4e-11;
const NEURON: f64 = 8e-10;
const COMPONENT: f64 = 6e-9;
/// The most numbers in a Jacobian: 320 MB.
const JACOBIAN: usize = 40_000_000;
/// The most numbers in the rows that one thread works on, which span the frozen weights too.
pub const SENSITIVITIES: usize = 2_000_000;
/// The most that one Gram matrix may cost.
const DEAREST_GRAM: f64 = 1.5;

#[derive(Clone, Copy)]
pub struct Cost {
    /// The coordinates that are trained.
    pub unknowns: usize,
    /// Uses of weights for one sample.
    pub uses: usize,
    /// Neurons and blocks that one sample passes.
    pub neurons: usize,
    /// Residuals of one sample.
    pub width: usize,
    /// Whether the fit forms Gram matrices.
    pub has_curvature: bool,
    /// See [`Objective::pulls_back`](crate::fit::solve::Objective::pulls_back).
    pub pulls_back: bool,
}

impl Cost {
    pub fn new(layout: &Layout, blocks: &[BlockUse], unknowns: usize, samples: usize, width: usize) -> Self {
        let (mut cost, fields) = (
            Self {
                unknowns,
                uses: 0,
                neurons: 2 * blocks.len(),
                width,
                has_curvature: true,
                pulls_back: false,
            },
            fields(layout),
        );
        let read = blocks.iter().flat_map(|block| &block.fields).filter_map(|first| fields.get(first));
        for tensor in read.flatten() {
            cost.uses += tensor.count();
            cost.neurons += if tensor.role == Role::Bias { tensor.count() } else { 0 };
        }
        let weights: usize = layout.tensors().map(|tensor| tensor.count()).sum();
        Self { has_curvature: width * weights <= SENSITIVITIES && cost.affords_curvature(samples), ..cost }
    }

    /// The same for residuals that are those of an f64 network alone, whose pullback is then exact and of known cost.
    pub fn of_network_alone(self) -> Self {
        Self {
            pulls_back: 3.0 * self.images(128) < STORED * (128 * self.width * self.unknowns) as f64,
            ..self
        }
    }

    /// That of a network which is this many times as large.
    #[cfg(feature = "dynamic")]
    pub fn times(&self, factor: f64) -> Self {
        let [unknowns, uses, neurons] =
            [self.unknowns, self.uses, self.neurons].map(|count| (count as f64 * factor) as usize);
        Self { unknowns, uses, neurons, ..*self }
    }

    fn gram(&self, samples: usize) -> f64 {
        let (rows, columns) = ((samples * self.width) as f64, self.unknowns as f64);
        PRODUCT * rows * columns * rows.min(columns) / 2.0
    }

    /// An iteration on `batch`, whose first `sampled` samples gave the curvature.
    pub fn of(&self, iteration: &Iteration, batch: &Batch, sampled: usize) -> f64 {
        let gradients = 3.0 * iteration.evaluations as f64 * self.images(batch.samples());
        if !self.has_curvature {
            return gradients;
        }
        let chained = sampled + batch.samples() - batch.spans.len();
        let size = (sampled * self.width).min(self.unknowns) as f64;
        let (factorisation, solves) =
            (PRODUCT * size.powi(3) / 3.0, STORED * iteration.evaluations as f64 * size * size);
        let jacobian = ENTRY * (chained * self.width * self.uses) as f64;
        // The evidence takes about one more factorisation in four iterations.
        let algebra = self.gram(sampled) + (iteration.factorisations as f64 + 0.25) * factorisation;
        gradients + solves + jacobian + algebra * if iteration.refined { 3.0 } else { 1.0 }
    }

    /// An iteration on windows with unknown first states. Each evaluation follows them twice, and few windows leave lanes empty.
    pub fn of_windows(&self, iteration: &Iteration, windows: &Batch) -> f64 {
        let (rows, idle) = (windows.samples(), (LANES as f64 / windows.spans.len() as f64).max(1.0));
        let following = 2.0 * idle * iteration.evaluations as f64 * self.images(rows);
        following + self.of(&Iteration { evaluations: 0, ..iteration.clone() }, windows, rows)
    }

    pub fn images(&self, samples: usize) -> f64 {
        let sample = WEIGHT * self.uses as f64 + NEURON * self.neurons as f64 + COMPONENT * self.width as f64;
        samples as f64 * sample + 5e-6
    }

    /// A typical iteration on this many pairs.
    pub fn typical(&self, samples: usize) -> f64 {
        if !self.has_curvature {
            return 40.0 * self.images(samples);
        }
        self.gram(samples) + ENTRY * (samples * self.width * self.uses) as f64 + 12.0 * self.images(samples)
    }

    /// Enough samples for `ratio` residuals to each unknown.
    pub fn samples_for(&self, ratio: usize) -> usize {
        (ratio * self.unknowns).div_ceil(self.width)
    }

    /// The most samples whose Jacobian is held.
    pub fn room(&self) -> usize {
        if self.has_curvature { JACOBIAN / (self.unknowns.max(1) * self.width) } else { usize::MAX }
    }

    /// Whether Levenberg–Marquardt can afford the curvature of `samples` samples, or of a fair part of them.
    pub fn affords_curvature(&self, samples: usize) -> bool {
        let needed = samples.min(self.samples_for(6));
        self.has_curvature && needed <= self.room() && self.gram(needed) <= DEAREST_GRAM
    }
}
