//! Each sample's own derivatives, which are the rows of a least-squares Jacobian.

use super::workspace::{Lengths, Workspace};
use crate::chain::{Chain, fits};
use crate::dim::Len;
use crate::engine::{Engine, SampleLanes, Target, Task, dispatch, outline};
use crate::flat;
use crate::lanes::Pick;
use crate::layout::Room;
use crate::maths::{Lane, Real};

/// The derivatives of one component of the images of a few consecutive samples.
///
/// The number for sample `first + s` and entry `i` is at `i * width + s`, for `s < count`.
#[derive(Clone, Copy, Debug)]
pub struct JacobianRows<'a, T> {
    /// The index of the first sample.
    pub first: usize,
    /// How many samples there are.
    pub count: usize,
    /// The stride between entries: at least `count`, and at most 16.
    pub width: usize,
    /// Which of the 2N components.
    pub component: usize,
    /// Its gradient in the weights.
    pub by_weight: &'a [T],
    /// Its gradient in q.
    pub by_q: &'a [T],
    /// Its gradient in p.
    pub by_p: &'a [T],
}

struct Job<'a, T> {
    inputs: &'a [T],
    parameters: &'a [T],
    scratch: &'a mut [T],
    visit: &'a mut dyn FnMut(JacobianRows<T>),
}

/// Runs the job, if there is one, and gives the length of its scratch.
struct Differentiate<'a, T, C>(C, Option<Job<'a, T>>);

impl<T: Real, C: Chain<T>> Differentiate<'_, T, C> {
    /// The engine's cells must be as wide as its numbers, so that no two samples share a lane.
    #[inline(always)]
    fn with<E: Engine<Real = T>>(self, e: E) -> usize {
        let Self(chain, Some(Job { inputs, parameters, scratch, visit })) = self else {
            return Lengths::of::<E, C>(self.0).numbers::<E>();
        };
        let len = scratch.len();
        outline!(e, {
            let (width, components) = (E::Number::WIDTH, 2 * chain.planes().get());
            let (mut space, samples) = (Workspace::new(e, chain, scratch), inputs.len() / components);
            let (mut image, mut w) = (space.state(), space.state());
            for first in (0..samples).step_by(width) {
                let count = width.min(samples - first);
                space.forward(Pick::range(first, count), inputs, parameters);
                image.set(&space.z);
                for component in 0..components {
                    for j in 0..components {
                        *w.component(j) = e.splat(if j == component { T::one() } else { T::zero() });
                    }
                    space.cells.fill(e.zero_cell());
                    space.z.set(&image);
                    space.pull(&mut w);
                    let (by_weight, by_q, by_p) =
                        (flat::reals(space.cells), flat::reals(w.q.as_ref()), flat::reals(w.p.as_ref()));
                    visit(JacobianRows { first, count, width, component, by_weight, by_q, by_p });
                }
            }
        });
        len
    }
}

impl<T: Real, C: Chain<T>> Task<T> for Differentiate<'_, T, C> {
    type Output = usize;
    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) -> usize {
        if const { fits::<W, C>(Room::NONE) } {
            self.with(SampleLanes::<W>(vector))
        } else {
            self.with(vector.point())
        }
    }
}

pub fn rows_scratch<T: Real, C: Chain<T>>(chain: C) -> usize {
    dispatch(Differentiate(chain, None))
}

pub fn jacobian_rows<T: Real, C: Chain<T>>(
    chain: C,
    inputs: &[T],
    parameters: &[T],
    scratch: &mut [T],
    visit: &mut dyn FnMut(JacobianRows<T>),
) {
    dispatch(Differentiate(chain, Some(Job { inputs, parameters, scratch, visit })));
}
