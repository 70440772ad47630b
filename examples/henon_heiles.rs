//! The Hamiltonian of a learned Hénon–Heiles map, and its Poincaré section and Lyapunov exponent beside the true ones.

use std::error::Error;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use symplecto::analysis::AnalysisError;
use symplecto::prelude::*;
use symplecto::report::{Colour, Figure, Plot, Series};

type Star = State<f64, 2>;

const STEP: f64 = 0.25;
/// At this energy, about half of the section is chaotic.
const ENERGY: f64 = 0.125;
/// A point of the section in the chaotic sea.
const CHAOTIC: (f64, f64) = (-0.15, 0.0);
/// Points of the section on regular orbits.
const REGULAR: [(f64, f64); 6] =
    [(0.1, 0.0), (0.2, 0.0), (0.0, 0.22), (0.0, -0.22), (-0.3, 0.0), (-0.37, 0.0)];

// Yoshida's fourth-order method, with five substeps.
const OUTER: f64 = STEP / 5.0 * 1.351_207_191_959_657_8;
const INNER: f64 = STEP / 5.0 - 2.0 * OUTER;

symplectonet! {
    /// The true step.
    struct Flow = (Outer o Inner o Outer)^5
    where
        Outer = qSh(OUTER / 2 * Kin) o pSh(-OUTER * V) o qSh(OUTER / 2 * Kin),
        Inner = qSh(INNER / 2 * Kin) o pSh(-INNER * V) o qSh(INNER / 2 * Kin),
        Kin: each(|p| p * p / 2),
        V: formula(|[x, y]| (x * x + y * y) / 2 + x * x * y - y * y * y / 3);

    /// Knows nothing of the Hamiltonian.
    struct Learned = [Ridge(R); 24] where R: poly(4);
}

/// The star that crosses x = 0 upwards at (y, p_y).
fn launch((y, py): (f64, f64)) -> Star {
    State::new([0.0, y], [(2.0 * ENERGY - py * py - y * y + 2.0 / 3.0 * y * y * y).sqrt(), py])
}

/// The (y, p_y) at which an orbit crosses x = 0 upwards, from the cubic through the four nearest states.
fn section(map: &impl SymplecticMap<f64, 2>, start: Star, steps: usize) -> Vec<(f64, f64)> {
    let crossing = |z: &[Star]| {
        let at = |t: f64| {
            let weight = |i: usize| {
                (0..4).filter(|&j| j != i).map(|j| (t - j as f64) / (i as f64 - j as f64)).product::<f64>()
            };
            (0..4).fold(Star::zero(), |sum, i| sum + z[i] * weight(i))
        };
        let on_plane = at((0..5).fold(1.5, |t, _| t - at(t).q[0] / (z[2].q[0] - z[1].q[0])));
        (on_plane.q[1], on_plane.p[1])
    };
    let orbit: Vec<_> = map.orbit(start).take(steps).collect();
    orbit.windows(4).filter(|z| z[1].q[0] < 0.0 && z[2].q[0] >= 0.0).map(crossing).collect()
}

/// A chaotic orbit can cling to an island for millions of steps, and hardly diverge meanwhile. Rounding decides
/// when, so one orbit's exponent varies by tens of percent. The median over neighbouring starts is steady.
fn lyapunov(map: &impl Analyse<f64, 2>, (y, py): (f64, f64)) -> Result<f64, AnalysisError> {
    let starts: [Star; 161] = std::array::from_fn(|i| launch((y + 1e-9 * i as f64, py)));
    let mut exponents = map.lyapunov(&starts, 100_000)?;
    exponents.sort_by(f64::total_cmp);
    Ok(exponents[exponents.len() / 2] / STEP)
}

fn portrait(name: &str, map: &impl Analyse<f64, 2>) -> Result<(Plot, f64), AnalysisError> {
    let exponent = lyapunov(map, CHAOTIC)?;
    let mut plot = Plot::new(format!("{name}: λ = {exponent:.4}")).x("y").y("py");
    plot = plot.x_range(-0.5, 0.75).y_range(-0.55, 0.55);
    plot = plot.with(Series::points(section(map, launch(CHAOTIC), 100_000)).colour(Colour::Grey).size(1.4));
    for (i, start) in REGULAR.map(launch).into_iter().enumerate() {
        plot = plot.with(Series::points(section(map, start, 15_000)).colour(Colour::nth(i)).size(1.4));
    }
    Ok((plot, exponent))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (flow, mut rng) = (Flow::<f64, 2>::new(0), Xoshiro256PlusPlus::seed_from_u64(1));
    let inputs: Vec<Star> = (0..1000).map(|_| State::from_fn(|_| rng.random_range(-0.7..0.7))).collect();
    let targets: Vec<_> = inputs.iter().map(|&z| flow.forward(z)).collect();

    let mut net = Learned::<f64, 2>::new(7);
    let report = Fit::new().iterations(300).run(&mut net, &Pairs::new(&inputs, &targets)?)?;
    println!("mean squared error of one step: {:.1e}", report.training_error);
    // The small quartic terms are real: they are the error of Yoshida's method.
    println!(
        "H = {:.4}",
        net.hamiltonian(Star::zero(), 4, STEP)?.significant(&report.record()).named(&["x", "y", "px", "py"])
    );

    let ((left, truth), (right, learned)) = (portrait("True", &flow)?, portrait("Learned", &net)?);
    let difference = (learned / truth - 1.0).abs();
    println!("Lyapunov exponent: true {truth:.4}, learned {learned:.4}, {:.1}% apart", 100.0 * difference);

    let path = "target/figures/henon_heiles.svg";
    Figure::new([left, right]).save(path)?;
    println!("wrote {path}");

    if truth > 0.01 && difference < 0.2 { Ok(()) } else { Err("the exponents do not agree to 20%".into()) }
}
