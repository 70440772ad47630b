//! Symplectic integrators for the Kepler problem, written as formulas: `cargo run --release --example kepler`.

mod integrators;
mod measures;

use integrators::{Leapfrog, Yoshida};
use symplecto::prelude::*;

const STEP: f64 = 0.02;

fn describe(name: &str, method: &impl Network<f64, 2, 1>) {
    let error = measures::error_after_a_period(method, 1000);
    let [first, .., last] = measures::energy_errors(method, STEP);
    println!("{name:<8} {:>6.2} {error:>19.1e} {first:>15.3e} {last:>15.3e}", measures::order(method));
}

fn main() {
    println!(
        "An orbit of eccentricity 0.5. Energy errors are the worst in a tenth of 1,000,000 steps of {STEP}.\n"
    );
    println!(
        "{:<8} {:>6} {:>19} {:>15} {:>15}",
        "method", "order", "period, 1000 steps", "energy, first", "energy, last"
    );
    describe("leapfrog", &Leapfrog::new(0));
    describe("Yoshida", &Yoshida::new(0));
}
