//! The stages in a row: lex → parse → check → plan → emit.

use proc_macro2::TokenStream;

use symplecto_syntax::plan;

use crate::{emit, item};

/// `input` is the path of the `symplecto` crate as one token, and then what the user wrote.
pub fn expand(input: TokenStream) -> TokenStream {
    let mut input = input.into_iter();
    let krate = input.next().into_iter().collect();
    let (definitions, error) = item::definitions(input.collect());
    let networks = definitions.into_iter().map(|definition| {
        let code = definition
            .network
            .and_then(|network| emit::emit(&krate, &definition.form, &plan::plan(&network)?));
        code.unwrap_or_else(|error| emit::stub(&definition.form, &error))
    });
    networks.chain(error.map(syn::Error::into_compile_error)).collect()
}
