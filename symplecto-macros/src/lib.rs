//! The macros of symplecto. Use them through that crate, which tells them its own path.

mod emit;
mod expand;
#[cfg(feature = "include")]
mod include;
mod item;
#[cfg(test)]
mod tests;
mod tokens;

use proc_macro::TokenStream;

/// The work of `symplecto::symplectonet!`.
#[proc_macro]
pub fn network(input: TokenStream) -> TokenStream {
    expand::expand(input.into()).into()
}

/// The work of `symplecto::include_net!`.
#[cfg(feature = "include")]
#[proc_macro]
pub fn include_net(input: TokenStream) -> TokenStream {
    include::expand(input.into()).into()
}
