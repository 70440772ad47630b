//! The loss, Adamax and `fit`, through the interpreter's batch kernels.

use std::sync::Arc;

use symplecto_runtime::interpreter::{self, Interpreter, PADDING};
use symplecto_runtime::training::{Batch, JacobianRows, Use};

use super::DynNetwork;
use super::architecture::Architecture;
use crate::layout::Layout;
use crate::train::{self, Kernels, Trainable};
use crate::{Dataset, Real};

/// The kernels of a network made at run time.
struct Interpreted(Arc<Architecture>);

impl Interpreted {
    /// Lends `work` the network with these weights, which are copied unless they have their padding.
    fn with<T: Real, R>(
        &self,
        weights: &[T],
        work: impl FnOnce(&interpreter::Kernels<T>, Interpreter<T>) -> R,
    ) -> R {
        if weights.len() == self.0.weights {
            return work(
                interpreter::Kernels::get(),
                self.0.interpreter(&[weights, &[T::zero(); PADDING]].concat()),
            );
        }
        work(interpreter::Kernels::get(), self.0.interpreter(weights))
    }
}

impl<T: Real> Kernels<T> for Interpreted {
    fn layout(&self) -> Layout<'_> {
        *self.0.layout()
    }
    fn planes(&self) -> usize {
        self.0.planes
    }
    fn is_unoptimised(&self) -> bool {
        cfg!(debug_assertions)
    }
    fn survey(&self, weights: &[T], parameters: &[T], visit: &mut dyn FnMut(Use)) {
        self.with(weights, |kernels, net| (kernels.survey)(net, parameters, visit));
    }
    fn images(&self, weights: &[T], states: &mut [T], parameters: &[T]) {
        self.with(weights, |kernels, net| kernels.advance[0](net, parameters, states, 1, false));
    }
    fn preimage(&self, weights: &[T], state: &mut [T], parameters: &[T]) {
        self.with(weights, |kernels, net| kernels.image[1](net, parameters, state));
    }
    fn squared_error(&self, weights: &[T], batch: Batch<T>) -> f64 {
        self.with(weights, |kernels, net| (kernels.squared_error)(net, batch))
    }
    fn gradient_scratch(&self, weights: &[T]) -> usize {
        self.with(weights, |kernels, net| (kernels.gradient_scratch)(net))
    }
    fn squared_error_gradient(
        &self,
        weights: &[T],
        batch: Batch<T>,
        factor: T,
        gradient: &mut [T],
        scratch: &mut [T],
    ) -> f64 {
        self.with(weights, |kernels, net| {
            (kernels.squared_error_gradient)(net, batch, factor, gradient, scratch)
        })
    }
    fn pullbacks(
        &self,
        weights: &[T],
        inputs: &[T],
        parameters: &[T],
        cotangents: &mut [T],
        gradient: &mut [T],
        scratch: &mut [T],
    ) {
        self.with(weights, |kernels, net| {
            (kernels.pullbacks)(net, inputs, parameters, cotangents, gradient, scratch)
        });
    }
    fn rows_scratch(&self, weights: &[T]) -> usize {
        self.with(weights, |kernels, net| (kernels.rows_scratch)(net))
    }
    fn jacobian_rows(
        &self,
        weights: &[T],
        inputs: &[T],
        parameters: &[T],
        scratch: &mut [T],
        visit: &mut dyn FnMut(JacobianRows<T>),
    ) {
        self.with(weights, |kernels, net| (kernels.jacobian_rows)(net, inputs, parameters, scratch, visit));
    }
}

impl<T: Real> DynNetwork<T> {
    fn kernels(&self) -> Interpreted {
        Interpreted(self.architecture.clone())
    }

    /// The mean squared error, as [`Loss::loss`](crate::Loss::loss) has it. Trajectories count as their pairs.
    ///
    /// # Panics
    /// If the data have another N, or another number of parameters.
    #[track_caller]
    pub fn loss(&self, data: &Dataset<T>) -> f64 {
        train::check_sizes(&self.kernels(), data).expect("the data suit the network");
        train::loss(&self.kernels(), &self.weights, data)
    }

    /// The loss, and its gradient as a network whose `params()` line up with this one's.
    ///
    /// # Panics
    /// As [`DynNetwork::loss`] does.
    #[track_caller]
    pub fn loss_gradient(&self, data: &Dataset<T>) -> (f64, Self) {
        train::check_sizes(&self.kernels(), data).expect("the data suit the network");
        let mut gradient = self.zeroed();
        (train::loss_gradient(&self.kernels(), &self.weights, data, gradient.params_mut()), gradient)
    }
}

impl<T: Real> Trainable<T, 0, 0> for DynNetwork<T> {
    type Data = Dataset<T>;

    fn parts(&mut self) -> (impl Kernels<T>, &mut [T]) {
        (self.kernels(), self.params_mut())
    }

    fn dataset(data: &Dataset<T>) -> &Dataset<T> {
        data
    }
}

#[cfg(feature = "fit")]
mod fitting {
    use super::DynNetwork;
    use crate::Real;
    use crate::data::Data;
    use crate::fit::{Fit, FitError, Report};
    use crate::model::{self, AsModel, Model};

    /// N and K come from the data, and the fit checks them.
    impl<T: Real, const N: usize, const K: usize> AsModel<T, N, K> for DynNetwork<T> {
        fn model(&self) -> Box<dyn Model + '_> {
            model::of(self.kernels(), self.params())
        }

        fn set_weights(&mut self, weights: &[f64]) {
            self.params_mut().copy_from_slice(&model::narrow(weights));
        }
    }

    impl<T: Real> DynNetwork<T> {
        /// Fits the weights to pairs or trajectories, as [`FitExt::fit`](crate::FitExt::fit) does.
        pub fn fit<const N: usize, const K: usize>(
            &mut self,
            data: &impl Data<T, N, K>,
        ) -> Result<Report, FitError> {
            Fit::new().run(self, data)
        }
    }
}
