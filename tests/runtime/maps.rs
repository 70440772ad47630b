//! Orbits, tracking, and compositions with a user's own step.

use std::f64::consts::{PI, TAU};

use symplecto::prelude::*;

use crate::support::{exclusive, without_allocating};

symplectonet! {
    #[angles(q1)]
    struct Pendulum = qSh(0.1 * F) o Damp(g) o pSh(0.1 * V) where F: each(|p| p * p / 2), V: each(|x| cos(x));

    struct Skewed = C^-1 o qSh(F) o C where C = pMix(S) o pScale(S), F: each(|p| cos(p)), S: poly(2);
}

/// The Hénon map, which flings far particles to infinity. It gives no derivative.
#[derive(Clone, Copy)]
struct Henon;

impl SymplecticMap<f64, 1> for Henon {
    fn forward(&self, z: State<f64, 1>) -> State<f64, 1> {
        State::new(z.p, [z[1] * z[1] + 0.4 * z[1] - z[0]])
    }
    fn inverse(&self, z: State<f64, 1>) -> State<f64, 1> {
        State::new([z[0] * z[0] + 0.4 * z[0] - z[1]], z.q)
    }
}

fn line(count: usize, length: f64) -> Vec<State<f64, 1>> {
    (0..count).map(|i| State::new([length * i as f64 / count as f64], [0.01])).collect()
}

#[test]
fn an_orbit_wraps_counts_its_turns_and_runs_backward() {
    let (net, start) = (Pendulum::<f64, 1>::new(0), State::new([1.0], [3.0]));
    let (mut orbit, mut unwrapped) = (net.orbit(start), start);
    for _ in 0..500 {
        let z = without_allocating(|| orbit.next().unwrap());
        assert!(
            (-PI..PI).contains(&z[0]) && (z[0] + TAU * orbit.turns()[0] as f64 - unwrapped[0]).abs() < 1e-9
        );
        unwrapped = net.forward(unwrapped);
    }
    assert!(orbit.turns()[0] > 10);
    let back = net.backward_orbit(orbit.next().unwrap()).nth(500).unwrap();
    assert!((back - start).norm() < 1e-9);
}

#[test]
fn an_f32_pendulum_keeps_its_energy_for_a_million_steps() {
    let energy = |z: State<f32, 1>| z[1] * z[1] / 2.0 - z[0].cos() + 0.05 * z[1] * -z[0].sin();
    let (net, start) = (Pendulum::<f32, 1>::new(0), State::new([1.0], [3.0]));
    assert!((energy(net.orbit(start).nth(1_000_000).unwrap()) / energy(start) - 1.0).abs() < 0.01);
}

#[test]
fn compositions_and_inverses_have_the_right_derivatives() {
    let (_turn, mut net) = (exclusive(), Pendulum::<f64, 1>::new(0));
    net.set_g(0.3);
    let (z, v) = (State::new([0.3], [-0.2]), State::new([0.5], [0.25]));
    let exact = State::new([0.25], [0.25 * (2.0 * z[1] + 0.4) - 0.5]);
    assert!((Henon.tangent(z, v).1 - exact).norm() < 1e-10 && (Henon.jacobian(z) * v - exact).norm() < 1e-10);
    assert!(Henon.jacobian(z).symplectic_error() < 1e-10);
    assert!((net.jacobian(z).symplectic_error() - (1.0 - (-0.3f64).exp())).abs() < 1e-14);

    let map = (&net).then(Henon).then(net.inverted());
    assert_eq!(map.forward(z), net.inverse(Henon.forward(net.forward(z))));
    assert!((map.inverse(map.forward(z)) - z).norm() < 1e-14);
    let difference = (map.forward(z + v * 1e-6) - map.forward(z - v * 1e-6)) * 5e5;
    assert!(
        (map.tangent(z, v).1 - difference).norm() < 1e-8 && (map.jacobian(z) * v - difference).norm() < 1e-8
    );

    let (start, mut states) = (line(300, 0.2), line(300, 0.2));
    without_allocating(|| map.advance(&mut states, 3));
    assert!(start.iter().zip(&states).all(|(&z, &w)| (map.orbit(z).nth(3).unwrap() - w).norm() < 1e-13));
    map.rewind(&mut states, 3);
    assert!(start.iter().zip(states).all(|(&z, w)| (z - w).norm() < 1e-13));
}

#[test]
fn an_inverse_undoes_the_derivatives_of_a_map_in_learned_coordinates() {
    fn check<const N: usize>() {
        let mut net = Skewed::<f64, N>::zeroed();
        net.params_mut().iter_mut().zip(1..).for_each(|(w, i)| *w = 0.4 * f64::from(i).sin());
        let (z, v) = (State::from_fn(|i| (i as f64).cos()), State::from_fn(|i| (3.0 * i as f64).cos()));
        assert!(net.jacobian(z).symplectic_error() > 1e-3);
        let (image, deviation) = net.tangent(z, v);
        assert!((net.inverted().tangent(image, deviation).1 - v).norm() < 1e-13);
        assert!((net.inverted().jacobian(image) * deviation - v).norm() < 1e-13);
    }
    let _turn = exclusive();
    check::<2>();
    check::<17>();
}

#[test]
fn recording_keeps_every_kth_state() {
    let (start, mut states, mut frames) = (line(5, 0.2), line(5, 0.2), [State::zero(); 17]);
    assert_eq!(without_allocating(|| Henon.record(&mut states, 4, &mut frames)), 3);
    for (i, frame) in frames[..15].iter().enumerate() {
        assert_eq!(Some(*frame), Henon.orbit(start[i % 5]).nth(4 * (i / 5 + 1)));
    }
    assert_eq!((&frames[10..15], frames[15]), (&states[..], State::zero()));
    assert_eq!(Henon.record(&mut [], 4, &mut frames), 0);
}

#[test]
fn tracking_stops_each_particle_at_its_own_turn() {
    for aperture in [1.5, f64::INFINITY] {
        let (start, inside) = (line(200, 2.0), |z: &State<f64, 1>| z[0].abs() <= aperture);
        let (mut states, mut lost) = (start.clone(), vec![Some(99); 200]);
        let survivors = without_allocating(|| Henon.track(&mut states, 50, inside, &mut lost));
        for i in 0..200 {
            let orbit = Vec::from_iter(Henon.orbit(start[i]).take(51));
            let turn = orbit.iter().position(|z| !z.is_finite() || !inside(z));
            let last = orbit[..=turn.unwrap_or(50)].iter().rfind(|z| z.is_finite());
            assert_eq!((lost[i], Some(&states[i])), (turn, last));
        }
        assert!(
            (20..180).contains(&survivors) && survivors == lost.iter().filter(|turn| turn.is_none()).count()
        );
    }
}

#[test]
fn a_default_tangent_holds_in_any_units_and_at_a_turning_point() {
    /// q ← q + sin(p/unit), which has the slope 1/unit at p = 0.
    struct Drift(f64);
    impl SymplecticMap<f64, 1> for Drift {
        fn forward(&self, z: State<f64, 1>) -> State<f64, 1> {
            State::new([z[0] + (z[1] / self.0).sin()], z.p)
        }
        fn inverse(&self, z: State<f64, 1>) -> State<f64, 1> {
            Drift(-self.0).forward(z)
        }
    }
    for (unit, p) in [(1.0, 0.5), (1.0, 0.0), (1.0, 1e-17), (1e-9, 5e-10), (1e-9, 1e-20), (1e9, 5e8)] {
        let slope = Drift(unit).jacobian(State::new([1.0], [p])).qp[0];
        assert!(
            (slope * unit / (p / unit).cos() - 1.0).abs() < 1e-9,
            "{slope} at {p:e} in units of {unit:e}"
        );
    }
    assert_eq!(Henon.tangent(State::new([0.1], [0.2]), State::zero()).1, State::zero());
}

#[test]
fn a_lattice_may_hold_boxed_maps_of_any_type() {
    let (net, z) = (Pendulum::<f64, 1>::boxed(0), State::new([0.25], [0.5]));
    let expected = Henon.forward(net.forward(z));
    let lattice: [Box<dyn SymplecticMap<f64, 1>>; 2] = [net, Box::new(Henon)];
    assert_eq!((&lattice[0]).then(&lattice[1]).orbit(z).nth(1), Some(expected));
    assert_eq!(format!("{z:.1}; {z:?}"), "q = [0.2], p = [0.5]; State { q: [0.25], p: [0.5] }");
}

#[test]
fn a_compositions_batch_equals_its_points() {
    // The pendulum leaves its angle outside [−π, π), and the Hénon map does not have that period.
    let (net, start) = (Pendulum::<f64, 1>::new(0), line(300, 9.0));
    let map = (&net).then(Henon).then(Henon.then(&net));
    let (mut forward, mut backward) = (start.clone(), start.clone());
    map.advance(&mut forward, 1);
    map.rewind(&mut backward, 1);
    for ((z, forward), backward) in start.into_iter().zip(forward).zip(backward) {
        assert!((map.orbit(z).nth(1).unwrap() - forward).norm() < 1e-7, "from {z}");
        assert!((map.backward_orbit(z).nth(1).unwrap() - backward).norm() < 1e-7, "from {z}");
    }
}

symplectonet! { struct Lattice = pSh(G) o qSh(G) where G: mlp(5); }

/// With this many planes, a Jacobian skips the inputs that are known to be 0.
#[test]
fn the_columns_of_a_large_jacobian_are_tangents() {
    let (net, z) = (Lattice::<f64, 33>::new(0), State::from_fn(|i| (i as f64).sin()));
    let jacobian = net.jacobian(z);
    for j in 0..66 {
        let (_, column) = net.tangent(z, State::from_fn(|i| f64::from(i == j)));
        assert!((0..66).all(|i| (jacobian[(i, j)] - column[i]).abs() < 1e-14), "column {j}");
    }
}
