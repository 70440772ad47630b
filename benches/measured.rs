//! Rollouts of maps fitted to measured orbits, far past the data that trained them.
//!
//! ```text
//! cargo bench --bench measured -- FOLDER [CASE ...] [SEED ...]
//! ```
//!
//! docs/accuracy.md says which two files FOLDER must hold, and where they come from.

use std::error::Error;
use std::f64::consts::{PI, TAU};
use std::path::Path;

use symplecto::prelude::*;

symplectonet! {
    /// A linear normal form. Its planes may couple, which lets the perihelion advance.
    struct Planet = A^-1 o [pSh(U) o qSh(W); 3] o A
    where A = [pSh(G) o qSh(F); 3], F, G: quad + mlp(4), U, W: quad;

    /// Eight leapfrog steps of a learned Hamiltonian, with friction.
    #[angles(q1)]
    struct Swing = (qSh(0.5 * K) o Damp(g) o pSh(V) o qSh(0.5 * K))^8 where K: quad, V: mlp(3);
}

const CASES: [&str; 6] = ["mercury", "mercury-given", "angles", "angles-given", "pendulum", "phases"];

type Outcome<T> = Result<T, Box<dyn Error>>;

fn read<const N: usize>(path: &Path, rows: usize) -> Outcome<Vec<State<f64, N>>> {
    let states = Trajectories::<f64, N>::read(path)?.states().to_vec();
    if states.len() < rows {
        return Err(format!("{} has {} rows, and {rows} are needed", path.display(), states.len()).into());
    }
    Ok(states)
}

/// Trains on 456 steps, with no options or with the network `given`. Gives the worst position error, in au, over the next 4,000.
fn mercury(folder: &Path, seed: u64, given: bool) -> Outcome<f64> {
    let states = read::<3>(&folder.join("mercury_heliocentric_4d.csv"), 4457)?;
    let (data, mut net) = (Trajectories::new([&states[..=456]])?, Planet::new(seed));
    let orbit: Vec<_> = if given {
        net.fit(&data)?;
        net.orbit(states[456]).take(4001).collect()
    } else {
        let (net, _) = Fit::new().seed(seed).map(data.dataset())?;
        net.with_planes::<3>().ok_or("the map has another N")?.orbit(states[456]).take(4001).collect()
    };
    let errors = orbit.iter().zip(&states[456..]).map(|(ours, true_)| (ours.q - true_.q).norm());
    Ok(errors.map(|error| if error.is_nan() { f64::INFINITY } else { error }).fold(0.0, f64::max))
}

/// Trains on every angle up to t = 36.7 s, with no options or with the network `given`. Gives the root mean square error of
/// the report's forecast, in rad, over the next 10 s.
fn angles(folder: &Path, seed: u64, given: bool) -> Outcome<f64> {
    let states = read::<1>(&folder.join("single_pendulum_100hz.csv"), 4671)?;
    let data = Trajectories::new([states[..=3670].iter().map(|z| State::new(z.q, [f64::NAN]))])?;
    let fit = Fit::new().seed(seed).forecast(1000);
    let report = if given { fit.run(&mut Swing::new(seed), &data)? } else { fit.map(data.dataset())?.1 };
    let forecast = report.denoised.and_then(|denoised| denoised.forecast).ok_or("there is no forecast")?;
    let rms =
        |values: &mut dyn Iterator<Item = f64>| (values.skip(1).map(|x| x * x).sum::<f64>() / 1000.0).sqrt();
    println!("its own standard error: {:.1e}", rms(&mut forecast.errors.iter().copied().step_by(2)));
    Ok(rms(&mut forecast.states.iter().step_by(2).zip(&states[3670..]).map(|(ours, true_)| ours - true_[0])))
}

/// Trains on 36 s in steps of 0.1 s: on every tenth row, or on `all_phases` of them. Gives the root mean square
/// error of the angle, in rad, over 10 s from t = 36.7 s.
fn pendulum(folder: &Path, seed: u64, all_phases: bool) -> Outcome<f64> {
    let states = read::<1>(&folder.join("single_pendulum_100hz.csv"), 4671)?;
    let (seen, mut net) = (&states[..=3600], Swing::new(seed));
    let data = if all_phases {
        Trajectories::new([seen])?.stride(10)
    } else {
        Trajectories::new([seen.iter().step_by(10)])
    };
    net.fit(&data?)?;
    let rollout = net.orbit(states[3670]).zip(states[3670..=4670].iter().step_by(10)).skip(1);
    let squares = rollout.map(|(ours, true_)| ((ours[0] - true_[0] + PI).rem_euclid(TAU) - PI).powi(2));
    Ok((squares.sum::<f64>() / 100.0).sqrt())
}

fn main() -> Outcome<()> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let Some((folder, words)) = words.split_first() else {
        println!("Skipped: give the folder of the measured data.");
        return Ok(());
    };
    let mut seeds: Vec<u64> = words.iter().filter_map(|word| word.parse().ok()).collect();
    let mut cases: Vec<&str> =
        words.iter().map(String::as_str).filter(|word| word.parse::<u64>().is_err()).collect();
    if seeds.is_empty() {
        seeds.extend(0..5);
    }
    if cases.is_empty() {
        cases.extend(CASES);
    }
    for case in cases {
        let mut errors = Vec::new();
        for &seed in &seeds {
            let began = std::time::Instant::now();
            let error = match case {
                "mercury" | "mercury-given" => mercury(Path::new(folder), seed, case != "mercury")?,
                "angles" | "angles-given" => angles(Path::new(folder), seed, case != "angles")?,
                "pendulum" | "phases" => pendulum(Path::new(folder), seed, case == "phases")?,
                _ => return Err(format!("`{case}` is no case: take one of {CASES:?}").into()),
            };
            println!("{case}, seed {seed}: {error:.3e} in {:.1?}", began.elapsed());
            errors.push(error);
        }
        errors.sort_by(f64::total_cmp);
        println!("{case}: median {:.2e}, worst {:.2e}", errors[errors.len() / 2], errors[errors.len() - 1]);
    }
    Ok(())
}
