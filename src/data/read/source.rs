//! What every source of rows provides, and the source for rows in memory.

use super::fault::{Fault, refuse};

/// A table that was opened as far as its first row.
pub(super) struct Source<'a> {
    /// One name a column, or none at all.
    pub names: Vec<String>,
    /// The names come from a comment that may be mere prose.
    pub doubtful_names: bool,
    pub width: usize,
    pub scanner: Box<dyn Scanner + 'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    Number(f64),
    Text(&'a [u8]),
}

pub(super) trait Scanner {
    /// Moves to the next row and gives its line, from 1.
    fn advance(&mut self) -> Result<Option<usize>, Fault>;

    fn cell(&self, column: usize) -> Cell<'_>;

    /// A cell that must be a number. A missing value is NaN.
    fn number(&mut self, column: usize) -> Result<f64, Fault> {
        let Cell::Number(x) = self.cell(column) else { refuse!("it holds no real numbers: save float64") };
        Ok(x)
    }

    /// The trajectory of this row, where the source's own structure gives it.
    fn trajectory(&self) -> Option<usize> {
        None
    }

    /// Whether a line that is no row lies between this row and the one before.
    fn follows_break(&self) -> bool {
        false
    }

    /// What users call a line of this source.
    fn noun(&self) -> &'static str {
        "row"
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
    given: usize,
}

pub(super) fn in_memory(mut next: NextRow<'_>) -> Result<Source<'_>, Fault> {
    let mut cells = Vec::new();
    if !next(&mut cells) {
        refuse!("it has no rows");
    }
    let (width, scanner) = (cells.len(), Box::new(InMemory { next, cells, given: 0 }));
    Ok(Source { names: Vec::new(), doubtful_names: false, width, scanner })
}

impl Scanner for InMemory<'_> {
    fn advance(&mut self) -> Result<Option<usize>, Fault> {
        let width = self.cells.len();
        self.given += 1;
        // The first row was fetched to learn the width.
        if self.given > 1 {
            self.cells.clear();
            if !(self.next)(&mut self.cells) {
                return Ok(None);
            }
        }
        if self.cells.len() != width {
            refuse!(at(self.given), "the row has {} numbers, but the first has {width}", self.cells.len());
        }
        Ok(Some(self.given))
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        Cell::Number(self.cells[column])
    }
}
