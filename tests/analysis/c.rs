//! The exported C, compiled and run.

use std::fs;
use std::path::Path;
use std::process::Command;

use symplecto::analysis::AnalysisError;
use symplecto::prelude::*;

use crate::{EVERY, assert_near, net, scattered, states};

const STRICT: [&str; 5] = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic"];

/// What the program prints.
fn run(folder: &Path, program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).current_dir(folder).output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn export(net: &DynNetwork) -> tempfile::TempDir {
    let (code, folder) = (net.to_c("map").unwrap(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("map.h"), code.header).unwrap();
    fs::write(folder.path().join("map.c"), code.source).unwrap();
    folder
}

fn results(folder: &Path, arguments: &[&str]) -> Vec<f64> {
    run(folder, folder.join("a.out"), arguments).split_whitespace().map(|x| x.parse().unwrap()).collect()
}

#[test]
#[ignore = "needs cc"]
fn c_agrees_with_rust_for_every_block() {
    for (definition, n) in EVERY {
        let (family, starts) = (scattered(definition, n), states(19, n, 0.3));
        let (folder, map) = (export(&family), family.at(&[0.3]));
        fs::write(folder.path().join("both_ways.c"), include_str!("both_ways.c")).unwrap();
        let numbers = Vec::from_iter([0.3].iter().chain(&starts).map(|x| format!("{x:?}")));
        for flags in [&["-O2"][..], &["-O0"], &["-O3", "-march=native"], &["-O1", "-DSYMPLECTO_PLAIN"]] {
            run(folder.path(), "cc", &[&STRICT, flags, &["map.c", "both_ways.c", "-lm"]].concat());
            let found = results(folder.path(), &Vec::from_iter(numbers.iter().map(String::as_str)));
            assert_near(&found, &[map.forward(&starts), map.inverse(&starts)].concat().repeat(2), 1e-14);
        }
    }
}

#[test]
#[ignore = "needs cc and gfortran"]
fn fortran_calls_it() {
    let map = scattered("[Ridge(R); 4] o pSh(G) where R: poly(4), G: mlp(8)", 2);
    let folder = export(&map);
    fs::write(folder.path().join("track.f90"), include_str!("track.f90")).unwrap();
    run(folder.path(), "cc", &[&STRICT[..], &["-O2", "-c", "map.c"]].concat());
    run(folder.path(), "gfortran", &["-std=f2008", "-Wall", "-Werror", "track.f90", "map.o"]);
    let images = map.forward(&[0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08]);
    assert_near(
        &results(folder.path(), &[]),
        &[map.forward(&images[..4]), images[4..].to_vec()].concat(),
        1e-14,
    );
}

#[test]
fn names_stay_text() {
    let map = net("(mu) = pSh(mu * V) where V: each(|int| int^2 / 2)", 1);
    for name in ["", "1st", "a b", "x(void);int y", "../map", "é", "map\n"] {
        assert!(matches!(map.to_c(name), Err(AnalysisError::Input(_))), "{name}");
    }
    let code = map.to_c("ring").unwrap();
    let (comment, declarations) = code.header.split_once("*/").unwrap();
    assert!(comment.contains("values of: mu.") && declarations.starts_with("\n#ifndef RING_"), "{comment}");
    assert!(!code.source.contains("mu *") && !code.source.contains('@') && !code.header.contains('@'));
}

#[test]
fn code_grows_with_the_formula_and_not_with_its_copies() {
    let functions =
        |definition: &str| scattered(definition, 2).to_c("map").unwrap().source.matches("void block").count();
    assert_eq!(functions("([Ridge(R); 96])^10 where R: poly(5)"), functions("Ridge(R) where R: poly(5)"));
}
