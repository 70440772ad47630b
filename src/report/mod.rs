//! Figures as SVG.

mod figure;
mod files;

pub use figure::{Colour, Figure, Plot, Series};
pub use files::{Existing, WriteError};
