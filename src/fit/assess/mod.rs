//! How good a fitted map is: its errors on unseen data, the pairs that it does not believe, its grade and region,
//! its rollouts and its constants.

mod bad_values;
mod diagnosis;
mod evidence;
mod fitted;
mod grade;
mod leave_out;
mod noise;
mod region;
pub mod rollouts;
pub mod uncertainty;

use rayon::prelude::*;

pub use diagnosis::Diagnosis;
pub use fitted::Fitted;
pub use grade::{Accuracy, Grade};
pub use region::Region;

use super::problem::{Measure, Task, WATCHED, singles};
use crate::numerics::linear::add_scaled;
use crate::numerics::statistics::quantile;
use bad_values::Screen;
use evidence::Evidence;

/// A map overfits if unseen residuals are this many times those that trained. Its own error is then above the noise.
const OPTIMISM: f64 = 2.0;
/// Samples that one thread screens at a time.
const CHUNK: usize = 4096;
/// The samples that a hurried fit screens.
pub const HURRIED: usize = 32 * WATCHED;

pub struct Assessment {
    pub grade: Grade,
    pub accuracy: Accuracy,
    pub region: Region,
    /// In rising order.
    pub set_aside: Vec<usize>,
    /// The number of samples that they were sought among.
    pub examined: usize,
    /// Mean squared errors of the samples that are not set aside.
    pub training_error: f64,
    pub validation_error: Option<f64>,
    overfits: bool,
    /// Whether neighbours' residuals are unrelated.
    scattered: bool,
}

/// Whether the data are few enough to find, from the Jacobian, the residual that each sample would have unseen.
/// The held-out samples can then train too.
pub fn can_leave_out(task: &Task<'_>) -> bool {
    task.cost.has_curvature && task.split.len() <= task.cost.room().min(10 * WATCHED)
}

/// Whether the residuals of these samples are noise. `converged` tells whether the fit's error has ceased to fall.
pub fn is_noise(
    task: &Task<'_>,
    measure: &Measure,
    theta: &[f64],
    samples: &[usize],
    converged: bool,
) -> bool {
    let residuals = task.residuals(theta, samples);
    noise::deviations(&Evidence::new(task, measure, samples, &residuals, &residuals), converged).is_some()
}

/// Whether the held-out samples hold, but for as few as a map that holds may fail on.
#[cfg(feature = "dynamic")]
pub fn most_hold(task: &Task<'_>, theta: &[f64]) -> bool {
    let unseen = if task.split.validation.is_empty() { &task.split.training } else { &task.split.validation };
    let residuals = task.residuals(theta, &unseen[..unseen.len().min(WATCHED)]);
    let errors = Vec::from_iter(
        residuals.chunks_exact(task.width()).map(|r| evidence::rms(task.relative_residuals(r).into_iter())),
    );
    // Errors of the data's own size are those of bad values, if they are few.
    let usual = errors.iter().copied().filter(|&error| error < 0.3);
    quantile(errors.iter().copied(), 0.75).max(quantile(usual, 0.995)) < task.tolerance
}

/// How a fit ended.
#[derive(Clone, Copy)]
pub struct Ending {
    /// Whether it passes through its training samples. The held-out ones have then not trained.
    pub memorises: bool,
    /// Whether its error had ceased to fall.
    pub converged: bool,
    /// Whether time is too short for a pass over all the data.
    pub hurried: bool,
}

pub fn assess(task: &Task<'_>, fitted: &Fitted<'_>, ending: Ending) -> Assessment {
    let Ending { memorises, converged, hurried } = ending;
    let (split, width, is_small) = (task.split, task.width(), can_leave_out(task));
    let held = &split.validation[..split.validation.len().min(WATCHED)];
    let samples = split.sample(if is_small { split.len() } else { WATCHED });
    let (residuals, held_residuals) =
        (task.residuals(&fitted.theta, &samples), task.residuals(&fitted.theta, held));
    let left_out =
        is_small.then(|| leave_out::residuals(task, fitted, &samples, &residuals, memorises)).flatten();
    let mut unseen = left_out.unwrap_or_else(|| residuals.clone());
    // Where the held-out samples have not trained, they set the size of the others' residuals.
    let is_unseen = memorises || !is_small;
    if is_unseen {
        let trained = &mut unseen[..(samples.len() - split.held_out_among(samples.len())) * width];
        let typical = |residuals: &[f64]| quantile(fitted.measure.squares(residuals), 0.5).sqrt();
        let factor = typical(&held_residuals) / typical(trained);
        if factor.is_normal() && (memorises || factor > 1.0) {
            trained.iter_mut().for_each(|r| *r *= factor);
        }
    }
    let evidence = Evidence::new(task, fitted.measure, &samples, &residuals, &unseen);
    let counted = |residuals: &[f64]| {
        let sizes =
            fitted.measure.squares(residuals).zip(&evidence.samples).filter(|(_, sample)| sample.counted);
        quantile(sizes.map(|(square, _)| square.sqrt()), 0.5)
    };
    let overfits = counted(&unseen) > OPTIMISM * counted(&residuals);
    let noise = noise::deviations(&evidence, converged);

    let screen = Screen::new(task, fitted.measure, &evidence, noise.is_some() && !overfits);
    let some = hurried.then(|| {
        let mut some = [&split.sample(HURRIED)[..], held].concat();
        some.sort_unstable();
        some.dedup();
        some
    });
    let examined = some.as_ref().map_or(task.data.len(), Vec::len);
    let Survey { set_aside, sums, weight, bounds } =
        survey(task, fitted, &screen, examined, &|place| some.as_ref().map_or(place, |some| some[place]));
    let is_kept = |sample: &usize| set_aside.binary_search(sample).is_err();
    let mse = |samples: &[usize], residuals: &[f64]| {
        task.mse(&task.errors(samples, residuals, samples.iter().map(is_kept)))
    };
    let training_error = task.mse(&Vec::from_iter(sums.iter().map(|sum| sum / weight)));
    let of_held = if is_unseen && held.iter().any(is_kept) { mse(held, &held_residuals) } else { 0.0 };
    let validation_error = (!held.is_empty())
        .then(|| mse(&samples, &tempered(task, fitted, &unseen)).max(training_error).max(of_held));

    let (grade, accuracy, part) =
        grade::judge(task, &evidence, &is_kept, noise.as_deref().filter(|_| !overfits));
    let covered = Vec::from_iter(split.sample(4 * WATCHED).into_iter().filter(is_kept));
    let region = Region::new(task, &covered, bounds, part.as_deref());
    let scattered = noise.is_some();
    Assessment {
        grade,
        accuracy,
        region,
        set_aside,
        examined,
        training_error,
        validation_error,
        overfits,
        scattered,
    }
}

/// Leaving out the end of a trajectory is an extrapolation, which the linear estimate overstates without bound. So
/// no residual of trajectories counts as more than three times the fourth largest.
fn tempered(task: &Task<'_>, fitted: &Fitted<'_>, unseen: &[f64]) -> Vec<f64> {
    let mut tempered = unseen.to_vec();
    if !task.trials.is_empty() {
        let heard = fitted.measure.squares(unseen).filter(|&square| square < fitted.measure.loss.cutoff);
        let most = 9.0 * quantile(heard.clone(), 1.0 - 3.5 / heard.count() as f64);
        for (residuals, square) in tempered.chunks_exact_mut(task.width()).zip(fitted.measure.squares(unseen))
        {
            residuals.iter_mut().for_each(|r| *r *= (most / square).min(1.0).sqrt());
        }
    }
    tempered
}

/// What one pass over the data finds.
struct Survey {
    set_aside: Vec<usize>,
    /// Of the other samples: each component's weighted sum of squares, the sum of the weights, and the bounds of
    /// the inputs and then the parameters.
    sums: Vec<f64>,
    weight: f64,
    bounds: Vec<(f64, f64)>,
}

/// Passes over `count` samples, which `sample` gives in rising order.
fn survey(
    task: &Task<'_>,
    fitted: &Fitted<'_>,
    screen: &Screen<'_>,
    count: usize,
    sample: &(dyn Fn(usize) -> usize + Sync),
) -> Survey {
    let (data, width) = (task.data, task.width());
    let empty = || {
        let bounds = vec![(f64::MAX, f64::MIN); 2 * data.planes() + data.parameter_count()];
        Survey { set_aside: Vec::new(), sums: vec![0.0; width], weight: 0.0, bounds }
    };
    let chunk = |first: usize| {
        let samples = Vec::from_iter(
            (first..count.min(first + CHUNK)).map(sample).filter(|&i| task.sample_weight(i) > 0.0),
        );
        let (mut found, mut residuals) = (empty(), vec![0.0; samples.len() * width]);
        task.problem.residuals(&fitted.theta, &singles(&samples), &mut residuals);
        for (&i, residuals) in samples.iter().zip(residuals.chunks_exact(width)) {
            if screen.rejects(i, residuals) {
                found.set_aside.push(i);
                continue;
            }
            let weight = task.sample_weight(i);
            found.weight += weight;
            found.sums.iter_mut().zip(residuals).for_each(|(sum, r)| *sum += weight * r * r);
            region::widen(&mut found.bounds, data.input(i).iter().chain(data.parameters(i)).map(|&x| (x, x)));
        }
        found
    };
    let chunks: Vec<Survey> = (0..count).into_par_iter().step_by(CHUNK).map(chunk).collect();
    chunks.into_iter().fold(empty(), |mut all, part| {
        all.set_aside.extend(part.set_aside);
        all.weight += part.weight;
        add_scaled(&mut all.sums, 1.0, &part.sums);
        region::widen(&mut all.bounds, part.bounds.into_iter());
        all
    })
}
