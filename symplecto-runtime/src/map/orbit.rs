//! A point's orbit, as an iterator.

use core::f64::consts::TAU;

use super::SymplecticMap;
use crate::{Real, State};

/// The endless sequence z, f(z), f(f(z)), …, with the angles of all but the first in [−π, π).
#[derive(Clone, Debug)]
pub struct Orbit<M, T, const N: usize> {
    map: M,
    z: State<T, N>,
    started: bool,
    turns: [i64; N],
}

impl<M: SymplecticMap<T, N>, T: Real, const N: usize> Orbit<M, T, N> {
    /// The orbit of `z` under a map that it owns.
    #[inline]
    pub fn new(map: M, z: State<T, N>) -> Self {
        Self { map, z, started: false, turns: [0; N] }
    }

    /// The whole turns that each angle has lost to wrapping. Unwrapped, position i of the latest item is
    /// `z.q[i] + 2π * turns()[i]`.
    pub fn turns(&self) -> [i64; N] {
        self.turns
    }
}

impl<M: SymplecticMap<T, N>, T: Real, const N: usize> Iterator for Orbit<M, T, N> {
    type Item = State<T, N>;

    #[inline(always)]
    fn next(&mut self) -> Option<State<T, N>> {
        if core::mem::replace(&mut self.started, true) {
            let image = self.map.forward(self.z);
            self.z = self.map.wrap(image);
            for i in 0..N {
                if image[i] != self.z[i] {
                    let turns = ((image[i] - self.z[i]) / T::of(TAU)).round().to_f64();
                    self.turns[i] = self.turns[i].saturating_add(turns as i64);
                }
            }
        }
        Some(self.z)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}
