//! Weight files whose formula is not known beforehand.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;
use symplecto_runtime::weights::read_metadata;

use super::DynNetwork;
use super::architecture::Architecture;
use crate::Real;
use crate::weights::read::Header;
use crate::weights::{Mismatch, WeightsError, read, write};

/// The most bytes in a header. That of a network at the limit of tensors has about 5 million.
const SLACK: u64 = 8 << 20;

/// What errors call bytes that came from no file.
const IN_MEMORY: &str = "the network's bytes";

impl<T: Real> DynNetwork<T> {
    /// Writes the weights, the formula and N, as [`WeightFile::save`](crate::WeightFile::save) does.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), WeightsError> {
        write::save(path.as_ref(), &self.layout(), self.planes(), self.params(), None)
    }

    /// As [`DynNetwork::save`], with a record of the fit in the metadata.
    pub fn save_with_record(
        &self,
        path: impl AsRef<Path>,
        record: &impl Serialize,
    ) -> Result<(), WeightsError> {
        let record = write::json(path.as_ref(), record)?;
        write::save(path.as_ref(), &self.layout(), self.planes(), self.params(), Some(&record))
    }

    /// The bytes of its file.
    pub fn to_bytes(&self, record: Option<&Value>) -> Result<Vec<u8>, WeightsError> {
        write::bytes(Path::new(IN_MEMORY), &self.layout(), self.planes(), self.params(), record)
    }

    /// Reads a file of either precision, with whatever formula and N it has.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, has no formula, or is past a limit.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, WeightsError> {
        Ok(Self::load_with_record(path)?.0)
    }

    /// As [`DynNetwork::load`], with the file's record if it has one.
    pub fn load_with_record(path: impl AsRef<Path>) -> Result<(Self, Option<Value>), WeightsError> {
        let path = path.as_ref();
        Self::read(
            path,
            &mut File::open(path).map_err(|error| WeightsError::Read { path: path.into(), error })?,
        )
    }

    /// As [`DynNetwork::load_with_record`], from the bytes of a file.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<(Self, Option<Value>), WeightsError> {
        Self::read(Path::new(IN_MEMORY), &mut bytes)
    }

    /// Replaces the weights by those of a file of this network, which need not have a formula. After an error the
    /// network is unchanged.
    pub fn load_from(&mut self, path: impl AsRef<Path>) -> Result<(), WeightsError> {
        let (architecture, weights) = (&*self.architecture, &mut self.weights[..]);
        read::load(
            path.as_ref(),
            architecture.layout(),
            architecture.planes,
            &mut weights[..architecture.weights],
        )
        .map(drop)
    }

    fn read(path: &Path, source: &mut dyn Read) -> Result<(Self, Option<Value>), WeightsError> {
        let refused =
            |mismatch, message: String| WeightsError::Refused { path: path.into(), mismatch, message };
        let header = Header::read(path, source, SLACK)?;
        let metadata = header.metadata().ok_or_else(|| {
            let message =
                "it has no `symplecto` metadata to tell its formula; define the network, and use `load_from`";
            refused(Mismatch::Metadata, message.into())
        })?;
        let (planes, formula) =
            read_metadata(metadata).map_err(|refusal| refused(refusal.mismatch, refusal.message().into()))?;
        let architecture = Architecture::stored(formula, planes)
            .map_err(|error| refused(Mismatch::Formula, format!("in its formula, {error}")))?;

        // Zeros take no memory until they are written, which is after every tensor has been found in the file.
        let mut net = Self::zeros(architecture.clone());
        let record = header.finish(source, architecture.layout(), planes, net.params_mut())?;
        Ok((net, record))
    }
}
