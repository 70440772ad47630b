//! Maps and networks that `fit` was not tuned to, and samples of them.

use std::f64::consts::TAU;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::Dataset;
use symplecto::fit::Report;
use symplecto::prelude::*;

pub type Rng = Xoshiro256PlusPlus;
pub type Orbit = Vec<Vec<f64>>;

pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

pub fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt() * (TAU * rng.random::<f64>()).cos()
}

pub struct System {
    pub name: &'static str,
    /// Half the sides of the box that states are drawn from.
    pub reach: &'static [f64],
    pub step: fn(&mut [f64]),
}

/// Twenty leapfrog steps under a force that depends on the positions and the time.
fn flow(z: &mut [f64], time: f64, force: impl Fn(&[f64], usize, f64) -> f64) {
    let ((q, p), h) = (z.split_at_mut(z.len() / 2), time / 20.0);
    for step in 0..20 {
        (0..q.len()).for_each(|i| q[i] += h / 2.0 * p[i]);
        (0..q.len()).for_each(|i| p[i] += h * force(q, i, h * f64::from(step)));
        (0..q.len()).for_each(|i| q[i] += h / 2.0 * p[i]);
    }
}

/// Turns each plane by its tune, and kicks as a sextupole does, three times.
fn sextupoles(z: &mut [f64]) {
    let n = z.len() / 2;
    for _ in 0..3 {
        let (x, y) = (z[0], if n > 1 { z[1] } else { 0.0 });
        for (i, (tune, kick)) in
            [(0.205, x * x - y * y), (0.123, -2.0 * x * y)].into_iter().enumerate().take(n)
        {
            let ((sin, cos), q, p) = (f64::sin_cos(TAU * tune), z[i], z[n + i] + kick);
            (z[i], z[n + i]) = (cos * q + sin * p, cos * p - sin * q);
        }
    }
}

pub const SYSTEMS: [System; 8] = [
    System {
        name: "duffing",
        reach: &[1.2, 0.8],
        step: |z| flow(z, 1.5, |q, _, t| q[0] - q[0].powi(3) + 0.3 * (4.0 * t).cos()),
    },
    System {
        name: "morse",
        reach: &[0.7, 0.8],
        step: |z| flow(z, 2.0, |q, _, _| (-q[0]).exp() * ((-q[0]).exp() - 1.0)),
    },
    System { name: "henon", reach: &[0.35, 0.35], step: sextupoles },
    System { name: "twist", reach: &[1.0, 1.0], step: |z| flow(z, 3.0, |q, _, _| -q[0] - q[0].powi(3)) },
    System { name: "sextupoles", reach: &[0.15; 4], step: sextupoles },
    System {
        name: "toda",
        reach: &[0.6; 4],
        step: |z| {
            flow(z, 0.6, |q, i, _| [(-q[0]).exp() - (q[0] - q[1]).exp(), (q[0] - q[1]).exp() - q[1].exp()][i])
        },
    },
    System {
        name: "plummer",
        reach: &[0.8, 0.8, 0.5, 0.5],
        step: |z| flow(z, 0.7, |q, i, _| -q[i] / (1.0 + q[0] * q[0] + q[1] * q[1]).powf(1.5)),
    },
    System {
        name: "quartic",
        reach: &[1.0, 0.1, 1.0, 0.1],
        step: |z| flow(z, 0.8, |q, i, _| -q[i] * (1.0 + i as f64 + q[1 - i] * q[1 - i]) - q[i].powi(3)),
    },
];

impl System {
    pub fn planes(&self) -> usize {
        self.reach.len() / 2
    }

    /// After each step the momenta are multiplied by `retained`.
    pub fn orbit(&self, start: Vec<f64>, steps: usize, retained: f64) -> Orbit {
        let next = |z: &Vec<f64>| {
            let mut z = z.clone();
            (self.step)(&mut z);
            z[self.planes()..].iter_mut().for_each(|p| *p *= retained);
            Some(z)
        };
        std::iter::successors(Some(start), next).take(steps + 1).collect()
    }

    /// Orbits from all over the box.
    pub fn orbits(&self, count: usize, steps: usize, rng: &mut Rng) -> Vec<Orbit> {
        let mut start = || self.reach.iter().map(|reach| reach * rng.random_range(-1.0..1.0)).collect();
        (0..count).map(|_| self.orbit(start(), steps, 1.0)).collect()
    }

    /// Adds Gaussian noise of this share of the box's reach.
    pub fn noisy(&self, mut orbits: Vec<Orbit>, noise: f64, rng: &mut Rng) -> Vec<Orbit> {
        for z in orbits.iter_mut().flatten() {
            z.iter_mut().zip(self.reach).for_each(|(x, reach)| *x += noise * reach * normal(rng));
        }
        orbits
    }
}

pub fn system(name: &str) -> &'static System {
    SYSTEMS.iter().find(|system| system.name == name).expect("the name of a system")
}

/// Orbits of one step become pairs.
pub fn dataset(orbits: &[Orbit]) -> Dataset {
    let (planes, lengths) = (orbits[0][0].len() / 2, Vec::from_iter(orbits.iter().map(Vec::len)));
    let side = |k: usize| orbits.iter().flat_map(|orbit| &orbit[k]).copied().collect();
    match lengths[0] {
        2 => Dataset::from_pairs(planes, side(0), side(1), Vec::new()),
        _ => Dataset::from_trajectories(planes, orbits.concat().concat(), &lengths, Vec::new()),
    }
    .expect("the orbits are finite")
}

pub const MIXED: &str = "[Ridge(S) o pSh(V) o Ridge(R) o qSh(F); 6] where F, V: mlp(6), R, S: mlp(4)";
pub const POLYNOMIAL: &str = "[Ridge(R); 32] where R: poly(6)";
pub const SMALL: &str = "[Ridge(R); 8] where R: poly(4)";
pub const DEEP: &str = "[pSh(G) o qSh(F); 3] where F, G: mlp(6, 4)";

pub fn fitted(definition: &str, seed: u64, fit: &Fit<'_>, data: &Dataset) -> (DynNetwork, Report) {
    let mut net = DynNetwork::new(definition, data.planes(), seed).expect("a sound definition");
    let report = fit.run(&mut net, data).expect("the data can be fitted");
    (net, report)
}

/// Each pair's mean squared error, with the components in these units. NaN counts as infinite.
pub fn squared_errors(net: &DynNetwork, data: &Dataset, units: &[f64]) -> Vec<f64> {
    let of_pair = |i: usize| {
        let errors = net.forward(data.input(i)).into_iter().zip(data.target(i)).zip(units.iter().cycle());
        mean(errors.map(|((image, target), unit)| ((image - target) / unit).powi(2))).min(f64::INFINITY)
    };
    (0..data.len()).map(of_pair).collect()
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    sum / count
}

pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values[((values.len() as f64 * share) as usize).min(values.len() - 1)]
}
