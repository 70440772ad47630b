//! Samples of a map: inputs, their images, and the family's parameters at each.

use std::ops::{Bound, RangeBounds};

use crate::data::{DataError, Origin};
use crate::{Real, Samples, State};

/// Samples of a map: states, their images, and for a family the K parameters of each.
///
/// There is always at least one pair, and every number is finite.
///
/// ```
/// use symplecto::{Pairs, State};
///
/// let inputs = [State::new([1.0], [0.0]), State::new([0.0], [1.0])];
/// let targets = inputs.map(|z| State::new(z.p, -z.q));
/// assert_eq!(Pairs::new(&inputs, &targets)?.len(), 2);
/// # Ok::<(), symplecto::DataError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Pairs<T, const N: usize, const K: usize = 0> {
    inputs: Vec<State<T, N>>,
    targets: Vec<State<T, N>>,
    parameters: Vec<[T; K]>,
    origin: Origin,
}

impl<T: Real, const N: usize> Pairs<T, N> {
    /// Pairs each input with the target at the same index.
    pub fn new(inputs: &[State<T, N>], targets: &[State<T, N>]) -> Result<Self, DataError> {
        Self::from_vecs(inputs.to_vec(), targets.to_vec(), Vec::new())
    }

    /// Collects (input, target) from an iterator.
    pub fn collect(pairs: impl IntoIterator<Item = (State<T, N>, State<T, N>)>) -> Result<Self, DataError> {
        let (inputs, targets) = pairs.into_iter().unzip();
        Self::from_vecs(inputs, targets, Vec::new())
    }
}

impl<T: Real, const N: usize, const K: usize> Pairs<T, N, K> {
    /// Samples of a family: pair `i` belongs to the member at `parameters[i]`.
    pub fn with_parameters(
        inputs: &[State<T, N>],
        targets: &[State<T, N>],
        parameters: &[[T; K]],
    ) -> Result<Self, DataError> {
        Self::from_vecs(inputs.to_vec(), targets.to_vec(), parameters.to_vec())
    }

    /// Takes the data without a copy. For K = 0, `parameters` may be empty.
    pub fn from_vecs(
        inputs: Vec<State<T, N>>,
        targets: Vec<State<T, N>>,
        mut parameters: Vec<[T; K]>,
    ) -> Result<Self, DataError> {
        if K == 0 && parameters.is_empty() {
            parameters.resize(inputs.len(), [T::zero(); K]);
        }
        Samples::with_parameters(&inputs, &targets, &parameters)?;
        Ok(Self { inputs, targets, parameters, origin: Origin::default() })
    }

    /// The number of pairs, which is never 0.
    #[expect(clippy::len_without_is_empty, reason = "pairs are never empty")]
    pub fn len(&self) -> usize {
        self.inputs.len()
    }

    /// The states that the map is applied to.
    pub fn inputs(&self) -> &[State<T, N>] {
        &self.inputs
    }

    /// Their images.
    pub fn targets(&self) -> &[State<T, N>] {
        &self.targets
    }

    /// The family's parameters, one set for each pair, also for K = 0.
    pub fn parameters(&self) -> &[[T; K]] {
        &self.parameters
    }

    /// The components' names, and an account of how the data was read.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// A copy of the pairs in a range, such as `..800` to train on and `800..` to test on.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self, DataError> {
        let range: (Bound<usize>, Bound<usize>) = (range.start_bound().cloned(), range.end_bound().cloned());
        let Some(inputs) = self.inputs.get(range).filter(|inputs| !inputs.is_empty()) else {
            let message = format!("the range is empty or runs past the end: there are {} pairs", self.len());
            return Err(DataError::Selection(message));
        };
        let mut origin = self.origin.clone();
        origin.notes.push(format!("Of {} pairs, {} were taken.", self.len(), inputs.len()));
        let (targets, parameters) = (self.targets[range].to_vec(), self.parameters[range].to_vec());
        Ok(Self { inputs: inputs.to_vec(), targets, parameters, origin })
    }

    /// Changes the coordinates of every input and target, as from velocities to momenta.
    pub fn map(
        mut self,
        mut to_canonical: impl FnMut(State<T, N>) -> State<T, N>,
    ) -> Result<Self, DataError> {
        self.inputs.iter_mut().chain(&mut self.targets).for_each(|z| *z = to_canonical(*z));
        self.origin.change_coordinates();
        Ok(Self::from_vecs(self.inputs, self.targets, self.parameters)?.with_origin(self.origin))
    }

    pub(crate) fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }
}
