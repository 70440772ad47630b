//! Fits a network to data, with no settings, and says how far the result can be trusted.
//!
//! [`FitExt::fit`] is the call to reach for. [`Fit`] adds limits and weights, and trains through your own exact
//! steps ([`Composition`]) or on your own [`Residuals`]. Each returns a [`Report`].

// The layers. Each imports only from those before it.
mod solve;

mod scaling;

mod problem;

mod strategy;

mod assess;

mod measured;

// What users call.
#[cfg(feature = "dynamic")]
mod choice;
mod composition;
mod conclude;
mod entry;
mod error;
#[cfg(feature = "dynamic")]
mod learn;
mod report;
mod residuals;
mod run;
mod settings;
mod setup;
mod test_error;

#[cfg(test)]
mod tests;

#[cfg(feature = "report")]
pub(crate) use assess::rollouts::HOLDS;
pub use assess::rollouts::Rollouts;
pub use assess::uncertainty::{Constant, Uncertainty};
pub use assess::{Accuracy, Diagnosis, Grade, Region};
pub use composition::Composition;
pub use entry::FitExt;
pub use error::FitError;
#[cfg(feature = "dynamic")]
pub use learn::{LearnError, Learned, Segment, StepError, Tracker};
pub use measured::{Denoised, Forecast};
pub use report::{Method, Record, Report};
pub use residuals::Residuals;
pub use settings::Fit;
pub use strategy::{Progress, Stop};
pub use test_error::TestError;

pub use crate::data::Data;
