//! Finds the constants of a measured double pendulum from its angles alone.
//!
//! `cargo run --release --example inertia -- FILE`, where the file has the columns `t`, `theta1` and `theta2` at 100 Hz,
//! and hanging down is π. For the pendulum of Kaheman, Fasel, Bramburger, Strom, Kutz and Brunton, arXiv 2205.06231, their
//! masses give a = 0.49135 and b = 0.55685.

use std::error::Error;
use std::process::ExitCode;

use symplecto::data::Reader;
use symplecto::prelude::*;

/// Yoshida's three parts of a step of 0.01 s, which make it of order 4.
const OUTER: f64 = 0.013_512_071_919_596_578;
const INNER: f64 = 0.01 - 2.0 * OUTER;

symplectonet! {
    /// Over M₁₁, the inertia is [[1, a c], [a c, b]] with c = cos(θ₁ − θ₂). Each constant starts 30% off.
    #[angles(q1, q2)]
    struct DoublePendulum = Damp(0.005 * g) o Flow(OUTER * H) o Flow(INNER * H) o Flow(OUTER * H) o Damp(0.005 * g)
    where H: formula(|[x, y], [u, v]| {
        let c = a * cos(x - y);
        (b * u^2 - 2 * c * u * v + v^2) / (2 * (b - c^2)) + upper * cos(x) + lower * cos(y)
    }; a = 0.344, b = 0.724, upper = 40.0, lower = 36.0);
}

fn run() -> Result<(), Box<dyn Error>> {
    let file = std::env::args_os().nth(1).ok_or("name a file with the columns t, theta1 and theta2")?;
    let mut net = DoublePendulum::<f64, 2>::new(0);
    let angles: Trajectories<f64, 2> =
        Reader::for_network(&net).positions(["theta1", "theta2"]).open(file)?.trajectories()?;
    println!("{}", net.fit(&angles)?);
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
