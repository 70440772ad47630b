//! The canonical text reads back as the network that it came from.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{plan, try_plan};
use crate::canonical::{definition, render};
use crate::plan::{Plan, Term};

#[path = "../../../tests/support/definitions.rs"]
mod definitions;

/// All that decides the map, without the places in the text.
fn meaning(plan: &Plan) -> String {
    let owners = plan.owners.iter().map(|owner| {
        let terms = owner.terms.iter().map(|term| match term {
            Term::Learned { shape, given, features } => {
                format!("{shape:?} {given} {:?}", features.as_ref().map(|of| &of.stages))
            }
            Term::Formula(formula) => format!("{:?}", formula.derivatives),
        });
        (&owner.name.text, Vec::from_iter(terms), &owner.copies)
    });
    let parts = plan.parts.iter().map(|part| (&part.name.text, &part.steps));
    format!("{} {:?} {:?} {:?}", plan.angles, plan.steps, Vec::from_iter(parts), Vec::from_iter(owners))
}

#[test]
fn parsing_undoes_printing() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..500 {
        let planes = rng.random_range(1..4);
        let written = plan(&definitions::random(&mut rng, planes));
        let stored = render(&written.text, " ", |written| written);
        let read = try_plan("", &stored).unwrap();
        assert_eq!(render(&read.text, " ", |written| written), stored);
        assert_eq!(meaning(&read), meaning(&written), "{stored}");
        assert_eq!(definition(&plan(&definition(&written.text)).text), definition(&written.text));
    }
}

#[test]
fn a_definition_keeps_its_starting_values() {
    let text = "qSh(F) where F: each(|x| a * x^2 + b * x; a = -2 * K, b = 0.5)";
    assert_eq!(definition(&plan(text).text), text);
}

#[test]
fn sums_features_and_constants_read_back() {
    let text = "(h) = C^-1 ∘ Flow(h / M * H) ∘ C where C = pMix(S), S: quad(of = |[x, y]| [x, M * y]), \
        H: formula(|[q[2], p[1][2]]| sum(i in 0..2, j in i + 1..=2; q[i] * p[0][(i * j % 3 * 2 - 1) % 2])) + \
        mlp(3; sin, given = [h], of = |[z[4]]| each(i in 0..4; atan2(z[i], { let a = [k, 2]; a }[i % 2]))), \
        M: constant(2), k: constant(-0.5)";
    assert_eq!(definition(&plan(text).text), text);
    let stored = render(&plan(text).text, " ", |written| written);
    assert!(stored.ends_with("M: constant, k: constant"), "{stored}");
    assert_eq!(meaning(&plan(&stored)), meaning(&plan(text)));
}

/// Version 1 of the weight files has no such words, so a definition may use them as names.
#[test]
fn the_words_of_the_language_are_not_reserved() {
    let text = "(in, of) = Flow ∘ constant where pMix = qSh(in * sum), constant = pMix, Flow = pSh(of * V), \
        sum: quad, V: each(|abs| atan * abs^2; atan = 1)";
    assert_eq!(definition(&plan(text).text), text);
}
