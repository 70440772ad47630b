//! Any text, as a formula in a string and as the tokens after `struct Net`, expands to Rust without a panic. As a
//! definition that has a plan, its canonical text reads back the same.
//! `cargo fuzz run formula -- -dict=fuzz/formula.dict`
#![no_main]

// A procedural macro's crate cannot be linked, so its last stage is compiled in.
#[path = "../../symplecto-macros/src/emit/mod.rs"]
mod emit;
#[path = "../../symplecto-macros/src/expand.rs"]
mod expand;
#[path = "../../symplecto-macros/src/item.rs"]
mod item;
#[path = "../../symplecto-macros/src/tokens.rs"]
mod tokens;

use proc_macro2::TokenStream;
use quote::quote;
use symplecto_syntax::{canonical, error, parse, plan};

fn expands(network: TokenStream) {
    let expansion = expand::expand(quote!(symplecto #network));
    if let Err(error) = syn::parse2::<syn::File>(expansion.clone()) {
        panic!("{error}: {expansion}");
    }
}

fn printed(text: &str) -> error::Result<String> {
    Ok(canonical::definition(&plan::plan(&parse::text(text)?)?.text))
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    expands(quote!(struct Net = #text;));
    if let Ok(tokens) = text.parse::<TokenStream>() {
        expands(quote!(struct Net #tokens));
        expands(
            quote!(#[angles(q1)] struct Net(h) = pSh(h * V) where V: formula(|[x, y]| k * x + #tokens; k = 1);),
        );
    }
    if let Ok(once) = printed(text) {
        assert_eq!(printed(&once).map_err(|error| error.to_string()), Ok(once));
    }
});
