//! A fit without a network.

use symplecto::fit::{Grade, Stop};
use symplecto::{Dataset, FitError};

use super::measured::{motion, observed, swing};
use super::*;

#[test]
fn the_network_grows_past_a_given_one_and_its_definition_reads_back() {
    let [data, test] = [0, 1].map(|seed| pairs(300, seed, pendulum));
    let (net, report) = briefly().map(data.dataset()).unwrap();
    assert!(
        report.grade == Grade::Holds && net.loss(test.dataset()) < 1e-17 && report.constants.is_empty(),
        "{report}"
    );
    let mut again = DynNetwork::<f64>::new(net.formula(), 1, 5).unwrap();
    again.params_mut().copy_from_slice(net.params());
    assert_eq!(again, net);

    let (small, report) = Fit::new().tolerance(1e-6).map(data.dataset()).unwrap();
    assert!(report.stop == Stop::Tolerance && small.loss(test.dataset()) < 1e-5, "{report}");
    assert!(3 * small.params().len() < net.params().len(), "{}", small.formula());
}

#[test]
fn friction_is_there_only_if_the_data_have_it() {
    for g in [0.0, 0.002] {
        let noisy = Trajectories::new([observed(&motion(g, 600), 0.002, 0)]).unwrap();
        let exact = pairs(200, 0, |z| swing(z, g));
        for data in [noisy.dataset(), exact.dataset()] {
            let (_, report) = briefly().map(data).unwrap();
            let rate = report.constant("g").map(|rate| 10.0 * rate.value);
            assert!(rate.map_or(g == 0.0, |rate| (rate / g - 1.0).abs() < 0.05), "{report}");
        }
    }
}

#[test]
fn angles_and_parameters_come_from_the_data() {
    let (mut rng, mut numbers) = (rng(0), [const { Vec::new() }; 3]);
    for _ in 0..300 {
        let (q, p, strength) =
            (rng.random_range(-3.1..3.1), rng.random_range(-1.0..1.0), rng.random_range(0.2..0.6));
        let kicked = p + strength * f64::sin(q);
        numbers[0].extend([q, p]);
        numbers[1].extend([q + kicked, kicked]);
        numbers[2].push(strength);
    }
    let [inputs, targets, parameters] = numbers;
    let data = Dataset::from_pairs(1, inputs, targets, parameters).unwrap().with_angles(&[0]).unwrap();
    // The potentials have an F already.
    let (net, report) = Fit::new().effort(0.05).map(&data.with_parameter_names(&["F"]).unwrap()).unwrap();
    assert!(
        net.formula().starts_with("#[angles(q1)] (mu1)") && report.training_error < 1e-6,
        "{net:?}\n{report}"
    );
}

#[test]
fn limits_and_threads_hold_for_the_whole_choice() {
    let data = coupled(200, 0);
    let [one, three] =
        [1, 3].map(|threads| Fit::new().iterations(150).threads(threads).map(data.dataset()).unwrap());
    assert!(one.0 == three.0 && one.1.iterations <= 150 && one.1.training_error < 1e-6, "{}", one.1);
    assert_eq!(
        Fit::new().iterations(0).map(data.dataset()).unwrap_err(),
        FitError::Untrained(Stop::IterationLimit)
    );
}

#[test]
fn coordinates_are_learned_where_area_is_not_kept() {
    let stretched = |z: State<f64, 1>| {
        let w = pendulum(State::new(z.q, z.p * (0.3 * z[0]).exp()));
        State::new(w.q, w.p / (0.3 * w[0]).exp())
    };
    let (net, report) = Fit::new().effort(0.1).map(pairs(300, 0, stretched).dataset()).unwrap();
    assert!(
        report.grade == Grade::Holds && report.to_string().contains("learned coordinates C(z)"),
        "{report}"
    );
    assert!(net.loss(pairs(100, 1, stretched).dataset()) < 1e-8, "{report}");
}
