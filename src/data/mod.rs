//! Pairs and trajectories, and reading data from files and matrices.

mod any;
mod breaks;
mod dataset;
mod error;
mod gaps;
mod lines;
mod momenta;
mod origin;
mod pairs;
#[cfg(feature = "files")]
mod read;
mod select;
mod trajectories;

pub use any::Data;
pub use dataset::Dataset;
pub use error::DataError;
pub use origin::Origin;
#[cfg(feature = "analysis")]
pub(crate) use origin::plain_name;
pub use pairs::Pairs;
#[cfg(feature = "files")]
pub use read::{Column, Kind, Number, Reader, Schema, Table};
pub use trajectories::{Trajectories, Trajectory};
