//! Files of format version 1 must load, and mean the same map, in every release. Never write them again.

use std::fs;

use symplecto::prelude::*;

use crate::networks::{Angles, Blocks};

/// Loads the fixture `name`, and compares its map with what `version1.py` makes of it in PyTorch.
fn loaded<Net: Network<f64, 2, 2>>(name: &str) -> Net {
    let path = format!("{}/tests/weights/{name}", env!("CARGO_MANIFEST_DIR"));
    let net = Net::load(format!("{path}.v1.safetensors")).unwrap();

    let oracle = fs::read_to_string(format!("{path}.v1.txt")).unwrap();
    let numbers: Vec<f64> = oracle.split_whitespace().map(|x| x.parse().unwrap()).collect();
    assert_eq!(numbers.len(), 5 * 10);
    for row in numbers.chunks(10) {
        let [z, image] = [&row[2..6], &row[6..]].map(|z| State::from_slice(z).unwrap());
        let error = (net.at([row[0], row[1]]).forward(z) - image).norm();
        assert!(error < 1e-12, "{name} is off by {error}");
    }

    let copy = tempfile::NamedTempFile::new().unwrap();
    net.save(&copy).unwrap();
    assert!(
        fs::read(copy).unwrap() == fs::read(format!("{path}.v1.safetensors")).unwrap(),
        "the format changed"
    );
    net
}

#[test]
fn every_block_loads_and_is_included() {
    static DOUBLE: Blocks<f64, 2> = include_net!("tests/weights/blocks.v1.safetensors");
    const SINGLE: Blocks<f32, 2> = include_net!("tests/weights/blocks.v1.safetensors");
    assert_eq!(DOUBLE, loaded("blocks"));
    assert!(DOUBLE.params().iter().map(|&w| w as f32).eq(SINGLE.params().iter().copied()));
}

#[test]
fn angles_load_and_are_included() {
    let included: Angles<f64, 2> = include_net!("tests/weights/angles.v1.safetensors");
    assert_eq!(included, loaded("angles"));
}
