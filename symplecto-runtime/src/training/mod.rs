//! Training without a heap: borrowed samples, the gradient of a chunk of them, and Adamax over slices.

mod adamax;
mod descent;
mod error;
mod gradient;
mod pullbacks;
mod rows;
mod samples;
mod workspace;

pub use adamax::{Adamax, Moments};
pub use descent::{Epoch, Objective};
pub use error::TrainError;
pub use gradient::{gradient_scratch, squared_error, squared_error_gradient};
pub use pullbacks::pullbacks;
pub use rows::{Rows, jacobian_rows, rows_scratch};
pub use samples::Samples;

use crate::member::{Part, advance};
use crate::survey::Survey;
pub use crate::survey::Use;
use crate::{Network, Real, State};

/// Replaces each state by its image under its own member of the family. It does not wrap angles.
pub fn images<T: Real, const N: usize, const K: usize>(
    net: &impl Network<T, N, K>,
    states: &mut [State<T, N>],
    parameters: &[[T; K]],
) {
    assert_eq!(states.len(), parameters.len(), "each state needs its own parameters");
    advance::<T, N, K, _, false>(Part::<_, 0, 0>::new(net, []), parameters, states, 1, false);
}

/// Visits every application of a block, first to last, with its factor at these parameters.
pub fn survey<T: Real, const N: usize, const K: usize>(
    net: &impl Network<T, N, K>,
    parameters: [T; K],
    visit: &mut dyn FnMut(Use),
) {
    net.first_to_last(&mut Survey { weights: net.params(), parameters, visit }, &[]);
}
