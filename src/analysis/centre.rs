//! The fixed point at the heart of a region, found without a guess.

use super::aperture::Inside;
use super::linear::largest;
use super::map::{Map, one_state};
use super::periodic::periodic_orbit;
use super::{AnalysisError, PeriodicOrbit, Result, Stability};

/// The states that are spread over the bounds, and how many of them become guesses.
const SAMPLES: usize = 512;
const GUESSES: usize = 8;
/// With more planes, so few samples would all be far from any fixed point.
const PLANES: usize = 6;

/// The states that the map moves least, among some that are `inside`.
fn slowest(map: &dyn Map, bounds: &[(f64, f64)], inside: Inside) -> Vec<Vec<f64>> {
    // Multiples of irrational numbers fill a box evenly.
    let place = |k: usize, i: usize| {
        let (low, high) = bounds[i];
        low + (high - low) * (k as f64 * ((i + 1) as f64 / (bounds.len() + 1) as f64).exp2()).fract()
    };
    let samples = (1..=SAMPLES).map(|k| Vec::from_iter((0..bounds.len()).map(|i| place(k, i))));
    let samples = Vec::from_iter(samples.filter(|z| inside(z)));
    let mut moves = samples.concat();
    map.forward_all(&mut moves);
    moves.iter_mut().zip(samples.iter().flatten()).for_each(|(image, z)| *image -= z);
    map.wrap(&mut moves);
    let size = |moved: &[f64]| largest(moved.iter().zip(bounds).map(|(x, (low, high))| x / (high - low)));
    let mut ranked = Vec::from_iter(moves.chunks(bounds.len()).map(size).zip(samples));
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.into_iter().take(GUESSES).map(|(_, z)| z).collect()
}

pub fn fixed_point(map: &dyn Map, bounds: &[(f64, f64)], inside: Inside) -> Result<PeriodicOrbit> {
    let middle = Vec::from_iter(bounds.iter().map(|(low, high)| low.midpoint(*high)));
    one_state("bounds", &middle, map.width())?;
    let merit = |found: &Result<PeriodicOrbit>| match found {
        Ok(orbit) if inside(&orbit.state) => 1 + u8::from(orbit.stability != Stability::Unstable),
        _ => 0,
    };
    let mut best = periodic_orbit(map, &middle, 1);
    if merit(&best) < 2 && map.planes() <= PLANES {
        for guess in slowest(map, bounds, inside) {
            let found = periodic_orbit(map, &guess, 1);
            if merit(&found) > merit(&best) || found == Err(AnalysisError::Interrupted) {
                best = found;
            }
        }
    }
    best
}
