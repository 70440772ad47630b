//! Fits with no options, on files of pairs.
//!
//! ```text
//! cargo bench --bench choice -- [--seeds 3] [--effort 1] [--network DEFINITION] STEM ...
//! ```
//!
//! Each STEM names STEM.train.csv and STEM.test.csv. docs/accuracy.md says which files its figures are for.

#[path = "stopping/idle.rs"]
mod idle;

use std::error::Error;

use symplecto::Dataset;
use symplecto::data::Reader;
use symplecto::prelude::*;

/// The mean squared error, and each pair's rms error over the spreads of the inputs.
fn errors(net: &DynNetwork, test: &Dataset) -> (f64, Vec<f64>) {
    let (count, width) = (test.len(), 2 * test.planes());
    let mean = |of: &dyn Fn(usize) -> f64| (0..count).map(of).sum::<f64>() / count as f64;
    let variance = |c: usize| {
        let centre = mean(&|i| test.input(i)[c]);
        mean(&|i| (test.input(i)[c] - centre).powi(2))
    };
    let (variances, images): (Vec<_>, Vec<_>) =
        ((0..width).map(variance).collect(), (0..count).map(|i| net.forward(test.input(i))).collect());
    let square = |i: usize, unit: &dyn Fn(usize) -> f64| {
        (0..width)
            .map(|c| (images[i][c] - test.target(i)[c]).powi(2) / unit(c) / width as f64)
            .sum::<f64>()
            .min(f64::INFINITY)
    };
    let relative = Vec::from_iter((0..count).map(|i| square(i, &|c| variances[c]).sqrt()));
    (mean(&|i| square(i, &|_| 1.0)), relative)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut words = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let mut option = |name: &str| {
        let place = words.iter().position(|word| word == name)?;
        words.drain(place..words.len().min(place + 2)).nth(1)
    };
    let (seeds, network) = (option("--seeds").map_or(Ok(1), |count| count.parse())?, option("--network"));
    let effort = option("--effort").map_or(Ok(1.0), |effort| effort.parse())?;
    println!(
        "| Data | Seed | Grade | Test mse | Best quarter | Median | 90% | Hold inside the region | Time | Within twice its score | Network |"
    );
    for stem in words {
        let read = |part: &str| Reader::new().open(format!("{stem}.{part}.csv"))?.dataset::<f64>();
        let (training, test, name) =
            (read("train")?, read("test")?, stem.rsplit('/').next().unwrap_or_default());
        for seed in 0..seeds {
            let fit = Fit::new().seed(seed).effort(effort);
            let (net, report) = match &network {
                Some(definition) => {
                    let mut net = DynNetwork::new(definition, training.planes(), seed)?;
                    let report = fit.run(&mut net, &training)?;
                    (net, report)
                }
                None => fit.map(&training)?,
            };
            let (mse, mut relative) = errors(&net, &test);
            let inside =
                Vec::from_iter((0..test.len()).filter(|&i| report.region.contains_slice(test.input(i))));
            let held =
                format!("{} of {}", inside.iter().filter(|&&i| relative[i] < 1e-3).count(), inside.len());
            relative.sort_by(f64::total_cmp);
            let shares = [0.25, 0.5, 0.9]
                .map(|share| format!("{:.1e}", relative[(share * relative.len() as f64) as usize]));
            let (grade, time, formula) = (report.grade, report.elapsed, net.formula());
            let idle = 100.0 * idle::share(&report);
            println!(
                "| {name} | {seed} | {grade} | {mse:.1e} | {} | {held} | {time:.1?} | {idle:.0}% | {formula} |",
                shares.join(" | ")
            );
        }
    }
    Ok(())
}
