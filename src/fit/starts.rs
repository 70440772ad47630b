//! Where a fit starts from.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::candidate::{Bench, Candidate};
use super::chart::{Axis, Chart, Draw};
use super::syllabus::Syllabus;

/// Given weights are taken as trained if they score this much better than with every learned potential at 0.
const TRAINED: f64 = 0.5;
/// While no start scores below `POOR`, new ones take turns to draw their neurons this much sharper.
const SHARPNESS: [f64; 4] = [1.0, 2.5, 1.6, 2.5];
const POOR: f64 = 1e-10;

/// The source of starts: the given weights if they are trained, then new ones at the data's scale.
pub struct Starts<'a> {
    chart: &'a Chart,
    given: Option<(&'a Chart, &'a [f64])>,

    rng: Xoshiro256PlusPlus,
    pub count: usize,
}

impl<'a> Starts<'a> {
    /// `given` passes through the user's weights `theta`, at `x`.
    pub fn new(chart: &'a Chart, given: &'a Chart, x: &'a [f64], theta: &[f64]) -> Self {
        let mix =
            |seed: u64, weight: &f64| Xoshiro256PlusPlus::seed_from_u64(seed ^ weight.to_bits()).random();
        let rng = Xoshiro256PlusPlus::seed_from_u64(theta.iter().fold(0, mix));
        Self { chart, given: Some((given, x)), rng, count: 0 }
    }

    fn draw(&mut self, bench: &Bench<'_>, best: f64) -> Candidate<'a> {
        let sharpness = if best > POOR { SHARPNESS[self.count % SHARPNESS.len()] } else { 1.0 };
        let rng = &mut self.rng;
        let mut uniform = || rng.random_range(-1.0..1.0);
        let draw = |axis: &Axis| match axis.draw {
            Draw::Normal(deviation) => deviation * (uniform() + uniform() + uniform()),
            Draw::Neuron(deviation) => sharpness * deviation * (uniform() + uniform() + uniform()),
            Draw::Uniform(reach) => reach * uniform(),
            Draw::Given => 0.0,
        };
        let x = self.chart.axes.iter().map(draw).collect();
        let task = bench.task;
        let middle: Vec<f64> = task.frame.components.iter().map(|component| component.mean).collect();
        let sample = task.split.training[self.rng.random_range(0..task.split.training.len())];
        let centre = if self.count % 3 < 2 { &middle } else { task.samples.input(sample) };
        Candidate::new(bench, self.chart, x, Syllabus::new(task, Some(centre)))
    }

    /// The given weights, unless they have learned nothing.
    fn given(&mut self, bench: &Bench<'_>) -> Option<Candidate<'a>> {
        let (chart, x) = self.given.take()?;
        let given = Candidate::new(bench, chart, x.to_vec(), Syllabus::new(bench.task, None));
        let (untrained, _) = bench.judge(self.chart, &vec![0.0; x.len()], given.syllabus.size);
        (!self.learns() || given.best.score < TRAINED * untrained.score).then_some(given)
    }

    fn learns(&self) -> bool {
        self.chart.axes.iter().any(|axis| axis.draw != Draw::Given)
    }

    /// The next start, after those so far have reached the score `best`.
    pub fn next(&mut self, bench: &Bench<'_>, best: f64) -> Option<Candidate<'a>> {
        // Constants alone have nothing to draw, but growing outward may still lead them elsewhere.
        let next = self
            .given(bench)
            .or_else(|| (self.learns() || self.count < 4).then(|| self.draw(bench, best)))?;
        self.count += 1;
        Some(next)
    }
}
