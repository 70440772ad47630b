//! From a network's weights to a file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};
use symplecto_runtime::layout::Layout;
use symplecto_runtime::weights::write_metadata;

use super::{KEY, RECORD_KEY, WeightsError};
use crate::Real;

pub fn json(path: &Path, record: &impl Serialize) -> Result<Value, WeightsError> {
    serde_json::to_value(record)
        .map_err(|error| WeightsError::Write { path: path.into(), error: error.into() })
}

pub fn save<T: Real>(
    path: &Path,
    layout: &Layout,
    n: usize,
    weights: &[T],
    record: Option<&Value>,
) -> Result<(), WeightsError> {
    replace(path, &bytes(path, layout, n, weights, record)?)
        .map_err(|error| WeightsError::Write { path: path.into(), error })
}

/// The file that is meant for `path`.
///
/// It is what `safetensors::serialize` writes, except that this keeps the metadata's keys in order. There they come
/// out of a hash map, and equal networks would give different files.
pub fn bytes<T: Real>(
    path: &Path,
    layout: &Layout,
    n: usize,
    weights: &[T],
    record: Option<&Value>,
) -> Result<Vec<u8>, WeightsError> {
    let mut lines = String::new();
    write_metadata(&mut lines, layout, n).expect("a string takes any text");
    let mut metadata = json!({ KEY: lines });
    if let Some(record) = record {
        metadata[RECORD_KEY] = record.to_string().into();
    }

    let mut tensors = Vec::from_iter(layout.tensors().map(|tensor| (tensor.name().to_string(), tensor)));
    tensors.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let single = size_of::<T>() == size_of::<f32>();
    let (mut header, mut data) =
        (format!(r#"{{"__metadata__":{metadata}"#), Vec::with_capacity(size_of_val(weights)));
    for (name, tensor) in tensors {
        let start = data.len();
        for value in (0..tensor.count()).map(|i| weights[tensor.index(i)].to_f64()) {
            match single {
                _ if !value.is_finite() => {
                    return Err(WeightsError::NotFinite { path: path.into(), tensor: name, value });
                }
                true => data.extend((value as f32).to_le_bytes()),
                false => data.extend(value.to_le_bytes()),
            }
        }
        let (dtype, shape, end) = (if single { "F32" } else { "F64" }, json!(tensor.shape), data.len());
        header +=
            &format!(r#","{name}":{{"dtype":"{dtype}","shape":{shape},"data_offsets":[{start},{end}]}}"#);
    }
    header.push('}');
    header += &" ".repeat(header.len().next_multiple_of(8) - header.len());
    Ok([&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat())
}

/// Where a file that does not exist yet would be: at the end of any links that lead from `path`.
fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    // The system found that the links end, or it would have reported a loop.
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    Ok(path)
}

/// Writes a file beside `path`, and renames it once it is on the disk.
///
/// A rename, unlike a write, would replace a link, a device or a read-only file, and drop the permissions.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (path, permissions) = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Ok(old) => (fs::canonicalize(path)?, Some(old.permissions())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => (destination(path)?, None),
        Err(error) => return Err(error),
    };
    // tempfile's own files are private to their owner; `create_new` gives the usual permissions.
    let folder = path.parent().expect("an absolute path to a file has a folder");
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
