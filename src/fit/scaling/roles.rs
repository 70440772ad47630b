//! Builds the chart θ(x) from each tensor's role, so that units and offsets of the data do not matter.
//!
//! A potential has the units of qᵢpᵢ over its block's factor. A weight that reads an input has the inverse of
//! that input's size, and the bias beside it takes up the input's mean.

use std::collections::BTreeMap;

use symplecto_runtime::Kind;
use symplecto_runtime::layout::{Layout, Placed, Role};

use super::chart::{Axis, Chart, Draw, Term};
use super::closed::ClosedForms;
use super::features::{Feature, reads_positions};
use super::frame::Frame;
use crate::model::BlockUse;

/// The size of the weights that a new potential is proportional to.
const SMALL: f64 = 0.01;
/// The size of a new neuron's or ridge's argument. Smooth starts extrapolate best, and sharpen as they need.
const ARGUMENT: f64 = 0.5;

struct Builder<'a> {
    frame: &'a Frame,
    frozen: &'a [bool],
    chart: Chart,
    /// The levels of the neurons and of the ridges to come. Neurons serve all planes alike. A ridge of the kth largest
    /// plane can read k planes, where it has many more terms to learn, so that plane gets a share of k².
    turns: [Box<dyn Iterator<Item = f64> + 'a>; 2],
}

/// A potential, in the block that first uses it.
#[derive(Clone)]
struct Setting {
    kind: Kind,
    /// What its units of qᵢpᵢ are divided by.
    factor: f64,
    /// A ridge's input.
    ridge: Option<Feature>,
    /// The inputs that `of` gives the term at hand.
    features: Option<Vec<Feature>>,
}

/// The tensors of each copy of each field, by its first weight.
pub fn fields<'a>(layout: &Layout<'a>) -> BTreeMap<usize, Vec<Placed<'a>>> {
    let tensors: Vec<Placed> = layout.tensors().collect();
    let copies = tensors.chunk_by(|a, b| std::ptr::eq(a.field, b.field) && a.copy == b.copy);
    copies.map(|field| (field[0].offset, field.to_vec())).collect()
}

/// The chart for new starts. `uses` have the sizes of their factors on the data. Frozen weights keep their values in `given`.
pub fn chart(layout: &Layout, uses: &[BlockUse], frame: &Frame, given: &[f64], frozen: &[bool]) -> Chart {
    let mut fields = fields(layout);
    let chart = Chart { base: given.to_vec(), axes: Vec::new(), terms: Vec::new() };
    let mut builder =
        Builder { frame, frozen, chart, turns: [0, 2].map(|power| Box::new(frame.turns(power)) as _) };
    let closed = ClosedForms::of(layout, frame.amplitudes.len(), given);
    for block in uses {
        let mut read: Vec<Vec<Placed>> =
            block.fields.iter().filter_map(|first| fields.remove(first)).collect();
        read.sort_by_key(|field| field[0].role != Role::Direction);
        let factor = if block.factor.is_normal() { block.factor } else { 1.0 };
        let mut setting = Setting {
            kind: block.kind,
            factor: factor * lever(frame, block.kind),
            ridge: None,
            features: None,
        };
        for field in &read {
            let measured =
                closed.as_ref().and_then(|closed| closed.measure(field[0].field, block.kind, frame));
            let Some((features, steepness)) = measured else {
                builder.field(field, &mut setting);
                continue;
            };
            let (factor, features) = (setting.factor * steepness, Some(features));
            builder.field(field, &mut Setting { factor, features, ..setting.clone() });
        }
    }
    // What is left are the declared constants, which belong to no block.
    fields.values().for_each(|constants| builder.constants(constants));
    builder.chart
}

/// A scaling moves a component by its own size times the gradient, where a shear moves it by the gradient.
fn lever(frame: &Frame, kind: Kind) -> f64 {
    let n = frame.amplitudes.len();
    let moved = match kind {
        Kind::QScale => 0..n,
        Kind::PScale => n..2 * n,
        _ => return 1.0,
    };
    moved.map(|c| frame.size(c)).fold(0.0, f64::max)
}

impl Builder<'_> {
    fn axis(&mut self, weight: usize, scale: f64, draw: Draw) {
        self.axis_about(0.0, weight, scale, draw);
    }

    fn axis_about(&mut self, origin: f64, weight: usize, scale: f64, draw: Draw) {
        if !self.frozen[weight] {
            self.chart.axes.push(Axis { weight, origin, scale, draw });
        }
    }

    /// Sets a weight that would only repeat what others do.
    fn fix(&mut self, weight: usize, value: f64) {
        if !self.frozen[weight] {
            self.chart.base[weight] = value;
        }
    }

    /// Adds `factor` × θ[`weight`] × `centre` to θ[`bias`].
    fn follow(&mut self, bias: usize, factor: f64, weight: usize, centre: &[(f64, Option<usize>)]) {
        for &(mean, times) in centre.iter().filter(|(mean, _)| *mean != 0.0 && !self.frozen[bias]) {
            self.chart.terms.push(Term { bias, factor: factor * mean, weight, times });
        }
    }

    fn next_level(&mut self, setting: &Setting) -> f64 {
        let turns = &mut self.turns[usize::from(setting.kind == Kind::Ridge)];
        setting.ridge.as_ref().map_or_else(|| turns.next().expect("they never end"), |ridge| ridge.amplitude)
    }

    fn inputs(&self, setting: &Setting, dense: bool) -> Vec<Feature> {
        let own = || Feature::of_block(self.frame, setting.kind, dense);
        setting.features.clone().or_else(|| Some(vec![setting.ridge.clone()?])).unwrap_or_else(own)
    }

    /// Whether `quad` and `poly` read input `i`.
    fn reads(&self, setting: &Setting, i: usize) -> bool {
        setting.features.is_some() || !reads_positions(setting.kind) || !self.frame.angles.contains(&i)
    }

    fn field(&mut self, tensors: &[Placed], setting: &mut Setting) {
        match tensors[0].role {
            Role::Input => self.mlp(tensors, setting),
            Role::Quadratic => self.quad(tensors, setting),
            Role::Combination => self.poly(tensors, setting),
            Role::Direction => setting.ridge = Some(self.direction(tensors[0].offset, setting)),
            Role::Centre => self.ellipses(tensors[0].offset, tensors[1].offset),
            Role::Mixing => self.mixing(tensors[0].offset, tensors[1].offset, setting),
            Role::Rate | Role::Constant(_) => self.constants(tensors),
            Role::Hidden
            | Role::Bias
            | Role::Output
            | Role::Linear
            | Role::GivenQuadratic
            | Role::GivenLinear
            | Role::Offset
            | Role::Coefficients
            | Role::GivenCoefficients
            | Role::LogAspect => unreachable!("no field begins with such a tensor"),
        }
    }

    fn constants(&mut self, tensors: &[Placed]) {
        tensors.iter().for_each(|constant| self.axis(constant.offset, 1.0, Draw::Given));
    }

    /// Its potential is that of a kick, whose gradient d turns into a pure number. a is a momentum, and b reads one.
    fn mixing(&mut self, first: usize, offset: usize, setting: &Setting) {
        let (frame, n) = (self.frame, self.frame.amplitudes.len());
        let draw = Draw::Normal((n as f64).sqrt().recip());
        for i in 0..n {
            let unit = frame.units[n + i];
            for (row, scale) in [unit, frame.size(n + i).recip(), unit.recip()].into_iter().enumerate() {
                self.axis(first + row * n + i, scale, draw);
            }
        }
        self.axis(offset, setting.factor.recip(), Draw::Amplitude(SMALL));
    }

    fn direction(&mut self, first: usize, setting: &Setting) -> Feature {
        let (frame, level) = (self.frame, self.next_level(setting));
        let draw = Draw::Normal(ARGUMENT / (frame.units.len() as f64).sqrt());
        for c in (0..frame.units.len()).filter(|c| !frame.angles.contains(c)) {
            self.axis(first + c, frame.gain(c, level), draw);
        }
        Feature::of_ridge(frame, first, level)
    }

    fn ellipses(&mut self, centre: usize, log_aspect: usize) {
        let frame = self.frame;
        for (c, component) in frame.components.iter().enumerate() {
            self.axis_about(component.mean, centre + c, frame.units[c], Draw::Normal(0.0));
        }
        for (i, amplitude) in frame.amplitudes.iter().enumerate() {
            self.axis_about((frame.units[i] / amplitude).ln(), log_aspect + i, 1.0, Draw::Normal(0.0));
        }
    }

    fn mlp(&mut self, tensors: &[Placed], setting: &Setting) {
        let mut inputs = self.inputs(setting, true);
        inputs.extend(Feature::given(self.frame, tensors[0].field.given));
        let mut below: Vec<f64> = Vec::new();
        for layer in tensors.chunks(2) {
            let (weights, &[outputs, columns]) = (&layer[0], layer[0].shape) else {
                unreachable!("a matrix")
            };
            let Some(bias) = layer.get(1) else {
                for (weight, level) in weights.range().zip(&below) {
                    self.axis(weight, level * level / setting.factor, Draw::Amplitude(SMALL));
                }
                return;
            };
            let levels: Vec<f64> = (0..outputs).map(|_| self.next_level(setting)).collect();
            let draw = Draw::Normal(ARGUMENT / (columns as f64).sqrt());
            for (neuron, &level) in levels.iter().enumerate() {
                self.axis(bias.offset + neuron, 1.0, Draw::Uniform(1.0));
                let weight = |column: usize| weights.index(neuron * columns + column);
                for (column, lower) in below.iter().enumerate() {
                    self.axis(weight(column), (lower / level).powi(2).min(1.0), draw);
                }
                for (column, input) in inputs.iter().enumerate() {
                    self.axis(weight(column), input.gain(self.frame, level), draw);
                    self.follow(bias.offset + neuron, -1.0, weight(column), &input.centre);
                }
            }
            // Later layers read the neurons below, which have no offset.
            inputs.clear();
            below = levels;
        }
    }

    fn poly(&mut self, tensors: &[Placed], setting: &Setting) {
        let [combination, offset, coefficients, ..] = tensors else { unreachable!("a poly has these") };
        let (inputs, level) = (self.inputs(setting, false), self.next_level(setting));
        // Polynomials of one degree are closed under shifts and stretches of their argument.
        self.fix(offset.offset, 0.0);
        for (i, input) in inputs.iter().enumerate() {
            let (weight, gain) = (combination.offset + i, input.gain(self.frame, level));
            match inputs.len() {
                _ if !self.reads(setting, i) => continue,
                1 => self.fix(weight, gain),
                n => self.axis(weight, gain, Draw::Normal(ARGUMENT / (n as f64).sqrt())),
            }
            self.follow(offset.offset, -1.0, weight, &input.centre);
        }
        let given = Feature::given(self.frame, combination.field.given);
        for (k, weight) in coefficients.range().enumerate() {
            let scale = level * level / setting.factor / (k + 1) as f64;
            self.axis(weight, scale, Draw::Amplitude(SMALL));
            for (e, mu) in given.iter().enumerate() {
                let slope = tensors[3].offset + e * coefficients.count() + k;
                self.axis(slope, scale * mu.gain(self.frame, level), Draw::Normal(0.0));
                self.follow(weight, -1.0, slope, &mu.centre);
            }
        }
    }

    /// The gradient is (S + Σ (μ − μ₀) S′)(x − x₀) + c + Σ (μ − μ₀) c′ in the solver's coordinates.
    fn quad(&mut self, tensors: &[Placed], setting: &Setting) {
        let inputs = self.inputs(setting, false);
        let (n, frame) = (inputs.len(), self.frame);
        let read: Vec<usize> = (0..n).filter(|&i| self.reads(setting, i)).collect();
        let given = Feature::given(frame, tensors[0].field.given);
        let slopes = |e: usize| (tensors[2].offset + e * n * n, tensors[3].offset + e * n);
        let size = |i: usize, level: f64| level * inputs[i].gain(frame, level);

        // The slopes come first, since the plain term reads them.
        for term in (0..given.len()).map(Some).chain([None]) {
            let (matrix, linear) = term.map_or((tensors[0].offset, tensors[1].offset), slopes);
            let gain = term.map_or(1.0, |e| given[e].gain(frame, 1.0)) / setting.factor;
            let absorbed = if term.is_none() { &given[..] } else { &[] };
            for (&i, &j) in read.iter().flat_map(|i| read.iter().map(move |j| (i, j))).filter(|(i, j)| i <= j)
            {
                let (upper, level) = (matrix + i * n + j, inputs[i].amplitude.min(inputs[j].amplitude));
                self.axis(upper, gain * size(i, level) * size(j, level), Draw::Normal(0.0));
                for (e, mu) in absorbed.iter().enumerate() {
                    self.follow(upper, -1.0, slopes(e).0 + i * n + j, &mu.centre);
                }
                if i < j {
                    self.fix(matrix + j * n + i, 0.0);
                    self.follow(matrix + j * n + i, 1.0, upper, &[(1.0, None)]);
                }
            }
            for &i in &read {
                let level = inputs[i].amplitude;
                self.axis(linear + i, gain * level * size(i, level), Draw::Normal(0.0));
                read.iter()
                    .for_each(|&j| self.follow(linear + i, -1.0, matrix + i * n + j, &inputs[j].centre));
                for (e, mu) in absorbed.iter().enumerate() {
                    self.follow(linear + i, -1.0, slopes(e).1 + i, &mu.centre);
                    for &j in &read {
                        self.follow(linear + i, -mu.centre[0].0, slopes(e).0 + i * n + j, &inputs[j].centre);
                    }
                }
            }
        }
    }
}
