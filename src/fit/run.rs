//! A fit from beginning to end, free of type parameters: set up the task, search, and assess what was found.

use std::time::{Duration, Instant};

use super::assess::{self, Assessment, Ending, Fitted, Grade, HURRIED, rollouts, uncertainty};
use super::conclude::{self, Outcome};
use super::error::FitError;
use super::measured::{self, Measured, Request};
use super::problem::{Task, WATCHED, constants};
use super::report::Report;
use super::scaling::Chart;
use super::settings::Settings;
use super::setup::{Job, Setup};
use super::strategy::{self, Candidate, Monitor, Origin, Score, Search, Stop};

/// Given weights count as trained if they score this much better than with every learned potential at 0.
const TRAINED: f64 = 0.5;

/// What a fit begins with, and the work that it plans.
#[derive(Clone, Copy, Default)]
pub struct Opening {
    /// The given weights go on alone, and began like this. Otherwise new starts race against them.
    pub continues: Option<Origin>,
    /// Without it, the plan suits the network and the effort.
    pub work: Option<f64>,
}

/// The result of a search that has not touched the held-out samples.
pub struct Trial {
    pub theta: Vec<f64>,
    /// The logarithm of a relative mean squared error; lower is better.
    pub score: f64,
    pub origin: Origin,
    pub stop: Stop,
    pub starts: usize,
    /// The work of one iteration.
    pub iteration_cost: f64,
    /// For data that are noisy or incomplete.
    pub measured: Option<Measured>,
}

/// Searches until the weights are as good as the plan affords, or the data turn out to need their true states.
fn search<'a: 'c, 'c>(
    job: &Job<'_>,
    settings: &Settings,
    search: &mut Search<'a, '_, '_>,
    (given, fresh): (Option<Candidate<'c>>, &'c Chart),
    continues: bool,
) -> (Candidate<'c>, usize, Stop, Option<Measured>) {
    let (mut winner, starts) = match given {
        Some(given) if continues => (search.resume(given), 1),
        given => search.race(given, fresh, &job.model.weights()),
    };
    let shoot = |winner: &Candidate<'_>, search: &mut Search<'_, '_, '_>| {
        let request = Request {
            task: search.task,
            tuning: &settings.tuning,
            step: job.step?,
            chart: winner.chart,
            x: &winner.best.x,
            measure: &winner.curriculum.measure,
            converged: winner.stalled,
            reach: job.reach,
            forecast: settings.forecast,
        };
        measured::fit(request, search.monitor)
    };
    let (mut measured, iterations) = (shoot(&winner, search), winner.iterations);
    let mut stop = Stop::Converged;
    if measured.is_none() {
        search.allow_rollouts(&mut winner);
        stop = search.train(&mut winner);
        measured = (winner.iterations > iterations).then(|| shoot(&winner, search)).flatten();
    }
    if measured.is_some() {
        stop = search.monitor.exhausted(1.0).unwrap_or(Stop::Converged);
    }
    (winner, starts, stop, measured)
}

/// Where weights are `kept`, the others start so that they add nothing to the map.
pub fn trial(
    job: &Job<'_>,
    settings: &Settings,
    opening: Opening,
    kept: Option<&[Option<f64>]>,
    monitor: &mut Monitor<'_>,
) -> Result<Trial, FitError> {
    let (given, tuning) = (&job.model.weights(), &settings.tuning);
    let setup = Setup::new(job, settings, given)?;
    let task = &setup.task(job, settings, given);
    let steps = &task.without_rollouts();
    let mut weights = setup.chart.theta(&setup.chart.draw_neutral(&mut strategy::seeded_by(given)));
    weights
        .iter_mut()
        .zip(kept.into_iter().flatten())
        .for_each(|(weight, kept)| *weight = kept.unwrap_or(*weight));
    let (fresh, continued, x) = constants::charts(&setup.chart, task, &weights, false);
    let first = opening.continues.map(|origin| Candidate::new(task, tuning, &continued, x, origin));
    monitor.plan(opening.work.unwrap_or_else(|| strategy::budget(task, tuning, settings.effort())));
    let searcher = &mut Search::new(task, steps, tuning, monitor, settings.effort());
    let (winner, starts, stop, measured) = search(job, settings, searcher, (first, &fresh), true);
    let (theta, score) = match &measured {
        Some(measured) => (measured.theta.clone(), measured.criterion),
        None => (winner.chart.theta(&winner.best.x), winner.best.score.value.ln()),
    };
    let iteration_cost = task.cost.typical(winner.curriculum.weights.len());
    Ok(Trial { theta, score, origin: winner.curriculum.origin, stop, starts, iteration_cost, measured })
}

/// Gives the fitted weights and the report.
pub fn fit(
    job: &Job<'_>,
    settings: &Settings,
    opening: Opening,
    monitor: &mut Monitor<'_>,
) -> Result<(Vec<f64>, Report), FitError> {
    let (given, tuning) = (&job.model.weights(), &settings.tuning);
    let setup = Setup::new(job, settings, given)?;
    let task = &setup.task(job, settings, given);
    let steps = &task.without_rollouts();
    let rejoined = (assess::can_leave_out(task) && tuning.last_pass).then(|| task.split.rejoined());
    let whole = &task.on(rejoined.as_ref().unwrap_or(task.split));

    let (fresh, continued, x) = constants::charts(&setup.chart, task, given, tuning.magnitudes);
    let at_first = Candidate::new(task, tuning, &continued, x, opening.continues.unwrap_or(Origin::Given));
    let blank = Score::new(task, tuning, &at_first.curriculum, &fresh.theta(&vec![0.0; fresh.len()]));
    let was_trained =
        !fresh.learns() || opening.continues.is_some() || at_first.best.score.value < TRAINED * blank.value;

    let hurried = monitor.reserve(|| time_for_all(task, given), task.data.len() > HURRIED);
    monitor.plan(opening.work.unwrap_or_else(|| strategy::budget(task, tuning, settings.effort())));
    let mut searcher = Search::new(task, steps, tuning, monitor, settings.effort());
    let entrants = (was_trained.then(|| at_first.clone()), &fresh);
    let (mut winner, starts, stop, measured) =
        search(job, settings, &mut searcher, entrants, opening.continues.is_some());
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
    searcher.take_in_the_rest(&mut winner, last);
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
