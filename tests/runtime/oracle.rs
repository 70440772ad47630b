//! Values, gradients and 50 Adamax steps against JAX and optax. `oracle.py` makes the fixture.

use symplecto::prelude::*;

use crate::support::assert_near;

symplectonet! {
    pub struct Paper = "pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)" where F1, G1, F2, G2: mlp(20, 10), Phi: mlp(10);

    struct Others(h) = pSh(G)^-1 o Rot(H) o Damp(h * gamma) o [qSh(h * F); 2] o Ridge(R)
    where G: mlp(3, 2; softplus), H: quad, F: mlp(3; sigmoid), R: poly(3; given = [h]);

    #[angles(q2)]
    struct Angles(h) = pSh(G) where G: mlp(3; sin; given = [h]);
}

fn numbers(name: &str) -> Vec<f64> {
    let line = include_str!("oracle.txt").lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    line.unwrap_or_else(|| panic!("the fixture lacks {name}"))
        .split(' ')
        .map(|x| x.parse().unwrap())
        .collect()
}

fn matches<const N: usize, const K: usize, Net: Network<f64, N, K>>(name: &str) {
    let weights = |group: &str| {
        let mut weights = vec![f64::NAN; Net::WEIGHTS];
        for tensor in Net::LAYOUT.tensors() {
            let numbers = numbers(&format!("{name}/{group}/{}", tensor.name()));
            numbers.into_iter().enumerate().for_each(|(i, x)| weights[tensor.index(i)] = x);
        }
        weights
    };
    let states =
        |key| Vec::from_iter(numbers(&format!("{name}/{key}")).chunks(2 * N).filter_map(State::from_slice));
    let steps = numbers(&format!("{name}/steps")).into_iter().map(|h| [h; K]).collect();
    let data = Pairs::<f64, N, K>::from_vecs(states("inputs"), states("targets"), steps).unwrap();
    crate::support::on_every_instruction_set(|| {
        let mut net = Net::from_params(&weights("weights")).clone();
        let images = data
            .inputs()
            .iter()
            .zip(data.parameters())
            .flat_map(|(&z, &h)| Vec::from_iter(net.at(h).forward(z).iter()));
        assert_near("the images", &numbers(&format!("{name}/images")), &Vec::from_iter(images), 1e-14);
        assert_near("the gradient", &weights("gradient"), net.loss_gradient(&data).1.params(), 1e-14);
        Adamax::new(0.02).decay(0.5, 10).epochs(50).train(&mut net, &data).unwrap();
        assert_near("the trained weights", &weights("trained"), net.params(), 1e-10);
    });
}

#[test]
fn the_papers_network_matches_jax() {
    matches::<1, 0, Paper<f64, 1>>("paper");
}

#[test]
fn the_other_blocks_match_jax() {
    matches::<2, 1, Others<f64, 2>>("others");
    matches::<2, 1, Angles<f64, 2>>("angles");
}
