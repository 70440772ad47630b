//! Fits to a pendulum under noise: its constants, their errors, and whether friction is found.
//!
//! ```text
//! cargo bench --bench noise -- [--seeds 100] [constants] [friction] [growth] [chaos]
//! ```
//!
//! `constants` times SciPy too, if `python3` or the interpreter in `PYTHON` has it.

use std::error::Error;
use std::process::Command;
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::Dataset;
use symplecto::fit::Uncertainty;
use symplecto::prelude::*;

type Outcome = Result<(), Box<dyn Error>>;

const K: f64 = 9.81;
const H: f64 = 0.05;

/// θ″ = −k sin θ − g θ′ from θ = 1.5 at rest, by Runge and Kutta's method in 20 substeps.
fn swing(g: f64, rows: usize) -> Vec<f64> {
    let field = |[q, p]: [f64; 2]| [p, -K * q.sin() - g * p];
    let substep = |z: [f64; 2], _| {
        let along = |slope: [f64; 2], share: f64| [0, 1].map(|c| z[c] + share * H / 20.0 * slope[c]);
        let a = field(z);
        let b = field(along(a, 0.5));
        let c = field(along(b, 0.5));
        let d = field(along(c, 1.0));
        along([0, 1].map(|i| a[i] + 2.0 * (b[i] + c[i]) + d[i]), 1.0 / 6.0)
    };
    std::iter::successors(Some([1.5, 0.0]), |&z| Some((0..20).fold(z, substep)))
        .take(rows)
        .flatten()
        .collect()
}

/// Adds normal noise of this share of each column's spread.
fn noisy(states: &[f64], share: f64, seed: u64) -> Vec<f64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let spreads = [0, 1].map(|c| mean_and_spread(&Vec::from_iter(states[c..].iter().step_by(2).copied())).1);
    let mut normal = || {
        (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt() * rng.random_range(0.0..std::f64::consts::TAU).cos()
    };
    states.iter().zip(spreads.iter().cycle()).map(|(x, spread)| x + share * spread * normal()).collect()
}

fn mean_and_spread(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, (values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (values.len().max(2) - 1) as f64).sqrt())
}

fn trajectory(states: Vec<f64>) -> Result<Dataset, symplecto::DataError> {
    let rows = states.len() / 2;
    Dataset::from_trajectories(1, states, &[rows], Vec::new())?.with_time_step(H)
}

/// Two of Yoshida's steps of order 4, whose own error is far below the standard errors.
fn pendulum() -> Result<DynNetwork, symplecto::DefinitionError> {
    let outer = 1.0 / (2.0 - 2f64.cbrt());
    let leapfrog = |h: f64| {
        format!("qSh({0} * T) o Damp({0} * g) o pSh({1} * V) o Damp({0} * g) o qSh({0} * T)", h / 2.0, -h)
    };
    let steps = [outer, 1.0 - 2.0 * outer, outer].map(|share| leapfrog(share * H / 2.0)).join(" o ");
    DynNetwork::new(
        &format!("({steps})^2 where T: each(|p| p * p / 2), V: each(|x| -k * cos(x); k = 8.0)"),
        1,
        0,
    )
}

fn constants(seeds: u64) -> Outcome {
    println!(
        "| Data | Constant | Mean | Scatter | Bias over the stated error | Within one stated error | Time | SciPy |"
    );
    let rows = [
        ("trajectory", 0.02, 0.05),
        ("pairs", 0.02, 0.05),
        ("independent pairs", 0.02, 0.05),
        ("trajectory", 0.0, 0.05),
        ("pairs", 0.0, 0.05),
        ("angles", 0.02, 0.01),
    ];
    for (kind, g, share) in rows {
        let (truth, mut found, mut seconds, mut all) = (swing(g, 2000), [vec![], vec![]], 0.0, Vec::new());
        for seed in 0..seeds {
            let mut states = noisy(&truth, share, seed);
            if kind == "angles" {
                states[1..].iter_mut().step_by(2).for_each(|p| *p = f64::NAN);
                [300..340, 700..800, 1200..1220, 1600..1660]
                    .into_iter()
                    .for_each(|gap| states[2 * gap.start..2 * gap.end].fill(f64::NAN));
            }
            all.extend(states.iter().flat_map(|x| x.to_le_bytes()));
            let data = match kind {
                "pairs" => trajectory(states)?.into_pairs(),
                "independent pairs" => Dataset::from_pairs(
                    1,
                    states[..3998].to_vec(),
                    noisy(&truth, share, !seed)[2..].to_vec(),
                    Vec::new(),
                )?,
                _ => trajectory(states)?,
            };
            let report = pendulum()?.fit(&data)?;
            seconds += report.elapsed.as_secs_f64() / seeds as f64;
            for (found, name) in found.iter_mut().zip(["k", "g"]) {
                let constant = report.constant(name).ok_or("a constant is missing")?;
                let Uncertainty::StandardError(error) = constant.uncertainty else {
                    return Err(report.to_string().into());
                };
                found.push((constant.value, error));
            }
        }
        let peer = if kind.ends_with("pairs") { Vec::new() } else { scipy(&all, g)? };
        for (index, ((found, truth), name)) in found.iter().zip([K, g]).zip(["k", "g"]).enumerate() {
            let (values, errors): (Vec<f64>, Vec<f64>) = found.iter().copied().unzip();
            let ((mean, scatter), stated) = (mean_and_spread(&values), mean_and_spread(&errors).0);
            let within = 100
                * found.iter().filter(|(value, error)| (value - truth).abs() < *error).count() as u64
                / seeds;
            let (bias, peer) = ((mean - truth) / stated, peer.get(index).map_or("", String::as_str));
            println!(
                "| {kind}, noise {share}, g = {g} | {name} | {mean:.6} | {scatter:.2e} | {bias:.2} | {within}% | {seconds:.3} s | {peer} |"
            );
        }
    }
    Ok(())
}

/// SciPy's line for each constant, or none if it is not there.
fn scipy(records: &[u8], g: f64) -> std::io::Result<Vec<String>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, records)?;
    let mut command = Command::new(std::env::var("PYTHON").unwrap_or("python3".into()));
    let output = command
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/noise/scipy_peer.py"))
        .arg(file.path())
        .arg(g.to_string())
        .output();
    Ok(output.map_or(Vec::new(), |output| {
        String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect()
    }))
}

fn friction(seeds: u64) -> Outcome {
    // The amplitude falls as e^(−g t / 2), over 100 s.
    for (left, share) in [(0.9, 0.001), (0.5, 0.05), (1.0, 0.001), (1.0, 0.05)] {
        let (g, began, mut rates) = (-f64::ln(left) / 50.0, Instant::now(), Vec::new());
        for seed in 0..seeds {
            let (_, report) = Fit::new().map(&trajectory(noisy(&swing(g, 2000), share, seed))?)?;
            rates.extend(report.constant("g").map(|rate| rate.value / H));
        }
        let (count, time, (mean, scatter)) =
            (rates.len(), began.elapsed() / seeds as u32, mean_and_spread(&rates));
        println!(
            "g = {:.5}, noise {share}: friction in {count} of {seeds}, g = {mean:.5} ± {scatter:.5}, {time:.1?} each",
            g.abs()
        );
    }
    Ok(())
}

fn growth() -> Outcome {
    for rows in [2_000, 20_000, 200_000] {
        let report = pendulum()?.fit(&trajectory(noisy(&swing(40.0 / rows as f64, rows), 0.05, 0))?)?;
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim();
        println!("{rows} rows: {:.2?}, peak memory {peak}, {}", report.elapsed, report.constants[0]);
    }
    Ok(())
}

/// Orbits of the standard map with K = 1.5, in its chaotic sea.
fn chaos() -> Outcome {
    let kick = |[q, p]: [f64; 2]| [q + p + 1.5 * q.sin(), p + 1.5 * q.sin()];
    let orbit = |i: u32| {
        std::iter::successors(Some([0.05 * f64::from(i), 0.1]), move |&z| Some(kick(z))).take(100).flatten()
    };
    let truth = Vec::from_iter((1..=20).flat_map(orbit));
    let exact = Dataset::from_trajectories(1, truth.clone(), &[100; 20], Vec::new())?;
    for noise in [0.001, 0.02] {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let states = truth
            .iter()
            .map(|x| x + noise * (0..3).map(|_| rng.random_range(-1.0..1.0)).sum::<f64>())
            .collect();
        let data = Dataset::from_trajectories(1, states, &[100; 20], Vec::new())?;
        for (name, fit) in
            [("true states", Fit::new()), ("plain least squares", Fit::new().component_weights(&[1.0; 2]))]
        {
            let mut net =
                DynNetwork::<f64>::new("#[angles(q1)] qSh(T) o pSh(V) where T: quad, V: mlp(8)", 1, 0)?;
            let window = fit.run(&mut net, &data)?.denoised.map(|denoised| denoised.window);
            println!(
                "noise {noise}, {name}: windows of {window:?}, rms error on the true states {:.1e}",
                net.loss(&exact).sqrt()
            );
        }
    }
    Ok(())
}

fn main() -> Outcome {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let seeds = words.iter().find_map(|word| word.parse().ok());
    let chosen = Vec::from_iter(
        ["constants", "friction", "growth", "chaos"]
            .into_iter()
            .filter(|case| words.iter().any(|word| word == case)),
    );
    for case in if chosen.is_empty() { vec!["constants", "friction", "growth", "chaos"] } else { chosen } {
        match case {
            "constants" => constants(seeds.unwrap_or(100))?,
            "friction" => friction(seeds.unwrap_or(20))?,
            "growth" => growth()?,
            _ => chaos()?,
        }
    }
    Ok(())
}
