//! Training on a host: threads and a history around the runtime's loop.

mod adamax;
mod angles;
mod chunks;
mod kernels;
mod loss;
mod parallel;
mod threads;

pub use adamax::{History, Train, Trainable};
#[cfg(any(feature = "dynamic", feature = "fit"))]
pub(crate) use kernels::Kernels;
#[cfg(feature = "fit")]
pub(crate) use kernels::Typed;
pub use loss::Loss;
pub use parallel::ParAdvance;
#[cfg(feature = "dynamic")]
pub(crate) use {adamax::check_sizes, loss::loss, loss::loss_gradient, parallel::share};
