//! The elementary functions on the current instruction set, so that tests can check their error bounds.

use crate::engine::{Target, Task, dispatch, outline};
use crate::flat;
use crate::maths::{Activation, Real, Sigmoid, Softplus};

#[derive(Clone, Copy, Debug)]
pub enum Function {
    Exp,
    Ln,
    Tanh,
    Sin,
    Cos,
    Sigmoid,
    Softplus,
    Wrap,
    /// The angle of the point that has this abscissa.
    Atan2(f64),
}

impl<T: Real> Task<T> for (Function, &mut [T]) {
    type Output = ();

    fn run<W: Target<Real = T>>(self, vector: W) {
        outline!(vector, {
            for numbers in self.1.chunks_mut(W::WIDTH) {
                let x = vector.load(numbers);
                let y = match self.0 {
                    Function::Exp => x.exp(),
                    Function::Ln => x.ln(),
                    Function::Tanh => x.tanh(),
                    Function::Sin => x.sin(),
                    Function::Cos => x.cos(),
                    Function::Sigmoid => Sigmoid::evaluate(x).0,
                    Function::Softplus => Softplus::evaluate(x).0,
                    Function::Wrap => x.wrap_angle(),
                    Function::Atan2(abscissa) => x.atan2(x.constant(abscissa)),
                };
                numbers.copy_from_slice(&flat::reals(&[y])[..numbers.len()]);
            }
        });
    }
}

/// Applies `function` to each number.
pub fn evaluate<T: Real>(function: Function, numbers: &mut [T]) {
    dispatch((function, numbers));
}
