//! Data made from other data: parts, strides and new coordinates.

use std::ops::{Range, RangeBounds};

use super::dataset::all_finite;
use super::gaps::Gap;
use super::{DataError, Dataset};
use crate::Real;

impl<T: Real> Dataset<T> {
    /// Every step as a pair. Only trajectories are copied.
    pub(crate) fn as_pairs(&self) -> std::borrow::Cow<'_, Self> {
        use std::borrow::Cow;
        if self.ends.is_empty() { Cow::Borrowed(self) } else { Cow::Owned(self.clone().into_pairs()) }
    }

    /// The inputs, targets and parameters of pairs.
    pub(crate) fn numbers(&self) -> [&[T]; 3] {
        [&self.states, &self.targets, &self.parameters]
    }

    /// Every step as a pair, in order. The states' memory becomes the inputs'.
    pub fn into_pairs(mut self) -> Self {
        if !self.ends.is_empty() {
            let (size, len) = (2 * self.planes, self.len());
            self.targets.reserve_exact(len * size);
            for index in 0..self.ends.len() {
                let steps = self.steps_of(index);
                let inputs = (steps.start + index) * size..(steps.end + index) * size;
                self.targets.extend_from_slice(&self.states[inputs.start + size..inputs.end + size]);
                self.states.copy_within(inputs, steps.start * size);
            }
            self.states.truncate(len * size);
            (self.ends, self.gaps, self.places) = Default::default();
        }
        self
    }

    /// A copy of the pairs in a range, such as `..800` to train on and `800..` to test on.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self, DataError> {
        let all = &[(); usize::MAX][..self.len()];
        let (start, end) = (range.start_bound().cloned(), range.end_bound().cloned());
        let (Some(taken @ [_, ..]), Some(rest)) =
            (all.get((start, end)), all.get((start, std::ops::Bound::Unbounded)))
        else {
            let message = format!("the range is empty or runs past the end: there are {} pairs", self.len());
            return Err(DataError::Selection(message));
        };
        let pairs = (all.len() - rest.len()..).take(taken.len());
        let mut data = self.emptied();
        for i in pairs.clone() {
            data.states.extend_from_slice(self.input(i));
            data.targets.extend_from_slice(self.target(i));
            data.parameters.extend_from_slice(self.parameters(i));
        }
        data.lines = self.lines.select(pairs);
        data.origin.notes.push(format!("Of {} pairs, {} were taken.", self.len(), taken.len()));
        Ok(data)
    }

    /// Declares that parameter `index` is the time step, so that [`stride`](Self::stride) adds it up.
    ///
    /// A reader that takes the step from a time column declares this itself.
    pub fn step_is_parameter(mut self, index: usize) -> Result<Self, DataError> {
        let count = self.parameter_count;
        if index >= count {
            return Err(DataError::Selection(format!("there is no parameter {index}: the data has {count}")));
        }
        self.origin.step_parameter = Some(index);
        self.estimate_momenta(&self.origin.angles.clone());
        Ok(self)
    }

    /// Orbits of the map that takes `k` steps at once.
    ///
    /// No state is thrown away: each trajectory becomes `k`, which start at its first `k` states. A time step
    /// among the parameters is added up, and the other parameters must not change within a stride.
    pub fn stride(&self, k: usize) -> Result<Self, DataError> {
        if k == 0 {
            return Err(DataError::Selection("a stride is at least 1".into()));
        }
        let mut data = self.emptied();
        data.states.reserve_exact(self.states.len());
        for steps in self.trajectories() {
            for first in steps.clone().take(k) {
                data.append(self, first..steps.end, k)?;
            }
        }
        data.origin.note_stride(k);
        self.unless_empty(data, &format!("a stride of {k} leaves no step"))
    }

    /// The first `steps` steps of each trajectory, and the rest, which start where those end. Trajectories that a gap
    /// parts count as one, and its steps count too.
    pub fn split_at(&self, steps: usize) -> Result<(Self, Self), DataError> {
        let (mut first, mut rest) = (self.emptied(), self.emptied());
        let mut passed = 0;
        for (index, all) in self.trajectories().enumerate() {
            let before = index.checked_sub(1).and_then(|before| self.gap_after(before));
            let went_on = passed > steps;
            passed = before.map_or(0, |gap| passed + gap.states.len() / (2 * self.planes) + 1);
            let cut = all.start + steps.saturating_sub(passed).min(all.len());
            if let Some(gap) = before.filter(|_| went_on || cut > all.start) {
                let part = if went_on { &mut rest } else { &mut first };
                part.gaps.push(Gap { after: part.ends.len() - 1, ..gap.clone() });
            }
            first.append(self, all.start..cut, 1)?;
            rest.append(self, cut..all.end, 1)?;
            passed += all.len();
        }
        let finish = |mut part: Self, words: &str| {
            // Estimates from across the split would let one side see the other.
            if !part.ends.is_empty() {
                part.estimate_momenta(&self.origin.angles);
            }
            part.origin.notes.push(format!("Of each trajectory, {words} {steps} steps were taken."));
            self.unless_empty(part, &format!("a split after {steps} steps leaves one side empty"))
        };
        Ok((finish(first, "the first")?, finish(rest, "all but the first")?))
    }

    /// Changes the coordinates of every state in place, as from velocities to momenta.
    pub fn map(mut self, mut to_canonical: impl FnMut(&mut [T])) -> Result<Self, DataError> {
        if !self.origin.unmeasured.is_empty() {
            let message = "the momenta were not measured, so the states cannot be mapped; convert the positions before they are read";
            return Err(DataError::Selection(message.into()));
        }
        let size = 2 * self.planes;
        self.states.chunks_mut(size).chain(self.targets.chunks_mut(size)).for_each(&mut to_canonical);
        for z in self.gaps.iter_mut().flat_map(|gap| gap.states.chunks_mut(size)) {
            if all_finite(z) { to_canonical(z) } else { z.fill(T::of(f64::NAN)) }
        }
        self.origin.change_coordinates();
        for (trajectory, steps) in self.trajectories().enumerate() {
            if let Some(step) =
                (steps.start..=steps.end).position(|i| !all_finite(self.state(i + trajectory)))
            {
                return Err(DataError::BrokenTrajectory { trajectory, step, what: "mapped state" });
            }
        }
        if self.ends.is_empty() { self.finite() } else { Ok(self) }
    }

    fn emptied(&self) -> Self {
        Self::empty(self.planes, self.parameter_count, self.origin.clone())
    }

    /// Adds the trajectory that takes these steps of `source`, `k` at a time, unless it has no step.
    fn append(&mut self, source: &Self, steps: Range<usize>, k: usize) -> Result<(), DataError> {
        let (count, trajectory) = (steps.len() / k, source.trajectory_of(steps.start));
        if count == 0 {
            return Ok(());
        }
        self.states.extend_from_slice(source.input(steps.start));
        for first in steps.step_by(k).take(count) {
            self.states.extend_from_slice(source.state(first + trajectory + k));
            for (j, &start) in source.parameters(first).iter().enumerate() {
                let mut values = (first..first + k).map(|i| source.parameters(i)[j]);
                if source.origin.step_parameter == Some(j) {
                    self.parameters.push(values.fold(T::zero(), |sum, h| sum + h));
                } else if values.all(|value| value == start) {
                    self.parameters.push(start);
                } else {
                    return Err(changing_parameter(trajectory, first - source.steps_of(trajectory).start));
                }
            }
            if let Some(line) = source.row(first + k - 1) {
                self.lines.push(line);
            }
        }
        self.ends.push(self.ends.last().unwrap_or(&0) + count);
        Ok(())
    }

    fn unless_empty(&self, part: Self, cause: &str) -> Result<Self, DataError> {
        if !part.ends.is_empty() {
            return Ok(part);
        }
        Err(DataError::Selection(match self.trajectories().map(|steps| steps.len()).max() {
            Some(longest) => format!("{cause}: the longest trajectory has {longest} steps"),
            None => format!("{cause}: the data are pairs, not trajectories"),
        }))
    }
}

fn changing_parameter(trajectory: usize, step: usize) -> DataError {
    DataError::Selection(format!(
        "a parameter changes within the stride from step {step} of trajectory {trajectory}, so no one member of \
         the family takes it; if that parameter is the time step, declare it with `step_is_parameter`"
    ))
}
