//! Trajectories, whose rollouts must hold.

use super::*;

#[test]
fn noisy_trajectories_roll_out_better_than_their_pairs() {
    let orbit = |z: Z| std::iter::successors(Some(z), |&z| Some(pendulums(z, 0.3)));
    let (starts, mut rng) = (coupled(3, 0).map(|z| z * 0.6).unwrap(), rng(1));
    let mut seen = |z: Z| z + Z::from_fn(|_| 3e-3 * noise(&mut rng));
    let orbits = starts.inputs().iter().map(|&z| orbit(z).take(301).map(&mut seen).collect::<Vec<_>>());
    let data = Trajectories::new(orbits).unwrap();
    let error = |net: &Net| {
        let end = |&z: &Z| (net.orbit(z).nth(300).unwrap() - orbit(z).nth(300).unwrap()).norm();
        starts.inputs().iter().map(end).sum::<f64>()
    };
    let mut net = Net::new(1);
    let report = Fit::new().iterations(200).run(&mut net, &data).unwrap();
    let (of_orbits, of_pairs) = (error(&net), error(&fitted(&data.pairs(), 200)));
    println!("{report}\n{of_orbits:e} beside {of_pairs:e}");
    assert!(of_orbits < 0.5 * of_pairs, "{of_orbits:e} beside {of_pairs:e}");
    let rollouts = report.rollouts.unwrap();
    assert!(rollouts.horizon > 30 && rollouts.errors.len() == 300);
}

#[test]
fn the_horizon_ends_where_rollouts_fail_and_one_orbit_covers_no_area() {
    let circle = (0..2000).map(|t| f64::from(t).sin_cos()).map(|(s, c)| Z::new([c, 0.0], [-s, 0.0]));
    // A kick to the phase in the held-out stretch, which no map foresees.
    let kicked = circle.enumerate().map(|(t, z)| if t > 1850 { -z } else { z });
    let report =
        Fit::new().iterations(60).run(&mut Net::new(0), &Trajectories::new([kicked]).unwrap()).unwrap();
    assert_eq!(report.rollouts.as_ref().unwrap().horizon, 1850 - 1799, "{report}");
    assert!(report.region.contains(&Z::new([0.6, 0.0], [0.8, 0.0])) && !report.region.contains(&Z::zero()));
}
