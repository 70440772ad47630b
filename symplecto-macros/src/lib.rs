//! The macros of symplecto.
