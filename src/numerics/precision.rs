//! Between a network's precision and the host's `f64`.

use crate::Real;

pub fn widen<T: Real>(numbers: &[T]) -> Vec<f64> {
    numbers.iter().map(|x| x.to_f64()).collect()
}

pub fn narrow<T: Real>(numbers: &[f64]) -> Vec<T> {
    numbers.iter().map(|&x| T::of(x)).collect()
}

pub fn widen_into<T: Real>(numbers: &[T], wide: &mut [f64]) {
    wide.iter_mut().zip(numbers).for_each(|(wide, x)| *wide = x.to_f64());
}
