//! Any network behind one interface in f64, so that the laws are compiled once.

use std::marker::PhantomData;

use symplecto::layout::Layout;
use symplecto::prelude::*;
use symplecto_runtime::training::{jacobian_rows, rows_scratch};

use crate::support::without_allocating;

pub type Point = Vec<f64>;

pub trait Subject {
    fn planes(&self) -> usize;
    fn epsilon(&self) -> f64;
    fn layout(&self) -> Layout<'_>;
    fn set_weights(&mut self, weights: &[f64]);
    /// The image, or with `undo` the preimage.
    fn map(&self, z: &[f64], undo: bool) -> Point;
    fn batch(&self, states: &[Point], steps: usize, undo: bool) -> Vec<Point>;
    /// Column by column.
    fn jacobian(&self, z: &[f64]) -> Vec<Point>;
    fn tangent(&self, z: &[f64], v: &[f64]) -> (Point, Point);
    /// The gradients in the state and in the weights.
    fn pullback(&self, z: &[f64], w: &[f64]) -> (Point, Vec<f64>);
    /// The same for each sample and each component, from the batch kernel.
    fn rows(&self, states: &[Point]) -> Vec<Vec<(Point, Vec<f64>)>>;
    /// Sample i has parameters of its own here.
    fn loss(&self, inputs: &[Point], targets: &[Point]) -> f64;
    fn loss_gradient(&self, inputs: &[Point], targets: &[Point]) -> (f64, Vec<f64>);
    /// The image that `loss` takes for sample i.
    fn map_sample(&self, z: &[f64], i: usize) -> Point;
}

pub fn of<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(net: Box<Net>) -> impl Subject {
    Any::<T, N, K, Net>(net, PhantomData)
}

struct Any<T, const N: usize, const K: usize, Net>(Box<Net>, PhantomData<T>);

/// Parameter k of sample i. Everything but the loss uses those of sample 0.
pub fn parameter(i: usize, k: usize) -> f64 {
    0.75 - 1.25 * k as f64 + (i % 5) as f64 / 16.0
}

fn parameters<T: Real, const K: usize>(i: usize) -> [T; K] {
    std::array::from_fn(|k| T::of(parameter(i, k)))
}

fn state<T: Real, const N: usize>(z: &[f64]) -> State<T, N> {
    State::from_fn(|i| T::of(z[i]))
}

fn states<T: Real, const N: usize>(points: &[Point]) -> Vec<State<T, N>> {
    points.iter().map(|z| state(z)).collect()
}

pub fn widen<T: Real>(numbers: impl IntoIterator<Item = T>) -> Vec<f64> {
    numbers.into_iter().map(T::to_f64).collect()
}

fn pairs<T: Real, const N: usize, const K: usize>(inputs: &[Point], targets: &[Point]) -> Pairs<T, N, K> {
    Pairs::from_vecs(states(inputs), states(targets), (0..inputs.len()).map(parameters).collect()).unwrap()
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Subject for Any<T, N, K, Net> {
    fn planes(&self) -> usize {
        N
    }
    fn epsilon(&self) -> f64 {
        T::EPSILON
    }
    fn layout(&self) -> Layout<'_> {
        Net::LAYOUT
    }
    fn set_weights(&mut self, weights: &[f64]) {
        assert_eq!(weights.len(), Net::WEIGHTS);
        self.0.params_mut().iter_mut().zip(weights).for_each(|(weight, &x)| *weight = T::of(x));
    }
    fn map(&self, z: &[f64], undo: bool) -> Point {
        if undo {
            widen(without_allocating(|| self.0.at(parameters(0)).inverse(state(z))).iter())
        } else {
            self.map_sample(z, 0)
        }
    }
    #[inline(never)]
    fn map_sample(&self, z: &[f64], i: usize) -> Point {
        widen(without_allocating(|| self.0.at(parameters(i)).forward(state(z))).iter())
    }
    fn batch(&self, points: &[Point], steps: usize, undo: bool) -> Vec<Point> {
        let (map, mut states) = (self.0.at(parameters(0)), states::<T, N>(points));
        without_allocating(|| {
            if undo { map.rewind(&mut states, steps) } else { map.advance(&mut states, steps) }
        });
        states.iter().map(|z| widen(z.iter())).collect()
    }
    fn jacobian(&self, z: &[f64]) -> Vec<Point> {
        let jacobian = without_allocating(|| self.0.at(parameters(0)).jacobian(state::<T, N>(z)));
        (0..2 * N).map(|j| widen(jacobian.column(j).iter())).collect()
    }
    fn tangent(&self, z: &[f64], v: &[f64]) -> (Point, Point) {
        let (z, v) = without_allocating(|| self.0.at(parameters(0)).tangent(state::<T, N>(z), state(v)));
        (widen(z.iter()), widen(v.iter()))
    }
    fn pullback(&self, z: &[f64], w: &[f64]) -> (Point, Vec<f64>) {
        // A start of 1 shows that the pullback adds.
        let mut gradient = Net::boxed_zeroed();
        gradient.params_mut().fill(T::one());
        let w = without_allocating(|| {
            self.0.at(parameters(0)).pullback(state::<T, N>(z), state(w), &mut gradient)
        });
        (widen(w.iter()), widen(gradient.params().iter().map(|&g| g - T::one())))
    }
    fn rows(&self, points: &[Point]) -> Vec<Vec<(Point, Vec<f64>)>> {
        let (mut all, mut scratch) =
            (vec![Vec::new(); points.len()], vec![T::zero(); rows_scratch(&*self.0)]);
        jacobian_rows(
            &*self.0,
            &states(points),
            &vec![parameters(0); points.len()],
            &mut scratch,
            &mut |rows| {
                for s in 0..rows.count {
                    let lane = |numbers: &[T]| widen(numbers.iter().copied().skip(s).step_by(rows.width));
                    all[rows.first + s]
                        .push(([lane(rows.by_q), lane(rows.by_p)].concat(), lane(rows.by_weight)));
                }
            },
        );
        all
    }
    fn loss(&self, inputs: &[Point], targets: &[Point]) -> f64 {
        self.0.loss(&pairs(inputs, targets))
    }
    fn loss_gradient(&self, inputs: &[Point], targets: &[Point]) -> (f64, Vec<f64>) {
        let (loss, gradient) = self.0.loss_gradient(&pairs(inputs, targets));
        (loss, widen(gradient.params().iter().copied()))
    }
}
