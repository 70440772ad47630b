use super::{plan, try_plan};
use crate::ast::Size;
use crate::canonical::render;
use crate::plan::{Plan, Step};

fn text(source: &str) -> String {
    render(&plan(source).text, " ", |_| "{}")
}

fn outline(plan: &Plan, steps: &[Step]) -> String {
    let step = |step: &Step| match step {
        Step::Block { kind, owner, factor } => {
            let rest = if factor.rest.is_some() { "…" } else { "" };
            format!("{}({}{rest} {})", kind.spelling(), factor.scale, plan.owners[*owner].name.text)
        }
        Step::Flip => "flip".to_owned(),
        Step::Part { part, inverse } => {
            format!("{}{}", plan.parts[*part].name.text, if *inverse { "⁻¹" } else { "" })
        }
        Step::Repeat { count, steps } => format!("{}×[{}]", count.at_least(), outline(plan, steps)),
        Step::Copies { count, descending, steps } => {
            format!("{}{}[{}]", count.at_least(), if *descending { "↓" } else { "↑" }, outline(plan, steps))
        }
    };
    steps.iter().map(step).collect::<Vec<_>>().join(" ")
}

fn walk(source: &str) -> String {
    let plan = plan(source);
    outline(&plan, &plan.steps)
}

#[test]
fn the_last_map_written_acts_first() {
    assert_eq!(walk("= pSh(G) o (St(Phi) o qSh(F))"), "qSh(1 F) St(1 Phi) pSh(1 G)");
}

#[test]
fn inverses_reach_the_blocks_and_signs_fold() {
    assert_eq!(walk("= (pSh(-G) o qSh(0.5 * F))^-1"), "pSh(1 G) qSh(-0.5 F)");
    assert_eq!(walk("= ((pSh(G) o qSh(F))^-1)^-1"), "qSh(1 F) pSh(1 G)");
    assert_eq!(walk("= [pSh(G) o qSh(F)^3; 4]^-2"), "2×[4↓[pSh(-1 G) 3×[qSh(-1 F)]]]");
    assert_eq!(walk("= A^(-1) o A where A = qSh(F)"), "A A⁻¹");
}

#[test]
fn rev_is_a_half_and_its_mirror_image() {
    assert_eq!(walk("= Rev(pSh(G) o qSh(F))"), "qSh(1 F) pSh(1 G) flip pSh(-1 G) qSh(-1 F) flip");
}

#[test]
fn the_potential_is_found_anywhere_in_a_product() {
    assert_eq!(walk("(h) = qSh(h / 2 * Kin) o qSh(-(Kin * h) / 4)"), "qSh(-0.25… Kin) qSh(0.5… Kin)");
    assert_eq!(walk("= qSh(F * DT) o qSh(DT * F) o qSh(2^-2 * F)"), "qSh(0.25 F) qSh(1… F) qSh(1… F)");
    assert_eq!(walk("(h) = Damp(h * g) o Damp(g * h * DT)"), "Damp(1… g) Damp(1… g)");
}

#[test]
fn both_spellings_have_one_text() {
    let paper = "pSh(G2) ∘ St(Phi)^-1 ∘ qSh(-0.5 * F1)^12 where F1: mlp(20, 10; tanh), Phi: mlp(10; tanh), G2: mlp(20, 10; tanh)";
    assert_eq!(text(r#"= "pSh(G₂) ∘ St(Φ)⁻¹ ∘ qSh(−5e-1*F₁)¹²""#), paper);
    assert_eq!(
        text("= (pSh(G2) o St(Phi)^-1) o qSh(-0.5 * F1)^12 where Phi: mlp(10), G2, F1: mlp(4 * 5, 10,),"),
        paper
    );
}

#[test]
fn the_text_holds_all_that_defines_the_map() {
    let source = "(h, mu) = A^STEPS where V: formula(|[x]| { let C = x.cos(); -b * C * (mu - G) }; b = 1.0),
        K: quad + mlp(2 * W; sin, given = [mu, h]) + poly(3; given = [mu]), A = [pSh(h * V) o qSh(K); 2]";
    let plan = try_plan("#[angles(q1)]", source).unwrap();
    assert_eq!(
        render(&plan.text, " ", |_| "{}"),
        "#[angles(q1)] (h, mu) = A^{} where A = [pSh(h * V) ∘ qSh(K); 2], \
         K: quad + mlp({}; sin, given = [h, mu]) + poly(3; given = [mu]), \
         V: formula(|[x]| { let C = cos(x); -b * C * (mu - {}) }; b)"
    );
    assert!(render(&plan.text, " ", |written| written).contains("mlp(2 * W; sin"));
}

#[test]
fn arrays_copy_learned_weights_only() {
    let plan = plan(
        "= [A o Damp(d); 3] o qSh(K) where A = [pSh(G) o qSh(K) o Ridge(R); 2], K: each(|x| c * x^4; c = 1), R: each(|x| x^4)",
    );
    let copies = |sizes: &[Size]| sizes.iter().map(Size::at_least).collect::<Vec<_>>();
    let owners: Vec<_> =
        plan.owners.iter().map(|owner| (owner.name.text.as_str(), copies(&owner.copies))).collect();
    assert_eq!(owners, [("K", vec![]), ("d", vec![]), ("R", vec![3, 2]), ("G", vec![3, 2])]);
    assert_eq!(copies(&plan.parts[0].copies), [3]);
}

#[test]
fn masks_count_from_the_lowest_bit() {
    let plan = try_plan("#[angles(q3, q1)]", "(a, b) = pSh(a * G) where G: quad(given = [b])").unwrap();
    assert_eq!(plan.angles, 0b101);
    assert!(matches!(plan.owners[0].terms[0], crate::plan::Term::Learned { given: 0b10, .. }));
}
