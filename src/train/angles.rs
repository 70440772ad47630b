//! Angles that the data holds wrapped into one period.

use std::borrow::Cow;
use std::f64::consts::TAU;

use symplecto_runtime::layout::Layout;
use symplecto_runtime::training::images;

use crate::numerics::winding::SpanningTree;
use crate::{Network, Pairs, Real, State};

/// The mask of the angles whose inputs and targets all lie within one period, give or take their printing.
pub fn wrapped<T: Real, const N: usize, const K: usize>(layout: &Layout, data: &Pairs<T, N, K>) -> u128 {
    let is_wrapped = |&i: &usize| {
        let angles = data.inputs().iter().chain(data.targets()).map(|z| z.q[i].to_f64());
        let (low, high) = angles.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
        high - low <= TAU + 0.01
    };
    layout.angle_indices().filter(is_wrapped).map(|i| 1 << i).sum()
}

/// The targets, with whole turns added so that each wrapped angle's step is continuous in the input.
pub fn lift<'a, T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(
    net: &Net,
    data: &'a Pairs<T, N, K>,
) -> Cow<'a, [State<T, N>]> {
    let mask = wrapped(&Net::LAYOUT, data);
    let mut targets = Cow::Borrowed(data.targets());
    if mask == 0 {
        return targets;
    }
    let angles = Vec::from_iter(Net::LAYOUT.angle_indices());
    let tree = SpanningTree::new(data.dataset(), &Vec::from_iter(0..data.len()), &angles);
    let mut predicted = data.inputs().to_vec();
    images(net, &mut predicted, data.parameters());
    for i in angles.into_iter().filter(|i| mask >> i & 1 == 1) {
        let steps = |to: &[State<T, N>]| -> Vec<f64> {
            to.iter().zip(data.inputs()).map(|(to, from)| (to[i] - from[i]).to_f64()).collect()
        };
        let turns = tree.turns(&steps(data.targets()), &steps(&predicted), true);
        targets.to_mut().iter_mut().zip(turns).for_each(|(target, turn)| target[i] += T::of(turn * TAU));
    }
    targets
}
