//! Data sets, from arrays and from the reader.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyByteArray;
use symplecto::data::{self, Reader, Table};
use symplecto::{DataError, Dataset};

use crate::{buffer, errors, work};

/// What messages call a table that came from no file.
const FRAME: &str = "the data frame";

#[derive(FromPyObject)]
enum Column {
    Name(String),
    Index(usize),
}

impl From<Column> for data::Column {
    fn from(column: Column) -> Self {
        match column {
            Column::Name(name) => Self::Name(name),
            Column::Index(index) => Self::Index(index),
        }
    }
}

#[derive(FromPyObject)]
enum Source {
    Content(PyBackedBytes),
    File(PathBuf),
}

/// The options of a [`Reader`].
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options {
    columns: Option<Vec<String>>,
    state: Option<(Vec<Column>, Vec<Column>)>,
    positions: Option<Vec<Column>>,
    target: Option<(Vec<Column>, Vec<Column>)>,
    time: Option<Column>,
    time_step: Option<f64>,
    id: Option<Column>,
    parameters: Option<Vec<Column>>,
    ignore: Vec<Column>,
    only: Vec<(Column, String)>,
    angles: Vec<Column>,
    angle_planes: Vec<usize>,
    continuous: Vec<Column>,
    blocks: bool,
    trajectory_axis: Option<usize>,
    component_axis: Option<usize>,
}

impl Options {
    fn open(self, source: &Source) -> Result<Table<'_>, DataError> {
        let mut reader = Reader::new().ignore(self.ignore).continuous(self.continuous);
        reader = reader.angles(self.angles).angle_planes(self.angle_planes);
        reader = self.parameters.into_iter().fold(reader, Reader::parameters);
        reader = self.columns.into_iter().fold(reader, Reader::columns);
        reader = self.state.into_iter().fold(reader, |reader, (q, p)| reader.state(q, p));
        reader = self.positions.into_iter().fold(reader, Reader::positions);
        reader = self.target.into_iter().fold(reader, |reader, (q, p)| reader.target(q, p));
        reader = self.time.into_iter().fold(reader, Reader::time);
        reader = self.time_step.into_iter().fold(reader, Reader::time_step);
        reader = self.id.into_iter().fold(reader, Reader::id);
        reader = self.trajectory_axis.into_iter().fold(reader, Reader::trajectory_axis);
        reader = self.component_axis.into_iter().fold(reader, Reader::component_axis);
        reader = self.only.into_iter().fold(reader, |reader, (column, value)| reader.only(column, value));
        reader = if self.blocks { reader.blocks() } else { reader };
        match source {
            Source::Content(bytes) => reader.bytes(FRAME, bytes),
            Source::File(path) => reader.open(path),
        }
    }
}

/// `known` are the names of states that these must agree with in their units.
#[pyfunction]
pub fn state_names(table: &[u8], known: Vec<String>) -> PyResult<Vec<String>> {
    let table = Reader::new().units_of(&known, &[]).bytes(FRAME, table);
    table.and_then(|table| Ok(table.shape()?.names)).map_err(|error| {
        // The calls that take states have none of the reader's options.
        match error.to_string().split_once(". Say how") {
            Some((cause, _)) => errors::value(format_args!(
                "{cause}. Name the columns {}, or pass an array of the positions and then the momenta",
                if known.is_empty() { "q1, …, p1, …".into() } else { known.join(", ") }
            )),
            None => errors::data(error),
        }
    })
}

#[pyclass(frozen, module = "symplecto._native")]
pub struct Data(pub Arc<Dataset>);

impl Data {
    fn of(data: Result<Dataset, DataError>) -> PyResult<Self> {
        data.map(|data| Self(Arc::new(data))).map_err(errors::data)
    }
}

/// What arrays do not say about themselves.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Description {
    angles: Vec<usize>,
    parameters: Vec<String>,
    time_step: Option<f64>,
}

impl Description {
    fn apply(&self, data: Result<Dataset, DataError>) -> Result<Dataset, DataError> {
        let data = data?.with_angles(&self.angles)?.with_parameter_names(&self.parameters)?;
        self.time_step.into_iter().try_fold(data, Dataset::with_time_step)
    }
}

#[pymethods]
impl Data {
    #[staticmethod]
    fn read(py: Python<'_>, source: Source, options: Options, stride: usize) -> PyResult<Self> {
        Self::of(work::in_pool(py, None, f64::INFINITY, |_| {
            let data = options.open(&source)?.dataset()?;
            if stride == 1 { Ok(data) } else { data.stride(stride) }
        })?)
    }

    #[staticmethod]
    fn pairs(planes: usize, arrays: [Bound<'_, PyAny>; 3], description: Description) -> PyResult<Self> {
        let [inputs, targets, parameters] = arrays.each_ref().map(buffer::numbers);
        Self::of(description.apply(Dataset::from_pairs(planes, inputs?, targets?, parameters?)))
    }

    #[staticmethod]
    fn trajectories(
        planes: usize,
        arrays: [Bound<'_, PyAny>; 2],
        lengths: Vec<usize>,
        description: Description,
    ) -> PyResult<Self> {
        let [states, parameters] = arrays.each_ref().map(buffer::numbers);
        Self::of(description.apply(Dataset::from_trajectories(planes, states?, &lengths, parameters?)))
    }

    fn with_angles(&self, angles: Vec<usize>) -> PyResult<Self> {
        Self::of(Dataset::clone(&self.0).with_angles(&angles))
    }

    /// Each pair's input, and then its target.
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let pairs = (0..self.0.len()).flat_map(|i| [self.0.input(i), self.0.target(i)]);
        buffer::bytes(py, &Vec::from_iter(pairs.flatten().copied()))
    }

    fn with_time_step(&self, h: f64) -> PyResult<Self> {
        Self::of(Dataset::clone(&self.0).with_time_step(h))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    #[getter]
    fn planes(&self) -> usize {
        self.0.planes()
    }

    #[getter]
    fn steps(&self) -> Vec<usize> {
        self.0.trajectories().map(|steps| steps.len()).collect()
    }

    #[getter]
    fn places(&self) -> Vec<usize> {
        self.0.places().to_vec()
    }

    #[getter]
    fn angles(&self) -> Vec<usize> {
        self.0.origin().angles().to_vec()
    }

    #[getter]
    fn names(&self) -> Option<Vec<String>> {
        self.0.origin().names().map(<[_]>::to_vec)
    }

    #[getter]
    fn origin(&self) -> String {
        self.0.origin().to_string()
    }
}
