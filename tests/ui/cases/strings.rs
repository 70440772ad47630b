use symplecto::prelude::*;

symplectonet! {
    struct Dot = "pSh(G) · qSh(F)";
    struct LowerCase = "pSh(G) ∘ St(Φ) ∘ qsh(F)";
    struct Unclosed = "pSh(G ∘ qSh(F)";
    struct Unopened = "pSh(G)) ∘ qSh(F)";
    struct Mismatched = "[pSh(G; 3]";
    struct Empty = "";
    struct DotProduct = "qSh(0.5·F)";
    struct Inside = "qSh(F) where F: quad";
    struct Cyrillic = "St(Ф)";
    struct Lines = "pSh(G)
        ∘ qSh(F) ∘";
}

fn main() {}
