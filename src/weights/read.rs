//! From a file to a network's weights.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use safetensors::tensor::Metadata;
use symplecto_runtime::layout::Layout;
use symplecto_runtime::weights::{StoredNetwork, StoredTensor};

use super::{KEY, WeightsError};
use crate::Real;

/// What a file may have beyond the network's weights. Below it, a wrong file is told how it differs.
const SLACK: u64 = 128 << 20;

pub(super) fn load<T: Real>(
    path: &Path,
    layout: &Layout,
    n: usize,
    weights: &mut [T],
) -> Result<(), WeightsError> {
    let bytes = read_bounded(path, weights.len())?;
    let (header, data) = split(path, &bytes)?;

    let mut entries: Vec<_> =
        header.tensors().into_iter().map(|(name, t)| (name, t.dtype.to_string(), t)).collect();
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let tensors: Vec<_> = entries
        .iter()
        .map(|(name, dtype, t)| StoredTensor { name, dtype, shape: &t.shape, start: t.data_offsets.0 })
        .collect();
    let metadata = header.metadata().as_ref().and_then(|keys| keys.get(KEY)).map(String::as_str);

    StoredNetwork { metadata, tensors: &tensors, data }.read(layout, n, weights).map_err(|refusal| {
        WeightsError::Refused {
            path: path.into(),
            mismatch: refusal.mismatch,
            message: refusal.message().into(),
        }
    })
}

fn read_bounded(path: &Path, weights: usize) -> Result<Vec<u8>, WeightsError> {
    let limit = SLACK + (weights * size_of::<f64>()) as u64;
    let read = || -> io::Result<Option<Vec<u8>>> {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        // A pipe has no length, so the read has the limit too.
        let fits =
            file.metadata()?.len() <= limit && file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit;
        Ok(fits.then_some(bytes))
    };
    let bytes = read().map_err(|error| WeightsError::Read { path: path.into(), error })?;
    bytes.ok_or_else(|| WeightsError::TooLarge { path: path.into(), limit, weights })
}

/// The header, and the data after it. Parsing checks that the tensors lie end to end and fit their shapes.
///
/// `SafeTensors::deserialize` does the same, but cannot say how long a cut-off file should have been.
fn split<'a>(path: &Path, bytes: &'a [u8]) -> Result<(Metadata, &'a [u8]), WeightsError> {
    let malformed = |reason: String| WeightsError::Malformed { path: path.into(), reason };
    let cut_off = |needed: u64| WeightsError::CutOff { path: path.into(), bytes: bytes.len() as u64, needed };

    let (length, rest) = bytes.split_first_chunk().ok_or_else(|| cut_off(8))?;
    if rest.first().is_some_and(|&byte| byte != b'{') {
        let start = bytes[..bytes.len().min(24)].escape_ascii();
        return Err(malformed(format!("it starts with \"{start}\", not with a length and a JSON header")));
    }
    let length = u64::from_le_bytes(*length);
    let parts = usize::try_from(length).ok().and_then(|length| rest.split_at_checked(length));
    let (header, data) = parts.ok_or_else(|| cut_off(length.saturating_add(8)))?;
    let header: Metadata = serde_json::from_slice(header).map_err(|error| malformed(format!("{error}")))?;

    match data.len().checked_sub(header.data_len()) {
        Some(0) => Ok((header, data)),
        Some(excess) => Err(malformed(format!("{excess} bytes follow its last tensor"))),
        None => Err(cut_off((length + 8).saturating_add(header.data_len() as u64))),
    }
}
