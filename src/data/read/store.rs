//! Where rows are kept: in the vectors that the caller gets, so that the numbers are in memory only once.

use std::collections::TryReserveError;

use crate::{Real, State};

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

trait Record {
    fn narrow(numbers: &[f64]) -> Self;
    fn widen(&self, i: usize) -> f64;
}

impl<T: Real, const N: usize> Record for State<T, N> {
    fn narrow(numbers: &[f64]) -> Self {
        Self::from_fn(|i| T::of(numbers[i]))
    }

    fn widen(&self, i: usize) -> f64 {
        self[i].to_f64()
    }
}

impl<T: Real, const K: usize> Record for [T; K] {
    fn narrow(numbers: &[f64]) -> Self {
        std::array::from_fn(|i| T::of(numbers[i]))
    }

    fn widen(&self, i: usize) -> f64 {
        self[i].to_f64()
    }
}

impl<R: Record> Store for Vec<R> {
    fn push(&mut self, numbers: &[f64]) -> Result<(), TryReserveError> {
        push(self, R::narrow(numbers))
    }

    fn get(&self, row: usize, numbers: &mut [f64]) {
        numbers.iter_mut().enumerate().for_each(|(i, number)| *number = self[row].widen(i));
    }

    fn set(&mut self, row: usize, numbers: &[f64]) {
        self[row] = R::narrow(numbers);
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.as_mut_slice().swap(a, b);
    }

    fn truncate(&mut self, rows: usize) {
        Vec::truncate(self, rows);
        self.shrink_to_fit();
    }
}

pub(super) struct Stores<'a> {
    pub states: &'a mut dyn Store,
    /// Filled only from rows that are pairs.
    pub targets: &'a mut dyn Store,
    pub parameters: &'a mut dyn Store,
}
