//! Runs a network that was made at run time, on the kernels of the macro's networks.
//!
//! It dispatches once for each block and tile of samples. Everything here is compiled in this crate, once for each
//! precision, and reached through [`Kernels`].

mod closed;
mod dense;
mod field;
mod potential;
mod program;
mod walk;

use core::any::Any;
use std::vec;
use std::vec::Vec;

pub use closed::{FeatureGroups, Formula};
pub use dense::ActivationKind;
pub use field::Slot;
pub use potential::{Shape, Term};
pub use program::{Op, Program};
pub use walk::{Application, Factor, Instruction, Interpreter, Schedule};

use crate::chain::Chain;
use crate::dim::Dyn;
use crate::engine::{Engine, Kernel, SampleLanes};
use crate::maths::{Real, Scalar, WIDEST};
use crate::member::{batch, derivatives, order, point};
use crate::potentials::{At, Potential};
use crate::survey::{Survey, Use};
use crate::trace::{self, Functions, Trace};
use crate::training::{Batch, JacobianRows, gradient, pullbacks, rows};
use crate::{flat, lanes};

/// How many numbers must follow an [`Interpreter`]'s weights.
pub const PADDING: usize = WIDEST;

/// The calls of the macro's networks, on flat states. Where there are two, the second is for the inverse.
#[expect(clippy::type_complexity, reason = "each is the signature of a function that has the documentation")]
pub struct Kernels<T: 'static> {
    pub image: [fn(Interpreter<T>, &[T], &mut [T]); 2],
    pub advance: [fn(Interpreter<T>, &[T], &mut [T], usize, bool); 2],
    pub tangent: fn(Interpreter<T>, &[T], &[T], &mut [T], &mut [T]),
    pub tangent_all: fn(Interpreter<T>, &[T], &mut [T], &mut [T]),
    /// Row by row.
    pub jacobian: fn(Interpreter<T>, &[T], &[T]) -> Vec<T>,
    pub pullback: fn(Interpreter<T>, &[T], &[T], &mut [T], &mut [T]),
    /// The value and the gradient of a potential.
    pub potential: fn(Interpreter<T>, usize, &[T], &[T]) -> (T, Vec<T>),
    pub survey: fn(Interpreter<T>, &[T], &mut dyn FnMut(Use)),
    pub trace: fn(Interpreter<T>, bool, Functions) -> Option<Trace>,
    pub squared_error: fn(Interpreter<T>, Batch<T>) -> f64,
    pub gradient_scratch: fn(Interpreter<T>) -> usize,
    pub squared_error_gradient: fn(Interpreter<T>, Batch<T>, T, &mut [T], &mut [T]) -> f64,
    pub pullbacks: fn(Interpreter<T>, &[T], &[T], &mut [T], &mut [T], &mut [T]),
    pub rows_scratch: fn(Interpreter<T>) -> usize,
    pub jacobian_rows: fn(Interpreter<T>, &[T], &[T], &mut [T], &mut dyn FnMut(JacobianRows<T>)),
}

static SINGLE: Kernels<f32> = Kernels::ALL;
static DOUBLE: Kernels<f64> = Kernels::ALL;

impl<T: Real> Kernels<T> {
    const ALL: Self = Self {
        image: [
            |net, mu, z| point::image::<T, _, false>(net, mu, z),
            |net, mu, z| point::image::<T, _, true>(net, mu, z),
        ],
        advance: [
            |net, mu, states, steps, wrap| batch::advance::<T, _, false>(net, mu, states, steps, wrap),
            |net, mu, states, steps, wrap| batch::advance::<T, _, true>(net, mu, states, steps, wrap),
        ],
        tangent: |net, mu, z, image, v| derivatives::tangent(net, mu, z, image, v),
        tangent_all: |net, mu, states, deviations| derivatives::tangent_all(net, mu, states, deviations),
        jacobian,
        pullback: |net, mu, z, w, gradient| derivatives::pullback(net, mu, z, w, gradient),
        potential,
        survey,
        trace: |net, undo, functions| trace::record(net, undo, functions),
        squared_error,
        gradient_scratch: |net| gradient::gradient_scratch(net),
        squared_error_gradient: |net, batch, factor, out, scratch| {
            gradient::squared_error_gradient(net, batch, factor, out, scratch)
        },
        pullbacks: |net, inputs, mu, w, out, scratch| pullbacks::pullbacks(net, inputs, mu, w, out, scratch),
        rows_scratch: |net| rows::rows_scratch(net),
        jacobian_rows: |net, inputs, mu, scratch, visit| rows::jacobian_rows(net, inputs, mu, scratch, visit),
    };

    /// Those of this precision. Generic code that named them itself would compile them again in each crate.
    #[inline]
    pub fn get() -> &'static Self {
        let (single, double): (&dyn Any, &dyn Any) = (&SINGLE, &DOUBLE);
        single.downcast_ref().or(double.downcast_ref()).expect("a real is f32 or f64")
    }
}

/// Brings the angles of each state on `planes` planes into [−π, π).
#[inline]
pub fn wrap<T: Real>(states: &mut [T], planes: usize, angles: u128) {
    if angles != 0 {
        states.chunks_exact_mut(2 * planes).for_each(|z| lanes::wrap(&mut z[..planes], angles));
    }
}

fn jacobian<T: Real>(net: Interpreter<T>, parameters: &[T], z: &[T]) -> Vec<T> {
    let mut rows = vec![T::zero(); z.len() * z.len()];
    derivatives::jacobian(Interpreter { uniform: true, ..net }, parameters, z, &mut rows, order::ByRows);
    rows
}

fn potential<T: Real>(net: Interpreter<T>, index: usize, parameters: &[T], x: &[T]) -> (T, Vec<T>) {
    let scalars = |numbers: &[T]| Vec::from_iter(numbers.iter().copied().map(Scalar));
    let (e, potential) = (SampleLanes::<Scalar<T>>(Scalar(T::zero())), net.potential(index, net.copy));
    let at = At { e, n: Dyn(x.len()), x: &scalars(x)[..], parameters: &scalars(parameters) };
    let mut slope = vec![e.zero(); x.len()];
    let kernel = Kernel::of(e, |memo| {
        potential.gradient(at, Scalar(T::one()), &mut slope, memo);
        potential.value(at, memo).0
    });
    (kernel.on_heap(net.room().units(1)), flat::reals(&slope).to_vec())
}

fn survey<T: Real>(net: Interpreter<T>, parameters: &[T], visit: &mut dyn FnMut(Use)) {
    let e = SampleLanes::<Scalar<T>>(Scalar(T::zero()));
    let mut memory = vec![e.zero(); net.registers().0];
    let parameters = flat::reals(net.splat(e, parameters, &mut &mut memory[..]));
    net.first_to_last(&mut Survey { n: net.planes(), weights: net.weights(), parameters, visit });
}

fn squared_error<T: Real>(net: Interpreter<T>, batch: Batch<T>) -> f64 {
    let size = batch.count().clamp(1, 256);
    let [mut states, mut parameters] =
        [2 * net.planes().0, net.family().0].map(|len| vec![T::zero(); size * len]);
    gradient::squared_error(net, batch, &mut states, &mut parameters)
}
