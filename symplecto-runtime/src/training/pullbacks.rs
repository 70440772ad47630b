//! The pullbacks of a batch, for losses that pass through the network more than once.

use super::gradient::{Choose, Training};
use super::workspace::Workspace;
use crate::blocks::Phase;
use crate::engine::{Engine, dispatch, outline};
use crate::maths::{Lane, Real};
use crate::{Network, State};

struct Pullbacks<'a, T, const N: usize, const K: usize, Net> {
    net: &'a Net,
    inputs: &'a [State<T, N>],
    parameters: &'a [[T; K]],
    cotangents: &'a mut [State<T, N>],
    gradient: &'a mut [T],
    scratch: &'a mut [T],
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Training<T>
    for Pullbacks<'_, T, N, K, Net>
{
    type Output = ();

    #[inline(always)]
    fn run<E: Engine<Real = T>>(self, e: E) {
        let Self { net, inputs, parameters, cotangents, gradient, scratch } = self;
        outline!(e, {
            let (mut space, mut w) = (Workspace::new(e, net, scratch), Phase::filled(e.zero()));
            e.clear(&Net::LAYOUT, space.cells);
            let (width, none) = (E::Number::WIDTH, State::zero());
            for first in (0..inputs.len()).step_by(width) {
                let count = width.min(inputs.len() - first);
                let cotangents = &mut cotangents[first..first + count];
                space.forward(count, |s| first + s, inputs, parameters);
                // Spare lanes get no cotangent.
                w.gather(width, |s| cotangents.get(s).unwrap_or(&none));
                space.pull(&mut w);
                w.scatter(cotangents);
            }
            e.total(&Net::LAYOUT, space.cells, gradient);
        })
    }
}

/// Carries each cotangent from its input's image back to the input, and sets `gradient` to the sum of their
/// gradients in the weights.
///
/// # Panics
/// If `parameters` or `cotangents` is shorter than `inputs`, `gradient` than the weights, or `scratch` than
/// [`gradient_scratch`](super::gradient_scratch).
pub fn pullbacks<T: Real, const N: usize, const K: usize>(
    net: &impl Network<T, N, K>,
    inputs: &[State<T, N>],
    parameters: &[[T; K]],
    cotangents: &mut [State<T, N>],
    gradient: &mut [T],
    scratch: &mut [T],
) {
    dispatch(Choose::<_, N>(Pullbacks { net, inputs, parameters, cotangents, gradient, scratch }));
}
