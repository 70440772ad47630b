//! The interface between maps and integrators.

mod compose;
mod differences;
mod orbit;
mod track;

pub use compose::{Inverse, Then};
pub use orbit::Orbit;
pub use track::Bunch;

use crate::{Jacobian, Real, State};

/// An invertible map of phase space that keeps the symplectic form. Nothing here uses the heap.
///
/// Networks implement it, and so do references and boxes, also of `dyn SymplecticMap`. For an exact step of
/// your own, write `forward` and `inverse`:
///
/// ```
/// # use symplecto_runtime::{State, SymplecticMap};
/// struct Drift(f64);
///
/// impl<const N: usize> SymplecticMap<f64, N> for Drift {
///     fn forward(&self, z: State<f64, N>) -> State<f64, N> {
///         State::new(z.q + z.p * self.0, z.p)
///     }
///     fn inverse(&self, z: State<f64, N>) -> State<f64, N> {
///         Drift(-self.0).forward(z)
///     }
/// }
///
/// let z = State::new([0.0], [1.0]);
/// assert_eq!(Drift(0.5).orbit(z).nth(4), Some(State::new([2.0], [1.0])));
/// ```
pub trait SymplecticMap<T: Real, const N: usize> {
    /// The image of `z`. It never wraps angles.
    fn forward(&self, z: State<T, N>) -> State<T, N>;

    /// The state whose image is `z`.
    fn inverse(&self, z: State<T, N>) -> State<T, N>;

    /// The image of `z`, and of a deviation `v` from it, without forming the Jacobian.
    ///
    /// A network's is exact. The default takes finite differences with steps in proportion to the state,
    /// which keep about two thirds of the digits; override it if you know the derivative.
    fn tangent(&self, z: State<T, N>, v: State<T, N>) -> (State<T, N>, State<T, N>) {
        differences::tangent(self, z, v)
    }

    /// [`SymplecticMap::tangent`] in place, with one deviation for each state. A network does so on vector instructions.
    ///
    /// # Panics
    /// If the slices differ in length.
    fn tangent_all(&self, states: &mut [State<T, N>], deviations: &mut [State<T, N>]) {
        assert_eq!(states.len(), deviations.len(), "`tangent_all` needs one deviation for each state");
        states.iter_mut().zip(deviations).for_each(|(z, v)| (*z, *v) = self.tangent(*z, *v));
    }

    /// The Jacobian at `z`. Its 4N² numbers are on the stack, so for N in the hundreds use `tangent`.
    fn jacobian(&self, z: State<T, N>) -> Jacobian<T, N> {
        let mut jacobian = Jacobian::identity();
        for j in 0..2 * N {
            jacobian.set_column(j, self.tangent(z, jacobian.column(j)).1);
        }
        jacobian
    }

    /// `z` with its angles, if the map has any, in [−π, π). Orbits and batches apply it after each step.
    #[inline(always)]
    fn wrap(&self, z: State<T, N>) -> State<T, N> {
        z
    }

    /// The endless orbit of `z`. Item 0 is `z`.
    #[inline]
    fn orbit(&self, z: State<T, N>) -> Orbit<&Self, T, N>
    where
        Self: Sized,
    {
        Orbit::new(self, z)
    }

    /// The endless orbit of `z` under the inverse. Item 0 is `z`.
    fn backward_orbit(&self, z: State<T, N>) -> Orbit<Inverse<&Self>, T, N>
    where
        Self: Sized,
    {
        Orbit::new(Inverse(self), z)
    }

    /// Replaces every state by its image. Like `forward`, it never wraps angles. A network does so on vector
    /// instructions.
    fn forward_all(&self, states: &mut [State<T, N>]) {
        states.iter_mut().for_each(|z| *z = self.forward(*z));
    }

    /// Replaces every state by its preimage, and never wraps angles.
    fn inverse_all(&self, states: &mut [State<T, N>]) {
        states.iter_mut().for_each(|z| *z = self.inverse(*z));
    }

    /// Takes `steps` steps from every state. A network does so on vector instructions.
    fn advance(&self, states: &mut [State<T, N>], steps: usize) {
        for z in states {
            *z = (0..steps).fold(*z, |z, _| self.wrap(self.forward(z)));
        }
    }

    /// Takes `steps` steps back from every state.
    fn rewind(&self, states: &mut [State<T, N>], steps: usize) {
        for z in states {
            *z = (0..steps).fold(*z, |z, _| self.wrap(self.inverse(z)));
        }
    }

    /// Advances `states`, and after every `stride` steps copies them to the next `states.len()` places of
    /// `frames`, for as long as a whole frame fits. Returns the number of frames.
    fn record(&self, states: &mut [State<T, N>], stride: usize, frames: &mut [State<T, N>]) -> usize {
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
    ///
    /// # Panics
    /// If `lost` and `states` differ in length.
    fn track(
        &self,
        states: &mut [State<T, N>],
        turns: usize,
        inside: impl Fn(&State<T, N>) -> bool,
        lost: &mut [Option<usize>],
    ) -> usize
    where
        Self: Sized,
    {
        track::track(self, states, turns, inside, lost)
    }

    /// This map and then `next`. References are maps too: `drift.then(&net).then(drift)`.
    fn then<B: SymplecticMap<T, N>>(self, next: B) -> Then<Self, B>
    where
        Self: Sized,
    {
        Then(self, next)
    }

    /// The inverse, as a map.
    fn inverted(&self) -> Inverse<&Self>
    where
        Self: Sized,
    {
        Inverse(self)
    }
}
