//! Tables in text: CSV, TSV and columns parted by spaces.

mod cells;
mod head;
mod lines;
mod number;

use std::io::Read;
use std::ops::Range;

use self::cells::Separator;
use self::head::{Cut, Head};
use self::lines::Lines;
use super::fault::{Fault, refuse, shown};
use super::source::{Cell, Scanner, Source};

/// The most lines that a quoted cell may span.
const MAX_QUOTED_LINES: usize = 64;

struct Text<'a> {
    lines: Lines<'a>,
    head: Head,
    line: Vec<u8>,
    cells: Vec<Range<usize>>,
    /// The decimal mark of the first number that had one.
    mark: Option<u8>,
    follows_break: bool,
    started: bool,
    /// The lines of a first or last row that is cut short.
    incomplete: Vec<String>,
}

pub(super) fn open<'a>(input: Box<dyn Read + 'a>) -> Result<Source<'a>, Fault> {
    let mut lines = Lines::new(input);
    let head = head::read(&mut lines)?;
    let (names, doubtful_names, width) = (head.names.clone(), head.doubtful_names, head.width);
    let (line, cells, mark, follows_break, started, incomplete) = Default::default();
    let text = Text { lines, head, line, cells, mark, follows_break, started, incomplete };
    Ok(Source { names, doubtful_names, width, scanner: Box::new(text) })
}

impl Text<'_> {
    /// Cuts the line into cells, with the lines after it that a quotation runs on to.
    fn split(&mut self, line: usize) -> Result<(), Fault> {
        for _ in 0..MAX_QUOTED_LINES {
            if self.head.separator.split(&self.line, &mut self.cells) {
                return Ok(());
            }
            self.line.push(b'\n');
            if !self.lines.append_to(&mut self.line)? {
                break;
            }
        }
        refuse!(
            at(line).column(self.cells.len() - 1),
            "the quotation mark that opens this cell is not closed"
        )
    }

    #[cold]
    fn wrong_width(&self, line: usize, found: usize) -> Fault {
        let (others, width) =
            (if self.head.names.is_empty() { "other rows have" } else { "the header has" }, self.head.width);
        let plural = if found == 1 { "" } else { "s" };
        let cure = if found < width {
            "complete or remove it, or if a record spans several lines, save one state on each"
        } else {
            "look for a stray or missing separator"
        };
        Fault::new(format!("the row has {found} cell{plural}, but {others} {width}: {cure}"))
            .at(line)
            .column(found.min(width))
    }
}

impl Scanner for Text<'_> {
    fn advance(&mut self) -> Result<Option<usize>, Fault> {
        let Head { separator, width, numbers, .. } = self.head;
        // A short row is a fault, unless it is the first or the last.
        let mut short: Option<(usize, usize)> = None;
        for skipped in 0.. {
            self.line.clear();
            if !self.lines.append_to(&mut self.line)? {
                break;
            }
            let line = self.lines.number;
            if let Some(text) = cells::comment(&self.line) {
                let cut = Cut::new(text, separator);
                // The marker may belong to a row's first cell, as in the id `#a`.
                if cut.filled == width
                    && cut.numbers >= (numbers - usize::from(separator != Separator::Spaces)).max(2)
                {
                    refuse!(
                        at(line),
                        "the line is marked as a comment, but reads as a row: remove the mark, or the line"
                    );
                }
                self.head.blanks += 1;
                continue;
            }
            self.split(line)?;
            let filled = self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
            let found = self.cells.len().min(width).max(filled);
            if filled == 0 || self.line == self.head.header {
                self.head.blanks += 1;
                continue;
            }
            if found != width || !self.started {
                let cut = Cut::new(&self.line, separator);
                // Under a header, a line as wide as the rows is one of them if it has any number.
                let may_be_text = found != width || cut.numbers < 1 + usize::from(self.head.names.is_empty());
                if cut.numbers < cut.words.min(numbers) && may_be_text {
                    self.head.titles += 1;
                    continue;
                }
            }
            match short {
                Some((line, cells)) if self.started || found < width => {
                    return Err(self.wrong_width(line, cells));
                }
                _ if found > width => return Err(self.wrong_width(line, found)),
                _ if found < width => short = Some((line, found)),
                _ => {
                    self.follows_break = std::mem::replace(&mut self.started, true) && skipped > 0;
                    self.incomplete.extend(short.map(|(line, _)| line.to_string()));
                    return Ok(Some(line));
                }
            }
        }
        self.incomplete.extend(short.map(|(line, _)| line.to_string()));
        Ok(None)
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        /// Longer whole numbers may differ in digits that an `f64` drops.
        const EXACT: usize = 15;
        let cell = &self.line[self.cells[column].clone()];
        let long = cell.len() > EXACT && cell.iter().all(u8::is_ascii_digit);
        number::parse(cell).filter(|_| !long).map_or(Cell::Text(cell), Cell::Number)
    }

    fn number(&mut self, column: usize) -> Result<f64, Fault> {
        let cell = &self.line[self.cells[column].clone()];
        if self.mark == Some(b'.')
            && let Some(value) = number::parse_plain(cell)
        {
            return Ok(value);
        }
        let text = || shown(&String::from_utf8_lossy(cell));
        let Some(value) = number::parse(cell) else {
            // Programs mark a missing value with nothing, a word or a sign: NA, null, #DIV/0!, *****.
            let missing = !String::from_utf8_lossy(cell).contains(char::is_numeric) || cell[0] == b'#';
            let cut_off = self.lines.is_cut_off() && matches!(cell, [.., b'e' | b'E' | b'+' | b'-']);
            if missing || cut_off || Cut::new(&self.line, self.head.separator).numbers == 0 {
                return Ok(f64::NAN);
            }
            refuse!(
                "`{}` is not a number: write one such as -1234.5 or 1.2e-3, without grouping or a unit",
                text()
            );
        };
        if let Some(&mark) = cell.iter().find(|&&byte| byte == b'.' || byte == b',')
            && *self.mark.get_or_insert(mark) != mark
        {
            refuse!(
                "`{}` has another decimal mark than the numbers before it, so one of the marks may group thousands: use \
                 one mark throughout, and no grouping",
                text()
            );
        }
        Ok(value)
    }

    fn follows_break(&self) -> bool {
        self.follows_break
    }

    fn noun(&self) -> &'static str {
        "line"
    }

    fn notes(&self) -> Vec<String> {
        let notes = [
            (self.mark == Some(b','), "The numbers have decimal commas.".into()),
            (self.head.titles > 0, format!("Lines of text that are no rows: {}.", self.head.titles)),
            (self.head.blanks > 0, format!("Blank or comment lines: {}.", self.head.blanks)),
            (
                !self.incomplete.is_empty(),
                format!("Left out as cut short: line {}.", self.incomplete.join(" and ")),
            ),
        ];
        notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect()
    }
}
