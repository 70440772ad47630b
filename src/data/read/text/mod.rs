//! Tables in text: CSV, TSV and columns parted by spaces.

mod cells;
mod head;
mod lines;
mod number;

use std::io::Read;
use std::ops::Range;

use self::cells::Separator;
use self::lines::Lines;
use super::fault::{Fault, Place, shown};
use super::rows::{Label, Rows, Source};

/// The most lines that a quoted cell may span.
const MAX_QUOTED_LINES: usize = 64;

struct Text<'a> {
    lines: Lines<'a>,
    separator: Separator,
    width: usize,
    has_header: bool,
    line: Vec<u8>,
    cells: Vec<Range<usize>>,
    /// The decimal mark of the first number that had one.
    mark: Option<u8>,
    follows_break: bool,
    started: bool,
    titles: usize,
    breaks: u64,
}

pub(super) fn open<'a>(input: Box<dyn Read + 'a>) -> Result<Source<'a>, Fault> {
    let mut lines = Lines::new(input);
    let head::Head { separator, names, doubtful_names, width, skipped } = head::read(&mut lines)?;
    let text = Text {
        lines,
        separator,
        width,
        has_header: !names.is_empty(),
        line: Vec::new(),
        cells: Vec::new(),
        mark: None,
        follows_break: false,
        started: false,
        titles: skipped,
        breaks: 0,
    };
    Ok(Source { names, doubtful_names, width, rows: Box::new(text) })
}

impl Text<'_> {
    /// Cuts the line into cells, with the lines after it that a quotation runs on to.
    fn split(&mut self) -> Result<(), Fault> {
        for _ in 0..MAX_QUOTED_LINES {
            if self.separator.split(&self.line, &mut self.cells) {
                return Ok(());
            }
            self.line.push(b'\n');
            if !self.lines.append_to(&mut self.line)? {
                break;
            }
        }
        Err(Fault::new("the quotation mark that opens this cell is not closed").column(self.cells.len() - 1))
    }

    #[cold]
    fn wrong_width(&self, found: usize) -> Fault {
        let (others, width) =
            (if self.has_header { "the header has" } else { "other rows have" }, self.width);
        let plural = if found == 1 { "" } else { "s" };
        let cure =
            if found < width { "complete or remove it" } else { "look for a stray or missing separator" };
        Fault::new(format!("the row has {found} cell{plural}, but {others} {width}: {cure}"))
            .column(found.min(width))
    }
}

impl Rows for Text<'_> {
    fn advance(&mut self) -> Result<Option<Place>, Fault> {
        for skipped in 0.. {
            self.line.clear();
            if !self.lines.append_to(&mut self.line)? {
                break;
            }
            if cells::comment(&self.line).is_some() {
                continue;
            }
            let place = Place::Line(self.lines.number);
            self.split().map_err(|fault| fault.at(place))?;
            let Some(last) = self.cells.iter().rposition(|cell| !cell.is_empty()) else { continue };
            if last >= self.width || self.cells.len() < self.width {
                return Err(self.wrong_width(self.cells.len().min(self.width).max(last + 1)).at(place));
            }
            self.follows_break = std::mem::replace(&mut self.started, true) && skipped > 0;
            self.breaks += if self.follows_break { skipped } else { 0 };
            return Ok(Some(place));
        }
        Ok(None)
    }

    fn number(&mut self, column: usize) -> Result<f64, Fault> {
        let cell = &self.line[self.cells[column].clone()];
        if self.mark == Some(b'.')
            && let Some(value) = number::parse_plain(cell)
        {
            return Ok(value);
        }
        let Some(value) = number::parse(cell) else { return Err(not_a_number(cell)) };
        if let Some(&mark) = cell.iter().find(|&&byte| byte == b'.' || byte == b',')
            && *self.mark.get_or_insert(mark) != mark
        {
            return Err(mixed_marks(cell));
        }
        Ok(value)
    }

    fn label(&mut self, column: usize) -> Result<Label<'_>, Fault> {
        /// Longer numbers may differ in digits that an `f64` drops.
        const EXACT: f64 = 1e15;
        let cell = &self.line[self.cells[column].clone()];
        let whole = number::parse(cell).filter(|x| x.is_nan() || x.abs() < EXACT && x.fract() == 0.0);
        Ok(whole.map_or(Label::Text(cell), Label::Number))
    }

    fn follows_break(&self) -> bool {
        self.follows_break
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.mark == Some(b',') {
            notes.push(format!(
                "The numbers have decimal commas, and are parted by {}.",
                self.separator.name()
            ));
        }
        if self.titles > 0 {
            notes.push(format!("Lines of title or units above the rows: {}.", self.titles));
        }
        if self.breaks > 0 {
            notes.push(format!("Blank or comment lines between the rows: {}.", self.breaks));
        }
        notes
    }
}

#[cold]
fn not_a_number(cell: &[u8]) -> Fault {
    if cell.is_empty() {
        return Fault::new(
            "the cell is empty: fill it in, or write NaN to the end of a lost particle's trajectory",
        );
    }
    let text = shown(&String::from_utf8_lossy(cell));
    Fault::new(format!(
        "`{text}` is not a number: write one such as -1234.5 or 1.2e-3, without grouping or a unit"
    ))
}

#[cold]
fn mixed_marks(cell: &[u8]) -> Fault {
    Fault::new(format!(
        "`{}` has another decimal mark than the numbers before it, so one of the marks may group thousands: use one \
         mark throughout, and no grouping",
        shown(&String::from_utf8_lossy(cell))
    ))
}
