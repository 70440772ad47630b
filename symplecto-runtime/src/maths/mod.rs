//! Numbers in lanes, and the elementary functions on them.

mod activation;
pub mod elementary;
mod lane;
mod outlined;
mod pair;
mod real;
mod scalar;
mod wide;

pub use activation::{Activation, AnyActivation, Sigmoid, Sin, Softplus, Tanh};
pub use lane::{Lane, Vector, WIDEST};
pub use outlined::Outlined;
pub use pair::Pair;
pub use real::Real;
pub use scalar::Scalar;
pub use wide::{Instructions, Wide};
