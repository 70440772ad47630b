//! What every source of rows provides, and the source for rows in memory.

use super::fault::{Fault, Place};

/// A table that was opened as far as its first row.
pub(super) struct Source<'a> {
    /// One name a column, or none at all.
    pub names: Vec<String>,
    /// The names come from a comment that may be mere prose.
    pub doubtful_names: bool,
    pub width: usize,
    pub rows: Box<dyn Rows + 'a>,
}

/// The content of a cell that identifies something.
#[derive(Clone, Copy)]
pub(super) enum Label<'a> {
    Number(f64),
    Text(&'a [u8]),
}

pub(super) trait Rows {
    /// Moves to the next row and says where it is.
    fn advance(&mut self) -> Result<Option<Place>, Fault>;

    fn number(&mut self, column: usize) -> Result<f64, Fault>;

    fn label(&mut self, column: usize) -> Result<Label<'_>, Fault> {
        self.number(column).map(Label::Number)
    }

    /// The trajectory of this row, where the source's own structure gives it.
    fn trajectory(&self) -> Option<u32> {
        None
    }

    /// Whether a blank or comment line lies between this row and the one before.
    fn follows_break(&self) -> bool {
        false
    }

    /// Sentences on the format, and on all that was read as something other than a row.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A cell of a matrix: `f32`, `f64` or a reference to one.
pub trait Number {
    /// Its exact value.
    fn widen(self) -> f64;
}

impl Number for f64 {
    fn widen(self) -> f64 {
        self
    }
}

impl Number for f32 {
    fn widen(self) -> f64 {
        self.into()
    }
}

impl<T: Number + Copy> Number for &T {
    fn widen(self) -> f64 {
        (*self).widen()
    }
}

/// Appends the next row's numbers, if there is a next row.
type NextRow<'a> = Box<dyn FnMut(&mut Vec<f64>) -> bool + 'a>;

struct InMemory<'a> {
    next: NextRow<'a>,
    cells: Vec<f64>,
    given: u64,
}

pub(super) fn in_memory(mut next: NextRow<'_>) -> Result<Source<'_>, Fault> {
    let mut cells = Vec::new();
    if !next(&mut cells) {
        return Err(Fault::new("it has no rows"));
    }
    let width = cells.len();
    Ok(Source {
        names: Vec::new(),
        doubtful_names: false,
        width,
        rows: Box::new(InMemory { next, cells, given: 0 }),
    })
}

impl Rows for InMemory<'_> {
    fn advance(&mut self) -> Result<Option<Place>, Fault> {
        let (place, width) = (Place::Row(self.given), self.cells.len());
        // The first row was fetched to learn the width.
        if self.given > 0 {
            self.cells.clear();
            if !(self.next)(&mut self.cells) {
                return Ok(None);
            }
        }
        if self.cells.len() != width {
            let cause = format!("the row has {} numbers, but the first has {width}", self.cells.len());
            return Err(Fault::new(cause).at(place));
        }
        self.given += 1;
        Ok(Some(place))
    }

    fn number(&mut self, column: usize) -> Result<f64, Fault> {
        Ok(self.cells[column])
    }
}
