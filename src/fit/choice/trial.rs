//! One network's search, without the last pass and the assessment of a whole fit.

use crate::fit::measured::Measured;
use crate::fit::problem::{Cost, constants};
use crate::fit::run::{Resumption, train};
use crate::fit::settings::Settings;
use crate::fit::setup::{Job, Setup};
use crate::fit::strategy::{self, Candidate, Monitor, Origin, Score, Search};
use crate::fit::{FitError, assess};

/// The result of a search that has not touched the held-out samples.
#[derive(Clone)]
pub struct Trial {
    pub theta: Vec<f64>,
    /// The logarithm of a relative mean squared error; lower is better.
    pub score: f64,
    /// The larger of the training and the validation error, and whether nearly all pairs hold.
    pub error: f64,
    pub holds: bool,
    pub resumption: Resumption,
    pub starts: usize,
    /// For data that are noisy or incomplete.
    pub measured: Option<Measured>,
    cost: Cost,
    /// The samples that there are to train on.
    samples: usize,
}

impl Trial {
    /// The work of one iteration of a network that is this many times as large.
    pub fn iteration_cost(&self, factor: f64) -> f64 {
        let cost = self.cost.times(factor);
        let samples = if self.measured.is_some() {
            self.samples.min(cost.room())
        } else {
            cost.samples_for(8).max(1024)
        };
        if cost.affords_curvature(self.samples) || !self.cost.has_curvature {
            cost.typical(samples.min(self.samples))
        } else {
            f64::INFINITY
        }
    }

    /// How many times as large a network can be before it has two unknowns for each residual.
    pub fn room_to_grow(&self) -> f64 {
        (2 * self.samples * self.cost.width) as f64 / self.cost.unknowns as f64
    }

    /// Whether the data's noise is all the error there is.
    pub fn explains_noise(&self) -> bool {
        self.measured.as_ref().is_some_and(|measured| measured.explains_noise)
    }
}

/// Searches within the monitor's plan, from new weights or from those that are `kept`. Beside those, the others start so
/// that they add nothing to the map.
pub fn trial(
    job: &Job<'_>,
    settings: &Settings,
    kept: Option<(Vec<Option<f64>>, Resumption)>,
    monitor: &mut Monitor<'_>,
) -> Result<Trial, FitError> {
    // Learned coordinates and the map between them must adapt to each other, which passes through long plateaus.
    let patience =
        settings.tuning.patience * if job.model.layout().coordinates.is_some() { 4.0 } else { 1.0 };
    // A network that does not hold is cured by a larger one, so none is worth plain least squares.
    let (given, tuning) = (
        &job.model.weights(),
        &strategy::Tuning {
            extensions: 0,
            run_end: 1.0,
            patience,
            rivals: &[Origin::New, Origin::Core],
            ..settings.tuning
        },
    );
    let setup = Setup::new(job, settings, given)?;
    let task = &setup.task(job, settings, given);
    let mut weights = setup.chart.theta(&setup.chart.draw_neutral(&mut strategy::seeded_by(given)));
    weights
        .iter_mut()
        .zip(kept.iter().flat_map(|kept| &kept.0))
        .for_each(|(weight, kept)| *weight = kept.unwrap_or(*weight));
    let (steps, (fresh, continued, x)) =
        (&task.without_rollouts(), constants::charts(&setup.chart, task, &weights, false));
    let mut search = Search::new(task, steps, tuning, monitor, settings.effort());
    let (mut winner, starts) = match kept {
        Some((_, resumption)) => (
            search
                .resume(Candidate::new(steps, tuning, &continued, x, resumption.origin), resumption.samples),
            1,
        ),
        None => search.race(None, &fresh, given),
    };
    let (stop, measured) = train(job, settings, &mut search, &mut winner);
    let (theta, score) = match &measured {
        Some(measured) => (measured.theta.clone(), measured.criterion),
        None => (winner.chart.theta(&winner.best.x), winner.best.score.value.ln()),
    };
    let Score { training_error, validation_error, .. } = winner.best.score;
    Ok(Trial {
        holds: assess::most_hold(task, &theta),
        error: training_error.max(validation_error.unwrap_or(0.0)),
        resumption: Resumption {
            origin: winner.curriculum.origin,
            samples: Some(winner.curriculum.size),
            stop,
        },
        cost: task.cost,
        samples: task.split.training.len(),
        theta,
        score,
        starts,
        measured,
    })
}
