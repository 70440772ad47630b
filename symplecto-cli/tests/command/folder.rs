//! No result is lost, and no folder holds two runs.

use crate::Place;

#[test]
fn a_folder_that_will_not_do_is_found_before_the_fit() {
    let place = Place::fitted();
    std::fs::create_dir_all(place.path("odd/loss.svg")).unwrap();
    for (out, cause) in
        [("map", "--force"), ("pairs.csv/map", "cannot write"), ("odd --force", "is a folder")]
    {
        assert_eq!(place.run(&format!("fit pairs.csv --out {out}")).fails(cause).out, "");
    }
}

#[test]
fn force_leaves_no_file_of_the_earlier_run() {
    let place = Place::new();
    std::fs::create_dir(place.path("map")).unwrap();
    ["map/invariants.svg", "map/load.rs", "map/notes.txt"]
        .iter()
        .for_each(|name| place.write(name, "earlier"));
    place.run("fit pairs.csv --network NETWORK --out map --force").ok();
    let earlier = place.contents("map").into_iter().filter(|(_, bytes)| bytes == b"earlier");
    assert_eq!(Vec::from_iter(earlier.map(|(path, _)| path)), [place.path("map/notes.txt")]);
}

#[cfg(unix)]
#[test]
fn a_full_disk_keeps_the_earlier_run_and_the_new_map() {
    let place = Place::fitted();
    let before = place.contents("map");
    // The limit on a file's size, in blocks of 512 bytes, lets the weights through and not the report.
    let blocks = before[&place.path("map/map.safetensors")].len() / 512 + 4;
    assert!(before[&place.path("map/report.html")].len() > 512 * blocks);
    let limited = |arguments: &str| {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {arguments}");
        crate::Run::from(place.command("sh", "-c").args([&script, crate::BINARY]).output().unwrap())
    };
    let run = limited(&format!("fit pairs.csv --network '{}' --seed 1 --out map --force", crate::NETWORK));
    let run = run.fails("nothing was written to map");
    assert!(place.contents("map") == before);
    place.run(&format!("show {}", run.err.split("saved as").nth(1).unwrap())).ok().says("map: holds");

    limited("track map pairs.csv --steps 100 --out map/load.rs --force").fails("cannot write");
    assert!(place.contents("map") == before);
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_best_map_so_far() {
    use std::io::{BufRead, BufReader};
    let place = Place::new();
    let mut child = place.command(crate::BINARY, "fit pairs.csv --out map").spawn().unwrap();
    // The account of the data comes after the signal's handler is in place, and before the fit.
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    lines.next();
    // `timeout` sends its signal twice.
    assert!(
        place
            .command("sh", "-c")
            .arg(format!("kill -INT {0}; sleep 0.01; kill -INT {0}; true", child.id()))
            .status()
            .unwrap()
            .success()
    );
    let said = Vec::from_iter(lines).join("\n");
    assert!(
        matches!(child.wait().unwrap().code(), Some(0 | 3)) && said.contains("stopped: Ctrl-C"),
        "{said}"
    );
    place.run("show map").ok().says("training mse");
}
