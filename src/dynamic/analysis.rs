//! The analyses as methods of maps made at run time.

use std::sync::atomic::AtomicBool;

use symplecto_runtime::interpreter::Kernels;
use symplecto_runtime::trace::Functions;

use super::{DynMap, DynMember, DynNetwork};
use crate::Real;
use crate::analysis::map::{Map, Stop, in_precision, is_inside};
use crate::analysis::taylor::{Traced, recorded};
use crate::analysis::{CSource, Detuning, Frequencies, Hamiltonian, PeriodicOrbit, Result, Taylor};
use crate::analysis::{aperture, c, centre, frequencies, hamiltonian, lyapunov, normal_form, periodic};
use crate::numerics::precision::{narrow, widen};

impl<T: Real> Map for DynMember<'_, T> {
    fn planes(&self) -> usize {
        self.planes
    }
    fn epsilon(&self) -> f64 {
        T::EPSILON
    }
    fn forward_all(&self, states: &mut [f64]) {
        in_precision(states, |states| DynMap::forward_all(self, states));
    }
    fn wrap(&self, states: &mut [f64]) {
        in_precision(states, |states| DynMap::wrap(self, states));
    }
    fn jacobian(&self, z: &[f64]) -> Vec<f64> {
        widen(&DynMap::jacobian(self, &narrow(z)))
    }
    fn tangent_all(&self, states: &mut [f64], deviations: &mut [f64]) {
        in_precision(states, |states| in_precision(deviations, |v| DynMap::tangent_all(self, states, v)));
    }
    fn stop(&self) -> Stop<'_> {
        Stop(self.stop)
    }
}

fn traced<T: Real>(map: DynMember<'_, T>) -> Result<Traced<'_>> {
    let trace = (Kernels::get().trace)(map.net, false, Functions::Named);
    Traced::new(trace, widen(map.parameters), map.planes, Stop(map.stop))
}

/// [`Analyse`](crate::analysis::Analyse) and [`Expand`](crate::analysis::Expand), on flat states. A slice of the wrong length
/// is an error.
///
/// Every call panics if this is a family that was not given its parameters.
pub trait DynAnalyse<T: Real>: DynMap<T> {
    /// The same map, whose analyses end with [`Interrupted`](crate::analysis::AnalysisError::Interrupted) once `stop` is set.
    fn until<'a>(&'a self, stop: &'a AtomicBool) -> DynMember<'a, T> {
        DynMember { stop: Some(stop), ..self.member() }
    }

    /// See [`Analyse::periodic_orbit`](crate::analysis::Analyse::periodic_orbit).
    fn periodic_orbit(&self, guess: &[T], period: usize) -> Result<PeriodicOrbit> {
        periodic::periodic_orbit(&self.member(), &widen(guess), period)
    }

    /// See [`Analyse::fixed_point`](crate::analysis::Analyse::fixed_point).
    fn fixed_point(
        &self,
        bounds: &[(f64, f64)],
        inside: impl Fn(&[T]) -> bool + Sync,
    ) -> Result<PeriodicOrbit> {
        centre::fixed_point(&self.member(), bounds, &|z| is_inside(z, &inside))
    }

    /// See [`Analyse::frequencies`](crate::analysis::Analyse::frequencies).
    fn frequencies(&self, states: &[T], turns: usize) -> Result<Frequencies> {
        frequencies::frequencies(&self.member(), &widen(states), turns)
    }

    /// See [`Analyse::lyapunov`](crate::analysis::Analyse::lyapunov).
    fn lyapunov(&self, states: &[T], steps: usize) -> Result<Vec<f64>> {
        lyapunov::exponents(&self.member(), &widen(states), steps, 1)
    }

    /// See [`Analyse::lyapunov_spectrum`](crate::analysis::Analyse::lyapunov_spectrum).
    fn lyapunov_spectrum(&self, states: &[T], steps: usize) -> Result<Vec<f64>> {
        lyapunov::exponents(&self.member(), &widen(states), steps, self.member().width())
    }

    /// See [`Analyse::aperture`](crate::analysis::Analyse::aperture).
    fn aperture(
        &self,
        centre: &[T],
        rays: &[T],
        points: usize,
        turns: usize,
        inside: impl Fn(&[T]) -> bool + Sync,
    ) -> Result<Vec<f64>> {
        aperture::aperture(&self.member(), &widen(centre), &widen(rays), (points, turns), &|z| {
            is_inside(z, &inside)
        })
    }

    /// See [`Expand::taylor`](crate::analysis::Expand::taylor).
    fn taylor(&self, at: &[T], order: usize) -> Result<Taylor> {
        traced(self.member())?.taylor(&widen(at), order)
    }

    /// See [`Expand::detuning`](crate::analysis::Expand::detuning).
    fn detuning(&self, guess: &[T], order: usize) -> Result<Detuning> {
        normal_form::detuning(&traced(self.member())?, self.periodic_orbit(guess, 1)?, order)
    }

    /// See [`Expand::hamiltonian`](crate::analysis::Expand::hamiltonian).
    fn hamiltonian(&self, at: &[T], order: usize, step: f64) -> Result<Hamiltonian> {
        hamiltonian::hamiltonian(&traced(self.member())?, &widen(at), order, step)
    }
}

impl<T: Real, M: DynMap<T> + ?Sized> DynAnalyse<T> for M {}

impl<T: Real> DynNetwork<T> {
    /// The map and its inverse in C99, in double precision and with the weights inside. The files are `name.h` and
    /// `name.c`, and every function's name starts with `name`.
    ///
    /// # Errors
    /// If `name` is no identifier, or the network is too large to trace.
    pub fn to_c(&self, name: &str) -> Result<CSource> {
        let net = self.cast::<f64>();
        let trace = |undo| recorded((Kernels::get().trace)(net.interpreter(), undo, Functions::Expanded));
        c::source(name, &self.layout(), self.planes(), [trace(false)?, trace(true)?])
    }
}
