//! Training on a host: owned data, threads and a history around the runtime's loop.

mod adamax;
mod angles;
mod chunks;
mod holder;
mod loss;
mod pairs;
mod parallel;
mod threads;

pub use adamax::{History, Train};
pub(crate) use angles::lift;
pub use holder::Holder;
pub use loss::Loss;
pub use pairs::Pairs;
pub use parallel::ParAdvance;
