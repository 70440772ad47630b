//! What lies between trajectories that missing values or frames have cut apart. No pair spans a gap, but a fit to
//! measured data follows the motion across it.

use std::ops::Range;

use super::Dataset;
use crate::Real;

/// Gaps are kept while they have at most this many rows for each row of the data.
const LONGEST: usize = 4;

/// The rows between a trajectory and the next, which continues it.
#[derive(Clone, Debug)]
pub(crate) struct Gap<T> {
    /// The trajectory before it.
    pub after: usize,
    /// NaN where nothing was measured.
    pub states: Vec<T>,
    /// Of each step, which are one more than its rows.
    pub parameters: Vec<T>,
}

impl<T> PartialEq for Gap<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.after, self.states.len()) == (other.after, other.states.len())
    }
}

/// Where the trajectories lay among the states that were given: each one's first, and then the number of states. It is
/// empty unless they came from memory, and data are equal without it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Places(pub Vec<usize>);

impl PartialEq for Places {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T: Real> Dataset<T> {
    /// Notes the gaps between the `spans` of states that are about to be [kept](Self::keep), each with its first set
    /// of parameters. `steps` gives the number of steps from one row to a later one, if they belong to one motion.
    pub(super) fn note_gaps(
        &mut self,
        spans: &[(Range<usize>, usize)],
        steps: impl Fn(usize, usize) -> Option<usize>,
    ) {
        let size = 2 * self.planes;
        let mut room = LONGEST * self.states.len() / size;
        for (after, pair) in spans.windows(2).enumerate() {
            let (last, next) = (pair[0].0.end - 1, pair[1].0.start);
            let Some(count) = steps(last, next).filter(|count| (1..=room).contains(count)) else { continue };
            room -= count;
            let set = pair[0].1 + pair[0].0.len() - 1;
            let mut gap =
                Gap { after, states: vec![T::of(f64::NAN); (count - 1) * size], parameters: Vec::new() };
            let mut own = vec![None; count];
            for row in last..next {
                let Some(place) = steps(last, row).filter(|&place| place < count) else { continue };
                own[place] =
                    Some(self.parameters(set + row - last)).filter(|set| super::dataset::all_finite(set));
                if place > 0 {
                    gap.states[(place - 1) * size..][..size].copy_from_slice(self.state(row));
                }
            }
            let mut known = self.parameters(set - 1);
            for own in own {
                known = own.unwrap_or(known);
                gap.parameters.extend_from_slice(known);
            }
            self.gaps.push(gap);
        }
    }

    /// The gap that leads from this trajectory to the next.
    pub(crate) fn gap_after(&self, trajectory: usize) -> Option<&Gap<T>> {
        self.gaps.binary_search_by_key(&trajectory, |gap| gap.after).ok().map(|index| &self.gaps[index])
    }

    /// The number of separate motions. Trajectories that a gap parts are one, and so are the phases of a stride.
    #[cfg(all(feature = "fit", feature = "dynamic"))]
    pub(crate) fn motions(&self) -> usize {
        (self.ends.len() - self.gaps.len()).div_ceil(self.origin.stride())
    }

    /// Where the trajectories lay among the states that [`Dataset::from_trajectories`] was given: each one's first, and
    /// then the number of states. It is empty for other data.
    pub fn places(&self) -> &[usize] {
        &self.places.0
    }
}
