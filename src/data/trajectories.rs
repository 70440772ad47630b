//! Orbits of a map, as data.

use std::borrow::Borrow;

use super::{DataError, Origin};
use crate::{Pairs, Real, State, TrainError};

/// Orbits of a map, of any lengths, and for a family the K parameters of each step.
///
/// There is always at least one trajectory, each has at least one step, and every number is finite. NaN up to
/// the end of a trajectory marks a lost particle: the trajectory ends there, and [`Origin::lost`] counts it.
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
pub struct Trajectories<T, const N: usize, const K: usize = 0> {
    states: Vec<State<T, N>>,
    parameters: Vec<[T; K]>,
    /// One past each trajectory's last state.
    ends: Vec<usize>,
    origin: Origin,
}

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
        let mut data = Self::empty(Origin::default());
        let mut single = 0;
        for (trajectory, (states, parameters)) in orbits.into_iter().enumerate() {
            let broken = |step, what| DataError::BrokenTrajectory { trajectory, step, what };
            let start = data.states.len();
            data.states.extend(states.into_iter().map(|z| *z.borrow()));
            let states = &data.states[start..];
            let alive = states.iter().take_while(|z| z.is_finite()).count();
            if !states[alive..].iter().all(|z| z.iter().any(|x| x.to_f64().is_nan())) {
                return Err(broken(alive, "state"));
            }
            data.origin.lost += usize::from(alive < states.len());
            single += usize::from(alive < 2);

            let (first, steps) = (data.parameters.len(), alive.saturating_sub(1));
            data.parameters.extend(parameters.into_iter().take(steps).map(|mu| *mu.borrow()));
            let parameters = &data.parameters[first..];
            if parameters.len() < steps {
                let found = parameters.len();
                return Err(TrainError::Unequal { inputs: steps, what: "sets of parameters", found }.into());
            }
            if let Some(step) = parameters.iter().position(|mu| !mu.iter().all(|x| x.is_finite())) {
                return Err(broken(step, "parameter"));
            }
            data.states.truncate(start + alive);
            data.close();
        }
        data.origin.note_losses(single);
        data.or(DataError::NoSteps)
    }

    /// Declares that parameter `index` is the time step, so that [`stride`](Self::stride) adds it up.
    ///
    /// A reader that takes the step from a time column declares this itself.
    pub fn step_is_parameter(mut self, index: usize) -> Result<Self, DataError> {
        if index >= K {
            return Err(DataError::Selection(format!("there is no parameter {index}: the data has {K}")));
        }
        self.origin.step_parameter = Some(index);
        Ok(self)
    }

    /// The number of trajectories, which is never 0.
    #[expect(clippy::len_without_is_empty, reason = "trajectories are never empty")]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The number of steps in all trajectories together.
    pub fn steps(&self) -> usize {
        self.parameters.len()
    }

    /// The states of all trajectories, one trajectory after another.
    pub fn states(&self) -> &[State<T, N>] {
        &self.states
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
        &self.origin
    }

    /// Every step as a pair, in order.
    pub fn pairs(&self) -> Pairs<T, N, K> {
        self.clone().into_pairs()
    }

    /// Every step as a pair, in order. The states' memory becomes the inputs'.
    pub fn into_pairs(self) -> Pairs<T, N, K> {
        let targets = Vec::with_capacity(self.steps());
        self.into_pairs_with(targets)
    }

    /// `targets` is empty, and has the room.
    pub(super) fn into_pairs_with(mut self, mut targets: Vec<State<T, N>>) -> Pairs<T, N, K> {
        self.iter().for_each(|orbit| targets.extend_from_slice(&orbit.states[1..]));
        let (mut ends, mut count) = (self.ends.iter().peekable(), 0);
        self.states.retain(|_| {
            count += 1;
            ends.next_if_eq(&&count).is_none()
        });
        let pairs = Pairs::from_vecs(self.states, targets, self.parameters);
        pairs.expect("trajectories are finite and not empty").with_origin(self.origin)
    }

    /// Orbits of the map that takes `k` steps at once.
    ///
    /// No state is thrown away: each trajectory becomes `k`, which start at its first `k` states. A time step
    /// among the parameters is added up, and the other parameters must not change within a stride.
    pub fn stride(&self, k: usize) -> Result<Self, DataError> {
        if k == 0 {
            return Err(DataError::Selection("a stride is at least 1".into()));
        }
        let mut data = Self::empty(self.origin.clone());
        data.states.reserve_exact(self.states.len());
        for (index, Trajectory { states, parameters }) in self.iter().enumerate() {
            for first in 0..k.min(states.len()) {
                data.states.extend(states[first..].iter().step_by(k));
                for (chunk, steps) in parameters[first..].chunks_exact(k).enumerate() {
                    let joined = join(steps, self.origin.step_parameter);
                    data.parameters.push(joined.ok_or_else(|| changing_parameter(index, first + chunk * k))?);
                }
                data.close();
            }
        }
        data.origin.note_stride(k);
        data.or(self.too_short(&format!("a stride of {k} leaves no step")))
    }

    /// The first `steps` steps of each trajectory, and the rest, which start where those end.
    pub fn split_at(&self, steps: usize) -> Result<(Self, Self), DataError> {
        let part = |words: &str, range: fn(usize, usize) -> (usize, usize)| {
            let mut data = Self::empty(self.origin.clone());
            for Trajectory { states, parameters } in self.iter() {
                let (first, last) = range(steps.min(parameters.len()), parameters.len());
                data.states.extend_from_slice(&states[first..=last]);
                data.parameters.extend_from_slice(&parameters[first..last]);
                data.close();
            }
            data.origin.notes.push(format!("Of each trajectory, {words} {steps} steps were taken."));
            data.or(self.too_short(&format!("a split after {steps} steps leaves one side empty")))
        };
        Ok((part("the first", |cut, _| (0, cut))?, part("all but the first", |cut, end| (cut, end))?))
    }

    /// Changes the coordinates of every state, as from velocities to momenta.
    pub fn map(
        mut self,
        mut to_canonical: impl FnMut(State<T, N>) -> State<T, N>,
    ) -> Result<Self, DataError> {
        self.states.iter_mut().for_each(|z| *z = to_canonical(*z));
        for (trajectory, Trajectory { states, .. }) in self.iter().enumerate() {
            if let Some(step) = states.iter().position(|z| !z.is_finite()) {
                return Err(DataError::BrokenTrajectory { trajectory, step, what: "mapped state" });
            }
        }
        self.origin.change_coordinates();
        Ok(self)
    }

    /// Takes trajectories that a reader has checked.
    #[cfg(feature = "files")]
    pub(super) fn from_parts(
        states: Vec<State<T, N>>,
        parameters: Vec<[T; K]>,
        ends: Vec<usize>,
        origin: Origin,
    ) -> Self {
        Self { states, parameters, ends, origin }
    }

    fn empty(origin: Origin) -> Self {
        Self { states: Vec::new(), parameters: Vec::new(), ends: Vec::new(), origin }
    }

    /// Ends the trajectory that the last states belong to. One without a step is left out.
    fn close(&mut self) {
        let start = self.ends.last().copied().unwrap_or(0);
        if self.states.len() < start + 2 {
            self.states.truncate(start)
        } else {
            self.ends.push(self.states.len())
        }
    }

    fn or(self, if_empty: DataError) -> Result<Self, DataError> {
        if self.ends.is_empty() { Err(if_empty) } else { Ok(self) }
    }

    fn at(&self, index: usize) -> Trajectory<'_, T, N, K> {
        let (start, end) = (index.checked_sub(1).map_or(0, |before| self.ends[before]), self.ends[index]);
        // Each earlier trajectory has one step fewer than it has states.
        Trajectory {
            states: &self.states[start..end],
            parameters: &self.parameters[start - index..end - index - 1],
        }
    }

    fn too_short(&self, cause: &str) -> DataError {
        let longest = self.iter().map(|orbit| orbit.parameters.len()).max().unwrap_or(0);
        DataError::Selection(format!("{cause}: the longest trajectory has {longest} steps"))
    }
}

/// The parameters of several steps taken as one, unless one of them other than the time step changes.
fn join<T: Real, const K: usize>(steps: &[[T; K]], time_step: Option<usize>) -> Option<[T; K]> {
    let mut joined = steps[0];
    for (i, total) in joined.iter_mut().enumerate() {
        if time_step == Some(i) {
            *total = steps.iter().fold(T::zero(), |sum, mu| sum + mu[i]);
        } else if steps.iter().any(|mu| mu[i] != *total) {
            return None;
        }
    }
    Some(joined)
}

fn changing_parameter(trajectory: usize, step: usize) -> DataError {
    DataError::Selection(format!(
        "a parameter changes within the stride from step {step} of trajectory {trajectory}, so no one member of \
         the family takes it; if that parameter is the time step, declare it with `step_is_parameter`"
    ))
}
