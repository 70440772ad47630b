//! Writes a set of files so that none is left half-written.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// What to do about a file that is in the way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Existing {
    /// Write nothing, and return [`WriteError::Exists`].
    #[default]
    Refuse,
    /// Replace it.
    Replace,
}

/// Why a report or a figure was not written.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// A file is in the way.
    #[error("{} exists already; choose another folder, or ask to replace it", .0.display())]
    Exists(PathBuf),
    /// The system refused.
    #[error("cannot write {}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
}

symplecto_runtime::debug_as_display!(WriteError);

/// Writes one file's bytes.
pub(super) type Contents<'a> = dyn Fn(&mut dyn Write) -> io::Result<()> + 'a;

pub(super) fn text(text: &str) -> impl Fn(&mut dyn Write) -> io::Result<()> + '_ {
    |out| out.write_all(text.as_bytes())
}

/// Writes every file under a temporary name, and renames them only once all are complete.
pub(super) fn write_all(files: &[(PathBuf, &Contents)], existing: Existing) -> Result<(), WriteError> {
    let failed = |path: &Path, cause| WriteError::Io { path: path.to_owned(), cause };
    for (path, _) in files {
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => return Err(failed(path, io::ErrorKind::IsADirectory.into())),
            Ok(_) if existing == Existing::Refuse => return Err(WriteError::Exists(path.clone())),
            _ => {}
        }
    }
    let drafts =
        files.iter().map(|(path, contents)| draft(path, contents).map_err(|cause| failed(path, cause)));
    for (draft, (path, _)) in drafts.collect::<Result<Vec<_>, _>>()?.into_iter().zip(files) {
        let renamed = match existing {
            Existing::Refuse => draft.persist_noclobber(path),
            Existing::Replace => draft.persist(path),
        };
        renamed.map_err(|error| failed(path, error.error))?;
    }
    Ok(())
}

fn draft(path: &Path, contents: &Contents) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder)?;
    // `create_new` gives the usual permissions, where tempfile's own files are private.
    let file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    let mut out = BufWriter::new(file);
    contents(&mut out)?;
    out.into_inner().map_err(io::IntoInnerError::into_error)
}
