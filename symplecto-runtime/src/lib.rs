//! The kernels of symplecto, with no std and no heap.
//!
//! Depend on `symplecto`, which re-exports what programs need from here.
#![no_std]
#![allow(
    clippy::needless_range_loop,
    reason = "indices follow the equations, and iterators would not inline into vector code"
)]
#![cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    allow(dead_code, unused_imports, reason = "other processors have no vector lanes")
)]

#[cfg(feature = "std")]
extern crate std;

mod blocks;
mod chain;
mod dim;
mod engine;
mod flat;
mod initial;
#[cfg(feature = "dynamic")]
#[doc(hidden)]
pub mod interpreter;
mod jacobian;
mod lanes;
pub mod layout;
mod map;
mod maths;
mod member;
mod network;
mod passes;
mod potentials;
#[doc(hidden)]
pub mod probe;
mod state;
mod survey;
mod text;
#[cfg(feature = "std")]
#[doc(hidden)]
pub mod trace;
pub mod training;
mod walk;
#[doc(hidden)]
pub mod weights;

pub use blocks::Kind;
pub use engine::InstructionSet;
#[cfg(feature = "std")]
#[doc(hidden)]
pub use flat::into_numbers;
#[doc(hidden)]
pub use flat::{flatten, flatten_mut, records, records_mut};
pub use initial::initialise;
pub use jacobian::Jacobian;
#[doc(hidden)]
pub use map::Bunch;
pub use map::{Inverse, Orbit, SymplecticMap, Then};
pub use maths::Real;
pub use member::{Member, Part};
pub use nalgebra;
pub use network::{Holder, Network};
pub use potentials::NamedPotential;
pub use state::State;

/// What the host's own vector code is written in. It is no part of the public interface.
#[doc(hidden)]
pub mod simd {
    pub use crate::engine::{Target, Task, dispatch};
    pub use crate::flat::reals;
    pub use crate::maths::{Lane, Vector};
}

/// What the macro's code is written in. It is no part of the public interface.
#[doc(hidden)]
pub mod emit {
    pub use crate::blocks::{
        Damp, Direction, Ellipses, Flow, Mix, Mixing, PScale, PShear, QScale, QShear, Rate, Ridge, Rotation,
        Stretch,
    };
    pub use crate::dim::Const;
    pub use crate::flat::Flat;
    pub use crate::layout::{Field, Group, Layout, Tensor};
    pub use crate::maths::{Lane, Outlined, Sigmoid, Sin, Softplus, Tanh};
    pub use crate::potentials::{
        ClosedFeatures, ClosedForm, ClosedHessian, Constants, Featured, FeaturesOf, Formula, Layer, Mlp,
        Output, Poly, Potential, Quad, Stage, Sum,
    };
    pub use crate::walk::{Pass, Walk};
    pub use crate::{Holder, Member, NamedPotential, Network, Part, Real, symplectic_map};
}
