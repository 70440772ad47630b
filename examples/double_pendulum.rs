//! Converts a measured double pendulum's angular velocities to momenta, and fits its map.
//!
//! `cargo run --release --example double_pendulum -- FILE [DIR]`, where the file has the columns
//! `t,theta1,theta2,omega1,omega2` at 100 Hz, and the folder gets the report.
//!
//! The inertias are those fitted to the pendulum of Kaheman, Fasel, Bramburger, Strom, Kutz and Brunton,
//! arXiv 2205.06231. For another pendulum, put in its own.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use symplecto::data::Reader;
use symplecto::prelude::*;
use symplecto::report::{Existing, Page};
use symplecto::verdict::Verdict;

symplectonet! {
    /// Ridges, because the kinetic energy depends on the angles; `Damp` for the bearings and the air.
    #[angles(q1, q2)]
    struct DoublePendulum = Damp(g) o [Ridge(S) o pSh(V) o Ridge(R) o qSh(F); 6] where F, V: mlp(6), R, S: mlp(4);
}

/// p = ∂L/∂ω = M(θ) ω, with the mass matrix in kg m².
fn to_momenta(z: State<f64, 2>) -> State<f64, 2> {
    let (upper, coupling, lower) = (5.648365e-3, 2.775308e-3 * (z.q[0] - z.q[1]).cos(), 3.145272e-3);
    State::new(z.q, [upper * z.p[0] + coupling * z.p[1], coupling * z.p[0] + lower * z.p[1]])
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let file = arguments.next().ok_or("name a file with the columns t,theta1,theta2,omega1,omega2")?;
    let mut net = DoublePendulum::<f64, 2>::new(0);

    let measured: Trajectories<f64, 2> = Reader::for_network(&net).open(file)?.trajectories()?;
    let measured = measured.stride(5)?;
    println!("With velocities: {}\n", Verdict::of(&measured.pairs(), &[0, 1]));

    let canonical = measured.map(to_momenta)?;
    let report = net.fit(&canonical)?;
    println!("With momenta:\n{report}");

    if let Some(folder) = arguments.next() {
        let pairs = canonical.pairs();
        let page = Page::new(&net, &pairs).names(["θ₁", "θ₂", "p₁", "p₂"]).fit(&report);
        println!("report: {}", page.render().write(&folder, Existing::Refuse)?.display());
    }
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
