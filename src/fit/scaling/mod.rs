//! Coordinates in which the data's units and offsets do not matter.

mod chart;
mod closed;
mod features;
mod frame;
mod roles;

pub use chart::{Chart, Draw};
pub use frame::Frame;
pub use roles::{chart, fields};
