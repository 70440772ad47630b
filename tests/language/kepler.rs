use crate::integrators::{Leapfrog, Yoshida};
use crate::measures::{energy_errors, order};

#[test]
fn the_orders_are_two_and_four() {
    let orders = [order(&Leapfrog::new(0)), order(&Yoshida::new(0))];
    assert!((orders[0] - 2.0).abs() < 0.02 && (orders[1] - 4.0).abs() < 0.02, "{orders:?}");
}

#[test]
fn the_energy_error_stays_bounded_for_a_million_steps() {
    for (errors, bound) in
        [(energy_errors(&Leapfrog::new(0), 0.02), 2e-4), (energy_errors(&Yoshida::new(0), 0.02), 1e-6)]
    {
        assert!(errors.iter().all(|&error| error < bound && error < 1.01 * errors[0]), "{errors:?}");
    }
}

#[test]
fn an_integrator_has_no_weights() {
    assert_eq!(size_of::<Yoshida<f64, 2>>(), 0);
}
