//! A fit from beginning to end, free of type parameters: set up the task, search, and assess what was found.

use std::time::{Duration, Instant};

use super::assess::{self, Assessment, Diagnosis, Ending, Fitted, Grade, HURRIED, rollouts, uncertainty};
use super::error::FitError;
use super::problem::{Task, WATCHED, constants};
use super::report::{Method, Report};
use super::scaling::Chart;
use super::settings::Settings;
use super::setup::{Job, Setup};
use super::strategy::{Callback, Candidate, Monitor, Origin, Score, Search, Stop};
use crate::layout::Role;
use crate::verdict::Verdict;

/// Given weights count as trained if they score this much better than with every learned potential at 0.
const TRAINED: f64 = 0.5;

/// Gives the fitted weights and the report.
pub fn run(
    job: &Job<'_>,
    settings: &Settings,
    callback: Option<&mut Callback<'_>>,
) -> Result<(Vec<f64>, Report), FitError> {
    let Some(threads) = settings.threads else { return fit(job, settings, callback) };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| FitError::Threads(error.to_string()))?.install(|| fit(job, settings, callback))
}

fn fit(
    job: &Job<'_>,
    settings: &Settings,
    callback: Option<&mut Callback<'_>>,
) -> Result<(Vec<f64>, Report), FitError> {
    let (given, tuning) = (&job.model.weights(), &settings.tuning);
    let setup = Setup::new(job, settings, given)?;
    let task = &setup.task(job, settings, given);
    let rejoined = (assess::can_leave_out(task) && tuning.last_pass).then(|| task.split.rejoined());
    let whole = &task.on(rejoined.as_ref().unwrap_or(task.split));

    let (fresh, continued, x) = constants::charts(&setup.chart, task, given, tuning.magnitudes);
    let at_first = Candidate::new(task, tuning, &continued, x, Origin::Given);
    let blank = Score::new(task, tuning, &at_first.curriculum, &fresh.theta(&vec![0.0; fresh.len()]));
    let was_trained = !fresh.learns() || at_first.best.score.value < TRAINED * blank.value;

    let mut limits = settings.limits;
    // The assessment's pass over all the data may have a quarter of a time limit.
    let for_all = limits.time.map_or(Duration::ZERO, |_| time_for_all(task, given));
    let hurried = task.data.len() > HURRIED && limits.time.is_some_and(|limit| for_all > limit / 4);
    limits.time = limits.time.map(|limit| limit - if hurried { limit / 10 } else { for_all.min(limit / 4) });
    let monitor = Monitor::new(limits, callback.map(|callback| callback as _), job.began);
    let mut search = Search::new(task, tuning, monitor, settings.effort.unwrap_or(1.0));
    let (mut winner, starts) = search.race(was_trained.then(|| at_first.clone()), &fresh, given);
    let stop = search.train(&mut winner);
    let validated = winner.best.clone();
    // Samples that would merely be memorised teach little, and would leave nothing to judge the map by.
    let memorises = winner.memorises || (was_trained && at_first.memorises);
    let last = if memorises { task } else { whole };
    search.take_in_the_rest(&mut winner, last);
    let (stop, history) = search.monitor.finish(stop);

    let stored = |chart: &Chart, x: &[f64]| -> Vec<f64> {
        let weights = chart.theta(x).into_iter().zip(given).zip(&setup.frozen);
        weights
            .map(|((new, &old), &frozen)| if frozen { old } else { job.model.precision().round(new) })
            .collect()
    };
    let assess = |candidate: &mut Candidate<'_>, theta: Vec<f64>| {
        // An earlier fit may have trained on any of the samples.
        if std::ptr::eq(candidate.chart, &continued) && assess::can_leave_out(task) {
            candidate.resume(last, last.split.training.len());
        }
        let fitted = Fitted::new(candidate, theta);
        let found =
            assess::assess(task, &fitted, Ending { memorises, converged: stop == Stop::Converged, hurried });
        let constants = uncertainty::constants(task, &fitted, &job.model.layout());
        (fitted.theta, found, constants)
    };
    let (best, mut before_last) = (stored(winner.chart, &winner.best.x), stored(winner.chart, &validated.x));
    let (mut theta, mut found, mut constants) = assess(&mut winner, best);

    let mut initial_error = error_of(task, given, &found);
    let is_lower = error_of(task, &theta, &found) < initial_error;
    let score = |theta: &[f64]| Score::new(last, tuning, &winner.curriculum, theta).value;
    let by_error = was_trained && task.trials.is_empty() && found.grade != Grade::HoldsInPart;
    let is_better =
        if by_error { is_lower } else { score(&theta) < score(given) || (is_lower && !was_trained) };
    let improved = is_better && history.len() > 1 && theta.iter().all(|weight| weight.is_finite());
    if !improved {
        (theta, found, constants) = assess(&mut at_first.clone(), given.clone());
        (before_last, initial_error) = (given.clone(), found.training_error);
        if !initial_error.is_finite() && !stop.is_limit() {
            return Err(FitError::NotFinite);
        }
        // Constants alone count as trained once a fit has had the time to try.
        if found.grade != Grade::Holds && if fresh.learns() { !was_trained } else { stop.is_limit() } {
            return Err(FitError::Untrained(stop));
        }
    }

    let verdict = (!task.own_residuals).then(|| verdict(task, &found.set_aside));
    let damped =
        job.model.layout().tensors().any(|tensor| tensor.role == Role::Rate && !setup.frozen[tensor.offset]);
    let diagnosis = Diagnosis::of(task, &found, verdict.as_ref(), stop, damped);
    let moves = diagnosis != Some(Diagnosis::NothingMoves);
    let report = Report {
        rollouts: rollouts::measure(task, &before_last, &found.set_aside).filter(|_| moves),
        grade: found.grade,
        accuracy: found.accuracy,
        diagnosis,
        set_aside_rows: found.set_aside.iter().filter_map(|&i| task.data.row(i)).collect(),
        set_aside: found.set_aside,
        pairs: task.data.len(),
        examined: found.examined,
        stop,
        method: if task.cost.has_curvature { Method::LevenbergMarquardt } else { Method::Lbfgs },
        iterations: history.len() - 1,
        starts,
        initial_error,
        training_error: found.training_error,
        validation_error: found.validation_error,
        improved,
        history,
        region: found.region,
        constants,
        verdict,
        origin: task.data.origin().clone(),
        elapsed: job.began.elapsed(),
    };
    Ok((theta, report))
}

/// The verdict on the pairs that count and are believed.
fn verdict(task: &Task<'_>, set_aside: &[usize]) -> Verdict {
    let mut left_out = set_aside.to_vec();
    left_out.extend(
        task.sample_weights
            .into_iter()
            .flatten()
            .zip(0..)
            .filter(|(weight, _)| **weight == 0.0)
            .map(|(_, i)| i),
    );
    left_out.sort_unstable();
    Verdict::without(task.data, &task.embedding.angles, &left_out)
}

/// The mean squared error of other weights on the samples that are not set aside, or on a sample of many.
fn error_of(task: &Task<'_>, theta: &[f64], found: &Assessment) -> f64 {
    let counts = |&i: &usize| task.sample_weight(i) > 0.0 && found.set_aside.binary_search(&i).is_err();
    let samples = if task.data.len() > HURRIED {
        task.split.sample(4 * WATCHED)
    } else {
        (0..task.data.len()).collect()
    };
    let samples = Vec::from_iter(samples.into_iter().filter(counts));
    task.mse(&task.errors(&samples, &task.residuals(theta, &samples), std::iter::repeat(true)))
}

/// About how long the assessment's pass over all the data takes.
fn time_for_all(task: &Task<'_>, theta: &[f64]) -> Duration {
    let (began, some) = (Instant::now(), Vec::from_iter(0..task.data.len().min(4 * WATCHED)));
    task.residuals(theta, &some);
    began.elapsed().mul_f64(2.0 * task.data.len() as f64 / some.len() as f64)
}
