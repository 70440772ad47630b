//! Where the data lie and how far they spread.
//!
//! A change of scale keeps a map symplectic only if it multiplies every product qᵢpᵢ alike. So each plane gets
//! an aspect ratio of its own, and planes of like amplitude share one amplitude, their *level*.

use crate::Dataset;
use crate::numerics::circle;
use crate::numerics::statistics::Summary;

/// A unit of the frame is this many standard deviations.
pub const REACH: f64 = 2.0;
/// A plane this much smaller than a level's largest opens a new level.
const LEVEL_GAP: f64 = 8.0;
/// The states that the frame keeps.
const SAMPLES: usize = 128;

#[derive(Clone, Debug)]
pub struct Frame {
    /// Of each component, over inputs and targets. An angle has those of the circle.
    pub components: Vec<Summary>,
    /// Of each of the family's parameters.
    pub family: Vec<Summary>,
    /// The unit of each component. The product of a plane's two is the square of its level.
    pub units: Vec<f64>,
    /// The level of each plane.
    pub amplitudes: Vec<f64>,
    /// The levels of the planes that move, one for each, the largest first. It is never empty.
    pub levels: Vec<f64>,
    pub angles: Vec<usize>,
    /// Some of the inputs, each with its parameters.
    pub samples: Vec<(Vec<f64>, Vec<f64>)>,
}

impl Frame {
    /// Measures the `chosen` samples, without their bad values. `epsilon` is the network's precision.
    pub fn new(data: &Dataset, chosen: &[usize], angles: &[usize], epsilon: f64) -> Self {
        let component = |c: usize| {
            let values = Vec::from_iter(chosen.iter().flat_map(|&i| [data.input(i)[c], data.target(i)[c]]));
            if !angles.contains(&c) {
                return Summary::robust(&values, epsilon);
            }
            let Summary { mean, spread } = Summary::robust(&circle::gathered(&values), epsilon);
            // The spread of the points (cos, sin), if the angles are normal about their mean.
            Summary { mean, spread: (-(-spread * spread).exp_m1()).sqrt() }
        };
        let parameter = |k: usize| {
            Summary::robust(&Vec::from_iter(chosen.iter().map(|&i| data.parameters(i)[k])), epsilon)
        };
        let n = data.planes();
        let components: Vec<_> = (0..2 * n).map(component).collect();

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
        let (units, family) = (units.collect(), (0..data.parameter_count()).map(parameter).collect());
        let some = chosen.iter().step_by(chosen.len().div_ceil(SAMPLES).max(1));
        let samples = some.map(|&i| (data.input(i).to_vec(), data.parameters(i).to_vec())).collect();
        Self { components, family, units, amplitudes, levels, angles: angles.to_vec(), samples }
    }

    /// The levels that neurons or ridges serve in turn. The kth largest plane gets a share of k to this `power`.
    pub fn turns(&self, power: i32) -> impl Iterator<Item = f64> + '_ {
        let mut served = vec![0.0; self.levels.len()];
        std::iter::repeat_with(move || {
            let load = |k: usize| served[k] / ((k + 1) as f64).powi(power);
            let next = (0..served.len())
                .rev()
                .min_by(|&a, &b| load(a).total_cmp(&load(b)))
                .expect("there is a level");
            served[next] += 1.0;
            self.levels[next]
        })
    }

    /// The size of the weight by which a neuron of this level reads a component.
    ///
    /// The neuron's term of the potential is of size level². With this weight neither its argument exceeds 1,
    /// nor its kick the amplitude of the component's plane.
    pub fn gain(&self, component: usize, level: f64) -> f64 {
        let amplitude = self.amplitudes[component % self.amplitudes.len()];
        (amplitude / level).powi(2).min(1.0) / self.units[component]
    }

    /// The size of a component about 0.
    pub fn size(&self, component: usize) -> f64 {
        self.units[component] + self.components[component].mean.abs()
    }

    /// The size of the family's parameter `k` about its mean. It is never 0.
    pub fn parameter_unit(&self, k: usize) -> f64 {
        let Summary { mean, spread } = self.family[k];
        [REACH * spread, mean.abs()].into_iter().find(|&size| size > 0.0).unwrap_or(1.0)
    }
}
