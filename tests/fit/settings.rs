//! Limits, weights, threads, and what the report says.

use std::ops::ControlFlow;
use std::time::Duration;

use symplecto::fit::{Method, Stop};
use symplecto::verdict::Conclusion;

use super::*;

#[test]
fn every_thread_count_gives_the_same_bits() {
    let data = coupled(600, 0);
    let with = |threads, seed| {
        let mut net = Net::boxed(seed);
        Fit::new().threads(threads).iterations(45).run(&mut net, &data).unwrap();
        net
    };
    let one = with(1, 0);
    assert_eq!(one, with(3, 0));
    assert_ne!(one, with(1, 1));
}

#[test]
fn rollouts_lbfgs_and_the_assessment_give_the_same_bits_on_every_thread_count() {
    let orbit =
        |&z: &Z| Vec::from_iter(std::iter::successors(Some(z), |&z| Some(pendulums(z, 0.3))).take(40));
    let mut orbits = Vec::from_iter(coupled(25, 0).inputs().iter().map(orbit));
    orbits[3][7] = Z::new([-999.0; 2], [0.0; 2]);
    let (orbits, pairs) = (Trajectories::new(orbits).unwrap(), coupled(2000, 0));
    let [one, three] = [1, 3].map(|threads| {
        let (mut net, mut large) = (Net::new(0), Large::<f64, 2>::boxed(0));
        let report = Fit::new().threads(threads).iterations(140).run(&mut net, &orbits).unwrap();
        let method = Fit::new().threads(threads).iterations(6).run(&mut large, &pairs).unwrap().method;
        assert_eq!(method, Method::Lbfgs);
        (net, large, report.record(), report.set_aside, report.rollouts, report.accuracy)
    });
    assert!(one == three);
}

#[test]
fn a_fit_that_trains_nothing_is_an_error() {
    for (fit, stop) in [
        (Fit::new().iterations(0), Stop::IterationLimit),
        (Fit::new().time_limit(Duration::ZERO), Stop::TimeLimit),
    ] {
        let mut net = Net::new(0);
        assert_eq!(fit.run(&mut net, &coupled(50, 0)).unwrap_err(), symplecto::FitError::Untrained(stop));
        assert_eq!(net, Net::new(0));
    }
}

#[test]
fn each_limit_stops_the_fit_and_is_named() {
    let data = coupled(200, 0);
    let run = |fit: Fit<'_>| fit.run(&mut Net::new(0), &data).unwrap();
    let report = run(Fit::new().iterations(7));
    assert_eq!((report.stop, report.iterations, report.history.len()), (Stop::IterationLimit, 7, 8));
    let report = run(Fit::new().tolerance(1e-6));
    assert!(report.stop == Stop::Tolerance && (1e-9..1e-6).contains(&report.training_error), "{report}");
    let report = Fit::new().time_limit(Duration::ZERO).run(&mut fitted(&data, 40), &data).unwrap();
    assert_eq!((report.stop, report.improved), (Stop::TimeLimit, false));
    let mut seen = Vec::new();
    let report = run(Fit::new().callback(|progress| {
        seen.push(*progress);
        if progress.iteration < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }));
    assert_eq!((report.stop, &report.history[1..]), (Stop::Callback, &seen[..]));
}

#[test]
fn a_trained_network_is_continued_and_never_made_worse() {
    let data = coupled(200, 0);
    let mut net = fitted(&data, 30);
    let first = net.loss(&data);
    for iterations in [0, 1, 2, 30] {
        let before = net.loss(&data);
        let report = Fit::new().iterations(iterations).run(&mut net, &data).unwrap();
        assert!(net.loss(&data) <= before);
        assert!((report.initial_error / before - 1.0).abs() < 1e-6);
        assert!((report.training_error / net.loss(&data) - 1.0).abs() < 1e-6);
    }
    assert!(net.loss(&data) < 0.5 * first);
}

#[test]
fn frozen_weights_keep_their_bits() {
    let (mut net, given) = (Net::new(0), Net::new(0));
    Fit::new().freeze("R").freeze("F.2").iterations(10).run(&mut net, &coupled(100, 0)).unwrap();
    for tensor in Net::LAYOUT.tensors() {
        let is_same = net.params()[tensor.range()] == given.params()[tensor.range()];
        assert_eq!(is_same, tensor.is_named("R") || tensor.is_named("F.2"), "{}", tensor.name());
    }
}

#[test]
fn weights_of_zero_leave_out_samples_and_components() {
    let (mut index, test) = (0, coupled(100, 1));
    let spoilt = pairs(300, 0, |z| {
        index += 1;
        let w = pendulums(z, 0.3);
        if index % 3 == 0 { w * 1e3 } else { State::new(w.q, [w.p[0], 7.0]) }
    });
    let weights: Vec<f64> = (1..=300).map(|i| f64::from(i % 3)).collect();
    let mut net = Net::new(0);
    let fit = Fit::new().sample_weights(&weights).component_weights(&[1.0, 2.0, 1.0, 0.0]).iterations(80);
    assert!(fit.run(&mut net, &spoilt).unwrap().training_error < 1e-9);
    assert!(test.inputs().iter().zip(test.targets()).all(|(&z, w)| (net.forward(z).q - w.q).norm() < 1e-3));
}

#[test]
fn bad_settings_are_refused_by_name() {
    let cases = [
        (Fit::new().freeze("X"), "cannot freeze `X`"),
        (Fit::new().freeze("F").freeze("G").freeze("R"), "nothing to fit"),
        (Fit::new().sample_weights(&[1.0; 3]), "3 sample weights were given, but there are 20"),
        (Fit::new().sample_weights(&[0.0; 20]), "every sample weight is 0"),
        (Fit::new().component_weights(&[1.0, f64::NAN, 1.0, 1.0]), "component weight 1 is NaN"),
        (Fit::new().threads(0), "`threads` is 0"),
        (Fit::new().relative_tolerance(0.0), "`relative_tolerance` is 0"),
        (Fit::new().effort(-1.0), "`effort` is -1"),
        (Fit::new().tolerance(f64::NAN), "`tolerance` is NaN"),
    ];
    for (fit, words) in cases {
        let mut net = Net::new(0);
        let message = fit.run(&mut net, &coupled(20, 0)).unwrap_err().to_string();
        assert!(message.contains(words) && net == Net::new(0), "{message}");
    }
}

#[test]
fn a_network_too_small_leaves_the_data_consistent_and_the_region_known() {
    let report =
        Fit::new().freeze("F").freeze("G").iterations(20).run(&mut Net::new(0), &coupled(800, 0)).unwrap();
    assert_eq!(report.verdict.as_ref().unwrap().conclusion, Conclusion::Consistent);
    assert!(report.to_string().contains("\nverdict: consistent"));
    assert!(coupled(200, 1).inputs().iter().all(|z| report.region.contains(z)));
    assert!(!report.region.contains(&Z::new([0.0, 1.2], [0.0; 2])));
    assert!(!report.region.contains(&Z::new([f64::NAN; 2], [0.0; 2])));
}

symplectonet! {
    struct Large = [pSh(G) o qSh(F); 2] where F, G: mlp(32, 32);
}

#[test]
fn a_large_network_is_fitted_without_a_gram_matrix() {
    let (data, mut net) = (coupled(2000, 0), Large::<f64, 2>::boxed(0));
    let report = Fit::new().iterations(50).run(&mut net, &data).unwrap();
    assert_eq!(report.method, Method::Lbfgs);
    assert!(net.loss(&coupled(200, 1)) < 1e-5, "{report}");
}
