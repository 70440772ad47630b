//! The runtime in an optimised build: its functions' error bounds, an oracle, Adamax, and maps.

mod adamax;
mod maps;
mod maths;
mod oracle;
#[path = "../support/mod.rs"]
mod support;
