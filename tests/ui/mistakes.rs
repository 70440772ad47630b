//! Each mistake gives one error, at its place. `TRYBUILD=overwrite` updates the expected messages.

#[test]
fn mistakes() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("cases/*.rs");
    // With a passing case trybuild builds where it would only check, and so sees assertions on a generic N.
    cases.pass("accepted.rs");
}
