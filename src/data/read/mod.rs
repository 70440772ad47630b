//! From a file or matrix to a data set.
//!
//! A `source` (`text`, `npy` or memory) gives rows of cells. `plan` says which column is what, from the reader's
//! options and the header's `names` and their `pairing`. `load` stores the rows, `sort` orders them by id and
//! `clock`, and `steps` cuts them where a value is missing or the `time` has a gap. `jumps` checks the steps.

mod clock;
mod fault;
mod jumps;
mod load;
mod names;
mod npy;
mod pairing;
mod plan;
mod reader;
mod sort;
mod source;
mod steps;
mod table;
mod text;
mod time;

pub use reader::{Column, Reader};
pub use source::Number;
pub use table::{Kind, Schema, Table};

/// The most rows in a table. Rows are numbered in a `u32`.
const MAX_ROWS: usize = 1_000_000_000;
/// The most columns in a table.
const MAX_COLUMNS: usize = 10_000;
/// The longest line of text, and the longest `.npy` header, in bytes.
const MAX_LINE: usize = 1 << 20;
