//! The squared error of a chunk of samples, and its gradient.

use super::Samples;
use super::workspace::{Lengths, Workspace};
use crate::blocks::Phase;
use crate::engine::{self, Engine, Room, Target, Task, dispatch, outline};
use crate::maths::{Lane, Real, Scalar};
use crate::member::fits;
use crate::{Network, State, flat};

/// The sum, over samples and components, of the squared error.
pub fn squared_error<T: Real, const N: usize, const K: usize>(
    net: &impl Network<T, N, K>,
    samples: Samples<T, N, K>,
) -> f64 {
    if const { size_of::<State<T, N>>() <= 256 } {
        in_groups::<T, N, K, 256>(net, samples)
    } else if const { size_of::<State<T, N>>() <= 4096 } {
        in_groups::<T, N, K, 64>(net, samples)
    } else {
        in_groups::<T, N, K, 1>(net, samples)
    }
}

fn in_groups<T: Real, const N: usize, const K: usize, const SIZE: usize>(
    net: &impl Network<T, N, K>,
    samples: Samples<T, N, K>,
) -> f64 {
    let (mut states, mut parameters, mut sum) = ([State::zero(); SIZE], [[T::zero(); K]; SIZE], 0.0);
    for first in (0..samples.count()).step_by(SIZE) {
        let count = SIZE.min(samples.count() - first);
        for s in 0..count {
            let i = samples.index(first + s);
            (states[s], parameters[s]) = (samples.inputs[i], samples.parameters[i]);
        }
        super::images(net, &mut states[..count], &parameters[..count]);
        for s in 0..count {
            let i = samples.index(first + s);
            let mut residual = Phase::from(&(states[s] - samples.targets[i]));
            residual.wrap(samples.circular);
            let weight = |j| samples.weights.map_or(1.0, |weights| weights[i][j].to_f64());
            let square = |Scalar(r): Scalar<T>| r.to_f64() * r.to_f64();
            sum += (0..2 * N).map(|j| weight(j) * square(*residual.component(j))).sum::<f64>();
        }
    }
    sum
}

/// Work for the engine that suits training on `N` planes.
pub trait Training<T: Real>: Sized {
    type Output;
    fn run<E: Engine<Real = T>>(self, e: E) -> Self::Output;
}

pub struct Choose<X, const N: usize>(pub X);

impl<T: Real, X: Training<T>, const N: usize> Task<T> for Choose<X, N> {
    type Output = X::Output;
    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) -> X::Output {
        if const { fits::<W::Tile>(N, Room::NONE) } {
            self.0.run(engine::Samples::<W::Tile>(vector))
        } else {
            self.0.run(vector.point())
        }
    }
}

struct Size<'a, Net, const N: usize, const K: usize>(&'a Net);

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Training<T> for Size<'_, Net, N, K> {
    type Output = usize;
    fn run<E: Engine<Real = T>>(self, _: E) -> usize {
        Lengths::of::<E, N, K, Net>(self.0).numbers::<E>()
    }
}

/// The length of the scratch that [`squared_error_gradient`] needs on this processor.
pub fn gradient_scratch<T: Real, const N: usize, const K: usize>(net: &impl Network<T, N, K>) -> usize {
    dispatch(Choose::<_, N>(Size::<_, N, K>(net)))
}

struct Gradient<'a, T, const N: usize, const K: usize, Net> {
    net: &'a Net,
    samples: Samples<'a, T, N, K>,
    factor: T,
    gradient: &'a mut [T],
    scratch: &'a mut [T],
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Training<T>
    for Gradient<'_, T, N, K, Net>
{
    type Output = f64;

    #[inline(always)]
    fn run<E: Engine<Real = T>>(self, e: E) -> f64 {
        let Self { net, samples, factor, gradient, scratch } = self;
        outline!(e, {
            let mut space = Workspace::new(e, net, scratch);
            e.clear(&Net::LAYOUT, space.cells);
            let (mut w, mut weights, mut sum) =
                (Phase::filled(e.zero()), Phase::filled(e.splat(T::one())), 0.0);
            for first in (0..samples.count()).step_by(E::Number::WIDTH) {
                let (count, index) =
                    (E::Number::WIDTH.min(samples.count() - first), |s| samples.index(first + s));
                space.forward(count, index, samples.inputs, samples.parameters);
                w.gather(count, |s| &samples.targets[index(s)]);
                if let Some(given) = samples.weights {
                    weights.gather(count, |s| &given[index(s)]);
                }
                for j in 0..2 * N {
                    *w.component(j) = *space.z.component(j) - *w.component(j);
                }
                if const { Net::LAYOUT.angles != 0 } {
                    w.wrap(samples.circular);
                }
                // Spare lanes get no cotangent.
                let (mut squares, mut slope) = ([e.zero()], [e.splat(factor + factor)]);
                flat::unpack_mut(&mut slope)[count..].fill(Scalar(T::zero()));
                for j in 0..2 * N {
                    let weighted = *w.component(j) * *weights.component(j);
                    squares[0] = weighted.mul_add(*w.component(j), squares[0]);
                    *w.component(j) = weighted * slope[0];
                }
                sum += flat::reals(&squares)[..count].iter().map(|square| square.to_f64()).sum::<f64>();
                space.pull(&mut w);
            }
            e.total(&Net::LAYOUT, space.cells, gradient);
            sum
        })
    }
}

/// Returns [`squared_error`], and sets `gradient` to `factor` times its gradient in the weights.
///
/// # Panics
/// If `gradient` is not as long as the weights, or `scratch` is shorter than [`gradient_scratch`].
pub fn squared_error_gradient<T: Real, const N: usize, const K: usize>(
    net: &impl Network<T, N, K>,
    samples: Samples<T, N, K>,
    factor: T,
    gradient: &mut [T],
    scratch: &mut [T],
) -> f64 {
    assert_eq!(gradient.len(), net.params().len(), "the gradient needs one place for each weight");
    dispatch(Choose::<_, N>(Gradient { net, samples, factor, gradient, scratch }))
}
