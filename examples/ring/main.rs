//! Learns the one-turn map of a storage ring with sextupoles from tracked particles, with the momentum offset
//! δ as a family parameter. Then compares its tunes, chromaticity and dynamic aperture with direct tracking.
//!
//! `cargo run --release --example ring [SEED]` draws `target/figures/ring.svg`.

mod lattice;
mod optics;

use std::error::Error;
use std::iter::repeat;

use lattice::{Particle, Ring};
use optics::{TURNS, aperture, in_pipe, tunes};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::analysis::AnalysisError;
use symplecto::prelude::*;
use symplecto::report::{Colour, Figure, Plot, Series};

symplectonet! {
    /// Linear optics, then nonlinear kicks along trained directions. It knows nothing of the lattice.
    struct OneTurn(delta) = [Ridge(R); 32] o [pSh(G) o qSh(F); 3]
    where
        R: poly(4; given = [delta]),
        F, G: quad(given = [delta]);
}

/// The largest momentum offset in the data.
const DELTA: f64 = 1e-3;
const MILLIMETRE: f64 = 1e-3;

fn launch(x: f64, y: f64) -> Particle {
    State::new([x, y], [0.0; 2])
}

/// Eight turns of 200 particles, launched out to beyond the aperture, or as many turns as each survives.
fn tracked(seed: u64) -> Result<Pairs<f64, 2, 1>, symplecto::DataError> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let orbits = (0..200).map(|_| {
        let ring = Ring { delta: rng.random_range(-DELTA..DELTA) };
        let start = launch(rng.random_range(-0.032..0.032), rng.random_range(-0.022..0.022));
        (ring.orbit(start).take(9).take_while(in_pipe).collect::<Vec<_>>(), repeat([ring.delta]))
    });
    Ok(Trajectories::with_parameters(orbits)?.pairs())
}

/// The tunes (Qx, Qy) at each value of a setting.
type Scan = Vec<(f64, [f64; 2])>;

struct Optics {
    /// Against δ, for a particle near the closed orbit.
    by_offset: Scan,
    /// Against x in mm, at δ = 0.
    by_amplitude: Scan,
    /// dQ/dδ at δ = 0.
    chromaticity: [f64; 2],
    /// (x, y) in mm, at δ = 0.
    aperture: Vec<(f64, f64)>,
}

impl Optics {
    fn of<M: Analyse<f64, 2>>(at: impl Fn(f64) -> M) -> Result<Self, AnalysisError> {
        let near_axis = |delta: f64| tunes(&at(delta), launch(MILLIMETRE, MILLIMETRE));
        let on_momentum = |x: f64| tunes(&at(0.0), launch(x * MILLIMETRE, MILLIMETRE));
        let step = DELTA / 100.0;
        let (below, above) = (near_axis(-step)?, near_axis(step)?);
        let offsets = (-5..=5).map(|i| f64::from(i) * DELTA / 5.0);
        Ok(Self {
            by_offset: offsets.map(|delta| Ok((delta, near_axis(delta)?))).collect::<Result<_, _>>()?,
            by_amplitude: (1..=12)
                .map(f64::from)
                .map(|x| Ok((x, on_momentum(x)?)))
                .collect::<Result<_, _>>()?,
            chromaticity: [0, 1].map(|plane| (above[plane] - below[plane]) / (2.0 * step)),
            aperture: aperture(&at(0.0))?.iter().map(|(x, y)| (x / MILLIMETRE, y / MILLIMETRE)).collect(),
        })
    }

    fn tunes(&self) -> impl Iterator<Item = f64> {
        self.by_offset.iter().chain(&self.by_amplitude).flat_map(|(_, tunes)| *tunes)
    }

    fn radii(&self) -> impl Iterator<Item = f64> {
        self.aperture.iter().map(|(x, y)| x.hypot(*y))
    }
}

fn compare(direct: &Optics, learned: &Optics) -> Result<(), AnalysisError> {
    let worst =
        |errors: Vec<f64>| errors.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(f64::NAN);
    let mean_radius = |optics: &Optics| optics.radii().sum::<f64>() / optics.aperture.len() as f64;
    let row = |name: &str, value: &dyn Fn(&Optics) -> f64, digits: usize| {
        let (a, b) = (value(direct), value(learned));
        println!("{name:<20}{a:>14.digits$}{b:>14.digits$}{:>12.1e}", b - a);
    };
    println!("\n{:<20}{:>14}{:>14}{:>12}", "", "tracking", "learned", "difference");
    for (plane, name) in ["x", "y"].iter().enumerate() {
        row(&format!("tune Q{name}"), &|optics| optics.by_amplitude[0].1[plane], 9);
        row(&format!("chromaticity Q{name}'"), &|optics| optics.chromaticity[plane], 6);
    }
    row("mean aperture (mm)", &mean_radius, 2);
    let tune = worst(direct.tunes().zip(learned.tunes()).map(|(a, b)| b - a).collect());
    let percent = |other: &Optics| {
        worst(direct.radii().zip(other.radii()).map(|(a, b)| 100.0 * (b / a - 1.0)).collect())
    };
    println!("worst tune error, over all offsets and amplitudes: {tune:.1e}");
    println!("worst aperture error, over {} directions: {:.1}%", direct.aperture.len(), percent(learned));
    // The edge is chaotic, so tracking does not reproduce itself exactly either.
    let nudged = Optics::of(|delta| Ring { delta: delta + 1e-12 })?;
    println!("the same for tracking, with δ moved by 1e-12: {:.1}%", percent(&nudged));
    Ok(())
}

fn figure(direct: &Optics, learned: &Optics) -> Figure {
    let shifts = |plot: Plot, scan: fn(&Optics) -> &Scan| {
        ["x", "y"].iter().enumerate().fold(plot.y("shift in tune"), |plot, (plane, name)| {
            let nominal = direct.by_amplitude[0].1[plane];
            let shifts = |optics| scan(optics).iter().map(move |(x, tunes)| (*x, tunes[plane] - nominal));
            let label = if plane == 0 { "tracking" } else { "" };
            plot.with(Series::line(shifts(direct)).colour(Colour::Grey).size(3.0).label(label)).with(
                Series::points(shifts(learned))
                    .colour(Colour::nth(plane))
                    .size(6.0)
                    .label(format!("learned Q{name}")),
            )
        })
    };
    let aperture = Plot::new(format!("Dynamic aperture over {TURNS} turns"))
        .x("x (mm)")
        .y("y (mm)")
        .equal_axes()
        .with(Series::line(direct.aperture.clone()).colour(Colour::Grey).size(3.0).label("tracking"))
        .with(Series::points(learned.aperture.clone()).colour(Colour::Blue).size(6.0).label("learned"));
    Figure::new([
        shifts(Plot::new("Chromaticity").x("momentum offset δ"), |optics| &optics.by_offset),
        shifts(Plot::new("Detuning with amplitude").x("x at launch (mm)"), |optics| &optics.by_amplitude),
        aperture,
    ])
}

fn main() -> Result<(), Box<dyn Error>> {
    let seed = std::env::args().nth(1).map_or(Ok(0), |seed| seed.parse());
    let seed = seed.map_err(|_| "the seed must be a whole number: ring [SEED]")?;
    let data = tracked(seed)?;
    let mut net = OneTurn::<f64, 2>::new(seed);
    println!("fitting {} weights to {} turns", net.params().len(), data.len());
    println!("{}", net.fit(&data)?);

    let (direct, learned) = (Optics::of(|delta| Ring { delta })?, Optics::of(|delta| net.at([delta]))?);
    compare(&direct, &learned)?;
    let path = "target/figures/ring.svg";
    figure(&direct, &learned).save(path)?;
    println!("drew {path}");
    Ok(())
}
