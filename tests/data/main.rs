//! Pairs, trajectories and their readers.

mod arrays;
mod clocks;
mod columns;
mod in_memory;
mod incomplete;
mod orbits;
mod robustness;
mod text;
mod trackers;

use symplecto::data::Reader;
use symplecto::{DataError, Trajectories};

/// Each trajectory's numbers, one state after another.
fn numbers<const N: usize, const K: usize>(data: &Trajectories<f64, N, K>) -> Vec<Vec<f64>> {
    data.iter().map(|orbit| orbit.states.iter().flat_map(|z| z.iter()).collect()).collect()
}

fn read_with<const N: usize, const K: usize>(
    reader: &Reader,
    file: impl AsRef<[u8]>,
) -> Result<Trajectories<f64, N, K>, DataError> {
    reader.bytes("file.csv", file.as_ref())?.trajectories()
}

fn read<const N: usize>(file: impl AsRef<[u8]>) -> Result<Trajectories<f64, N>, DataError> {
    read_with(&Reader::new(), file)
}

#[track_caller]
fn noted<const N: usize, const K: usize>(data: &Trajectories<f64, N, K>, part: &str) {
    assert!(data.origin().to_string().contains(part), "expected {part:?} in: {}", data.origin());
}

/// The first position of each state.
fn positions<const N: usize, const K: usize>(data: &Trajectories<f64, N, K>) -> Vec<Vec<i32>> {
    data.iter().map(|orbit| orbit.states.iter().map(|z| z[0] as i32).collect()).collect()
}

/// Asserts that the result is an error whose message has all these parts.
#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T, DataError>, parts: &[&str]) {
    let message = result.expect_err(&format!("expected an error with {parts:?}")).to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "expected {parts:?} in: {message}");
}
