//! Why data was refused.

/// Why data was refused. Samples, trajectories and states are counted from 0, as slices are.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum DataError {
    /// Pairs are empty, unequal in number or not finite.
    #[error(transparent)]
    Samples(#[from] crate::TrainError),
    /// No trajectory has a step.
    #[error("the data is empty: it needs at least one trajectory of two states")]
    NoSteps,
    /// A step of a trajectory has a number that is not finite.
    #[error("the {what} at step {step} of trajectory {trajectory} is not finite")]
    BrokenTrajectory {
        /// The index of the trajectory.
        trajectory: usize,
        /// The index of the state in it.
        step: usize,
        /// The part of it at fault.
        what: &'static str,
    },
    /// A file could not be opened.
    #[error("{}: cannot open it: {cause}", path.display())]
    Open {
        /// The file.
        path: std::path::PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A file or matrix is broken, or its meaning is unclear.
    #[error("{place}: {cause}")]
    Table {
        /// The file, and where they are known the line and column, counted from 1.
        place: String,
        /// What is wrong there, and how to cure it.
        cause: String,
    },
    /// Flat numbers do not have the sizes that were given with them.
    #[error("{0}")]
    Size(String),
    /// A range, split or stride does not suit the data.
    #[error("{0}")]
    Selection(String),
}

symplecto_runtime::debug_as_display!(DataError);
