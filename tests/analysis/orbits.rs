use std::f64::consts::{PI, TAU};

use symplecto::analysis::{AnalysisError, Stability};
use symplecto::prelude::*;

use crate::{assert_near, henon_map, net, scattered, standard_map};

#[test]
fn the_standard_map_has_its_residues() {
    let family = standard_map();
    for k in [0.1, 0.971635, 1.7] {
        let parameters = [k];
        let find = |guess: [f64; 2], period| family.at(&parameters).periodic_orbit(&guess, period).unwrap();
        let (centre, saddle, island) = (find([2.9, 0.1], 1), find([0.2, -0.1], 1), find([0.1, 3.1], 2));
        assert_near(
            &[centre.residue, saddle.residue, island.residue],
            &[k / 4.0, -k / 4.0, k * k / 4.0],
            1e-14,
        );
        assert_near(&[centre.state[0].abs(), centre.state[1]], &[PI, 0.0], 1e-14);
        assert_near(&island.state, &[0.0, PI], 1e-14);
        assert_near(&centre.tunes().unwrap(), &[(1.0 - k / 2.0).acos() / TAU], 1e-14);
        assert_eq!((centre.stability, saddle.stability), (Stability::Stable, Stability::Unstable));
        let Err(AnalysisError::Unstable { growth }) = saddle.tunes() else { panic!() };
        assert_near(&[growth + 1.0 / growth], &[2.0 + k], 1e-14);
    }
}

#[test]
fn twiss_parameters_hold_in_any_units_and_for_tunes_above_a_half() {
    // The shear p ← p − α q/β tilts an upright ellipse, and the stretch makes its β.
    let definition = "(a, s, nx, ny) = A o Rot(H) o A^-1 where A = St(s * S) o pSh(-a * V), S: each(|x| x),
        V: each(|q| q^2 / 2), H: formula(|[x, y]| 2 * std::f64::consts::PI * (nx * x + ny * y))";
    for (nx, ny) in [(0.31, 0.12), (0.2, 0.85), (0.3, 0.3), (0.3, 0.7)] {
        for stretch in [0.7, -25.0] {
            let orbit = net(definition, 2).at(&[0.4, stretch, nx, ny]).periodic_orbit(&[0.0; 4], 1).unwrap();
            assert_near(&orbit.tunes().unwrap(), &[nx, ny], 1e-13);
            for twiss in orbit.twiss().unwrap() {
                let beta = (2.0 * stretch).exp();
                assert_near(&[twiss.alpha, twiss.beta / beta, twiss.gamma * beta], &[0.4, 1.0, 1.16], 1e-12);
            }
        }
    }
}

#[test]
fn coupled_and_displaced_modes_keep_their_planes() {
    let definition = "A o Rot(H) o A^-1 where A = qSh(F) o pSh(V), H: formula(|[x, y]| 4 * x + y),
        F: formula(|[x, y]| 0.2 * x * y + 0.3 * y), V: formula(|[x, y]| 0.1 * x * y + x^3 / 9)";
    let orbit = net(definition, 2).periodic_orbit(&[0.1, 0.0, 0.0, 0.1], 1).unwrap();
    assert_near(&orbit.state, &[0.0, 0.3, 0.0, 0.0], 1e-14);
    assert_near(&orbit.tunes().unwrap(), &[4.0 / TAU, 1.0 / TAU], 1e-14);
    let single = net(definition, 2).cast::<f32>().periodic_orbit(&[0.1, 0.0, 0.0, 0.1], 1).unwrap();
    assert_near(&single.tunes().unwrap(), &[4.0 / TAU, 1.0 / TAU], 1e-6);
}

#[test]
fn learned_coordinates_change_no_tune_or_residue() {
    let definition =
        "C^-1 o Rot(H) o C where C = pMix(M) o qScale(S) o qSh(F) o pScale(T), M, S, F, T: mlp(3),
        H: formula(|[x, y]| 4 * x + y + x * y)";
    let map = scattered(definition, 2);
    let orbit = map.periodic_orbit(&[0.0; 4], 1).unwrap();
    assert_near(&orbit.tunes().unwrap(), &[4.0 / TAU, 1.0 / TAU], 1e-13);
    assert_near(&[orbit.residue], &[2.0_f64.sin().powi(2) + 0.5_f64.sin().powi(2)], 1e-13);
    let near = Vec::from_iter(orbit.state.iter().map(|z| z + 1e-6));
    assert_near(&map.frequencies(&near, 512).unwrap().tunes, &orbit.tunes().unwrap(), 1e-9);
    assert_eq!(map.hamiltonian(&orbit.state, 3, 1.0), Err(AnalysisError::NotSymplectic));
}

#[test]
fn a_fixed_point_needs_no_guess_and_is_stable_if_it_can_be() {
    let (family, bounds) = (standard_map(), [(-PI, PI), (-1.0, 1.0)]);
    let found =
        |inside: fn(&[f64]) -> bool| family.at(&[0.5]).fixed_point(&bounds, inside).unwrap().state[0].abs();
    assert_near(&[found(|_| true), found(|z| z[0].abs() < 1.0), found(|_| false)], &[PI, 0.0, 0.0], 1e-14);
}

#[test]
fn a_map_of_your_own_needs_only_its_step() {
    struct Kicked;
    impl SymplecticMap<f64, 1> for Kicked {
        fn forward(&self, z: State<f64, 1>) -> State<f64, 1> {
            State::new([z[0] + z[1]], [z[1] - 0.5 * (z[0] + z[1] - 1.0).sin()])
        }
        fn inverse(&self, _: State<f64, 1>) -> State<f64, 1> {
            unimplemented!("no analysis needs it")
        }
    }
    let orbit = Kicked.periodic_orbit(State::new([0.5], [0.2]), 1).unwrap();
    assert_near(&[orbit.state[0], orbit.state[1], orbit.residue], &[1.0, 0.0, 0.125], 1e-9);
}

#[test]
fn friction_and_resonance_are_told_apart() {
    let mut damped = net("Damp(g) o Rot(H) where H: each(|j| j)", 1);
    *damped.constant_mut("g").unwrap() = 0.1;
    assert_eq!(damped.periodic_orbit(&[0.3, 0.1], 1).unwrap().stability, Stability::Damped);
    assert_eq!(damped.detuning(&[0.0; 2], 1), Err(AnalysisError::NotSymplectic));
    let half = henon_map(0.5).periodic_orbit(&[0.0; 2], 1).unwrap();
    assert_eq!((half.stability, half.tunes()), (Stability::Marginal, Err(AnalysisError::Marginal)));
}

#[test]
fn no_orbit_is_an_error() {
    for pushed in [
        "pSh(V) where V: each(|q| q)",
        "qSh(T) o pSh(V) where T: each(|p| p^2 / 2), V: each(|q| q + q^3 / 3)",
        "qSh(T) o pSh(V) where T: each(|p| p^2 / 2), V: each(|q| exp(q))",
        "Rot(H) o pSh(V) o Rot(-H) where H: each(|j| 0.7 * j), V: each(|q| q)",
    ] {
        let found = net(pushed, 1).periodic_orbit(&[0.3, 0.1], 1);
        assert_eq!(found, Err(AnalysisError::NoOrbit { period: 1 }), "{pushed}");
    }
    let map = henon_map(0.21);
    assert_eq!(
        map.periodic_orbit(&[0.01, 0.0], 7),
        Err(AnalysisError::ShorterPeriod { period: 7, found: 1 })
    );
    for (guess, period) in [(&[0.0][..], 1), (&[f64::NAN, 0.0], 1), (&[0.0; 2], 0)] {
        assert!(matches!(map.periodic_orbit(guess, period), Err(AnalysisError::Input(_))));
    }
}
