//! When threads pay.

use super::kernels::Kernels;
use crate::Real;

/// Waking the pool takes tens of microseconds, so a call uses it only for more work than this.
pub const WORTH_WAKING: f64 = 200e-6;
/// Within a training loop the workers are awake, and a hand-over takes about a microsecond.
pub const WORTH_SHARING: f64 = 8e-6;

/// About how many seconds one sample's forward pass takes in a batch.
pub fn forward_time<T: Real>(kernels: &impl Kernels<T>, weights: &[T]) -> f64 {
    let (mut operations, parameters) = (weights.len(), vec![T::zero(); kernels.layout().parameters.len()]);
    kernels.survey(weights, &parameters, &mut |_| operations += 8 * kernels.planes() + 8);
    (operations * size_of::<T>()) as f64 * 6e-12
}

/// Whether to share `seconds` of work, given the least that is `worth` it.
pub fn pays(seconds: f64, worth: f64) -> bool {
    seconds > worth && rayon::current_num_threads() > 1
}
