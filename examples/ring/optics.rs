//! What an accelerator physicist measures on a one-turn map. The same code measures both maps.

use std::f64::consts::PI;

use symplecto::analysis::AnalysisError;
use symplecto::prelude::*;

use crate::lattice::Particle;

/// A particle that strays this far from the axis, in metres, is lost.
pub const PIPE: f64 = 0.05;
pub const TURNS: usize = 10_000;

pub fn in_pipe(z: &Particle) -> bool {
    z.q.norm() < PIPE
}

/// The fractional tunes (Qx, Qy) at an offset from the closed orbit.
pub fn tunes(map: &impl Analyse<f64, 2>, offset: Particle) -> Result<[f64; 2], AnalysisError> {
    let closed = map.periodic_orbit(State::zero(), 1)?;
    let tunes = map.frequencies(&[State::from_fn(|i| closed.state[i] + offset[i])], 4096)?.tunes;
    Ok([tunes[0], tunes[1]])
}

/// Along rays in the upper half of the (x, y) plane, the last point before the first particle that is lost.
pub fn aperture(map: &impl Analyse<f64, 2>) -> Result<Vec<(f64, f64)>, AnalysisError> {
    const RAYS: usize = 15;
    /// They are 0.25 mm apart.
    const POINTS: usize = 200;
    let rays: [Particle; RAYS] = std::array::from_fn(|ray| {
        let (sin, cos) = (PI * (ray as f64 + 0.5) / RAYS as f64).sin_cos();
        State::new([PIPE * cos, PIPE * sin], [0.0; 2])
    });
    let shares = map.aperture(State::zero(), &rays, POINTS, TURNS, in_pipe)?;
    Ok(rays.iter().zip(shares).map(|(ray, share)| (ray.q.x * share, ray.q.y * share)).collect())
}
