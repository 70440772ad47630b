//! For seeded random definitions, the macro's network and one made at run time are the same.
//!
//! The macro needs them at compile time. `UPDATE_GOLDEN=1 cargo test --test laws random_networks` rewrites that file.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::model::AsModel;
use symplecto::prelude::*;

use crate::dynamic::Interpreted;
use crate::subject::{self, Subject, parameter};
use crate::support::{assert_near, exclusive};

#[path = "../support/definitions.rs"]
mod definitions;

const COUNT: u64 = 12;

fn definition(seed: u64) -> (String, usize) {
    let planes = [1, 2, 3, 5][seed as usize % 4];
    (definitions::random(&mut Xoshiro256PlusPlus::seed_from_u64(seed), planes), planes)
}

#[test]
fn random_networks_are_those_of_their_seeds() {
    let mut source = "// Written by the test in twins.rs.\ntwins! {\n".to_owned();
    for seed in 0..COUNT {
        let (definition, planes) = definition(seed);
        let (angles, rest) = definition.split_at(if definition.starts_with('#') {
            definition.find(' ').unwrap() + 1
        } else {
            0
        });
        let equals = if rest.starts_with("(h") { "" } else { " = " };
        source +=
            &format!("    seed_{seed}: {seed}, {planes}, Net {{ {angles}struct Net{equals}{rest}; }}\n");
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/random_networks.rs");
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(path, source.clone() + "}\n").unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), source + "}\n");
}

macro_rules! twins {
    ($($test:ident: $seed:literal, $n:literal, $net:ident { $($item:tt)* })*) => {$(
        #[test]
        fn $test() {
            symplectonet! { $($item)* }
            crate::with_a_large_stack(|| agree($net::<f64, $n>::boxed($seed), $seed));
        }
    )*};
}

include!("random_networks.rs");

fn agree<const N: usize, const K: usize, Net: Network<f64, N, K>>(mut typed: Box<Net>, seed: u64) {
    let (_turn, mut rng) = (exclusive(), Xoshiro256PlusPlus::seed_from_u64(seed));
    let written = DynNetwork::<f64>::new(&definition(seed).0, N, seed).unwrap();
    assert_eq!(written.params(), typed.params());
    assert_eq!(format!("{:?}", written.layout()), format!("{:?}", Net::LAYOUT));

    typed.params_mut().iter_mut().for_each(|weight| *weight += rng.random_range(-0.1..0.1));
    let file = tempfile::NamedTempFile::new().unwrap();
    typed.save(&file).unwrap();
    let loaded = DynNetwork::<f64>::load(&file).unwrap();
    loaded.save(&file).unwrap();
    assert_eq!(Net::load_boxed(&file).unwrap().params(), typed.params());

    let parameters = Vec::from_iter((0..K).map(|k| parameter(0, k)));
    let [ours, theirs] =
        [AsModel::<f64, N, K>::model(&loaded), typed.model()].map(|model| model.blocks(&parameters));
    assert_eq!(ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(theirs) {
        assert!(
            (ours.kind, &ours.fields) == (theirs.kind, &theirs.fields)
                && (ours.factor - theirs.factor).abs() < 1e-15
        );
    }

    let points =
        Vec::from_iter((0..40).map(|_| Vec::from_iter((0..2 * N).map(|_| rng.random_range(-0.7..0.7)))));
    let results = |net: &dyn Subject| {
        let ((z, v), (inputs, targets)) = ((&points[0], &points[1]), points.split_at(20));
        let (pulled, gradient) = (net.pullback(z, v), net.loss_gradient(inputs, targets));
        [
            net.map(z, false),
            net.batch(&points, 1, false).concat(),
            net.jacobian(z).concat(),
            pulled.0,
            pulled.1,
            gradient.1,
        ]
    };
    for (theirs, ours) in results(&subject::of(typed)).iter().zip(results(&Interpreted(loaded))) {
        assert_near("the two kinds of network", theirs, &ours, 1e-12);
    }
}

/// Without the macro, many more are affordable.
#[test]
fn any_random_network_inverts_and_has_its_derivatives() {
    let _turn = exclusive();
    for seed in COUNT..300 {
        let ((definition, planes), mut rng) = (definition(seed), Xoshiro256PlusPlus::seed_from_u64(seed));
        let mut net = Interpreted::<f64>::new(&definition, planes);
        let mut draw = |len, size| Vec::from_iter((0..len).map(|_| size * rng.random_range(-1.0..1.0)));
        let (weights, direction) = (draw(net.0.params().len(), 0.1), draw(net.0.params().len(), 1.0));
        let (z, w) = (draw(2 * planes, 0.5), draw(2 * planes, 1.0));
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let [up, down, _] = [1e-6, -1e-6, 0.0].map(|h| {
            net.set_weights(&Vec::from_iter(
                weights.iter().zip(&direction).map(|(weight, d)| weight + h * d),
            ));
            dot(&net.map(&z, false), &w)
        });
        assert_near(&definition, &[(up - down) / 2e-6], &[dot(&net.pullback(&z, &w).1, &direction)], 1e-7);
        assert_near(&definition, &z, &net.map(&net.map(&z, false), true), 1e-11);
    }
}
