//! The macros of symplecto. Use them through that crate, which tells them its own path.

mod ast;
mod canonical;
mod check;
mod emit;
mod error;
mod expand;
mod lex;
mod limits;
mod parse;
mod plan;
mod symbolic;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;

/// The work of `symplecto::symplectonet!`.
#[proc_macro]
pub fn network(input: TokenStream) -> TokenStream {
    expand::expand(input.into()).into()
}
