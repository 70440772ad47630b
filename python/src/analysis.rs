//! Periodic orbits, frequencies, apertures and power series, always in double precision.

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use symplecto::analysis::AnalysisError;
use symplecto::dynamic::{DynAnalyse, DynMap, DynMember};

use crate::batch::Walls;
use crate::buffer::{self, Buffer};
use crate::errors;
use crate::network::Network;
use crate::work::{self, Threads};

type Bytes<'py> = Bound<'py, PyByteArray>;
/// Exponents, and their coefficient or coefficients.
type Terms<C> = Vec<(Vec<u8>, C)>;
/// The state, tunes, Twiss parameters, residue, stability, matrix and multipliers.
type Orbit = (Vec<f64>, Vec<f64>, Vec<[f64; 3]>, f64, String, Vec<f64>, Vec<(f64, f64)>);

/// Runs an analysis that takes about as long as `steps` steps of `numbers` numbers.
fn run<R: Send>(
    py: Python<'_>,
    network: &Network,
    (numbers, steps, threads): (usize, usize, Threads),
    analyse: impl FnOnce(DynMember<'_, f64>) -> Result<R, AnalysisError> + Send,
) -> PyResult<R> {
    let (map, width) = (network.member()?, 2 * network.net.planes());
    let seconds = network.pace.seconds(py, map, width, numbers / width) * steps as f64;
    work::in_pool(py, threads, seconds, |caller| analyse(map.until(caller.stop)))?
        .map_err(|error| errors::AnalysisError::new_err(error.to_string()))
}

/// The work at one state, which one thread does.
const POINT: (usize, usize, Threads) = (0, 0, None);

#[pyfunction]
pub fn periodic_orbit(py: Python<'_>, network: &Network, guess: Vec<f64>, period: usize) -> PyResult<Orbit> {
    let (orbit, n) =
        (run(py, network, POINT, |map| map.periodic_orbit(&guess, period))?, network.net.planes());
    let tunes = orbit.tunes().unwrap_or_else(|_| vec![f64::NAN; n]);
    let twiss = orbit.twiss().map(|planes| planes.iter().map(|t| [t.alpha, t.beta, t.gamma]).collect());
    let (twiss, stability) = (twiss.unwrap_or_else(|_| vec![[f64::NAN; 3]; n]), orbit.stability.to_string());
    Ok((orbit.state, tunes, twiss, orbit.residue, stability, orbit.matrix, orbit.multipliers))
}

#[pyfunction]
pub fn frequencies<'py>(
    network: &Network,
    states: &Bound<'py, PyAny>,
    turns: usize,
    threads: Threads,
) -> PyResult<(Bytes<'py>, Bytes<'py>)> {
    let (py, states) = (states.py(), Buffer::of(states)?);
    let states = states.read();
    let found = run(py, network, (states.len(), turns, threads), |map| map.frequencies(states, turns))?;
    Ok((buffer::bytes(py, &found.tunes)?, buffer::bytes(py, &found.chaos)?))
}

#[pyfunction]
pub fn lyapunov<'py>(
    network: &Network,
    states: &Bound<'py, PyAny>,
    steps: usize,
    threads: Threads,
) -> PyResult<Bytes<'py>> {
    let (py, states) = (states.py(), Buffer::of(states)?);
    let states = states.read();
    buffer::bytes(py, &run(py, network, (states.len(), steps, threads), |map| map.lyapunov(states, steps))?)
}

#[pyfunction]
pub fn aperture<'py>(
    network: &Network,
    centre: Vec<f64>,
    rays: &Bound<'py, PyAny>,
    points: usize,
    turns: usize,
    walls: (Vec<(f64, f64)>, bool),
    threads: Threads,
) -> PyResult<Bytes<'py>> {
    let (py, rays, walls) = (rays.py(), Buffer::of(rays)?, Walls::new(network, walls.0, walls.1)?);
    let rays = rays.read();
    let size = (rays.len().saturating_mul(points), turns, threads);
    buffer::bytes(
        py,
        &run(py, network, size, |map| map.aperture(&centre, rays, points, turns, |z| walls.contain(z)))?,
    )
}

#[pyfunction]
pub fn taylor(py: Python<'_>, network: &Network, at: Vec<f64>, order: usize) -> PyResult<Terms<Vec<f64>>> {
    let series = run(py, network, POINT, |map| map.taylor(&at, order))?;
    Ok(series.terms().map(|(exponents, image)| (exponents.to_vec(), image.to_vec())).collect())
}

#[pyfunction]
pub fn hamiltonian(
    py: Python<'_>,
    network: &Network,
    at: Vec<f64>,
    order: usize,
    step: f64,
    canonical: bool,
) -> PyResult<Terms<f64>> {
    let (middle, values) = (network.net.canonical(), network.values()?);
    let map = if canonical { middle.at(values) } else { network.member()? };
    let series = work::in_pool(py, None, 0.0, |caller| map.until(caller.stop).hamiltonian(&at, order, step))?
        .map_err(|error| errors::AnalysisError::new_err(error.to_string()))?;
    Ok(series.terms().map(|(exponents, coefficient)| (exponents.to_vec(), coefficient)).collect())
}

#[pyfunction]
pub fn coordinates<'py>(network: &Network, states: &Bound<'py, PyAny>) -> PyResult<Bytes<'py>> {
    let (mut z, width) = (buffer::numbers(states)?, 2 * network.net.planes());
    crate::batch::check(&z, z.len() / width, width)?;
    network.net.coordinates().at(network.values()?).forward_all(&mut z);
    buffer::bytes(states.py(), &z)
}

#[pyfunction]
pub fn detuning(
    py: Python<'_>,
    network: &Network,
    guess: Vec<f64>,
    order: usize,
) -> PyResult<Terms<Vec<f64>>> {
    let series = run(py, network, POINT, |map| map.detuning(&guess, order))?;
    Ok(series.terms().map(|(exponents, tunes)| (exponents.to_vec(), tunes.to_vec())).collect())
}
