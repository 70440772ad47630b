//! The pullbacks of a batch, for losses that pass through the network more than once.

use super::gradient::{Choose, Training};
use super::workspace::Workspace;
use crate::chain::Chain;
use crate::dim::Len;
use crate::engine::{Engine, dispatch, outline};
use crate::lanes::Pick;
use crate::maths::{Lane, Real};

struct Pullbacks<'a, T, C> {
    chain: C,
    inputs: &'a [T],
    parameters: &'a [T],
    cotangents: &'a mut [T],
    gradient: &'a mut [T],
    scratch: &'a mut [T],
}

impl<T: Real, C: Chain<T>> Training<T> for Pullbacks<'_, T, C> {
    type Chain = C;
    type Output = ();

    #[inline(always)]
    fn run<E: Engine<Real = T>>(self, e: E) {
        let Self { chain, inputs, parameters, cotangents, gradient, scratch } = self;
        outline!(e, {
            let (mut space, width) = (Workspace::new(e, chain, scratch), 2 * chain.planes().get());
            let (mut w, samples) = (space.state(), inputs.len() / width);
            space.clear();
            for first in (0..samples).step_by(E::Number::WIDTH) {
                let pick = Pick::range(first, E::Number::WIDTH.min(samples - first));
                space.forward(pick, inputs, parameters);
                pick.states(cotangents, &mut w);
                let used = pick.used(e.zero());
                for j in 0..width {
                    *w.component(j) = *w.component(j) * used;
                }
                space.pull(&mut w);
                w.scatter(pick.count, &mut cotangents[first * width..]);
            }
            space.total(gradient);
        })
    }
}

pub fn pullbacks<T: Real, C: Chain<T>>(
    chain: C,
    inputs: &[T],
    parameters: &[T],
    cotangents: &mut [T],
    gradient: &mut [T],
    scratch: &mut [T],
) {
    let samples = inputs.len() / (2 * chain.planes().get());
    dispatch(Choose(samples, Pullbacks { chain, inputs, parameters, cotangents, gradient, scratch }));
}
