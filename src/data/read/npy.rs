//! NumPy's `.npy` format, read a block of rows at a time so that the array is never in memory twice.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use py_literal::Value;

use super::fault::{Fault, refuse, shown};
use super::source::{Cell, Scanner, Source};
use super::{Column, MAX_LINE, MAX_ROWS, Reader};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const BLOCK_BYTES: usize = 1 << 20;

pub(super) trait Input: Read + Seek {}
impl<I: Read + Seek> Input for I {}

/// The type of a column, such as `<f8`, and the bytes before it in a row.
#[derive(Clone, Copy)]
struct Element {
    big_endian: bool,
    kind: u8,
    size: usize,
    offset: usize,
}

impl Element {
    fn new(descr: &Value, offset: usize) -> Option<Self> {
        let &[order, kind, ref size @ ..] = descr.as_string()?.split('[').next()?.as_bytes() else {
            return None;
        };
        let size =
            usize::from(str::from_utf8(size).ok()?.parse::<u16>().ok()?) * if kind == b'U' { 4 } else { 1 };
        Some(Self { big_endian: order == b'>', kind, size, offset })
    }

    /// Rewrites a string of UTF-32 as UTF-8, which is never longer, and pads it with zeros.
    fn make_utf8(self, bytes: &mut [u8]) {
        let decode = if self.big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let mut end = 0;
        for i in 0..bytes.len() / 4 {
            let c = char::from_u32(decode(bytes.as_chunks().0[i])).unwrap_or(char::REPLACEMENT_CHARACTER);
            end += c.encode_utf8(&mut bytes[end..]).len();
        }
        bytes[end..].fill(0);
    }

    fn read(self, bytes: &[u8]) -> Cell<'_> {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = match bytes.try_into() {
            Ok(eight) if !self.big_endian => u64::from_le_bytes(eight),
            _ if self.big_endian => bytes.iter().fold(0, append),
            _ => bytes.iter().rfold(0, append),
        };
        Cell::Number(match (self.kind, self.size) {
            (b'f', 8) => f64::from_bits(bits),
            (b'f', 4) => f32::from_bits(bits as u32).into(),
            (b'u' | b'b', 1..=8) => bits as f64,
            (b'i' | b'M' | b'm', size @ 1..=8) => {
                ((bits << (64 - 8 * size)).cast_signed() >> (64 - 8 * size)) as f64
            }
            // NumPy pads a string with zeros.
            (b'S' | b'U', _) => {
                return Cell::Text(&bytes[..bytes.iter().rposition(|&b| b != 0).map_or(0, |i| i + 1)]);
            }
            _ => return Cell::Text(bytes),
        })
    }
}

/// The header's Python literal: `{'descr': '<f8', 'fortran_order': False, 'shape': (1000, 4), }`.
fn read_header(input: &mut dyn Input) -> Result<Option<Value>, Fault> {
    let mut take = |count: usize| {
        let mut bytes = vec![0; count];
        input
            .read_exact(&mut bytes)
            .map(|()| bytes)
            .map_err(|_| Fault::new("it is cut off within its .npy header"))
    };
    let version = take(MAGIC.len() + 2)?[MAGIC.len()];
    let length = take(if version == 1 { 2 } else { 4 })?
        .iter()
        .rfold(0, |length, &byte| length << 8 | usize::from(byte));
    if !(1..=3).contains(&version) || length > MAX_LINE {
        refuse!(
            "its .npy header has version {version} and claims {length} bytes; the limits are 3 and {MAX_LINE}"
        );
    }
    let bytes = take(length)?;
    let mut text: String = if version == 3 {
        String::from_utf8_lossy(&bytes).into()
    } else {
        bytes.into_iter().map(char::from).collect()
    };
    // Python 2 wrote the size 200 as `200L`. The parser's time doubles with each level of nesting.
    let (mut quote, mut escaped, mut depth, mut deepest) = (None, false, 0, 0);
    text.retain(|c| {
        match (quote, c) {
            (None, '\'' | '"') => quote = Some(c),
            (None, '(' | '[' | '{') => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            (None, ')' | ']' | '}') => depth -= 1,
            _ if quote == Some(c) && !escaped => quote = None,
            _ => {}
        }
        escaped = !escaped && c == '\\';
        quote.is_some() || c != 'L'
    });
    Ok((deepest <= 4).then(|| text.trim().parse().ok()).flatten())
}

/// An axis that numbers the rows: its length, and the rows from one index to the next.
#[derive(Clone, Copy)]
struct Axis(usize, usize);

impl Axis {
    fn index(self, row: usize) -> usize {
        row / self.1 % self.0
    }
}

struct Array<'a> {
    input: Box<dyn Input + 'a>,
    start: u64,
    columns: Vec<Element>,
    has_unicode: bool,
    row_bytes: usize,
    rows: usize,
    /// So many rows have their first components side by side, then their second, and so on.
    run: usize,
    trajectory: Option<Axis>,
    /// The index to keep on some axes.
    only: Vec<(Axis, usize)>,
    given: usize,
    /// The rows that `block` holds, laid out as in the file.
    held: Range<usize>,
    block: Vec<u8>,
    /// Where the current row's run starts in `block`, the run's rows there, and the row's index in it.
    place: (usize, usize, usize),
}

/// The axis that `only("axis2", …)` names.
pub(super) fn axis_named(column: &Column) -> Option<usize> {
    if let Column::Name(name) = column { name.strip_prefix("axis")?.parse().ok() } else { None }
}

pub(super) fn open<'a>(mut input: Box<dyn Input + 'a>, reader: &Reader) -> Result<Source<'a>, Fault> {
    let header = read_header(&mut *input)?;
    let entry = |key: &str| {
        Some(&header.as_ref()?.as_dict()?.iter().find(|(k, _)| k.as_string().is_some_and(|k| k == key))?.1)
    };
    let sizes = entry("shape").and_then(Value::as_tuple);
    let shape = sizes.and_then(|sizes| {
        sizes.iter().map(|size| size.as_integer()?.try_into().ok()).collect::<Option<Vec<usize>>>()
    });
    let (Some(descr), Some(&Value::Boolean(fortran)), Some(shape @ [..])) =
        (entry("descr"), entry("fortran_order"), shape.as_deref())
    else {
        refuse!("its .npy header is damaged, or its fields are nested");
    };
    let (mut names, mut columns, mut item_bytes) = (Vec::new(), Vec::new(), 0);
    for field in descr.as_list().map_or(std::slice::from_ref(descr), Vec::as_slice) {
        let (name, descr) = if let Some([Value::String(name), descr]) = field.as_tuple().map(Vec::as_slice) {
            (Some(name), descr)
        } else {
            (None, field)
        };
        let Some(element) = Element::new(descr, item_bytes) else {
            refuse!(
                "its elements have the type {}: save plain numbers, as float64 or float32",
                shown(&descr.to_string())
            );
        };
        item_bytes += element.size;
        // A field without a name is padding.
        if name.is_none_or(|name| !name.is_empty()) {
            names.extend(name.cloned());
            columns.push(element);
        }
    }

    let (start, text) = (input.stream_position()?, shown(&format!("{shape:?}")));
    let present = input.seek(SeekFrom::End(0))?.saturating_sub(start);
    match shape.iter().try_fold(item_bytes, |bytes, &size| bytes.checked_mul(size)) {
        Some(0) => refuse!("its array of shape {text} is empty"),
        Some(bytes) if bytes as u64 == present && shape.len() <= 64 => {}
        claimed => refuse!(
            "its header gives the shape {text}, which takes {} bytes, but {present} bytes follow: the file is cut off, \
             damaged, or holds several arrays",
            claimed.map_or("more than 2⁶⁴".into(), |bytes| bytes.to_string())
        ),
    }
    let components = if descr.is_list() { None } else { Some(component_axis(shape, reader, &text)?) };
    let faster = |a: usize| {
        (0..shape.len())
            .filter(move |&b| if fortran { b < a } else { b > a })
            .filter(|&b| Some(b) != components)
    };
    let axis = |a: usize| Axis(shape[a], faster(a).map(|b| shape[b]).product());
    let mut free = Vec::from_iter((0..shape.len()).filter(|&a| Some(a) != components));
    let rows = free.iter().map(|&a| shape[a]).product();
    let mut take = |a: usize, index: Option<usize>| match free.iter().position(|&b| b == a).zip(index) {
        Some((position, index)) if index < shape[a] => Ok((axis(free.remove(position)), index)),
        _ => refuse!("in its shape {text}, axis {a} is not there, has another meaning or lacks that index"),
    };
    let only =
        reader.only.iter().filter_map(|(column, index)| Some(take(axis_named(column)?, index.parse().ok())));
    let only = only.collect::<Result<_, _>>()?;
    // pyAT's shape is (components, particles, stations, turns).
    let by_station = shape.len() == 4 && components == Some(0);
    let given = reader.trajectory_axis.filter(|_| shape.len() > 1 + usize::from(components.is_some()));
    let trajectory =
        given.or(by_station.then_some(1)).map(|a| take(a, Some(0))).transpose()?.map(|(axis, _)| axis);
    free.retain(|&a| shape[a] > 1);
    match (&free[..], trajectory) {
        ([] | [_], _) => {}
        (_, None) => refuse!(
            "in its shape {text}, each of the axes {free:?} could count the trajectories: say which with \
             `Reader::trajectory_axis` or `--trajectory-axis`"
        ),
        _ => refuse!(
            "in its shape {text}, one of the axes {free:?} counts steps, and another perhaps stations, each with a map \
             of its own: keep one index I of that axis A with `Reader::only(\"axisA\", I)` or `--only axisA=I`{}",
            if by_station { ", as in `Reader::only(\"axis2\", 0)` or `--only axis2=0`" } else { "" }
        ),
    }
    let width = components.map_or(columns.len(), |a| shape[a]);
    super::table::check_width(width)?;
    if rows > MAX_ROWS {
        refuse!("it has {rows} rows; the limit is {MAX_ROWS}");
    }
    if components.is_some() {
        columns = (0..width).map(|column| Element { offset: column * item_bytes, ..columns[0] }).collect();
    }
    let (row_bytes, run) = components.map_or((item_bytes, 1), |a| (width * item_bytes, axis(a).1));
    let has_unicode = columns.iter().any(|element| element.kind == b'U');
    let (given, held, block, place) = Default::default();
    let array = Array {
        input,
        start,
        columns,
        has_unicode,
        row_bytes,
        rows,
        run,
        trajectory,
        only,
        given,
        held,
        block,
        place,
    };
    Ok(Source { names, doubtful_names: false, width, scanner: Box::new(array) })
}

/// The axis that was given, or that is as long as the list of the columns' names, or else the last.
fn component_axis(shape: &[usize], reader: &Reader, text: &str) -> Result<usize, Fault> {
    let named = reader.names.as_ref().map(Vec::len);
    let fitting = (0..shape.len()).filter(|&a| Some(shape[a]) == named && reader.trajectory_axis != Some(a));
    match (reader.component_axis, &Vec::from_iter(fitting)[..], shape) {
        (Some(axis), ..) if axis < shape.len() => Ok(axis),
        (Some(_), ..) | (.., [] | [_]) => {
            refuse!("its shape is {text}: it needs an axis of steps and one of components")
        }
        (None, &[axis], _) => Ok(axis),
        (None, [] | [0, 1 | 2, ..], [6, _, _, _]) => Ok(0),
        (None, [], _) => Ok(shape.len() - 1),
        (None, &[.., axis], [_, _] | [_, _, _]) if axis == shape.len() - 1 => Ok(axis),
        (None, axes, _) => refuse!(
            "in its shape {text}, each of the axes {axes:?} could hold the components: say which with \
             `Reader::component_axis` or `--component-axis`"
        ),
    }
}

impl Array<'_> {
    /// Where a cell of the current row lies in `block`.
    fn bytes_of(&self, column: usize) -> Range<usize> {
        let (Element { offset, size, .. }, (start, run, index)) = (self.columns[column], self.place);
        let first = start + offset * run + index * size;
        first..first + size
    }

    /// Reads whole runs if they are short, and otherwise a part of one, column by column.
    fn read_block(&mut self, first: usize) -> std::io::Result<()> {
        let (most, within) = ((BLOCK_BYTES / self.row_bytes).max(1), first % self.run);
        let whole = self.run <= most;
        self.held = if whole {
            first - within..self.rows.min(first - within + most / self.run * self.run)
        } else {
            first..first + most.min(self.run - within)
        };
        self.block.resize(self.held.len() * self.row_bytes, 0);
        let start = self.start + ((first - within) * self.row_bytes) as u64;
        if whole {
            self.input.seek(SeekFrom::Start(start))?;
            return self.input.read_exact(&mut self.block);
        }
        for Element { offset, size, .. } in &self.columns {
            self.input.seek(SeekFrom::Start(start + (offset * self.run + within * size) as u64))?;
            self.input.read_exact(&mut self.block[offset * self.held.len()..][..size * self.held.len()])?;
        }
        Ok(())
    }
}

impl Scanner for Array<'_> {
    fn advance(&mut self) -> Result<Option<usize>, Fault> {
        let kept = |&row: &usize| self.only.iter().all(|&(axis, index)| axis.index(row) == index);
        let Some(row) = (self.given..self.rows).find(kept) else { return Ok(None) };
        if row >= self.held.end {
            self.read_block(row)?;
        }
        let (run, index) = (self.run.min(self.held.len()), row - self.held.start);
        (self.given, self.place) = (row + 1, ((index - index % run) * self.row_bytes, run, index % run));
        for column in (0..self.columns.len()).filter(|_| self.has_unicode) {
            let (element, bytes) = (self.columns[column], self.bytes_of(column));
            if element.kind == b'U' {
                element.make_utf8(&mut self.block[bytes]);
            }
        }
        Ok(Some(self.given))
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        self.columns[column].read(&self.block[self.bytes_of(column)])
    }

    fn trajectory(&self) -> Option<usize> {
        self.trajectory.map(|axis| axis.index(self.given - 1))
    }
}
