//! The experiment of He and Cai, arXiv 2407.00294: learn (q, p) → (√(2q) cos p, √(2q) sin p) with Adamax.
//!
//! `cargo run --release --example polar [SEED]` draws its figures into `target/figures`. At this rate
//! training is chaotic, so the errors vary severalfold with the seed and with the processor's rounding.

use std::error::Error;
use std::f32::consts::PI;
use std::ops::ControlFlow;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::prelude::*;
use symplecto::report::{Colour, Figure, Plot, Series};

symplectonet! {
    /// The paper's network.
    struct Polar = "pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)"
    where
        F1, G1, F2, G2: mlp(20, 10; tanh),
        Phi: mlp(10);

    /// The same with the two kinds of shear exchanged, as the paper can also be read.
    struct Exchanged = "qSh(G2) ∘ pSh(F2) ∘ St(Φ) ∘ qSh(G1) ∘ pSh(F1)"
    where
        F1, G1, F2, G2: mlp(20, 10; tanh),
        Phi: mlp(10);
}

const EPOCHS: usize = 40_000;
const PAIRS: usize = 1000;

type Point = State<f32, 1>;

fn polar(z: Point) -> Point {
    let (radius, angle) = ((2.0 * z.q[0]).sqrt(), z.p[0]);
    State::new([radius * angle.cos()], [radius * angle.sin()])
}

/// A rectangle of (q, p).
struct Domain {
    name: &'static str,
    bounds: &'static str,
    corner: (f32, f32),
    sides: (f32, f32),
}

const DOMAINS: [Domain; 2] = [
    Domain { name: "narrow", bounds: "[0, 1] × [0, 1]", corner: (0.0, 0.0), sides: (1.0, 1.0) },
    Domain { name: "wide", bounds: "[½, 3/2] × [0, 3π/2]", corner: (0.5, 0.0), sides: (1.0, 1.5 * PI) },
];

impl Domain {
    /// The point at these fractions of the two sides.
    fn at(&self, u: f32, v: f32) -> Point {
        State::new([self.corner.0 + u * self.sides.0], [self.corner.1 + v * self.sides.1])
    }

    fn sample(&self, rng: &mut Xoshiro256PlusPlus) -> Result<Pairs<f32, 1>, symplecto::DataError> {
        Pairs::collect((0..PAIRS).map(|_| self.at(rng.random(), rng.random())).map(|z| (z, polar(z))))
    }

    /// The image under a map of a grid that keeps 2% inside the rim, beyond which there are no data.
    fn grid(&self, map: impl Fn(Point) -> Point) -> Series {
        let fractions = |count: u16| (0..=count).map(move |i| 0.02 + 0.96 * f32::from(i) / f32::from(count));
        let image = |u, v| {
            let w = map(self.at(u, v));
            (f64::from(w.q[0]), f64::from(w.p[0]))
        };
        let arcs = fractions(5).map(|u| fractions(60).map(|v| image(u, v)).collect::<Vec<_>>());
        let rays = fractions(12).map(|v| fractions(20).map(|u| image(u, v)).collect());
        Series::lines(arcs.chain(rays))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let seed = std::env::args().nth(1).map_or(Ok(1), |seed| seed.parse());
    let seed = seed.map_err(|_| "the seed must be a whole number: polar [SEED]")?;
    experiment::<Polar<_, _>>("polar", seed)?;
    experiment::<Exchanged<_, _>>("exchanged", seed)
}

fn experiment<Net>(title: &str, seed: u64) -> Result<(), Box<dyn Error>>
where
    Net: Network<f32, 1> + SymplecticMap<f32, 1>,
{
    println!("{}", Net::LAYOUT.formula);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);

    for domain in &DOMAINS {
        let (training, test) = (domain.sample(&mut rng)?, domain.sample(&mut rng)?);
        let mut net = Net::new(seed);

        let style = ProgressStyle::with_template("{prefix:>6} {bar:40} epoch {pos} of {len}")?;
        let bar = ProgressBar::new(EPOCHS as u64).with_style(style).with_prefix(domain.name);
        let start = Instant::now();
        let recipe = Adamax::new(0.25).decay(0.99, 100).epochs(EPOCHS);
        let history = recipe.train_with(&mut net, &training, |_| {
            bar.inc(1);
            ControlFlow::Continue(())
        })?;
        bar.finish_and_clear();
        let (name, seconds, test_loss) = (domain.name, start.elapsed().as_secs_f64(), net.loss(&test));
        println!("{name:>6}: training mse {:.1e}, test mse {test_loss:.1e}, in {seconds:.1} s", history.loss);

        let epochs = history.losses.iter().enumerate().map(|(epoch, &loss)| (epoch as f64, loss));
        let loss = Plot::new("Training error")
            .x("epoch")
            .y("mean squared error")
            .log_y()
            .with(Series::line(epochs).size(1.0));
        let grid = Plot::new(format!("The image of {}", domain.bounds))
            .x("√(2q) cos p")
            .y("√(2q) sin p")
            .equal_axes()
            .with(domain.grid(polar).label("true").colour(Colour::Grey).size(4.0))
            .with(domain.grid(|z| net.forward(z)).label("learned").colour(Colour::Blue).size(1.2));
        let path = format!("target/figures/{title}-{name}.svg");
        Figure::new([grid, loss]).save(&path)?;
        println!("        drew {path}");
    }
    Ok(())
}
