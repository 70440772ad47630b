//! The kernels of symplecto.
#![no_std]

mod real;
mod state;

pub use nalgebra;
pub use real::Real;
pub use state::{Jacobian, State};
