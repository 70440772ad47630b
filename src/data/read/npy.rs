//! NumPy's `.npy` format, read a block of rows at a time so that the array is never in memory twice.

use std::io::{Read, Seek, SeekFrom};

use super::fault::{Fault, Place, option, shown};
use super::rows::{Rows, Source};
use super::{MAX_LINE, MAX_ROWS};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const BLOCK_BYTES: usize = 1 << 20;

pub(super) trait Input: Read + Seek {}
impl<I: Read + Seek> Input for I {}

/// The type of a column, such as `<f8`.
#[derive(Clone, Copy)]
struct Element {
    size: usize,
    big_endian: bool,
    decode: fn(u64) -> f64,
}

impl Element {
    fn parse(descr: &str) -> Result<Self, Fault> {
        let unsupported = || {
            let descr = shown(descr);
            Fault::new(format!("its elements have the type '{descr}': save the array as float64 or float32"))
        };
        let (size, decode): (usize, fn(u64) -> f64) = match descr.strip_prefix(['<', '>', '|']) {
            Some("f8") => (8, f64::from_bits),
            Some("f4") => (4, |bits| f32::from_bits(bits as u32).into()),
            Some("i8") => (8, |bits| bits as i64 as f64),
            Some("i4") => (4, |bits| (bits as i32).into()),
            Some("u8") => (8, |bits| bits as f64),
            Some("u4") => (4, |bits| bits as f64),
            _ => return Err(unsupported()),
        };
        Ok(Self { size, big_endian: descr.starts_with('>'), decode })
    }

    fn read(self, bytes: &[u8]) -> f64 {
        let bits = match (self.size, self.big_endian) {
            (8, false) => bytes.first_chunk().map(|b| u64::from_le_bytes(*b)),
            (8, true) => bytes.first_chunk().map(|b| u64::from_be_bytes(*b)),
            (_, false) => bytes.first_chunk().map(|b| u32::from_le_bytes(*b).into()),
            (_, true) => bytes.first_chunk().map(|b| u32::from_be_bytes(*b).into()),
        };
        (self.decode)(bits.expect("a block holds whole elements"))
    }
}

/// The header is a Python literal: `{'descr': '<f8', 'fortran_order': False, 'shape': (1000, 4), }`.
struct Header {
    /// The names of a structured array's fields, with one element each; otherwise none, with one element in all.
    names: Vec<String>,
    elements: Vec<Element>,
    fortran: bool,
    shape: Vec<u64>,
}

impl Header {
    fn parse(text: &str) -> Result<Self, Fault> {
        let broken = || Fault::new("its .npy header is damaged");
        let value = |key: &str| {
            let (_, rest) = text.split_once(&format!("'{key}':")).ok_or_else(broken)?;
            Ok::<_, Fault>(rest.trim_start())
        };
        fn between(text: &str, open: char, close: char) -> Option<&str> {
            Some(text.strip_prefix(open)?.split_once(close)?.0)
        }
        let order = value("fortran_order")?;
        if !order.starts_with("True") && !order.starts_with("False") {
            return Err(broken());
        }
        let sizes = between(value("shape")?, '(', ')').ok_or_else(broken)?.split(',').map(str::trim);
        let shape = sizes.filter(|size| !size.is_empty()).map(|size| size.parse().map_err(|_| broken()));
        let shape = shape.collect::<Result<_, _>>()?;

        let descr = value("descr")?;
        let (mut names, mut elements) = (Vec::new(), Vec::new());
        if let Some(descr) = between(descr, '\'', '\'') {
            elements.push(Element::parse(descr)?);
        } else {
            let mut rest = descr.strip_prefix('[').ok_or_else(broken)?;
            while !rest.starts_with(']') {
                let nested = || Fault::new("its fields are not plain numbers: save a two-dimensional array");
                let (name, after) =
                    rest.strip_prefix("('").and_then(|r| r.split_once("', '")).ok_or_else(nested)?;
                let (descr, after) = after.split_once('\'').ok_or_else(broken)?;
                rest = after.strip_prefix(')').ok_or_else(nested)?.trim_start_matches([',', ' ']);
                names.push(name.to_owned());
                elements.push(Element::parse(descr)?);
            }
        }
        Ok(Self { names, elements, fortran: order.starts_with("True"), shape })
    }

    fn read(input: &mut dyn Input) -> Result<Self, Fault> {
        let mut take = |count: usize| {
            let mut bytes = vec![0; count];
            input.read_exact(&mut bytes).map_err(|_| Fault::new("it is cut off within its .npy header"))?;
            Ok::<_, Fault>(bytes)
        };
        let length = match take(MAGIC.len() + 2)?[MAGIC.len()] {
            1 => take(2)?,
            2 | 3 => take(4)?,
            version => return Err(Fault::new(format!("it has .npy version {version}; 1 to 3 are known"))),
        };
        let length = length.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
        if length > MAX_LINE {
            return Err(Fault::new(format!(
                "its .npy header claims {length} bytes; the limit is {MAX_LINE}"
            )));
        }
        Self::parse(&String::from_utf8_lossy(&take(length)?))
    }
}

/// How a row's index in the file gives its trajectory.
#[derive(Clone, Copy)]
enum Trajectory {
    Quotient(usize),
    Remainder(usize),
}

struct Array<'a> {
    input: Box<dyn Input + 'a>,
    /// Each column's type, and the bytes that the columns before it take in one row.
    columns: Vec<(Element, usize)>,
    row_bytes: usize,
    by_column: bool,
    trajectory: Option<Trajectory>,
    data_start: u64,
    rows: usize,
    given: usize,
    /// The rows that `block` holds, laid out as in the file.
    held: std::ops::Range<usize>,
    block: Vec<u8>,
}

pub(super) fn open<'a>(mut input: Box<dyn Input + 'a>, axis: Option<usize>) -> Result<Source<'a>, Fault> {
    let Header { names, mut elements, fortran, shape } = Header::read(&mut *input)?;
    let data_start = input.stream_position()?;
    let present = input.seek(SeekFrom::End(0))?.saturating_sub(data_start);
    let item_bytes: usize = elements.iter().map(|element| element.size).sum();
    let claimed = shape.iter().try_fold(item_bytes as u64, |bytes, &size| bytes.checked_mul(size));
    let shape_text = shown(&format!("{shape:?}"));
    if claimed != Some(present) {
        let claimed = claimed.map_or("more than 2⁶⁴".into(), |bytes| bytes.to_string());
        return Err(Fault::new(format!(
            "its header gives the shape {shape_text}, which takes {claimed} bytes, but {present} bytes follow: \
             the file is cut off, damaged, or holds several arrays"
        )));
    }
    if present == 0 {
        return Err(Fault::new(format!("its array of shape {shape_text} is empty")));
    }

    let mut axes: Vec<usize> =
        shape.iter().map(|&size| usize::try_from(size).unwrap_or(usize::MAX)).collect();
    let width = if names.is_empty() { axes.pop().unwrap_or(1) } else { names.len() };
    let (rows, trajectory) = match (&axes[..], axis) {
        (&[rows], _) => (rows, None),
        (&[a, b], Some(axis @ (0 | 1))) => {
            let fastest = if fortran { a } else { b };
            let is_fastest = (axis == 0) == fortran;
            let rule =
                if is_fastest { Trajectory::Remainder(fastest) } else { Trajectory::Quotient(fastest) };
            (a.saturating_mul(b), Some(rule))
        }
        ([_, _], _) => {
            return Err(Fault::new(format!(
                "in its shape {shape_text}, either of the first two axes could count the trajectories: say which \
                 with `Reader::trajectory_axis(0)` or `--trajectory-axis 0`, or with 1"
            )));
        }
        _ => {
            return Err(Fault::new(format!(
                "its shape is {shape_text}: save (rows, columns) or (trajectories, steps, columns), and name the \
                 columns, as with {}",
                option("columns", &["q1", "q2", "p1", "p2"])
            )));
        }
    };
    if rows > MAX_ROWS {
        return Err(Fault::new(format!("it has {rows} rows; the limit is {MAX_ROWS}")));
    }
    super::table::check_width(width)?;

    elements.resize(width, elements[0]);
    let mut row_bytes = 0;
    let columns = elements.iter().map(|&element| {
        row_bytes += element.size;
        (element, row_bytes - element.size)
    });
    let (columns, by_column) = (columns.collect(), fortran && names.is_empty());
    let (given, held, block) = (0, 0..0, Vec::new());
    let array =
        Array { input, columns, row_bytes, by_column, trajectory, data_start, rows, given, held, block };
    Ok(Source { names, doubtful_names: false, width, rows: Box::new(array) })
}

impl Array<'_> {
    fn read_block(&mut self) -> std::io::Result<()> {
        let first = self.given;
        let count = (BLOCK_BYTES / self.row_bytes).clamp(1, self.rows - first);
        self.held = first..first + count;
        self.block.resize(count * self.row_bytes, 0);
        if !self.by_column {
            self.input.seek(SeekFrom::Start(self.data_start + first as u64 * self.row_bytes as u64))?;
            return self.input.read_exact(&mut self.block);
        }
        for &(element, before) in &self.columns {
            let offset = before as u64 * self.rows as u64 + first as u64 * element.size as u64;
            self.input.seek(SeekFrom::Start(self.data_start + offset))?;
            self.input.read_exact(&mut self.block[before * count..][..element.size * count])?;
        }
        Ok(())
    }
}

impl Rows for Array<'_> {
    fn advance(&mut self) -> Result<Option<Place>, Fault> {
        if self.given == self.rows {
            return Ok(None);
        }
        if self.given == self.held.end {
            self.read_block()?;
        }
        self.given += 1;
        Ok(Some(Place::Row(self.given as u64 - 1)))
    }

    fn number(&mut self, column: usize) -> Result<f64, Fault> {
        let ((element, before), row) = (self.columns[column], self.given - 1 - self.held.start);
        let offset = if self.by_column {
            before * self.held.len() + row * element.size
        } else {
            row * self.row_bytes + before
        };
        Ok(element.read(&self.block[offset..]))
    }

    fn trajectory(&self) -> Option<u32> {
        self.trajectory.map(|rule| match rule {
            Trajectory::Quotient(size) => ((self.given - 1) / size) as u32,
            Trajectory::Remainder(size) => ((self.given - 1) % size) as u32,
        })
    }
}
