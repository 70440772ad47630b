//! The validation error describes the weights that are returned.

use super::*;

#[track_caller]
fn assert_describes(report: &symplecto::fit::Report, fresh: f64) {
    let ratio = report.validation_error.unwrap() / fresh;
    assert!((0.05..20.0).contains(&ratio), "{fresh:e} on fresh data\n{report}");
}

#[test]
fn in_a_first_and_a_second_fit_of_few_pairs_or_of_many() {
    for count in [30, 300] {
        let (data, mut net) = (coupled(count, 0), Net::new(0));
        for _ in 0..2 {
            let report = briefly().run(&mut net, &data).unwrap();
            assert_describes(&report, net.loss(&coupled(300, 1)));
        }
    }
}

#[test]
fn with_repeated_rows() {
    let (few, mut net) = (coupled(30, 0), Net::new(0));
    let data = Pairs::new(&few.inputs().repeat(20), &few.targets().repeat(20)).unwrap();
    let report = briefly().run(&mut net, &data).unwrap();
    assert_describes(&report, net.loss(&coupled(300, 1)));
}

symplectonet! {
    struct Damped = Damp(g) o [Ridge(R); 4] where R: poly(3);
}

#[test]
fn on_an_orbit_that_dies_down() {
    let step = |&z: &State<f64, 1>| Some(pendulum(z)).map(|w| State::new(w.q, w.p * 0.95));
    let orbit = |z| Trajectories::new([std::iter::successors(Some(z), step).take(300)]).unwrap();
    let mut net = Damped::<f64, 1>::new(0);
    let report = briefly().run(&mut net, &orbit(State::new([1.5], [0.0]))).unwrap();
    assert_describes(&report, net.loss(&orbit(State::new([0.0], [1.3])).pairs()));
}
