//! What can go wrong with a weight file.

use std::io;
use std::path::PathBuf;

use super::Mismatch;

/// Why a network was not saved or loaded. Neither the network nor the file has changed.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum WeightsError {
    /// The system could not read the file.
    #[error("cannot read {}: {error}", path.display())]
    Read { path: PathBuf, error: io::Error },

    /// The system could not write the file.
    #[error("cannot write {}: {error}", path.display())]
    Write { path: PathBuf, error: io::Error },

    /// The network has a weight that is infinite or NaN.
    #[error("{} was not written: the tensor `{tensor}` holds {value}, and such a file could not be loaded", path.display())]
    NotFinite { path: PathBuf, tensor: String, value: f64 },

    /// The file is not in the safetensors format.
    #[error("{} is not a safetensors file: {reason}", path.display())]
    Malformed { path: PathBuf, reason: String },

    /// The file ends too soon.
    #[error("{} is cut off: it has {bytes} bytes, and needs at least {needed}; copy or save it again", path.display())]
    CutOff { path: PathBuf, bytes: u64, needed: u64 },

    /// The file is far larger than the network in `f64`.
    #[error("{} has more than {limit} bytes, far too many for a network of {weights} weights", path.display())]
    TooLarge { path: PathBuf, limit: u64, weights: usize },

    /// The file is sound, but does not fit the network.
    #[error("cannot load {}: {message}", path.display())]
    Refused { path: PathBuf, mismatch: Mismatch, message: String },
}

symplecto_runtime::debug_as_display!(WeightsError);
