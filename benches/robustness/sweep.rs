//! Spoils up to a tenth of the rows by 5 to 10⁶ times their spread, and fits with and without them.

use rand::RngExt;
use symplecto::prelude::*;

use crate::systems::*;

pub fn run(cases: u64) {
    let (mut ratios, mut named, mut clean) = (Vec::new(), [0, 0], [0, 0]);
    for seed in 0..cases {
        let (mut rng, system) = (rng(seed), &SYSTEMS[seed as usize % SYSTEMS.len()]);
        // Particles escape from two of the systems.
        let shapes = if ["henon", "morse"].contains(&system.name) { 2 } else { 3 };
        let (count, steps) = [(400, 1), (1000, 1), (30, 20)][rng.random_range(0..shapes)];
        let (noise, network) =
            ([0.0, 0.0, 1e-5, 1e-2][rng.random_range(0..4)], [MIXED, POLYNOMIAL][rng.random_range(0..2)]);
        let mut orbits = system.noisy(system.orbits(count, steps, &mut rng), noise, &mut rng);
        let (sound, test) = (dataset(&orbits), dataset(&system.orbits(1000, 1, &mut rng)));

        // A row is a pair, or one state of a trajectory.
        let (share, mut is_spoilt) =
            (rng.random_range(0.01..0.1) / if steps == 1 { 2.0 } else { 1.0 }, vec![false; sound.len()]);
        for (first, orbit) in (0..).step_by(steps).zip(&mut orbits) {
            for (k, z) in orbit.iter_mut().enumerate() {
                if rng.random::<f64>() < share {
                    let c = rng.random_range(0..z.len());
                    let size = 5.0 * 2e5f64.powf(rng.random()) * system.reach[c] / 3f64.sqrt();
                    z[c] += if rng.random() { size } else { -size };
                    is_spoilt[first + k.max(1) - 1..first + steps.min(k + 1)].fill(true);
                }
            }
        }
        let weights = Vec::from_iter(is_spoilt.iter().map(|&spoilt| f64::from(!spoilt)));
        let (alone, of_clean) =
            fitted(network, seed, &Fit::new().effort(0.3).sample_weights(&weights), &sound);
        let (net, report) = fitted(network, seed, &Fit::new().effort(0.3), &dataset(&orbits));

        let (spoilt, found) = (
            weights.iter().filter(|&&w| w == 0.0).count(),
            report.set_aside.iter().filter(|&&i| is_spoilt[i]).count(),
        );
        named = [named[0] + found, named[1] + spoilt];
        clean = [clean[0] + of_clean.set_aside.len(), clean[1] + sound.len() - spoilt];
        // Polynomials may overflow outside the data, with or without bad values.
        let inside = |net| {
            let errors = squared_errors(net, &test, &[1.0]).into_iter().zip(0..);
            mean(
                errors
                    .filter(|&(_, i)| of_clean.region.contains_slice(test.input(i)))
                    .map(|(error, _)| error),
            )
        };
        ratios.push(inside(&net) / inside(&alone));
        println!(
            "{seed:3} {:10} {count:4} × {steps:2}, noise {noise:5.0e}: test mse {:.1e}, {:5.2} times the clean rows'; named {found} of {spoilt}, and {} others; {}",
            system.name,
            inside(&net),
            ratios[ratios.len() - 1],
            report.set_aside.len() - found,
            report.grade,
        );
    }
    let within = ratios.iter().filter(|&&ratio| ratio < 10.0).count();
    println!(
        "within 10 times: {within} of {cases}; median {:.2}, worst {:.1}",
        quantile(&ratios, 0.5),
        quantile(&ratios, 1.0)
    );
    println!("spoilt pairs named: {} of {}; clean ones: {} of {}", named[0], named[1], clean[0], clean[1]);
}
