//! Reads the physics off a map. `docs/analysis.md` describes the methods and their limits.
//!
//! [`Analyse`] measures any [`SymplecticMap`](crate::SymplecticMap), and [`Expand`] gives the power series of the macro's
//! networks. `DynAnalyse` has the calls of both for networks made at run time. Results are `f64`, and a state in them is
//! 2N numbers, q and then p.

pub(crate) mod aperture;
#[cfg(feature = "dynamic")]
pub(crate) mod c;
pub(crate) mod centre;
mod error;
pub(crate) mod frequencies;
pub(crate) mod hamiltonian;
mod lie;
mod linear;
mod logarithm;
pub(crate) mod lyapunov;
pub(crate) mod map;
mod modes;
mod monomials;
pub(crate) mod normal_form;
pub(crate) mod periodic;
mod series;
mod spectrum;
pub(crate) mod taylor;
mod typed;

#[cfg(feature = "dynamic")]
pub use c::CSource;
pub use error::AnalysisError;
pub use frequencies::Frequencies;
pub use hamiltonian::Hamiltonian;
pub use modes::Twiss;
pub use normal_form::Detuning;
pub use periodic::{PeriodicOrbit, Stability};
pub use taylor::Taylor;
pub use typed::{Analyse, Expand};

pub(crate) type Result<X> = std::result::Result<X, AnalysisError>;
