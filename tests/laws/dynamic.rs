//! A network made at run time, behind the laws' interface.

use symplecto::Dataset;
use symplecto::layout::Layout;
use symplecto::model::{AsModel, Model};
use symplecto::prelude::*;

use crate::subject::{Point, Subject, parameter, widen};
use crate::support::without_allocating;

pub struct Interpreted<T>(pub DynNetwork<T>);

fn narrow<T: Real>(numbers: &[f64]) -> Vec<T> {
    numbers.iter().map(|&x| T::of(x)).collect()
}

impl<T: Real> Interpreted<T> {
    pub fn new(definition: &str, planes: usize) -> Self {
        Self(DynNetwork::new(definition, planes, 0).unwrap())
    }

    fn parameters(&self, i: usize) -> Vec<T> {
        (0..self.0.parameters().len()).map(|k| T::of(parameter(i, k))).collect()
    }

    fn pairs(&self, inputs: &[Point], targets: &[Point]) -> Dataset<T> {
        let parameters = (0..inputs.len()).flat_map(|i| self.parameters(i)).collect();
        Dataset::from_pairs(self.planes(), narrow(&inputs.concat()), narrow(&targets.concat()), parameters)
            .unwrap()
    }

    fn model(&self) -> Box<dyn Model + '_> {
        AsModel::<T, 0, 0>::model(&self.0)
    }
}

impl<T: Real> Subject for Interpreted<T> {
    fn planes(&self) -> usize {
        self.0.planes()
    }
    fn epsilon(&self) -> f64 {
        T::EPSILON
    }
    fn layout(&self) -> Layout<'_> {
        self.0.layout()
    }
    fn set_weights(&mut self, weights: &[f64]) {
        self.0.params_mut().copy_from_slice(&narrow(weights));
    }
    fn map(&self, z: &[f64], undo: bool) -> Point {
        if undo { widen(self.0.at(&self.parameters(0)).inverse(&narrow(z))) } else { self.map_sample(z, 0) }
    }
    fn map_sample(&self, z: &[f64], i: usize) -> Point {
        let (parameters, mut again) = (self.parameters(i), narrow(z));
        let image = self.0.at(&parameters).forward(&again);
        // The thread has its scratch by now.
        without_allocating(|| self.0.at(&parameters).forward_all(&mut again));
        widen(image)
    }
    fn batch(&self, points: &[Point], steps: usize, undo: bool) -> Vec<Point> {
        let (parameters, mut states) = (self.parameters(0), narrow(&points.concat()));
        let map = self.0.at(&parameters);
        if undo {
            map.rewind(&mut states, steps)
        } else {
            map.advance(&mut states, steps)
        }
        widen(states).chunks(2 * self.planes()).map(Vec::from).collect()
    }
    fn jacobian(&self, z: &[f64]) -> Vec<Point> {
        let rows = self.0.at(&self.parameters(0)).jacobian(&narrow(z));
        (0..z.len()).map(|j| widen(rows[j..].iter().step_by(z.len()).copied())).collect()
    }
    fn tangent(&self, z: &[f64], v: &[f64]) -> (Point, Point) {
        let (z, v) = self.0.at(&self.parameters(0)).tangent(&narrow(z), &narrow(v));
        (widen(z), widen(v))
    }
    fn pullback(&self, z: &[f64], w: &[f64]) -> (Point, Vec<f64>) {
        // A start of 1 shows that the pullback adds.
        let mut gradient = self.0.zeroed();
        gradient.params_mut().fill(T::one());
        let w = self.0.at(&self.parameters(0)).pullback(&narrow(z), &narrow(w), &mut gradient);
        (widen(w), widen(gradient.params().iter().map(|&g| g - T::one())))
    }
    fn rows(&self, points: &[Point]) -> Vec<Vec<(Point, Vec<f64>)>> {
        let (model, states, width) = (self.model(), points.concat(), 2 * self.planes());
        let (weights, parameters) = (model.weights(), widen(self.parameters(0)).repeat(points.len()));
        let [mut by_state, mut by_weight] = [width, weights.len()].map(|len| vec![0.0; states.len() * len]);
        model.with_weights(&weights).linearise(&states, &parameters, &mut by_state, &mut by_weight);
        let rows = by_state
            .chunks(width)
            .zip(by_weight.chunks(weights.len()))
            .map(|(a, b)| (a.to_vec(), b.to_vec()));
        Vec::from_iter(rows).chunks(width).map(Vec::from).collect()
    }
    fn loss(&self, inputs: &[Point], targets: &[Point]) -> f64 {
        self.0.loss(&self.pairs(inputs, targets))
    }
    fn loss_gradient(&self, inputs: &[Point], targets: &[Point]) -> (f64, Vec<f64>) {
        let (loss, gradient) = self.0.loss_gradient(&self.pairs(inputs, targets));
        (loss, widen(gradient.params().iter().copied()))
    }
}
