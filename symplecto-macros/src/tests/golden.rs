//! Expansions as a person reads them. `UPDATE_GOLDEN=1 cargo test -p symplecto-macros` rewrites them.

use std::{env, fs, path::Path};

use proc_macro2::TokenStream;
use quote::quote;

fn compare(name: &str, input: TokenStream) {
    let expansion = crate::expand::expand(quote!(symplecto #input));
    let text = prettyplease::unparse(&syn::parse2(expansion).expect("the expansion is Rust"));
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("golden").join(name);
    if env::var_os("UPDATE_GOLDEN").is_some() {
        fs::write(&path, &text).unwrap();
    }
    let golden = fs::read_to_string(&path).unwrap();
    assert!(
        golden.lines().eq(text.lines()),
        "{name} has changed; see the difference with UPDATE_GOLDEN=1 and git"
    );
}

#[test]
fn the_papers_network() {
    let input = quote! {
        /// The paper's network.
        pub struct Polar = "pSh(G2) ∘ qSh(F2) ∘ St(Φ) ∘ pSh(G1) ∘ qSh(F1)"
        where F1, G1, F2, G2: mlp(20, 10; tanh), Phi: mlp(10);
    };
    compare("polar.rs", input);
}

#[test]
fn a_family_with_formulas_and_a_part() {
    let input = quote! {
        /// Kepler's problem of unknown mass, in learned coordinates.
        pub struct Kepler(h) = A^-1 o (qSh(h / 2 * Kin) o pSh(-h * V) o qSh(h / 2 * Kin))^4 o A
        where
            A = [Ridge(R); 6],
            R: poly(4),
            Kin: each(|p| p * p / 2),
            V: formula(|[x, y]| -mu / sqrt(x * x + y * y); mu = 1.0);
    };
    compare("kepler.rs", input);
}
