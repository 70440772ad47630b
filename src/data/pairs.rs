//! Samples of a map: inputs, their images, and the family's parameters at each.

use std::ops::RangeBounds;

use symplecto_runtime::{into_numbers, records};

use super::{DataError, Dataset, Origin};
use crate::{Real, State, TrainError};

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
pub struct Pairs<T, const N: usize, const K: usize = 0>(pub(super) Dataset<T>);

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
        parameters: Vec<[T; K]>,
    ) -> Result<Self, DataError> {
        let found = parameters.len();
        if found != inputs.len() && (K > 0 || found > 0) && targets.len() == inputs.len() {
            return Err(
                TrainError::Unequal { inputs: inputs.len(), what: "sets of parameters", found }.into()
            );
        }
        Dataset::from_pairs(N, into_numbers(inputs), into_numbers(targets), parameters.into_flattened())
            .map(Self)
    }

    /// The same data without N and K in its type.
    pub fn dataset(&self) -> &Dataset<T> {
        &self.0
    }

    /// The number of pairs, which is never 0.
    #[expect(clippy::len_without_is_empty, reason = "pairs are never empty")]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The states that the map is applied to.
    pub fn inputs(&self) -> &[State<T, N>] {
        records(&self.0.states, self.len())
    }

    /// Their images.
    pub fn targets(&self) -> &[State<T, N>] {
        records(&self.0.targets, self.len())
    }

    /// The family's parameters, one set for each pair, also for K = 0.
    pub fn parameters(&self) -> &[[T; K]] {
        records(&self.0.parameters, self.len())
    }

    /// The components' names, and an account of how the data was read.
    pub fn origin(&self) -> &Origin {
        self.0.origin()
    }

    /// A copy of the pairs in a range, such as `..800` to train on and `800..` to test on.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self, DataError> {
        self.0.slice(range).map(Self)
    }

    /// Changes the coordinates of every input and target, as from velocities to momenta.
    pub fn map(self, to_canonical: impl FnMut(State<T, N>) -> State<T, N>) -> Result<Self, DataError> {
        self.0.map(in_place(to_canonical)).map(Self)
    }
}

/// A function of states, as one that changes their numbers.
pub(super) fn in_place<T: Real, const N: usize>(
    mut function: impl FnMut(State<T, N>) -> State<T, N>,
) -> impl FnMut(&mut [T]) {
    move |z| {
        let image = function(State::from_fn(|i| z[i]));
        z.copy_from_slice(image.as_slice());
    }
}
