//! Where trajectories end or break off, in files and in memory alike.

use std::ops::Range;

use super::Dataset;
use super::dataset::all_finite;
use crate::Real;

impl<T: Real> Dataset<T> {
    /// The states before the particle was lost: from then on they are missing, zeros, or frozen.
    pub(super) fn before_loss(&self, states: Range<usize>) -> Range<usize> {
        let mut present = states.clone().rev().filter(|&i| all_finite(self.state(i)));
        let Some(last) = present.next() else { return states.start..states.start };
        let end = match present.find(|&i| self.state(i) != self.state(last)) {
            // A particle freezes where it is lost, within a step, so its first frozen state is no image either.
            Some(moving) if self.state(last - 1) == self.state(last) => moving,
            Some(moving) if self.state(last).iter().all(|x| x.is_zero()) => moving,
            _ => last,
        };
        states.start..end + 1
    }

    /// Makes a trajectory of each range of states, whose parameters start at the set given with it, and drops
    /// the rest. The ranges ascend.
    pub(super) fn keep(&mut self, trajectories: impl Iterator<Item = (Range<usize>, usize)>) {
        let (size, k, mut kept) = (2 * self.planes, self.parameter_count, 0);
        for (states, first) in trajectories {
            self.states.copy_within(states.start * size..states.end * size, (kept + self.ends.len()) * size);
            self.parameters.copy_within(first * k..(first + states.len() - 1) * k, kept * k);
            kept += states.len() - 1;
            self.ends.push(kept);
        }
        self.states.truncate((kept + self.ends.len()) * size);
        self.parameters.truncate(kept * k);
    }
}

/// The longest ranges of states in which each but the last `leads_on` to the next.
pub(super) fn unbroken(
    mut states: Range<usize>,
    leads_on: impl Fn(usize) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    states.end = states.end.saturating_sub(1);
    std::iter::from_fn(move || {
        let first = states.find(|&i| leads_on(i))?;
        Some(first..states.find(|&i| !leads_on(i)).unwrap_or(states.end) + 1)
    })
}
