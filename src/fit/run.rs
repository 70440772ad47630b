//! A fit from beginning to end, free of type parameters: set up the task, search, and assess what was found.

use std::time::Instant;

use super::assess::{self, Assessment, Diagnosis, Fitted, Grade, rollouts, uncertainty};
use super::error::FitError;
use super::problem::{Task, WATCHED};
use super::report::{Method, Report};
use super::settings::Settings;
use super::setup::{Job, Setup};
use super::strategy::{Callback, Candidate, Monitor, Starts, constants, judge, search};
use crate::layout::Role;
use crate::verdict::Verdict;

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
    let last = &task.on(rejoined.as_ref().unwrap_or(task.split));

    let (mut fresh, mut continued) = (setup.chart.clone(), setup.chart.clone());
    if tuning.magnitudes {
        constants::find_magnitudes(&mut fresh, task, given);
    }
    let blank = fresh.theta(&vec![0.0; fresh.len()]);
    constants::scale(&mut fresh, task, &blank);
    constants::scale(&mut continued, task, given);
    let x = continued.pass_through(given);
    let at_first = Candidate::new(task, tuning, &continued, x, None);
    let starts = Starts::new(task, tuning, &fresh, &at_first, given);
    let was_trained = starts.continues();

    let mut limits = settings.limits;
    limits.time = limits.time.map(|limit| limit - time_for_all(task, given).min(limit / 2));
    let mut monitor = Monitor::new(limits, callback.map(|callback| callback as _), job.began);
    let outcome = search([task, last], tuning, starts, &mut monitor, settings.effort.unwrap_or(1.0));
    let (mut winner, history) = (outcome.winner, std::mem::take(&mut monitor.history));
    drop(monitor);

    let stored = |x: &[f64]| -> Vec<f64> {
        let weights = winner.chart.theta(x).into_iter().zip(given).zip(&setup.frozen);
        weights
            .map(|((new, &old), &frozen)| if frozen { old } else { job.model.precision().round(new) })
            .collect()
    };
    let (theta, mut validated) = (stored(&winner.best.x), stored(&outcome.validated.x));
    // An earlier fit may have trained on any of the samples.
    let count_all = |candidate: &mut Candidate<'_>, memorises: bool| {
        rejoined.iter().filter(|_| !memorises).for_each(|all| candidate.resume(last, all.len()));
    };
    if std::ptr::eq(winner.chart, &continued) {
        count_all(&mut winner, outcome.validated.memorises());
    }
    let mut fitted = Fitted::new(&winner, theta);
    let mut found = assess::assess(task, &fitted, outcome.validated.memorises());
    let mut initial_error = error_of(task, given, &found);

    let score = |candidate: &Candidate<'_>| {
        judge(last, tuning, &winner.curriculum, candidate.chart, &candidate.best.x).score
    };
    let by_mse = task.trials.is_empty() && was_trained && found.grade != Grade::HoldsInPart;
    let is_lower = error_of(task, &fitted.theta, &found) < initial_error;
    let is_better =
        if by_mse { is_lower } else { score(&winner) < score(&at_first) || (!was_trained && is_lower) };
    let improved = is_better && history.len() > 1 && fitted.theta.iter().all(|weight| weight.is_finite());
    let mut unchanged = at_first.clone();
    if !improved {
        count_all(&mut unchanged, at_first.best.memorises());
        (fitted, validated) = (Fitted::new(&unchanged, given.clone()), given.clone());
        found = assess::assess(task, &fitted, at_first.best.memorises());
        initial_error = found.training_error;
        let gave_up = outcome.stop.is_limit() && !continued.learns();
        match found.grade {
            _ if !initial_error.is_finite() && !outcome.stop.is_limit() => return Err(FitError::NotFinite),
            Grade::DoesNotHold if !was_trained || gave_up => return Err(FitError::Untrained(outcome.stop)),
            _ => {}
        }
    }

    let data = task.data;
    let verdict = (!task.own_residuals).then(|| {
        let is_left_out = |&i: &usize| task.sample_weight(i) == 0.0;
        let mut left_out = found.set_aside.clone();
        left_out.extend(task.sample_weights.into_iter().flat_map(|_| (0..data.len()).filter(is_left_out)));
        left_out.sort_unstable();
        Verdict::without(data, &task.embedding.angles, &left_out)
    });
    let layout = job.model.layout();
    let damped = layout.tensors().any(|tensor| tensor.role == Role::Rate && !setup.frozen[tensor.offset]);
    let diagnosis = Diagnosis::of(task, &found, verdict.as_ref(), outcome.stop, damped);
    let report = Report {
        rollouts: rollouts::measure(task, &validated, &found.set_aside)
            .filter(|_| diagnosis != Some(Diagnosis::NothingMoves)),
        constants: uncertainty::constants(task, &fitted, &layout),
        grade: found.grade,
        accuracy: found.accuracy,
        diagnosis,
        set_aside_rows: found.set_aside.iter().filter_map(|&i| data.row(i)).collect(),
        set_aside: found.set_aside,
        pairs: data.len(),
        stop: outcome.stop,
        method: if task.cost.has_curvature { Method::LevenbergMarquardt } else { Method::Lbfgs },
        iterations: history.len() - 1,
        starts: outcome.starts,
        initial_error,
        training_error: found.training_error,
        validation_error: found.validation_error,
        improved,
        history,
        region: found.region,
        verdict,
        origin: data.origin().clone(),
        elapsed: job.began.elapsed(),
    };
    Ok((fitted.theta, report))
}

/// The mean squared error of other weights on the samples that are not set aside, or on a sample of many.
fn error_of(task: &Task<'_>, theta: &[f64], found: &Assessment) -> f64 {
    let counts = |&i: &usize| task.sample_weight(i) > 0.0 && found.set_aside.binary_search(&i).is_err();
    let samples =
        Vec::from_iter(crate::numerics::statistics::evenly(task.data.len(), 32 * WATCHED).filter(counts));
    task.mse(&task.errors(&samples, &task.residuals(theta, &samples), std::iter::repeat(true)))
}

/// About how long the assessment's pass over all the data takes.
fn time_for_all(task: &Task<'_>, theta: &[f64]) -> std::time::Duration {
    let (began, some) = (Instant::now(), Vec::from_iter(0..task.data.len().min(4 * WATCHED)));
    task.residuals(theta, &some);
    began.elapsed().mul_f64(1.5 * task.data.len() as f64 / some.len() as f64)
}
