//! Where a fit starts from.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::Tuning;
use super::candidate::{Candidate, judge};
use crate::fit::problem::Task;
use crate::fit::scaling::{Axis, Chart, Draw};

/// Given weights are taken as trained if they score this much better than with every learned potential at 0.
const TRAINED: f64 = 0.5;
const SHARPNESS: [f64; 4] = [1.0, 2.5, 1.6, 2.5];
const POOR: f64 = 1e-10;

/// The source of starts: the given weights if they are trained, then new ones at the data's scale.
pub struct Starts<'a> {
    chart: &'a Chart,
    tuning: &'a Tuning,
    given: Option<Candidate<'a>>,
    rng: Xoshiro256PlusPlus,
    pub count: usize,
    pub drawn: usize,
}

impl<'a> Starts<'a> {
    /// New starts are drawn on `chart`, by a seed that the user's weights `theta` give. `given` is at those.
    pub fn new(
        task: &Task<'_>,
        tuning: &'a Tuning,
        chart: &'a Chart,
        given: &Candidate<'a>,
        theta: &[f64],
    ) -> Self {
        let mix =
            |seed: u64, weight: &f64| Xoshiro256PlusPlus::seed_from_u64(seed ^ weight.to_bits()).random();
        let rng = Xoshiro256PlusPlus::seed_from_u64(theta.iter().fold(0, mix));
        let untrained = judge(task, tuning, &given.curriculum, chart, &vec![0.0; chart.len()]);
        let is_trained = !chart.learns() || given.best.score < TRAINED * untrained.score;
        Self { chart, tuning, given: is_trained.then(|| given.clone()), rng, count: 0, drawn: 0 }
    }

    /// Whether the next start is the given weights.
    pub fn continues(&self) -> bool {
        self.given.is_some()
    }

    fn draw(&mut self, task: &Task<'_>, best: f64) -> Candidate<'a> {
        let sharpness =
            if best > POOR && self.tuning.sharp { SHARPNESS[self.drawn / 2 % SHARPNESS.len()] } else { 1.0 };
        let mut uniform = || self.rng.random_range(-1.0..1.0);
        let draw = |axis: &Axis| match axis.draw {
            Draw::Normal(deviation) => deviation * (uniform() + uniform() + uniform()),
            Draw::Neuron(deviation) => sharpness * deviation * (uniform() + uniform() + uniform()),
            Draw::Uniform(reach) => reach * uniform(),
            Draw::Given => 0.0,
        };
        let x = self.chart.axes.iter().map(draw).collect();
        let sample = task.split.training[self.rng.random_range(0..task.split.training.len())];
        let mut centre = task.embedding.sample(task.data, sample);
        if self.drawn % 4 < 3 || !self.tuning.off_centre {
            centre.fill(0.0);
        }
        let outward = self.drawn % 2 == 1 && best > task.holds() / task.width() as f64 && self.tuning.stages > 1;
        self.drawn += 1;
        Candidate::new(task, self.tuning, self.chart, x, outward.then_some(&centre[..]))
    }

    /// The next start, after those so far have reached the score `best`.
    pub fn next(&mut self, task: &Task<'_>, best: f64) -> Option<Candidate<'a>> {
        // Constants alone have nothing to draw, but growing outward may still lead them elsewhere.
        let draws = self.chart.learns() || self.count < 4;
        let next = self.given.take().or_else(|| draws.then(|| self.draw(task, best)))?;
        self.count += 1;
        Some(next)
    }
}
