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
            Term::Learned { shape, given } => format!("{shape:?} {given}"),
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
