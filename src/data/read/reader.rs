//! The options of reading, and the ways to open a table.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;

use super::fault::{Fault, refuse};
use super::source::{self, Number, Source};
use super::{Table, npy, text};
use crate::{DataError, Holder, Network, Real};

/// A column, by its name in the header or by its index from 0. Letter case matters only to tell two apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    /// The name in the header, with or without its unit.
    Name(String),
    /// The index, from 0.
    Index(usize),
}

impl std::fmt::Display for Column {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Index(index) => index.fmt(f),
        }
    }
}

impl From<&str> for Column {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<&String> for Column {
    fn from(name: &String) -> Self {
        Self::Name(name.clone())
    }
}

impl From<String> for Column {
    fn from(name: String) -> Self {
        Self::Name(name)
    }
}

impl From<usize> for Column {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// Reads pairs and trajectories from text, `.npy` files and matrices.
///
/// A header such as `t,x,px,y,py` needs no options. Where the columns' meaning is unclear, the error names the
/// option that settles it.
///
/// ```
/// use symplecto::{Trajectories, data::Reader};
///
/// let file = b"clock;bob;spin\n0;3,0;2,5\n0,1;-3,03;2,5\n0,3;-2,53;2,6\n";
/// let reader = Reader::new().state(["bob"], ["spin"]).angles(["bob"]).time("clock").parameters(["h"]);
/// let data: Trajectories<f64, 1, 1> = reader.bytes("pendulum.csv", file)?.trajectories()?;
/// assert_eq!(data.get(0).unwrap().parameters[0], [0.1]);
/// # Ok::<(), symplecto::DataError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    pub(super) names: Option<Vec<String>>,
    pub(super) state: Option<[Vec<Column>; 2]>,
    pub(super) target: Option<[Vec<Column>; 2]>,
    pub(super) time: Option<Column>,
    pub(super) time_step: Option<f64>,
    pub(super) id: Option<Column>,
    pub(super) parameters: Option<Vec<Column>>,
    pub(super) ignored: Vec<Column>,
    pub(super) angles: Vec<Column>,
    pub(super) angle_planes: Vec<usize>,
    pub(super) continuous: Vec<Column>,
    pub(super) blocks: bool,
    pub(super) trajectory_axis: Option<usize>,
    pub(super) component_axis: Option<usize>,
    pub(super) only: Vec<(Column, String)>,
    pub(super) units: [Vec<String>; 2],
}

fn list(columns: impl IntoIterator<Item: Into<Column>>) -> Vec<Column> {
    columns.into_iter().map(Into::into).collect()
}

impl Reader {
    /// A reader that goes by the header alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// A reader for data to train this network on: it has the network's angles, and its family's parameters by
    /// their names.
    pub fn for_network<T: Real, const N: usize, const K: usize, H: Holder<Network: Network<T, N, K>>>(
        _: &H,
    ) -> Self {
        let layout = H::Network::LAYOUT;
        Self::new().angle_planes(layout.angle_indices()).parameters(layout.parameters.iter().copied())
    }

    /// Names every column in order, in place of a header: `["t", "x", "px", "_"]`. `_` is an unused column.
    pub fn columns(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { names: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// The columns of the positions, and of their momenta in the same order.
    pub fn state(
        self,
        q: impl IntoIterator<Item: Into<Column>>,
        p: impl IntoIterator<Item: Into<Column>>,
    ) -> Self {
        Self { state: Some([list(q), list(p)]), ..self }
    }

    /// The columns of the positions, in trajectories whose momenta were not measured.
    pub fn positions(self, q: impl IntoIterator<Item: Into<Column>>) -> Self {
        Self { state: Some([list(q), Vec::new()]), ..self }
    }

    /// The columns of the state's image, which make each row a pair.
    pub fn target(
        self,
        q: impl IntoIterator<Item: Into<Column>>,
        p: impl IntoIterator<Item: Into<Column>>,
    ) -> Self {
        Self { target: Some([list(q), list(p)]), ..self }
    }

    /// The column of times, or of turn numbers.
    pub fn time(self, column: impl Into<Column>) -> Self {
        Self { time: Some(column.into()), ..self }
    }

    /// The time between rows, for a table without times. A table with times must agree with it.
    pub fn time_step(self, h: f64) -> Self {
        Self { time_step: Some(h), ..self }
    }

    /// The column that tells trajectories apart, by number or by text. Their rows may be interleaved.
    pub fn id(self, column: impl Into<Column>) -> Self {
        Self { id: Some(column.into()), ..self }
    }

    /// The columns of a family's parameters, in the network's order. A row's values belong to the step that
    /// starts there.
    ///
    /// `h` or `dt` is the time that each step takes, which may then be uneven. It comes from the times, or from a
    /// column of that name.
    pub fn parameters(self, columns: impl IntoIterator<Item: Into<Column>>) -> Self {
        Self { parameters: Some(list(columns)), ..self }
    }

    /// Columns to leave unused, whatever their names suggest.
    pub fn ignore(self, columns: impl IntoIterator<Item: Into<Column>>) -> Self {
        Self { ignored: list(columns), ..self }
    }

    /// Keeps only the rows with this value, such as one station of a ring. Each call adds a condition.
    ///
    /// Of a `.npy` array, `only("axis2", 0)` keeps index 0 of axis 2.
    pub fn only(mut self, column: impl Into<Column>, value: impl ToString) -> Self {
        self.only.push((column.into(), value.to_string()));
        self
    }

    /// Positions of period 2π, which may wrap. They are read as they stand, for a network with `#[angles(…)]`.
    pub fn angles(self, columns: impl IntoIterator<Item: Into<Column>>) -> Self {
        Self { angles: list(columns), ..self }
    }

    /// The same by their planes, from 0, as a network declares them.
    pub fn angle_planes(self, planes: impl IntoIterator<Item = usize>) -> Self {
        Self { angle_planes: planes.into_iter().collect(), ..self }
    }

    /// Columns that do not wrap, although their values look as if they did.
    pub fn continuous(self, columns: impl IntoIterator<Item: Into<Column>>) -> Self {
        Self { continuous: list(columns), ..self }
    }

    /// The names that a map's data had for the state and the parameters, as its record or their
    /// [`Origin`](crate::data::Origin) gives them. A column that states another unit than they do is an error.
    pub fn units_of(self, state: &[String], parameters: &[String]) -> Self {
        Self { units: [state.into(), parameters.into()], ..self }
    }

    /// Makes a blank or comment line start a new trajectory, as in gnuplot's files.
    pub fn blocks(self) -> Self {
        Self { blocks: true, ..self }
    }

    /// Says which axis of a `.npy` array counts the trajectories: 0 for the shape
    /// (trajectories, steps, columns), and 1 for (steps, trajectories, columns).
    pub fn trajectory_axis(self, axis: usize) -> Self {
        Self { trajectory_axis: Some(axis), ..self }
    }

    /// Says which axis of a `.npy` array holds the columns, where the number of their names does not show it.
    pub fn component_axis(self, axis: usize) -> Self {
        Self { component_axis: Some(axis), ..self }
    }

    /// Opens a text or `.npy` file and reads its header. The content decides the format, not the extension.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Table<'static>, DataError> {
        self.open_path(path.as_ref())
    }

    /// Opens the content of a file. `name` stands for its path in messages.
    pub fn bytes<'a>(&self, name: &str, content: &'a [u8]) -> Result<Table<'a>, DataError> {
        Table::new(self, name, self.source(Cursor::new(content)))
    }

    /// Opens rows of numbers in memory: `array.rows()` of ndarray, `matrix.row_iter()` of nalgebra,
    /// `slice.chunks(width)`, or any other iterator of rows.
    pub fn rows<'a, R>(&self, rows: R) -> Result<Table<'a>, DataError>
    where
        R: IntoIterator<Item: IntoIterator<Item: Number>, IntoIter: 'a>,
    {
        let mut rows = rows.into_iter();
        let next = move |cells: &mut Vec<f64>| {
            let row = rows.next().map(|row| row.into_iter().take(super::MAX_COLUMNS + 1));
            row.map(|row| cells.extend(row.map(Number::widen))).is_some()
        };
        Table::new(self, "the matrix", source::in_memory(Box::new(next)))
    }

    fn open_path(&self, path: &Path) -> Result<Table<'static>, DataError> {
        let file = File::open(path).map_err(|cause| DataError::Open { path: path.into(), cause })?;
        Table::new(self, &path.display().to_string(), self.source(BufReader::new(file)))
    }

    fn source<'a>(&self, mut input: impl BufRead + Seek + 'a) -> Result<Source<'a>, Fault> {
        match input.fill_buf()? {
            start if start.starts_with(npy::MAGIC) => npy::open(Box::new(input), self),
            [b'P', b'K', 3, 4, ..] => {
                refuse!("it is a zip archive, as .xlsx and .npz files are: save CSV or .npy")
            }
            [0x1f, 0x8b, ..] => refuse!("it is compressed with gzip: unpack it first"),
            _ => text::open(Box::new(input)),
        }
    }
}
