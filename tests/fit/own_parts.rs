//! A user's own exact steps, and own residuals.

use std::f64::consts::{PI, TAU};
use std::sync::atomic::{AtomicUsize, Ordering};

use symplecto::fit::{Composition, Residuals};

use super::*;

struct Drift(f64);

impl SymplecticMap<f64, 2> for Drift {
    fn forward(&self, z: Z) -> Z {
        State::new(z.q + z.p * self.0, z.p)
    }
    fn inverse(&self, z: Z) -> Z {
        Drift(-self.0).forward(z)
    }
}

symplectonet! {
    struct Kick = pSh(V) where V: quad + mlp(12);
}

#[test]
fn a_kick_is_learned_through_exact_drifts() {
    let (half, whole, mut kick) = (Drift(0.2), Drift(0.4), Kick::<f64, 2>::new(0));
    let step = Composition::new().exact(&half).network().exact(&whole).network().exact(&half);
    Fit::new().iterations(80).run_composed(&mut kick, &step, &coupled(200, 0)).unwrap();
    let image = kick.forward(Z::new([0.5, 0.5], [0.0; 2]));
    assert!((image.p[0] + 0.4 * 0.5f64.sin()).abs() < 1e-6, "{image:?}");

    let without = Fit::new().run_composed(&mut kick, &Composition::new().exact(&half), &coupled(20, 0));
    assert!(without.unwrap_err().to_string().contains("`.network()`"));
}

/// Turns the first position by this angle, and counts its calls.
struct Turn(f64, AtomicUsize);

impl SymplecticMap<f64, 1> for Turn {
    fn forward(&self, z: State<f64, 1>) -> State<f64, 1> {
        self.1.fetch_add(1, Ordering::Relaxed);
        State::new([z[0] + self.0], z.p)
    }
    fn inverse(&self, z: State<f64, 1>) -> State<f64, 1> {
        State::new([z[0] - self.0], z.p)
    }
}

symplectonet! {
    #[angles(q1)]
    struct Gravity = pSh(V) where V: formula(|[x]| k * cos(x); k = 1.0);
}

/// The turn by 4, and then a kick of strength 0.5, with angles within π of 0.
fn turned(count: usize, reach: f64) -> Pairs<f64, 1> {
    let wrap = |angle: f64| (angle + PI).rem_euclid(TAU) - PI;
    let step = |z: State<f64, 1>| State::new([wrap(z[0] + 4.0)], [z[1] - 0.5 * (z[0] + 4.0).sin()]);
    Pairs::collect(pairs::<1>(count, 0, |z| z).inputs().iter().map(|&z| (z * reach, step(z * reach))))
        .unwrap()
}

#[test]
fn angles_are_unwrapped_against_the_whole_composition() {
    for reach in [0.3, PI] {
        let (turn, mut net) = (Turn(4.0, AtomicUsize::new(0)), Gravity::<f64, 1>::new(0));
        let report = Fit::new()
            .run_composed(&mut net, &Composition::new().exact(&turn).network(), &turned(200, reach))
            .unwrap();
        assert!(
            report.training_error < 1e-28 && report.set_aside.is_empty() && (net.k() - 0.5).abs() < 1e-12,
            "{report}"
        );
    }
}

#[test]
fn a_short_fit_reads_large_data_about_once() {
    let (turn, mut net, count) = (Turn(4.0, AtomicUsize::new(0)), Gravity::<f64, 1>::new(0), 2_000_000);
    let step = Composition::new().exact(&turn).network();
    Fit::new().iterations(2).run_composed(&mut net, &step, &turned(count, PI)).unwrap();
    let calls = turn.1.load(Ordering::Relaxed);
    assert!(
        (count..count * 3 / 2).contains(&calls) && (net.k() - 0.5).abs() < 1e-3,
        "{calls} calls, {net:?}"
    );
}

/// Only the positions are seen, one and two steps after the start.
struct Positions(Pairs<f64, 2>);

impl Residuals<f64, 2> for Positions {
    type Network = Net;

    fn samples(&self) -> usize {
        self.0.len()
    }
    fn components(&self) -> usize {
        4
    }
    fn state(&self, sample: usize) -> Z {
        self.0.inputs()[sample]
    }
    fn evaluate(&self, net: &Net, sample: usize, residuals: &mut [f64]) {
        let (once, seen) = (net.forward(self.state(sample)), self.0.targets()[sample]);
        residuals[..2].copy_from_slice((once.q - seen.q).as_slice());
        residuals[2..].copy_from_slice((net.forward(once).q - pendulums(seen, 0.3).q).as_slice());
    }
    fn pullback(&self, net: &Net, sample: usize, c: &[f64], gradient: &mut Net) {
        let z = self.state(sample);
        let later = net.pullback(net.forward(z), Z::new([c[2], c[3]], [0.0; 2]), gradient);
        net.pullback(z, later + Z::new([c[0], c[1]], [0.0; 2]), gradient);
    }
}

#[test]
fn own_residuals_recover_momenta_that_were_never_seen() {
    let mut net = Net::new(0);
    let report = Fit::new().iterations(80).run_residuals(&mut net, &Positions(coupled(200, 0))).unwrap();
    assert!(report.verdict.is_none() && net.loss(&coupled(100, 1)) < 1e-7, "{report}");
}

#[test]
fn one_constant_on_a_long_orbit_takes_few_iterations() {
    // The kick lacks a weak harmonic of the true one, so the fit ends at a minimum and not at rounding.
    let turn = Turn(0.7, AtomicUsize::new(0));
    let step = |&z: &State<f64, 1>| {
        let q = z[0] + 0.7;
        Some(State::new([q], [z[1] - 0.5 * q.sin() + 1e-5 * (2.0 * q).sin()]))
    };
    let orbit = Vec::from_iter(std::iter::successors(Some(State::new([0.0], [0.0])), step).take(3000));
    let (data, step) = (Trajectories::new([orbit]).unwrap(), Composition::new().exact(&turn).network());
    let report = Fit::new().run_composed(&mut Gravity::new(0), &step, &data).unwrap();
    assert!((report.constant("k").unwrap().value - 0.5).abs() < 1e-4 && report.iterations < 60, "{report}");
}
