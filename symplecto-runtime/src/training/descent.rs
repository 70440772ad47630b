//! The one training loop, for a device and for a host.

use core::ops::ControlFlow;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::adamax::all_finite;
use super::{Adamax, Moments, Samples, TrainError, gradient_scratch, squared_error_gradient};
use crate::layout::Layout;
use crate::{Network, Real};

/// What a callback learns after each epoch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    /// Its index, from 0.
    pub index: usize,
    /// The mean squared error of its samples, each before its step.
    pub loss: f64,
    /// Its learning rate.
    pub rate: f64,
}

/// A mean loss over samples, for [`Adamax::descend`].
#[doc(hidden)]
pub struct Objective<'a, T> {
    /// The layout of the weights.
    pub layout: &'a Layout<'a>,
    /// The number of samples.
    pub samples: usize,
    /// Takes weights and the indices of a minibatch, if any. Sets the gradient, and returns the loss.
    #[expect(clippy::type_complexity, reason = "it is used once")]
    pub gradient: &'a mut dyn FnMut(&[T], Option<&[u32]>, &mut [T]) -> f64,
}

impl Adamax<'_> {
    /// The scratch that the loop itself needs: two moments, the gradient, the last weights and a mask.
    #[doc(hidden)]
    pub const ARRAYS: usize = 5;

    /// The length of the scratch that [`Adamax::train_in`] needs for `net` on this processor.
    pub fn scratch_len<T: Real, const N: usize, const K: usize>(net: &impl Network<T, N, K>) -> usize {
        Self::ARRAYS * net.params().len() + gradient_scratch(net)
    }

    /// Trains `net` with no heap, and returns its final mean squared error. Angles must be unwrapped.
    ///
    /// `scratch` has [`Adamax::scratch_len`] numbers. For minibatches `order` has a place for each sample;
    /// otherwise it may be empty. `callback` can stop the training after any epoch.
    pub fn train_in<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(
        &self,
        net: &mut Net,
        samples: Samples<T, N, K>,
        scratch: &mut [T],
        order: &mut [u32],
        mut callback: impl FnMut(Epoch) -> ControlFlow<()>,
    ) -> Result<f64, TrainError> {
        let needed = Self::scratch_len(net);
        if scratch.len() < needed {
            return Err(TrainError::Length { what: "scratch", found: scratch.len(), needed });
        }
        let (own, scratch) = scratch.split_at_mut(Self::ARRAYS * Net::WEIGHTS);
        let gradient = &mut |weights: &[T], batch: Option<&[u32]>, gradient: &mut [T]| {
            let batch = samples.0.picked(batch);
            let mean = 1.0 / (2.0 * N as f64 * batch.count() as f64);
            mean * squared_error_gradient(Net::from_params(weights), batch, T::of(mean), gradient, scratch)
        };
        let objective = Objective { layout: &Net::LAYOUT, samples: samples.count(), gradient };
        self.descend(net.params_mut(), objective, own, order, &mut callback)
    }

    /// Runs the epochs, and returns the loss of the final weights.
    #[doc(hidden)]
    pub fn descend<T: Real>(
        &self,
        weights: &mut [T],
        objective: Objective<T>,
        scratch: &mut [T],
        order: &mut [u32],
        callback: &mut dyn FnMut(Epoch) -> ControlFlow<()>,
    ) -> Result<f64, TrainError> {
        self.check()?;
        let (count, Objective { layout, samples, gradient: evaluate }) = (weights.len(), objective);
        let (memory, scratch) = scratch.split_at_mut(2 * count);
        let (gradient, scratch) = scratch.split_at_mut(count);
        let (last_finite, mask) = scratch[..2 * count].split_at_mut(count);
        let mut moments = Moments::new(memory);
        mask.fill(T::one());
        let frozen = self.frozen.iter().copied();
        layout.freeze(frozen, |range| mask[range].fill(T::zero())).map_err(TrainError::UnknownName)?;
        last_finite.copy_from_slice(weights);

        let (size, seed) = self.minibatch.unwrap_or((samples, 0));
        let (found, needed) = (order.len(), if size < samples { samples } else { 0 });
        let order = order.get_mut(..needed).ok_or(TrainError::Length { what: "order", found, needed })?;
        order.iter_mut().zip(0..).for_each(|(place, i)| *place = i);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);

        // Either accepts the weights, or puts the last accepted ones back.
        let mut accept = |weights: &mut [T], batch: Option<&[u32]>, gradient: &mut [T]| {
            let loss = evaluate(weights, batch, gradient);
            let finite = loss.is_finite() && all_finite(gradient) && all_finite(weights);
            if finite {
                last_finite.copy_from_slice(weights)
            } else {
                weights.copy_from_slice(last_finite)
            }
            finite.then_some(loss)
        };
        let mut done = 0;
        for index in 0..self.epochs {
            order.shuffle(&mut rng);
            let mut loss = 0.0;
            for first in (0..samples).step_by(size) {
                let len = size.min(samples - first);
                let mean = accept(weights, order.get(first..first + len), gradient);
                loss += mean.ok_or_else(|| self.diverged(index, &moments))? * (len as f64 / samples as f64);
                if !self.frozen.is_empty() {
                    gradient.iter_mut().zip(&*mask).for_each(|(g, &free)| *g *= free);
                }
                self.update(index, weights, gradient, &mut moments);
            }
            done += 1;
            if callback(Epoch { index, loss, rate: self.rate_at(index) }).is_break() {
                break;
            }
        }
        accept(weights, None, gradient).ok_or_else(|| self.diverged(done, &moments))
    }
}
