//! A map without its type. Every analysis is written against it, and so compiled only once.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{AnalysisError, Result};
use crate::Real;
use crate::numerics::precision::{narrow, widen_into};

/// A network gives a state the same bits in any batch of a multiple of this many. A remainder meets another kernel.
pub const LANES: usize = 8;
/// The states that a thread takes at a time. They fill the widest tiles.
pub const GROUP: usize = 64;

/// The calls of [`SymplecticMap`](crate::SymplecticMap), on flat states.
pub trait Map: Sync {
    fn planes(&self) -> usize;
    /// The rounding error of its precision.
    fn epsilon(&self) -> f64;
    fn forward_all(&self, states: &mut [f64]);
    fn wrap(&self, states: &mut [f64]);
    /// Row by row.
    fn jacobian(&self, z: &[f64]) -> Vec<f64>;

    fn tangent_all(&self, states: &mut [f64], deviations: &mut [f64]) {
        for (z, v) in states.chunks(self.width()).zip(deviations.chunks_mut(self.width())) {
            let image =
                Vec::from_iter(self.jacobian(z).chunks(z.len()).map(|row| super::linear::dot(row, v)));
            v.copy_from_slice(&image);
        }
        self.forward_all(states);
    }

    fn stop(&self) -> Stop<'_> {
        Stop(None)
    }

    /// The numbers in a state.
    fn width(&self) -> usize {
        2 * self.planes()
    }
}

/// The caller's flag, if there is one.
#[derive(Clone, Copy)]
pub struct Stop<'a>(pub Option<&'a AtomicBool>);

impl Stop<'_> {
    pub fn check(self) -> Result<()> {
        match self.0 {
            Some(flag) if flag.load(Ordering::Relaxed) => Err(AnalysisError::Interrupted),
            _ => Ok(()),
        }
    }
}

/// Refuses an argument unless `holds`.
pub fn require(holds: bool, message: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(AnalysisError::Input(message())) }
}

/// Refuses a call unless it `fits` a limit.
pub fn limit(fits: bool, message: impl FnOnce() -> String) -> Result<()> {
    if fits { Ok(()) } else { Err(AnalysisError::TooLarge(message())) }
}

/// Refuses anything but one finite state of `width` numbers.
pub fn one_state(name: &str, z: &[f64], width: usize) -> Result<()> {
    require(z.len() == width, || format!("`{name}` has {} numbers, but a state has {width}", z.len()))?;
    require(z.iter().all(|x| x.is_finite()), || format!("`{name}` is not finite"))
}

/// How many states these are.
pub fn count(name: &str, states: &[f64], width: usize) -> Result<usize> {
    let len = states.len();
    require(len.is_multiple_of(width), || {
        format!("`{name}` has {len} numbers, which are not whole states of {width}")
    })?;
    Ok(len / width)
}

/// Repeats the last state until they fill the lanes.
pub fn pad(states: &mut Vec<f64>, width: usize) {
    while !states.len().is_multiple_of(LANES * width) {
        states.extend_from_within(states.len() - width..);
    }
}

/// Lends `work` the numbers in the precision `T`.
pub fn in_precision<T: Real>(numbers: &mut [f64], work: impl FnOnce(&mut [T])) {
    if size_of::<T>() == size_of::<f64>() {
        return work(bytemuck::cast_slice_mut(numbers));
    }
    let mut rounded = narrow(numbers);
    work(&mut rounded);
    widen_into(&rounded, numbers);
}

/// Asks `inside` about a state in the precision `T`.
#[cfg(feature = "dynamic")]
pub fn is_inside<T: Real>(z: &[f64], inside: impl Fn(&[T]) -> bool) -> bool {
    if size_of::<T>() == size_of::<f64>() { inside(bytemuck::cast_slice(z)) } else { inside(&narrow(z)) }
}
