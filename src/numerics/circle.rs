//! Angles of period 2π.

use std::f64::consts::TAU;

/// The whole number of turns that is nearest to `angle`.
pub fn turns(angle: f64) -> f64 {
    (angle / TAU).round()
}

/// The same angle within π of 0.
pub fn shortest(angle: f64) -> f64 {
    angle - TAU * turns(angle)
}

/// The direction of the mean of these angles' unit vectors, and that mean's length.
pub fn mean(angles: &[f64]) -> (f64, f64) {
    let (sin, cos) = angles.iter().fold((0.0, 0.0), |(sin, cos), x| (sin + x.sin(), cos + x.cos()));
    (f64::atan2(sin, cos), f64::hypot(sin, cos) / angles.len() as f64)
}

/// The angles, each within π of their mean direction.
pub fn gathered(angles: &[f64]) -> Vec<f64> {
    let (centre, _) = mean(angles);
    angles.iter().map(|x| centre + shortest(x - centre)).collect()
}
