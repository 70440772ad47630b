//! Learn symplectic maps.
#![cfg_attr(not(feature = "std"), no_std)]

pub use symplecto_runtime::{Jacobian, Real, State, nalgebra};
