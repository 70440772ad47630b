//! The expansion as an ordinary function, without the compiler.

mod golden;

use quote::quote;

fn expansion(source: &str) -> String {
    let source: proc_macro2::TokenStream = source.parse().expect("the source is Rust tokens");
    crate::expand::expand(quote!(symplecto struct Net #source;)).to_string()
}

#[test]
fn a_keyword_in_a_path_is_refused() {
    assert!(expansion("= qSh(F) where F: each(|x| x * where::K)").contains("`where::K` is not a path"));
    assert!(expansion("= \"qSh(consts::fn * F)\"").contains("`consts::fn` is not a path"));
    assert!(!expansion("= qSh(crate::consts::K * super::K * self::K * F)").contains("compile_error"));
}

#[test]
fn deep_groups_of_tokens_are_refused() {
    assert!(expansion(&format!("= {}qSh(F){}", "(".repeat(200), ")".repeat(200))).contains("nest at most"));
}
