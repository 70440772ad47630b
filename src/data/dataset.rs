//! The one store of pairs and trajectories.

use std::any::Any;
use std::borrow::Cow;
use std::ops::Range;

use super::breaks::unbroken;
use super::gaps::{Gap, Places};
use super::lines::LineNumbers;
use super::{DataError, Origin};
use crate::{Real, TrainError};

/// Samples of a map, as pairs or as trajectories, whose N and K are known at run time.
///
/// A state is 2N numbers, q and then p. Each step of a trajectory counts as a pair. There is always at least one
/// pair, and every number is finite. [`Pairs`](crate::Pairs) and [`Trajectories`](crate::Trajectories) are typed
/// views of it.
///
/// ```
/// let states = vec![1.0, 0.0, 0.0, -1.0, -1.0, 0.0];
/// let data = symplecto::Dataset::from_trajectories(1, states, &[3], Vec::new())?;
/// assert_eq!((data.len(), data.input(1), data.target(1)), (2, &[0.0, -1.0][..], &[-1.0, 0.0][..]));
/// # Ok::<(), symplecto::DataError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset<T = f64> {
    pub(super) planes: usize,
    pub(super) parameter_count: usize,
    /// The pairs' inputs, or the states of one trajectory after another.
    pub(super) states: Vec<T>,
    /// Empty for trajectories.
    pub(super) targets: Vec<T>,
    /// One set for each pair.
    pub(super) parameters: Vec<T>,
    /// One past each trajectory's last pair; empty for pairs.
    pub(super) ends: Vec<usize>,
    /// The line of each pair's target; empty unless a reader made the data.
    pub(super) lines: LineNumbers,
    pub(super) gaps: Vec<Gap<T>>,
    pub(super) places: Places,
    pub(super) origin: Origin,
}

impl<T: Real> Dataset<T> {
    /// Takes pairs without a copy: 2N numbers for each input and target, and K for each pair's parameters.
    pub fn from_pairs(
        planes: usize,
        inputs: Vec<T>,
        targets: Vec<T>,
        parameters: Vec<T>,
    ) -> Result<Self, DataError> {
        let (count, found) = (count_states(planes, &inputs)?, count_states(planes, &targets)?);
        if found != count {
            return Err(TrainError::Unequal { inputs: count, what: "targets", found }.into());
        }
        if count == 0 {
            return Err(TrainError::Empty.into());
        }
        let empty = Self::empty(planes, count_parameters(count, &parameters)?, Origin::default());
        Self { states: inputs, targets, parameters, ..empty }.finite()
    }

    /// Takes trajectories without a copy. They follow each other in `states`, and have `lengths` states each.
    /// `parameters` has K numbers for each step, and a trajectory has one step fewer than it has states.
    ///
    /// A trajectory ends where it turns to NaN, to zeros or to a frozen state, and [`Origin::lost`] counts it.
    /// Elsewhere a state with NaN parts it in two, though a fit to noisy data follows the motion across the gap. A
    /// momentum that is NaN in most states counts as [not measured](Origin::unmeasured).
    pub fn from_trajectories(
        planes: usize,
        states: Vec<T>,
        lengths: &[usize],
        parameters: Vec<T>,
    ) -> Result<Self, DataError> {
        let count = count_states(planes, &states)?;
        if lengths.iter().try_fold(0, |sum: usize, &length| sum.checked_add(length)) != Some(count) {
            return Err(DataError::Size(format!(
                "the trajectories' lengths do not add up to the {count} states"
            )));
        }
        let steps = lengths.iter().map(|length| length.saturating_sub(1)).sum();
        if steps == 0 {
            return Err(DataError::NoSteps);
        }
        let empty = Self::empty(planes, count_parameters(steps, &parameters)?, Origin::default());
        let mut data = Self { states, parameters, ..empty };
        data.find_unmeasured();
        let mut starts = Vec::new();
        let (mut spans, mut start, mut first, mut lost, mut stepless, mut missing) =
            (Vec::new(), 0, 0, 0, 0, 0);
        for (trajectory, &length) in lengths.iter().enumerate() {
            let (alive, count) = (data.before_loss(start..start + length), spans.len());
            starts.push(start);
            lost += usize::from(alive.len() < length);
            missing += alive.clone().filter(|&i| !all_finite(data.state(i))).count();
            for span in unbroken(alive, |i| all_finite(data.state(i)) && all_finite(data.state(i + 1))) {
                let mut steps = span.start - start..span.end - start - 1;
                if let Some(step) = steps.find(|step| !all_finite(data.parameters(first + step))) {
                    return Err(DataError::BrokenTrajectory { trajectory, step, what: "parameter" });
                }
                spans.push((span.clone(), first + span.start - start));
            }
            stepless += usize::from(spans.len() == count);
            (start, first) = (start + length, first + length.saturating_sub(1));
        }
        let owner = |row: usize| starts.partition_point(|&start| start <= row);
        data.note_gaps(&spans, |from, to| (owner(from) == owner(to)).then(|| to - from));
        data.places.0 = spans.iter().map(|(span, _)| span.start).chain([count]).collect();
        data.keep(spans.into_iter());
        data.origin.count(Origin::MISSING, missing);
        data.origin.note_losses(lost, stepless);
        if data.ends.is_empty() {
            return Err(DataError::NoSteps);
        }
        data.estimate_momenta(&[]);
        Ok(data)
    }

    /// Declares which positions, counted from 0, have period 2π. A fit that chooses its network reads this.
    pub fn with_angles(mut self, planes: &[usize]) -> Result<Self, DataError> {
        if let Some(plane) = planes.iter().find(|&&plane| plane >= self.planes) {
            let last = self.planes - 1;
            return Err(DataError::Selection(format!(
                "there is no position {plane}: they run from 0 to {last}"
            )));
        }
        self.origin.angles = (0..self.planes).filter(|plane| planes.contains(plane)).collect();
        self.estimate_momenta(planes);
        Ok(self)
    }

    /// Names the family's parameters. A fit that chooses its network takes one called `h` as the time step.
    pub fn with_parameter_names(mut self, names: &[impl AsRef<str>]) -> Result<Self, DataError> {
        let (given, count) = (names.len(), self.parameter_count);
        if given != count {
            return Err(DataError::Size(format!("{given} names were given for {count} parameters")));
        }
        self.origin.parameter_names = names.iter().map(|name| name.as_ref().into()).collect();
        match names.iter().position(|name| name.as_ref() == "h") {
            Some(index) => self.step_is_parameter(index),
            None => Ok(self),
        }
    }

    /// Declares the time that one step takes. It is the unit of time of momenta that were not measured.
    pub fn with_time_step(mut self, h: f64) -> Result<Self, DataError> {
        if !(h.is_finite() && h > 0.0) {
            return Err(DataError::Selection(format!("a time step of {h} is not positive and finite")));
        }
        self.origin.time_step = Some(h);
        self.estimate_momenta(&self.origin.angles.clone());
        Ok(self)
    }

    /// The number of positions, N.
    pub fn planes(&self) -> usize {
        self.planes
    }

    /// The number of the family's parameters, K.
    pub fn parameter_count(&self) -> usize {
        self.parameter_count
    }

    /// The number of pairs, or of steps in all trajectories together. It is never 0.
    #[expect(clippy::len_without_is_empty, reason = "data are never empty")]
    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or_else(|| self.states.len() / (2 * self.planes))
    }

    /// The state that pair `i` starts from.
    #[inline]
    pub fn input(&self, i: usize) -> &[T] {
        self.state(i + self.trajectory_of(i))
    }

    /// Its image.
    #[inline]
    pub fn target(&self, i: usize) -> &[T] {
        if self.ends.is_empty() {
            &self.targets[2 * self.planes * i..][..2 * self.planes]
        } else {
            self.state(i + self.trajectory_of(i) + 1)
        }
    }

    /// The family's parameters at pair `i`.
    #[inline]
    pub fn parameters(&self, i: usize) -> &[T] {
        &self.parameters[self.parameter_count * i..][..self.parameter_count]
    }

    /// The pairs of each trajectory. Data that came as pairs have none.
    pub fn trajectories(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        (0..self.ends.len()).map(|index| self.steps_of(index))
    }

    /// The components' names, and an account of how the data was read.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The line of the file, or the row of the array, that pair `i`'s target was read from. It counts from 1.
    pub fn row(&self, i: usize) -> Option<usize> {
        self.lines.get(i)
    }

    /// The same data in double precision, which for `f64` takes no copy.
    pub fn to_f64(&self) -> Cow<'_, Dataset<f64>> {
        (self as &dyn Any).downcast_ref().map_or_else(|| Cow::Owned(self.clone().cast()), Cow::Borrowed)
    }

    pub(super) fn cast<U: Real>(self) -> Dataset<U> {
        let Self { planes, parameter_count, states, targets, parameters, ends, lines, gaps, places, origin } =
            self;
        let cast = |numbers: Vec<T>| numbers.into_iter().map(|x| U::of(x.to_f64())).collect();
        let [states, targets, parameters] = [states, targets, parameters].map(cast);
        let gap = |gap: Gap<T>| Gap {
            after: gap.after,
            states: cast(gap.states),
            parameters: cast(gap.parameters),
        };
        let gaps = gaps.into_iter().map(gap).collect();
        Dataset { planes, parameter_count, states, targets, parameters, ends, lines, gaps, places, origin }
    }

    pub(super) fn empty(planes: usize, parameter_count: usize, origin: Origin) -> Self {
        let (states, targets, parameters, ends, lines, gaps, places) = Default::default();
        Self { planes, parameter_count, states, targets, parameters, ends, lines, gaps, places, origin }
    }

    /// The states of all trajectories, one trajectory after another.
    #[cfg(feature = "fit")]
    pub(crate) fn states_mut(&mut self) -> &mut [T] {
        &mut self.states
    }

    #[inline]
    pub(super) fn state(&self, index: usize) -> &[T] {
        &self.states[2 * self.planes * index..][..2 * self.planes]
    }

    /// Each earlier trajectory has one state more than it has steps, so this is also how far pair `i`'s input
    /// lies past state `i`.
    #[inline]
    pub(super) fn trajectory_of(&self, i: usize) -> usize {
        self.ends.partition_point(|&end| end <= i)
    }

    pub(super) fn steps_of(&self, trajectory: usize) -> Range<usize> {
        trajectory.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[trajectory]
    }

    /// Refuses the first pair that has a number which is not finite.
    pub(super) fn finite(self) -> Result<Self, DataError> {
        for sample in 0..self.len() {
            let parts = [
                ("input", self.input(sample)),
                ("target", self.target(sample)),
                ("parameter", self.parameters(sample)),
            ];
            if let Some(&(what, _)) = parts.iter().find(|(_, numbers)| !all_finite(numbers)) {
                return Err(TrainError::NotFinite { sample, what }.into());
            }
        }
        Ok(self)
    }
}

pub(super) fn all_finite<T: Real>(numbers: &[T]) -> bool {
    numbers.iter().all(|x| x.is_finite())
}

fn count_states<T>(planes: usize, numbers: &[T]) -> Result<usize, DataError> {
    let (size, count) = (planes.saturating_mul(2), numbers.len());
    if planes == 0 || !count.is_multiple_of(size) {
        return Err(DataError::Size(format!("{count} numbers are not whole states with N = {planes}")));
    }
    Ok(count / size)
}

fn count_parameters<T>(steps: usize, numbers: &[T]) -> Result<usize, DataError> {
    let count = numbers.len();
    if !count.is_multiple_of(steps) {
        return Err(DataError::Size(format!("{count} parameters are not as many for each of {steps} steps")));
    }
    Ok(count / steps)
}
