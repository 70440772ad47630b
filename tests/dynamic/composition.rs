use symplecto::prelude::*;

use crate::{assert_close, random, scrambled, typed};

const CELL: &str = "Damp(g) o A^-1 o pSh(V) o A where A = [Ridge(R); 2], R: poly(3),
    V: each(|x| { let R = x * x; k * cos(x) + R }; k = 1)";

#[test]
fn a_composition_is_its_maps_in_turn() {
    let (a, b, z) = (scrambled(CELL, 2, 1), scrambled(CELL, 2, 2), random(4 * 70, 0.5, 3));
    let ring = a.then(&b.inverted().unwrap()).unwrap().then(&a.pow(2).unwrap()).unwrap();
    let image = a.forward(&a.forward(&b.inverse(&a.forward(&z))));
    assert_close("the ring", &image, &ring.forward(&z));
    assert_close("its inverse squared", &ring.inverse(&ring.inverse(&z)), &ring.pow(-2).unwrap().forward(&z));
    assert_eq!([ring.constant("k_2"), ring.constant("g_3")], [b.constant("k"), a.constant("g")]);
    assert_eq!(a.inverted().unwrap().inverted().unwrap(), a);
}

#[test]
fn the_macro_loads_a_composition() {
    symplectonet! {
        struct Both(h, mu) = (pSh(mu * F_2) o qSh(h_2) o qSh(h * F))^3
        where F: mlp(3), h_2: quad, F_2: poly(2; given = [mu]);
    }
    let a = scrambled("(h) = qSh(h * F) where F: mlp(3)", 1, 1);
    let b = scrambled("(mu) = pSh(mu * F) o qSh(h) where h: quad, F: poly(2; given = [mu])", 1, 2);
    let both = a.then(&b).unwrap().pow(3).unwrap();
    let image = (0..3).fold(vec![0.1, 0.2], |z, _| b.at(&[0.7]).forward(&a.at(&[0.3]).forward(&z)));
    let loaded = typed::<1, 2, Both<f64, 1>>(&both);
    assert_close("the image", &image, loaded.at([0.3, 0.7]).forward(State::new([0.1], [0.2])).as_slice());
}

#[test]
fn families_share_parameters_of_one_name() {
    let a = scrambled("(mu) = qSh(F) where F: mlp(3; given = [mu])", 1, 1);
    let b = scrambled("(h, mu) = pSh(G) where G: mlp(3; given = [h, mu])", 1, 2);
    let both = a.then(&b).unwrap();
    assert_eq!(both.parameters(), ["h", "mu"]);
    let image = b.at(&[0.3, 0.7]).forward(&a.at(&[0.7]).forward(&[0.1, 0.2]));
    assert_close("the image", &image, &both.at(&[0.3, 0.7]).forward(&[0.1, 0.2]));
}

#[test]
fn what_is_no_network_is_refused() {
    let message = |a: &str, b: &str, n| scrambled(a, 1, 0).then(&scrambled(b, n, 0)).unwrap_err().to_string();
    assert!(message("qSh(F)", "qSh(F)", 2).contains("N = 1 cannot be followed by one with N = 2"));
    assert!(message("qSh(F)", "#[angles(q1)] pSh(G)", 1).contains("angles"));
    assert!(message("(a, b) = qSh(a * b * F)", "(b, a) = qSh(a * b * F)", 1).contains("different orders"));
    for count in [0, i64::MIN, 1 << 40] {
        assert!(scrambled("qSh(F)", 1, 0).pow(count).is_err());
    }
    assert!(scrambled("qSh(F)", 1, 0).pow(100_000).unwrap().pow(100_000).is_err());
}

#[test]
fn the_map_in_its_learned_coordinates_needs_no_name() {
    let definition =
        "C^-1 o A o C where A = [pSh(V) o qSh(F); 2], C = [pMix(M) o qScale(S); 2], F, V, M, S: mlp(3)";
    let (net, z) = (scrambled(definition, 2, 1), random(4 * 5, 0.5, 3));
    let (a, c) = (net.part("A", &[]).unwrap(), net.part("C", &[]).unwrap());
    assert_close("the coordinates", &c.forward(&z), &net.coordinates().forward(&z));
    assert_close("the middle", &a.forward(&z), &net.canonical().forward(&z));
    assert_close("its square", &a.forward(&a.forward(&z)), &net.pow(2).unwrap().canonical().forward(&z));
    assert_close("back", &a.inverse(&a.inverse(&z)), &net.pow(-2).unwrap().canonical().forward(&z));
    assert_eq!(scrambled(CELL, 2, 1).coordinates().forward(&z), z);
}
