//! The tangent of a map that gives no derivative of its own.

use super::SymplecticMap;
use crate::{Real, State};

/// A central difference of fourth order. The step moves neither q nor p by more than ε^(1/4) of its own
/// size, so that their units do not matter.
pub fn tangent<T: Real, const N: usize, M: SymplecticMap<T, N> + ?Sized>(
    map: &M,
    z: State<T, N>,
    v: State<T, N>,
) -> (State<T, N>, State<T, N>) {
    let image = map.forward(z);
    let relative = |v: T, size: T| if size > T::zero() { v / size } else { v };
    let speed = relative(v.q.amax(), z.q.amax().max(image.q.amax()))
        .max(relative(v.p.amax(), z.p.amax().max(image.p.amax())));
    if speed == T::zero() {
        return (image, v);
    }
    let h = T::of(T::EPSILON).sqrt().sqrt() / speed;
    let across = |h: T| map.forward(z + v * h) - map.forward(z - v * h);
    (image, (across(h) * T::of(8.0) - across(h + h)) * (h * T::of(12.0)).recip())
}
