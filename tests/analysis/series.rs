//! The normal form and the Hamiltonian.

use std::f64::consts::{PI, TAU};

use symplecto::analysis::{AnalysisError, Hamiltonian};
use symplecto::prelude::*;

use crate::{assert_near, henon_map, net, standard_map, states};

#[test]
fn the_henon_map_has_its_detuning() {
    for tune in [0.205, 0.31, 0.72] {
        let expected = -(3.0 / (PI * tune).tan() + 1.0 / (3.0 * PI * tune).tan()) / (16.0 * PI);
        assert_near(&henon_map(tune).detuning(&[0.0; 2], 1).unwrap().matrix(), &[expected], 1e-13);
    }
}

#[test]
fn the_normal_form_undoes_a_change_of_coordinates() {
    let definition = "A o Rot(H) o A^-1 where A = qSh(F) o pSh(V) o St(S), S: each(|x| x + x^2),
        H: formula(|[x, y]| 4.1 * x + 1.3 * y + x * y - x^2 + x^2 * y + y^4),
        F: formula(|[x, y]| 0.1 * x * y + sin(x)), V: formula(|[x, y]| 0.2 * x * y^2 + x^3 / 9 + y)";
    let (map, centre) = (net(definition, 2), [1.1, 0.0, 0.0, 1.0]);
    let detuning = map.detuning(&centre, 3).unwrap();
    assert_near(&detuning.matrix(), &[-2.0 / TAU, 1.0 / TAU, 1.0 / TAU, 0.0], 1e-11);
    let (x, y) = (0.3, 0.2);
    let tunes = [4.1 + y - 2.0 * x + 2.0 * x * y, 1.3 + x + x * x + 4.0 * y * y * y].map(|omega| omega / TAU);
    assert_near(&detuning.evaluate(&[x, y]), &tunes, 1e-8);
}

#[test]
fn a_resonance_or_a_saddle_has_no_detuning() {
    for (tune, order) in [(1.0 / 3.0, 3), (0.25, 4)] {
        assert_eq!(henon_map(tune).detuning(&[0.0; 2], 1), Err(AnalysisError::Resonance { order }));
    }
    assert!(henon_map(0.2).detuning(&[0.0; 2], 1).is_ok());
    assert_eq!(henon_map(0.2).detuning(&[0.0; 2], 2), Err(AnalysisError::Resonance { order: 5 }));
    assert!(matches!(standard_map().at(&[0.5]).detuning(&[0.0; 2], 1), Err(AnalysisError::Unstable { .. })));
    assert!(matches!(henon_map(0.21).detuning(&[0.0; 2], usize::MAX), Err(AnalysisError::TooLarge(_))));
}

/// The flow of H = J + J² for the time h, after the shear p ← p + q²: so H is that of J = (q² + (p + q²)²)/2.
fn bent_twist() -> (DynNetwork, impl Fn(&[f64]) -> f64) {
    let map = net("(h) = pSh(-V) o Rot(h * H) o pSh(V) where V: each(|q| q^3 / 3), H: each(|j| j + j^2)", 1);
    let action = |z: &[f64]| (z[0].powi(2) + (z[1] + z[0].powi(2)).powi(2)) / 2.0;
    (map, move |z| action(z) + action(z).powi(2))
}

#[track_caller]
fn check(found: &Hamiltonian, at: &[f64], exact: impl Fn(&[f64]) -> f64, tolerance: f64) {
    for step in states(20, at.len() / 2, 0.7).chunks(at.len()) {
        let z = Vec::from_iter(at.iter().zip(step).map(|(at, step)| at + step));
        assert_near(&[found.evaluate(step)], &[exact(&z) - exact(at)], tolerance);
    }
}

#[test]
fn the_hamiltonian_of_a_flow_is_exact_for_any_step_and_centre() {
    let (family, exact) = bent_twist();
    for (at, h, tolerance) in [([0.0; 2], 0.01, 1e-12), ([0.0; 2], -1.4, 1e-11), ([0.3, -0.2], 0.05, 1e-8)] {
        check(&family.at(&[h]).hamiltonian(&at, 8, h).unwrap(), &at, &exact, tolerance);
    }
}

#[test]
fn drifts_falls_and_saddles_have_hamiltonians() {
    let fall = net("qSh(T / 2) o pSh(-V) o qSh(T / 2) where T: each(|p| p^2 / 6), V: each(|q| 9.81 * q)", 1);
    assert_eq!(fall.hamiltonian(&[0.0; 2], 4, 1.0).unwrap().to_string(), "9.81*q + 0.166667*p^2");
    let shown = fall.hamiltonian(&[-2.0, 0.0], 2, -1.0).unwrap().named(&["y", "v"]);
    assert_eq!(format!("{shown:.2}"), "-9.8*(y + 2) - 0.17*v^2");
    let saddle =
        net("St(S) where S: formula(|[x, y]| x + 0.5 * y + x * y)", 2).hamiltonian(&[0.0; 4], 5, 1.0);
    assert_eq!(saddle.unwrap().to_string(), "q1*p1 + 0.5*q2*p2 + q1*q2*p1*p2");
}

#[test]
fn a_long_step_a_resonance_and_friction_have_none() {
    let family = bent_twist().0;
    for (h, order) in [(PI, 2), (2.0, 4), (4.0, 6)] {
        assert!(matches!(
            family.at(&[h]).hamiltonian(&[0.0; 2], order, h),
            Err(AnalysisError::StepTooLong(_))
        ));
    }
    let far = henon_map(0.21).hamiltonian(&[1.0, 0.5], 4, 1.0);
    assert!(matches!(far, Err(AnalysisError::StepTooLong(_))), "{far:?}");
    assert_eq!(henon_map(0.2).hamiltonian(&[0.0; 2], 5, 1.0), Err(AnalysisError::Resonance { order: 5 }));
    let mut damped = net("Damp(g) o Rot(H) where H: each(|j| j)", 1);
    *damped.constant_mut("g").unwrap() = 0.01;
    assert_eq!(damped.hamiltonian(&[0.0; 2], 3, 1.0), Err(AnalysisError::NotSymplectic));
}

#[test]
fn a_fit_prints_only_the_terms_that_it_resolves() {
    let (family, inputs) = (bent_twist().0, states(300, 1, 0.3));
    let images = family.at(&[0.2]).forward(&inputs);
    let as_state = |z: &[f64]| State::<f64, 1>::new([z[0]], [z[1]]);
    let data = Pairs::collect(inputs.chunks(2).map(as_state).zip(images.chunks(2).map(as_state))).unwrap();
    let mut learned = net("[Ridge(R); 10] where R: poly(6)", 1);
    let report = Fit::new().iterations(200).run(&mut learned, &data).unwrap();
    let whole = learned.hamiltonian(&[0.0; 2], 4, 0.2).unwrap();
    assert!(whole.terms().count() > 6, "{whole}");
    let kept = format!("{:.2}", whole.significant(&report.record()));
    assert_eq!(kept, "0.5*q^2 + 0.5*p^2 + q^2*p + 0.75*q^4 + 0.5*q^2*p^2 + 0.25*p^4");
}
