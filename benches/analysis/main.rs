//! The times of the analyses and of the exported C: `cargo bench --bench analysis -- [particles] [series] [c]`.

#[path = "../peer/mod.rs"]
mod peer;

use std::fs;
use std::hint::black_box;
use std::process::Command;

use symplecto::prelude::*;

symplectonet! {
    struct Ridges = [Ridge(R); 96] where R: poly(5);
    struct Small = [pSh(G) o qSh(F); 4] where F, G: mlp(8);
    struct Paper = "pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)";
}

fn seconds<R>(mut call: impl FnMut() -> R) -> f64 {
    peer::seconds(|times| (0..times).for_each(|_| _ = black_box(call())))
}

/// A stable ring with this many ridges.
fn ring(ridges: usize, planes: usize) -> DynNetwork {
    let tunes = ["1.3 * x", "1.3 * x + 0.9 * y", "1.3 * x + 0.9 * y + 0.17 * z"][planes - 1];
    let inputs = ["x", "y", "z"][..planes].join(", ");
    let definition =
        format!("[Ridge(R); {ridges}] o Rot(H) where R: poly(5), H: formula(|[{inputs}]| {tunes})");
    DynNetwork::new(&definition, planes, 0).expect("it is a definition")
}

fn particles() {
    println!(
        "| 5,000 particles, 1,024 turns | Threads | `par_advance` | `frequencies` | `lyapunov` |\n|---|--:|--:|--:|--:|"
    );
    let states = Vec::from_iter(peer::states::<f64, 2>(5000).iter().flat_map(State::iter).map(|x| 0.1 * x));
    for (ridges, threads) in [(96, 1), (96, 2), (32, 1), (8, 1)] {
        let net = ring(ridges, 2);
        let [tracking, frequencies, lyapunov] = peer::on_threads(threads, || {
            [
                seconds(|| net.par_advance(&mut states.clone(), 1024)),
                seconds(|| net.frequencies(&states, 1024).expect("the sizes are allowed")),
                seconds(|| net.lyapunov(&states, 64).expect("there are steps")) * 16.0,
            ]
        });
        let (ms, ratios) = (1e3 * tracking, [frequencies / tracking, lyapunov / tracking]);
        println!(
            "| {ridges} ridges | {threads} | {ms:.0} ms | {:.2} times | {:.1} times |",
            ratios[0], ratios[1]
        );
    }
}

fn series() {
    println!("| 96 ridges | N | Order | ms |\n|---|--:|--:|--:|");
    for (planes, order) in [(2, 4), (2, 10), (3, 10)] {
        let (net, at) = (ring(96, planes), vec![0.0; 2 * planes]);
        let row = |call: &str, order: usize, seconds: f64| {
            println!("| `{call}` | {planes} | {order} | {:.1} |", 1e3 * seconds)
        };
        row("taylor", order, seconds(|| net.taylor(&at, order).expect("it is smooth")));
        if planes == 2 {
            let centre = net.periodic_orbit(&at, 1).expect("it has a fixed point").state;
            row(
                "detuning",
                order / 3,
                seconds(|| net.detuning(&at, order / 3).expect("it is off resonance")),
            );
            let order = order.min(6);
            row(
                "hamiltonian",
                order,
                seconds(|| net.hamiltonian(&centre, order, 1.0).expect("the step is short")),
            );
        }
    }
}

fn c<const N: usize, Net: Network<f64, N> + SymplecticMap<f64, N>>(
    name: &str,
) -> Result<(), Box<dyn std::error::Error>> {
    let (net, folder) = (Net::new(0), tempfile::tempdir()?);
    let code = DynNetwork::<f64>::new(Net::LAYOUT.formula, N, 0)?.to_c("map")?;
    for (name, text) in
        [("map.h", &*code.header), ("map.c", &code.source), ("point.c", include_str!("point.c"))]
    {
        fs::write(folder.path().join(name), text)?;
    }
    let rust = 1e7 * seconds(|| (0..100).fold(black_box(State::from_fn(|_| 0.1)), |z, _| net.forward(z)));
    print!("| {name} | {rust:.0} |");
    for flags in ["-O2", "-O2 -march=native"] {
        let mut compile = Command::new("cc");
        compile
            .args(flags.split(' '))
            .args(["-std=c99", "map.c", "point.c", "-lm"])
            .current_dir(&folder)
            .status()?;
        let times = String::from_utf8(Command::new(folder.path().join("a.out")).output()?.stdout)?;
        let [point, batch] = times.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?[..]
        else {
            return Err("the program printed no times".into());
        };
        print!(" {point:.0} ({:.2} times) | {batch:.0} |", point / rust);
    }
    println!();
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words = peer::words();
    let wanted = |word: &str| words.is_empty() || words.iter().any(|given| given == word);
    if wanted("particles") {
        particles();
    }
    if wanted("series") {
        series();
    }
    if wanted("c") {
        println!(
            "| ns a step | The macro's point | C, `-O2` | Its batch | `-march=native` | Its batch |\n|---|--:|--:|--:|--:|--:|"
        );
        c::<2, Ridges<_, _>>("96 ridges, N = 2")?;
        c::<2, Small<_, _>>("8 shears of `mlp(8)`, N = 2")?;
        c::<1, Paper<_, _>>("the paper's network, N = 1")?;
    }
    Ok(())
}
