//! `include_net!`: turns a weight file's header into constants.
//!
//! A macro cannot see types, so the runtime's constant code matches those to the network.

use std::path::PathBuf;
use std::{env, fs};

use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use safetensors::SafeTensors;
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Token};

/// Expands `$crate, "path"`.
pub fn expand(input: TokenStream) -> TokenStream {
    let arguments = |input: ParseStream| {
        let (root, _, path): (TokenTree, Token![,], LitStr) =
            (input.parse()?, input.parse()?, input.parse()?);
        input.parse::<Option<Token![,]>>()?;
        Ok((root, path))
    };
    let expanded = arguments
        .parse2(input)
        .and_then(|(root, path)| include(&root, &path).map_err(|message| Error::new(path.span(), message)));
    expanded.unwrap_or_else(Error::into_compile_error)
}

fn include(root: &TokenTree, literal: &LitStr) -> Result<TokenStream, String> {
    let folder =
        env::var_os("CARGO_MANIFEST_DIR").ok_or("CARGO_MANIFEST_DIR is not set; build with cargo")?;
    let path = PathBuf::from(folder).join(literal.value());
    let name = literal.value();
    let bytes = fs::read(&path).map_err(|error| {
        format!("cannot read {name}: {error}; the path starts at the folder of Cargo.toml")
    })?;
    let (length, header) = SafeTensors::read_metadata(&bytes).map_err(|error| {
        format!("{name} ({} bytes) is cut off, or is not a safetensors file: {error}", bytes.len())
    })?;
    let path = path.to_str().ok_or_else(|| format!("the path {} is not UTF-8", path.display()))?;

    let mut tensors: Vec<_> = header.tensors().into_iter().collect();
    tensors.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let tensors = tensors.iter().map(|(name, tensor)| {
        let (dtype, shape, start) = (tensor.dtype.to_string(), &tensor.shape, tensor.data_offsets.0);
        quote!(#root::__weights::StoredTensor { name: #name, dtype: #dtype, shape: &[#(#shape),*], start: #start })
    });
    let metadata = match header.metadata().as_ref().and_then(|keys| keys.get("symplecto")) {
        Some(text) => quote!(::core::option::Option::Some(#text)),
        None => quote!(::core::option::Option::None),
    };
    let data_start = size_of::<u64>() + length;

    // `include_bytes!` is what makes cargo rebuild when the file changes.
    let stored = quote! {
        #root::__weights::StoredNetwork {
            metadata: #metadata,
            tensors: &[#(#tensors),*],
            data: ::core::include_bytes!(#path).split_at(#data_start).1,
        }
    };
    let network = quote_spanned!(literal.span()=> #stored.network());
    Ok(quote!({
        #[allow(long_running_const_eval)]
        let network = const { #network };
        network
    }))
}
