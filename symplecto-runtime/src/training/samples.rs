//! Borrowed training data.

use core::ops::Range;

use super::TrainError;
use crate::flat::flatten;
use crate::{Real, State};

/// Borrowed samples of a map: inputs, their images, and for a family the `K` parameters of each.
#[derive(Clone, Copy, Debug)]
pub struct Samples<'a, T, const N: usize, const K: usize = 0>(pub(super) Batch<'a, T>);

impl<'a, T: Real, const N: usize> Samples<'a, T, N> {
    /// Pairs each input with the target at the same index. It refuses empty, unequal or non-finite data.
    pub fn new(inputs: &'a [State<T, N>], targets: &'a [State<T, N>]) -> Result<Self, TrainError> {
        Self::with_parameters(inputs, targets, &[[]; usize::MAX][..inputs.len()])
    }
}

impl<'a, T: Real, const N: usize, const K: usize> Samples<'a, T, N, K> {
    /// Samples of a family: pair `i` belongs to the member at `parameters[i]`.
    pub fn with_parameters(
        inputs: &'a [State<T, N>],
        targets: &'a [State<T, N>],
        parameters: &'a [[T; K]],
    ) -> Result<Self, TrainError> {
        for (what, found) in [("targets", targets.len()), ("sets of parameters", parameters.len())] {
            if found != inputs.len() {
                return Err(TrainError::Unequal { inputs: inputs.len(), what, found });
            }
        }
        if inputs.is_empty() {
            return Err(TrainError::Empty);
        }
        for sample in 0..inputs.len() {
            let parts = [
                ("input", inputs[sample].is_finite()),
                ("target", targets[sample].is_finite()),
                ("parameter", parameters[sample].iter().all(|x| x.is_finite())),
            ];
            if let Some(&(what, _)) = parts.iter().find(|(_, finite)| !finite) {
                return Err(TrainError::NotFinite { sample, what });
            }
        }
        Ok(Self(Batch::new(N, flatten(inputs), flatten(targets), parameters.as_flattened())))
    }

    /// The number of samples.
    pub fn count(&self) -> usize {
        self.0.count()
    }
}

/// [`Samples`] as flat numbers, for any number of planes and parameters.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a, T> {
    pub(super) inputs: &'a [T],
    pub(super) targets: &'a [T],
    pub(super) parameters: &'a [T],
    pub(super) circular: u128,
    pub(super) order: Option<&'a [u32]>,
    /// Which of them, or of `order`, are meant.
    pub(super) first: usize,
    count: usize,
}

impl<'a, T> Batch<'a, T> {
    /// For finite data on `planes` planes, with as many targets and sets of parameters as inputs.
    pub fn new(planes: usize, inputs: &'a [T], targets: &'a [T], parameters: &'a [T]) -> Self {
        let count = inputs.len() / (2 * planes);
        Self { inputs, targets, parameters, circular: 0, order: None, first: 0, count }
    }

    /// Measures the residuals of these positions around the circle.
    pub fn circular(self, angles: u128) -> Self {
        Self { circular: angles, ..self }
    }

    /// Only the samples at these indices, or for `None` all of them.
    pub fn picked(self, order: Option<&'a [u32]>) -> Self {
        match order {
            Some(indices) => Self { order, first: 0, count: indices.len(), ..self },
            None => self,
        }
    }

    /// A chunk of them.
    pub fn range(self, range: Range<usize>) -> Self {
        Self { first: self.first + range.start, count: range.len(), ..self }
    }

    /// The number of samples.
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub(super) fn index(&self, sample: usize) -> usize {
        if let Some(order) = self.order { order[self.first + sample] as usize } else { self.first + sample }
    }
}
