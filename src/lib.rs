//! Learn symplectic maps: write a network as a formula, fit it in seconds, and iterate it anywhere.
//!
//! ```
//! use symplecto::prelude::*;
//!
//! symplectonet! {
//!     struct Map = "pSh(G) ∘ qSh(F)" where F: quad, G: poly(4);
//! }
//!
//! // Whatever its weights, the map is symplectic and has an explicit inverse.
//! let (net, z) = (Map::<f64, 2>::new(7), State::new([0.1, 0.2], [0.3, 0.4]));
//! assert!(net.jacobian(z).symplectic_error() < 1e-14);
//! assert!((net.inverse(net.forward(z)) - z).norm() < 1e-14);
//! ```
//!
//! | To | See |
//! |---|---|
//! | write a network | [`symplectonet!`], [`Network`] |
//! | make one at run time, or load any weight file | `DynNetwork`, `DynMap` |
//! | iterate it, or compose it with steps of your own | [`SymplecticMap`], [`State`] |
//! | train it | `Pairs`, `Trajectories`, `Dataset`, `Fit`, [`Adamax`] |
//! | find its orbits, tunes, Taylor map and Hamiltonian | `analysis` |
//! | save it, or compile it into firmware | `WeightFile`, `include_net!` |
//!
//! With `default-features = false` it needs no std and no heap. The manual is in the package's `docs` folder.
#![cfg_attr(not(feature = "std"), no_std)]

#[doc(hidden)]
pub use symplecto_macros::network as __network;
#[doc(hidden)]
pub use symplecto_runtime::emit as __private;
pub use symplecto_runtime::training::{Adamax, Epoch, Moments, Samples, TrainError};
pub use symplecto_runtime::{
    Holder, InstructionSet, Inverse, Jacobian, Member, NamedPotential, Network, Orbit, Part, Real, State,
    SymplecticMap, Then, layout, nalgebra,
};
#[cfg(feature = "include")]
#[doc(hidden)]
pub use {symplecto_macros::include_net as __include_net, symplecto_runtime::weights as __weights};

#[cfg(feature = "analysis")]
pub mod analysis;
#[cfg(feature = "train")]
pub mod data;
#[cfg(feature = "dynamic")]
pub mod dynamic;
#[cfg(feature = "fit")]
pub mod fit;
#[cfg(feature = "include")]
mod include;
mod language;
#[cfg(feature = "fit")]
pub mod model;
#[cfg(feature = "train")]
mod numerics;
#[cfg(feature = "report")]
pub mod report;
#[cfg(feature = "train")]
mod train;
#[cfg(feature = "fit")]
pub mod verdict;
#[cfg(feature = "files")]
mod weights;

#[cfg(feature = "train")]
pub use data::{DataError, Dataset, Pairs, Trajectories};
#[cfg(feature = "dynamic")]
pub use dynamic::{DefinitionError, DynMap, DynNetwork};
#[cfg(feature = "fit")]
pub use fit::{Fit, FitError, FitExt};
#[cfg(feature = "train")]
pub use train::{History, Loss, ParAdvance, Train, Trainable};
#[cfg(feature = "files")]
pub use weights::{Mismatch, WeightFile, WeightsError};

/// The macros, and the types and traits that most programs use.
pub mod prelude {
    #[cfg(feature = "files")]
    pub use crate::WeightFile;
    #[cfg(feature = "analysis")]
    pub use crate::analysis::{Analyse, Expand};
    #[cfg(all(feature = "analysis", feature = "dynamic"))]
    pub use crate::dynamic::DynAnalyse;
    #[cfg(feature = "include")]
    pub use crate::include_net;
    pub use crate::{Adamax, Jacobian, Network, Real, State, SymplecticMap, symplectonet};
    #[cfg(feature = "dynamic")]
    pub use crate::{DynMap, DynNetwork};
    #[cfg(feature = "fit")]
    pub use crate::{Fit, FitExt};
    #[cfg(feature = "train")]
    pub use crate::{Loss, Pairs, ParAdvance, Train, Trajectories};
}

/// The manual's pages, whose snippets are tests. The language's page is the documentation of its macro.
#[cfg(doctest)]
mod manual {
    #[cfg(feature = "include")]
    #[doc = include_str!("../docs/embedding.md")]
    mod embedding {}
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[doc = include_str!("../docs/adamax.md")]
    mod adamax {}
    #[cfg(all(feature = "analysis", feature = "dynamic"))]
    #[doc = include_str!("../docs/analysis.md")]
    mod analysis {}
    #[doc = include_str!("../docs/data.md")]
    mod data {}
    #[cfg(all(feature = "dynamic", feature = "fit"))]
    #[doc = include_str!("../docs/dynamic.md")]
    mod dynamic {}
    #[cfg(feature = "fit")]
    #[doc = include_str!("../docs/fitting.md")]
    mod fitting {}
    #[cfg(all(feature = "dynamic", feature = "fit"))]
    #[doc = include_str!("../docs/learning.md")]
    mod learning {}
    #[cfg(feature = "fit")]
    #[doc = include_str!("../docs/measured.md")]
    mod measured {}
    #[cfg(all(feature = "dynamic", feature = "fit"))]
    #[doc = include_str!("../docs/choosing.md")]
    mod choosing {}
    #[doc = include_str!("../docs/peers.md")]
    mod peers {}
    #[doc = include_str!("../docs/reports.md")]
    mod reports {}
}
