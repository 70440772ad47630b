//! The grade, the region and the likely cause.

use symplecto::fit::{Diagnosis, Grade, Record, Report};
use symplecto::verdict::Cause;

use super::*;

fn report(data: &Pairs<f64, 1>) -> Report {
    briefly().run(&mut Planar::new(0), data).unwrap()
}

/// A turn near the centre, and beyond a radius of 0.6 a twist that no small network follows.
fn wild_outside(z: State<f64, 1>) -> State<f64, 1> {
    let (sin, cos) = (0.5 + 0.3 * z.norm().powi(2) + 300.0 * (z.norm() - 0.6).max(0.0).powi(2)).sin_cos();
    State::new([cos * z[0] + sin * z[1]], [cos * z[1] - sin * z[0]])
}

#[test]
fn the_core_is_learned_where_the_outer_data_cannot_be() {
    let mut net = Planar::new(0);
    let report = net.fit(&pairs(1500, 0, wild_outside)).unwrap();
    assert_eq!(
        (report.grade, &report.diagnosis),
        (Grade::HoldsInPart, &Some(Diagnosis::OuterData)),
        "{report}"
    );
    assert!(report.to_string().starts_with("map: holds in part\nregion: 2"), "{report}");
    let test = pairs(2000, 1, wild_outside);
    let inside = Vec::from_iter(test.inputs().iter().filter(|z| report.region.contains(z)));
    let holding =
        inside.iter().filter(|&&&z| (net.forward(z) - wild_outside(z)).norm() < 1e-3 * 0.58 * 2f64.sqrt());
    assert!(inside.len() > 400 && 100 * holding.count() >= 95 * inside.len(), "{report}");

    #[cfg(feature = "files")]
    {
        let stored: Record = serde_json::from_str(&serde_json::to_string(&report.record()).unwrap()).unwrap();
        assert!(test.inputs().iter().all(|z| stored.region.contains(z) == report.region.contains(z)));
    }
}

#[test]
fn escaping_particles_leave_the_map_of_the_others_accurate() {
    let escapes = |z: &State<f64, 1>| z.norm() > 1e3;
    let orbit = |&z: &State<f64, 1>| {
        Vec::from_iter(
            std::iter::successors(Some(z * 0.62), |&z| Some(henon(z))).take(4).take_while(|z| !escapes(z)),
        )
    };
    let data = Trajectories::new(pairs::<1>(300, 0, |z| z).inputs().iter().map(orbit)).unwrap().pairs();
    assert!(data.targets().iter().any(|z| z.norm() > 10.0));
    let mut net = Planar::new(0);
    let report = net.fit(&data).unwrap();
    let inner = pairs(200, 1, |z| henon(z * 0.3));
    let worst = inner
        .inputs()
        .iter()
        .zip(inner.targets())
        .map(|(&z, &w)| (net.forward(z * 0.3) - w).norm())
        .fold(0.0, f64::max);
    assert!(worst < 1e-4 && report.grade != Grade::DoesNotHold, "{worst:e}\n{report}");
}

#[test]
fn noise_explains_an_error_and_misfit_does_not() {
    let mut rng = rng(1);
    let noisy = report(&pairs(600, 0, |z| pendulum(z) + State::from_fn(|_| 0.02 * noise(&mut rng))));
    assert!(noisy.grade == Grade::Holds && (0.03..0.04).contains(&noisy.accuracy.noise.unwrap()), "{noisy}");
    assert!(noisy.to_string().starts_with("map: holds\nrelative error: ") && noisy.diagnosis.is_none());

    let rippled = pairs(600, 0, |z| pendulum(State::new(z.q, [z[1] + 0.01 * (20.0 * z[0]).sin()])));
    let misfit = report(&rippled);
    assert_eq!(
        (misfit.grade, &misfit.diagnosis),
        (Grade::DoesNotHold, &Some(Diagnosis::NetworkTooSmall)),
        "{misfit}"
    );
    assert!(misfit.set_aside.is_empty() && misfit.to_string().contains("\ncure: add blocks"), "{misfit}");
    assert_eq!(
        briefly().relative_tolerance(0.2).run(&mut Planar::new(0), &rippled).unwrap().grade,
        Grade::Holds
    );
}

#[test]
fn each_failure_names_its_cause() {
    let mut rng = rng(1);
    let cause = |data: &Pairs<f64, 1>| {
        let report = report(data);
        assert_eq!(report.grade, Grade::DoesNotHold, "{report}");
        report.diagnosis.unwrap()
    };
    assert_eq!(cause(&pairs(400, 0, |_| State::from_fn(|_| noise(&mut rng)))), Diagnosis::Scattered);
    assert_eq!(cause(&pairs(12, 0, |z| henon(z * 0.8) * 1.25)), Diagnosis::TooFewData);
    let damped = cause(&pairs(400, 0, |z| pendulum(State::new(z.q, z.p * 0.8))));
    assert!(matches!(damped, Diagnosis::NotSymplectic(Cause::Friction { .. })), "{damped}");
    let stopped = Fit::new().iterations(2).run(&mut Planar::new(0), &pairs(400, 0, pendulum)).unwrap();
    assert_eq!(stopped.diagnosis, Some(Diagnosis::StoppedEarly));

    let rest = Trajectories::new([[State::new([1.25], [-0.5]); 50]]).unwrap();
    let still = Planar::new(0).fit(&rest).unwrap();
    assert!(still.to_string().contains("nothing moves") && still.rollouts.is_none(), "{still}");
}

#[test]
fn the_gain_is_over_the_best_linear_map() {
    // The best line through a cubic on [−1, 1] leaves x³ − 0.6 x, whose median size is 0.137.
    let kicked = report(&pairs(1000, 0, |z| State::new(z.q, [z[1] + 0.01 * z[0].powi(3)])));
    let own = kicked.accuracy.quarters.iter().sum::<f64>() / 4.0;
    let linear = 0.01 * 0.137 / 0.577 / 2f64.sqrt();
    assert!((0.3..3.0).contains(&(kicked.accuracy.gain.unwrap() * own / linear)), "{kicked}");
}

#[test]
fn a_map_of_pure_noise_is_no_worse_than_its_start() {
    for seed in 9..14 {
        let mut rng = rng(seed);
        let report = report(&pairs(400, 0, |_| State::from_fn(|_| noise(&mut rng))));
        assert!(report.training_error < 2.0 && report.set_aside.len() < 10, "{report}");
    }
}
