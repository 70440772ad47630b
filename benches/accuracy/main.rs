//! The test error of `fit`, with no settings, on six problems, beside that of the best peer.
//!
//! ```text
//! cargo bench --bench accuracy -- [--data FOLDER] [--network chosen|default|paper] [--seeds 5] [--effort 1]
//!     [PROBLEM ...]
//! ```
//!
//! FOLDER holds NAME.train.csv and NAME.test.csv. Without it, the problems are generated.

mod problems;

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use problems::{DOUBLE_PENDULUM, HENON_HEILES, Map, PENDULUM, POINCARE, POLAR_NARROW, POLAR_WIDE, Problem};
use symplecto::prelude::*;

symplectonet! {
    struct Small = [Ridge(R); 8] where R: poly(4);
    struct Polynomial = [Ridge(R); 32] where R: poly(6);
    struct Mixed = [Ridge(S) o pSh(G) o Ridge(R) o qSh(F); 6] where F, G: mlp(6), R, S: mlp(4);
    struct Paper = "pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)" where F1, G1, F2, G2: mlp(20, 10), Phi: mlp(10);
}

const QUICK: Duration = Duration::from_millis(600);
/// A rollout holds while it is this near to the true orbit.
const THRESHOLD: f64 = 1e-3;
const STARTS: usize = 31;
/// The exact orbits are dear, so they end here.
const MOST_STEPS: usize = 5000;

struct Options {
    folder: Option<PathBuf>,
    network: String,
    seeds: u64,
    effort: f64,
    problems: Vec<String>,
}

fn options() -> Result<Options, Box<dyn Error>> {
    let mut options =
        Options { folder: None, network: "chosen".into(), seeds: 5, effort: 1.0, problems: Vec::new() };
    let mut words = std::env::args().skip(1).filter(|word| word != "--bench");
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or(format!("{word} needs a value"));
        match word.as_str() {
            "--data" => options.folder = Some(value()?.into()),
            "--network" => options.network = value()?,
            "--seeds" => options.seeds = value()?.parse::<std::num::NonZeroU64>()?.get(),
            "--effort" => options.effort = value()?.parse()?,
            _ => options.problems.push(word),
        }
    }
    Ok(options)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The steps for which most of the rollouts from the first test inputs hold.
fn steps_held<const N: usize>(
    net: &impl SymplecticMap<f64, N>,
    map: Map<N>,
    starts: &[State<f64, N>],
) -> String {
    let mut orbits: Vec<_> = starts[..STARTS].iter().map(|&z| (z, z)).collect();
    let holds = |_: &usize| {
        orbits.retain_mut(|(learned, exact)| {
            (*learned, *exact) = (net.forward(*learned), map(*exact));
            (*learned - *exact).norm() <= THRESHOLD
        });
        orbits.len() > STARTS / 2
    };
    match (0..MOST_STEPS).take_while(holds).count() {
        MOST_STEPS => format!("all {MOST_STEPS}"),
        steps => steps.to_string(),
    }
}

/// Prints a row of the table, and gives the peer's error over ours.
fn row<const N: usize, Net>(problem: &Problem<N>, options: &Options) -> Result<Option<f64>, Box<dyn Error>>
where
    Net: Network<f64, N> + SymplecticMap<f64, N> + 'static,
{
    if !options.problems.is_empty() && !options.problems.iter().any(|name| name == problem.name) {
        return Ok(None);
    }
    let [train, test] = problem.data(options.folder.as_deref())?;
    let (mut nets, mut training, mut seconds, mut quick) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for seed in 0..options.seeds {
        let (mut net, mut hurried) = (Net::new(seed), Net::new(seed));
        let report = Fit::new().effort(options.effort).run(&mut net, &train)?;
        seconds.push(report.elapsed.as_secs_f64());
        training.push(report.training_error);
        nets.push((net.loss(&test), net));
        // The report still takes a moment after the limit.
        let elapsed = Fit::new().time_limit(QUICK.mul_f64(0.9)).run(&mut hurried, &train)?.elapsed;
        quick.push(if elapsed <= QUICK { hurried.loss(&test) } else { f64::INFINITY });
    }
    nets.sort_by(|a, b| a.0.total_cmp(&b.0));
    let ((error, net), worst) = (&nets[nets.len() / 2], nets[nets.len() - 1].0);
    let held = if problem.is_flow { steps_held(net, problem.map, test.inputs()) } else { "-".into() };
    let (name, peer, ratio) = (problem.name, problem.peer, problem.peer / error);
    let (longest, quick) = (seconds.iter().copied().fold(0.0, f64::max), median(quick));
    println!(
        "| {name:15} | {:7} | {:9.1e} | {error:8.1e} | {worst:10.1e} | {peer:9.1e} | {ratio:7.1e} | {longest:9.1} | {quick:8.1e} | {held:>10} |",
        Net::WEIGHTS,
        median(training)
    );
    Ok(Some(ratio))
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = &options()?;
    println!("Medians of {} seeds, on {} threads.", options.seeds, rayon::current_num_threads());
    println!(
        "| problem         | weights | train mse | test mse | worst seed | best peer | ratio   | longest s | in 0.6 s | steps held |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    let ratios = match options.network.as_str() {
        "chosen" => vec![
            row::<1, Small<_, _>>(&PENDULUM, options)?,
            row::<2, Mixed<_, _>>(&DOUBLE_PENDULUM, options)?,
            row::<2, Polynomial<_, _>>(&HENON_HEILES, options)?,
            row::<1, Polynomial<_, _>>(&POINCARE, options)?,
            row::<1, Polynomial<_, _>>(&POLAR_WIDE, options)?,
            row::<1, Polynomial<_, _>>(&POLAR_NARROW, options)?,
        ],
        "default" => vec![
            row::<1, Mixed<_, _>>(&PENDULUM, options)?,
            row::<2, Mixed<_, _>>(&DOUBLE_PENDULUM, options)?,
            row::<2, Mixed<_, _>>(&HENON_HEILES, options)?,
            row::<1, Mixed<_, _>>(&POINCARE, options)?,
            row::<1, Mixed<_, _>>(&POLAR_WIDE, options)?,
            row::<1, Mixed<_, _>>(&POLAR_NARROW, options)?,
        ],
        "paper" => {
            vec![row::<1, Paper<_, _>>(&POLAR_WIDE, options)?, row::<1, Paper<_, _>>(&POLAR_NARROW, options)?]
        }
        other => return Err(format!("`{other}` is no network: take chosen, default or paper").into()),
    };
    let logarithms: Vec<f64> = ratios.into_iter().flatten().map(f64::ln).collect();
    if logarithms.is_empty() {
        return Err(format!("no problem is called {}", options.problems.join(" or ")).into());
    }
    println!(
        "Geometric mean of the ratios: {:.1e}",
        (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
    );
    Ok(())
}
