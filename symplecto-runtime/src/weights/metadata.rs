//! The three lines that say which network a file holds: `version: 1`, `N: 2` and `formula: …`.
//!
//! The formula is stored with the value of each Rust constant in place of its name. So equal formulas are the
//! same map of the weights, whatever the constants are called, and editing a constant is noticed.

use core::fmt;

use super::refusal::{Message, Mismatch, Refusal, refuse, say};
use crate::layout::Layout;
use crate::text::{Text, common_prefix, head, split_once, strip_prefix};

const VERSION: usize = 1;
/// How many bytes of a formula a message shows on each side of the first difference.
const CONTEXT: usize = 150;

/// A layout's formula as a series of pieces: some text, then the value of a constant.
#[derive(Clone, Copy)]
struct Pieces<'a> {
    rest: Option<&'a str>,
    constants: &'a [f64],
}

impl<'a> Pieces<'a> {
    const fn of(layout: &Layout<'a>) -> Self {
        Self { rest: Some(layout.formula), constants: layout.constants }
    }

    const fn advance(&mut self) -> Option<(&'a str, Text<40>)> {
        let Some(rest) = self.rest else { return None };
        let [value, later @ ..] = self.constants else {
            self.rest = None;
            return Some((rest, Text::new()));
        };
        let (text, rest) = split_once(rest, "{}");
        *self = Self { rest, constants: later };
        // Bare, a negative base would read as the negative of a power.
        let brackets = *value < 0.0 && matches!(rest, Some(rest) if strip_prefix(rest, "^").is_some());
        let (open, close) = if brackets { ("(", ")") } else { ("", "") };
        Some((text, Text::new().str(open).number(*value).str(close)))
    }
}

/// Writes the metadata of a network with this layout on `n` planes.
pub fn write_metadata(out: &mut dyn fmt::Write, layout: &Layout, n: usize) -> fmt::Result {
    write!(out, "version: {VERSION}\nN: {n}\nformula: ")?;
    let mut pieces = Pieces::of(layout);
    while let Some((text, number)) = pieces.advance() {
        write!(out, "{text}{}", number.as_str())?;
    }
    Ok(())
}

/// The N and the formula in a file's metadata.
#[expect(clippy::result_large_err, reason = "constant code cannot box a message")]
pub const fn read_metadata(metadata: &str) -> Result<(usize, &str), Refusal> {
    // Nothing but the first line is read from a newer format.
    let Some((version, rest)) = numbered_line(metadata, "version: ") else {
        return Err(unreadable(metadata));
    };
    if version > VERSION {
        let both =
            say("the file is of format version ").integer(version).str(", and this program reads version ");
        return Err(Refusal::new(Mismatch::Version, both.integer(VERSION).str("; update symplecto")));
    }
    if let (VERSION, Some((n, rest))) = (version, numbered_line(rest, "N: "))
        && let Some(formula) = strip_prefix(rest, "formula: ")
    {
        return Ok((n, formula));
    }
    Err(unreadable(metadata))
}

pub(super) const fn check(metadata: &str, layout: &Layout, n: usize) -> Option<Refusal> {
    let (stored_n, formula) = match read_metadata(metadata) {
        Ok(lines) => lines,
        Err(refusal) => return Some(refusal),
    };
    if let Some(difference) = first_difference(formula, Pieces::of(layout)) {
        return refuse(Mismatch::Formula, contrast(formula, Pieces::of(layout), difference));
    }
    if stored_n != n {
        let both = say("the file has N = ").integer(stored_n).str(", and the network has N = ").integer(n);
        return refuse(Mismatch::Dimension, both);
    }
    None
}

/// The number after `label` on the first line, and the other lines.
const fn numbered_line<'a>(text: &'a str, label: &str) -> Option<(usize, &'a str)> {
    let Some(text) = strip_prefix(text, label) else { return None };
    let (line, rest) = split_once(text, "\n");
    match (usize::from_str_radix(line, 10), rest) {
        (Ok(number), Some(rest)) => Some((number, rest)),
        (Ok(number), None) => Some((number, "")),
        (Err(_), _) => None,
    }
}

const fn unreadable(metadata: &str) -> Refusal {
    let expected =
        say("the file's `symplecto` metadata should be the lines `version: 1`, `N: …` and `formula: …`");
    Refusal::new(Mismatch::Metadata, expected.str(", and it is `").excerpt(metadata, CONTEXT).str("`"))
}

/// Where the formulas first differ, in bytes, if they do.
const fn first_difference(stored: &str, mut ours: Pieces) -> Option<usize> {
    let mut at = 0;
    while let Some((text, number)) = ours.advance() {
        let (pieces, mut i) = ([text, number.as_str()], 0);
        while i < pieces.len() {
            let same = common_prefix(stored.split_at(at).1, pieces[i]);
            at += same;
            if same < pieces[i].len() {
                return Some(at);
            }
            i += 1;
        }
    }
    if at < stored.len() { Some(at) } else { None }
}

/// Both formulas around their first difference, one above the other, with a caret under it.
const fn contrast(stored: &str, mut ours: Pieces, difference: usize) -> Message {
    let start = stored.floor_char_boundary(difference.saturating_sub(CONTEXT));
    let (mut rest, mut skip) = (Message::new(), start);
    while let Some((text, number)) = ours.advance() {
        let (pieces, mut i) = ([text, number.as_str()], 0);
        while i < pieces.len() {
            let skipped = head(pieces[i], skip).len();
            (rest, skip) = (rest.str(pieces[i].split_at(skipped).1), skip - skipped);
            i += 1;
        }
    }

    let dots = if start > 0 { "..." } else { "" };
    let mut message = say("the file was saved from another formula\n     file: ").str(dots);
    message = message.excerpt(stored.split_at(start).1, 2 * CONTEXT).str("\n  network: ").str(dots);
    message = message.excerpt(rest.as_str(), 2 * CONTEXT).str("\n           ").str(head("   ", dots.len()));
    let mut at = start;
    while at < difference {
        message = message.str(if stored.is_char_boundary(at) { " " } else { "" });
        at += 1;
    }
    message.str("^")
}
