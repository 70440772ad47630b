//! `symplectonet!`. The wrapper passes `$crate`, so the macro works in a crate that renames this one.

/// Defines symplectic networks by their formulas.
///
#[doc = include_str!("../docs/language.md")]
#[macro_export]
macro_rules! symplectonet {
    ($($networks:tt)*) => {
        $crate::__network! { $crate $($networks)* }
    };
}
