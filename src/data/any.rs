//! The calls that take data of any kind.

use crate::{Dataset, Pairs, Real, Trajectories};

/// What a network can be fitted to: [`Pairs`], [`Trajectories`], or for a network made at run time a [`Dataset`].
pub trait Data<T: Real, const N: usize, const K: usize> {
    /// The data without their N and K.
    fn dataset(&self) -> &Dataset<T>;
}

impl<T: Real, const N: usize, const K: usize> Data<T, N, K> for Pairs<T, N, K> {
    fn dataset(&self) -> &Dataset<T> {
        self.dataset()
    }
}

impl<T: Real, const N: usize, const K: usize> Data<T, N, K> for Trajectories<T, N, K> {
    fn dataset(&self) -> &Dataset<T> {
        self.dataset()
    }
}

/// No network of the macro has N = 0, which stands for sizes that are known only at run time.
impl<T: Real> Data<T, 0, 0> for Dataset<T> {
    fn dataset(&self) -> &Self {
        self
    }
}
