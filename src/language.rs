//! `symplectonet!`. The wrapper passes `$crate`, so the macro works in a crate that renames this one.

/// Defines symplectic networks by their formulas.
///
#[doc = include_str!("../docs/language.md")]
///
/// A network that could overflow a stack is made with `boxed`. With `new` it does not build:
///
/// ```compile_fail,E0080
/// # use symplecto::prelude::*;
/// symplectonet! { struct Broad = qSh(F) where F: mlp(512, 512); }
/// let net = Broad::<f64, 1>::new(0);
/// ```
#[macro_export]
macro_rules! symplectonet {
    ($($networks:tt)*) => {
        $crate::__network! { $crate $($networks)* }
    };
}
