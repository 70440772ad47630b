//! A fit from beginning to end, free of type parameters: set up the task, search, and assess what was found.

use std::time::{Duration, Instant};

use super::assess::{self, Assessment, Ending, Fitted, Grade, HURRIED, rollouts, uncertainty};
use super::conclude::{self, Outcome};
use super::error::FitError;
use super::measured::{self, Measured, Request};
use super::problem::{Task, WATCHED, constants};
use super::report::Report;
use super::settings::Settings;
use super::setup::{Job, Setup};
use super::strategy::{self, Candidate, Monitor, Origin, Score, Search, Stop};

/// Given weights count as trained if they score this much better than with every learned potential at 0.
const TRAINED: f64 = 0.5;

/// How a search ended, for a later one that goes on from its weights.
#[derive(Clone, Copy, Debug)]
pub struct Resumption {
    pub origin: Origin,
    /// The number that it trained on. Without it, the later one begins as a new start does.
    pub samples: Option<usize>,
    pub stop: Stop,
}

/// Trains the `winner` of a race until it is as good as the plan affords, or the data turn out to need their true states.
pub fn train(
    job: &Job<'_>,
    settings: &Settings,
    search: &mut Search<'_, '_, '_>,
    winner: &mut Candidate<'_>,
) -> (Stop, Option<Measured>) {
    let shoot = |winner: &Candidate<'_>, search: &mut Search<'_, '_, '_>| {
        let request = Request {
            task: search.task,
            tuning: &settings.tuning,
            step: job.step?,
            chart: winner.chart,
            x: &winner.best.x,
            measure: &winner.curriculum.measure,
            converged: winner.has_converged(),
            reach: job.reach,
            forecast: settings.forecast,
        };
        let measured = measured::fit(request, search.monitor)?;
        Some((search.monitor.exhausted(1.0).unwrap_or(Stop::Converged), Some(measured)))
    };
    shoot(winner, search).unwrap_or_else(|| {
        search.allow_rollouts(winner);
        let (iterations, stop) = (winner.iterations, search.train(winner));
        (winner.iterations > iterations).then(|| shoot(winner, search)).flatten().unwrap_or((stop, None))
    })
}

/// Gives the fitted weights and the report. Weights that are `resumed` only take in the rest of the samples.
pub fn fit(
    job: &Job<'_>,
    settings: &Settings,
    resumed: Option<Resumption>,
    monitor: &mut Monitor<'_>,
) -> Result<(Vec<f64>, Report), FitError> {
    let (given, tuning) = (&job.model.weights(), &settings.tuning);
    let setup = Setup::new(job, settings, given)?;
    let task = &setup.task(job, settings, given);
    let steps = &task.without_rollouts();
    let rejoined = (assess::can_leave_out(task) && tuning.last_pass).then(|| task.split.rejoined());
    let whole = &task.on(rejoined.as_ref().unwrap_or(task.split));

    let (fresh, continued, x) = constants::charts(&setup.chart, task, given, tuning.magnitudes);
    let at_first =
        Candidate::new(task, tuning, &continued, x, resumed.map_or(Origin::Given, |resumed| resumed.origin));
    let blank = Score::new(task, tuning, &at_first.curriculum, &fresh.theta(&vec![0.0; fresh.len()]));
    let was_trained =
        !fresh.learns() || resumed.is_some() || at_first.best.score.value < TRAINED * blank.value;

    let hurried = monitor.reserve(|| time_for_all(task, given), task.data.len() > HURRIED);
    if resumed.is_none() {
        monitor.plan(strategy::budget(task, tuning, settings.effort()));
    }
    let mut search = Search::new(task, steps, tuning, monitor, settings.effort());
    let (mut winner, starts) = match resumed {
        Some(resumed) => (search.resume(at_first.clone(), resumed.samples), 1),
        None => search.race(was_trained.then(|| at_first.clone()), &fresh, given),
    };
    let (stop, measured) = resumed
        .map_or_else(|| train(job, settings, &mut search, &mut winner), |resumed| (resumed.stop, None));
    let stored = |theta: Vec<f64>| -> Vec<f64> {
        let weights = theta.into_iter().zip(given).zip(&setup.frozen);
        weights
            .map(|((new, &old), &frozen)| if frozen { old } else { job.model.precision().round(new) })
            .collect()
    };
    if let Some(measured) = measured {
        if monitor.iterations() == 0 && !was_trained {
            return Err(FitError::Untrained(monitor.stop.unwrap_or(stop)));
        }
        let theta = stored(measured.theta.clone());
        return conclude::measured(job, settings, Measured { theta, ..measured }, (stop, starts), monitor);
    }
    let validated = winner.best.clone();
    // Samples that would merely be memorised teach little, and would leave nothing to judge the map by.
    let memorises = winner.memorises || (was_trained && at_first.memorises);
    let last = if memorises { task } else { whole };
    search.take_in_the_rest(&mut winner, last);
    let stop = monitor.stop.unwrap_or(stop);

    let assess = |candidate: &mut Candidate<'_>, theta: Vec<f64>| {
        // An earlier fit may have trained on any of the samples.
        if std::ptr::eq(candidate.chart, &continued) && assess::can_leave_out(task) {
            candidate.resume(last, last.split.training.len());
        }
        let fitted = Fitted::new(candidate, theta);
        let found =
            assess::assess(task, &fitted, Ending { memorises, converged: stop == Stop::Converged, hurried });
        let constants = uncertainty::constants(&fitted.chart, &fitted.theta, &job.model.layout(), || {
            fitted.influences(task)
        });
        (fitted.theta, found, constants)
    };
    let [best, mut before_last] = [&winner.best.x, &validated.x].map(|x| stored(winner.chart.theta(x)));
    let (mut theta, mut found, mut constants) = assess(&mut winner, best);

    let mut initial_error = error_of(task, given, &found);
    let is_lower = error_of(task, &theta, &found) < initial_error;
    let score = |theta: &[f64]| Score::new(last, tuning, &winner.curriculum, theta).value;
    let by_error = was_trained && task.trials.is_empty() && found.grade != Grade::HoldsInPart;
    let is_better =
        if by_error { is_lower } else { score(&theta) < score(given) || (is_lower && !was_trained) };
    let improved = is_better && monitor.iterations() > 0 && theta.iter().all(|weight| weight.is_finite());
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
    let rollouts = rollouts::measure(task, &before_last, &found.set_aside);
    let outcome =
        Outcome { found, constants, rollouts, denoised: None, stop, starts, initial_error, improved };
    Ok((theta, outcome.report(job, &setup, task, monitor)))
}

/// The mean squared error of other weights on the samples that are not set aside, or on a sample of many.
pub fn error_of(task: &Task<'_>, theta: &[f64], found: &Assessment) -> f64 {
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
