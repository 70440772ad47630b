use std::f64::consts::{PI, TAU};
use std::sync::atomic::AtomicBool;

use symplecto::analysis::AnalysisError;
use symplecto::prelude::*;

use crate::{assert_near, henon_map, net, scattered, standard_map, states};

#[test]
fn frequencies_are_those_of_a_twist_in_bent_coordinates() {
    let definition =
        "A o Rot(H) o A^-1 where A = qSh(F) o pSh(V), H: formula(|[x, y]| 4.1 * x + 1.3 * y + x * y - x^2),
        F: formula(|[x, y]| 0.1 * x * y + x^2), V: formula(|[x, y]| 0.2 * x * y^2 + x^3 / 9 + y)";
    let (map, normal) = (net(definition, 2), [0.3, 0.2, 0.1, -0.3, 0.1, 0.4, -0.3, 0.0]);
    let found = map.frequencies(&map.part("A", &[]).unwrap().forward(&normal), 1000).unwrap();
    let tunes = |z: &[f64]| {
        let [x, y] = [0, 1].map(|i| (z[i] * z[i] + z[2 + i] * z[2 + i]) / 2.0);
        [(4.1 + y - 2.0 * x) / TAU, (1.3 + x) / TAU]
    };
    assert_near(&found.tunes, &Vec::from_iter(normal.chunks(4).flat_map(tunes)), 1e-11);
    assert!(found.chaos.iter().all(|&chaos| chaos < 1e-8), "{found:?}");
}

#[test]
fn angles_rotate_or_librate_and_chaos_shows() {
    let family = standard_map();
    assert_near(&family.at(&[0.0]).frequencies(&[0.3, -8.0], 64).unwrap().tunes, &[-8.0 / TAU], 1e-14);
    let found = family.at(&[1.2]).frequencies(&[PI, 1e-6, 0.05, PI, 0.01, 0.0], 2048).unwrap();
    assert_near(&found.tunes[..2], &[0.4_f64.acos() / TAU, 0.5], 1e-10);
    assert!(found.chaos[0] < 1e-10 && found.chaos[1] < 1e-10 && found.chaos[2] > 1e-5, "{found:?}");
}

#[test]
fn a_lost_or_resting_particle_has_no_frequency() {
    let found = henon_map(0.21).frequencies(&[5.0, 0.0, 0.0, 0.0, f64::NAN, 0.0, 0.1, 0.0], 256).unwrap();
    let is_nan = |numbers: &[f64]| Vec::from_iter(numbers.iter().map(|x| x.is_nan()));
    assert_eq!([is_nan(&found.tunes), is_nan(&found.chaos)], [[true, true, true, false]; 2]);
}

#[test]
fn no_result_depends_on_the_batch() {
    let map = scattered("Rot(H) o qSh(F) o pSh(G) where F, G: mlp(9, 5), H: each(|j| j + j^2)", 2);
    let all = states(131, 2, 0.3);
    let bits = |states: &[f64]| {
        let (found, exponents) = (map.frequencies(states, 64).unwrap(), map.lyapunov(states, 64).unwrap());
        let shares = map.aperture(&[0.0; 4], states, 11, 30, |z| z[0].abs() < 0.5).unwrap();
        let own =
            |i: usize| [found.tunes[2 * i + 1], found.chaos[i], exponents[i], shares[i]].map(f64::to_bits);
        Vec::from_iter((0..exponents.len()).map(own))
    };
    for size in [1, 10, 65] {
        assert_eq!(Vec::from_iter(all.chunks(4 * size).flat_map(bits)), bits(&all), "{size}");
    }
}

#[test]
fn lyapunov_exponents_are_the_logarithms_of_a_linear_maps_multipliers() {
    let definition =
        "Damp(g) o qSh(T) o pSh(V) where T: each(|p| p^2 / 2), V: formula(|[x, y]| x^2 / 2 + 2 * y^2)";
    let mut map = net(definition, 2);
    let (x, y) = (1.5_f64.acosh(), 3.0_f64.acosh());
    assert_near(&map.lyapunov_spectrum(&[0.0; 8], 400).unwrap(), &[y, x, -x, -y].repeat(2), 1e-6);
    let [resting, lost] = map.lyapunov(&[0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0], 1000).unwrap()[..] else {
        panic!()
    };
    assert!((resting - y).abs() < 1e-8 && lost.is_nan(), "{resting} {lost}");
    *map.constant_mut("g").unwrap() = 0.1;
    assert_near(&[map.lyapunov_spectrum(&[0.0; 4], 50).unwrap().iter().sum()], &[-0.2], 1e-13);
    // Chirikov's estimate for strong kicks is ln(K/2).
    assert_near(&standard_map().at(&[40.0]).lyapunov(&[1.0, 0.3], 20_000).unwrap(), &[20.0_f64.ln()], 0.01);
}

#[test]
fn a_batch_of_tangents_is_that_of_each() {
    let map = scattered("St(B) o Ridge(R) o pSh(G) where B: quad, R: poly(3), G: mlp(9)", 3);
    let (starts, mut deviations) = (states(19, 3, 0.3), states(19, 3, -1.0));
    let each = starts.chunks(6).zip(deviations.chunks(6)).map(|(z, v)| map.tangent(z, v));
    let ((images, carried), mut all): ((Vec<_>, Vec<_>), _) = (each.unzip(), starts.clone());
    map.tangent_all(&mut all, &mut deviations);
    assert_near(&[all, deviations].concat(), &[images, carried].concat().concat(), 1e-14);
}

#[test]
fn an_aperture_ends_before_the_first_loss() {
    let map = net("Rot(H) where H: each(|j| j)", 1);
    // Circles that meet the obstacle are lost, and those beyond it would survive.
    let inside = |z: &[f64]| !(z[1] > 0.0 && (0.503..0.6).contains(&z[0].hypot(z[1])));
    let rays = [1.0, 0.0, 0.0, -2.0, 0.1, 0.0, 110.0, 0.0];
    assert_eq!(map.aperture(&[0.0; 2], &rays, 200, 100, inside).unwrap(), [0.5, 0.25, 1.0, 0.0]);
    let escape = henon_map(0.21).aperture(&[0.0; 2], &[2.0, 0.0], 100, 1000, |_| true).unwrap();
    assert!((0.1..0.5).contains(&escape[0]), "{escape:?}");
}

#[test]
fn a_flag_stops_every_call() {
    let (map, stop, z) = (henon_map(0.21), AtomicBool::new(true), [0.1, 0.0]);
    let map = map.until(&stop);
    let errors = [
        map.periodic_orbit(&z, 1).err(),
        map.frequencies(&z, 100).err(),
        map.lyapunov(&z, usize::MAX).err(),
        map.aperture(&z, &z, 1, usize::MAX, |_| true).err(),
        map.taylor(&z, 3).err(),
        map.hamiltonian(&z, 3, 1.0).err(),
    ];
    assert!(errors.iter().all(|error| *error == Some(AnalysisError::Interrupted)), "{errors:?}");
}

#[test]
fn bad_arguments_are_errors() {
    let (map, z) = (henon_map(0.21), [0.1, 0.0]);
    let errors = [
        map.frequencies(&[0.1], 100).err(),
        map.frequencies(&z, 3).err(),
        map.lyapunov(&z, 0).err(),
        map.aperture(&z, &z, 0, 1, |_| true).err(),
        map.taylor(&[0.0; 3], 2).err(),
        map.detuning(&z, 0).err(),
        map.hamiltonian(&z, 1, 1.0).err(),
        map.hamiltonian(&z, 3, 0.0).err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Some(AnalysisError::Input(_)))), "{errors:?}");
    assert!(matches!(map.frequencies(&z, usize::MAX), Err(AnalysisError::TooLarge(_))));
    assert!(map.frequencies(&[], 100).unwrap().tunes.is_empty());
}
