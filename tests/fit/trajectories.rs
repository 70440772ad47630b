//! Trajectories, whose rollouts must hold.

use symplecto::fit::Uncertainty;
use symplecto::verdict::Verdict;

use super::*;

#[test]
fn noisy_trajectories_roll_out_better_than_single_steps() {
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
    // Given weights, the fit takes the states as they are.
    let mut plain = Net::new(1);
    Fit::new().iterations(200).component_weights(&[1.0; 4]).run(&mut plain, &data.pairs()).unwrap();
    let (of_orbits, of_pairs) = (error(&net), error(&plain));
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

symplectonet! {
    struct Spring = qSh(0.1 * Kin) o pSh(-0.1 * V) where Kin: each(|p| p * p / 2), V: each(|q| k * q * q / 2; k = 1.0);

    #[angles(q1)]
    struct Rotor = qSh(K) o pSh(V) where K: quad, V: mlp(4);
}

#[test]
fn every_step_of_many_short_phases_trains() {
    // Each state is seen twice, so a stride of 2 gives two phases of the same steps.
    let (mut rng, sigma) = (rng(0), 1e-3);
    let mut exact = Spring::<f64, 1>::new(0);
    exact.set_k(2.0);
    let starts = pairs::<1>(5000, 0, |z| z);
    let mut doubled = |z: State<f64, 1>| [z, z].map(|z| z + State::from_fn(|_| sigma * noise(&mut rng)));
    let orbits = starts
        .inputs()
        .iter()
        .map(|&z| Vec::from_iter(exact.orbit(z).take(5).flat_map(&mut doubled).take(9)));
    let data = Trajectories::new(orbits).unwrap().stride(2).unwrap();
    let report = Spring::<f64, 1>::new(0).fit(&data).unwrap();
    let Uncertainty::StandardError(error) = report.constants[0].uncertainty else { panic!("{report}") };
    // One step fixes k to √2 σ / (0.1 q), with q of about 0.55. A seventh of the steps would leave 2.6 times as much.
    let of_all = 2f64.sqrt() * sigma / 0.055 / (data.steps() as f64).sqrt();
    assert!(report.validation_error.is_some() && error < 1.3 * of_all, "{report} beside {of_all:e}");
}

fn rotating() -> Trajectories<f64, 1> {
    let step = |z: &State<f64, 1>| {
        let p = z[1] - 0.05 * z[0].sin();
        Some(State::new([(z[0] + p).rem_euclid(std::f64::consts::TAU)], [p]))
    };
    Trajectories::new([std::iter::successors(Some(State::new([0.0], [0.9])), step).take(400)]).unwrap()
}

#[test]
fn the_reports_verdict_on_a_rotating_orbit_is_that_of_the_data() {
    let report = briefly().run(&mut Rotor::<f64, 1>::new(0), &rotating()).unwrap();
    assert_eq!(report.verdict, Some(Verdict::of(&rotating().pairs(), &[0])));
    assert!(report.verdict.unwrap().one_orbit);
}

#[cfg(feature = "files")]
#[test]
fn an_angle_that_the_network_lacks_is_named() {
    let rows = Vec::from_iter(rotating().states().iter().map(|z| format!("{},{}\n", z[0], z[1])));
    let file = format!("theta,omega\n{}", rows.concat());
    let table = symplecto::data::Reader::new().angles(["theta"]).bytes("rotor.csv", file.as_bytes()).unwrap();
    let error = Planar::new(0).fit(&table.trajectories::<f64, 1, 0>().unwrap()).unwrap_err();
    assert!(
        error == symplecto::FitError::UndeclaredAngle(0) && error.to_string().contains("`#[angles(q1)]`")
    );
}
