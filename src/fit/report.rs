//! What a fit found.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use super::region::Region;
use crate::verdict::Verdict;

/// What a fit found. It prints as a few lines of text.
///
/// Errors are one-step mean squared errors in the data's units. Where the fit was given weights for samples or
/// components, they are weighted means.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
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
    /// The error of the given weights, on all the data.
    pub initial_error: f64,
    /// The error of the returned weights, on all the data.
    pub training_error: f64,
    /// The error on held-out data, before a last pass took those in too. `None` for fewer than ten samples.
    pub validation_error: Option<f64>,
    /// Whether the weights changed. They stay as given if the fit found nothing better.
    pub improved: bool,
    /// The errors of the best weights so far: at the start, and after each iteration.
    pub history: Vec<Progress>,
    /// The part of phase space that the data covered.
    pub region: Region,
    /// For trajectories, how the error grows when the map is iterated.
    pub rollouts: Option<Rollouts>,
    /// The constants of formulas and the rates of `Damp`.
    pub constants: Vec<Constant>,
    /// Whether the data are those of a symplectic map. `None` for a user's own residuals.
    pub verdict: Option<Verdict>,
}

/// Why a fit stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The error no longer falls: noise in the data, or the network's size, sets it.
    Converged,
    /// The error still falls, but slowly. [`Fit::effort`](super::Fit::effort) buys more.
    DiminishingReturns,
    /// The error is that of rounding.
    Precision,
    /// Training and validation error are within [`Fit::tolerance`](super::Fit::tolerance).
    Tolerance,
    /// [`Fit::time_limit`](super::Fit::time_limit).
    TimeLimit,
    /// [`Fit::iterations`](super::Fit::iterations).
    IterationLimit,
    /// [`Fit::callback`](super::Fit::callback) asked for it.
    Callback,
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

/// The errors of the best weights so far. Of large data, a few thousand samples are measured.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The number of iterations done.
    pub iteration: usize,
    /// The time since the call.
    pub elapsed: Duration,
    /// The error on the samples that train.
    pub training_error: f64,
    /// The error on the held-out samples. It is `None` in the last pass, which trains on them.
    pub validation_error: Option<f64>,
}

/// How the error grows when the map is iterated.
///
/// The rollouts lead into held-out data, before a last pass took those in too. Each error is the larger of that
/// at held-out samples and that at all which the rollouts pass.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rollouts {
    /// `errors[k]` is the root mean square error after k + 1 steps, in the data's units.
    pub errors: Vec<f64>,
    /// The number of steps for which the error stays below 5% of the data's standard deviation. If it equals
    /// `errors.len()`, the rollouts held for as long as the data could test them.
    pub horizon: usize,
}

/// A named constant after the fit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Constant {
    /// Its tensor's name.
    pub name: String,
    /// Its fitted value.
    pub value: f64,
    /// How well the data determine it.
    pub uncertainty: Uncertainty,
}

/// How well the data determine a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Uncertainty {
    /// The standard error from the scatter of the residuals. It does not cover a wrong model.
    StandardError(f64),
    /// Other weights can make up for a change in it, so its value means nothing.
    NotIdentifiable,
    /// It was not trained.
    Frozen,
    /// The network is too large for the estimate, or the data too few.
    NotEstimated,
}

impl Report {
    /// The constant of this name: `"V.k"`, or `"k"` if only one is called so.
    pub fn constant(&self, name: &str) -> Option<&Constant> {
        let mut short = self.constants.iter().filter(|c| c.name.rsplit('.').next() == Some(name));
        self.constants.iter().find(|c| c.name == name).or(short.next().filter(|_| short.next().is_none()))
    }
}

impl Display for Stop {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Converged => "the error no longer falls",
            Self::DiminishingReturns => "more work would gain little",
            Self::Precision => "the error is that of rounding",
            Self::Tolerance => "the tolerance was reached",
            Self::TimeLimit => "the time limit was reached",
            Self::IterationLimit => "the iteration limit was reached",
            Self::Callback => "the callback asked for it",
        })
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

impl Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { name, value, uncertainty } = self;
        match *uncertainty {
            Uncertainty::StandardError(error) => {
                // As many digits as reach the second of the error.
                let digits =
                    (value.abs().log10().floor() - error.log10().floor() + 1.0).clamp(1.0, 16.0) as usize;
                write!(f, "{name} = {value:.digits$e} ± {error:.1e}")
            }
            Uncertainty::NotIdentifiable => write!(f, "{name} = {value:.3e}, not identifiable"),
            Uncertainty::Frozen => write!(f, "{name} = {value:e}, frozen"),
            Uncertainty::NotEstimated => write!(f, "{name} = {value:.6e}, standard error not estimated"),
        }
    }
}

impl Display for Rollouts {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (horizon, tested) = (self.horizon, self.errors.len());
        let last = self.errors.last().copied().unwrap_or(0.0);
        if horizon == tested {
            write!(
                f,
                "hold for all {tested} steps that the data can test, with an rms error of {last:.1e} at the end"
            )
        } else {
            write!(f, "hold for {horizon} of {tested} steps, to within 5% of the data's spread")
        }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { stop, method, iterations, starts, .. } = self;
        let (seconds, plural) = (self.elapsed.as_secs_f64(), if *starts == 1 { "" } else { "s" });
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
        }
        for constant in &self.constants {
            write!(f, "\nconstant: {constant}")?;
        }
        self.verdict.iter().try_for_each(|verdict| write!(f, "\nverdict: {verdict}"))
    }
}
