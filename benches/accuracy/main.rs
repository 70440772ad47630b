//! The test error of `fit`, with no settings, of given networks on six problems.
//!
//! ```text
//! cargo bench --bench accuracy -- [--data FOLDER] [--network chosen|paper] [--seeds 5] [--effort 1]
//!     [PROBLEM ...]
//! ```
//!
//! FOLDER holds NAME.train.csv and NAME.test.csv. Without it, the problems are generated.

#[path = "../stopping/idle.rs"]
mod idle;
mod problems;

use std::error::Error;
use std::path::PathBuf;

use problems::{DOUBLE_PENDULUM, HENON_HEILES, Map, PENDULUM, POINCARE, POLAR_NARROW, POLAR_WIDE, Problem};
use symplecto::prelude::*;

symplectonet! {
    struct Small = [Ridge(R); 8] where R: poly(4);
    struct Polynomial = [Ridge(R); 32] where R: poly(6);
    struct Mixed = [Ridge(S) o pSh(G) o Ridge(R) o qSh(F); 6] where F, G: mlp(6), R, S: mlp(4);
    struct Paper = "pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)" where F1, G1, F2, G2: mlp(20, 10), Phi: mlp(10);
    struct Exchanged = "qSh(G2) ∘ pSh(F2) ∘ St(Φ) ∘ qSh(G1) ∘ pSh(F1)" where F1, G1, F2, G2: mlp(20, 10), Phi: mlp(10);
}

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

impl Options {
    fn wants(&self, problem: &str) -> bool {
        self.problems.is_empty() || self.problems.iter().any(|name| name == problem)
    }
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

/// Prints a row of the table, if the problem is wanted.
fn row<const N: usize, Net>(problem: &Problem<N>, options: &Options) -> Result<bool, Box<dyn Error>>
where
    Net: Network<f64, N> + SymplecticMap<f64, N> + 'static,
{
    if !options.wants(problem.name) {
        return Ok(false);
    }
    let [train, test] = problem.data(options.folder.as_deref())?;
    let (mut nets, mut seconds, mut idle) = (Vec::new(), Vec::new(), Vec::new());
    for seed in 0..options.seeds {
        let mut net = Net::new(seed);
        let report = Fit::new().effort(options.effort).run(&mut net, &train)?;
        seconds.push(report.elapsed.as_secs_f64());
        idle.push(100.0 * idle::share(&report));
        nets.push((net.loss(&test), net));
    }
    nets.sort_by(|a, b| a.0.total_cmp(&b.0));
    let ((error, net), worst) = (&nets[nets.len() / 2], nets[nets.len() - 1].0);
    let held = if problem.is_flow { steps_held(net, problem.map, test.inputs()) } else { "-".into() };
    let (name, formula, seconds) = (problem.name, Net::LAYOUT.formula, median(seconds));
    println!(
        "| {name} | {error:.1e} | {worst:.1e} | {seconds:.1} s | {:.0}% | {held} | {formula} |",
        median(idle)
    );
    Ok(true)
}

/// The same, and below it a row for the paper's recipe, in f32.
fn beside_adamax<Net, Single>(problem: &Problem<1>, options: &Options) -> Result<bool, Box<dyn Error>>
where
    Net: Network<f64, 1> + SymplecticMap<f64, 1> + 'static,
    Single: Network<f32, 1>,
{
    if !row::<1, Net>(problem, options)? {
        return Ok(false);
    }
    let narrow = |z: &State<f64, 1>| State::from_fn(|i| z[i] as f32);
    let [train, test] = problem.data(options.folder.as_deref())?.map(|pairs| {
        Pairs::collect(pairs.inputs().iter().map(narrow).zip(pairs.targets().iter().map(narrow)))
    });
    let (train, test, mut errors) = (train?, test?, Vec::new());
    for mut net in (0..options.seeds).map(Single::new) {
        Adamax::new(0.25).decay(0.99, 100).epochs(40_000).train(&mut net, &train)?;
        errors.push(net.loss(&test));
    }
    let worst = errors.iter().copied().fold(0.0, f64::max);
    println!("| by Adamax | {:.1e} | {worst:.1e} | | | | |", median(errors));
    Ok(true)
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = &options()?;
    println!("Medians of {} seeds, on {} threads.", options.seeds, rayon::current_num_threads());
    println!("| Problem | Test mse | Worst seed | Time | Within twice its score | Steps held | Network |");
    let rows = match options.network.as_str() {
        "chosen" => vec![
            row::<1, Small<_, _>>(&PENDULUM, options)?,
            row::<2, Mixed<_, _>>(&DOUBLE_PENDULUM, options)?,
            row::<2, Polynomial<_, _>>(&HENON_HEILES, options)?,
            row::<1, Polynomial<_, _>>(&POINCARE, options)?,
            row::<1, Polynomial<_, _>>(&POLAR_WIDE, options)?,
            row::<1, Polynomial<_, _>>(&POLAR_NARROW, options)?,
        ],
        "paper" => vec![
            beside_adamax::<Paper<_, _>, Paper<_, _>>(&POLAR_NARROW, options)?,
            beside_adamax::<Paper<_, _>, Paper<_, _>>(&POLAR_WIDE, options)?,
            beside_adamax::<Exchanged<_, _>, Exchanged<_, _>>(&POLAR_NARROW, options)?,
            beside_adamax::<Exchanged<_, _>, Exchanged<_, _>>(&POLAR_WIDE, options)?,
        ],
        other => return Err(format!("`{other}` is no network: take chosen or paper").into()),
    };
    if !rows.contains(&true) {
        return Err(format!("no problem is called {}", options.problems.join(" or ")).into());
    }
    Ok(())
}
