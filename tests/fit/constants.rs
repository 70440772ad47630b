//! Named constants and their standard errors.

use symplecto::fit::{Report, Uncertainty};

use super::*;

symplectonet! {
    struct Known = qSh(Drift) o Damp(g) o pSh(-V)
    where
        Drift: each(|p| p * p / (2 * mass); mass = 5.0),
        V: formula(|[x]| -k * cos(x) + a * b * x * x + root^0.5 * x; k = 1.0, a = 1.0, b = 0.1, root = 0.01);

    struct Masked = qSh(Drift) o Damp(g) o pSh(-V)
    where
        Drift: each(|p| 0.1 * p * p),
        V: formula(|[x]| -k * cos(x); k = 1.0) + mlp(6);
}

/// Pairs of `Known` with mass = 5, k = 0.7, g = 0.05, a b = 0.1 and root = 0.01.
fn measured(count: usize, seed: u64, sigma: f64) -> Pairs<f64, 1> {
    let mut rng = rng(100 + seed);
    pairs(count, seed, |z| {
        let p = (z[1] - 0.7 * z[0].sin() - 0.2 * z[0] - 0.1) * (-0.05f64).exp();
        State::new([z[0] + 0.2 * p + sigma * noise(&mut rng)], [p + 5.0 * sigma * noise(&mut rng)])
    })
}

fn uncertainty(report: &Report, name: &str) -> Uncertainty {
    report.constant(name).unwrap().uncertainty
}

#[test]
fn standard_errors_match_the_scatter_between_data_sets() {
    let mut squares = [0.0; 2];
    for seed in 0..60 {
        let report =
            Fit::new().freeze("a").run(&mut Known::<f64, 1>::new(0), &measured(200, seed, 1e-4)).unwrap();
        assert_eq!(uncertainty(&report, "a"), Uncertainty::Frozen);
        for (square, (name, truth)) in squares.iter_mut().zip([("V.k", 0.7), ("g", 0.05)]) {
            let Uncertainty::StandardError(error) = uncertainty(&report, name) else { panic!("{report}") };
            *square += ((report.constant(name).unwrap().value - truth) / error).powi(2) / 60.0;
        }
    }
    assert!(squares.iter().all(|square| (0.55..1.6).contains(square)), "{squares:?}");
}

#[test]
fn constants_that_other_weights_imitate_are_not_identifiable() {
    let mut known = Known::<f64, 1>::new(0);
    let report = known.fit(&measured(200, 0, 0.0)).unwrap();
    assert!((known.k() - 0.7).abs() < 1e-10, "{report}");
    assert_eq!([uncertainty(&report, "a"), uncertainty(&report, "b")], [Uncertainty::NotIdentifiable; 2]);
    assert!(matches!(uncertainty(&report, "k"), Uncertainty::StandardError(_)), "{report}");
    for sigma in [0.0, 1e-4] {
        let report =
            Fit::new().iterations(100).run(&mut Masked::<f64, 1>::new(0), &measured(200, 0, sigma)).unwrap();
        assert_eq!(uncertainty(&report, "k"), Uncertainty::NotIdentifiable, "{report}");
        assert!(matches!(uncertainty(&report, "g"), Uncertainty::StandardError(..1e-4)), "{report}");
    }
}

#[test]
fn a_formula_that_is_undefined_at_its_start_is_an_error() {
    let mut net = Known::<f64, 1>::new(0);
    net.set_root(-1.0);
    let given = net.clone();
    assert_eq!(net.fit(&measured(200, 0, 0.0)).unwrap_err(), symplecto::FitError::NotFinite);
    assert_eq!(net, given);
}

#[test]
fn every_sample_of_large_data_counts() {
    let (data, mut net) = (measured(100_000, 0, 1e-3), Known::<f64, 1>::new(0));
    let error = |report: Report| match uncertainty(&report, "g") {
        Uncertainty::StandardError(error) => error,
        _ => panic!("{report}"),
    };
    let of_few = error(Fit::new().freeze("a").run(&mut net.clone(), &data.slice(..1000).unwrap()).unwrap());
    let of_all = error(Fit::new().freeze("a").run(&mut net, &data).unwrap());
    assert!((8.0..12.0).contains(&(of_few / of_all)) && (net.g() - 0.05).abs() < 4.0 * of_all, "{of_all:e}");
}

#[test]
fn constants_are_found_from_starts_of_the_wrong_order() {
    let mut net = Known::<f64, 1>::new(0);
    net.set_mass(2e7);
    net.set_k(1e25);
    net.set_root(1e-30);
    Fit::new().freeze("a").run(&mut net, &measured(200, 0, 0.0)).unwrap();
    let errors = [net.mass() - 5.0, net.k() - 0.7, net.root() - 0.01];
    assert!(errors.iter().all(|error| error.abs() < 1e-9), "{net:?}");
}
