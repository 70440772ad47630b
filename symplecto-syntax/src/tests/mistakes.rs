//! Mistakes that need generated input or many variants. Those a user would meet are in tests/ui.

use super::try_plan;

fn refused(source: &str, reason: &str) {
    let message = try_plan("", source).expect_err("it should be refused");
    assert!(message.contains(reason), "{message}");
}

#[test]
fn a_caret_counts_characters_on_its_own_line() {
    let message = try_plan("", "= \"pSh(G) ∘\n St(Φ) ∘ qsh(F)\n\"").unwrap_err();
    assert_eq!(message, "unknown block `qsh`; did you mean `qSh`?\n   St(Φ) ∘ qsh(F)\n           ^^^");
}

#[test]
fn deep_nesting_is_refused() {
    refused(&format!("= \"{}qSh(F){}\"", "(".repeat(5000), ")".repeat(5000)), "nest at most");
    refused(&format!("= {}qSh(F){}", "(".repeat(200), ")".repeat(200)), "nest at most");
    refused(&format!("= qSh(F){}", "^1".repeat(5000)), "nest at most");
    refused(&format!("= qSh({}F)", "- ".repeat(5000)), "nest at most");
    refused(&format!("= qSh(F) where F: each(|x| x{})", ".sin()".repeat(5000)), "nest at most");
    refused(&format!("= qSh(F) where F: each(|x| x{})", "^x".repeat(5000)), "nest at most");
    let chain: String = (0..3000).map(|i| format!("A{i} = A{},", i + 1)).collect();
    refused(&format!("= A0 where {chain} A3000 = qSh(F)"), "nest at most");
}

#[test]
fn exponential_expansion_is_refused() {
    refused(&format!("= {}qSh(F){}", "Rev(".repeat(40), ")".repeat(40)), "written out");
    let doubling: String = (0..50).map(|i| format!("A{i} = A{0} o A{0},", i + 1)).collect();
    refused(&format!("= A0 where {doubling} A50 = qSh(F)"), "written out");
    refused("= ((qSh(F)^100000)^100000)^100000", "applies more than");
    refused("= [[qSh(F); 100]; 100]", "copies in all");
}

#[test]
fn long_input_is_refused() {
    refused(&format!("= qSh(F){}", " o qSh(F)".repeat(20_000)), "tokens");
    let sum: String = (1..2000).map(|i| format!("+ sin({i} * x)")).collect();
    refused(&format!("= qSh(F) where F: each(|x| x {sum})"), "operations");
}

#[test]
fn only_the_force_must_be_periodic() {
    let periodic = |body: &str| {
        let source = format!("(a) = pSh(a * V) where V: formula(|[x, y]| {body})");
        try_plan("#[angles(q1)]", &source)
            .inspect_err(|message| assert!(message.contains("period"), "{message}"))
            .is_ok()
    };
    for body in [
        "cos(x) + y^2",
        "a * x - cos(x)",
        "sin(x / 2)^2",
        "G * cos(3 * x - a * y + PHASE)",
        "sqrt(cos(x) - y)",
        "1 / (2 + cos(40 * x))",
        "cos(35640 * x)",
        "sin(x)^2 + cos(x)^2 + y",
        "(sin(x)^2 + cos(x)^2 + 1) * y^2",
        "cos(x * consts::TAU / (2 * consts::PI))",
    ] {
        assert!(periodic(body), "{body}");
    }
    for body in [
        "x^2",
        "x * y",
        "cos(x / 2)",
        "cos(a * x)",
        "cos(x / K)",
        "cos(x) + exp(-1e9 * x^2)",
        "1e-30 * x^2",
        "cos(1.001 * x)",
        "ln(x)",
        "cos(x) + 1e-6 * x^2",
    ] {
        assert!(!periodic(body), "{body}");
    }
}

#[test]
fn only_the_constants_that_multiply_an_angle_must_be_whole() {
    let plan = try_plan("#[angles(q1)]", "= pSh(V) where V: each(|x| VOLTS * cos(H * x + PHASE))").unwrap();
    assert_eq!(plan.harmonics.iter().map(|&i| &plan.constants[i].text).collect::<Vec<_>>(), ["H"]);
}

#[test]
fn long_sums_are_refused() {
    refused("pSh(V) where V: each(|x| sum(i in 0..1e12; x))", "written out");
    refused("pSh(V) where V: each(|x| sum(i in 0..1e12, j in 0..0; x))", "written out");
    refused("pSh(V) where V: formula(|x[100][100]| x[0][0])", "at most 4 indices and 8192 inputs");
    refused(
        &format!("pSh(V) where V: each(|x| sum({} x))", "i in 0..1, ".repeat(5000) + ";"),
        "nest at most",
    );
    refused(&format!("pSh(V) where V: each(|x| x * (1{}))", " % 2".repeat(5000)), "nest at most");
    refused("Flow(H) where H: formula(|z[130]| z[0]^2)", "with N at most 64");
    refused("Flow(H) where H: formula(|z[128]| cos(sum(i in 0..128; sin(z[i]))))", "operations");
}

#[test]
fn only_a_conjugation_may_change_the_form() {
    let with = |body: &str| format!("{body} where C = [pScale(S) o qSh(F); 2], A = pSh(G)");
    for body in ["C^-1 o A o C", "(C^-1 o A o Damp(d) o C)^-3", "C⁻¹ o (A o C)"] {
        let plan = try_plan("", &with(body)).unwrap();
        assert_eq!(plan.parts[plan.coordinates.unwrap()].name.text, "C");
    }
    for body in [
        "A o C",
        "C o A o C",
        "C o A o C^-1",
        "C^-2 o A o C",
        "A o C^-1 o A o C",
        "C^-1 o A o C o C",
        "C^-1 o qScale(T) o A o C",
        "[C^-1 o A o C; 2]",
        "Rev(C^-1 o A o C)",
        "A^-1 o C o A",
    ] {
        refused(&with(body), "is not symplectic");
    }
}
