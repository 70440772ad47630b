//! From a network's weights to a file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use safetensors::tensor::{Dtype, TensorView};
use symplecto_runtime::layout::Layout;
use symplecto_runtime::weights::write_metadata;

use super::{KEY, WeightsError};
use crate::Real;

pub(super) fn save<T: Real>(
    path: &Path,
    layout: &Layout,
    n: usize,
    weights: &[T],
) -> Result<(), WeightsError> {
    let dtype = if size_of::<T>() == size_of::<f32>() { Dtype::F32 } else { Dtype::F64 };
    let mut tensors = Vec::new();
    for tensor in layout.tensors() {
        let (name, mut bytes) =
            (tensor.name().to_string(), Vec::with_capacity(tensor.count() * size_of::<T>()));
        for value in (0..tensor.count()).map(|i| weights[tensor.index(i)].to_f64()) {
            match dtype {
                _ if !value.is_finite() => {
                    return Err(WeightsError::NotFinite { path: path.into(), tensor: name, value });
                }
                Dtype::F32 => bytes.extend((value as f32).to_le_bytes()),
                _ => bytes.extend(value.to_le_bytes()),
            }
        }
        tensors.push((name, tensor.shape, bytes));
    }

    let mut metadata = String::new();
    write_metadata(&mut metadata, layout, n).expect("a string takes any text");
    let views = tensors.iter().map(|(name, shape, bytes)| {
        (name, TensorView::new(dtype, shape.to_vec(), bytes).expect("the bytes were made from the shape"))
    });
    safetensors::serialize(views, Some([(KEY.to_owned(), metadata)].into()))
        .map_err(io::Error::other)
        .and_then(|bytes| replace(path, &bytes))
        .map_err(|error| WeightsError::Write { path: path.into(), error })
}

/// Writes a file beside `path`, and renames it once it is on the disk.
///
/// A rename, unlike a write, would replace a link, a device or a read-only file, and drop the permissions.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (path, permissions) = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Ok(old) => (fs::canonicalize(path)?, Some(old.permissions())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => (std::path::absolute(path)?, None),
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
