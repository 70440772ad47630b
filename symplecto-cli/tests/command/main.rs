//! The command, run as users run it, in a folder of its own.

mod fit;
mod folder;
mod track;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use symplecto::DynNetwork;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_symplecto");
/// It holds [`kick`] exactly.
const NETWORK: &str = "qSh(F) o pSh(G) where F: quad, G: poly(4)";

/// A kick of strength `k`, and a drift.
fn kick([q, p]: [f64; 2], k: f64) -> [f64; 2] {
    let p = p - k * q - 0.1 * q * q * q;
    [q + p, p]
}

/// Pairs on a grid in [−1, 1]², each printed by `row`.
fn pairs(header: &str, row: impl Fn([f64; 2], usize) -> Vec<f64>) -> String {
    let line = |i: usize| {
        let z = [i % 15, i / 15].map(|j| j as f64 / 7.0 - 1.0);
        Vec::from_iter(row(z, i).iter().map(f64::to_string)).join(",") + "\n"
    };
    format!("{header}\n{}", String::from_iter((0..225).map(line)))
}

struct Place(TempDir);

struct Run {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Place {
    /// A folder with `pairs.csv`.
    fn new() -> Self {
        let place = Self(tempfile::tempdir().unwrap());
        place.write("pairs.csv", &pairs("x,px,x_next,px_next", |z, _| [z, kick(z, 0.5)].concat()));
        place
    }

    /// The same with its fitted map in `map`.
    fn fitted() -> Self {
        let place = Self::new();
        place.run("fit pairs.csv --network NETWORK --out map").ok();
        place
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Each name in a folder, with its bytes.
    fn contents(&self, folder: &str) -> std::collections::BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace().map(|word| if word == "NETWORK" { NETWORK } else { word }));
        command
            .current_dir(&self.0)
            .env("TMPDIR", self.0.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Run {
        self.command(BINARY, arguments).output().unwrap().into()
    }

    fn run_with_network(&self, arguments: &str, network: &str) -> Run {
        self.command(BINARY, arguments).args(["--network", network]).output().unwrap().into()
    }
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), out, err }
    }
}

impl Run {
    #[track_caller]
    fn ok(self) -> Self {
        assert_eq!(self.code, Some(0), "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    fn says(self, part: &str) -> Self {
        assert!(
            self.out.contains(part) || self.err.contains(part),
            "no {part:?} in:\n{}{}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    fn fails(self, part: &str) -> Self {
        assert!(
            self.code == Some(1) && self.err.contains(part),
            "{:?}, no {part:?} in: {}",
            self.code,
            self.err
        );
        self
    }

    /// The number after a label at the start of a line.
    #[track_caller]
    fn number(&self, label: &str) -> f64 {
        let line = self.out.lines().find_map(|line| line.strip_prefix(label));
        line.unwrap_or_else(|| panic!("no {label} in: {}", self.out)).trim().parse().unwrap()
    }
}

#[test]
fn show_gives_the_fixed_point_and_its_tune() {
    let place = Place::new();
    let shifted = |z: [f64; 2]| [z[0] + 3.0, z[1]];
    place.write("shifted.csv", &pairs("x,px,x_next,px_next", |z, _| [z, kick(z, 0.5)].map(shifted).concat()));
    place.run("fit shifted.csv --network NETWORK --out map").ok();
    let shown = place.run("show map").ok().says("map: holds\n").says("q = (x) and p = (px)");
    let shown = shown.says("region: x from 2.000e0 to 4.000e0").says("fixed point: x = 3.000000e0");
    // The trace of the linear map is 2 − k = 2 cos(2π tune).
    assert!((shown.number("tunes:") - 0.75_f64.acos() / std::f64::consts::TAU).abs() < 1e-6);
    assert!((shown.number("residue:") - 0.125).abs() < 1e-6);
    shown.says("stability: stable").says("detuning of x:").says("those tunes: x from 0.115");
    place.run("show pairs.csv").fails("pairs.csv");

    place.run("show map --hamiltonian 2 --step 0.5").ok().says("(x - 3)^2").says("px^2");
    place.run("show map --hamiltonian 1000").fails("too large");
    place.run("show map --guess -1").fails("a state has 2");
    place.run("show map --period 2 --guess 3.1,0").fails("period 1, not 2");
    place.run("show map --frequency-map tunes.csv").ok();
    assert!(place.read("tunes.csv").starts_with("q1,p1,tune1,chaos\n2."));
    place.run("show map --frequency-map tunes.csv").fails("--force");
    place.run("show map --frequency-map new/tunes.csv").ok();
    assert_eq!(place.read("new/tunes.csv"), place.read("tunes.csv"));
    place.run("show map --frequency-map tunes.svg").ok();
    assert!(place.read("tunes.svg").contains("change of tune"));
}

#[test]
fn show_lists_rates_of_damping_among_the_constants() {
    let place = Place::new();
    let mut net =
        DynNetwork::<f64>::new("Damp(g) o pSh(V) where V: each(|x| k * x^2; k = 2.0)", 1, 0).unwrap();
    *net.constant_mut("g").unwrap() = 0.25;
    net.save(place.path("damped.safetensors")).unwrap();
    place.run("show damped.safetensors").ok().says("constant: V.k = 2\n").says("constant: g = 0.25\n");
}

#[test]
fn export_writes_a_module_beside_the_weights() {
    let place = Place::fitted();
    place.run("export map --to rust --out code").ok();
    assert!(
        place
            .read("code/map.rs")
            .contains("pub static MAP: Map<f64, 1> = include_net!(\"code/map.safetensors\");")
    );
    assert_eq!(place.run("show code").ok().out, place.run("show map").ok().out);
    place.run("export map --to rust --out code").fails("--force");
    place.run("export map --to rust --out map").ok();
    assert_eq!(place.run("show code").ok().out, place.run("show map").ok().out);
}

#[test]
fn export_writes_c_and_its_header() {
    let place = Place::fitted();
    place.run("export map --to c --name ring --out code").ok();
    assert!(place.read("code/ring.h").contains("void ring_forward(double *state);"));
    assert!(place.read("code/ring.c").contains("#include \"ring.h\""));
    place.run("export map --to c --name ring --out code").fails("--force");
    place.run("export map --to c --name ../ring --out code").fails("no name in C");
}

#[test]
fn a_closed_pipe_is_no_trouble() {
    let place = Place::new();
    let all = [
        "fit pairs.csv --network NETWORK --out map",
        "show map",
        "completions bash",
        "track map pairs.csv --steps 99999999",
    ];
    for arguments in all {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::from(place.command(BINARY, arguments).stdout(writer).output().unwrap()).ok();
        assert!(!run.err.contains("pipe"), "{}", run.err);
    }
    place.run("completions zsh").ok().says("--trajectory-axis");
}
