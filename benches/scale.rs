//! `fit` on much data and on many weights: `cargo bench --bench scale -- [pairs] [weights] [growth] [limit]`.
//!
//! The data are the flow of a Fermi–Pasta–Ulam–Tsingou lattice with fixed ends. Peak memory is that of the
//! process, so run the cases one at a time to see each one's own.

use std::error::Error;
use std::time::{Duration, Instant};

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use symplecto::prelude::*;

symplectonet! {
    struct Narrow = [Ridge(S) o pSh(G) o Ridge(R) o qSh(F); 6] where F, G: mlp(6), R, S: mlp(4);
    struct Wide = [pSh(G) o qSh(F); 6] where F, G: quad + mlp(112);
}

/// The flow for a time of 0.5, by 20 leapfrog steps, with springs of force d + d³.
fn lattice<const N: usize>(mut z: State<f64, N>) -> State<f64, N> {
    let h = 0.025;
    for _ in 0..20 {
        z.q += z.p * (h / 2.0);
        for spring in 0..=N {
            let end = |i: usize| if (1..=N).contains(&i) { z.q[i - 1] } else { 0.0 };
            let d = end(spring + 1) - end(spring);
            let impulse = h * (d + d.powi(3));
            if spring > 0 {
                z.p[spring - 1] += impulse;
            }
            if spring < N {
                z.p[spring] -= impulse;
            }
        }
        z.q += z.p * (h / 2.0);
    }
    z
}

fn pairs<const N: usize>(count: usize, seed: u64) -> Result<Pairs<f64, N>, symplecto::DataError> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    Pairs::collect(
        (0..count).map(|_| State::from_fn(|_| rng.random_range(-0.5..0.5))).map(|z| (z, lattice(z))),
    )
}

/// The error of the affine map that is best on these very pairs, symplectic or not.
fn best_linear<const N: usize>(data: &Pairs<f64, N>) -> Result<f64, Box<dyn Error>> {
    let x = Mat::from_fn(data.len(), 2 * N + 1, |s, i| if i < 2 * N { data.inputs()[s][i] } else { 1.0 });
    let y = Mat::from_fn(data.len(), 2 * N, |s, i| data.targets()[s][i]);
    let map = (x.transpose() * &x).llt(Side::Lower)?.solve(x.transpose() * &y);
    Ok((x * map - y).squared_norm_l2() / (2 * N * data.len()) as f64)
}

fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")).map_or("unknown", str::trim).into()
}

fn case<const N: usize, Net: Network<f64, N> + 'static>(count: usize) -> Result<(), Box<dyn Error>> {
    let (train, test, mut net) = (pairs::<N>(count, 0)?, pairs::<N>(10_000, 1)?, Net::boxed(0));
    let report = net.fit(&train)?;
    let (error, linear) = (net.loss(&test), best_linear(&test)?);
    println!("{count} pairs, N = {N}, {} weights\n{report}", Net::WEIGHTS);
    println!("test mse: {error:.1e}, which is {:.1e} times below the best linear map's", linear / error);
    println!("peak memory: {}\n", peak_memory());
    Ok(())
}

/// Times what reads all the data: a gradient, and the passes before and after a fit's iterations.
fn growth() -> Result<(), Box<dyn Error>> {
    for count in [100_000, 1_000_000] {
        let (data, mut net) = (pairs::<3>(count, 0)?, Narrow::<f64, 3>::new(0));
        let time = |_| {
            let began = Instant::now();
            std::hint::black_box(net.loss_gradient(&data));
            began.elapsed()
        };
        let pass = (0..5).map(time).min().unwrap_or_default();
        let fit = Fit::new().iterations(20).run(&mut net, &data)?.elapsed;
        println!("{count} pairs: a gradient takes {pass:.1?}, and a fit of 20 iterations {fit:.1?}");
    }
    Ok(())
}

/// Ten million pairs, and one second.
fn limit() -> Result<(), Box<dyn Error>> {
    let (data, mut net) = (pairs::<3>(10_000_000, 0)?, Narrow::<f64, 3>::new(0));
    let report = Fit::new().time_limit(Duration::from_secs(1)).run(&mut net, &data)?;
    println!("{report}\ntest mse: {:.1e}", net.loss(&pairs::<3>(10_000, 1)?));
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let all = ["weights", "pairs", "growth", "limit"].map(String::from);
    for name in if chosen.is_empty() { &all[..] } else { &chosen } {
        match name.as_str() {
            "pairs" => case::<3, Narrow<_, _>>(1_000_000)?,
            "weights" => case::<12, Wide<_, _>>(20_000)?,
            "growth" => growth()?,
            "limit" => limit()?,
            _ => return Err(format!("`{name}` is no case: take pairs, weights, growth or limit").into()),
        }
    }
    Ok(())
}
