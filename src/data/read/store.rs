//! Where rows are kept: in the vectors that the caller gets, so that the numbers are in memory only once.

use std::collections::TryReserveError;

use crate::Real;

/// A vector of states or of parameters, without its type.
pub(super) trait Store {
    fn push(&mut self, numbers: &[f64]) -> Result<(), TryReserveError>;
    /// The numbers as they were stored, after any rounding to `f32`.
    fn get(&self, row: usize, numbers: &mut [f64]);
    fn set(&mut self, row: usize, numbers: &[f64]);
    fn swap(&mut self, a: usize, b: usize);
    fn truncate(&mut self, rows: usize);
}

/// Grows by a quarter, since doubling alone could take twice the memory that the numbers need.
pub(super) fn push<X>(vector: &mut Vec<X>, item: X) -> Result<(), TryReserveError> {
    if vector.len() == vector.capacity() {
        vector.try_reserve_exact(vector.len() / 4 + 16)?;
    }
    vector.push(item);
    Ok(())
}

pub(super) struct Flat<T> {
    pub width: usize,
    pub numbers: Vec<T>,
}

impl<T: Real> Store for Flat<T> {
    fn push(&mut self, numbers: &[f64]) -> Result<(), TryReserveError> {
        numbers.iter().try_for_each(|&x| push(&mut self.numbers, T::of(x)))
    }

    fn get(&self, row: usize, numbers: &mut [f64]) {
        numbers.iter_mut().zip(&self.numbers[row * self.width..]).for_each(|(to, from)| *to = from.to_f64());
    }

    fn set(&mut self, row: usize, numbers: &[f64]) {
        self.numbers[row * self.width..].iter_mut().zip(numbers).for_each(|(to, &from)| *to = T::of(from));
    }

    fn swap(&mut self, a: usize, b: usize) {
        (0..self.width).for_each(|i| self.numbers.swap(a * self.width + i, b * self.width + i));
    }

    fn truncate(&mut self, rows: usize) {
        self.numbers.truncate(rows * self.width);
        self.numbers.shrink_to_fit();
    }
}

pub(super) struct Stores<'a> {
    pub states: &'a mut dyn Store,
    /// Filled only from rows that are pairs.
    pub targets: &'a mut dyn Store,
    pub parameters: &'a mut dyn Store,
}
