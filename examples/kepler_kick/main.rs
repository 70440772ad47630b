//! An integrator of exact Kepler drifts and a learned kick, beside RK4 at equal cost.
//!
//! The kick never sees the force. It is fitted through the drifts, to where planets are one step later.

mod physics;

use std::error::Error;
use std::f64::consts::TAU;
use std::hint::black_box;
use std::time::Instant;

use physics::{Drift, Planet, energy, rk4};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use symplecto::fit::Composition;
use symplecto::prelude::*;
use symplecto::report::{Figure, Plot, Series};

symplectonet! {
    /// The cloud's effect over one step.
    struct Kick = pSh(V) where V: mlp(16);
}

/// About a sixteenth of an orbit.
const STEP: f64 = 0.4;
const STEPS: usize = 1_000_000;
const WINDOWS: usize = 200;

/// The nearest point of an orbit with semi-major axis `a`, in the direction `angle`.
fn pericentre(a: f64, eccentricity: f64, angle: f64) -> Planet {
    let (r, (sin, cos)) = (a * (1.0 - eccentricity), angle.sin_cos());
    let speed = ((1.0 + eccentricity) / r).sqrt();
    State::new([r * cos, r * sin], [-speed * sin, speed * cos])
}

fn observations() -> (Vec<Planet>, Vec<Planet>) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let observe = |_| {
        let [a, eccentricity, angle, time] =
            [0.9..1.1, 0.0..0.4, 0.0..TAU, 0.0..TAU].map(|r| rng.random_range(r));
        let z = Drift(time / 8.0).orbit(pericentre(a, eccentricity, angle)).nth(8).unwrap();
        (z, rk4(z, STEP, 400))
    };
    (0..1000).map(observe).unzip()
}

/// The integrator. It allocates nothing, and gives the largest relative energy error of each window of steps.
fn integrate(mut z: Planet, step: impl Fn(Planet) -> Planet) -> [f64; WINDOWS] {
    let start = energy(z);
    std::array::from_fn(|_| {
        let errors = (0..STEPS / WINDOWS).map(|_| {
            z = step(z);
            (energy(z) / start - 1.0).abs()
        });
        errors.max_by(f64::total_cmp).unwrap()
    })
}

/// Nanoseconds a step: the least of many short runs, which other programs disturb least.
fn cost(z: Planet, step: impl Fn(Planet) -> Planet) -> f64 {
    let run = |_| {
        let began = Instant::now();
        black_box((0..1000).fold(black_box(z), |z, _| step(z)));
        began.elapsed().as_secs_f64() * 1e6
    };
    (0..100).map(run).fold(f64::INFINITY, f64::min)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (inputs, targets) = observations();
    let (mut kick, drift) = (Kick::<f64, 2>::new(7), Drift(STEP / 2.0));
    let composition = Composition::new().exact(&drift).network().exact(&drift);
    let report =
        Fit::new().iterations(150).run_composed(&mut kick, &composition, &Pairs::new(&inputs, &targets)?)?;
    println!("mean squared error of one step: {:.1e}", report.training_error);

    let (map, start) = (drift.then(&kick).then(drift), pericentre(1.0, 0.25, 1.0));
    let learned_cost = cost(start, |z| map.forward(z));
    // RK4 gets the fewest substeps that take at least as long.
    let rk4_cost = |substeps| cost(start, |z| rk4(z, STEP, substeps));
    let substeps = (1..).find(|&substeps| rk4_cost(substeps) >= learned_cost).unwrap();

    let learned = integrate(start, |z| map.forward(z));
    let classical = integrate(start, |z| rk4(z, STEP, substeps));
    let (ours, theirs) = (learned[WINDOWS - 1], classical[WINDOWS - 1]);
    println!("relative energy error after {STEPS} steps");
    println!("  drifts and learned kick: {ours:.1e} at {learned_cost:.0} ns a step");
    println!("  RK4 with {substeps} substeps: {theirs:.1e} at {:.0} ns a step", rk4_cost(substeps));

    let line = |errors: [f64; WINDOWS]| Series::line((1..).map(|i| (i * STEPS / WINDOWS) as f64).zip(errors));
    let plot = Plot::new("Energy error at equal cost")
        .x("step")
        .y("largest |ΔE / E| in 5,000 steps")
        .log_x()
        .log_y()
        .with(line(learned).label("drifts and learned kick"))
        .with(line(classical).label(format!("RK4, {substeps} substeps")));
    let path = "target/figures/kepler_kick.svg";
    Figure::new([plot]).save(path)?;
    println!("wrote {path}");

    if ours < theirs { Ok(()) } else { Err("RK4 ended with the smaller error".into()) }
}
