//! Pictures: a [`Page`] shows how far a fitted map can be trusted, and a [`Figure`] plots anything else.

mod figure;
mod files;
mod frequency_map;
mod page;

pub use figure::{Colour, Figure, Plot, Series};
pub use files::{Existing, WriteError};
pub use frequency_map::frequency_map;
pub use page::{FILES, Page, Rendered};
