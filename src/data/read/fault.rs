//! What is wrong with a table, before it is known which file that is.

use crate::DataError;

/// Returns a fault with this message, after a chain such as `at(line).column(column),` if there is one.
macro_rules! refuse {
    ($($place:ident($index:expr)).+, $($message:tt)+) => {
        return Err(Fault::new(format!($($message)+))$(.$place($index))+)
    };
    ($($message:tt)+) => {
        return Err(Fault::new(format!($($message)+)))
    };
}
pub(super) use refuse;

#[derive(Debug)]
pub(super) struct Fault {
    line: Option<usize>,
    column: Option<usize>,
    cause: String,
}

impl Fault {
    #[cold]
    pub fn new(cause: impl Into<String>) -> Self {
        Self { line: None, column: None, cause: cause.into() }
    }

    pub fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn column(self, column: usize) -> Self {
        Self { column: Some(column), ..self }
    }

    /// `noun` is what users call a line of this source.
    pub fn into_error(self, source: &str, noun: &str, names: &[String]) -> DataError {
        let mut place = source.to_owned();
        place.extend(self.line.map(|line| format!(", {noun} {line}")));
        place.extend(self.column.map(|column| format!(", column {}", column + 1)));
        let name = self.column.and_then(|column| names.get(column)).filter(|name| !name.is_empty());
        place.extend(name.map(|name| format!(" ({})", shown(name))));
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
        Self::new("there is not enough memory for this many rows: read a part of them")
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
