//! The derivatives that the solvers are given, and the chart's independence of units.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::composition::Composition;
use super::problem::{Batch, Scaled, Split, Stage, Step, Steps, count, singles};
use super::scaling::{self, Chart, Draw, Frame};
use super::solve::LeastSquares;
use crate::Dataset;
use crate::model::{AsModel, Model};
use crate::numerics::linear::RowMajor;
use crate::prelude::*;

symplectonet! {
    /// Every role of a tensor that has no origin of its own.
    struct Roles(h, mu) = Rot(H) o Ridge(h * R) o Ridge(S) o qSh(F) o pSh(-h * G)
    where
        H: quad + mlp(2),
        R: quad(given = [mu]) + mlp(2),
        S: poly(3; given = [mu]),
        F: mlp(3, 2; given = [mu]) + poly(2),
        G: quad(given = [mu]);
}
type Net = Roles<f64, 2>;

/// Three orbits of random numbers, in which column c is `size[c] × x + shift[c]`.
fn samples(size: [f64; 6], shift: [f64; 6]) -> Dataset {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut draw = |columns: &[usize], rows: usize| {
        columns.repeat(rows).into_iter().map(|c| size[c] * rng.random_range(0.2..1.0) + shift[c]).collect()
    };
    Dataset::from_trajectories(2, draw(&[0, 1, 2, 3], 43), &[6, 16, 21], draw(&[4, 5], 40)).unwrap()
}

fn model(net: &Net) -> Box<dyn Model + '_> {
    AsModel::<f64, 2, 2>::model(net)
}

/// The chart for these samples, and a point on it far from the identity.
fn chart(samples: &Dataset) -> (Chart, Vec<f64>) {
    let frame = Frame::new(samples, &Vec::from_iter(0..samples.len()), &[], f64::EPSILON);
    let net = Net::new(0);
    let (uses, given) = (model(&net).blocks(samples.parameters(0)), net.params());
    let chart = scaling::chart(&Net::LAYOUT, &uses, &frame, given, &vec![false; given.len()]);
    assert!(chart.axes.iter().all(|axis| axis.draw != Draw::Given));
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let x = (0..chart.len()).map(|_| rng.random_range(-0.15..0.15)).collect();
    (chart, x)
}

fn assert_close(a: &[f64], b: &[f64], tolerance: f64) {
    let size = a.iter().fold(0.0, |size: f64, a| size.max(a.abs()));
    assert!(a.len() == b.len() && size > 0.0);
    for (a, b) in a.iter().zip(b) {
        assert!((a - b).abs() <= tolerance * size, "{a} is not {b}");
    }
}

#[test]
fn a_point_of_the_chart_is_the_same_map_in_any_units() {
    let size = [1e3, 2e-2, 5e2, 2.5e7, 1e-4, 300.0];
    let residuals = |samples: Dataset| {
        let (chart, x) = chart(&samples);
        let net = Net::new(0);
        let model = model(&net);
        let steps = Steps::new(&samples, Step { model: &*model, stages: &[Stage::Network] });
        Batch::new(singles(&[0, 7, 21])).residuals(&steps, &chart.theta(&x))
    };
    let moved = residuals(samples(size, [2e4, -0.1, -3e3, 1e8, 0.0, 5e3]));
    let moved_back: Vec<f64> = moved.iter().zip(size[..4].iter().cycle()).map(|(r, size)| r / size).collect();
    assert_close(&residuals(samples([1.0; 6], [0.0; 6])), &moved_back, 1e-9);
}

#[test]
fn the_chart_passes_through_any_weights() {
    let (mut chart, _) = chart(&samples([1.0; 6], [2.0; 6]));
    let theta: Vec<f64> = (0..Net::WEIGHTS).map(|i| (i as f64).sin()).collect();
    let x = chart.pass_through(&theta);
    assert_close(&theta, &chart.theta(&x), 1e-12);
}

struct Kick(f64);

impl SymplecticMap<f64, 2> for Kick {
    fn forward(&self, z: State<f64, 2>) -> State<f64, 2> {
        State::new(z.q, z.p + z.q.map(|q| self.0 * q.sin()))
    }
    fn inverse(&self, z: State<f64, 2>) -> State<f64, 2> {
        Kick(-self.0).forward(z)
    }
}

#[test]
fn rollouts_through_exact_steps_have_the_derivatives_of_finite_differences() {
    let samples = samples([1.0; 6], [0.5; 6]);
    let (chart, x) = chart(&samples);
    let step = Composition::new().exact(&Kick(0.2)).network().exact_at(|[h, _]| Kick(-0.1 * h)).network();
    let (net, stages) = (Net::new(0), step.stages());
    let model = model(&net);
    let problem = &Steps::new(&samples, Step { model: &*model, stages: &stages });
    let batch = &Batch::new((0..18).map(|i| 20 + i..20 + i + 1 + i % 3).chain([0..2, 5..8]).collect());
    let scales = &Vec::from_iter((0..4 * batch.samples()).map(|i| 1.0 + (i % 5) as f64));
    let (objective, mut jacobian) = (Scaled { problem, chart: &chart, batch, scales }, RowMajor::default());
    objective.jacobian(&x, &vec![1.0; batch.samples()], &mut jacobian);

    let along: Vec<f64> = (0..x.len()).map(|i| (3.0 * i as f64).cos()).collect();
    let at = |t: f64| objective.residuals(&Vec::from_iter(x.iter().zip(&along).map(|(x, v)| x + t * v)));
    let slope: Vec<f64> =
        at(1e-6).iter().zip(at(-1e-6)).map(|(above, below)| (above - below) / 2e-6).collect();
    assert_close(&slope, &jacobian.times(&along), 1e-6);
    assert_close(&jacobian.transposed_times(&slope), &objective.pullback(&x, &slope), 1e-12);
}

#[test]
fn trajectories_are_held_out_whole_or_by_their_ends() {
    let orbits = |count: usize, states: usize| {
        let numbers = (0..2 * count * states).map(|i| i as f64).collect();
        Dataset::from_trajectories(1, numbers, &vec![states; count], Vec::new()).unwrap()
    };
    let [many, phases] =
        [orbits(30, 51), orbits(15, 102).stride(2).unwrap()].map(|data| Split::new(&data, |i| i != 3));
    assert!(many.held_out.iter().all(|part| part.origin == part.samples.start));
    assert!(
        phases
            .held_out
            .iter()
            .all(|part| (4..=5).contains(&part.samples.len()) && part.samples.end % 50 == 0)
    );
    for split in [many, phases] {
        let mut all = [&split.training[..], &split.validation].concat();
        all.sort_unstable();
        assert!(split.validation.len() >= 100 && all.into_iter().eq((0..1500).filter(|&i| i != 3)));
        assert_eq!(count(&split.rejoined().orbits), 1499);
        assert!(
            split.trials()[1]
                .iter()
                .all(|span| span.len() == 16 && split.validation.contains(&(span.end - 1)))
        );
    }
}
