use std::fs;

use serde_json::json;
use symplecto::prelude::*;

use crate::{assert_close, scrambled, typed};

#[test]
fn every_file_of_version_1_loads_and_saves_the_same() {
    for name in ["blocks", "angles"] {
        let path = format!("{}/tests/weights/{name}", env!("CARGO_MANIFEST_DIR"));
        let net = DynNetwork::<f64>::load(format!("{path}.v1.safetensors")).unwrap();
        let oracle = fs::read_to_string(format!("{path}.v1.txt")).unwrap();
        for row in Vec::from_iter(oracle.split_whitespace().map(|x| x.parse().unwrap())).chunks(10) {
            assert_close(name, &row[6..], &net.at(&row[..2]).forward(&row[2..6]));
        }
        assert!(net.to_bytes(None).unwrap() == fs::read(format!("{path}.v1.safetensors")).unwrap());
    }
    let pendulum = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/pendulum/pendulum.safetensors");
    assert!(DynNetwork::<f32>::load(pendulum).unwrap().forward(&[1.0, 0.0])[1] < -0.4);
}

#[test]
fn a_record_goes_with_the_file_between_both_kinds() {
    symplectonet! { struct Net = qSh(F) where F: quad; }
    let (net, file) = (scrambled("qSh(F) where F: quad", 2, 0), tempfile::NamedTempFile::new().unwrap());
    let record = json!({ "grade": "holds", "names": ["x\n\"", "δ"], "error": 0.1 + 0.2 });
    net.save_with_record(&file, &record).unwrap();
    let (twin, found) = Net::<f64, 2>::load_with_record(&file).unwrap();
    assert_eq!(found.as_ref(), Some(&record));
    twin.save_with_record(&file, &record).unwrap();
    let bytes = fs::read(&file).unwrap();
    assert!(bytes == net.to_bytes(Some(&record)).unwrap());
    assert_eq!(DynNetwork::from_bytes(&bytes).unwrap(), (net.clone(), Some(record)));
    assert_eq!(
        safetensors::SafeTensors::read_metadata(&bytes).unwrap().1.metadata().as_ref().unwrap().len(),
        2
    );

    net.save(&file).unwrap();
    assert_eq!(DynNetwork::load_with_record(&file).unwrap(), (net, None));
}

const GM: f64 = 1.327e20;
const OFF: f64 = 0.0;
const NEGATIVE: f64 = -2.0;
const WIDTH: usize = 3;

symplectonet! {
    #[angles(q1)]
    struct Written(h) = [qSh(OFF * h * F); WIDTH] o pSh(V)
    where F: mlp(2 * WIDTH), V: each(|x| GM * cos(x) * NEGATIVE^2 * k / 1e20; k = 1);
}

#[test]
fn rust_constants_survive_a_load_and_a_save() {
    let (written, file) = (Written::<f64, 1>::new(1), tempfile::NamedTempFile::new().unwrap());
    written.save(&file).unwrap();
    let net = DynNetwork::load(&file).unwrap();
    assert_eq!(*typed::<1, 1, Written<f64, 1>>(&net), written);
    let image = written.at([0.1]).forward(State::new([0.5], [0.2]));
    assert_close("the image", image.as_slice(), &net.at(&[0.1]).forward(&[0.5, 0.2]));
}

mod exported {
    use symplecto::prelude::*;

    include!("exported.rs");
}

#[test]
fn exported_source_loads_the_file() {
    symplectonet! {
        #[angles(q1)]
        struct Sun(h) = A^-1 o pSh(h * V) o A where A = [qSh(F); WIDTH], V: each(|x| -GM * cos(x) * k; k = 1);
    }
    let (mut sun, file) = (Sun::<f64, 1>::new(1), tempfile::NamedTempFile::new().unwrap());
    sun.set_k(-2.5e-20);
    sun.save(&file).unwrap();
    assert_eq!(DynNetwork::<f64>::load(&file).unwrap().to_rust("Map"), include_str!("exported.rs"));
    assert_eq!(exported::Map::<f64, 1>::load(&file).unwrap().params(), sun.params());
}
