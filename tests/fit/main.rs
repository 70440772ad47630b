//! `fit`, as users call it.

mod awkward_data;
mod bad_values;
#[cfg(feature = "dynamic")]
mod choice;
mod constants;
mod grade;
mod measured;
mod own_parts;
mod settings;
mod trajectories;
mod validation;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::prelude::*;

symplectonet! {
    struct Learned = [pSh(G) o Ridge(R) o qSh(F); 4] where F, G: quad + mlp(4), R: poly(4);
}
type Net = Learned<f64, 2>;
type Z = State<f64, 2>;

fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Nearly normal, with variance 1.
fn noise(rng: &mut Xoshiro256PlusPlus) -> f64 {
    (0..3).map(|_| rng.random_range(-1.0..1.0)).sum()
}

/// Two leapfrog steps of two pendulums, joined by a spring of this stiffness.
fn pendulums(z: Z, spring: f64) -> Z {
    (0..2).fold(z, |z, _| {
        let q = z.q + z.p * 0.2;
        let pull = spring * (q[1] - q[0]);
        let p = z.p + q.map_with_location(|i, _, q| 0.4 * ([pull, -pull][i] - q.sin()));
        State::new(q + p * 0.2, p)
    })
}

/// Pairs whose inputs fill a box.
fn pairs<const N: usize>(
    count: usize,
    seed: u64,
    mut map: impl FnMut(State<f64, N>) -> State<f64, N>,
) -> Pairs<f64, N> {
    let mut rng = rng(seed);
    Pairs::collect((0..count).map(|_| State::from_fn(|_| rng.random_range(-1.0..1.0))).map(|z| (z, map(z))))
        .unwrap()
}

fn coupled(count: usize, seed: u64) -> Pairs<f64, 2> {
    pairs(count, seed, |z| pendulums(z, 0.3))
}

/// Three turns of Hénon's map, from which particles escape beyond an amplitude of about 0.6.
fn henon(z: State<f64, 1>) -> State<f64, 1> {
    let (sin, cos) = 1.3f64.sin_cos();
    (0..3).fold(z, |z, _| {
        State::new([cos * z[0] + sin * (z[1] + z[0] * z[0])], [cos * (z[1] + z[0] * z[0]) - sin * z[0]])
    })
}

fn pendulum(z: State<f64, 1>) -> State<f64, 1> {
    let w = pendulums(Z::new([z[0], 0.0], [z[1], 0.0]), 0.0);
    State::new([w.q[0]], [w.p[0]])
}

symplectonet! {
    struct Ridges = [Ridge(R); 12] where R: poly(5);
}
type Planar = Ridges<f64, 1>;

fn briefly() -> Fit<'static> {
    Fit::new().effort(0.2)
}

fn fitted(data: &Pairs<f64, 2>, iterations: usize) -> Net {
    let mut net = Net::new(1);
    Fit::new().iterations(iterations).run(&mut net, data).unwrap();
    net
}
