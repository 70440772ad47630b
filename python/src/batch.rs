//! A map on many states, in either precision.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use pyo3::buffer::Element;
use pyo3::prelude::*;
use symplecto::dynamic::DynMember;
use symplecto::fit::Region;
use symplecto::{DynMap, Real};

use crate::buffer::Buffer;
use crate::errors;
use crate::network::Network;
use crate::work::{Threads, is_set, share};

/// Work is split only at multiples of this many states. That is a multiple of every tile, so each state meets the
/// same kernel, and gets the same bits, on any number of threads or machines.
pub const GROUP: usize = 128;
/// The seconds of work between looks at the flag that stops it.
const SLICE: f64 = 2e-3;
/// About the seconds that a region takes to tell whether a state is inside.
const LOOK_UP: f64 = 1e-6;

/// The seconds for one step of a single state, and of each in a batch. It is measured at the first call.
#[derive(Default)]
pub struct Pace([AtomicU64; 2]);

impl Pace {
    /// About the seconds for one step of `count` states.
    pub fn seconds<T: Real>(&self, py: Python<'_>, map: DynMember<'_, T>, width: usize, count: usize) -> f64 {
        let mut pace = self.0.each_ref().map(|bits| f64::from_bits(bits.load(Ordering::Relaxed)));
        if pace.contains(&0.0) {
            let time = |count: usize| {
                let (mut states, start) = (vec![T::of(1e-3); count * width], Instant::now());
                map.forward_all(&mut states);
                start.elapsed().as_secs_f64().max(1e-9) / count as f64
            };
            pace = py.detach(|| match time(1) {
                slow if slow > 10.0 * SLICE => [slow, slow / 8.0],
                _ => [1, GROUP].map(|count| time(count).min(time(count))),
            });
            self.0.iter().zip(pace).for_each(|(bits, pace)| bits.store(pace.to_bits(), Ordering::Relaxed));
        }
        pace[0] + pace[1] * count as f64
    }
}

/// A map, with what every batch needs to know of it.
struct Batch<'a, 'py, T> {
    py: Python<'py>,
    network: &'a Network,
    map: DynMember<'a, T>,
    width: usize,
    threads: Threads,
}

/// Evaluates `$call` with `$batch` in the network's precision.
macro_rules! in_precision {
    ($py:expr, $network:expr, $threads:expr, |$batch:ident| $call:expr) => {{
        let (py, network, threads) = ($py, $network, $threads);
        let (double, width) = (network.member()?, 2 * network.net.planes());
        if let Some((net, values)) = &network.single {
            let $batch = Batch { py, network, map: net.at(values), width, threads };
            $call
        } else {
            let $batch = Batch { py, network, map: double, width, threads };
            $call
        }
    }};
}

/// Refuses an array that does not have `each` numbers for each of `count` states.
pub fn check<T>(numbers: &[T], count: usize, each: usize) -> PyResult<()> {
    match numbers.len() {
        found if Some(found) == count.checked_mul(each) => Ok(()),
        found => {
            Err(errors::value(format_args!("{found} numbers are not {each} for each of {count} states")))
        }
    }
}

/// Where particles count as inside: within bounds on each component, and in a region.
pub struct Walls<'a> {
    bounds: Vec<(f64, f64)>,
    region: Option<&'a Region>,
}

impl<'a> Walls<'a> {
    pub fn new(network: &'a Network, bounds: Vec<(f64, f64)>, in_region: bool) -> PyResult<Self> {
        let region = network.record.as_ref().map(|record| &record.region).filter(|_| in_region);
        if in_region && region.is_none() {
            return Err(errors::value(
                "this map has no region: only a map that comes straight from a fit has one",
            ));
        }
        Ok(Self { bounds, region })
    }

    pub fn contain<T: Real>(&self, z: &[T]) -> bool {
        let widened = || Vec::from_iter(z.iter().map(|x| x.to_f64()));
        z.iter().zip(&self.bounds).all(|(x, (low, high))| (*low..=*high).contains(&x.to_f64()))
            && self
                .region
                .is_none_or(|region| z.iter().all(T::is_finite) && region.contains_slice(&widened()))
    }

    fn seconds(&self) -> f64 {
        if self.region.is_some() { LOOK_UP } else { 5e-9 }
    }
}

impl<T: Real + Element> Batch<'_, '_, T> {
    fn count(&self, states: &[T]) -> PyResult<usize> {
        check(states, states.len() / self.width, self.width).map(|()| states.len() / self.width)
    }

    fn seconds(&self, count: usize) -> f64 {
        self.network.pace.seconds(self.py, self.map, self.width, count)
    }

    fn advance(&self, states: &Bound<'_, PyAny>, steps: i64, wrap: bool) -> PyResult<()> {
        let mut states = Buffer::<T>::of(states)?;
        let (states, map, total) = (states.write()?, self.map, steps.unsigned_abs() as usize);
        let (count, group) = (self.count(states)?, self.seconds(GROUP));
        let groups = (SLICE / 8.0 / (group * total as f64)).clamp(1.0, 64.0) as usize;
        let slice = (SLICE / group).max(1.0) as usize;
        let seconds = self.seconds(count) * total as f64;
        share(
            self.py,
            self.threads,
            seconds,
            states.chunks_mut(groups * GROUP * self.width),
            |states, stop| {
                for done in (0..total).step_by(slice).take_while(|_| !is_set(stop)) {
                    match (steps > 0, wrap) {
                        (true, true) => map.advance(states, slice.min(total - done)),
                        (false, true) => map.rewind(states, slice.min(total - done)),
                        (true, false) => map.forward_all(states),
                        (false, false) => map.inverse_all(states),
                    }
                }
            },
        )
    }

    fn jacobian(&self, states: &Bound<'_, PyAny>, matrices: &Bound<'_, PyAny>) -> PyResult<()> {
        let (states, mut matrices) = (Buffer::<T>::of(states)?, Buffer::<T>::of(matrices)?);
        let (states, matrices, map, width) = (states.read(), matrices.write()?, self.map, self.width);
        let (count, size) = (self.count(states)?, width * width);
        check(matrices, count, size)?;
        let pieces = states.chunks(GROUP * width).zip(matrices.chunks_mut(GROUP * size));
        let seconds = self.seconds(1) * (count * width) as f64;
        share(self.py, self.threads, seconds, pieces, |(states, matrices), stop| {
            for (z, matrix) in
                states.chunks(width).zip(matrices.chunks_mut(size)).take_while(|_| !is_set(stop))
            {
                matrix.copy_from_slice(&map.jacobian(z));
            }
        })
    }

    fn orbit(
        &self,
        starts: &Bound<'_, PyAny>,
        orbits: &Bound<'_, PyAny>,
        frames: usize,
        every: usize,
    ) -> PyResult<()> {
        let (starts, mut orbits) = (Buffer::<T>::of(starts)?, Buffer::<T>::of(orbits)?);
        let (starts, orbits, map, width) = (starts.read(), orbits.write()?, self.map, self.width);
        let (count, length) = (self.count(starts)?, frames.max(1).saturating_mul(width));
        check(orbits, count, length)?;
        let pieces = starts.chunks(GROUP * width).zip(orbits.chunks_mut(GROUP.saturating_mul(length)));
        let slice = (SLICE / self.seconds(GROUP)).max(1.0) as usize;
        let seconds = self.seconds(count) * frames as f64 * every as f64;
        share(self.py, self.threads, seconds, pieces, |(starts, orbits), stop| {
            let mut states = starts.to_vec();
            for frame in (0..frames).take_while(|_| !is_set(stop)) {
                for done in (0..every).step_by(slice).take_while(|_| frame > 0 && !is_set(stop)) {
                    map.advance(&mut states, slice.min(every - done));
                }
                for (z, orbit) in states.chunks(width).zip(orbits.chunks_mut(length)) {
                    orbit[frame * width..][..width].copy_from_slice(z);
                }
            }
        })
    }

    fn track(
        &self,
        states: &Bound<'_, PyAny>,
        lost: &Bound<'_, PyAny>,
        turns: usize,
        walls: &Walls<'_>,
    ) -> PyResult<()> {
        let (mut states, mut lost) = (Buffer::<T>::of(states)?, Buffer::<i64>::of(lost)?);
        let (states, lost, map) = (states.write()?, lost.write()?, self.map);
        let count = self.count(states)?;
        check(lost, count, 1)?;
        let seconds = (self.seconds(count) + walls.seconds() * count as f64) * (turns as f64 + 1.0);
        let pieces = states.chunks_mut(GROUP * self.width).zip(lost.chunks_mut(GROUP));
        share(self.py, self.threads, seconds, pieces, |(states, lost), stop| {
            let when = &mut [None; GROUP][..lost.len()];
            map.track(states, turns, |z| walls.contain(z) && !is_set(stop), when);
            lost.iter_mut().zip(when).for_each(|(lost, turn)| *lost = turn.map_or(-1, |turn| turn as i64));
        })
    }
}

#[pyfunction]
pub fn seconds(py: Python<'_>, network: &Network, count: usize) -> PyResult<f64> {
    in_precision!(py, network, None, |batch| Ok(batch.seconds(count)))
}

#[pyfunction]
pub fn advance(
    network: &Network,
    states: &Bound<'_, PyAny>,
    steps: i64,
    wrap: bool,
    threads: Threads,
) -> PyResult<()> {
    let steps = if wrap { steps } else { steps.signum() };
    in_precision!(states.py(), network, threads, |batch| batch.advance(states, steps, wrap))
}

#[pyfunction]
pub fn jacobian(network: &Network, states: &Bound<'_, PyAny>, matrices: &Bound<'_, PyAny>) -> PyResult<()> {
    in_precision!(states.py(), network, None, |batch| batch.jacobian(states, matrices))
}

#[pyfunction]
pub fn orbit(
    network: &Network,
    starts: &Bound<'_, PyAny>,
    orbits: &Bound<'_, PyAny>,
    frames: usize,
    every: usize,
    threads: Threads,
) -> PyResult<()> {
    in_precision!(starts.py(), network, threads, |batch| batch.orbit(starts, orbits, frames, every))
}

#[pyfunction]
pub fn track(
    network: &Network,
    states: &Bound<'_, PyAny>,
    lost: &Bound<'_, PyAny>,
    turns: usize,
    bounds: Vec<(f64, f64)>,
    in_region: bool,
    threads: Threads,
) -> PyResult<()> {
    let walls = Walls::new(network, bounds, in_region)?;
    in_precision!(states.py(), network, threads, |batch| batch.track(states, lost, turns, &walls))
}

#[pyfunction]
pub fn contains(
    py: Python<'_>,
    network: &Network,
    states: &Bound<'_, PyAny>,
    inside: &Bound<'_, PyAny>,
) -> PyResult<()> {
    let (walls, width) = (Walls::new(network, Vec::new(), true)?, 2 * network.net.planes());
    let (states, mut inside) = (Buffer::<f64>::of(states)?, Buffer::<u8>::of(inside)?);
    let (states, inside) = (states.read(), inside.write()?);
    check(states, inside.len(), width)?;
    let seconds = LOOK_UP * inside.len() as f64;
    share(
        py,
        None,
        seconds,
        states.chunks(GROUP * width).zip(inside.chunks_mut(GROUP)),
        |(states, inside), _| {
            inside
                .iter_mut()
                .zip(states.chunks(width))
                .for_each(|(inside, z)| *inside = walls.contain(z).into());
        },
    )
}
