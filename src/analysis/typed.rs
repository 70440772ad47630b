//! The analyses as methods of maps whose N is in their type.

use std::marker::PhantomData;

use symplecto_runtime::emit::Walk;
use symplecto_runtime::{flatten, records_mut};

use super::map::{Map, Stop, in_precision};
use super::taylor::Traced;
use super::{Detuning, Frequencies, Hamiltonian, PeriodicOrbit, Result, Taylor};
use super::{aperture, centre, frequencies, hamiltonian, lyapunov, normal_form, periodic};
use crate::numerics::precision::widen;
use crate::{Member, Network, Real, State, SymplecticMap};

struct Erased<'a, M: ?Sized, T, const N: usize>(&'a M, PhantomData<T>);

fn erased<T: Real, const N: usize, M: SymplecticMap<T, N> + Sync + ?Sized>(map: &M) -> impl Map {
    Erased::<M, T, N>(map, PhantomData)
}

impl<T: Real, const N: usize, M: SymplecticMap<T, N> + Sync + ?Sized> Map for Erased<'_, M, T, N> {
    fn planes(&self) -> usize {
        N
    }
    fn epsilon(&self) -> f64 {
        T::EPSILON
    }
    fn forward_all(&self, states: &mut [f64]) {
        in_precision(states, |states| self.0.forward_all(records_mut::<T, _>(states)));
    }
    fn wrap(&self, states: &mut [f64]) {
        in_precision(states, |states| {
            records_mut::<T, _>(states).iter_mut().for_each(|z| *z = self.0.wrap(*z))
        });
    }
    fn jacobian(&self, z: &[f64]) -> Vec<f64> {
        let jacobian = self.0.jacobian(State::from_fn(|i| T::of(z[i])));
        let columns = Vec::from_iter((0..2 * N).map(|j| jacobian.column(j)));
        (0..2 * N).flat_map(|i| columns.iter().map(move |column| column[i].to_f64())).collect()
    }
    fn tangent_all(&self, states: &mut [f64], deviations: &mut [f64]) {
        in_precision(states, |states| {
            in_precision(deviations, |v| {
                self.0.tangent_all(records_mut::<T, _>(states), records_mut::<T, _>(v))
            });
        });
    }
}

/// Measurements on any map, learned or your own. Those of many states run on all cores, and no state's result depends on
/// the others.
///
/// ```
/// use symplecto::prelude::*;
///
/// symplectonet! {
///     #[angles(q1)]
///     struct Standard = qSh(K) o pSh(V) where K: each(|p| p^2 / 2), V: each(|q| -0.5 * cos(q));
/// }
///
/// let map = Standard::<f64, 1>::new(0);
/// let island = map.periodic_orbit(State::new([0.1], [3.0]), 2)?;
/// assert!((island.residue - 0.5 * 0.5 / 4.0).abs() < 1e-12);
/// assert!(map.frequencies(&[State::new([0.0], [2.3])], 4096)?.chaos[0] < 1e-9);
/// # Ok::<(), symplecto::analysis::AnalysisError>(())
/// ```
pub trait Analyse<T: Real, const N: usize>: SymplecticMap<T, N> + Sync {
    /// The orbit of this period that Newton's method finds from `guess`. A period of 1 gives a fixed point.
    ///
    /// # Errors
    /// If it finds none, or one of a shorter period.
    fn periodic_orbit(&self, guess: State<T, N>, period: usize) -> Result<PeriodicOrbit> {
        periodic::periodic_orbit(&erased(self), &widen(guess.as_slice()), period)
    }

    /// A fixed point, sought without a guess within these least and greatest values of each component.
    ///
    /// It prefers one that is `inside`, and then one that is not unstable. Failing that, it is the one found from the middle.
    ///
    /// # Errors
    /// If it finds none.
    fn fixed_point(
        &self,
        bounds: &[(f64, f64)],
        inside: impl Fn(&State<T, N>) -> bool + Sync,
    ) -> Result<PeriodicOrbit> {
        centre::fixed_point(&erased(self), bounds, &|z| inside(&State::from_fn(|i| T::of(z[i]))))
    }

    /// The frequencies of each state's orbit over `turns` steps, with a measure of its chaos.
    ///
    /// # Errors
    /// If there are under 16 turns, or over 2²¹/N.
    fn frequencies(&self, states: &[State<T, N>], turns: usize) -> Result<Frequencies> {
        frequencies::frequencies(&erased(self), &widen(flatten::<T, _>(states)), turns)
    }

    /// The largest Lyapunov exponent of each state's orbit, for one step. It is NaN if the orbit overflows.
    ///
    /// # Errors
    /// If `steps` is 0.
    fn lyapunov(&self, states: &[State<T, N>], steps: usize) -> Result<Vec<f64>> {
        lyapunov::exponents(&erased(self), &widen(flatten::<T, _>(states)), steps, 1)
    }

    /// All 2N exponents of each state's orbit, in falling order.
    ///
    /// # Errors
    /// If `steps` is 0, or N is above 200.
    fn lyapunov_spectrum(&self, states: &[State<T, N>], steps: usize) -> Result<Vec<f64>> {
        lyapunov::exponents(&erased(self), &widen(flatten::<T, _>(states)), steps, 2 * N)
    }

    /// The share of each ray that lies within the dynamic aperture.
    ///
    /// Particles start at `centre` + ray · k/`points`, for k from 1 to `points`. The share is that of the last one before
    /// the first that overflows, or is not `inside`, within `turns` steps.
    ///
    /// # Errors
    /// If `points` is 0, or an argument is not finite.
    fn aperture(
        &self,
        centre: State<T, N>,
        rays: &[State<T, N>],
        points: usize,
        turns: usize,
        inside: impl Fn(&State<T, N>) -> bool + Sync,
    ) -> Result<Vec<f64>> {
        let inside = |z: &[f64]| inside(&State::from_fn(|i| T::of(z[i])));
        let (centre, rays) = (widen(centre.as_slice()), widen(flatten::<T, _>(rays)));
        aperture::aperture(&erased(self), &centre, &rays, (points, turns), &inside)
    }
}

impl<T: Real, const N: usize, M: SymplecticMap<T, N> + Sync + ?Sized> Analyse<T, N> for M {}

/// Power series of one of the macro's networks, of a member of its family, or of a named part.
///
/// `Kind` is always inferred. It keeps those cases apart.
pub trait Expand<T: Real, const N: usize, Kind>: Analyse<T, N> {
    #[doc(hidden)]
    fn traced(&self) -> Result<Traced<'static>>;

    /// The Taylor map about `at`, up to this degree.
    ///
    /// # Errors
    /// If the order is too large, or the map is not smooth there.
    fn taylor(&self, at: State<T, N>, order: usize) -> Result<Taylor> {
        self.traced()?.taylor(&widen(at.as_slice()), order)
    }

    /// The tunes about the fixed point near `guess`, up to this degree in the actions.
    ///
    /// # Errors
    /// If there is no stable fixed point, its tunes are on a resonance of order up to 2 · `order` + 2, the map has
    /// friction, or the order is too large.
    fn detuning(&self, guess: State<T, N>, order: usize) -> Result<Detuning> {
        normal_form::detuning(&self.traced()?, self.periodic_orbit(guess, 1)?, order)
    }

    /// The Hamiltonian about `at`, up to this degree, whose flow for the time `step` is the map.
    ///
    /// # Errors
    /// If the step is too long for a logarithm or on a resonance, the map is not symplectic, or the order is too large.
    fn hamiltonian(&self, at: State<T, N>, order: usize, step: f64) -> Result<Hamiltonian> {
        hamiltonian::hamiltonian(&self.traced()?, &widen(at.as_slice()), order, step)
    }
}

/// Marks a whole network.
pub struct Whole;

/// Marks a member of a family, or a part.
pub struct OfFamily;

impl<T: Real, const N: usize, Net: Network<T, N> + SymplecticMap<T, N>> Expand<T, N, Whole> for Net {
    fn traced(&self) -> Result<Traced<'static>> {
        Expand::<T, N, OfFamily>::traced(&self.at([]))
    }
}

impl<T: Real, const N: usize, const K: usize, Net, const PART: usize, const C: usize> Expand<T, N, OfFamily>
    for Member<'_, Net, T, K, PART, C>
where
    Net: Network<T, N, K> + Walk<T, N, K, PART>,
{
    fn traced(&self) -> Result<Traced<'static>> {
        let (trace, parameters) = self.trace::<N>();
        Traced::new(trace, widen(parameters), N, Stop(None))
    }
}
