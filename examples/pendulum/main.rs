//! Makes the weight file that the firmware, the C library and the PyTorch page use.
//!
//! `pendulum fit FILE` fits the paper's network to a pendulum and saves it.
//! `pendulum apply FILE` loads it, and maps each line `q p` of standard input.

use std::error::Error;
use std::process::ExitCode;

use symplecto::prelude::*;

symplectonet! {
    /// Half a unit of time of H = p²/2 − cos q, for |q| ≤ 2 and |p| ≤ 1.8.
    struct Pendulum = "pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)"
    where
        F1, G1, F2, G2: mlp(20, 10; tanh),
        Phi: mlp(10);
}

/// The true map, by leapfrog steps so short that they are good to 1e-8.
fn flow(z: State<f64, 1>) -> State<f64, 1> {
    let (mut q, mut p, h) = (z.q[0], z.p[0], 1e-4);
    for _ in 0..5000 {
        q += h / 2.0 * p;
        p -= h * q.sin();
        q += h / 2.0 * p;
    }
    State::new([q], [p])
}

fn fit(path: &str) -> Result<(), Box<dyn Error>> {
    let node = |i: i32| f64::from(i) / 10.0 - 1.0;
    let inputs: Vec<_> =
        (0..21 * 21).map(|i| State::new([2.0 * node(i / 21)], [1.8 * node(i % 21)])).collect();
    let targets: Vec<_> = inputs.iter().copied().map(flow).collect();
    let mut net = Pendulum::<f64, 1>::new(7);
    println!("{}", net.fit(&Pairs::new(&inputs, &targets)?)?);
    Ok(net.save(path)?)
}

fn apply(path: &str) -> Result<(), Box<dyn Error>> {
    let net = Pendulum::<f64, 1>::load(path)?;
    for line in std::io::stdin().lines() {
        let numbers = line?.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let image = net.forward(State::from_slice(&numbers).ok_or("each line must hold q and p")?);
        println!("{:e} {:e}", image.q[0], image.p[0]);
    }
    Ok(())
}

fn main() -> ExitCode {
    let result = match &std::env::args().collect::<Vec<_>>()[1..] {
        [verb, path] if verb == "fit" => fit(path),
        [verb, path] if verb == "apply" => apply(path),
        _ => Err("usage: pendulum fit FILE | pendulum apply FILE".into()),
    };
    result.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
