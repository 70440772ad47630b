//! One network learns the standard map for a range of kick strengths K, from data with q wrapped, and
//! draws the phase portrait at a K from a gap in its data: `cargo run --release --example standard_map [SEED]`.

use std::error::Error;
use std::f64::consts::{PI, TAU};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::DataError;
use symplecto::prelude::*;
use symplecto::report::{Colour, Figure, Plot, Series};

const FIGURE: &str = "target/figures/standard_map.svg";
/// The training data has no K within `GAP` of this one.
const UNSEEN: f64 = 0.85;
const GAP: f64 = 0.1;

symplectonet! {
    /// Four shears. It is told only that q is an angle, and that the map depends on K.
    #[angles(q1)]
    struct Family(K) = [qSh(F) o pSh(G); 2] where F, G: quad + mlp(8; given = [K]);
}

/// p ← p + K sin q, then q ← q + p, wrapped to [−π, π). A step can advance q by more than π.
fn standard_map(z: State<f64, 1>, k: f64) -> State<f64, 1> {
    let p = z.p.x + k * z.q.x.sin();
    State::new([(z.q.x + p + PI).rem_euclid(TAU) - PI], [p])
}

/// Pairs scattered over the cylinder, with K drawn from [0.2, 1.2] and kept if `wanted`.
fn sample(rng: &mut Xoshiro256PlusPlus, wanted: impl Fn(f64) -> bool) -> Result<Pairs<f64, 1, 1>, DataError> {
    let strengths = std::iter::repeat_with(|| [rng.random_range(0.2..=1.2)]);
    let strengths: Vec<_> = strengths.filter(|&[k]| wanted(k)).take(2000).collect();
    let scatter = |_| State::new([rng.random_range(-PI..PI)], [rng.random_range(-4.5..4.5)]);
    let inputs: Vec<_> = (0..strengths.len()).map(scatter).collect();
    let targets = inputs.iter().zip(&strengths).map(|(&z, &[k])| standard_map(z, k)).collect();
    Pairs::from_vecs(inputs, targets, strengths)
}

fn portrait<I: Iterator<Item = State<f64, 1>>>(title: String, orbit: impl Fn(State<f64, 1>) -> I) -> Plot {
    let through_the_centre = (-8..=-5).chain(1..=8).map(|i| (-PI, 0.4 * f64::from(i)));
    let through_the_saddle = [-2.9, -2.2, -1.5, -0.8, 0.05, 0.8, 1.5, 2.2, 2.9].map(|p| (0.0, p));
    let plot = Plot::new(title).x("q").y("p").x_range(-PI, PI).y_range(-4.0, 4.0);
    through_the_centre.chain(through_the_saddle).enumerate().fold(plot, |plot, (i, (q, p))| {
        let points = orbit(State::new([q], [p])).take(1000).map(|z| (z.q.x, z.p.x));
        plot.with(Series::points(points).colour(Colour::nth(i)).size(1.2))
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let seed = std::env::args().nth(1).map_or(Ok(0), |seed| seed.parse())?;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let in_gap = |k: f64| (k - UNSEEN).abs() < GAP;

    let mut net = Family::<f64, 1>::new(seed);
    println!("{}", net.fit(&sample(&mut rng, |k| !in_gap(k))?)?);
    println!("test mse, K in [0.2, 1.2]: {:.1e}", net.loss(&sample(&mut rng, |_| true)?));
    println!("test mse, K in the gap:    {:.1e}", net.loss(&sample(&mut rng, in_gap)?));

    let member = net.at([UNSEEN]);
    let exact = |z| std::iter::successors(Some(z), |&z| Some(standard_map(z, UNSEEN)));
    Figure::new([
        portrait(format!("The standard map, K = {UNSEEN}"), exact),
        portrait(format!("Learned without K from {:.2} to {:.2}", UNSEEN - GAP, UNSEEN + GAP), |z| {
            member.orbit(z)
        }),
    ])
    .save(FIGURE)?;
    println!("wrote {FIGURE}");
    Ok(())
}
