//! What the two programs share.
#![no_std]

pub mod board;
pub mod integrator;
