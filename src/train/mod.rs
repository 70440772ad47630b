//! Training on a host.

mod pairs;

pub use pairs::Pairs;
