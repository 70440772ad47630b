//! What an accelerator physicist measures on a one-turn map. The same code measures both maps.

use std::f64::consts::{PI, TAU};

use symplecto::prelude::*;

use crate::lattice::Particle;

/// A particle that strays this far from the axis, in metres, is lost.
pub const PIPE: f64 = 0.05;
pub const TURNS: usize = 10_000;

pub fn in_pipe(z: &Particle) -> bool {
    z.q.norm() < PIPE
}

/// A mean along an orbit. Weights that vanish smoothly at both ends make it converge faster than any power
/// of the number of turns.
fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    let weights = (0..).map(|turn| (f64::from(turn) + 0.5) / count).map(|t| (-1.0 / (t * (1.0 - t))).exp());
    let (sum, total) = values.zip(weights).fold((0.0, 0.0), |(sum, total), (x, w)| (sum + w * x, total + w));
    sum / total
}

/// The fixed point near the axis. An orbit's mean misses it only by the square of the amplitude.
fn closed_orbit(map: &impl SymplecticMap<f64, 2>) -> Particle {
    (0..5).fold(State::zero(), |guess, _| {
        let orbit: Vec<_> = map.orbit(guess).take(512).collect();
        State::from_fn(|i| mean(orbit.iter().map(|z| z[i])))
    })
}

/// The fractional tunes (Qx, Qy) at an offset from the closed orbit: a turn's mean phase advance, over 2π.
pub fn tunes(map: &impl SymplecticMap<f64, 2>, offset: Particle) -> [f64; 2] {
    let centre = closed_orbit(map);
    let orbit: Vec<_> = map.orbit(centre + offset).take(4096).map(|z| z - centre).collect();
    let size = |i: usize| mean(orbit.iter().map(|z| z[i] * z[i])).sqrt();
    [0, 1].map(|plane| {
        let beta = size(plane) / size(2 + plane);
        let phase = |z: &Particle| f64::atan2(-beta * z.p[plane], z.q[plane]);
        mean(orbit.windows(2).map(|z| (phase(&z[1]) - phase(&z[0])).rem_euclid(TAU))) / TAU
    })
}

/// Along rays in the upper half of the (x, y) plane, the last point before the first particle that is lost.
pub fn aperture(map: &impl SymplecticMap<f64, 2>) -> Vec<(f64, f64)> {
    const RAYS: u8 = 15;
    const SPACING: f64 = 0.25e-3;
    let edge = |ray: u8| {
        let (sin, cos) = (PI * (f64::from(ray) + 0.5) / f64::from(RAYS)).sin_cos();
        let at = |i: usize| (i as f64 * SPACING * cos, i as f64 * SPACING * sin);
        let starts = (1..).map(at).map(|(x, y)| State::new([x, y], [0.0; 2]));
        let mut particles: Vec<_> = starts.take_while(in_pipe).collect();
        let mut lost = vec![None; particles.len()];
        map.track(&mut particles, TURNS, in_pipe, &mut lost);
        at(lost.iter().take_while(|turn| turn.is_none()).count())
    };
    (0..RAYS).map(edge).collect()
}
