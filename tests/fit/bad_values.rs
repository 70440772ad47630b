//! Glitches, sentinels and escaping particles.

use symplecto::fit::Grade;

use super::*;

/// Moves one number of every `period`th pair by 5 to 10⁶ times the spread, and gives those pairs.
fn spoil(data: &Pairs<f64, 1>, period: usize) -> (Pairs<f64, 1>, Vec<usize>) {
    let (mut rng, mut sides) = (rng(7), [data.inputs().to_vec(), data.targets().to_vec()]);
    let spoilt = Vec::from_iter((3..data.len()).step_by(period));
    for &i in &spoilt {
        let size = 0.6 * 5.0 * 2e5f64.powf(rng.random()) * if rng.random() { 1.0 } else { -1.0 };
        sides[rng.random_range(0..2)][i][rng.random_range(0..2)] += size;
    }
    (Pairs::new(&sides[0], &sides[1]).unwrap(), spoilt)
}

#[test]
fn a_tenth_of_spoilt_pairs_are_named_and_cost_no_accuracy() {
    for sigma in [0.0, 1e-3] {
        let mut rng = rng(1);
        let (clean, test) = (
            pairs(400, 0, |z| pendulum(z) + State::from_fn(|_| sigma * noise(&mut rng))),
            pairs(400, 1, pendulum),
        );
        let ((dirty, spoilt), mut nets) = (spoil(&clean, 10), [Planar::new(0), Planar::new(0)]);
        let of_clean = briefly().run(&mut nets[0], &clean).unwrap();
        let report = briefly().run(&mut nets[1], &dirty).unwrap();
        assert!(of_clean.set_aside.is_empty() && of_clean.grade == Grade::Holds, "{of_clean}");
        assert_eq!((&report.set_aside, report.grade), (&spoilt, Grade::Holds), "{report}");
        assert!(nets[1].loss(&test) < 10.0 * nets[0].loss(&test), "{report}\n{of_clean}");
        assert!(report.to_string().contains("\nset aside: 40 of 400 pairs, counted from 0: 3, 13, 23,"));
        assert!(report.region.bounds().iter().all(|&(low, high)| low > -1.0 && high < 1.0));
    }
}

#[test]
fn a_glitch_of_a_few_times_the_noise_is_named() {
    let (mut rng, mut index) = (rng(1), 0);
    let data = pairs(1000, 0, |z| {
        index += 1;
        pendulum(z)
            + State::from_fn(|c| 1e-5 * (noise(&mut rng) + if index == 500 && c == 1 { 12.0 } else { 0.0 }))
    });
    assert_eq!(briefly().run(&mut Planar::new(0), &data).unwrap().set_aside, [499]);
}

#[test]
fn a_bad_state_costs_a_trajectory_its_two_steps_and_not_its_rollouts() {
    let orbit = |k: u8| {
        Vec::from_iter(
            std::iter::successors(Some(State::new([0.25 * f64::from(k)], [0.0])), |&z| Some(pendulum(z)))
                .take(101),
        )
    };
    let mut orbits = Vec::from_iter((1..=5).map(orbit));
    (orbits[1][40][0], orbits[2][95][1]) = (-999.0, 4.0);
    let report = briefly().run(&mut Planar::new(0), &Trajectories::new(orbits).unwrap()).unwrap();
    assert_eq!((&report.set_aside[..], report.grade), (&[139, 140, 294, 295][..], Grade::Holds), "{report}");
    assert!(report.training_error < 1e-12 && report.rollouts.unwrap().horizon == 100);
}

#[test]
fn every_bad_value_of_large_data_is_named() {
    let (data, spoilt) = spoil(&pairs(100_000, 0, pendulum), 997);
    let report = Fit::new().iterations(60).run(&mut Planar::new(0), &data).unwrap();
    assert!(report.set_aside == spoilt && report.validation_error.unwrap() < 1e-10, "{report}");
}

#[cfg(feature = "files")]
#[test]
fn the_rows_of_the_file_are_listed() {
    let (data, _) = spoil(&pairs(100, 0, pendulum), 50);
    let rows = data
        .inputs()
        .iter()
        .zip(data.targets())
        .map(|(z, w)| format!("{},{},{},{}\n", z[0], z[1], w[0], w[1]));
    let file = format!("# a title\nq,p,q_next,p_next\n{}", rows.collect::<String>());
    let data: Pairs<f64, 1> =
        symplecto::data::Reader::new().bytes("pairs.csv", file.as_bytes()).unwrap().pairs().unwrap();
    let report = briefly().run(&mut Planar::new(0), &data).unwrap();
    assert!(
        report.set_aside_rows == [6, 56] && report.to_string().contains("rows, counted from 1: 6, 56\n"),
        "{report}"
    );
}
