//! From what a fit found to its report.

use super::assess::rollouts::{self, Rollouts};
use super::assess::uncertainty::Constant;
use super::assess::{self, Assessment, Diagnosis, Ending, Fitted, Grade};
use super::error::FitError;
use super::measured::{Denoised, Measured};
use super::problem::{Steps, Task, constants};
use super::report::{Method, Report};
use super::run::error_of;
use super::settings::Settings;
use super::setup::{Job, Setup};
use super::strategy::{Candidate, Monitor, Origin, Stop};
use crate::layout::Role;
use crate::verdict::{Cause, Verdict};

pub struct Outcome {
    pub found: Assessment,
    pub constants: Vec<Constant>,
    pub rollouts: Option<Rollouts>,
    pub denoised: Option<Denoised>,
    pub stop: Stop,
    pub starts: usize,
    pub initial_error: f64,
    pub improved: bool,
}

impl Outcome {
    pub fn report(self, job: &Job<'_>, setup: &Setup, task: &Task<'_>, monitor: &Monitor<'_>) -> Report {
        let (found, layout) = (self.found, job.model.layout());
        let has_states = task.step.is_some() && task.data.origin().unmeasured().is_empty();
        let mut verdict = has_states.then(|| verdict(task, &found.set_aside));
        let damped = layout.tensors().any(|tensor| tensor.role == Role::Rate && !setup.frozen[tensor.offset]);
        let follows = |cause: &Cause| {
            if matches!(cause, Cause::Friction { .. }) { damped } else { layout.coordinates.is_some() }
        };
        if let Some(verdict) = verdict.as_mut().filter(|_| found.grade == Grade::Holds) {
            verdict.followed = verdict.causes.iter().filter(|cause| follows(cause)).cloned().collect();
        }
        let diagnosis = Diagnosis::of(task, &found, verdict.as_ref(), self.stop, follows);
        Report {
            rollouts: self.rollouts.filter(|_| diagnosis != Some(Diagnosis::NothingMoves)),
            grade: found.grade,
            diagnosis,
            set_aside_rows: found.set_aside.iter().filter_map(|&i| task.data.row(i)).collect(),
            pairs: task.data.len(),
            examined: found.examined,
            stop: self.stop,
            method: if task.cost.has_curvature { Method::LevenbergMarquardt } else { Method::Lbfgs },
            iterations: monitor.iterations(),
            starts: self.starts,
            initial_error: self.initial_error,
            training_error: found.training_error,
            validation_error: found.validation_error,
            improved: self.improved,
            history: monitor.history.clone(),
            accuracy: found.accuracy,
            set_aside: found.set_aside,
            region: found.region,
            constants: self.constants,
            denoised: self.denoised,
            coordinates: layout.coordinates.map(String::from),
            verdict,
            origin: task.data.origin().clone(),
            elapsed: monitor.began.elapsed(),
        }
    }
}

/// Judges a fit to measured data by its steps from one measured state to the next, as any other. A momentum that was
/// not measured is the fit's own, and its error does not count.
pub fn measured(
    job: &Job<'_>,
    settings: &Settings,
    measured: Measured,
    (stop, starts): (Stop, usize),
    monitor: &Monitor<'_>,
) -> Result<(Vec<f64>, Report), FitError> {
    let Measured { theta, constants, denoised, completed, .. } = measured;
    let (data, mut settings) = (completed.as_ref().unwrap_or(job.data), settings.clone());
    let job = &Job { problem: &Steps::new(data, job.step.expect("states have a step")), data, ..*job };
    let setup = Setup::new(job, &settings, &theta)?;
    let mut task = setup.task(job, &settings, &theta);
    let weights = settings.component_weights.get_or_insert_with(|| vec![1.0; task.width()]);
    data.origin().unmeasured().iter().for_each(|plane| weights[data.planes() + plane] = 0.0);
    if completed.is_some() {
        task.component_weights = Some(weights);
    }
    let (task, rejoined) = (&task, task.split.rejoined());

    let (_, chart, x) = constants::charts(&setup.chart, task, &theta, false);
    let mut candidate = Candidate::new(task, &settings.tuning, &chart, x, Origin::Given);
    if assess::can_leave_out(task) {
        candidate.resume(&task.on(&rejoined), rejoined.training.len());
    }
    let (fitted, stop) = (Fitted::new(&candidate, theta), monitor.stop.unwrap_or(stop));
    let found = assess::assess(task, &fitted, Ending { memorises: false, converged: true, hurried: false });
    let given = job.model.weights();
    let outcome = Outcome {
        rollouts: rollouts::measure(task, &fitted.theta, &found.set_aside),
        initial_error: error_of(task, &given, &found),
        improved: fitted.theta != given,
        denoised: Some(denoised),
        found,
        constants,
        stop,
        starts,
    };
    Ok((fitted.theta, outcome.report(job, &setup, task, monitor)))
}

/// The verdict on the pairs that count and are believed.
fn verdict(task: &Task<'_>, set_aside: &[usize]) -> Verdict {
    let mut left_out = set_aside.to_vec();
    let weights = task.sample_weights.into_iter().flatten().zip(0..);
    left_out.extend(weights.filter(|(weight, _)| **weight == 0.0).map(|(_, i)| i));
    left_out.sort_unstable();
    Verdict::without(task.data, &task.embedding.angles, &left_out)
}
