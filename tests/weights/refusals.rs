//! Files that do not fit: each error names both sides, and the network stays as it was.

use std::fs;
use std::path::Path;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use safetensors::Dtype;
use symplecto::prelude::*;
use symplecto::{Mismatch, WeightsError};

use crate::{Contents, Small, saved};

fn error<T: Real, const N: usize>(mut net: impl Network<T, N>, path: &Path) -> WeightsError {
    let before = net.params().to_vec();
    let error = net.load_from(path).unwrap_err();
    assert_eq!(net.params(), before, "a refused load changed the network");
    assert!(error.to_string().contains(path.to_str().unwrap()), "{error}");
    error
}

#[track_caller]
fn assert_refused(error: WeightsError, expected: Mismatch, sides: [&str; 2]) {
    let WeightsError::Refused { mismatch, message, .. } = error else { panic!("{error}") };
    assert_eq!(mismatch, expected, "{message}");
    assert!(sides.iter().all(|side| message.contains(side)), "{message}");
}

/// The error from a sound file after `edit`.
fn edited(edit: impl FnOnce(&mut Contents)) -> WeightsError {
    let (_folder, path) = saved();
    let mut contents = Contents::read(&path);
    edit(&mut contents);
    contents.write(&path);
    error(Small::<f32, 2>::new(1), &path)
}

#[test]
fn another_formula_activation_width_or_constant() {
    const FACTOR: f64 = 0.500_000_000_001;
    symplectonet! {
        struct Order = [qSh(F1) o pSh(0.5 * G); 2] o St(Phi) where F1: mlp(3, 2), G, Phi: mlp(4);
        struct Sine = [pSh(0.5 * G) o qSh(F1); 2] o St(Phi) where F1: mlp(3, 2; sin), G, Phi: mlp(4);
        struct Wider = [pSh(0.5 * G) o qSh(F1); 2] o St(Phi) where F1: mlp(3, 21), G, Phi: mlp(4);
        struct Scaled = [pSh(FACTOR * G) o qSh(F1); 2] o St(Phi) where F1: mlp(3, 2), G, Phi: mlp(4);
    }
    let (_folder, path) = saved();
    assert_refused(error(Order::<f64, 2>::new(1), &path), Mismatch::Formula, ["file: [pSh", "network: [qSh"]);
    assert_refused(error(Sine::<f64, 2>::new(1), &path), Mismatch::Formula, ["2; tanh", "2; sin"]);
    assert_refused(error(Wider::<f64, 2>::new(1), &path), Mismatch::Formula, ["3, 2;", "3, 21;"]);
    assert_refused(error(Scaled::<f64, 2>::new(1), &path), Mismatch::Formula, ["0.5 *", "0.500000000001 *"]);
}

#[test]
fn a_formula_that_only_starts_alike() {
    let longer = edited(|file| *file.metadata.as_mut().unwrap().get_mut("symplecto").unwrap() += " + quad");
    assert_refused(longer, Mismatch::Formula, ["+ quad", "network:"]);
}

#[test]
fn another_n_with_and_without_metadata() {
    let (_folder, path) = saved();
    assert_refused(error(Small::<f64, 3>::new(1), &path), Mismatch::Dimension, ["N = 2", "N = 3"]);
    Contents { metadata: None, ..Contents::read(&path) }.write(&path);
    assert_refused(error(Small::<f64, 3>::new(1), &path), Mismatch::Shape, [", 2]", ", 3]"]);
}

#[test]
fn a_newer_or_unreadable_format() {
    let with = |text: &str| edited(|file| file.metadata = Some([("symplecto".into(), text.into())].into()));
    assert_refused(with("version: 2\nanything"), Mismatch::Version, ["version 2", "version 1"]);
    for text in ["", "version: x", "version: 0\nN: 2\nformula: ", "version: 1\nN: 2"] {
        assert_refused(with(text), Mismatch::Metadata, [text, "`version: 1`"]);
    }
}

#[test]
fn a_missing_misnamed_or_extra_tensor() {
    let missing = edited(|file| drop(file.tensors.remove("G.1.0.bias")));
    assert_refused(missing, Mismatch::MissingTensor, ["`G.1.0.bias`", "[4]"]);

    let misnamed = edited(|file| {
        let tensor = file.tensors.remove("Phi.1.weight").unwrap();
        file.tensors.insert("Phi.2.weight".into(), tensor);
    });
    assert_refused(
        misnamed,
        Mismatch::MissingTensor,
        ["network's tensor `Phi.1.weight`", "file's `Phi.2.weight`"],
    );

    for name in ["A", "G.0.1.bias", "z"] {
        let extra = edited(|file| drop(file.tensors.insert(name.into(), (Dtype::F32, vec![1], vec![0; 4]))));
        assert_refused(
            extra,
            Mismatch::ExtraTensor,
            [&format!("`{name}`"), "20 tensors, and the network has 19"],
        );
    }
}

#[test]
fn a_transposed_or_half_precision_tensor() {
    let transposed = edited(|file| file.tensors.get_mut("Phi.0.weight").unwrap().1.reverse());
    assert_refused(transposed, Mismatch::Shape, ["`Phi.0.weight` has the shape [2, 4]", "has [4, 2]"]);
    let half =
        edited(|file| drop(file.tensors.insert("Phi.0.bias".into(), (Dtype::F16, vec![4], vec![0; 8]))));
    assert_refused(half, Mismatch::Precision, ["F16", "F32 or F64"]);
}

#[test]
fn a_weight_that_is_not_finite_in_the_networks_precision() {
    for (value, text) in [(f64::NAN, "NaN"), (f64::NEG_INFINITY, "-inf"), (1e39, "1e39")] {
        for name in ["F1.0.0.weight", "G.1.1.weight", "Phi.1.weight"] {
            let error = edited(|file| {
                file.tensors.get_mut(name).unwrap().2[24..32].copy_from_slice(&value.to_le_bytes())
            });
            assert_refused(error, Mismatch::NotFinite, [name, &format!("{text} at position 3")]);
        }
    }
}

#[test]
fn a_file_cut_off_anywhere() {
    let (_folder, path) = saved();
    let whole = fs::read(&path).unwrap();
    for length in 0..whole.len() {
        fs::write(&path, &whole[..length]).unwrap();
        let error = error(Small::<f64, 2>::new(1), &path);
        let WeightsError::CutOff { bytes, needed, .. } = error else { panic!("{error}") };
        assert!(bytes == length as u64 && bytes < needed && needed <= whole.len() as u64, "{error}");
    }
}

#[test]
fn an_absent_foreign_overlong_or_huge_file() {
    let (folder, path) = saved();
    let load = |path: &Path| error(Small::<f64, 2>::new(1), path);
    assert!(matches!(load(&folder.path().join("absent")), WeightsError::Read { .. }));

    for bytes in [[fs::read(&path).unwrap(), vec![0]].concat(), b"q,p,q_next,p_next\n1,2,3,4\n".to_vec()] {
        fs::write(&path, bytes).unwrap();
        assert!(matches!(load(&path), WeightsError::Malformed { .. }));
    }
    fs::File::create(&path).unwrap().set_len(200 << 20).unwrap();
    assert!(matches!(load(&path), WeightsError::TooLarge { .. }));
}

#[test]
fn damage_gives_an_error_or_finite_weights() {
    let (_folder, path) = saved();
    let (whole, mut rng) = (fs::read(&path).unwrap(), Xoshiro256PlusPlus::seed_from_u64(2));
    for _ in 0..2000 {
        let mut bytes = whole.clone();
        bytes[rng.random_range(0..whole.len())] = rng.random();
        fs::write(&path, bytes).unwrap();
        if let Ok(net) = Small::<f32, 2>::load(&path) {
            assert!(net.params().iter().all(|w| w.is_finite()));
        }
    }
}

#[test]
fn a_long_formula_is_shown_around_the_difference() {
    const BASE: f64 = -2.0;
    symplectonet! {
        struct Long = qSh(BASE^2 * F1) o pSh(F2) o qSh(F3) o pSh(F4) o qSh(F5) o pSh(F6) o qSh(F7) o pSh(F8);
    }
    let (_folder, path) = saved();
    Long::<f64, 1>::new(1).save(&path).unwrap();
    let mut contents = Contents::read(&path);
    let metadata = contents.metadata.as_mut().unwrap().get_mut("symplecto").unwrap();
    assert!(metadata.contains("qSh((-2)^2 * F1)"), "{metadata}");
    *metadata = metadata.replace("F2: mlp(20, 10; tanh)", "F2: mlp(20, 10; sin)");
    contents.write(&path);

    let message = error(Long::<f64, 1>::new(1), &path).to_string();
    let [_, file, network, caret] = message.lines().collect::<Vec<_>>()[..] else { panic!("{message}") };
    let from_caret = |line: &str| line.chars().skip(caret.len() - 1).collect::<String>();
    assert!(file.starts_with("     file: ...") && from_caret(file).starts_with("sin), F1"), "{message}");
    assert!(from_caret(network).starts_with("tanh), F1"), "{message}");
}

#[test]
fn weights_that_f32_would_lose() {
    symplectonet! { struct Net = qSh(F) where F: poly(3) + quad + mlp(2); }
    let file = tempfile::NamedTempFile::new().unwrap();
    let load = |name: &str, values: &[f64]| {
        let (mut net, mut tensors) = (Net::<f64, 2>::new(0), Net::<f64, 2>::LAYOUT.tensors());
        net.params_mut()[tensors.find(|tensor| tensor.name().is(name)).unwrap().range()]
            .copy_from_slice(values);
        net.save(&file).unwrap();
        assert_eq!(Net::<f64, 2>::load(&file).unwrap(), net);
        Net::<f32, 2>::load(&file)
    };
    let lost = |name, values, value| {
        assert_refused(load(name, values).unwrap_err(), Mismatch::Underflow, [name, value])
    };
    lost("F.coefficients", &[1.0, 1e-20, 1e-50], "1e-50 at position 2");
    lost("F.quadratic", &[1e-25, 0.0, 0.0, 3e-44], "3e-44");
    lost("F.1.weight", &[1e-48, 2e-48], "2e-48");
    for (name, values) in [
        ("F.1.weight", [1e-3, 1e-50]),
        ("F.0.bias", [1e-50, 0.0]),
        ("F.linear", [1.0, 1e-50]),
        ("F.linear", [1e-38, 0.0]),
    ] {
        load(name, &values).unwrap();
    }
}
