//! The settings of a fit.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Duration;

use super::error::FitError;
use super::strategy::{Callback, Limits, Progress, Tuning};

const LONGEST_FORECAST: usize = 100_000;

/// A fit with settings. None is needed: `Fit::new().run(&mut net, &data)` is `net.fit(&data)`.
///
/// Without a time limit, the same weights and data give the same bits on any number of threads.
#[derive(Default)]
#[must_use = "a fit does nothing until it is run"]
pub struct Fit<'a> {
    pub(super) settings: Settings,
    pub(super) callback: Option<Mutex<Box<Callback<'a>>>>,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub limits: Limits,
    pub effort: Option<f64>,
    pub relative_tolerance: Option<f64>,
    pub tuning: Tuning,
    pub sample_weights: Option<Vec<f64>>,
    pub component_weights: Option<Vec<f64>>,
    pub frozen: Vec<String>,
    pub threads: Option<usize>,
    pub forecast: Option<usize>,
    #[cfg(feature = "dynamic")]
    pub seed: u64,
    #[cfg(feature = "dynamic")]
    pub friction: Option<bool>,
}

impl<'a> Fit<'a> {
    /// A fit with no limits, on all cores.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops after this time, and plans its work to fit in. The iteration under way and the report still
    /// finish.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.settings.limits.time = Some(limit);
        self
    }

    /// Stops after this many iterations over all starts, and plans its work to fit in.
    pub fn iterations(mut self, limit: usize) -> Self {
        self.settings.limits.iterations = Some(limit);
        self
    }

    /// Stops once the training and the validation error are at most `mse`, in the data's units.
    pub fn tolerance(mut self, mse: f64) -> Self {
        self.settings.limits.tolerance = Some(mse);
        self
    }

    /// Sets the relative error up to which a pair counts as holding, for the [`Grade`](super::Grade). The default is
    /// 1e-3. Where not all the data can be learned, the fit also serves those that it can bring within it.
    pub fn relative_tolerance(mut self, error: f64) -> Self {
        self.settings.relative_tolerance = Some(error);
        self
    }

    /// Multiplies the work that the fit thinks worth doing. The default is 1.
    pub fn effort(mut self, factor: f64) -> Self {
        self.settings.effort = Some(factor);
        self
    }

    /// Multiplies each sample's squared error; 0 leaves it out. Trajectories take one weight for each step, in
    /// the order of [`Trajectories::pairs`](crate::Trajectories::pairs).
    pub fn sample_weights(mut self, weights: &[f64]) -> Self {
        self.settings.sample_weights = Some(weights.to_vec());
        self
    }

    /// Multiplies the squared error of each of the 2N components, in the data's units. Without this, the fit
    /// weighs them by their size and noise.
    pub fn component_weights(mut self, weights: &[f64]) -> Self {
        self.settings.component_weights = Some(weights.to_vec());
        self
    }

    /// Keeps the weights of a potential, part, constant, rate or tensor as they are. Call it once for each name.
    pub fn freeze(mut self, name: impl Into<String>) -> Self {
        self.settings.frozen.push(name.into());
        self
    }

    /// Sets the steps of the [`Forecast`](super::Forecast) from measured trajectories. The default is half of the last one's, up to 1,000.
    pub fn forecast(mut self, steps: usize) -> Self {
        self.settings.forecast = Some(steps);
        self
    }

    /// Uses this many threads, in place of rayon's pool.
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = Some(threads);
        self
    }

    /// Switches off one of the strategy's heuristics, for the benchmark that measures what each is worth.
    ///
    /// # Panics
    /// If there is none of that name.
    #[doc(hidden)]
    pub fn without(mut self, heuristic: &str) -> Self {
        self.settings.tuning = self.settings.tuning.without(heuristic).expect("the name of a heuristic");
        self
    }

    /// Calls this after every iteration. `ControlFlow::Break` ends the fit with the best weights so far.
    pub fn callback(mut self, callback: impl FnMut(&Progress) -> ControlFlow<()> + Send + 'a) -> Self {
        self.callback = Some(Mutex::new(Box::new(callback)));
        self
    }
}

impl fmt::Debug for Fit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fit").field("settings", &self.settings).finish_non_exhaustive()
    }
}

impl Settings {
    pub fn effort(&self) -> f64 {
        self.effort.unwrap_or(1.0)
    }

    pub fn check(&self, samples: usize, components: usize) -> Result<(), FitError> {
        let invalid = |message: String| Err(FitError::Invalid(message));
        let both =
            [("sample", &self.sample_weights, samples), ("component", &self.component_weights, components)];
        for (what, weights, expected) in both {
            let Some(weights) = weights else { continue };
            if weights.len() != expected {
                return Err(FitError::WeightCount { what, expected, found: weights.len() });
            }
            if let Some(i) = weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
                return invalid(format!(
                    "{what} weight {i} is {}; it must be finite and not negative",
                    weights[i]
                ));
            }
            if weights.iter().all(|&weight| weight == 0.0) {
                return invalid(format!("every {what} weight is 0, so there is nothing to fit"));
            }
        }
        match *self {
            Self { threads: Some(0), .. } => invalid("`threads` is 0; a fit needs at least 1".into()),
            Self { forecast: Some(steps), .. } if steps > LONGEST_FORECAST => {
                invalid(format!("`forecast` is {steps} steps; the most is {LONGEST_FORECAST}"))
            }
            Self { effort: Some(effort), .. } if !(effort > 0.0 && effort.is_finite()) => {
                invalid(format!("`effort` is {effort}; it must be positive and finite"))
            }
            Self { relative_tolerance: Some(error), .. } if !(error > 0.0 && error.is_finite()) => {
                invalid(format!("`relative_tolerance` is {error}; it must be positive and finite"))
            }
            Self { limits: Limits { tolerance: Some(mse), .. }, .. } if mse.is_nan() || mse < 0.0 => {
                invalid(format!("`tolerance` is {mse}; it must be a mean squared error of 0 or more"))
            }
            _ => Ok(()),
        }
    }
}
