//! Borrowed training data.

use core::ops::Range;

use super::TrainError;
use crate::{Real, State};

/// Borrowed samples of a map: inputs, their images, and for a family the `K` parameters of each.
#[derive(Clone, Copy, Debug)]
pub struct Samples<'a, T, const N: usize, const K: usize = 0> {
    pub(super) inputs: &'a [State<T, N>],
    pub(super) targets: &'a [State<T, N>],
    pub(super) parameters: &'a [[T; K]],
    pub(super) weights: Option<&'a [State<T, N>]>,
    pub(super) circular: u128,
    pub(super) order: Option<&'a [u32]>,
}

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
        Ok(Self::checked(inputs, targets, parameters))
    }

    /// For data that has passed those checks.
    #[doc(hidden)]
    pub fn checked(inputs: &'a [State<T, N>], targets: &'a [State<T, N>], parameters: &'a [[T; K]]) -> Self {
        Self { inputs, targets, parameters, weights: None, circular: 0, order: None }
    }

    /// Multiplies each squared residual by its own weight.
    #[doc(hidden)]
    pub fn weighted(self, weights: &'a [State<T, N>]) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Measures the residuals of these positions around the circle.
    #[doc(hidden)]
    pub fn circular(self, angles: u128) -> Self {
        Self { circular: angles, ..self }
    }

    /// Only the samples at these indices, or for `None` all of them.
    #[doc(hidden)]
    pub fn picked(self, order: Option<&'a [u32]>) -> Self {
        Self { order, ..self }
    }

    /// A chunk of them.
    #[doc(hidden)]
    pub fn range(self, range: Range<usize>) -> Self {
        match self.order {
            Some(order) => self.picked(Some(&order[range])),
            None => Self {
                inputs: &self.inputs[range.clone()],
                targets: &self.targets[range.clone()],
                parameters: &self.parameters[range.clone()],
                weights: self.weights.map(|weights| &weights[range]),
                ..self
            },
        }
    }

    /// The number of samples.
    pub fn count(&self) -> usize {
        self.order.map_or(self.inputs.len(), <[u32]>::len)
    }

    #[inline(always)]
    pub(super) fn index(&self, sample: usize) -> usize {
        if let Some(order) = self.order { order[sample] as usize } else { sample }
    }
}
