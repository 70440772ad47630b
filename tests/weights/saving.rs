//! Files that load, and saves that fail without harm.

use std::fs;

use symplecto::WeightsError;
use symplecto::prelude::*;

use crate::{Contents, Small, saved, scrambled};

#[test]
fn every_way_of_loading_gives_the_saved_bits() {
    let (_folder, path) = saved();
    let (net, mut existing): (Small<f64, 2>, _) = (scrambled(), Small::<f64, 2>::new(1));
    existing.load_from(&path).unwrap();
    assert_eq!(existing, net);
    assert_eq!(Small::<f64, 2>::load(&path).unwrap(), net);
    assert_eq!(*Small::<f64, 2>::load_boxed(&path).unwrap(), net);
}

#[test]
fn loading_converts_between_precisions() {
    let (_folder, path) = saved();
    let (double, single): (Small<f64, 2>, _) = (scrambled(), Small::<f32, 2>::load(&path).unwrap());
    assert!(double.params().iter().map(|&w| w as f32).eq(single.params().iter().copied()));

    single.save(&path).unwrap();
    let widened = Small::<f64, 2>::load(&path).unwrap();
    assert!(single.params().iter().map(|&w| f64::from(w)).eq(widened.params().iter().copied()));
}

#[test]
fn tensors_have_pytorch_names_and_shapes() {
    let (_folder, path) = saved();
    let tensors = Contents::read(&path).tensors;
    assert_eq!(tensors["F1.1.0.weight"].1, [3, 2]);
    assert_eq!(tensors["F1.1.1.weight"].1, [2, 3]);
    assert_eq!(tensors["F1.1.1.bias"].1, [2]);
    assert_eq!(tensors["Phi.1.weight"].1, [1, 4]);
    assert_eq!(tensors.len(), 2 * (5 + 3) + 3);
}

#[test]
fn a_file_with_no_metadata_or_with_pytorchs_loads() {
    let (_folder, path) = saved();
    let mut contents = Contents::read(&path);
    for metadata in [None, Some([("format".into(), "pt".into())].into())] {
        contents.metadata = metadata;
        contents.write(&path);
        assert_eq!(Small::<f64, 2>::load(&path).unwrap(), scrambled());
    }
}

#[test]
fn spelling_order_defaults_and_names_of_constants_do_not_matter() {
    const WIDTH: usize = 4;
    const COPIES: usize = 2;
    const HALF: f64 = 0.5;
    symplectonet! {
        struct Tokens = [pSh(HALF * G) o qSh(F1); COPIES] o St(Phi) where Phi: mlp(4; tanh), G: mlp(WIDTH), F1: mlp(3, 2);
    }
    let (_folder, path) = saved();
    let (net, same) = (Small::<f64, 2>::load(&path).unwrap(), Tokens::<f64, 2>::load(&path).unwrap());
    let z = State::new([0.1, 0.2], [0.3, 0.4]);
    assert_eq!(same.forward(z), net.forward(z));
}

#[test]
fn a_large_network_loads_on_a_small_stack() {
    symplectonet! { struct Large = qSh(F) where F: mlp(700, 700); }
    let work = || {
        let (_folder, path) = saved();
        let net = Large::<f64, 2>::boxed(3);
        net.save(&path).unwrap();
        assert!(Large::<f64, 2>::load_boxed(&path).unwrap().params() == net.params());
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let (folder, path) = saved();
    let old = fs::read(&path).unwrap();
    let mut net = Small::<f64, 2>::new(1);
    for bad in [folder.path().to_owned(), folder.path().join("absent/map.safetensors")] {
        assert!(matches!(net.save(bad), Err(WeightsError::Write { .. })));
    }

    *net.params_mut().last_mut().unwrap() = f64::NAN;
    assert!(matches!(net.save(&path), Err(WeightsError::NotFinite { .. })));

    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(Small::<f64, 2>::new(1).save(&path).unwrap_err().to_string().contains("read-only"));

    assert_eq!(fs::read(&path).unwrap(), old);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn saving_swaps_in_a_new_file_and_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (folder, path) = saved();
    let [link, plain, old] = ["link", "plain", "old"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "").unwrap();
    assert_eq!(mode(&path), mode(&plain));

    symlink(&path, &link).unwrap();
    fs::hard_link(&path, &old).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    Small::<f64, 2>::new(1).save(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(mode(&path), 0o640);
    assert_eq!(Small::<f64, 2>::load(&path).unwrap(), Small::new(1));
    assert_eq!(Small::<f64, 2>::load(&old).unwrap(), scrambled(), "the old bytes were written over");
}

#[cfg(unix)]
#[test]
fn saving_writes_through_dangling_links() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second, target] = ["first", "runs/second", "runs/map"].map(|name| folder.path().join(name));
    fs::create_dir(folder.path().join("runs")).unwrap();
    std::os::unix::fs::symlink("runs/second", &first).unwrap();
    std::os::unix::fs::symlink("map", &second).unwrap();
    Small::<f64, 2>::new(1).save(&first).unwrap();
    assert!(first.is_symlink() && second.is_symlink());
    assert_eq!(Small::<f64, 2>::load(target).unwrap(), Small::new(1));
}
