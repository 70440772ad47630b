//! The tangent of a map that gives no derivative of its own.

use super::SymplecticMap;
use crate::{Real, State};

/// A central difference of fourth order.
///
/// The first step moves neither q nor p by more than ε^(1/4) of its own size, so that their units do not
/// matter. But a half may be small by chance, as p is at a turning point, and then that step drowns in the
/// other half's rounding. So it grows towards the larger size for as long as only rounding changes the result.
pub fn tangent<T: Real, const N: usize, M: SymplecticMap<T, N> + ?Sized>(
    map: &M,
    z: State<T, N>,
    v: State<T, N>,
) -> (State<T, N>, State<T, N>) {
    let (image, halves) = (map.forward(z), |z: State<T, N>| [z.q.amax(), z.p.amax()]);
    let sizes = [0, 1].map(|half| halves(z)[half].max(halves(image)[half]));
    let step = |[q, p]: [T; 2]| {
        let relative = |v: T, size: T| if size > T::zero() { v / size } else { v };
        T::of(T::EPSILON).sqrt().sqrt() / relative(v.q.amax(), q).max(relative(v.p.amax(), p))
    };
    let slope = |h: T| {
        let across = |h: T| map.forward(z + v * h) - map.forward(z - v * h);
        (across(h) * T::of(8.0) - across(h + h)) * (h * T::of(12.0)).recip()
    };
    let (mut h, longest, growth) = (step(sizes), step([sizes[0].max(sizes[1]); 2]), T::of(16.0));
    if !(h.is_finite() && h > T::zero()) {
        // Either v is 0, or something is not finite.
        return (image, v * if image.is_finite() { T::zero() } else { T::of(f64::NAN) });
    }
    let mut best = slope(h);
    while h * growth <= longest {
        let next = slope(h * growth);
        let rounding = |half: usize| T::of(16.0 * T::EPSILON) * (sizes[half] / h + halves(next)[half]);
        let excess = |half: usize| halves(next - best)[half] - rounding(half);
        // The share of the step that the larger half rounds away is also missing from what that half does to the smaller.
        let (small, large) = if sizes[0] < sizes[1] { (0, 1) } else { (1, 0) };
        let missing = T::of(16.0 * T::EPSILON) * sizes[large] * halves(next)[small].max(halves(best)[small]);
        if !(next.is_finite()
            && excess(large) <= T::zero()
            && excess(small) * h * halves(next)[large] <= missing)
        {
            break;
        }
        (h, best) = (h * growth, next);
    }
    (image, best)
}
