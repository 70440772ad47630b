//! `symplecto._native`, beneath the Python package. `symplecto/_native.pyi` describes it.
//!
//! The package converts and allocates every array, so the calls here work in place on contiguous buffers.
#![cfg(feature = "module")]

mod analysis;
mod batch;
mod buffer;
mod data;
mod errors;
mod fit;
mod network;
mod work;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::process::ExitCode;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        analysis::{
            aperture, coordinates, detuning, frequencies, hamiltonian, lyapunov, periodic_orbit, taylor,
        },
        batch::{advance, contains, jacobian, orbit, seconds, track},
        data::{Data, state_names},
        errors::{AnalysisError, FitError},
        fit::{Outcome, fit, learn},
        network::{Network, declarations},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const GROUP: usize = crate::batch::GROUP;

    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> Option<u8> {
        let code = py.detach(|| symplecto_cli::run(arguments));
        (0..=u8::MAX).find(|&number| ExitCode::from(number) == code)
    }
}
