//! A network with the record of its fit and the values of its parameters. It never changes.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};
use serde_json::Value;
use symplecto::DynNetwork;
use symplecto::dynamic::{Declarations, DynMember};
use symplecto::fit::Record;

use crate::batch::Pace;
use crate::{buffer, errors};

#[pyclass(frozen, module = "symplecto._native")]
pub struct Network {
    pub net: Arc<DynNetwork>,
    pub record: Option<Arc<Record>>,
    /// Empty until a family is given them.
    values: Vec<f64>,
    /// The weights and values that batches use instead, if the map computes in `float32`.
    pub single: Option<(Arc<DynNetwork<f32>>, Vec<f32>)>,
    pub pace: Pace,
}

impl Network {
    pub fn of(net: DynNetwork, record: Option<Record>) -> Self {
        let (net, record) = (Arc::new(net), record.map(Arc::new));
        Self { net, record, values: Vec::new(), single: None, pace: Pace::default() }
    }

    /// A file may hold any JSON as its record. Only that of a fit to this network means anything here.
    fn stored((net, record): (DynNetwork, Option<Value>)) -> Self {
        let record: Option<Record> = record.and_then(|record| serde_json::from_value(record).ok());
        let record = record.filter(|record| record.region.bounds().len() == 2 * net.planes());
        Self::of(net, record)
    }

    fn stored_record(&self) -> PyResult<Option<Value>> {
        self.record.as_deref().map(serde_json::to_value).transpose().map_err(errors::value)
    }

    /// The map in double precision.
    pub fn member(&self) -> PyResult<DynMember<'_, f64>> {
        Ok(self.net.at(self.values()?))
    }

    /// Those of the family's parameters.
    pub fn values(&self) -> PyResult<&[f64]> {
        match self.net.parameters() {
            names if names.len() == self.values.len() => Ok(&self.values),
            names => Err(errors::value(format_args!(
                "this is a family of maps: choose one with .at({}=...)",
                names.join("=..., ")
            ))),
        }
    }
}

#[pyfunction]
pub fn declarations(definition: &str) -> PyResult<(Vec<usize>, Vec<String>)> {
    Declarations::of(definition).map(|found| (found.angles, found.parameters)).map_err(errors::value)
}

#[pymethods]
impl Network {
    #[new]
    fn new(definition: &str, planes: usize, seed: u64) -> PyResult<Self> {
        Ok(Self::of(DynNetwork::new(definition, planes, seed).map_err(errors::value)?, None))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| DynNetwork::load_with_record(path).map(Self::stored)).map_err(errors::weights)
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        DynNetwork::from_bytes(bytes).map(Self::stored).map_err(errors::weights)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let saved = py.detach(|| match self.record.as_deref() {
            Some(record) => self.net.save_with_record(path, record),
            None => self.net.save(path),
        });
        saved.map_err(errors::weights)
    }

    fn to_bytes<'py>(&self, py: Python<'py>, with_record: bool) -> PyResult<Bound<'py, PyBytes>> {
        let record = if with_record { self.stored_record()? } else { None };
        Ok(PyBytes::new(py, &self.net.to_bytes(record.as_ref()).map_err(errors::weights)?))
    }

    fn member_at(&self, values: Vec<f64>, single: bool) -> Self {
        let weights = || self.single.as_ref().map_or_else(|| Arc::new(self.net.cast()), |own| own.0.clone());
        let single = single.then(|| (weights(), values.iter().map(|&x| x as f32).collect()));
        Self { net: self.net.clone(), record: self.record.clone(), values, single, pace: Pace::default() }
    }

    fn then(&self, next: &Self) -> PyResult<Self> {
        Ok(Self::of(self.net.then(&next.net).map_err(errors::value)?, None))
    }

    fn power(&self, count: i64) -> PyResult<Self> {
        Ok(Self::of(self.net.pow(count).map_err(errors::value)?, None))
    }

    fn weights<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        buffer::bytes(py, self.net.params())
    }

    fn with_weights(&self, weights: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (weights, mut net) = (buffer::numbers(weights)?, self.net.zeroed());
        if weights.len() != net.params().len() || !weights.iter().all(|x| x.is_finite()) {
            return Err(errors::value(format_args!("the map takes {} finite weights", net.params().len())));
        }
        net.params_mut().copy_from_slice(&weights);
        Ok(Self::of(net, None))
    }

    /// Whether the fit's region has this state of this member. Without a record, nothing says that it has not.
    fn knows(&self, z: Vec<f64>) -> bool {
        let fits = z.len() == 2 * self.net.planes();
        self.record
            .iter()
            .all(|record| fits && record.covers(&self.values) && record.region.contains_slice(&z))
    }

    fn tensors(&self) -> Vec<(String, usize, Vec<usize>)> {
        let tensors = self.net.layout().tensors();
        tensors.map(|tensor| (tensor.name().to_string(), tensor.offset, tensor.shape.to_vec())).collect()
    }

    #[getter]
    fn planes(&self) -> usize {
        self.net.planes()
    }

    #[getter]
    fn formula(&self) -> &str {
        self.net.formula()
    }

    #[getter]
    fn parameters(&self) -> Vec<&str> {
        self.net.parameters().to_vec()
    }

    #[getter]
    fn angles(&self) -> Vec<usize> {
        self.net.layout().angle_indices().collect()
    }

    #[getter]
    fn grade(&self) -> Option<String> {
        Some(self.record.as_ref()?.grade.to_string())
    }

    #[getter]
    fn names(&self) -> Option<Vec<String>> {
        self.record.as_ref()?.names.clone()
    }

    #[getter]
    fn time_step(&self) -> Option<f64> {
        self.record.as_ref()?.time_step
    }
}
