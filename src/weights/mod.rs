//! Weight files, in the safetensors format. `docs/format.md` describes them.

mod error;
pub(crate) mod read;
pub(crate) mod write;

use std::path::Path;

pub use error::WeightsError;
use serde::Serialize;
use serde_json::Value;
#[doc(inline)]
pub use symplecto_runtime::weights::Mismatch;

use crate::{Network, Real};

/// The metadata's key for the format's version, N and the formula.
const KEY: &str = "symplecto";
/// Its key for the record of a fit, in JSON.
const RECORD_KEY: &str = "symplecto.record";

/// Saving and loading, for every network.
///
/// ```no_run
/// use symplecto::prelude::*;
///
/// symplectonet! { struct Net = "qSh(F) ∘ pSh(G)" where F, G: mlp(8); }
///
/// Net::<f64, 2>::new(7).save("map.safetensors")?;
/// let single = Net::<f32, 2>::load("map.safetensors")?;
/// # Ok::<(), symplecto::WeightsError>(())
/// ```
pub trait WeightFile<T: Real, const N: usize, const K: usize>: Network<T, N, K> {
    /// Writes the weights, the formula and N. The file is replaced in one step, so a failure leaves the
    /// old one whole.
    ///
    /// # Errors
    /// If a weight is not finite, or the file cannot be written.
    fn save(&self, path: impl AsRef<Path>) -> Result<(), WeightsError> {
        write::save(path.as_ref(), &Self::LAYOUT, N, self.params(), None)
    }

    /// As [`save`](Self::save), with a record of the fit in the metadata: how far the map can be trusted, and where.
    ///
    /// # Errors
    /// Those of [`save`](Self::save).
    fn save_with_record(&self, path: impl AsRef<Path>, record: &impl Serialize) -> Result<(), WeightsError> {
        let record = write::json(path.as_ref(), record)?;
        write::save(path.as_ref(), &Self::LAYOUT, N, self.params(), Some(&record))
    }

    /// Reads a file of either precision. For a network too large for the stack, see
    /// [`load_boxed`](Self::load_boxed).
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, or holds another network.
    fn load(path: impl AsRef<Path>) -> Result<Self, WeightsError> {
        let mut net = Self::zeroed();
        net.load_from(path)?;
        Ok(net)
    }

    /// As [`load_boxed`](Self::load_boxed), with the file's record if it has one.
    ///
    /// # Errors
    /// Those of [`load`](Self::load).
    fn load_with_record(path: impl AsRef<Path>) -> Result<(Box<Self>, Option<Value>), WeightsError> {
        let mut net = Self::boxed_zeroed();
        let record = read::load(path.as_ref(), &Self::LAYOUT, N, net.params_mut())?;
        Ok((net, record))
    }

    /// As [`load`](Self::load), but the weights never cross the stack.
    ///
    /// # Errors
    /// Those of [`load`](Self::load).
    fn load_boxed(path: impl AsRef<Path>) -> Result<Box<Self>, WeightsError> {
        let mut net = Self::boxed_zeroed();
        net.load_from(path)?;
        Ok(net)
    }

    /// Replaces this network's weights by a file's.
    ///
    /// # Errors
    /// Those of [`load`](Self::load). The network is then unchanged.
    fn load_from(&mut self, path: impl AsRef<Path>) -> Result<(), WeightsError> {
        read::load(path.as_ref(), &Self::LAYOUT, N, self.params_mut()).map(drop)
    }
}

impl<Net: Network<T, N, K>, T: Real, const N: usize, const K: usize> WeightFile<T, N, K> for Net {}
