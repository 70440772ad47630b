//! Orbits of the learned map, beside the data's where there are any.

use super::subject::{Set, Subject};
use crate::model::BatchMap;
use crate::numerics::statistics::evenly;

const MAX_STEPS: usize = 10_000;
/// The number of starts.
const STARTS: usize = 12;
/// The length of an orbit that has no trajectory to follow.
const FREE_STEPS: usize = 1000;

/// States from a common start, with angles wrapped.
pub(super) struct Rollout {
    /// Empty where the data are single steps.
    pub(super) truth: Vec<Vec<f64>>,
    pub(super) learned: Vec<Vec<f64>>,
    /// Whether it starts within a stretch that another rollout covers.
    pub(super) repeats: bool,
}

impl Rollout {
    /// After each step, the largest error so far, relative to the data's spread.
    pub(super) fn errors(&self, subject: &Subject) -> Vec<f64> {
        let errors =
            self.learned.iter().zip(&self.truth).map(|(a, b)| subject.relative(&subject.difference(a, b)));
        let running_largest = |largest: &mut f64, error: f64| {
            *largest = largest.max(error);
            Some(*largest)
        };
        errors.skip(1).scan(0.0, running_largest).collect()
    }
}

fn image(subject: &Subject, map: &dyn BatchMap, z: &[f64], parameters: &[f64]) -> Vec<f64> {
    let mut image = z.to_vec();
    map.apply(&mut image, parameters);
    subject.wrapped(image)
}

/// Rollouts along trajectories spread over the data, the longest first. Empty if the data have none.
pub(super) fn along(subject: &Subject, data: Set) -> Vec<Rollout> {
    let beginning = |i: usize| i - (0..i).rev().take(MAX_STEPS).take_while(|&i| data.goes_on(i)).count();
    let length = |start: usize| 1 + (start..start + MAX_STEPS - 1).take_while(|&i| data.goes_on(i)).count();
    let mut starts: Vec<_> =
        evenly(data.data.len(), STARTS).map(beginning).filter(|&i| data.goes_on(i)).collect();
    starts.dedup();
    starts.sort_by_key(|&start| std::cmp::Reverse(length(start)));

    // One start may be lucky, so a few trajectories are also entered further along.
    let entries = STARTS / starts.len().max(1);
    let later = |&start: &usize| (1..entries).map(move |k| start + k * length(start) / (2 * entries));
    let mut repeats: Vec<_> = starts.iter().flat_map(later).filter(|i| !starts.contains(i)).collect();
    repeats.dedup();

    let map = subject.map();
    let follow = |start: usize, repeats: bool| {
        let first = subject.wrapped(data.pair(start).input);
        let mut rollout = Rollout { truth: vec![first.clone()], learned: vec![first], repeats };
        for (step, pair) in (start..start + length(start)).map(|i| data.pair(i)).enumerate() {
            rollout.learned.push(image(subject, &*map, &rollout.learned[step], &pair.parameters));
            rollout.truth.push(subject.wrapped(pair.target));
        }
        rollout
    };
    starts.iter().map(|&i| follow(i, false)).chain(repeats.iter().map(|&i| follow(i, true))).collect()
}

/// Orbits of the learned map alone, from inputs spread over the data.
pub(super) fn free(subject: &Subject, data: Set) -> Vec<Rollout> {
    let map = subject.map();
    let orbits = data.sample(STARTS).into_iter().map(|pair| {
        let next = |z: &Vec<f64>| Some(image(subject, &*map, z, &pair.parameters));
        let orbit = std::iter::successors(Some(subject.wrapped(pair.input.clone())), next);
        Rollout { truth: Vec::new(), learned: orbit.take(FREE_STEPS + 1).collect(), repeats: false }
    });
    orbits.collect()
}
