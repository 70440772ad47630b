use symplecto::prelude::*;
use symplecto::{Mismatch, WeightsError};

fn message(definition: &str, planes: usize) -> String {
    DynNetwork::<f64>::new(definition, planes, 0).unwrap_err().to_string()
}

#[test]
fn a_mistake_has_the_macros_message_and_a_caret() {
    assert_eq!(
        message("pSh(G) ∘ qsh(F)", 1),
        "unknown block `qsh`; did you mean `qSh`?\n  pSh(G) ∘ qsh(F)\n           ^^^"
    );
    let marked = |definition: &str, words: &str, token: &str| {
        let message = message(definition, 1);
        let [first, line, carets] = Vec::from_iter(message.lines())[..] else { panic!("{message}") };
        assert!(first.contains(words), "{message}");
        assert_eq!(&line[carets.find('^').unwrap()..carets.len()], token);
    };
    marked("qSh(F) where F: mlp(8; relu)", "unknown activation", "relu");
    marked("#[angles(p1)] qSh(F)", "name the positions", "p1");
    marked("qSh(G) o Damp(g)", "would both have the accessor", "G");
    marked("qSh(DT * F) where F: quad", "write its value", "DT");
    marked("qSh(F) where F: mlp(WIDTH)", "write its value", "WIDTH");
    marked("qSh(F) where F: each(|x| k * x^2; k = START)", "write its value", "START");
}

#[test]
fn n_must_suit_the_definition() {
    assert!(message("qSh(F)", 0).contains("N is from 1 to 8192"));
    assert!(message("qSh(F)", usize::MAX).contains("N is from 1 to 8192"));
    assert!(message("#[angles(q3)] qSh(F)", 2).contains("the angle q3 needs N ≥ 3"));
    assert!(message("qSh(F) where F: formula(|[x, y]| x * y)", 3).contains("needs N = 2"));
}

#[test]
fn every_spelling_of_a_definition_is_one_network() {
    let formula = |definition| DynNetwork::<f64>::new(definition, 1, 0).unwrap().formula().to_owned();
    let stored =
        formula("(h) = \"qSh(h * Φ)²\" where Phi: each(|x| k * sin(core::f64::consts::PI * x); k = 2)");
    assert_eq!(stored, "(h) = qSh(h * Phi)^2 where Phi: each(|x| k * sin(3.14159265358979 * x); k)");
    assert_eq!(formula(&stored), stored);
}

fn file(header: &str) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat()
}

fn claiming(formula: &str, planes: u64) -> Vec<u8> {
    let lines = format!("version: 1\nN: {planes}\nformula: {formula}");
    file(&serde_json::json!({ "__metadata__": { "symplecto": lines } }).to_string())
}

#[test]
fn a_file_past_a_limit_is_refused_whatever_it_claims() {
    let names = Vec::from_iter((0..2000).map(|i| format!("F{i}"))).join(", ");
    let cases = [
        (claiming("qSh(F) where F: quad", 1 << 40), "N is from 1"),
        (claiming("[qSh(F); 4096] where F: quad", 8192), "at most 134217728 weights"),
        (claiming("qSh(F) where F: mlp(16384, 16384)", 1), "at most 134217728 weights"),
        (claiming("[qSh(F); 4096] where F: mlp(1, 1, 1, 1, 1, 1, 1)", 1), "in 50000 tensors"),
        (claiming("qSh(F) where F: mlp(16000, 1, 16000; sin)", 1), "20,000 neurons"),
        (claiming("qSh(F) where F: quad", 8192), "lacks the network's tensor"),
        (claiming(&format!("qSh(F0) where {names}: each(|x| x{})", " + x".repeat(9000)), 1), "tokens"),
        (claiming(&" ".repeat(3_000_000), 1), "at most 2000000 bytes"),
        (file(&format!("{{\"a\":[{}1]}}", "[1],".repeat(1_000_000))), "header is past the limit"),
        (file(&format!("{{{}}}", " ".repeat(9 << 20))), "header is past the limit"),
        ([&u64::MAX.to_le_bytes()[..], b"{}"].concat(), "cut off"),
    ];
    for (bytes, words) in cases {
        let message = DynNetwork::<f64>::from_bytes(&bytes).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_file_without_a_formula_loads_only_into_a_network() {
    let net = crate::scrambled("Damp(g)", 1, 0);
    let bare =
        [file(r#"{"g":{"dtype":"F64","shape":[],"data_offsets":[0,8]}}"#), 0.5f64.to_le_bytes().into()]
            .concat();
    let error = DynNetwork::<f64>::from_bytes(&bare).unwrap_err();
    assert!(matches!(error, WeightsError::Refused { mismatch: Mismatch::Metadata, .. }), "{error}");
    let (mut net, file) = (net, tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, bare).unwrap();
    net.load_from(&file).unwrap();
    assert_eq!(net.params(), [0.5]);
}
