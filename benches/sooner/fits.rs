//! Prints the test error and the time of each fit. If GOALS names that output of another commit, it finds the time limit
//! that reaches each of those errors. `run.sh` builds it for both.

use std::error::Error;
use std::time::Duration;

use symplecto::prelude::*;

symplectonet! {
    struct Small = [Ridge(R); 8] where R: poly(4);
    struct Polynomial = [Ridge(R); 32] where R: poly(6);
    struct Mixed = [Ridge(S) o pSh(G) o Ridge(R) o qSh(F); 6] where F, G: mlp(6), R, S: mlp(4);
    struct Ring = [Ridge(R); 96] o [pSh(G) o qSh(F); 3] where R: poly(5), F, G: quad;
}

type Outcome<T> = Result<T, Box<dyn Error>>;

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Drops the pairs beyond 1.1 times the reach of the test inputs.
fn cleaned<const N: usize>(train: &Pairs<f64, N>, test: &Pairs<f64, N>) -> Outcome<Pairs<f64, N>> {
    let reach =
        State::<f64, N>::from_fn(|c| 1.1 * test.inputs().iter().fold(0.0, |most, z| z[c].abs().max(most)));
    let pairs = train.inputs().iter().copied().zip(train.targets().iter().copied());
    Ok(Pairs::collect(pairs.filter(|(z, w)| (0..2 * N).all(|c| z[c].abs().max(w[c].abs()) < reach[c])))?)
}

/// The median over the pairs of the mean squared error, in units of the inputs' variances.
fn relative<const N: usize>(net: &impl SymplecticMap<f64, N>, test: &Pairs<f64, N>) -> f64 {
    let mean =
        |of: &dyn Fn(&State<f64, N>) -> f64| test.inputs().iter().map(of).sum::<f64>() / test.len() as f64;
    let variances = State::<f64, N>::from_fn(|c| mean(&|z| z[c] * z[c]) - mean(&|z| z[c]).powi(2));
    median(test.inputs().iter().zip(test.targets()).map(|(&z, &w)| {
        let error = net.forward(z) - w;
        (0..2 * N).map(|c| error[c].powi(2) / variances[c] / (2 * N) as f64).sum()
    }))
}

/// Gives the earlier time over the present one, if there are goals. A machine has one seed, and the others have nine.
fn row<const N: usize, Net>(name: &str, is_machine: bool) -> Outcome<Option<f64>>
where
    Net: Network<f64, N> + SymplecticMap<f64, N> + 'static,
{
    let words = Vec::from_iter(std::env::args().skip(1));
    let (folder, chosen) = words.split_first().ok_or("give the folder of the data")?;
    if !chosen.is_empty() && !chosen.iter().any(|word| word == name) {
        return Ok(None);
    }
    let read = |part: &str| Pairs::<f64, N>::read(format!("{folder}/{name}.{part}.csv"));
    let (train, test) = (read("train")?, read("test")?);
    let train = if is_machine { cleaned(&train, &test)? } else { train };
    let fit = |limit: Option<f64>| {
        let runs = Vec::from_iter((0..if is_machine { 1 } else { 9 }).map(|seed| {
            let fit = limit.into_iter().map(Duration::from_secs_f64).fold(Fit::new(), Fit::time_limit);
            let (mut net, began) = (Net::new(seed), std::time::Instant::now());
            let (fitted, seconds) = (fit.run(&mut net, &train).is_ok(), began.elapsed().as_secs_f64());
            let error = if is_machine { relative(&net, &test) } else { net.loss(&test) };
            [if fitted { error } else { f64::INFINITY }, seconds]
        }));
        [0, 1].map(|i| median(runs.iter().map(|run| run[i])))
    };
    let [error, seconds] = fit(None);
    let Ok(goals) = std::env::var("GOALS") else {
        println!("{name} {error:e} {seconds}");
        return Ok(None);
    };
    let goals = std::fs::read_to_string(goals)?;
    let mut line = goals.split_whitespace().skip_while(|&word| word != name).skip(1).map(str::parse::<f64>);
    let (goal, earlier) = (line.next().ok_or("no goal")??, line.next().ok_or("no goal")??);
    let reached = [16.0, 11.0, 8.0, 5.6, 4.0, 2.8, 2.0, 1.4, 1.0]
        .into_iter()
        .map(|part| earlier / part)
        .take_while(|&limit| limit < seconds)
        .map(|limit| fit(Some(limit)))
        .chain([[error, seconds]])
        .find(|[error, _]| *error <= goal);
    let ratio = reached.map(|[_, seconds]| earlier / seconds);
    let sooner = ratio.map_or("never".into(), |ratio| format!("{ratio:.1}"));
    println!("| `{name}` | {goal:.1e} in {earlier:.2} s | {error:.1e} in {seconds:.2} s | {sooner} |");
    Ok(ratio)
}

fn main() -> Outcome<()> {
    let ratios = [
        row::<1, Small<_, _>>("pendulum", false)?,
        row::<2, Mixed<_, _>>("double_pendulum", false)?,
        row::<2, Polynomial<_, _>>("henon_heiles", false)?,
        row::<1, Polynomial<_, _>>("poincare", false)?,
        row::<1, Polynomial<_, _>>("polar_wide", false)?,
        row::<1, Polynomial<_, _>>("polar_narrow", false)?,
        row::<2, Ring<_, _>>("ebs_cell", true)?,
        row::<3, Ring<_, _>>("ebs_cell_6d", true)?,
        row::<2, Ring<_, _>>("lhc_turn", true)?,
        row::<1, Ring<_, _>>("ncsx", true)?,
    ];
    let logarithms = Vec::from_iter(ratios.into_iter().flatten().map(f64::ln));
    if !logarithms.is_empty() {
        let mean = logarithms.iter().sum::<f64>() / logarithms.len() as f64;
        println!("Geometric mean of the {} that were reached: {:.1}", logarithms.len(), mean.exp());
    }
    Ok(())
}
