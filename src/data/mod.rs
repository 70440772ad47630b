//! Trajectories, and reading data from files and matrices.

mod error;
mod origin;
#[cfg(feature = "files")]
mod read;
mod trajectories;

pub use error::DataError;
pub use origin::Origin;
#[cfg(feature = "files")]
pub use read::{Column, Kind, Number, Reader, Shape, Table};
pub use trajectories::{Trajectories, Trajectory};
