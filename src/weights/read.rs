//! From a file to a network's weights.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use safetensors::tensor::Metadata;
use serde_json::Value;
use symplecto_runtime::layout::Layout;
use symplecto_runtime::weights::{StoredNetwork, StoredTensor};

use super::{KEY, Mismatch, RECORD_KEY, WeightsError};
use crate::Real;

/// What a file may have beyond the network's weights. Below it, a wrong file is told how it differs.
const SLACK: u64 = 128 << 20;

/// Overwrites `weights`, and returns the file's record.
pub fn load<T: Real>(
    path: &Path,
    layout: &Layout,
    n: usize,
    weights: &mut [T],
) -> Result<Option<Value>, WeightsError> {
    let unreadable = |error| WeightsError::Read { path: path.into(), error };
    let mut file = File::open(path).map_err(unreadable)?;
    check_size(path, file.metadata().map_err(unreadable)?.len(), SLACK, weights.len())?;
    Header::read(path, &mut file, SLACK)?.finish(&mut file, layout, n, weights)
}

fn check_size(path: &Path, bytes: u64, slack: u64, weights: usize) -> Result<(), WeightsError> {
    let limit = slack + (weights * size_of::<f64>()) as u64;
    if bytes > limit { Err(WeightsError::TooLarge { path: path.into(), limit, weights }) } else { Ok(()) }
}

/// Up to `len` bytes. Memory grows with those that are there, and not with `len`.
fn take(path: &Path, source: &mut dyn Read, len: u64) -> Result<Vec<u8>, WeightsError> {
    let mut bytes = Vec::new();
    let read = source.take(len).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|error| WeightsError::Read { path: path.into(), error })
}

/// The start of a file. Parsing has checked that its tensors lie end to end and fit their shapes.
///
/// `SafeTensors::deserialize` needs the whole file first, and cannot say how long a cut-off one should have been.
pub struct Header<'a> {
    path: &'a Path,
    entries: Metadata,
    /// The bytes read so far.
    len: u64,
    slack: u64,
}

impl<'a> Header<'a> {
    /// `slack` is the most bytes that the header, and data beyond the network's weights, may each have.
    pub fn read(path: &'a Path, source: &mut dyn Read, slack: u64) -> Result<Self, WeightsError> {
        let malformed = |reason: String| WeightsError::Malformed { path: path.into(), reason };
        let cut_off = |bytes: usize, needed: u64| WeightsError::CutOff {
            path: path.into(),
            bytes: bytes as u64,
            needed,
        };

        let mut bytes = take(path, source, 9)?;
        let length = u64::from_le_bytes(*bytes.first_chunk().ok_or_else(|| cut_off(bytes.len(), 8))?);
        if bytes.get(8).is_some_and(|&byte| byte != b'{') {
            bytes.extend(take(path, source, 15)?);
            let start = bytes.escape_ascii();
            return Err(malformed(format!(
                "it starts with \"{start}\", not with a length and a JSON header"
            )));
        }
        bytes.extend(take(path, source, length.saturating_sub(1).min(slack))?);
        // A parsed value takes up to 160 bytes, however short its text.
        let values = bytes.iter().filter(|byte| b"{[,".contains(byte)).count() as u64;
        if bytes.len() as u64 > 8 + slack || values > slack / 14 {
            let message = format!("its header is past the limit of {slack} bytes or {} values", slack / 14);
            return Err(WeightsError::Refused { path: path.into(), mismatch: Mismatch::Metadata, message });
        }
        let header = usize::try_from(length).ok().and_then(|length| bytes[8..].get(..length));
        let header = header.ok_or_else(|| cut_off(bytes.len(), length.saturating_add(8)))?;
        let entries = serde_json::from_slice(header)
            .map_err(|error| malformed(format!("{:.300}", error.to_string())))?;
        Ok(Self { path, entries, len: 8 + length, slack })
    }

    fn value(&self, key: &str) -> Option<&str> {
        self.entries.metadata().as_ref()?.get(key).map(String::as_str)
    }

    /// The lines that say which network it holds.
    pub fn metadata(&self) -> Option<&str> {
        self.value(KEY)
    }

    /// Reads the rest of the file into `weights`, or leaves them all as they are. Returns its record.
    pub fn finish<T: Real>(
        self,
        source: &mut dyn Read,
        layout: &Layout,
        n: usize,
        weights: &mut [T],
    ) -> Result<Option<Value>, WeightsError> {
        let refused = |mismatch, message| WeightsError::Refused { path: self.path.into(), mismatch, message };
        let data = self.data(source, weights.len())?;
        let record = self.value(RECORD_KEY).map(serde_json::from_str).transpose();
        let record = record.map_err(|error| {
            refused(Mismatch::Metadata, format!("its `{RECORD_KEY}` metadata is not JSON: {error}"))
        })?;

        let entries = self.entries.tensors().into_iter().map(|(name, t)| (name, t.dtype.to_string(), t));
        let mut entries = Vec::from_iter(entries);
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let tensors: Vec<_> = entries
            .iter()
            .map(|(name, dtype, t)| StoredTensor { name, dtype, shape: &t.shape, start: t.data_offsets.0 })
            .collect();
        let stored = StoredNetwork { metadata: self.metadata(), tensors: &tensors, data: &data };
        stored
            .read(layout, n, weights)
            .map_err(|refusal| refused(refusal.mismatch, refusal.message().into()))?;
        Ok(record)
    }

    fn data(&self, source: &mut dyn Read, weights: usize) -> Result<Vec<u8>, WeightsError> {
        let (path, needed) = (self.path, self.entries.data_len() as u64);
        let data = take(path, source, needed.min(self.slack + 8 * weights as u64 + 1))?;
        check_size(path, data.len() as u64, self.slack, weights)?;
        if (data.len() as u64) < needed {
            let (bytes, needed) = (self.len + data.len() as u64, self.len.saturating_add(needed));
            return Err(WeightsError::CutOff { path: path.into(), bytes, needed });
        }
        match io::copy(&mut source.take(self.slack), &mut io::sink()) {
            Ok(0) => Ok(data),
            Ok(excess) => Err(WeightsError::Malformed {
                path: path.into(),
                reason: format!("{excess} bytes follow its last tensor"),
            }),
            Err(error) => Err(WeightsError::Read { path: path.into(), error }),
        }
    }
}
