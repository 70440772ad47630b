//! What a fit found.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::assess::rollouts::Rollouts;
use super::assess::uncertainty::Constant;
use super::assess::{Accuracy, Diagnosis, Grade, Region};
use super::measured::Denoised;
use super::strategy::{Progress, Stop};
use crate::data::Origin;
use crate::verdict::Verdict;

/// The most pairs that the printed report lists.
pub(super) const LISTED: usize = 20;

/// Up to `most` of the items, and how many more there are.
pub(super) fn list(items: &[usize], most: usize) -> String {
    let more = items.len().checked_sub(most + 1).map(|more| format!("and {} more", more + 1));
    Vec::from_iter(items.iter().take(most).map(usize::to_string).chain(more)).join(", ")
}

/// What a fit found. It prints as a few lines of text, the grade first.
///
/// Errors are one-step mean squared errors in the data's units, without the pairs that were set aside. Where the
/// fit was given weights for samples or components, they are weighted means.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Whether the map holds.
    pub grade: Grade,
    /// The figures behind the grade.
    pub accuracy: Accuracy,
    /// The likely cause, unless the map holds everywhere.
    pub diagnosis: Option<Diagnosis>,
    /// The pairs that were not believed, counted from 0 and in rising order: glitches, sentinels and escaping
    /// particles. The steps of trajectories count as in [`Trajectories::pairs`](crate::Trajectories::pairs).
    pub set_aside: Vec<usize>,
    /// For data from a file, the line or row that each of their targets came from, counted from 1.
    pub set_aside_rows: Vec<usize>,
    /// The number of pairs or steps in the data.
    pub pairs: usize,
    /// The number that the errors and the search for bad values cover: all, unless a time limit was too short for that.
    pub examined: usize,
    /// Why the fit stopped.
    pub stop: Stop,
    /// The solver that it chose.
    pub method: Method,
    /// Iterations, over all starts.
    pub iterations: usize,
    /// The number of starts that were tried.
    pub starts: usize,
    /// The time that the call took.
    pub elapsed: Duration,
    /// The error of the given weights. Of large data, a sample is measured.
    pub initial_error: f64,
    /// The error of the returned weights, on all the data.
    pub training_error: f64,
    /// The error that the returned weights are estimated to have on fresh data. `None` for fewer than ten samples.
    pub validation_error: Option<f64>,
    /// Whether the weights changed. They stay as given if the fit found nothing better.
    pub improved: bool,
    /// The errors of the best weights so far: at the start, and after each iteration.
    pub history: Vec<Progress>,
    /// The part of phase space that the data covered, or the part of that in which the map holds.
    pub region: Region,
    /// For trajectories, how the error grows when the map is iterated.
    pub rollouts: Option<Rollouts>,
    /// The constants of formulas and the rates of `Damp`.
    pub constants: Vec<Constant>,
    /// The part of the network that gives learned coordinates. The map is then symplectic in those, and not in the data's.
    pub coordinates: Option<String>,
    /// Where the states were noisy or incomplete: their noise, the states without it, and a forecast.
    pub denoised: Option<Denoised>,
    /// Whether the data are those of a symplectic map. `None` for a user's own residuals, and without measured momenta.
    pub verdict: Option<Verdict>,
    pub(super) origin: Origin,
}

/// What a weight file keeps of the fit that made its map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// See [`Report::grade`].
    pub grade: Grade,
    /// See [`Report::training_error`]. It is `None` if that is not finite.
    pub training_error: Option<f64>,
    /// See [`Report::validation_error`].
    pub validation_error: Option<f64>,
    /// See [`Accuracy::quarters`].
    pub relative_errors: [Option<f64>; 4],
    /// See [`Report::region`].
    pub region: Region,
    /// The time that one step takes, if the data gave it.
    pub time_step: Option<f64>,
    /// The names of the data's 2N components, q and then p, if they had any.
    pub names: Option<Vec<String>>,
    /// The names of the columns that gave the family's parameters.
    pub parameter_names: Vec<String>,
}

impl Record {
    /// Whether the data covered this member of the family.
    pub fn covers(&self, parameters: &[f64]) -> bool {
        self.region.parameter_bounds().iter().zip(parameters).all(|(&(low, high), value)| {
            let rounding = 1e-6 * low.abs().max(high.abs());
            (low - rounding..=high + rounding).contains(value)
        })
    }
}

/// The solver that a fit chose, by counting operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// For up to a few thousand weights, or as many residuals.
    LevenbergMarquardt,
    /// For more.
    Lbfgs,
}

impl Report {
    /// What to save with the map.
    pub fn record(&self) -> Record {
        let finite = |error: f64| Some(error).filter(|error| error.is_finite());
        Record {
            grade: self.grade,
            training_error: finite(self.training_error),
            validation_error: self.validation_error.and_then(finite),
            relative_errors: self.accuracy.quarters.map(finite),
            region: self.region.clone(),
            time_step: self.origin.time_step(),
            names: self.origin.names().map(<[_]>::to_vec),
            parameter_names: self.origin.parameter_names().to_vec(),
        }
    }

    /// Whether the data have noise that the fit could tell from misfit.
    pub(crate) fn is_noisy(&self) -> bool {
        self.denoised.is_some() || self.accuracy.noise.is_some()
    }

    /// The lines that stand beside the grade, each as a label and a text. They list up to `most` pairs.
    pub(crate) fn findings(&self, most: usize) -> Vec<(&'static str, String)> {
        let (Accuracy { tolerance, share, quarters, noise, gain }, mut lines) = (&self.accuracy, Vec::new());
        if self.grade == Grade::HoldsInPart {
            let percent = (100.0 * share).floor();
            lines.push((
                "region",
                format!("{percent}% of the data, where the relative error is within {tolerance:e}"),
            ));
        }
        if quarters.iter().any(|error| error.is_finite()) {
            let errors = quarters.map(|error| format!("{error:.1e}")).join(", ");
            lines.push((
                "relative error",
                format!("{errors}, from the inner to the outer quarter of the data"),
            ));
        }
        lines.extend(noise.map(|noise| ("noise", format!("accounts for a relative error of {noise:.1e}"))));
        lines.extend(self.denoised.as_ref().map(|Denoised { noise, window, .. }| {
            let of = |c: usize| format!("{:.1e} in {}", noise[c], self.origin.name(c, noise.len() / 2));
            let noise = Vec::from_iter((0..noise.len()).filter(|&c| !noise[c].is_nan()).map(of)).join(", ");
            (
                "measurement noise",
                format!("{noise}; the true states were fitted too, in windows of {window} rows"),
            )
        }));
        let gain = gain.filter(|gain| gain.is_finite());
        lines.extend(
            gain.map(|gain| ("gain", format!("the best linear map's error is {gain:.1e} times as large"))),
        );
        if let Some(diagnosis) = &self.diagnosis {
            lines.extend([("likely cause", diagnosis.to_string()), ("cure", diagnosis.cure())]);
        }
        if self.examined < self.pairs {
            lines.push((
                "examined",
                format!("{} of {} pairs, within the time limit", self.examined, self.pairs),
            ));
        }
        if !self.set_aside.is_empty() {
            let (count, pairs) = (self.set_aside.len(), list(&self.set_aside, most));
            lines.push(("set aside", format!("{count} of {} pairs, counted from 0: {pairs}", self.examined)));
        }
        if !self.set_aside_rows.is_empty() {
            lines.push(("their targets' rows, counted from 1", list(&self.set_aside_rows, most)));
        }
        lines
    }

    /// The constant of this name: `"V.k"`, or `"k"` if only one is called so.
    pub fn constant(&self, name: &str) -> Option<&Constant> {
        let mut short = self.constants.iter().filter(|c| c.name.rsplit('.').next() == Some(name));
        self.constants.iter().find(|c| c.name == name).or(short.next().filter(|_| short.next().is_none()))
    }
}

impl Display for Method {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LevenbergMarquardt => "Levenberg–Marquardt",
            Self::Lbfgs => "L-BFGS",
        })
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { stop, method, iterations, starts, .. } = self;
        let (seconds, plural) = (self.elapsed.as_secs_f64(), if *starts == 1 { "" } else { "s" });
        writeln!(f, "map: {}", self.grade)?;
        self.findings(LISTED).iter().try_for_each(|(label, text)| writeln!(f, "{label}: {text}"))?;
        writeln!(f, "stopped: {stop}")?;
        writeln!(
            f,
            "work: {iterations} iterations of {method} from {starts} start{plural}, in {seconds:.2} s"
        )?;
        write!(f, "training mse: {:.1e}", self.training_error)?;
        if self.improved {
            write!(f, " (at first {:.1e})", self.initial_error)?;
        } else {
            write!(f, " (nothing better was found, so the weights are unchanged)")?;
        }
        if let Some(error) = self.validation_error {
            write!(f, "\nvalidation mse: {error:.1e}")?;
        }
        if let Some(rollouts) = &self.rollouts {
            write!(f, "\nrollouts: {rollouts}")?;
            if self.is_noisy() {
                write!(f, "; they start from noisy rows, which limits even the exact law")?;
            }
        }
        for constant in &self.constants {
            write!(f, "\nconstant: {constant}")?;
        }
        if let Some(part) = &self.coordinates {
            write!(
                f,
                "\nform: the map keeps dq ∧ dp of the learned coordinates {part}(z), and not that of the data's own"
            )?;
        }
        if !self.origin.unmeasured().is_empty() {
            write!(f, "\nverdict: none, since the momenta were not measured")?;
        }
        self.verdict.iter().try_for_each(|verdict| write!(f, "\nverdict: {verdict}"))
    }
}
