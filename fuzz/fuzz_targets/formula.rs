//! Any text, as a formula in a string and as the tokens after `struct Net`, expands to Rust without a panic.
//! `cargo fuzz run formula -- -dict=fuzz/formula.dict`
#![no_main]

// A procedural macro's crate cannot be linked, so its stages are compiled in.
#[path = "../../symplecto-macros/src/ast.rs"]
mod ast;
#[path = "../../symplecto-macros/src/canonical.rs"]
mod canonical;
#[path = "../../symplecto-macros/src/check/mod.rs"]
mod check;
#[path = "../../symplecto-macros/src/emit/mod.rs"]
mod emit;
#[path = "../../symplecto-macros/src/error.rs"]
mod error;
#[path = "../../symplecto-macros/src/expand.rs"]
mod expand;
#[path = "../../symplecto-macros/src/lex.rs"]
mod lex;
#[path = "../../symplecto-macros/src/limits.rs"]
mod limits;
#[path = "../../symplecto-macros/src/parse/mod.rs"]
mod parse;
#[path = "../../symplecto-macros/src/plan.rs"]
mod plan;
#[path = "../../symplecto-macros/src/symbolic/mod.rs"]
mod symbolic;

use proc_macro2::TokenStream;
use quote::quote;

fn expands(network: TokenStream) {
    let expansion = expand::expand(quote!(symplecto #network));
    if let Err(error) = syn::parse2::<syn::File>(expansion.clone()) {
        panic!("{error}: {expansion}");
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    expands(quote!(struct Net = #text;));
    if let Ok(tokens) = text.parse::<TokenStream>() {
        expands(quote!(struct Net #tokens));
        expands(
            quote!(#[angles(q1)] struct Net(h) = pSh(h * V) where V: formula(|[x, y]| k * x + #tokens; k = 1);),
        );
    }
});
