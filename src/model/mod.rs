//! A network without its type. `fit` and the reports are written against [`Model`], and so compiled only once.

mod erased;
mod typed;

use symplecto_runtime::Kind;

use crate::Real;
use crate::layout::Layout;

pub(crate) use crate::numerics::precision::{narrow, widen};
#[cfg(feature = "dynamic")]
pub(crate) use erased::of;
pub(crate) use typed::{read_batch, write_states};

/// A network of any definition, N and precision. All numbers that cross it are f64.
pub trait Model: Sync {
    /// Its formula, and the names, shapes and roles of its tensors.
    fn layout(&self) -> Layout<'_>;

    /// N.
    fn planes(&self) -> usize;

    /// The precision that it computes in.
    fn precision(&self) -> Precision;

    /// Whether its kernels were probably compiled without optimisation.
    fn is_unoptimised(&self) -> bool;

    /// Its weights, in the order of `params()`.
    fn weights(&self) -> Vec<f64>;

    /// Every application of a block, first to last, at these parameters of the family.
    fn blocks(&self, parameters: &[f64]) -> Vec<BlockUse>;

    /// The map that other weights would give. Each thread of a fit asks for one in each pass over the data.
    fn with_weights(&self, weights: &[f64]) -> Box<dyn BatchMap + '_>;

    /// The state whose image is `state`.
    fn inverse(&self, state: &[f64], parameters: &[f64]) -> Vec<f64>;
}

/// A family of maps, on batches. `states` holds 2N numbers for each sample, and `parameters` holds K.
pub trait BatchMap {
    /// Replaces each state by its image. It does not wrap angles.
    fn apply(&self, states: &mut [f64], parameters: &[f64]);

    /// Writes ∂image/∂state and ∂image/∂weights, each as one row for every sample and component of the image.
    fn linearise(&self, states: &[f64], parameters: &[f64], by_state: &mut [f64], by_weight: &mut [f64]);

    /// Carries cotangents from the images back to the states, and adds their gradient in the weights.
    fn pullback(&self, states: &[f64], parameters: &[f64], cotangents: &mut [f64], gradient: &mut [f64]);
}

/// One application of a block.
#[derive(Clone, Debug)]
pub struct BlockUse {
    /// Which block.
    pub kind: Kind,
    /// Its factor, negative where it is inverted.
    pub factor: f64,
    /// The first weight of each field that it reads.
    pub fields: Vec<usize>,
}

/// The two precisions of [`Real`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// `f32`.
    Single,
    /// `f64`.
    Double,
}

impl Precision {
    /// That of `T`.
    pub fn of<T: Real>() -> Self {
        if size_of::<T>() == size_of::<f32>() { Self::Single } else { Self::Double }
    }

    /// The gap between 1 and the next number.
    pub fn epsilon(self) -> f64 {
        match self {
            Self::Single => f32::EPSILON.into(),
            Self::Double => f64::EPSILON,
        }
    }

    /// The nearest number of this precision.
    pub fn round(self, x: f64) -> f64 {
        match self {
            Self::Single => (x as f32).into(),
            Self::Double => x,
        }
    }
}

impl std::fmt::Display for Precision {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Single => "f32",
            Self::Double => "f64",
        })
    }
}

/// What `fit` and the reports take as a network: one of the macro's, boxed or not, or one made at run time.
pub trait AsModel<T: Real, const N: usize, const K: usize> {
    /// The network without its type.
    fn model(&self) -> Box<dyn Model + '_>;

    /// Replaces the weights by these, rounded to `T`.
    fn set_weights(&mut self, weights: &[f64]);
}
