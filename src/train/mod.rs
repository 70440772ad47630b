//! Training on a host: threads and a history around the runtime's loop.

mod adamax;
mod angles;
mod chunks;
mod holder;
mod loss;
mod parallel;
mod threads;

pub use adamax::{History, Train};
pub use holder::Holder;
pub use loss::Loss;
pub use parallel::ParAdvance;
#[cfg(feature = "dynamic")]
pub(crate) use parallel::share;
