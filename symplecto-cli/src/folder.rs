//! The folder that `--out` fills. It never holds files of two runs together.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use crate::interrupt;

pub struct Folder {
    pub path: PathBuf,
    /// Every file that a run may write. Those of an earlier run all go, also if this run has no such file.
    names: Vec<String>,
    force: bool,
}

impl Folder {
    /// Makes the folder and tries it. Call it before long work, so that none is lost to a folder that will not do.
    pub fn prepare(path: &Path, names: Vec<&str>, force: bool) -> Result<Self> {
        let folder = Self { path: path.into(), names: names.into_iter().map(Into::into).collect(), force };
        folder.check()?;
        let probe =
            fs::create_dir_all(path).and_then(|()| tempfile::tempfile_in(path)?.write_all(&[0; 4096]));
        probe.with_context(|| format!("cannot write in the folder {}", path.display()))?;
        Ok(folder)
    }

    fn check(&self) -> Result<()> {
        self.names.iter().try_for_each(|name| check_replaceable(&self.path.join(name), self.force))
    }

    /// Has `write` fill an empty folder, and then exchanges the files. After an error the old ones are in place.
    pub fn fill(&self, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let filled = interrupt::deferred(|| {
            let (new, old) = (self.temporary()?, self.temporary()?);
            write(new.path())?;
            for entry in fs::read_dir(&new)? {
                // Some file systems report a full disk only here.
                File::options().write(true).open(entry?.path())?.sync_all()?;
            }
            // Where folders can be locked, two runs that end together take turns.
            let _lock = File::open(&self.path).and_then(|folder| folder.lock().map(|()| folder));
            self.check()?;
            // All old files leave before a new one comes, so that not even a crash mixes them.
            if let Err(error) = self.exchange(new.path(), old.path()) {
                if self.move_all(old.path(), &self.path).is_err() {
                    bail!("{error}; the earlier files are in {}", old.keep().display());
                }
                return Err(error.into());
            }
            Ok(())
        });
        filled.with_context(|| format!("nothing was written to {}", self.path.display()))
    }

    fn temporary(&self) -> io::Result<TempDir> {
        tempfile::Builder::new().prefix(".symplecto-").tempdir_in(&self.path)
    }

    fn exchange(&self, new: &Path, old: &Path) -> io::Result<()> {
        self.move_all(&self.path, old)?;
        self.move_all(new, &self.path).or_else(|error| self.move_all(&self.path, new).and(Err(error)))
    }

    fn move_all(&self, from: &Path, to: &Path) -> io::Result<()> {
        let mut present = self.names.iter().filter(|name| from.join(name).symlink_metadata().is_ok());
        present.try_for_each(|name| fs::rename(from.join(name), to.join(name)))
    }
}

/// Refuses a path at which there is something, unless it is a writable file or a link and `force` is set.
pub fn check_replaceable(path: &Path, force: bool) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => bail!("{} is a folder", path.display()),
        Ok(_) if !force => bail!("{} exists already: choose another place, or add --force", path.display()),
        Ok(found) if found.permissions().readonly() => bail!("{} is read-only", path.display()),
        _ => Ok(()),
    }
}
