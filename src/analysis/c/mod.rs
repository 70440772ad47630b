//! A network's trace, printed as C.
//!
//! Blocks that differ only in their weights share a function, so the code grows with the formula, and the data with the
//! weights.

mod block;

use std::collections::HashMap;

use symplecto_runtime::trace::Trace;

use super::Result;
use super::map::require;
use crate::layout::Layout;
use block::{Printed, WIDEST, literal};

/// A map in C99.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CSource {
    /// The declarations.
    pub header: String,
    /// The code and the weights.
    pub source: String,
}

/// The functions and the weights of all blocks, each once.
#[derive(Default)]
struct Library {
    functions: String,
    codes: HashMap<String, usize>,
    weights: Vec<f64>,
    offsets: HashMap<Vec<u64>, usize>,
}

impl Library {
    /// The number of the block's function, and where its weights start.
    fn add(&mut self, Printed { body, weights, has_layers }: Printed) -> (usize, usize) {
        let next = self.codes.len();
        let code = *self.codes.entry(body).or_insert_with_key(|body| {
            let head =
                format!("INLINE void block{next}(double *z, const double *w, const double *parameters)");
            self.functions += &format!("\n{head} {{\n    (void)z, (void)w, (void)parameters;\n{body}}}\n");
            next
        });
        let offset =
            *self.offsets.entry(weights.iter().map(|x| x.to_bits()).collect()).or_insert_with(|| {
                let offset = self.weights.len().next_multiple_of(if has_layers { WIDEST } else { 1 });
                self.weights.resize(offset, 0.0);
                self.weights.extend(weights);
                offset
            });
        (code, offset)
    }

    /// The calls of one direction.
    fn calls(&mut self, direction: &str, trace: &Trace) -> String {
        let blocks = Vec::from_iter(
            trace.programs.iter().map(|program| self.add(block::print(program, &trace.tables))),
        );
        let mut codes = Vec::from_iter(blocks.iter().map(|block| block.0));
        codes.sort_unstable();
        codes.dedup();
        let case = |code: &usize| {
            let call = format!("block{code}(z + s * SIZE, w, parameters)");
            format!("\n        case {code}: for (size_t s = 0; s < count; s++) {call}; break;")
        };
        let applications = trace.sequence.iter().map(|&i| format!("{{{}, {}}}", blocks[i].0, blocks[i].1));
        include_str!("calls.c")
            .replace("@direction", direction)
            .replace("@cases", &String::from_iter(codes.iter().map(case)))
            .replace("@applications", &rows(applications, 8))
    }
}

/// The items of an array, in rows of `len`.
fn rows(items: impl Iterator<Item = String>, len: usize) -> String {
    items
        .enumerate()
        .map(|(i, item)| format!("{}{item},", if i % len == 0 { "\n    " } else { " " }))
        .collect()
}

/// Text from a file, for a comment. Nothing that could end the comment, splice a line or form a trigraph is left.
fn commented(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " _+-*/^=()[]{}|,;:.#<>".contains(c);
    let plain = String::from_iter(text.replace('∘', "o").chars().map(|c| if is_plain(c) { c } else { '_' }));
    plain.replace("*/", "* /").replace("/*", "/ *")
}

/// `traces` are those of the map and of its inverse.
pub fn source(name: &str, layout: &Layout, planes: usize, traces: [Trace; 2]) -> Result<CSource> {
    let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    require(is_identifier, || {
        format!("{name:?} is no name in C: use ASCII letters, digits and _, and start with a letter")
    })?;

    let mut library = Library::default();
    let calls = library.calls("forward", &traces[0]) + &library.calls("inverse", &traces[1]);
    // C has no empty arrays.
    let weights = rows(library.weights.iter().chain(&[0.0]).map(|&x| literal(x)), 4);
    let weights = format!("\nstatic const double weights[] ALIGNED = {{{weights}\n}};\n");

    let (family, mut notes) = (layout.parameters.len(), String::new());
    if family > 0 {
        notes +=
            &format!("\n * `parameters` has the values of: {}.", commented(&layout.parameters.join(", ")));
    }
    if layout.angles != 0 {
        let angles = Vec::from_iter(layout.angle_indices().map(|i| format!("state[{i}]")));
        notes += &format!("\n * Angles of period 2 pi: {}.", angles.join(", "));
    }
    let [declared, passed, given] = if family > 0 {
        [", const double *parameters", ", parameters", "parameters"]
    } else {
        ["", "", "NULL"]
    };
    let (upper, planes, family) = (name.to_uppercase(), planes.to_string(), family.to_string());
    let formula = commented(layout.formula);
    let places = [
        ("@name", name),
        ("@NAME", &upper),
        ("@planes", &planes),
        ("@family", &family),
        ("@declared", declared),
        ("@passed", passed),
        ("@given", given),
        ("@notes", &notes),
        ("@formula", &formula),
    ];
    let fill = |template: &str| {
        places.iter().fold(template.to_owned(), |text, (place, value)| text.replace(place, value))
    };
    let source = [fill(include_str!("prelude.c")), weights, library.functions, fill(&calls)].concat();
    Ok(CSource { header: fill(include_str!("header.h")), source })
}

#[test]
fn a_comment_holds_any_text() {
    assert_eq!(commented("A ∘ B */ evil(); /*/ *\\\n/ ??/ @name"), "A o B * / evil(); / * / *__/ __/ _name");
}
