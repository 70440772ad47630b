//! The squared error of a chunk of samples, and its gradient.

use super::Samples;
use super::workspace::{Lengths, Workspace};
use crate::blocks::Phase;
use crate::engine::{self, Engine, Target, Task, dispatch, outline};
use crate::lanes::Pick;
use crate::layout::Room;
use crate::maths::{Lane, Real, Scalar, Vector};
use crate::member::fits;
use crate::{Network, State};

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
    const DEBUG: bool;
    type Output;
    fn run<E: Engine<Real = T>>(self, e: E) -> Self::Output;
}

/// The number of samples, and the work.
pub struct Choose<X, const N: usize>(pub usize, pub X);

impl<T: Real, X: Training<T>, const N: usize> Task<T> for Choose<X, N> {
    type Output = X::Output;
    #[inline(always)]
    fn run<W: Target<Real = T>>(self, vector: W) -> X::Output {
        if const { fits::<W::Tile>(N, Room::NONE, X::DEBUG) } && self.0 > W::Tile::WIDTH / 2 {
            self.1.run(engine::Samples::<W::Tile>(vector))
        } else if const { fits::<W>(N, Room::NONE, X::DEBUG) } {
            self.1.run(engine::Samples::<W>(vector))
        } else {
            self.1.run(vector.point())
        }
    }
}

struct Size<'a, Net, const N: usize, const K: usize>(&'a Net);

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Training<T> for Size<'_, Net, N, K> {
    const DEBUG: bool = Net::DEBUG;
    type Output = usize;
    fn run<E: Engine<Real = T>>(self, _: E) -> usize {
        Lengths::of::<E, N, K, Net>(self.0).numbers::<E>()
    }
}

/// The length of the scratch that [`squared_error_gradient`] needs on this processor.
pub fn gradient_scratch<T: Real, const N: usize, const K: usize>(net: &impl Network<T, N, K>) -> usize {
    let [few, many] = [1, usize::MAX].map(|samples| dispatch(Choose::<_, N>(samples, Size::<_, N, K>(net))));
    few.max(many)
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
    const DEBUG: bool = Net::DEBUG;
    type Output = f64;

    #[inline(always)]
    fn run<E: Engine<Real = T>>(self, e: E) -> f64 {
        let Self { net, samples, factor, gradient, scratch } = self;
        outline!(e, {
            let mut space = Workspace::new(e, net, scratch);
            space.clear();
            let (mut w, mut sum) = (Phase::filled(e.zero()), 0.0);
            for first in (0..samples.count()).step_by(E::Number::WIDTH) {
                let count = E::Number::WIDTH.min(samples.count() - first);
                let pick = Pick { first, count, order: samples.order };
                space.forward(pick, samples.inputs, samples.parameters);
                sum += cotangent(samples, pick, factor, &space.z, &mut w);
                space.pull(&mut w);
            }
            space.total(gradient);
            sum
        })
    }
}

/// Returns the squared error of the images `z`, and sets `w` to `factor` times its gradient in them.
#[inline(always)]
fn cotangent<L: Lane, const N: usize, const K: usize>(
    samples: Samples<L::Real, N, K>,
    pick: Pick,
    factor: L::Real,
    z: &Phase<L, N>,
    w: &mut Phase<L, N>,
) -> f64 {
    outline!(z.q[0].fold(), {
        pick.states(samples.targets, w);
        for i in 0..N {
            (w.q[i], w.p[i]) = (z.q[i] - w.q[i], z.p[i] - w.p[i]);
        }
        w.wrap(samples.circular);
        let mut weights = None;
        if let Some(given) = samples.weights {
            pick.states(given, weights.insert(*w));
        }
        let (mut squares, used) = (z.q[0].constant(0.0), pick.used(z.q[0]));
        for j in 0..2 * N {
            let weight = if let Some(weights) = &mut weights { *weights.component(j) * used } else { used };
            let residual = w.component(j);
            squares = (weight * *residual).mul_add(*residual, squares);
            *residual = weight * *residual * used.splat(factor + factor);
        }
        squares.fold().sum().to_f64()
    })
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
    dispatch(Choose::<_, N>(samples.count(), Gradient { net, samples, factor, gradient, scratch }))
}
