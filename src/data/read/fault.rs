//! What is wrong with a table, before it is known which file that is.

use std::fmt::Write;

use crate::DataError;

/// Where a row is: on a line of text, counted from 1, or at an index of an array.
#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    Line(u64),
    Row(u64),
}

#[derive(Debug)]
pub(super) struct Fault {
    place: Option<Place>,
    column: Option<usize>,
    cause: String,
}

impl Fault {
    #[cold]
    pub fn new(cause: impl Into<String>) -> Self {
        Self { place: None, column: None, cause: cause.into() }
    }

    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    pub fn column(self, column: usize) -> Self {
        Self { column: Some(column), ..self }
    }

    /// Adds a sentence.
    pub fn adding(self, cure: &str) -> Self {
        Self { cause: format!("{}. {cure}", self.cause), ..self }
    }

    pub fn into_error(self, source: &str, names: &[String]) -> DataError {
        let mut place = source.to_owned();
        let _ = match self.place {
            Some(Place::Line(line)) => write!(place, ", line {line}"),
            Some(Place::Row(row)) => write!(place, ", row at index {row}"),
            None => Ok(()),
        };
        if let Some(column) = self.column {
            let _ = write!(place, ", column {}", column + 1);
            if let Some(name) = names.get(column).filter(|name| !name.is_empty()) {
                let _ = write!(place, " ({})", shown(name));
            }
        }
        DataError::Table { place, cause: self.cause }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::new(format!("cannot read it: {error}"))
    }
}

impl From<std::collections::TryReserveError> for Fault {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::new("there is not enough memory for this many rows: read a part of them, or read them as f32")
    }
}

/// A user's text, short and without the control characters that a terminal would obey.
pub(super) fn shown(text: &str) -> String {
    const LONGEST: usize = 60;
    let visible =
        text.chars().take(LONGEST).map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
    visible.chain(text.chars().nth(LONGEST).map(|_| '…')).collect()
}

/// Names in a row, as many as a message has room for.
pub(super) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const MOST: usize = 24;
    let mut names = names.into_iter();
    let mut list: Vec<String> = names.by_ref().take(MOST).map(|name| shown(name.as_ref())).collect();
    list.extend(names.next().map(|_| "…".into()));
    list.join(", ")
}

/// How to set an option that takes a list of columns, both in Rust and on a command line.
pub(super) fn option(name: &str, columns: &[&str]) -> String {
    let columns: Vec<String> = columns.iter().map(|column| shown(column)).collect();
    format!("`Reader::{name}({columns:?})` or `--{name} {}`", columns.join(","))
}
