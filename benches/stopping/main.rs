//! How soon fits to one long orbit stop: `cargo bench --bench stopping -- [MERCURY.csv]`.

mod idle;
#[expect(dead_code, reason = "the example's integrator is not needed")]
#[path = "../../examples/kepler_kick/physics.rs"]
mod physics;

use std::error::Error;

use physics::Drift;
use symplecto::fit::{Composition, Report};
use symplecto::prelude::*;

symplectonet! {
    struct Mixed = [Ridge(S) o pSh(G) o Ridge(R) o qSh(F); 6] where F, G: mlp(6), R, S: mlp(4);
    struct Cloud = pSh(V) where V: formula(|[x, y]| -k * ln(1 + x^2 + 1.1 * y^2); k = 0.001);
}

fn print(name: &str, report: &Report) {
    let (error, seconds, idle) = (report.training_error, report.elapsed.as_secs_f64(), idle::share(report));
    println!("| {name} | {error:.1e} | {} | {seconds:.2} s | {:.0}% |", report.iterations, 100.0 * idle);
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("| Fit | Training mse | Iterations | Time | Within twice its score |");
    // The data come from the true motion, which one kick between two drifts only approximates.
    let (drift, start) = (Drift(0.1), State::new([0.75, 0.0], [0.0, 1.29]));
    let orbit =
        Vec::from_iter(std::iter::successors(Some(start), |&z| Some(physics::rk4(z, 0.2, 200))).take(3001));
    let step = Composition::new().exact(&drift).network().exact(&drift);
    let trajectory = Trajectories::new([&orbit])?;
    print("One constant, 3,000 steps", &Fit::new().run_composed(&mut Cloud::new(0), &step, &trajectory)?);
    let pairs = Pairs::collect(orbit.windows(2).rev().map(|pair| (pair[0], pair[1])))?;
    print("The same as pairs", &Fit::new().run_composed(&mut Cloud::new(0), &step, &pairs)?);

    if let Some(path) = std::env::args().skip(1).find(|word| word != "--bench") {
        let mercury = Trajectories::<f64, 3>::read(path)?;
        let data = Trajectories::new([mercury.states().get(..=456).ok_or("it takes 457 rows")?])?;
        for seed in 0..3 {
            print(&format!("Mercury, seed {seed}"), &Mixed::new(seed).fit(&data)?);
        }
    }
    Ok(())
}
