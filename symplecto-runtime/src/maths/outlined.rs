//! The elementary functions as calls, for a formula with too many of them to inline each.

use super::{Lane, Vector};

macro_rules! outlined {
    ($($name:ident: $function:ident($($other:ident)?)),*) => {
        /// [`Lane`]'s functions, each compiled once for a lane type.
        pub trait Outlined: Lane {
            $(
                #[doc = concat!("[`Lane::", stringify!($function), "`].")]
                #[inline(never)]
                fn $name(self $(, $other: Self)?) -> Self {
                    self.fold().outline(#[inline(always)] || self.$function($($other)?))
                }
            )*
        }
    };
}
outlined!(
    outlined_exp: exp(),
    outlined_ln: ln(),
    outlined_sin: sin(),
    outlined_cos: cos(),
    outlined_tanh: tanh(),
    outlined_atan2: atan2(x)
);

impl<L: Lane> Outlined for L {}
