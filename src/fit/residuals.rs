//! A user's own residuals.

use std::marker::PhantomData;

use super::problem::{Problem, Span};
use crate::model::{narrow, widen};
use crate::{DataError, Dataset, Network, Real, State};

/// Residuals of your own, whose sum of squares [`Fit::run_residuals`](super::Fit::run_residuals) minimises.
///
/// They come in samples of equally many. The fit holds out whole samples to validate on.
pub trait Residuals<T: Real, const N: usize, const K: usize = 0>: Sync {
    /// The network that they depend on.
    type Network: Network<T, N, K>;

    /// The number of samples.
    fn samples(&self) -> usize;

    /// The number of residuals in each.
    fn components(&self) -> usize;

    /// A state that the network acts on in this sample. The fit takes its scale and its region from these.
    fn state(&self, sample: usize) -> State<T, N>;

    /// The family's parameters in this sample, also for their scale.
    fn parameters(&self, _sample: usize) -> [T; K] {
        [T::one(); K]
    }

    /// Writes the sample's residuals.
    fn evaluate(&self, net: &Self::Network, sample: usize, residuals: &mut [T]);

    /// Adds to `gradient` the gradient in the weights of Σ `cotangent[i]` × `residuals[i]`, as
    /// [`Network::pullback`] does.
    fn pullback(&self, net: &Self::Network, sample: usize, cotangent: &[T], gradient: &mut Self::Network);
}

pub struct UserProblem<'a, T, const N: usize, const K: usize, R>(pub &'a R, pub PhantomData<T>);

impl<T: Real, const N: usize, const K: usize, R: Residuals<T, N, K>> UserProblem<'_, T, N, K, R> {
    /// Each sample's state, as its input and its target alike.
    pub fn places(&self) -> Result<Dataset, DataError> {
        let samples = 0..self.0.samples();
        let states = Vec::from_iter(
            samples.clone().flat_map(|i| self.0.state(i).iter().map(T::to_f64).collect::<Vec<_>>()),
        );
        let parameters = samples.flat_map(|i| self.0.parameters(i).map(T::to_f64)).collect();
        Dataset::from_pairs(N, states.clone(), states, parameters)
    }
}

impl<T: Real, const N: usize, const K: usize, R: Residuals<T, N, K>> Problem for UserProblem<'_, T, N, K, R> {
    fn width(&self) -> usize {
        self.0.components()
    }

    fn residuals(&self, theta: &[f64], spans: &[Span], residuals: &mut [f64]) {
        let (weights, mut own) = (narrow(theta), vec![T::zero(); residuals.len()]);
        for (span, own) in spans.iter().zip(own.chunks_exact_mut(self.width())) {
            self.0.evaluate(R::Network::from_params(&weights), span.start, own);
        }
        residuals.copy_from_slice(&widen(&own));
    }

    fn jacobian(&self, theta: &[f64], spans: &[Span], row: &mut dyn FnMut(usize, &[f64])) {
        let (weights, mut gradient, width) = (narrow(theta), R::Network::boxed_zeroed(), self.width());
        for index in 0..spans.len() * width {
            let unit: Vec<T> = (0..width).map(|c| T::of(f64::from(c == index % width))).collect();
            gradient.params_mut().fill(T::zero());
            self.0.pullback(
                R::Network::from_params(&weights),
                spans[index / width].start,
                &unit,
                &mut gradient,
            );
            row(index, &widen(gradient.params()));
        }
    }

    fn pullback(&self, theta: &[f64], spans: &[Span], cotangent: &[f64]) -> Vec<f64> {
        let (weights, mut gradient) = (narrow(theta), R::Network::boxed_zeroed());
        for (span, cotangent) in spans.iter().zip(narrow(cotangent).chunks_exact(self.width())) {
            self.0.pullback(R::Network::from_params(&weights), span.start, cotangent, &mut gradient);
        }
        widen(gradient.params())
    }
}
