//! From a file or matrix to pairs and trajectories.
//!
//! A source (`text`, `npy`, `rows`) gives rows of cells. `plan` says which column is what, from the reader's
//! options and the header's `names` and their `pairing`. `load` stores the rows, `orbits` cuts them into
//! trajectories, and `time` and `wrap` check them. Only `table` and `store` are generic.

mod fault;
mod load;
mod names;
mod npy;
mod orbits;
mod pairing;
mod plan;
mod reader;
mod rows;
mod store;
mod table;
mod text;
mod time;
mod wrap;

pub use reader::{Column, Reader};
pub use rows::Number;
pub use table::{Kind, Schema, Table};

/// The most rows in a table. Rows are numbered in a `u32`.
const MAX_ROWS: usize = 1_000_000_000;
/// The most columns in a table.
const MAX_COLUMNS: usize = 10_000;
/// The longest line of text, and the longest `.npy` header, in bytes.
const MAX_LINE: usize = 1 << 20;
