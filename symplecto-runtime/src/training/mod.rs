//! Training without a heap: borrowed samples, the gradient of a chunk of them, and Adamax over slices.

mod adamax;
mod descent;
mod error;
pub(crate) mod gradient;
pub(crate) mod pullbacks;
pub(crate) mod rows;
mod samples;
mod typed;
mod workspace;

pub use adamax::{Adamax, Moments};
pub use descent::{Epoch, Objective};
pub use error::TrainError;
pub use rows::JacobianRows;
pub use samples::{Batch, Samples};
pub use typed::{
    gradient_scratch, images, jacobian_rows, pullbacks, rows_scratch, squared_error, squared_error_gradient,
    survey,
};

pub use crate::survey::Use;
