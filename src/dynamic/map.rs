//! The calls of a map, on flat slices.

use std::f64::consts::TAU;

use symplecto_runtime::interpreter::{self, Interpreter, Kernels};
use symplecto_runtime::{Bunch, flatten_mut};

use super::DynNetwork;
use crate::{Jacobian, Real, State, SymplecticMap};

/// One member of a family of maps made at run time, or of a named part of it.
#[derive(Clone, Copy)]
pub struct DynMember<'a, T> {
    pub(super) net: Interpreter<'a, T>,
    pub(super) planes: usize,
    pub(super) parameters: &'a [T],
    /// Ends an analysis when it is set.
    #[cfg(feature = "analysis")]
    pub(super) stop: Option<&'a std::sync::atomic::AtomicBool>,
}

impl<'a, T: Real> DynMember<'a, T> {
    #[inline]
    #[track_caller]
    pub(super) fn new(net: Interpreter<'a, T>, planes: usize, parameters: &'a [T]) -> Self {
        let (names, found) = (net.layout.parameters, parameters.len());
        assert!(
            found == names.len(),
            "the network has the parameters {names:?}, and was given {found}: pass one for each to `at`"
        );
        Self {
            net,
            planes,
            parameters,
            #[cfg(feature = "analysis")]
            stop: None,
        }
    }

    /// How many states there are.
    #[inline]
    #[track_caller]
    fn count(self, states: &[T]) -> usize {
        let (found, width) = (states.len(), 2 * self.planes);
        assert!(found.is_multiple_of(width), "{found} numbers are not whole states of {width}");
        found / width
    }

    #[inline]
    #[track_caller]
    fn one(self, z: &[T]) -> &[T] {
        assert!(z.len() == 2 * self.planes, "a state has {} numbers, not {}", 2 * self.planes, z.len());
        z
    }

    #[inline]
    #[track_caller]
    fn steps(self, undo: bool, states: &mut [T], steps: usize, wrap: bool) {
        let kernels = Kernels::get();
        if states.len() == 2 * self.planes && steps == 1 && !wrap {
            kernels.image[usize::from(undo)](self.net, self.parameters, states);
        } else if self.count(states) > 0 {
            kernels.advance[usize::from(undo)](self.net, self.parameters, states, steps, wrap);
        }
    }
}

impl<T: Real> DynMap<T> for DynMember<'_, T> {
    #[inline]
    fn member(&self) -> DynMember<'_, T> {
        *self
    }
}

/// [`SymplecticMap`] for an N that is known only at run time. A state is 2N numbers, q and then p, and `states` are any
/// number of those in a row.
///
/// Every call panics if a slice has another length, or if this is a family that was not given its parameters.
pub trait DynMap<T: Real> {
    #[doc(hidden)]
    fn member(&self) -> DynMember<'_, T>;

    /// The images of `states`. It never wraps angles.
    #[track_caller]
    fn forward(&self, states: &[T]) -> Vec<T> {
        let mut images = states.to_vec();
        self.forward_all(&mut images);
        images
    }

    /// The states whose images these are.
    #[track_caller]
    fn inverse(&self, states: &[T]) -> Vec<T> {
        let mut sources = states.to_vec();
        self.inverse_all(&mut sources);
        sources
    }

    /// [`DynMap::forward`] in place.
    #[inline]
    #[track_caller]
    fn forward_all(&self, states: &mut [T]) {
        self.member().steps(false, states, 1, false);
    }

    /// [`DynMap::inverse`] in place.
    #[inline]
    #[track_caller]
    fn inverse_all(&self, states: &mut [T]) {
        self.member().steps(true, states, 1, false);
    }

    /// Takes `steps` steps from every state, and wraps its angles after each.
    #[track_caller]
    fn advance(&self, states: &mut [T], steps: usize) {
        self.member().steps(false, states, steps, true);
    }

    /// Takes `steps` steps back from every state.
    #[track_caller]
    fn rewind(&self, states: &mut [T], steps: usize) {
        self.member().steps(true, states, steps, true);
    }

    /// [`DynMap::advance`] on all cores, with the same bits.
    #[track_caller]
    fn par_advance(&self, states: &mut [T], steps: usize) {
        let map = self.member();
        map.count(states);
        crate::train::share(states, 2 * map.planes, steps, &|states, steps| map.advance(states, steps));
    }

    /// Brings the angles of `states` into [−π, π).
    #[track_caller]
    fn wrap(&self, states: &mut [T]) {
        let map = self.member();
        map.count(states);
        interpreter::wrap(states, map.planes, map.net.layout.angles);
    }

    /// The image of the state `z`, and of a deviation `v` from it.
    #[track_caller]
    fn tangent(&self, z: &[T], v: &[T]) -> (Vec<T>, Vec<T>) {
        let map = self.member();
        let (mut image, mut v) = (map.one(z).to_vec(), map.one(v).to_vec());
        (Kernels::get().tangent)(map.net, map.parameters, z, &mut image, &mut v);
        (image, v)
    }

    /// [`DynMap::tangent`] in place, with one deviation for each state.
    #[track_caller]
    fn tangent_all(&self, states: &mut [T], deviations: &mut [T]) {
        let map = self.member();
        map.count(states);
        (Kernels::get().tangent_all)(map.net, map.parameters, states, deviations);
    }

    /// The 2N × 2N Jacobian at the state `z`, row by row.
    #[track_caller]
    fn jacobian(&self, z: &[T]) -> Vec<T> {
        let map = self.member();
        (Kernels::get().jacobian)(map.net, map.parameters, map.one(z))
    }

    /// For a loss of your own with the gradient `dw` at the image of `z`: returns its gradient at `z`, and adds its
    /// gradient in the weights to `gradient`, which starts as [`DynNetwork::zeroed`].
    #[track_caller]
    fn pullback(&self, z: &[T], dw: &[T], gradient: &mut DynNetwork<T>) -> Vec<T> {
        let map = self.member();
        let same = gradient.formula() == map.net.layout.formula && gradient.planes() == map.planes;
        assert!(same, "the gradient is of another network");
        let mut dz = map.one(dw).to_vec();
        (Kernels::get().pullback)(map.net, map.parameters, map.one(z), &mut dz, gradient.params_mut());
        dz
    }

    /// The endless orbit of the state `z`. Item 0 is `z`.
    #[track_caller]
    fn orbit(&self, z: &[T]) -> DynOrbit<'_, T> {
        let map = self.member();
        let (z, image, turns) = (map.one(z).to_vec(), z.to_vec(), vec![0; map.planes]);
        DynOrbit { map, undo: false, z, image, turns, started: false }
    }

    /// The endless orbit of the state `z` under the inverse. Item 0 is `z`.
    #[track_caller]
    fn backward_orbit(&self, z: &[T]) -> DynOrbit<'_, T> {
        DynOrbit { undo: true, ..self.orbit(z) }
    }

    /// Advances `states`, and after every `stride` steps copies them to the next `states.len()` places of `frames`, for
    /// as long as a whole frame fits. Returns the number of frames.
    #[track_caller]
    fn record(&self, states: &mut [T], stride: usize, frames: &mut [T]) -> usize {
        let count = frames.len().checked_div(states.len()).unwrap_or(0);
        for frame in 0..count {
            self.advance(states, stride);
            frames[frame * states.len()..][..states.len()].copy_from_slice(states);
        }
        count
    }

    /// Advances each state for up to `turns` steps, while it is finite and `inside`. Returns how many survive.
    ///
    /// `lost[i]` becomes the turn after which state `i` was first outside (0 if it started there), or `None`.
    /// A lost particle keeps its first state outside or, if that overflowed, its last finite one.
    #[track_caller]
    fn track(
        &self,
        states: &mut [T],
        turns: usize,
        inside: impl Fn(&[T]) -> bool,
        lost: &mut [Option<usize>],
    ) -> usize {
        let map = self.member();
        assert_eq!(map.count(states), lost.len(), "`track` needs one place in `lost` for each state");
        let (width, members) = (2 * map.planes, &mut [(0, 0); 64]);
        let bunch = Bunch { width, states: &mut vec![T::zero(); members.len() * width], members };
        bunch.track(states, turns, |bunch| map.advance(bunch, 1), inside, lost)
    }

    /// The same map as a [`SymplecticMap`], to compose with steps of your own. `None` unless it has `N` planes.
    #[track_caller]
    fn with_planes<const N: usize>(&self) -> Option<WithPlanes<'_, T, N>> {
        Some(WithPlanes(self.member())).filter(|map| map.0.planes == N)
    }
}

/// The endless sequence z, f(z), f(f(z)), …, with the angles of all but the first in [−π, π).
#[derive(Clone)]
pub struct DynOrbit<'a, T> {
    map: DynMember<'a, T>,
    undo: bool,
    z: Vec<T>,
    image: Vec<T>,
    turns: Vec<i64>,
    started: bool,
}

impl<T: Real> DynOrbit<'_, T> {
    /// The whole turns that each angle has lost to wrapping, as in [`Orbit::turns`](crate::Orbit::turns).
    pub fn turns(&self) -> &[i64] {
        &self.turns
    }

    /// The next item, without allocating it.
    #[inline]
    pub fn step(&mut self) -> &[T] {
        if std::mem::replace(&mut self.started, true) {
            self.map.steps(self.undo, &mut self.z, 1, false);
            if self.map.net.layout.angles != 0 {
                self.image.copy_from_slice(&self.z);
                self.map.wrap(&mut self.z);
                for (turns, (image, z)) in self.turns.iter_mut().zip(self.image.iter().zip(&self.z)) {
                    *turns = turns.saturating_add(((*image - *z).to_f64() / TAU).round() as i64);
                }
            }
        }
        &self.z
    }
}

impl<T: Real> Iterator for DynOrbit<'_, T> {
    type Item = Vec<T>;

    fn next(&mut self) -> Option<Vec<T>> {
        Some(self.step().to_vec())
    }

    fn nth(&mut self, n: usize) -> Option<Vec<T>> {
        (0..n).for_each(|_| _ = self.step());
        self.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}

/// A [`DynMap`] that is known to have `N` planes.
#[derive(Clone, Copy)]
pub struct WithPlanes<'a, T, const N: usize>(DynMember<'a, T>);

impl<T: Real, const N: usize> SymplecticMap<T, N> for WithPlanes<'_, T, N> {
    fn forward(&self, mut z: State<T, N>) -> State<T, N> {
        self.0.forward_all(z.as_mut_slice());
        z
    }
    fn inverse(&self, mut z: State<T, N>) -> State<T, N> {
        self.0.inverse_all(z.as_mut_slice());
        z
    }
    fn tangent(&self, z: State<T, N>, v: State<T, N>) -> (State<T, N>, State<T, N>) {
        let (z, v) = self.0.tangent(z.as_slice(), v.as_slice());
        (State::from_fn(|i| z[i]), State::from_fn(|i| v[i]))
    }
    fn tangent_all(&self, states: &mut [State<T, N>], deviations: &mut [State<T, N>]) {
        self.0.tangent_all(flatten_mut(states), flatten_mut(deviations));
    }
    fn jacobian(&self, z: State<T, N>) -> Jacobian<T, N> {
        let rows = self.0.jacobian(z.as_slice());
        let block = |top: usize, left: usize| {
            crate::nalgebra::SMatrix::from_fn(|i, j| rows[(top + i) * 2 * N + left + j])
        };
        Jacobian { qq: block(0, 0), qp: block(0, N), pq: block(N, 0), pp: block(N, N) }
    }
    fn wrap(&self, mut z: State<T, N>) -> State<T, N> {
        self.0.wrap(z.as_mut_slice());
        z
    }
    fn forward_all(&self, states: &mut [State<T, N>]) {
        self.0.forward_all(flatten_mut(states));
    }
    fn inverse_all(&self, states: &mut [State<T, N>]) {
        self.0.inverse_all(flatten_mut(states));
    }
    fn advance(&self, states: &mut [State<T, N>], steps: usize) {
        self.0.advance(flatten_mut(states), steps);
    }
    fn rewind(&self, states: &mut [State<T, N>], steps: usize) {
        self.0.rewind(flatten_mut(states), steps);
    }
}
