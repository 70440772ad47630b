//! The part of phase space that the data covered.

use super::frame::Frame;
use super::samples::Samples;
use crate::{Real, State};

/// The most states that are kept.
const LANDMARKS: usize = 2000;
/// The most states whose distance to the others is measured.
const PROBES: usize = 200;
/// The region reaches this many times the usual distance between neighbours.
const REACH: f64 = 2.5;
/// It reaches at least this share of the data's extent, since a nearly periodic orbit comes in clumps.
const MARGIN: f64 = 0.02;

/// The part of phase space that the data covered. Outside it, a fitted map is a guess.
///
/// A state is inside if it lies within the bounds of the data, and about as near to a sample as the samples
/// are to each other. So the hole inside a single orbit is outside.
#[derive(Clone)]
pub struct Region {
    frame: Frame,
    bounds: Vec<(f64, f64)>,
    parameter_bounds: Vec<(f64, f64)>,
    landmarks: Vec<f64>,
    /// The squared distance from a landmark that is still inside.
    reach: f64,
}

impl Region {
    /// The region of the `chosen` samples, which are in random order.
    pub(super) fn new(samples: &Samples, chosen: &[usize], frame: &Frame) -> Self {
        let empty = (f64::INFINITY, f64::NEG_INFINITY);
        let (mut bounds, mut parameter_bounds) =
            (vec![empty; samples.width], vec![empty; samples.parameters]);
        let widen = |bounds: &mut [(f64, f64)], values: &[f64]| {
            bounds
                .iter_mut()
                .zip(values)
                .for_each(|((low, high), &x)| (*low, *high) = (low.min(x), high.max(x)));
        };
        for &i in chosen {
            widen(&mut bounds, samples.input(i));
            widen(&mut parameter_bounds, samples.family(i));
        }
        let landmarks = chosen.iter().take(LANDMARKS).flat_map(|&i| samples.input(i)).copied().collect();
        let mut region = Self { frame: frame.clone(), bounds, parameter_bounds, landmarks, reach: 0.0 };

        let gap = |&i: &usize| region.distances(samples.input(i)).filter(|&d| d > 0.0).reduce(f64::min);
        let mut gaps: Vec<f64> = chosen.iter().take(PROBES).filter_map(gap).collect();
        gaps.sort_by(f64::total_cmp);
        let gap = gaps.get(gaps.len() * 9 / 10).map_or(0.0, |gap| gap.sqrt());
        region.reach = (REACH * gap).max(MARGIN).powi(2);
        // Where the data are sparse, as in the tails of a beam, a sample may be far from every landmark.
        for &i in chosen.iter().skip(LANDMARKS).take(2 * LANDMARKS) {
            if !region.is_near(samples.input(i)) {
                region.landmarks.extend(samples.input(i));
            }
        }
        region
    }

    fn distances<'a>(&'a self, state: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.landmarks.chunks_exact(state.len()).map(move |landmark| self.frame.distance(landmark, state))
    }

    fn is_near(&self, state: &[f64]) -> bool {
        self.distances(state).any(|distance| distance <= self.reach)
    }

    /// Whether the data covered this state. It is false for a state of another N than the data's.
    pub fn contains<T: Real, const N: usize>(&self, state: &State<T, N>) -> bool {
        self.contains_numbers(&state.iter().map(Real::to_f64).collect::<Vec<_>>())
    }

    fn contains_numbers(&self, state: &[f64]) -> bool {
        let within = |(c, &(low, high)): (usize, &(f64, f64))| {
            let margin = MARGIN * (high - low);
            self.frame.angles.contains(&c) || (low - margin..=high + margin).contains(&state[c])
        };
        state.len() == self.bounds.len() && self.bounds.iter().enumerate().all(within) && self.is_near(state)
    }

    /// The least and the greatest input for each of the 2N components.
    pub fn bounds(&self) -> &[(f64, f64)] {
        &self.bounds
    }

    /// The least and the greatest value of each of a family's parameters.
    pub fn parameter_bounds(&self) -> &[(f64, f64)] {
        &self.parameter_bounds
    }
}

impl std::fmt::Debug for Region {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Region");
        fields.field("bounds", &self.bounds).field("parameter_bounds", &self.parameter_bounds);
        fields.finish_non_exhaustive()
    }
}
