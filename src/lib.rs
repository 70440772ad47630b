//! Learn symplectic maps.
#![cfg_attr(not(feature = "std"), no_std)]

pub use symplecto_runtime::{Jacobian, Real, State, nalgebra};

#[cfg(feature = "train")]
pub mod data;
#[cfg(feature = "report")]
pub mod report;
#[cfg(feature = "train")]
mod train;
#[cfg(feature = "fit")]
pub mod verdict;

#[cfg(feature = "train")]
pub use data::{DataError, Trajectories};
#[cfg(feature = "train")]
pub use train::Pairs;
