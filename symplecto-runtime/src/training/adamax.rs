//! Adamax (Kingma and Ba): its settings, and one step.

use num_traits::Float;

use super::TrainError;
use crate::Real;
use crate::engine::vectorised;

/// The Adamax optimiser. With m and u starting at 0, step t on the gradient g is
///
/// m ← β₁m + (1 − β₁)g,  u ← max(β₂u, |g| + ε),  θ ← θ − rate · m / ((1 − β₁ᵗ) u).
///
/// By default it takes 1,000 full-batch steps, with β = (0.9, 0.999), ε = 1e-8 and no decay.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Adamax<'a> {
    rate: f64,
    betas: (f64, f64),
    epsilon: f64,
    decay: (f64, usize),
    pub(super) epochs: usize,
    pub(super) minibatch: Option<(usize, u64)>,
    pub(super) frozen: &'a [&'a str],
}

/// What Adamax remembers between steps, in the caller's memory.
#[derive(Debug)]
pub struct Moments<'a, T> {
    mean: &'a mut [T],
    peak: &'a mut [T],
    steps: usize,
}

impl<'a, T: Real> Moments<'a, T> {
    /// Starts afresh in `memory`, which has two numbers for each weight.
    pub fn new(memory: &'a mut [T]) -> Self {
        memory.fill(T::zero());
        let (mean, peak) = memory.split_at_mut(memory.len() / 2);
        Self { mean, peak, steps: 0 }
    }
}

/// Does not stop at the first failure, so that it vectorises.
pub(super) fn all_finite<T: Real>(numbers: &[T]) -> bool {
    vectorised::<T, _>(
        #[inline(always)]
        || numbers.iter().fold(true, |all, &x| all & (x * T::zero() == T::zero())),
    )
}

impl<'a> Adamax<'a> {
    /// With this learning rate, which is about the most that a step moves a weight.
    pub const fn new(rate: f64) -> Self {
        Self {
            rate,
            betas: (0.9, 0.999),
            epsilon: 1e-8,
            decay: (1.0, 1),
            epochs: 1000,
            minibatch: None,
            frozen: &[],
        }
    }

    /// Sets β₁ and β₂.
    pub const fn betas(self, mean: f64, peak: f64) -> Self {
        Self { betas: (mean, peak), ..self }
    }

    /// Sets ε. Gradients far below it are not followed.
    pub const fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }

    /// Multiplies the rate by `factor` after every `epochs` epochs.
    pub const fn decay(self, factor: f64, epochs: usize) -> Self {
        Self { decay: (factor, epochs), ..self }
    }

    /// Sets the number of passes over the data.
    pub const fn epochs(self, epochs: usize) -> Self {
        Self { epochs, ..self }
    }

    /// Takes a step for every `size` samples, in an order that `seed` shuffles anew for each epoch.
    pub const fn minibatches(self, size: usize, seed: u64) -> Self {
        Self { minibatch: Some((size, seed)), ..self }
    }

    /// Leaves these potentials, parts, constants or tensors as they are.
    pub const fn freeze(self, names: &'a [&'a str]) -> Self {
        Self { frozen: names, ..self }
    }

    /// Takes one step on the `gradient` of a loss of your own. Each step counts as an epoch for the decay.
    /// It knows no names, so it freezes nothing. After an error the weights and moments are unchanged.
    pub fn step<T: Real>(
        &self,
        weights: &mut [T],
        gradient: &[T],
        moments: &mut Moments<T>,
    ) -> Result<(), TrainError> {
        self.check()?;
        let needed = weights.len();
        if gradient.len() != needed {
            return Err(TrainError::Length { what: "gradient", found: gradient.len(), needed });
        }
        if moments.mean.len() < needed {
            return Err(TrainError::Length {
                what: "moments' memory",
                found: 2 * moments.mean.len(),
                needed: 2 * needed,
            });
        }
        if !all_finite(gradient) {
            return Err(self.diverged(moments.steps, moments));
        }
        self.update(moments.steps, weights, gradient, moments);
        Ok(())
    }

    /// The samples in a step, and the number of epochs.
    #[doc(hidden)]
    pub fn plan(&self, samples: usize) -> (usize, usize) {
        (self.minibatch.map_or(samples, |(size, _)| size.min(samples)), self.epochs)
    }

    pub(super) fn diverged<T>(&self, epoch: usize, moments: &Moments<T>) -> TrainError {
        if moments.steps == 0 {
            TrainError::NotFiniteAtStart
        } else {
            TrainError::Diverged { epoch, rate: self.rate_at(epoch) }
        }
    }

    pub(super) fn rate_at(&self, epoch: usize) -> f64 {
        self.rate * power(self.decay.0, epoch / self.decay.1)
    }

    pub(super) fn update<T: Real>(
        &self,
        epoch: usize,
        weights: &mut [T],
        gradient: &[T],
        moments: &mut Moments<T>,
    ) {
        moments.steps += 1;
        let rate = T::of(self.rate_at(epoch) / (1.0 - power(self.betas.0, moments.steps)));
        let [keep, blend, fade, epsilon] =
            [self.betas.0, 1.0 - self.betas.0, self.betas.1, self.epsilon].map(T::of);
        let (m, u) = (&mut *moments.mean, &mut *moments.peak);
        vectorised::<T, _>(
            #[inline(always)]
            move || {
                for i in 0..weights.len().min(gradient.len()).min(m.len()).min(u.len()) {
                    let (faded, size) = (fade * u[i], gradient[i].abs() + epsilon);
                    (m[i], u[i]) =
                        (keep * m[i] + blend * gradient[i], if faded > size { faded } else { size });
                    weights[i] -= rate * (m[i] / u[i]);
                }
            },
        );
    }

    pub(super) fn check(&self) -> Result<(), TrainError> {
        let (batch, (beta1, beta2)) = (self.minibatch.map_or(1, |(size, _)| size), self.betas);
        // The upper and lower ends are those of f32.
        let settings = [
            ("rate", self.rate, self.rate > 0.0 && self.rate < 1e30, "above 0 and below 1e30"),
            ("first beta", beta1, (0.0..1.0).contains(&beta1), "at least 0 and below 1"),
            ("second beta", beta2, (0.0..=1.0).contains(&beta2), "from 0 to 1"),
            ("epsilon", self.epsilon, (1e-37..1e30).contains(&self.epsilon), "from 1e-37 to 1e30"),
            (
                "decay's factor",
                self.decay.0,
                self.decay.0 > 0.0 && self.decay.0 <= 1.0,
                "above 0 and at most 1",
            ),
            ("decay's interval", self.decay.1 as f64, self.decay.1 > 0, "at least 1"),
            ("size of a minibatch", batch as f64, batch > 0, "at least 1"),
        ];
        match settings.into_iter().find(|&(_, _, valid, _)| !valid) {
            Some((name, value, _, range)) => Err(TrainError::Setting { name, value, range }),
            None => Ok(()),
        }
    }
}

fn power(base: f64, exponent: usize) -> f64 {
    Float::powi(base, exponent.try_into().unwrap_or(i32::MAX))
}
