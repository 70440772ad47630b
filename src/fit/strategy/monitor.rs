//! Counts iterations, effort and time, tells the user, and decides when a limit is reached.

use std::fmt::{self, Display, Formatter};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Score;

const TICKS: f64 = 1000.0;

/// Why a fit stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The error no longer falls: noise in the data, or the network's size, sets it.
    Converged,
    /// The error still falls, but slowly. [`Fit::effort`](crate::Fit::effort) buys more.
    DiminishingReturns,
    /// The error is that of rounding.
    Precision,
    /// Training and validation error are within [`Fit::tolerance`](crate::Fit::tolerance).
    Tolerance,
    /// [`Fit::time_limit`](crate::Fit::time_limit).
    TimeLimit,
    /// [`Fit::iterations`](crate::Fit::iterations).
    IterationLimit,
    /// [`Fit::callback`](crate::Fit::callback) asked for it.
    Callback,
}

impl Stop {
    /// Whether the user's limit or callback ended the fit.
    pub(in crate::fit) fn is_limit(self) -> bool {
        matches!(self, Self::Tolerance | Self::TimeLimit | Self::IterationLimit | Self::Callback)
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
    /// What the search minimises, for the benchmarks.
    #[doc(hidden)]
    pub score: f64,
}

pub type Callback<'a> = dyn FnMut(&Progress) -> ControlFlow<()> + Send + 'a;

#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub time: Option<Duration>,
    pub iterations: Option<usize>,
    pub tolerance: Option<f64>,
}

pub struct Monitor<'a> {
    limits: Limits,
    callback: Option<&'a mut Callback<'a>>,
    pub began: Instant,
    /// The shares of the user's limits between which the present search runs.
    allotted: (f64, f64),
    /// The effort so far, and that which the fit plans with, in the units of [`Cost`](crate::fit::problem::Cost).
    pub work: f64,
    pub budget: f64,
    /// That of earlier searches, and where several are planned, of all.
    earlier: f64,
    pub overall: Option<f64>,
    pub history: Vec<Progress>,
    /// The score that the last entry of the history belongs to.
    pub score: f64,
    pub stop: Option<Stop>,
    /// indicatif draws it on a terminal only.
    bar: ProgressBar,
}

impl<'a> Monitor<'a> {
    pub fn new(limits: Limits, callback: Option<&'a mut Callback<'a>>, began: Instant) -> Self {
        let style =
            ProgressStyle::with_template("fitting {bar:30} {elapsed} {msg}").expect("a valid template");
        let bar = ProgressBar::new(TICKS as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        let (work, budget, score) = (0.0, f64::INFINITY, f64::INFINITY);
        Self {
            limits,
            callback,
            began,
            allotted: (0.0, 1.0),
            work,
            budget,
            earlier: 0.0,
            overall: None,
            history: Vec::new(),
            score,
            stop: None,
            bar,
        }
    }

    /// Begins a search with this budget.
    pub fn plan(&mut self, budget: f64) {
        self.earlier += std::mem::take(&mut self.work);
        self.budget = budget;
    }

    /// Gives the next search this share of what is left of the user's limits.
    #[cfg(feature = "dynamic")]
    pub fn allot(&mut self, share: f64) {
        let used = self.used().map_or(0.0, |(used, _)| used.min(0.999));
        self.allotted = (used, used + share * (1.0 - used));
    }

    /// Keeps back time for a pass over all the data, which may have a quarter of a time limit. Tells whether that is too
    /// little, if the data are `many`.
    pub fn reserve(&mut self, for_all: impl FnOnce() -> Duration, many: bool) -> bool {
        let Some(limit) = &mut self.limits.time else { return false };
        let for_all = for_all();
        let hurried = many && for_all > *limit / 4;
        *limit -= if hurried { *limit / 10 } else { for_all.min(*limit / 4) };
        hurried
    }

    pub fn iterations(&self) -> usize {
        self.history.len().saturating_sub(1)
    }

    /// The share that is used of the user's tightest limit, and that limit.
    fn used(&self) -> Option<(f64, Stop)> {
        let time =
            self.limits.time.map(|limit| (self.began.elapsed().div_duration_f64(limit), Stop::TimeLimit));
        let done = self.iterations() as f64;
        let share = |limit: usize| (if limit == 0 { 1.0 } else { done / limit as f64 }, Stop::IterationLimit);
        time.into_iter().chain(self.limits.iterations.map(share)).max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The same for the part of it that the present search has.
    pub fn tightest(&self) -> Option<(f64, Stop)> {
        let (from, to) = self.allotted;
        self.used().map(|(share, limit)| ((share - from) / (to - from), limit))
    }

    /// What has ended the search, if it has reached the share `end`.
    pub fn exhausted(&self, end: f64) -> Option<Stop> {
        let limit = self.tightest().filter(|(share, _)| *share >= end).map(|(_, limit)| limit);
        limit.or((self.work >= end * self.budget).then_some(Stop::DiminishingReturns))
    }

    /// The share that is over of all the searches that are planned.
    pub fn spent_overall(&self) -> f64 {
        let of_all =
            |all: f64| self.used().map_or(0.0, |(share, _)| share).max((self.earlier + self.work) / all);
        self.overall.map_or_else(|| self.spent(), of_all)
    }

    /// The work that the user's limits allow, at the pace so far.
    #[cfg(feature = "dynamic")]
    pub fn affordable(&self) -> f64 {
        let done = self.earlier + self.work;
        self.used().filter(|_| done > 0.0).map_or(f64::INFINITY, |(share, _)| done / share)
    }

    /// The user's limit, if it is tighter than the plan of all searches.
    #[cfg(feature = "dynamic")]
    pub fn binding(&self) -> Option<Stop> {
        self.used()
            .filter(|_| self.overall.is_some_and(|all| self.affordable() < all))
            .map(|(_, limit)| limit)
    }

    /// The share of the present search that is over.
    pub fn spent(&self) -> f64 {
        self.tightest().map_or(0.0, |(share, _)| share).max(self.work / self.budget)
    }

    /// Notes the first start.
    pub fn begin(&mut self, start: &Score) {
        if self.history.is_empty() {
            self.record(start, 0.0);
        }
    }

    /// Notes an iteration, after which the best weights of the current start are `best`.
    pub fn record(&mut self, best: &Score, work: f64) {
        let (training_error, validation_error) = match self.history.last() {
            Some(last) if self.score < best.value => (last.training_error, last.validation_error),
            _ => (best.training_error, best.validation_error),
        };
        self.score = self.score.min(best.value);
        self.record_errors(training_error, validation_error, work);
    }

    /// Notes an iteration by its errors.
    pub fn record_errors(&mut self, training_error: f64, validation_error: Option<f64>, work: f64) {
        self.work += work;
        let (iteration, elapsed) = (self.history.len(), self.began.elapsed());
        let progress = Progress { iteration, elapsed, training_error, validation_error, score: self.score };
        self.history.push(progress);
        let error = training_error.max(validation_error.unwrap_or(0.0));
        if !self.bar.is_hidden() {
            self.bar.set_position((self.spent_overall() * TICKS) as u64);
            self.bar.set_message(format!("mse {error:.1e}"));
        }
        if iteration > 0 && self.callback.as_mut().is_some_and(|callback| callback(&progress).is_break()) {
            self.stop = Some(Stop::Callback);
        } else if self.limits.tolerance.is_some_and(|tolerance| error <= tolerance) {
            self.stop = Some(Stop::Tolerance);
        } else if let Some((1.0.., limit)) = self.used() {
            self.stop = Some(limit);
        }
    }
}
