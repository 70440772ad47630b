//! Networks made at run time: their definitions, calls, compositions and files. `tests/laws` has their derivatives.

mod calls;
mod composition;
mod files;
mod mistakes;
#[path = "../weights/networks.rs"]
mod networks;
mod physics;
mod training;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use symplecto::prelude::*;

fn random(count: usize, size: f64, seed: u64) -> Vec<f64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..count).map(|_| size * rng.random_range(-1.0..1.0)).collect()
}

/// A network far from the identity.
fn scrambled(definition: &str, planes: usize, seed: u64) -> DynNetwork {
    let mut net = DynNetwork::new(definition, planes, 0).unwrap();
    let weights = random(net.params().len(), 0.4, seed);
    net.params_mut().copy_from_slice(&weights);
    net
}

/// The macro's network, through a file.
fn typed<const N: usize, const K: usize, Net: Network<f64, N, K>>(net: &DynNetwork) -> Box<Net> {
    let file = tempfile::NamedTempFile::new().unwrap();
    net.save(&file).unwrap();
    Net::load_boxed(&file).unwrap()
}

#[track_caller]
fn assert_close(what: &str, expected: &[f64], found: &[f64]) {
    assert_eq!(expected.len(), found.len(), "{what}");
    for (a, b) in expected.iter().zip(found) {
        assert!((a - b).abs() <= 1e-12 * a.abs().max(1.0), "{what} has {b}, not {a}");
    }
}
