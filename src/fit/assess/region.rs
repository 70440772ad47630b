//! The part of phase space in which a map can be used.

use serde::{Deserialize, Serialize};

use super::grade::VOTES;
use crate::fit::problem::Task;
use crate::numerics::neighbours::{Embedding, KdTree};
use crate::numerics::statistics::quantile;
use crate::{Real, State};

/// This many samples outline the data, or fewer if they would hold more than `NUMBERS`.
const LANDMARKS: usize = 2000;
const NUMBERS: usize = 50_000;
/// The region reaches this many times the usual distance between neighbours.
const REACH: f64 = 2.5;
/// It reaches at least this share of the data's extent, since a nearly periodic orbit comes in clumps.
const MARGIN: f64 = 0.02;

/// The part of phase space that the data covered, without their bad values. For a map that
/// [holds in part](crate::fit::Grade::HoldsInPart) it is that part. Outside it, a fitted map is a guess.
///
/// A state is inside if it lies within the bounds of the data, and about as near to a sample as the samples
/// are to each other. So the hole inside a single orbit is outside. Where the map holds in part, it must also hold
/// at the five nearest samples.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Outline", into = "Outline")]
pub struct Region {
    outline: Outline,
    landmarks: KdTree,
    judged: KdTree,
}

/// A region as a file holds it. Its points are in the coordinates of the embedding.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Outline {
    embedding: Embedding,
    bounds: Vec<(f64, f64)>,
    parameter_bounds: Vec<(f64, f64)>,
    landmarks: Vec<Vec<f32>>,
    /// The distance from a landmark that is still inside.
    reach: f64,
    /// Where the map holds in part: samples, and whether it holds at each.
    judged: Vec<(Vec<f32>, bool)>,
}

pub fn widen(bounds: &mut [(f64, f64)], by: impl Iterator<Item = (f64, f64)>) {
    bounds.iter_mut().zip(by).for_each(|((low, high), by)| (*low, *high) = (low.min(by.0), high.max(by.1)));
}

fn tree<'a>(points: impl Iterator<Item = &'a Vec<f32>>) -> KdTree {
    KdTree::new(&Vec::from_iter(points.map(|point| point.iter().map(|&x| x.into()).collect())))
}

impl Region {
    /// The region of the `covered` samples, which are in random order. `bounds` are those of their inputs and then
    /// their parameters.
    pub(super) fn new(
        task: &Task<'_>,
        covered: &[usize],
        mut bounds: Vec<(f64, f64)>,
        part: Option<&[(usize, bool)]>,
    ) -> Self {
        let (data, embedding, width) = (task.data, task.embedding, 2 * task.data.planes());
        let point = |i: usize| embedding.point(data.input(i).iter().copied());
        let stored = |i: usize| Vec::from_iter(point(i).into_iter().map(|x| x as f32));
        if let Some(part) = part {
            bounds.fill((f64::MAX, f64::MIN));
            for &(i, _) in part.iter().filter(|(_, holds)| *holds) {
                widen(&mut bounds, data.input(i).iter().chain(data.parameters(i)).map(|&x| (x, x)));
            }
        }
        let (first, rest) = covered.split_at(covered.len().min(LANDMARKS).min(NUMBERS / width + 1));
        let mut landmarks: Vec<_> = first.iter().map(|&i| stored(i)).collect();
        let near = tree(landmarks.iter());
        let gap = |&i: &usize| {
            near.nearest(&point(i), 8).into_iter().map(|near| near.0.sqrt()).find(|&gap| gap > 1e-5)
        };
        let reach = (REACH * quantile(first.iter().take(200).filter_map(gap), 0.9)).max(2.0 * MARGIN);
        // Where the data are sparse, as in the tails of a beam, a sample may be far from every landmark.
        let is_far = |&&i: &&usize| !near.any_within(&point(i), reach * reach);
        landmarks.extend(rest.iter().take(2 * first.len()).filter(is_far).map(|&i| stored(i)));
        let judged = part.into_iter().flatten().map(|&(i, holds)| (stored(i), holds)).collect();
        let parameter_bounds = bounds.split_off(width);
        Self::index(Outline {
            embedding: embedding.clone(),
            bounds,
            parameter_bounds,
            landmarks,
            reach,
            judged,
        })
    }

    fn index(outline: Outline) -> Self {
        let judged = tree(outline.judged.iter().map(|(point, _)| point));
        Self { landmarks: tree(outline.landmarks.iter()), judged, outline }
    }

    /// Whether this state is inside. It is false for a state of another N than the data's.
    pub fn contains<T: Real, const N: usize>(&self, state: &State<T, N>) -> bool {
        self.contains_slice(&state.iter().map(Real::to_f64).collect::<Vec<_>>())
    }

    /// The same for a state as 2N numbers, q and then p.
    pub fn contains_slice(&self, state: &[f64]) -> bool {
        let Outline { embedding, bounds, reach, judged, .. } = &self.outline;
        let within = |(c, &(low, high)): (usize, &(f64, f64))| {
            let margin = MARGIN * (high - low);
            embedding.angles.contains(&c) || (low - margin..=high + margin).contains(&state[c])
        };
        state.len() == bounds.len() && bounds.iter().enumerate().all(within) && {
            let point = embedding.point(state.iter().copied());
            self.landmarks.any_within(&point, reach * reach)
                && (judged.is_empty()
                    || self.judged.nearest(&point, VOTES).iter().all(|near| judged[near.1].1))
        }
    }

    /// The least and the greatest input for each of the 2N components.
    pub fn bounds(&self) -> &[(f64, f64)] {
        &self.outline.bounds
    }

    /// The least and the greatest value of each of a family's parameters.
    pub fn parameter_bounds(&self) -> &[(f64, f64)] {
        &self.outline.parameter_bounds
    }
}

impl From<Region> for Outline {
    fn from(region: Region) -> Self {
        region.outline
    }
}

impl TryFrom<Outline> for Region {
    type Error = &'static str;

    fn try_from(outline: Outline) -> Result<Self, Self::Error> {
        let size = outline.embedding.point(outline.bounds.iter().map(|bounds| bounds.0)).len();
        let mut points = outline.landmarks.iter().chain(outline.judged.iter().map(|(point, _)| point));
        if size < outline.bounds.len().max(1) || points.any(|point| point.len() != size) {
            return Err("the region's points do not all have the size of its states");
        }
        Ok(Self::index(outline))
    }
}

impl std::fmt::Debug for Region {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Region");
        fields.field("bounds", &self.bounds()).field("parameter_bounds", &self.parameter_bounds());
        fields.finish_non_exhaustive()
    }
}
