//! Orbits of a map, as data.

use std::borrow::Borrow;

use symplecto_runtime::records;

use super::pairs::in_place;
use super::{DataError, Dataset, Origin, Pairs};
use crate::{Real, State, TrainError};

/// Orbits of a map, of any lengths, and for a family the K parameters of each step.
///
/// There is always at least one trajectory, each has at least one step, and every number is finite. Lost
/// particles and missing values are treated as [`Dataset::from_trajectories`] says.
///
/// ```
/// use symplecto::{State, Trajectories};
///
/// let circle = |r: f64| (0..=100).map(move |t| State::new([r * f64::from(t).cos()], [-r * f64::from(t).sin()]));
/// let data = Trajectories::new([circle(1.0), circle(2.0)])?;
/// let (train, test) = data.split_at(80)?;
/// assert_eq!((train.steps(), test.pairs().len()), (160, 40));
/// # Ok::<(), symplecto::DataError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Trajectories<T, const N: usize, const K: usize = 0>(pub(super) Dataset<T>);

/// One orbit among [`Trajectories`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trajectory<'a, T, const N: usize, const K: usize = 0> {
    /// At least two states, each the image of the one before.
    pub states: &'a [State<T, N>],
    /// `parameters[i]` belongs to the step from `states[i]` to `states[i + 1]`.
    pub parameters: &'a [[T; K]],
}

impl<T: Real, const N: usize> Trajectories<T, N> {
    /// Takes any collection of orbits, each a slice, vector or iterator of states.
    pub fn new<S>(orbits: impl IntoIterator<Item = S>) -> Result<Self, DataError>
    where
        S: IntoIterator<Item: Borrow<State<T, N>>>,
    {
        Self::with_parameters(orbits.into_iter().map(|states| (states, std::iter::repeat([]))))
    }
}

impl<T: Real, const N: usize, const K: usize> Trajectories<T, N, K> {
    /// Orbits of a family: each is its states, and the parameters of each step.
    ///
    /// Parameters past the last step are not read, so `std::iter::repeat([mu])` serves for a whole orbit.
    pub fn with_parameters<S, P>(orbits: impl IntoIterator<Item = (S, P)>) -> Result<Self, DataError>
    where
        S: IntoIterator<Item: Borrow<State<T, N>>>,
        P: IntoIterator<Item: Borrow<[T; K]>>,
    {
        let (mut all_states, mut all_parameters, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
        for (states, parameters) in orbits {
            let (mut length, mut needed) = (0_usize, 0);
            for z in states {
                all_states.extend_from_slice(z.borrow().as_slice());
                needed = if z.borrow().q.iter().all(|q| q.is_finite()) { length } else { needed };
                length += 1;
            }
            let start = all_parameters.len();
            all_parameters.extend(parameters.into_iter().take(needed).map(|mu| *mu.borrow()));
            let found = all_parameters.len() - start;
            if found < needed {
                return Err(TrainError::Unequal { inputs: needed, what: "sets of parameters", found }.into());
            }
            // The steps after a loss are dropped, so they need no parameters.
            all_parameters.resize(start + length.saturating_sub(1), [T::zero(); K]);
            lengths.push(length);
        }
        Dataset::from_trajectories(N, all_states, &lengths, all_parameters.into_flattened()).map(Self)
    }

    /// The same data without N and K in its type.
    pub fn dataset(&self) -> &Dataset<T> {
        &self.0
    }

    /// Declares that parameter `index` is the time step, so that [`stride`](Self::stride) adds it up.
    ///
    /// A reader that takes the step from a time column declares this itself.
    pub fn step_is_parameter(self, index: usize) -> Result<Self, DataError> {
        self.0.step_is_parameter(index).map(Self)
    }

    /// The number of trajectories, which is never 0.
    #[expect(clippy::len_without_is_empty, reason = "trajectories are never empty")]
    pub fn len(&self) -> usize {
        self.0.ends.len()
    }

    /// The number of steps in all trajectories together.
    pub fn steps(&self) -> usize {
        self.0.len()
    }

    /// The states of all trajectories, one trajectory after another.
    pub fn states(&self) -> &[State<T, N>] {
        records(&self.0.states, self.steps() + self.len())
    }

    /// Trajectory `index`, if there are that many.
    pub fn get(&self, index: usize) -> Option<Trajectory<'_, T, N, K>> {
        (index < self.len()).then(|| self.at(index))
    }

    /// Each trajectory in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Trajectory<'_, T, N, K>> + Clone {
        (0..self.len()).map(|index| self.at(index))
    }

    /// The components' names, and an account of how the data was read.
    pub fn origin(&self) -> &Origin {
        self.0.origin()
    }

    /// Every step as a pair, in order.
    pub fn pairs(&self) -> Pairs<T, N, K> {
        self.clone().into_pairs()
    }

    /// Every step as a pair, in order. The states' memory becomes the inputs'.
    pub fn into_pairs(self) -> Pairs<T, N, K> {
        Pairs(self.0.into_pairs())
    }

    /// Orbits of the map that takes `k` steps at once: see [`Dataset::stride`].
    pub fn stride(&self, k: usize) -> Result<Self, DataError> {
        self.0.stride(k).map(Self)
    }

    /// The first `steps` steps of each trajectory, and the rest, which start where those end.
    pub fn split_at(&self, steps: usize) -> Result<(Self, Self), DataError> {
        self.0.split_at(steps).map(|(first, rest)| (Self(first), Self(rest)))
    }

    /// Changes the coordinates of every state, as from velocities to momenta.
    pub fn map(self, to_canonical: impl FnMut(State<T, N>) -> State<T, N>) -> Result<Self, DataError> {
        self.0.map(in_place(to_canonical)).map(Self)
    }

    fn at(&self, index: usize) -> Trajectory<'_, T, N, K> {
        let steps = self.0.steps_of(index);
        Trajectory {
            states: &self.states()[steps.start + index..=steps.end + index],
            parameters: &records(&self.0.parameters, self.steps())[steps],
        }
    }
}
