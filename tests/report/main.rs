//! The verdict on data, figures, and the page of a report.

mod figure;
mod page;
mod systems;
mod verdict;
