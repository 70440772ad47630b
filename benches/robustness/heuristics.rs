//! Switches each heuristic off, on the kind of problem that it is for.

use std::collections::HashMap;

use rand::RngExt;
use symplecto::Dataset;
use symplecto::prelude::*;

use crate::systems::*;

const SEEDS: u64 = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Exact,
    /// 1% of noise.
    Noisy,
    /// The second plane is nothing but noise.
    NoisePlane,
    /// One pair in 50 is off by the data's size.
    Glitches,
    /// Orbits of 60 steps with 0.3% of noise. The error is that after 60 steps.
    Orbits,
    /// The box is so large that its outer part cannot be learned. The error is the share of pairs that do not hold.
    Wide,
}

/// A system, a network, the number of pairs and their kind.
type Case = (&'static str, &'static str, usize, Kind);

const FEW: &[Case] = &[
    ("morse", DEEP, 150, Kind::Exact),
    ("duffing", SMALL, 300, Kind::Exact),
    ("twist", SMALL, 300, Kind::Exact),
    ("sextupoles", SMALL, 200, Kind::Exact),
    ("twist", POLYNOMIAL, 150, Kind::Exact),
    ("plummer", DEEP, 100, Kind::Exact),
];
const NOISY: &[Case] = &[
    ("duffing", MIXED, 100, Kind::Noisy),
    ("toda", POLYNOMIAL, 100, Kind::Noisy),
    ("plummer", DEEP, 100, Kind::Noisy),
    ("quartic", POLYNOMIAL, 200, Kind::NoisePlane),
];
const FIVE_BLOCKS: &str =
    "pSh(G2) o qSh(F2) o St(Phi) o pSh(G1) o qSh(F1) where F1, G1, F2, G2: mlp(12, 8), Phi: mlp(10)";
const TOO_SMALL: &[Case] =
    &[("duffing", FIVE_BLOCKS, 1000, Kind::Exact), ("twist", FIVE_BLOCKS, 1000, Kind::Exact)];
const MANY: &[Case] = &[("duffing", SMALL, 20_000, Kind::Exact)];
const FORMULA: &str = "(qSh(K) o pSh(-V) o qSh(K))^20 where K: each(|p| p * p / m; m = 1e30), V: each(|q| a * q^2 + b * q^4; a = 1e-30, b = 1e-25)";

const HEURISTICS: [(&str, &[Case]); 13] = [
    ("robust-loss", &[("duffing", SMALL, 300, Kind::Glitches), ("toda", SMALL, 300, Kind::Glitches)]),
    ("core", &[("twist", SMALL, 1000, Kind::Wide), ("duffing", SMALL, 1000, Kind::Wide)]),
    ("plain", TOO_SMALL),
    ("few", TOO_SMALL),
    ("corrections", FEW),
    ("starts", FEW),
    ("extension", &[("duffing", MIXED, 300, Kind::Exact), ("twist", POLYNOMIAL, 300, Kind::Exact)]),
    (
        "last-pass",
        &[
            ("twist", SMALL, 60, Kind::Orbits),
            ("quartic", SMALL, 60, Kind::Orbits),
            ("toda", SMALL, 60, Kind::Orbits),
        ],
    ),
    ("prior", NOISY),
    ("balance", &[("quartic", SMALL, 300, Kind::NoisePlane)]),
    ("rollouts", &[("twist", SMALL, 600, Kind::Orbits), ("quartic", SMALL, 600, Kind::Orbits)]),
    ("magnitudes", &[("twist", FORMULA, 200, Kind::Exact)]),
    ("subset", MANY),
];

/// The training and the test data.
fn data((name, _, pairs, kind): Case, seed: u64) -> [Dataset; 2] {
    let (system, mut rng) = (system(name), rng(500 + seed));
    let steps = if kind == Kind::Orbits { 60 } else { 1 };
    let [mut training, mut test] = [pairs / steps, 1000].map(|count| system.orbits(count, steps, &mut rng));
    match kind {
        Kind::Exact => {}
        Kind::Noisy => training = system.noisy(training, 1e-2, &mut rng),
        Kind::Glitches => {
            training.iter_mut().step_by(50).for_each(|pair| pair[1][0] += rng.random_range(-2.0..2.0))
        }
        Kind::NoisePlane => {
            for pair in training.iter_mut().chain(&mut test) {
                *pair = system.orbit(vec![pair[0][0], 0.0, pair[0][2], 0.0], 1, 1.0);
                pair.iter_mut().for_each(|z| (z[1], z[3]) = (normal(&mut rng), normal(&mut rng)));
            }
        }
        Kind::Orbits => {
            test = training.iter().map(|orbit| vec![orbit[0].clone(), orbit[steps].clone()]).collect();
            training = system.noisy(training, 3e-3, &mut rng);
        }
        Kind::Wide => {
            for pair in training.iter_mut().chain(&mut test) {
                *pair = system.orbit(pair[0].iter().map(|x| 4.0 * x).collect(), 1, 1.0);
            }
        }
    }
    [dataset(&training), dataset(&test)]
}

/// The logarithms of the squared error that 99 in 100 test pairs stay within, and of the seconds, as means over seeds.
fn measure(case: Case, fit: &Fit<'_>) -> [f64; 2] {
    let of_seed = |seed: u64| {
        let [training, test] = data(case, seed);
        let (net, report) = fitted(case.1, seed, fit, &training);
        let error = match case.3 {
            Kind::Orbits => {
                quantile(&squared_errors(&net.pow(60).expect("a small power"), &test, &[1.0]), 0.5)
            }
            Kind::Wide => {
                let spread = 4.0 * system(case.0).reach[0] / 3f64.sqrt();
                mean(squared_errors(&net, &test, &[spread]).into_iter().map(|error| f64::from(error > 1e-6)))
            }
            Kind::NoisePlane => quantile(&squared_errors(&net, &test, &[1.0, f64::INFINITY]), 0.99),
            _ => quantile(&squared_errors(&net, &test, &[1.0]), 0.99),
        };
        [error.min(1.0).ln(), report.elapsed.as_secs_f64().ln()]
    };
    let results = Vec::from_iter((0..SEEDS).map(of_seed));
    [0, 1].map(|i| mean(results.iter().map(|result| result[i])))
}

pub fn run(names: &[&str]) {
    println!("| Without | Test error, times | Time, times |\n|---|---|---|");
    let mut with_all = HashMap::new();
    for (heuristic, cases) in
        HEURISTICS.into_iter().filter(|(name, _)| names.is_empty() || names.contains(name))
    {
        let mut change = |&case: &Case| {
            let (with, without) = (
                *with_all.entry(case).or_insert_with(|| measure(case, &Fit::new())),
                measure(case, &Fit::new().without(heuristic)),
            );
            [without[0] - with[0], without[1] - with[1]]
        };
        let changes = Vec::from_iter(cases.iter().map(&mut change));
        let [error, time] = [0, 1].map(|i| mean(changes.iter().map(|change| change[i])).exp());
        println!("| {heuristic} | {error:.2e} | {time:.2} |");
    }
}
