use symplecto::prelude::*;

use crate::networks::{Angles, Blocks};
use crate::{assert_close, random, scrambled, typed};

fn like<Net: Network<f64, 2, 2>>(_: Option<Net>, name: &str) -> (DynNetwork, Box<Net>) {
    let net = DynNetwork::load(format!("{}/tests/weights/{name}.v1.safetensors", env!("CARGO_MANIFEST_DIR")))
        .unwrap();
    let twin = typed(&net);
    (net, twin)
}

#[test]
fn a_network_can_be_shared_between_threads() {
    fn shared(_: impl Send + Sync + Clone + 'static) {}
    shared(scrambled("qSh(F)", 1, 0));
}

#[test]
fn a_seed_gives_the_macros_weights() {
    symplectonet! { struct Net = [pSh(G) o Ridge(R); 2] o pSh(V) where R: poly(3), V: each(|x| k * cos(x); k = 2.5); }
    let definition = "[pSh(G) o Ridge(R); 2] o pSh(V) where R: poly(3), V: each(|x| k * cos(x); k = 2.5)";
    assert_eq!(DynNetwork::<f32>::new(definition, 3, 7).unwrap().params(), Net::<f32, 3>::new(7).params());
}

#[test]
fn orbits_batches_and_tracking_are_the_macros() {
    let (net, twin) = like(None::<Angles<f64, 2>>, "angles");
    let (map, twin) = (net.at(&[1.5, 0.3]), twin.at([1.5, 0.3]));
    let start = random(4 * 200, 3.0, 1);
    let states = Vec::from_iter(start.chunks(4).map(|z| State::from_slice(z).unwrap()));
    let flat = |states: &[State<f64, 2>]| Vec::from_iter(states.iter().flat_map(State::iter));

    let (mut ours, mut theirs) =
        (map.orbit(&[20.0, 0.1, 0.2, 0.3]), twin.orbit(State::new([20.0, 0.1], [0.2, 0.3])));
    assert_close("an orbit", theirs.nth(5).unwrap().as_slice(), &ours.nth(5).unwrap());
    assert!(ours.turns() == theirs.turns() && ours.turns()[0] != 0);
    let back = twin.backward_orbit(states[0]).nth(3).unwrap();
    assert_close("a backward orbit", back.as_slice(), &map.backward_orbit(&start[..4]).nth(3).unwrap());

    let (mut frames, mut expected) = (vec![0.0; 2 * start.len() + 1], vec![State::zero(); 400]);
    assert_eq!(
        map.record(&mut start.clone(), 2, &mut frames),
        twin.record(&mut states.clone(), 2, &mut expected)
    );
    assert_close("the frames", &flat(&expected), &frames[..2 * start.len()]);
    let mut shared = start.clone();
    map.par_advance(&mut shared, 2);
    assert_eq!(shared, frames[..start.len()]);

    let (mut ours, mut theirs, mut lost, mut expected) = (start.clone(), states, [None; 200], [None; 200]);
    let survivors = map.track(&mut ours, 6, |z| z[1].abs() < 2.5, &mut lost);
    assert_eq!(survivors, twin.track(&mut theirs, 6, |z| z[1].abs() < 2.5, &mut expected));
    assert!(lost == expected && survivors > 0 && lost.contains(&Some(0)) && lost.contains(&Some(2)));
    assert_close("the tracked states", &flat(&theirs), &ours);
}

#[test]
fn names_give_what_the_macros_accessors_do() {
    let (mut net, twin) = like(None::<Blocks<f64, 2>>, "blocks");
    let (z, mu) = (State::new([0.1, 0.2], [0.3, -0.4]), [0.2, 0.7]);
    // Both parts also stand inverted in the network.
    assert_close(
        "A",
        twin.a().at(mu).forward(z).as_slice(),
        &net.part("A", &[]).unwrap().at(&mu).forward(z.as_slice()),
    );
    assert_close(
        "B",
        twin.b().at(mu).inverse(z).as_slice(),
        &net.part("B", &[]).unwrap().at(&mu).inverse(z.as_slice()),
    );
    let [f, r, v] =
        [("F", &[][..]), ("R", &[1]), ("V", &[])].map(|(name, copy)| net.potential(name, copy).unwrap());
    assert_close("F", twin.f().gradient_at(z.q, mu).as_slice(), &f.gradient_at(&[0.1, 0.2], &mu));
    let values = [twin.f().value_at(z.q, mu), twin.r(1).value_at([0.3], mu), twin.v().value(z.q)];
    assert_close(
        "values",
        &values,
        &[f.value_at(&[0.1, 0.2], &mu), r.value_at(&[0.3], &mu), v.value_at(&[0.1, 0.2], &mu)],
    );
    assert!(net.potential("R", &[2]).or(net.potential("R", &[])).or(net.potential("rate", &[])).is_none());

    assert_eq!(
        [net.constant("k"), net.constant("rate"), net.constant("V")],
        [Some(twin.k()), Some(twin.rate()), None]
    );
    *net.constant_mut("c").unwrap() = 9.0;
    assert_eq!(typed::<2, 2, Blocks<f64, 2>>(&net).c(), 9.0);
}

#[test]
fn a_copied_part_has_the_weights_of_its_copy() {
    symplectonet! { struct Net = [[A^-1 o qSh(F); 2]; 3] where A = [pSh(G) o Ridge(R); 2], F, G, R: poly(3); }
    let net = scrambled("[[A^-1 o qSh(F); 2]; 3] where A = [pSh(G) o Ridge(R); 2], F, G, R: poly(3)", 1, 3);
    let (twin, z) = (typed::<1, 0, Net<f64, 1>>(&net), State::new([0.1], [0.2]));
    assert_close(
        "the part",
        twin.a(2, 1).forward(z).as_slice(),
        &net.part("A", &[2, 1]).unwrap().forward(z.as_slice()),
    );
    assert_close("the whole", twin.forward(z).as_slice(), &net.forward(z.as_slice()));
}

#[test]
fn with_its_planes_it_is_a_symplectic_map() {
    symplectonet! { struct Net = St(S) o pSh(G) o qSh(F) where F, G, S: mlp(3); }
    let net = scrambled("St(S) o pSh(G) o qSh(F) where F, G, S: mlp(3)", 2, 3);
    let (twin, z) = (typed::<2, 0, Net<f64, 2>>(&net), State::new([0.1, 0.5], [0.2, -0.3]));
    assert!(net.with_planes::<3>().is_none());
    let map = net.with_planes::<2>().unwrap();
    assert_close("the identity", z.as_slice(), map.then(twin.inverted()).forward(z).as_slice());
    assert_close("the Jacobian", (twin.jacobian(z) * z).as_slice(), (map.jacobian(z) * z).as_slice());
}

#[test]
#[should_panic(expected = "the network has the parameters [\"h\"], and was given 0")]
fn a_family_needs_its_parameters() {
    scrambled("(h) = qSh(h * F)", 1, 0).forward(&[0.0, 0.0]);
}

#[test]
#[should_panic(expected = "3 numbers are not whole states of 2")]
fn a_broken_state_is_not_mapped() {
    scrambled("qSh(F)", 1, 0).advance(&mut [0.0; 3], 1);
}
