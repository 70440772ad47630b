//! The library's errors as Python's exceptions.

use std::fmt::Display;
use std::io;

use pyo3::exceptions::{PyFileExistsError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use symplecto::fit::LearnError;
use symplecto::report::WriteError;
use symplecto::{DataError, WeightsError};

pyo3::create_exception!(symplecto, FitError, PyRuntimeError, "A fit gave no map. The message says why.");

pyo3::create_exception!(
    symplecto,
    AnalysisError,
    PyValueError,
    "An analysis has no result. The message says why."
);

pub fn value(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// The subclass of `OSError` that suits the cause, with the library's message.
fn system(cause: &io::Error, error: impl Display) -> PyErr {
    io::Error::new(cause.kind(), error.to_string()).into()
}

pub fn data(error: DataError) -> PyErr {
    match &error {
        DataError::Open { cause, .. } => system(cause, &error),
        _ => value(with_keywords(&error.to_string())),
    }
}

/// The reader advises "`Reader::name(arguments)` or `--flag`". This makes each such advice a call of `read`.
fn with_keywords(message: &str) -> String {
    let mut parts = message.split("`Reader::");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (call, rest) = part.split_once('`').unwrap_or((part, ""));
        let rest =
            rest.strip_prefix(" or `--").and_then(|flag| flag.split_once('`')).map_or(rest, |flag| flag.1);
        let (name, arguments) =
            call.strip_suffix(')').and_then(|call| call.split_once('(')).unwrap_or((call, "..."));
        let value = match name {
            "state" => "([...], [...])".into(),
            "columns" => "[...]".into(),
            "blocks" => "True".into(),
            "only" => format!("{{{}}}", arguments.replacen("\", ", "\": ", 1)),
            _ => arguments.into(),
        };
        text += &format!("`symplecto.read(..., {name}={value})`{rest}");
    }
    text
}

pub fn weights(error: WeightsError) -> PyErr {
    match &error {
        WeightsError::Read { error: cause, .. } | WeightsError::Write { error: cause, .. } => {
            system(cause, &error)
        }
        _ => value(error),
    }
}

pub fn report(error: WriteError) -> PyErr {
    match &error {
        WriteError::Io { cause, .. } => system(cause, &error),
        _ => PyFileExistsError::new_err(error.to_string()),
    }
}

pub fn fit(error: symplecto::FitError) -> PyErr {
    use symplecto::FitError::{NotFinite, Threads, Untrained};
    match error {
        NotFinite | Untrained(_) | Threads(_) => FitError::new_err(error.to_string()),
        _ => value(error),
    }
}

/// An exception in the user's step stays the object that it was.
pub fn learn(error: LearnError) -> PyErr {
    match error {
        LearnError::Step { cause, .. } => cause.downcast().map_or_else(value, |exception| *exception),
        LearnError::Fit(error) => fit(error),
        LearnError::Data(error) => data(error),
        _ => FitError::new_err(error.to_string()),
    }
}
