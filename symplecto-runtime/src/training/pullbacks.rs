//! The pullbacks of a batch, for losses that pass through the network more than once.

use super::gradient::{Choose, Training};
use super::workspace::Workspace;
use crate::blocks::Phase;
use crate::engine::{Engine, dispatch, outline};
use crate::lanes::Pick;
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
    const DEBUG: bool = Net::DEBUG;
    type Output = ();

    #[inline(always)]
    fn run<E: Engine<Real = T>>(self, e: E) {
        let Self { net, inputs, parameters, cotangents, gradient, scratch } = self;
        outline!(e, {
            let (mut space, mut w) = (Workspace::new(e, net, scratch), Phase::filled(e.zero()));
            space.clear();
            for first in (0..inputs.len()).step_by(E::Number::WIDTH) {
                let pick = Pick::range(first, E::Number::WIDTH.min(inputs.len() - first));
                space.forward(pick, inputs, parameters);
                pick.states(cotangents, &mut w);
                let used = pick.used(e.zero());
                for j in 0..2 * N {
                    *w.component(j) = *w.component(j) * used;
                }
                space.pull(&mut w);
                w.scatter(&mut cotangents[first..first + pick.count]);
            }
            space.total(gradient);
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
    dispatch(Choose::<_, N>(
        inputs.len(),
        Pullbacks { net, inputs, parameters, cotangents, gradient, scratch },
    ));
}
