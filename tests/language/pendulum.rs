//! Known physics with unknown constants: `fit` recovers them from exact pairs.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::prelude::*;

const STIFFNESS: f64 = 9.81;
const FRICTION: f64 = 0.17;

const SUBSTEPS: usize = 8;
const OUTER: f64 = 1.351_207_191_959_657_8 / SUBSTEPS as f64;
const INNER: f64 = 1.0 / SUBSTEPS as f64 - 2.0 * OUTER;

symplectonet! {
    /// Yoshida's three steps, each a symmetric splitting into drift, friction and kick.
    #[angles(q1)]
    struct Pendulum(h) = (Outer o Inner o Outer)^SUBSTEPS
    where
        Outer = qSh(OUTER * h / 2 * Kin) o Damp(OUTER * h / 2 * g) o pSh(-OUTER * h * V)
            o Damp(OUTER * h / 2 * g) o qSh(OUTER * h / 2 * Kin),
        Inner = qSh(INNER * h / 2 * Kin) o Damp(INNER * h / 2 * g) o pSh(-INNER * h * V)
            o Damp(INNER * h / 2 * g) o qSh(INNER * h / 2 * Kin),
        Kin: each(|p| p * p / 2),
        V: formula(|[x]| -k * cos(x); k = 1.0);
}

/// The flow to rounding, by the classical Runge–Kutta method.
fn flow(z: State<f64, 1>, time: f64, friction: f64) -> State<f64, 1> {
    let velocity = |z: State<f64, 1>| State::new([z.p.x], [-STIFFNESS * z.q.x.sin() - friction * z.p.x]);
    let h = time / 1000.0;
    (0..1000).fold(z, |z, _| {
        let k1 = velocity(z);
        let k2 = velocity(z + k1 * (h / 2.0));
        let k3 = velocity(z + k2 * (h / 2.0));
        let k4 = velocity(z + k3 * h);
        z + (k1 + (k2 + k3) * 2.0 + k4) * (h / 6.0)
    })
}

fn pairs(shortest: f64, longest: f64, friction: f64) -> Pairs<f64, 1, 1> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let inputs: Vec<_> = (0..200).map(|_| State::from_fn(|_| rng.random_range(-2.0..2.0))).collect();
    let steps: Vec<_> = inputs.iter().map(|_| [rng.random_range(shortest..=longest)]).collect();
    let targets = inputs.iter().zip(&steps).map(|(&z, &[h])| flow(z, h, friction)).collect();
    Pairs::from_vecs(inputs, targets, steps).unwrap()
}

#[test]
fn the_stiffness_is_recovered_to_six_digits() {
    let mut net = Pendulum::<f64, 1>::new(0);
    Fit::new().freeze("g").run(&mut net, &pairs(0.1, 0.1, 0.0)).unwrap();
    let error = net.k() / STIFFNESS - 1.0;
    println!("stiffness {}, relative error {error:.1e}", net.k());
    assert!(error.abs() < 5e-7 && net.g() == 0.0);
}

#[test]
fn the_friction_is_recovered_to_four_digits_from_uneven_steps() {
    let mut net = Pendulum::<f64, 1>::new(0);
    net.fit(&pairs(0.02, 0.2, FRICTION)).unwrap();
    let error = net.g() / FRICTION - 1.0;
    println!("friction {}, relative error {error:.1e}", net.g());
    assert!(error.abs() < 5e-5 && (net.k() / STIFFNESS - 1.0).abs() < 5e-5);
}

#[test]
fn a_constant_or_a_potential_is_frozen_by_name() {
    for name in ["k", "V"] {
        let mut net = Pendulum::<f64, 1>::new(0);
        net.set_k(9.8);
        Fit::new().freeze(name).run(&mut net, &pairs(0.02, 0.2, FRICTION)).unwrap();
        assert!(net.k() == 9.8 && (net.g() - FRICTION).abs() < 0.01, "{name}: {net:?}");
    }
}
