//! The verdict on data, figures, and the report's page.
#![cfg(feature = "report")]

mod systems;
mod verdict;
