//! Where a table goes: a file that appears only when it is complete, or a stream.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::folder::check_replaceable;

pub struct Output {
    pub writer: BufWriter<Box<dyn Write>>,
    pub is_terminal: bool,
    /// The file that is being written, its place, and whether it may replace another.
    draft: Option<(NamedTempFile, PathBuf, bool)>,
}

impl Output {
    pub fn open(path: Option<&Path>, force: bool) -> Result<Self> {
        let with = |writer: Box<dyn Write>, draft| Self {
            writer: BufWriter::with_capacity(1 << 16, writer),
            is_terminal: false,
            draft,
        };
        let Some(path) = path else {
            return Ok(Self {
                is_terminal: io::stdout().is_terminal(),
                ..with(Box::new(io::stdout()), None)
            });
        };
        let failed = || format!("cannot write {}", path.display());
        // A rename would replace a device or a named pipe.
        if path == "/dev/stdout" || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
        {
            ensure!(
                path.extension().is_none_or(|extension| extension != "npy"),
                "a .npy file cannot go into a stream"
            );
            return Ok(with(Box::new(File::options().append(true).open(path).with_context(failed)?), None));
        }
        check_replaceable(path, force)?;
        let place = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).with_context(failed)?;
        let folder = place.parent().with_context(failed)?;
        // `create_new` gives the usual permissions, where tempfile's own files are private.
        let draft = fs::create_dir_all(folder)
            .and_then(|()| tempfile::Builder::new().make_in(folder, |path| File::create_new(path)));
        let draft = draft.with_context(failed)?;
        Ok(with(Box::new(draft.as_file().try_clone()?), Some((draft, place, force))))
    }

    /// Overwrites the start of a file with its final header, if there is one, and puts the file in its place.
    pub fn finish(mut self, header: Option<Vec<u8>>) -> io::Result<()> {
        self.writer.flush()?;
        let Some((mut draft, place, force)) = self.draft else { return Ok(()) };
        draft.rewind()?;
        draft.write_all(&header.unwrap_or_default())?;
        draft.as_file().sync_all()?;
        if force { draft.persist(place) } else { draft.persist_noclobber(place) }?;
        Ok(())
    }
}
