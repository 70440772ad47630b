//! Fits to measured data, whose true states are unknown: multiple shooting.
//!
//! The records are cut into windows, each with an unknown first state and residuals on whatever was measured. That covers
//! noise without bias, gaps, missing values and positions alone. A noisy pair is a window of two rows.

mod detect;
mod elimination;
mod estimate;
mod forecast;
mod growth;
mod momenta;
mod orbits;
mod records;
mod results;
mod shooting;
mod windows;

pub use forecast::Forecast;
pub use momenta::guessed;
pub use results::{Denoised, Measured};

use super::problem::{Measure, Step, Task};
use super::scaling::{Chart, Draw};
use super::solve::Prior;
use super::strategy::{Monitor, Tuning};
use crate::numerics::statistics::quantile;
use estimate::{Estimate, Experiment};
use records::Records;
use windows::Window;

/// Less relative noise than this is left to plain least squares: on pairs with learned potentials, and otherwise.
const NEGLIGIBLE: [f64; 2] = [2e-4, 1e-8];
/// With larger relative residuals, learned potentials would bend to pass through whatever states they like.
const LOUDEST: f64 = 0.5;
/// Windows of positions alone begin with this many rows, for each row on either side that a velocity was taken over.
const FIRST_ROWS: usize = 8;
/// The gain in χ² of an iteration that ends the training: a tenth of a standard error, squared.
const CONVERGED: f64 = 0.01;

/// A map that plain least squares has found, and what the fit to measured data may do with it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub task: &'a Task<'a>,
    pub tuning: &'a Tuning,
    pub step: Step<'a>,
    pub chart: &'a Chart,
    pub x: &'a [f64],
    pub measure: &'a Measure,
    pub converged: bool,
    /// The rows on either side that the estimates of missing momenta were taken over.
    pub reach: usize,
    /// The steps to forecast, if not the default.
    pub forecast: Option<usize>,
}

/// `None` if the data are complete, and their states show no noise.
pub fn fit(request: Request<'_>, monitor: &mut Monitor<'_>) -> Option<Measured> {
    let Request { task, tuning, step, chart, x, measure, .. } = request;
    let (data, width, theta) = (task.data, task.width(), chart.theta(x));
    let is_complete = data.origin().unmeasured().is_empty();
    let typical = quantile(measure.squares(&task.residuals(&theta, &task.split.sample(256))), 0.5);
    let relative = (4.0 * typical / width as f64).sqrt();
    let negligible =
        NEGLIGIBLE[usize::from(!chart.learns() || !task.split.orbits.is_empty())].max(100.0 * task.rounding);
    let matters = monitor.stop.is_none()
        && task.component_weights.is_none()
        && (negligible..if chart.learns() { LOUDEST } else { f64::INFINITY }).contains(&relative);
    if is_complete && !(matters && detect::is_noisy(task, measure, &theta, request.converged)) {
        return None;
    }

    let residuals = task.residuals(&theta, &Vec::from_iter(0..data.len()));
    let records = &Records::new(task, &Vec::from_iter(measure.squares(&residuals)));
    let is_measured = |c: usize| {
        let is_missing =
            c.checked_sub(width / 2).is_some_and(|plane| data.origin().unmeasured().contains(&plane));
        !is_missing && task.component_weights.is_none_or(|weights| weights[c] > 0.0)
    };
    let experiment =
        Experiment { task, tuning, step, chart, records, measured: (0..width).map(is_measured).collect() };
    let mut length = if is_complete { 2 } else { FIRST_ROWS * request.reach };
    let noise = |c: usize| {
        quantile(residuals[c..].iter().step_by(width).map(|r| r.abs()), 0.7)
            .max(task.rounding * task.units[c])
    };
    let centre = chart.axes.iter().zip(x).map(|(axis, &x)| (axis.draw != Draw::Given).then_some(x)).collect();
    let mut estimate = Estimate {
        x: x.to_vec(),
        prior: Prior { alpha: f64::from(chart.learns()), centre },
        windows: windows::first(records, length, if is_complete { 2 } else { 4 }),
        scales: (0..width).map(|c| f64::from(is_measured(c)) / noise(c)).collect(),
        determined: 0.0,
    };
    if estimate.windows.is_empty() {
        return None;
    }
    let are_pairs =
        2 * records.motions.iter().filter(|motion| motion.len() < 4).count() > records.motions.len();
    if is_complete && !are_pairs && !experiment.can_double(&estimate) {
        return None;
    }
    // The second time, the components have their weights.
    (0..2).for_each(|_| experiment.settle(&mut estimate));
    if is_complete && are_pairs && experiment.has_exact_inputs(&estimate) {
        return None;
    }
    monitor.budget += monitor.work;
    if !is_complete {
        experiment.train(&mut estimate, monitor, growth::ROUGHLY, 0.2);
    }
    let explains_noise = experiment.grow(&mut estimate, &mut length, 0.0, monitor);

    // Windows that the noise explains give the states. Longer ones, with some misfit, give the better weights for a forecast.
    let mut trained = estimate.clone();
    if !explains_noise {
        experiment.grow(&mut trained, &mut length, tuning.window_misfit, monitor);
    }
    experiment.train(&mut trained, monitor, CONVERGED, 1.0);
    if trained.windows.len() == estimate.windows.len() {
        estimate = trained.clone();
    } else {
        // The meaning of a momentum that was not measured moves with the weights, so the short windows start from the long ones.
        let states = experiment.states(&trained);
        let from_long = |window: &Window| Window {
            start: states[window.rows.start * width..][..width].to_vec(),
            ..window.clone()
        };
        estimate = Estimate { windows: estimate.windows.iter().map(from_long).collect(), ..trained.clone() };
        (0..2).for_each(|_| experiment.settle(&mut estimate));
    }
    Some(experiment.results(&estimate, &trained, explains_noise, request.forecast))
}
