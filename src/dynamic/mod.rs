//! Networks that are made at run time, from a definition or a weight file. `docs/dynamic.md` describes them.

#[cfg(feature = "analysis")]
mod analysis;
mod architecture;
mod compose;
mod file;
mod map;
mod names;
mod schedule;
mod tensors;
mod training;

use std::fmt;
use std::sync::Arc;

use symplecto_runtime::interpreter::{Interpreter, PADDING};

#[cfg(feature = "analysis")]
pub use analysis::DynAnalyse;
pub use map::{DynMap, DynMember, DynOrbit, WithPlanes};
pub use names::{DynPart, DynPotential};

use crate::Real;
use crate::layout::Layout;
use architecture::Architecture;

/// Why there is no such network. It reads as the macro's message, with a caret under the mistake.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DefinitionError(String);

symplecto_runtime::debug_as_display!(DefinitionError);

impl DefinitionError {
    fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl From<symplecto_syntax::error::Error> for DefinitionError {
    fn from(error: symplecto_syntax::error::Error) -> Self {
        Self(error.to_string())
    }
}

/// What a definition says about how to read its data. A network can be made only afterwards, with their N.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declarations {
    /// The positions, counted from 0, that have period 2π.
    pub angles: Vec<usize>,
    /// The names of the family's parameters.
    pub parameters: Vec<String>,
}

impl Declarations {
    /// Those of a definition, as [`DynNetwork::new`] takes it. Only its syntax is checked.
    pub fn of(definition: &str) -> Result<Self, DefinitionError> {
        let network = symplecto_syntax::parse::text(definition)?;
        Ok(Self {
            angles: network.angles.into_iter().map(|(plane, _)| plane).collect(),
            parameters: network.parameters.into_iter().map(|name| name.text).collect(),
        })
    }
}

/// A network whose formula and N are chosen at run time. It runs on the kernels of the macro's networks.
///
/// States are flat slices of 2N numbers each, q and then p. Without family parameters it is a [`DynMap`], and for a
/// family [`DynNetwork::at`] gives one.
///
/// ```
/// use symplecto::prelude::*;
///
/// let net = DynNetwork::<f64>::new("[pSh(G) o qSh(F); 3] where F, G: mlp(8)", 2, 0)?;
/// let z = [0.1, 0.2, 0.3, 0.4];
/// let back = net.inverse(&net.forward(&z));
/// assert!(back.iter().zip(z).all(|(a, b)| (a - b).abs() < 1e-14));
/// # Ok::<(), symplecto::DefinitionError>(())
/// ```
#[derive(Clone)]
pub struct DynNetwork<T = f64> {
    architecture: Arc<Architecture>,
    /// With the interpreter's padding.
    weights: Vec<T>,
}

impl<T: Real> DynNetwork<T> {
    /// A network on `planes` planes near the identity, with the weights of the macro's `new(seed)`.
    ///
    /// A definition is the text that a weight file stores, such as
    /// `#[angles(q1)] (h) = qSh(h * K) o pSh(h * V) where K, V: mlp(8)`, or just a formula and its `where`.
    pub fn new(definition: &str, planes: usize, seed: u64) -> Result<Self, DefinitionError> {
        let mut net = Self::zeros(Architecture::written(definition, planes)?);
        net.initialise(seed);
        Ok(net)
    }

    fn zeros(architecture: Arc<Architecture>) -> Self {
        Self { weights: vec![T::zero(); architecture.weights + PADDING], architecture }
    }

    /// The same network with all weights 0, as a gradient starts.
    pub fn zeroed(&self) -> Self {
        Self::zeros(self.architecture.clone())
    }

    /// Sets the weights to those of `new` with this seed.
    pub fn initialise(&mut self, seed: u64) {
        symplecto_runtime::initialise(self.architecture.layout(), &mut self.weights, seed);
    }

    /// The same network in another precision, with each weight rounded. Unlike a load, this refuses nothing.
    pub fn cast<U: Real>(&self) -> DynNetwork<U> {
        let weights = self.weights.iter().map(|x| U::of(x.to_f64())).collect();
        DynNetwork { architecture: self.architecture.clone(), weights }
    }

    /// N.
    pub fn planes(&self) -> usize {
        self.architecture.planes
    }

    /// The names of the family's parameters.
    pub fn parameters(&self) -> &[&str] {
        self.layout().parameters
    }

    /// Its definition, as a weight file stores it.
    pub fn formula(&self) -> &str {
        self.layout().formula
    }

    /// Its angles, and the names and shapes of its tensors.
    pub fn layout(&self) -> Layout<'_> {
        *self.architecture.layout()
    }

    /// Every trained weight, in the order of the macro's networks.
    pub fn params(&self) -> &[T] {
        &self.weights[..self.architecture.weights]
    }

    /// See [`DynNetwork::params`].
    pub fn params_mut(&mut self) -> &mut [T] {
        &mut self.weights[..self.architecture.weights]
    }

    /// The member of the family at these values of its parameters.
    ///
    /// # Panics
    /// Unless there is one for each of [`DynNetwork::parameters`].
    #[inline]
    #[track_caller]
    pub fn at<'a>(&'a self, parameters: &'a [T]) -> DynMember<'a, T> {
        DynMember::new(self.interpreter(), self.planes(), parameters)
    }

    #[inline]
    fn interpreter(&self) -> Interpreter<'_, T> {
        self.architecture.interpreter(&self.weights)
    }
}

impl<T: Real> DynMap<T> for DynNetwork<T> {
    #[inline]
    #[track_caller]
    fn member(&self) -> DynMember<'_, T> {
        self.at(&[])
    }
}

impl<T: Real> PartialEq for DynNetwork<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.formula(), self.planes(), self.params()) == (other.formula(), other.planes(), other.params())
    }
}

impl<T: Real> fmt::Debug for DynNetwork<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("DynNetwork");
        fields
            .field("formula", &self.formula())
            .field("planes", &self.planes())
            .field("params", &self.params())
            .finish()
    }
}
