//! Where the data lie and how far they spread.
//!
//! A change of scale keeps a map symplectic only if it multiplies every product qᵢpᵢ alike. So each plane gets
//! an aspect ratio of its own, and planes of like amplitude share one amplitude, their *level*.

use std::f64::consts::{PI, TAU};

use super::samples::Samples;

/// A unit of the frame is this many standard deviations.
const REACH: f64 = 2.0;
/// A plane this much smaller than a level's largest opens a new level.
const LEVEL_GAP: f64 = 8.0;

/// A mean and a standard deviation.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    pub mean: f64,
    pub spread: f64,
}

impl Moments {
    /// A spread within `rounding` of the mean's size counts as none.
    pub fn of(values: impl Iterator<Item = f64> + Clone, rounding: f64) -> Self {
        let (count, first) = (values.clone().count() as f64, values.clone().next().unwrap_or(0.0));
        let mean = first + values.clone().map(|x| x - first).sum::<f64>() / count;
        let spread = (values.map(|x| (x - mean).powi(2)).sum::<f64>() / count).sqrt();
        Self { mean, spread: if spread > rounding * mean.abs() { spread } else { 0.0 } }
    }

    /// The size of a family's parameter about its mean. It is never 0.
    pub fn unit(&self) -> f64 {
        [REACH * self.spread, self.mean.abs()].into_iter().find(|&size| size > 0.0).unwrap_or(1.0)
    }
}

#[derive(Clone, Debug)]
pub struct Frame {
    /// Of each component, over inputs and targets. An angle has those of the circle.
    pub components: Vec<Moments>,
    /// Of each of the family's parameters.
    pub family: Vec<Moments>,
    /// The unit of each component. The product of a plane's two is the square of its level.
    pub units: Vec<f64>,
    /// The level of each plane.
    pub amplitudes: Vec<f64>,
    /// The levels of the planes that move, one for each, the largest first. It is never empty.
    pub levels: Vec<f64>,
    pub angles: Vec<usize>,
}

impl Frame {
    /// Measures the `chosen` samples. `epsilon` is the network's precision.
    pub fn new(samples: &Samples, chosen: &[usize], epsilon: f64) -> Self {
        let moments = |c: usize| {
            let values = chosen.iter().flat_map(move |&i| [samples.input(i)[c], samples.target(i)[c]]);
            if !samples.angles.contains(&c) {
                return Moments::of(values, epsilon);
            }
            let [cos, sin] = [f64::cos, f64::sin].map(|f| Moments::of(values.clone().map(f), epsilon));
            Moments { mean: sin.mean.atan2(cos.mean), spread: cos.spread.hypot(sin.spread) }
        };
        let components: Vec<_> = (0..samples.width).map(moments).collect();
        let parameter = |k: usize| Moments::of(chosen.iter().map(move |&i| samples.family(i)[k]), epsilon);

        let n = samples.width / 2;
        let sides = |i: usize| (REACH * components[i].spread, REACH * components[n + i].spread);
        let own: Vec<f64> = (0..n).map(sides).map(|(q, p)| q.sqrt() * p.sqrt()).collect();
        let mut levels: Vec<f64> = own.iter().copied().filter(|&amplitude| amplitude > 0.0).collect();
        levels.sort_by(|a, b| b.total_cmp(a));
        for i in 1..levels.len() {
            if levels[i] * LEVEL_GAP > levels[i - 1] {
                levels[i] = levels[i - 1];
            }
        }
        if levels.is_empty() {
            let widest = components.iter().map(|c| REACH * c.spread).fold(0.0, f64::max);
            levels.push(if widest > 0.0 { widest } else { 1.0 });
        }
        let level = |&own: &f64| levels.iter().copied().rfind(|&level| own > 0.0 && level >= own);
        let amplitudes: Vec<f64> = own.iter().map(|own| level(own).unwrap_or(levels[0])).collect();

        let aspect = |i: usize| match sides(i) {
            (0.0, 0.0) => None,
            (q, 0.0) => Some(q / amplitudes[i]),
            (0.0, p) => Some(amplitudes[i] / p),
            (q, p) => Some(q.sqrt() / p.sqrt()),
        };
        let aspects: Vec<f64> =
            (0..n).map(|i| aspect(i).or_else(|| (0..n).find_map(aspect)).unwrap_or(1.0)).collect();
        let units =
            (0..n).map(|i| amplitudes[i] * aspects[i]).chain((0..n).map(|i| amplitudes[i] / aspects[i]));
        let (units, family) = (units.collect(), (0..samples.parameters).map(parameter).collect());
        Self { components, family, units, amplitudes, levels, angles: samples.angles.clone() }
    }

    /// The level that the `index`th neuron or ridge serves. Each plane that moves gets an equal share.
    pub fn level(&self, index: usize) -> f64 {
        self.levels[index % self.levels.len()]
    }

    /// The size of the weight by which a neuron of this level reads a component.
    ///
    /// The neuron's term of the potential is of size level². With this weight neither its argument exceeds 1,
    /// nor its kick the amplitude of the component's plane.
    pub fn gain(&self, component: usize, level: f64) -> f64 {
        let amplitude = self.amplitudes[component % self.amplitudes.len()];
        (amplitude / level).powi(2).min(1.0) / self.units[component]
    }

    /// The squared distance between two states in the frame's units, with angles on the circle.
    pub fn distance(&self, a: &[f64], b: &[f64]) -> f64 {
        let gap = |c: usize| match a[c] - b[c] {
            gap if self.angles.contains(&c) => (gap + PI).rem_euclid(TAU) - PI,
            gap => gap,
        };
        self.units.iter().enumerate().map(|(c, unit)| (gap(c) / unit).powi(2)).sum()
    }
}
