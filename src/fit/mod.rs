//! Fits a network to data by least squares, with no settings.
//!
//! [`FitExt::fit`] is the call to reach for. [`Fit`] adds limits and weights, and trains through your own exact
//! steps ([`Composition`]) or on your own [`Residuals`]. Each returns a [`Report`].

// What users call.
mod composition;
mod entry;
mod error;
mod region;
mod report;
mod residuals;
mod settings;

// The data and the network, in f64.
mod network;
mod problem;
mod samples;
mod split;
mod steps;

// Coordinates in which units do not matter.
mod chart;
mod constants;
mod features;
mod frame;
mod scaling;

// The solvers.
mod cost;
mod lbfgs;
mod linear;
mod marquardt;
mod objective;

// The strategy around them.
mod candidate;
mod horizon;
mod monitor;
mod run;
mod search;
mod starts;
mod syllabus;
mod task;
mod uncertainty;

#[cfg(test)]
mod tests;

pub use composition::Composition;
pub use entry::{Data, FitExt};
pub use error::FitError;
pub use region::Region;
pub use report::{Constant, Method, Progress, Report, Rollouts, Stop, Uncertainty};
pub use residuals::Residuals;
pub use settings::Fit;
