//! A data file that is opened more than once: for its header, and for its rows.

use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use symplecto::DataError;
use symplecto::data::{Reader, Table};

const MAX_PIPED: u64 = 1 << 30;

pub struct Input<'a> {
    pub path: &'a Path,
    /// What a pipe held, since it can be read only once.
    piped: Option<Vec<u8>>,
}

impl<'a> Input<'a> {
    pub fn new(path: &'a Path) -> Result<Self> {
        let is_pipe = fs::metadata(path).is_ok_and(|found| !found.is_file());
        let mut bytes = Vec::new();
        if is_pipe {
            let read = fs::File::open(path).and_then(|pipe| pipe.take(MAX_PIPED + 1).read_to_end(&mut bytes));
            let length = read.with_context(|| format!("{}: cannot read it", path.display()))?;
            ensure!(
                length as u64 <= MAX_PIPED,
                "{} gives more than 1 GiB: save it as a file",
                path.display()
            );
        }
        Ok(Self { path, piped: is_pipe.then_some(bytes) })
    }

    pub fn open(&self, reader: &Reader) -> Result<Table<'_>, DataError> {
        match &self.piped {
            Some(bytes) => reader.bytes(&self.path.to_string_lossy(), bytes),
            None => reader.open(self.path),
        }
    }
}
