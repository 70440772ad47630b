//! Why a fit gave no map.

use super::strategy::Stop;

/// Why a fit gave no map. The network is unchanged.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FitError {
    /// A name to freeze is not in the network.
    #[error("cannot freeze `{name}`: the network has no weights of that name; it has {known}")]
    UnknownName {
        /// The name.
        name: String,
        /// The names that there are.
        known: String,
    },
    /// No weight is left to train.
    #[error("there is nothing to fit: the network has no weights, or all are frozen")]
    NothingToTrain,
    /// There are too many or too few weights for the samples or components.
    #[error("{found} {what} weights were given, but there are {expected} {what}s; give one for each")]
    WeightCount {
        /// `"sample"` or `"component"`.
        what: &'static str,
        /// How many there must be.
        expected: usize,
        /// How many there are.
        found: usize,
    },
    /// A setting is out of its range, or the samples are not usable.
    #[error("{0}")]
    Invalid(String),
    /// No start gives finite residuals.
    #[error(
        "the network's images of the data are not finite, from any start; check that each formula and exact \
         step is defined on all the data, with its constants at their starting values"
    )]
    NotFinite,
    /// The fit ended before it had found any better weights, and the given ones are not those of a trained network.
    #[error(
        "the network is still untrained: the fit found no better weights before it stopped, because {0}{cure}",
        cure = if .0.is_limit() { "; allow it more work" } else { "; check that the network can express the data's map" }
    )]
    Untrained(Stop),
    /// This position, counted from 0, is an angle that wraps in the data, but the network does not declare it.
    #[error(
        "position {n} is an angle that wraps in the data, but the network does not know that; add \
         `#[angles(q{n})]` to its definition",
        n = .0 + 1
    )]
    UndeclaredAngle(usize),
    /// The threads could not be started.
    #[error("cannot start the fit's threads: {0}")]
    Threads(String),
}

symplecto_runtime::debug_as_display!(FitError);
