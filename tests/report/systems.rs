//! Maps with known properties, and samples of them as rows.

use std::f64::consts::{PI, TAU};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::verdict::{Shape, Verdict, examine};

pub type Map<'a> = &'a dyn Fn(&[f64]) -> Vec<f64>;

/// Rows of 2N inputs, 2N targets and the parameters.
#[derive(Clone)]
pub struct Rows {
    pub rows: Vec<Vec<f64>>,
    pub size: usize,
}

impl Rows {
    /// Uniform in a box, whose sides beyond the map's dimension are parameters.
    pub fn boxed(sides: &[(f64, f64)], count: usize, seed: u64, map: Map) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut size = 0;
        let row = |_| {
            let z: Vec<_> =
                sides.iter().map(|(low, high)| low + (high - low) * rng.random::<f64>()).collect();
            let image = map(&z);
            size = image.len();
            [&z[..size], &image, &z[size..]].concat()
        };
        Self { rows: (0..count).map(row).collect(), size }
    }

    pub fn orbits(starts: &[Vec<f64>], steps: usize, map: Map) -> Self {
        let mut rows = Vec::new();
        for mut z in starts.iter().cloned() {
            for _ in 0..steps {
                let image = map(&z);
                rows.push([z, image.clone()].concat());
                z = image;
            }
        }
        Self { rows, size: starts[0].len() }
    }

    /// Changes the coordinates of inputs and targets alike.
    pub fn seen_as(mut self, change: Map) -> Self {
        for state in self.rows.iter_mut().flat_map(|row| row.chunks_exact_mut(self.size).take(2)) {
            state.copy_from_slice(&change(state));
        }
        self
    }

    /// Adds noise, as a fraction of each column's spread. A state that two pairs share gets the same.
    pub fn noisy(mut self, inputs: f64, targets: f64) -> Self {
        let count = self.rows.len() as f64;
        for column in 0..2 * self.size {
            let mean = self.rows.iter().map(|row| row[column] / count).sum::<f64>();
            let spread = self.rows.iter().map(|row| (row[column] - mean).powi(2) / count).sum::<f64>().sqrt();
            // Two digits, so that a column of inputs and its targets agree.
            let spread: f64 = format!("{spread:.1e}").parse().unwrap();
            for row in &mut self.rows {
                let mut rng = Xoshiro256PlusPlus::seed_from_u64(row[column].to_bits());
                let normal = (0..12).map(|_| rng.random::<f64>() - 0.5).sum::<f64>();
                row[column] += normal * spread * if column < self.size { inputs } else { targets };
            }
        }
        self
    }

    pub fn verdict(&self, angles: &[usize]) -> Verdict {
        let parameters = self.rows.first().map_or(0, |row| row.len() - 2 * self.size);
        let shape = Shape { pairs: self.rows.len(), planes: self.size / 2, parameters, angles };
        examine(shape, &|i, row| row.copy_from_slice(&self.rows[i]))
    }
}

/// Leapfrog steps of 0.05 or less under a force, with momentum decaying at `friction` per unit time.
pub fn flow(z: &[f64], time: f64, friction: f64, force: impl Fn(&[f64], usize, f64) -> f64) -> Vec<f64> {
    let mut z = z.to_vec();
    let planes = z.len() / 2;
    let (q, p) = z.split_at_mut(planes);
    let steps = (time / 0.05).ceil();
    let h = time / steps;
    for step in 0..steps as u32 {
        (0..planes).for_each(|i| q[i] += h / 2.0 * p[i]);
        (0..planes).for_each(|i| p[i] = (-friction * h).exp() * p[i] + h * force(q, i, h * f64::from(step)));
        (0..planes).for_each(|i| q[i] += h / 2.0 * p[i]);
    }
    z
}

pub fn henon_heiles(z: &[f64], time: f64, friction: f64) -> Vec<f64> {
    flow(z, time, friction, |q, i, _| [-q[0] - 2.0 * q[0] * q[1], -q[1] - q[0] * q[0] + q[1] * q[1]][i])
}

pub fn pendulum(z: &[f64], time: f64, friction: f64) -> Vec<f64> {
    flow(z, time, friction, |q, _, _| -q[0].sin())
}

pub fn driven_pendulum(z: &[f64]) -> Vec<f64> {
    flow(z, TAU, 0.0, |q, _, t| -(0.25 + 0.2 * (2.0 * t).sin()) * q[0].sin())
}

/// A ring of pendulums joined by springs.
pub fn lattice(z: &[f64], time: f64, friction: f64) -> Vec<f64> {
    flow(z, time, friction, |q, i, _| {
        q[(i + 1) % q.len()] + q[(i + q.len() - 1) % q.len()] - 2.0 * q[i] - q[i].sin()
    })
}

pub fn kepler(z: &[f64]) -> Vec<f64> {
    let force = |q: &[f64], i: usize, _| -q[i] / q.iter().map(|x| x * x).sum::<f64>().powf(1.5);
    (0..50).fold(z.to_vec(), |z, _| flow(&z, 0.006, 0.0, force))
}

pub fn polar(z: &[f64]) -> Vec<f64> {
    vec![(2.0 * z[0]).sqrt() * z[1].cos(), (2.0 * z[0]).sqrt() * z[1].sin()]
}

pub fn wrap(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}

/// The standard map of (q, p), with q wrapped.
pub fn standard(z: &[f64], strength: f64, retained: f64) -> Vec<f64> {
    let p = retained * z[1] + strength * z[0].sin();
    vec![wrap(z[0] + p), p]
}
