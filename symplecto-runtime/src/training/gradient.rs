//! The squared error of a chunk of samples, and its gradient.

use super::Batch;
use super::workspace::{Lengths, Workspace};
use crate::chain::{Chain, fits};
use crate::dim::{Dim, Len};
use crate::engine::{Engine, SampleLanes, Target, Task, dispatch, outline};
use crate::lanes::{self, PhaseBuffer, Pick};
use crate::layout::Room;
use crate::maths::{Lane, Real, Vector};
use crate::member::batch::advance;

/// The sum, over samples and components, of the squared error. It maps as many samples at a time as `states` and
/// `parameters` have room for.
pub fn squared_error<T: Real, C: Chain<T>>(
    chain: C,
    batch: Batch<T>,
    states: &mut [T],
    parameters: &mut [T],
) -> f64 {
    let (n, k, mut sum) = (chain.planes().get(), chain.family().get(), 0.0);
    let size = states.len() / (2 * n);
    for first in (0..batch.count()).step_by(size) {
        let count = size.min(batch.count() - first);
        for s in 0..count {
            let i = batch.index(first + s);
            states[2 * n * s..][..2 * n].copy_from_slice(&batch.inputs[2 * n * i..][..2 * n]);
            parameters[k * s..][..k].copy_from_slice(&batch.parameters[k * i..][..k]);
        }
        advance::<T, C, false>(chain, &parameters[..k * count], &mut states[..2 * n * count], 1, false);
        for s in 0..count {
            let (residual, start) = (&mut states[2 * n * s..][..2 * n], 2 * n * batch.index(first + s));
            residual.iter_mut().zip(&batch.targets[start..]).for_each(|(image, &target)| *image -= target);
            lanes::wrap(&mut residual[..n], batch.circular);
            sum += residual.iter().map(|r| r.to_f64() * r.to_f64()).sum::<f64>();
        }
    }
    sum
}

/// Work for the engine that suits training.
pub trait Training<T: Real>: Sized {
    type Chain: Chain<T>;
    type Output;
    fn run<E: Engine<Real = T>>(self, e: E) -> Self::Output;
}

/// The number of samples, and the work.
pub struct Choose<X>(pub usize, pub X);

impl<T: Real, X: Training<T>> Task<T> for Choose<X> {
    type Output = X::Output;
    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) -> X::Output {
        if const { fits::<W::Tile, X::Chain>(Room::NONE) } && self.0 > W::Tile::WIDTH / 2 {
            self.1.run(SampleLanes::<W::Tile>(vector))
        } else if const { fits::<W, X::Chain>(Room::NONE) } {
            self.1.run(SampleLanes::<W>(vector))
        } else {
            self.1.run(vector.point())
        }
    }
}

struct Size<C>(C);

impl<T: Real, C: Chain<T>> Training<T> for Size<C> {
    type Chain = C;
    type Output = usize;
    fn run<E: Engine<Real = T>>(self, _: E) -> usize {
        Lengths::of::<E, C>(self.0).numbers::<E>()
    }
}

pub fn gradient_scratch<T: Real, C: Chain<T>>(chain: C) -> usize {
    let [few, many] = [1, usize::MAX].map(|samples| dispatch(Choose(samples, Size(chain))));
    few.max(many)
}

struct Gradient<'a, T, C> {
    chain: C,
    batch: Batch<'a, T>,
    factor: T,
    gradient: &'a mut [T],
    scratch: &'a mut [T],
}

impl<T: Real, C: Chain<T>> Training<T> for Gradient<'_, T, C> {
    type Chain = C;
    type Output = f64;

    #[inline(always)]
    fn run<E: Engine<Real = T>>(self, e: E) -> f64 {
        let Self { chain, batch, factor, gradient, scratch } = self;
        outline!(e, {
            let mut space = Workspace::new(e, chain, scratch);
            space.clear();
            let (mut w, mut sum) = (space.state(), 0.0);
            for first in (0..batch.count()).step_by(E::Number::WIDTH) {
                let count = E::Number::WIDTH.min(batch.count() - first);
                let pick = Pick { first: batch.first + first, count, order: batch.order };
                space.forward(pick, batch.inputs, batch.parameters);
                sum += cotangent(&batch, pick, factor, chain.planes(), &space.z, &mut w);
                space.pull(&mut w);
            }
            space.total(gradient);
            sum
        })
    }
}

/// Returns the squared error of the images `z`, and sets `w` to `factor` times its gradient in them.
#[inline(always)]
fn cotangent<E: Engine, N: Dim>(
    batch: &Batch<E::Real>,
    pick: Pick,
    factor: E::Real,
    n: N,
    z: &PhaseBuffer<E, N>,
    w: &mut PhaseBuffer<E, N>,
) -> f64 {
    outline!(z.q[0].fold(), {
        pick.states(batch.targets, w);
        for i in 0..n.get() {
            (w.q[i], w.p[i]) = (z.q[i] - w.q[i], z.p[i] - w.p[i]);
        }
        w.wrap(batch.circular);
        let (mut squares, used) = (z.q[0].constant(0.0), pick.used(z.q[0]));
        for j in 0..2 * n.get() {
            let residual = w.component(j);
            squares = (used * *residual).mul_add(*residual, squares);
            *residual = used * *residual * used.splat(factor + factor);
        }
        squares.fold().sum().to_f64()
    })
}

pub fn squared_error_gradient<T: Real, C: Chain<T>>(
    chain: C,
    batch: Batch<T>,
    factor: T,
    gradient: &mut [T],
    scratch: &mut [T],
) -> f64 {
    assert_eq!(gradient.len(), chain.weights().len(), "the gradient needs one place for each weight");
    dispatch(Choose(batch.count(), Gradient { chain, batch, factor, gradient, scratch }))
}
