//! Angles that the data holds wrapped into one period.

use std::borrow::Cow;
use std::f64::consts::TAU;

use symplecto_runtime::layout::Layout;

use super::kernels::Kernels;
use crate::numerics::winding::SpanningTree;
use crate::{Dataset, Real};

/// Component `i` of each of `states`.
fn column<T: Real>(pairs: &Dataset<T>, states: &[T], i: usize) -> impl Iterator<Item = f64> {
    states[i..].iter().step_by(2 * pairs.planes()).map(|x| x.to_f64())
}

/// The mask of the angles whose inputs and targets all lie within one period, give or take their printing.
pub fn wrapped<T: Real>(layout: &Layout, pairs: &Dataset<T>) -> u128 {
    let [inputs, targets, _] = pairs.numbers();
    let is_wrapped = |&i: &usize| {
        let angles = column(pairs, inputs, i).chain(column(pairs, targets, i));
        let (low, high) = angles.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
        high - low <= TAU + 0.01
    };
    layout.angle_indices().filter(is_wrapped).map(|i| 1 << i).sum()
}

/// The targets, with whole turns added so that each wrapped angle's step is continuous in the input.
pub fn lift<'a, T: Real>(kernels: &impl Kernels<T>, weights: &[T], pairs: &'a Dataset<T>) -> Cow<'a, [T]> {
    let (mask, [inputs, targets, parameters]) = (wrapped(&kernels.layout(), pairs), pairs.numbers());
    let mut lifted = Cow::Borrowed(targets);
    if mask == 0 {
        return lifted;
    }
    let angles = Vec::from_iter(kernels.layout().angle_indices());
    let tree = SpanningTree::new(pairs, &Vec::from_iter(0..pairs.len()), &angles);
    let mut predicted = inputs.to_vec();
    kernels.images(weights, &mut predicted, parameters);
    for i in angles.into_iter().filter(|i| mask >> i & 1 == 1) {
        let steps = |to| {
            Vec::from_iter(column(pairs, to, i).zip(column(pairs, inputs, i)).map(|(to, from)| to - from))
        };
        let turns = tree.turns(&steps(targets), &steps(&predicted), true);
        let targets = lifted.to_mut()[i..].iter_mut().step_by(2 * pairs.planes());
        targets.zip(turns).for_each(|(target, turn)| *target += T::of(turn * TAU));
    }
    lifted
}
