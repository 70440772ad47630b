//! Each sample's own derivatives, which are the rows of a least-squares Jacobian.

use super::workspace::{Lengths, Workspace};
use crate::blocks::Phase;
use crate::engine::{Engine, Samples, Target, Task, dispatch, outline};
use crate::lanes::Pick;
use crate::layout::Room;
use crate::maths::{Lane, Real};
use crate::member::fits;
use crate::{Network, State, flat};

/// The derivatives of one component of the images of a few consecutive samples.
///
/// The number for sample `first + s` and entry `i` is at `i * width + s`, for `s < count`.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a, T> {
    /// The index of the first sample.
    pub first: usize,
    /// How many samples there are.
    pub count: usize,
    /// The stride between entries: at least `count`, and at most 16.
    pub width: usize,
    /// Which of the 2N components.
    pub component: usize,
    /// Its value: one entry.
    pub value: &'a [T],
    /// Its gradient in the weights.
    pub by_weight: &'a [T],
    /// Its gradient in q.
    pub by_q: &'a [T],
    /// Its gradient in p.
    pub by_p: &'a [T],
}

struct Job<'a, T, const N: usize, const K: usize> {
    inputs: &'a [State<T, N>],
    parameters: &'a [[T; K]],
    scratch: &'a mut [T],
    visit: &'a mut dyn FnMut(Rows<T>),
}

/// Runs the job, if there is one, and gives the length of its scratch.
struct Differentiate<'a, T, const N: usize, const K: usize, Net>(&'a Net, Option<Job<'a, T, N, K>>);

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Differentiate<'_, T, N, K, Net> {
    /// The engine's cells must be as wide as its numbers, so that no two samples share a lane.
    #[inline(always)]
    fn with<E: Engine<Real = T>>(self, e: E) -> usize {
        let Self(net, Some(Job { inputs, parameters, scratch, visit })) = self else {
            return Lengths::of::<E, N, K, Net>(self.0).numbers::<E>();
        };
        let (width, len) = (E::Number::WIDTH, scratch.len());
        outline!(e, {
            let mut space = Workspace::new(e, net, scratch);
            for first in (0..inputs.len()).step_by(width) {
                let count = width.min(inputs.len() - first);
                space.forward(Pick::range(first, count), inputs, parameters);
                let mut image = space.z;
                for component in 0..2 * N {
                    let mut w = Phase::filled(e.zero());
                    *w.component(component) = e.splat(T::one());
                    space.cells.fill(e.zero_cell());
                    space.z = image;
                    space.pull(&mut w);
                    let value = flat::reals(core::slice::from_ref(image.component(component)));
                    let (by_weight, by_q, by_p) =
                        (flat::reals(space.cells), flat::reals(&w.q), flat::reals(&w.p));
                    visit(Rows { first, count, width, component, value, by_weight, by_q, by_p });
                }
            }
        });
        len
    }
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Task<T>
    for Differentiate<'_, T, N, K, Net>
{
    type Output = usize;
    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) -> usize {
        if const { fits::<W>(N, Room::NONE, Net::DEBUG) } {
            self.with(Samples::<W>(vector))
        } else {
            self.with(vector.point())
        }
    }
}

/// The length of the scratch that [`jacobian_rows`] needs on this processor.
pub fn rows_scratch<T: Real, const N: usize, const K: usize>(net: &impl Network<T, N, K>) -> usize {
    dispatch(Differentiate::<T, N, K, _>(net, None))
}

/// Visits the derivatives of every component of every input's image: group by group of samples, and
/// within a group component by component.
///
/// # Panics
/// If `parameters` is shorter than `inputs`, or `scratch` than [`rows_scratch`].
pub fn jacobian_rows<T: Real, const N: usize, const K: usize>(
    net: &impl Network<T, N, K>,
    inputs: &[State<T, N>],
    parameters: &[[T; K]],
    scratch: &mut [T],
    visit: &mut dyn FnMut(Rows<T>),
) {
    dispatch(Differentiate(net, Some(Job { inputs, parameters, scratch, visit })));
}
