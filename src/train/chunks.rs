//! Sums over samples that have the same bits on any number of threads.
//!
//! The chunks depend only on the number of samples, and are added in order.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::Real;

/// A chunk ends by summing its gradient's lanes, which costs about as much as 20 samples. So chunks have
/// at least 512, unless it takes shorter ones to make two. There are at most 64.
fn chunk_len(samples: usize) -> usize {
    samples.div_ceil(64).next_multiple_of(512).min(samples.div_ceil(2).next_multiple_of(128))
}

fn range(chunk: usize, samples: usize) -> Range<usize> {
    chunk * chunk_len(samples)..samples.min((chunk + 1) * chunk_len(samples))
}

/// The sum of `term` over the chunks.
pub fn sum(samples: usize, parallel: bool, term: &(dyn Fn(Range<usize>) -> f64 + Sync)) -> f64 {
    let (chunks, term) = (0..samples.div_ceil(chunk_len(samples)), |chunk| term(range(chunk, samples)));
    if parallel {
        chunks.into_par_iter().map(term).collect::<Vec<_>>().iter().sum()
    } else {
        chunks.map(term).sum()
    }
}

/// Takes a chunk, the place for its gradient, and scratch. Returns its loss.
pub type Term<'a, T> = dyn Fn(Range<usize>, &mut [T], &mut [T]) -> f64 + Sync + 'a;

/// The memory for summing a loss and its gradient, again and again.
pub struct Gradients<T> {
    scratch_len: usize,
    /// One for each thread, so that it stays in that core's cache. It is allocated on first use.
    scratches: Vec<Mutex<Vec<T>>>,
    chunks: Vec<(f64, Vec<T>)>,
}

impl<T: Real> Gradients<T> {
    pub fn new(scratch_len: usize, parallel: bool) -> Self {
        let threads = if parallel { rayon::current_num_threads() } else { 1 };
        Self { scratch_len, scratches: (0..threads).map(|_| Mutex::default()).collect(), chunks: Vec::new() }
    }

    /// Sets `gradient` to the sum of the chunks' gradients, and returns the sum of their losses.
    pub fn sum(&mut self, samples: usize, gradient: &mut [T], term: &Term<T>) -> f64 {
        let count = samples.div_ceil(chunk_len(samples));
        if self.chunks.len() < count {
            self.chunks.resize_with(count, || (0.0, vec![T::zero(); gradient.len()]));
        }
        let (chunks, threads) = (&mut self.chunks[..count], self.scratches.len());
        let evaluate = |(chunk, (loss, gradient)): (usize, &mut (f64, Vec<T>))| {
            let scratch = &self.scratches[rayon::current_thread_index().unwrap_or(0) % threads];
            let mut scratch = scratch.lock().unwrap_or_else(PoisonError::into_inner);
            if scratch.is_empty() {
                *scratch = vec![T::zero(); self.scratch_len];
            }
            *loss = term(range(chunk, samples), gradient, &mut scratch);
        };
        if threads > 1 && count > 1 {
            chunks.par_iter_mut().enumerate().for_each(evaluate);
        } else {
            chunks.iter_mut().enumerate().for_each(evaluate);
        }
        gradient.copy_from_slice(&chunks[0].1);
        for (_, part) in &chunks[1..] {
            gradient.iter_mut().zip(part).for_each(|(total, &g)| *total += g);
        }
        chunks.iter().map(|(loss, _)| loss).sum()
    }
}
