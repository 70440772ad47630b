//! Trajectories, and reading data from files and matrices.

mod error;
mod origin;
mod trajectories;

pub use error::DataError;
pub use origin::Origin;
pub use trajectories::{Trajectories, Trajectory};
