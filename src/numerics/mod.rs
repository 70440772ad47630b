//! The numerical routines that training, `fit`, the verdict and the reports share.
#![cfg_attr(not(feature = "fit"), allow(dead_code, reason = "Adamax needs only a few of them"))]

pub mod circle;
#[cfg(feature = "fit")]
pub mod linear;
pub mod neighbours;
pub mod precision;
pub mod statistics;
pub mod winding;
