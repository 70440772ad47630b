//! Learning from a function.

use std::cell::Cell;
use std::ops::ControlFlow;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::FitError;
use symplecto::fit::{Grade, LearnError, Learned, StepError, Stop, Tracker};
use symplecto::prelude::*;

/// A sextupole and a rotation, behind a wall at |q| = 1.
fn cell(z: &mut [f64], phase: f64, strength: f64) {
    let ((sin, cos), q, p) = (phase.sin_cos(), z[0], z[1] + strength * z[0] * z[0]);
    z.copy_from_slice(&if q.abs() < 1.0 { [cos * q + sin * p, cos * p - sin * q] } else { [f64::NAN; 2] });
}

fn step(phase: f64, strength: f64) -> impl FnMut(&mut [f64]) -> Result<(), StepError> {
    move |states| {
        assert!(!states.is_empty() && states.iter().all(|x| x.is_finite()), "a step sees no lost particle");
        states.chunks_mut(2).for_each(|z| cell(z, phase, strength));
        Ok(())
    }
}

fn tracker<'a>() -> Tracker<'a> {
    let net = DynNetwork::new("pSh(G) o qSh(F) o pSh(V) where F, G: quad, V: poly(3)", 1, 0).unwrap();
    Tracker::new(1).network(net).samples(400)
}

fn starts(reach: f64) -> Vec<f64> {
    (1..=40).flat_map(|i| [reach * f64::from(i) / 40.0, 0.0]).collect()
}

#[test]
fn segments_are_composed_in_order_and_identical_ones_fitted_once() {
    let (a, b) = ((0.9, 1.0), (0.4, -0.5));
    for (cells, weights) in [(vec![a, a, b, a, a, b], 2), (vec![a, b, b, a], 3)] {
        let ring =
            cells.iter().fold(tracker(), |ring, &(phase, strength)| ring.segment(step(phase, strength)));
        // The outer starts are lost.
        let learned = Fit::new().learn(ring, &starts(1.2)).unwrap();
        let places = |cell| Vec::from_iter((0..cells.len()).filter(|&i| cells[i] == cell));
        assert_eq!(Vec::from_iter(learned.segments.iter().map(|s| s.places.clone())), [a, b].map(places));
        assert_eq!(learned.map.params().len(), weights * learned.segments[0].map.params().len());
        assert_eq!(learned.report.grade, Grade::Holds, "{}", learned.report);
        assert!(learned.report.validation_error.unwrap() < 1e-16, "{}", learned.report);

        let mut z = [0.1, -0.07];
        let image = learned.map.forward(&z);
        cells.iter().for_each(|&(phase, strength)| cell(&mut z, phase, strength));
        assert!((image[0] - z[0]).hypot(image[1] - z[1]) < 1e-8);
    }
}

#[test]
fn segments_that_agree_only_on_the_starts_are_distinct() {
    let drift = |length: f64| {
        move |states: &mut [f64]| {
            states.chunks_mut(2).for_each(|z| z[0] += length * z[1]);
            Ok(())
        }
    };
    let ring = tracker().segment(drift(0.1)).segment(drift(0.2)).segment(step(0.9, 0.3));
    assert_eq!(Fit::new().learn(ring, &starts(0.3)).unwrap().segments.len(), 3);
}

#[test]
fn new_samples_go_where_the_error_is_largest() {
    let kick = |q: f64| 0.2 * (-(12.0 * (q - 0.5)).powi(2)).exp();
    let bump = Tracker::new(1).turns(1).segment(|states| {
        states.chunks_mut(2).for_each(|z| z[1] += kick(z[0]));
        Ok(())
    });
    let bump = bump.network(DynNetwork::new("pSh(V) where V: mlp(12)", 1, 0).unwrap());
    // Few starts are near the bump.
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let position = |i: usize| if i < 12 { 0.2 + 0.05 * i as f64 } else { -(i as f64) / 200.0 };
    let starts = Vec::from_iter((0..200).flat_map(|i| [position(i), rng.random_range(-1.0..1.0)]));
    let Learned { map, data, .. } = Fit::new().learn(bump, &starts).unwrap();
    let near = (200..data.len()).filter(|&i| data.input(i)[0] > 0.0).count();
    assert!(near >= 10 && near > (data.len() - 200) / 4, "{near} of {}", data.len() - 200);
    assert!([0.43, 0.48, 0.57].iter().all(|&q| (map.forward(&[q, 0.0])[1] - kick(q)).abs() < 1e-3));
}

#[test]
fn a_composition_that_fails_is_graded_so() {
    let linear = DynNetwork::new("pSh(G) o qSh(F) o pSh(V) where F, G, V: quad", 1, 0).unwrap();
    let ring = (0..20).fold(tracker().network(linear), |ring, _| ring.segment(step(1.3, 1.0)));
    let report = Fit::new().learn(ring, &starts(0.4)).unwrap().report;
    assert_eq!(report.grade, Grade::DoesNotHold, "{report}");
    assert!(report.validation_error.unwrap() > 1e-6 && report.diagnosis.is_some());
}

#[test]
fn failures_name_their_cause() {
    let calls = Cell::new(0);
    let counted = || {
        tracker().segment(|_| {
            calls.set(calls.get() + 1);
            Ok(())
        })
    };
    let learn = |tracker, starts: &[f64]| Fit::new().learn(tracker, starts).unwrap_err().to_string();
    assert!(learn(counted(), &[0.0; 3]).contains("not whole states"));
    assert!(learn(counted(), &[f64::NAN; 2]).contains("no finite start"));
    assert!(learn(counted().angles(&[0]), &starts(0.1)).contains("angle"));
    assert!(learn(counted().turns(1 << 40), &starts(0.1)).contains("2 GiB"));
    assert_eq!(calls.get(), 0);
    assert!(learn(tracker(), &starts(0.1)).contains("no segment"));
    assert!(learn(tracker().segment(step(1.0, 1.0)), &[2.0, 0.0]).contains("only 0 particles"));
    let failing = tracker().segment(step(1.0, 1.0)).segment(|_| Err("no beam".into()));
    assert_eq!(learn(failing, &starts(0.1)), "segment 1 failed: no beam");

    let ring = tracker().segment(step(1.0, 1.0)).segment(step(0.5, 1.0));
    let stopped = Fit::new().callback(|_| ControlFlow::Break(())).learn(ring, &starts(0.1));
    assert!(matches!(stopped, Err(LearnError::Fit(FitError::Untrained(Stop::Callback)))));
}
