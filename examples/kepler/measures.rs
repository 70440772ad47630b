//! How far an integrator strays from an orbit of eccentricity ½.

use std::f64::consts::TAU;

use symplecto::prelude::*;

use crate::integrators::perihelion;

/// The distance from the start after one period, taken in `steps` steps.
pub fn error_after_a_period(method: &impl Network<f64, 2, 1>, steps: usize) -> f64 {
    let start = perihelion(0.5);
    (method.at([TAU / steps as f64]).orbit(start).nth(steps).expect("orbits are endless") - start).norm()
}

/// The power of h that the error falls with.
pub fn order(method: &impl Network<f64, 2, 1>) -> f64 {
    (error_after_a_period(method, 500) / error_after_a_period(method, 1000)).log2()
}

/// The worst energy error in each tenth of a million steps of size `h`.
pub fn energy_errors(method: &impl Network<f64, 2, 1>, h: f64) -> [f64; 10] {
    let step = method.at([h]);
    let mut errors =
        step.orbit(perihelion(0.5)).map(|z| (z.p.norm_squared() / 2.0 - 1.0 / z.q.norm() + 0.5).abs());
    // Unlike `f64::max`, this keeps a NaN.
    std::array::from_fn(|_| errors.by_ref().take(100_000).max_by(f64::total_cmp).expect("orbits are endless"))
}
