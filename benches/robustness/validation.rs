//! The validation error of varied fits, over their error on fresh data.

use rand::RngExt;
use symplecto::prelude::*;

use crate::systems::*;

pub fn run(cases: u64) {
    let (mut everywhere, mut inside) = (Vec::new(), Vec::new());
    for seed in 0..cases {
        let mut rng = rng(1000 + seed);
        let kind =
            ["pairs", "pairs", "second", "repeated", "orbits", "decaying", "second"][seed as usize % 7];
        let names: &[&str] = match kind {
            "decaying" => &["duffing", "twist"],
            "orbits" => &["duffing", "twist", "toda", "plummer", "quartic"],
            _ => &SYSTEMS.map(|system| system.name),
        };
        let system = system(names[rng.random_range(0..names.len())]);
        let network = [MIXED, POLYNOMIAL, SMALL, DEEP][rng.random_range(0..4)];
        let network = if kind == "decaying" { format!("Damp(gamma) o {MIXED}") } else { network.into() };
        let (size, noise) =
            ((50.0 * 24f64.powf(rng.random())) as usize, [0.0, 0.0, 0.0, 1e-4, 1e-2][rng.random_range(0..5)]);
        let (training, fresh) = match kind {
            "orbits" => (system.orbits(20 + size / 30, 12, &mut rng), system.orbits(80, 12, &mut rng)),
            "decaying" => {
                // Fresh orbits start a little inside those that train.
                let starts = system.orbits(3 + size / 100, 0, &mut rng).concat();
                let from = |scale: f64| {
                    starts.iter().map(move |z| system.orbit(z.iter().map(|x| scale * x).collect(), 100, 0.9))
                };
                (from(1.0).collect(), [0.95, 0.9, 0.85].into_iter().flat_map(from).collect())
            }
            _ => (system.orbits(size, 1, &mut rng), system.orbits(1000, 1, &mut rng)),
        };
        let [training, fresh] = [training, fresh].map(|orbits| system.noisy(orbits, noise, &mut rng));
        let copies = if kind == "repeated" { 6 } else { 1 };
        let (data, fresh) = (dataset(&vec![training; copies].concat()), dataset(&fresh));

        let fit = Fit::new().effort(0.2);
        let (mut net, mut report) = fitted(&network, seed, &fit, &data);
        if kind == "second" {
            report = fit.run(&mut net, &data).expect("a trained network can be fitted");
        }
        let (estimate, errors) =
            (report.validation_error.unwrap_or(f64::NAN), squared_errors(&net, &fresh, &[1.0]));
        let covered = (0..fresh.len()).filter(|&i| report.region.contains_slice(fresh.input(i)));
        let ratios =
            [mean(errors.iter().copied()), mean(covered.map(|i| errors[i]))].map(|error| estimate / error);
        println!(
            "{seed:3} {kind:8} {:10} {:4} pairs, noise {noise:5.0e}: {estimate:.1e}, which is {:.1e} and {:.1e} times the fresh error; {}",
            system.name,
            data.len(),
            ratios[0],
            ratios[1],
            report.grade,
        );
        everywhere.push(ratios[0]);
        inside.push(ratios[1]);
    }
    for (name, ratios) in [("all fresh data", everywhere), ("those inside the region", inside)] {
        let count = |range: std::ops::Range<f64>| ratios.iter().filter(|ratio| range.contains(ratio)).count();
        println!(
            "{name}: {} of {cases} within 10 times, {} over 100 times too low",
            count(0.1..10.0),
            count(0.0..0.01)
        );
    }
}
