//! Mistakes, and where they were made.

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

pub type Result<T> = std::result::Result<T, Error>;

/// Where a token was written.
#[derive(Clone, Debug, Default)]
pub struct Place {
    /// What the macro knows of the Rust token.
    pub origin: Option<Rc<dyn Any>>,
    /// Stable Rust cannot point into a string literal, so its text and the token's characters are kept.
    pub within: Option<(Rc<[char]>, Range<usize>)>,
}

#[derive(Debug)]
pub struct Error {
    pub place: Place,
    pub message: String,
}

impl Place {
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error { place: self.clone(), message: message.into() }
    }

    /// The token's line of the string with carets under it, or nothing outside a string.
    fn excerpt(&self) -> String {
        const CONTEXT: usize = 60;
        let Some((text, token)) = &self.within else { return String::new() };
        let before = text[..token.start].iter().rev().take(CONTEXT).take_while(|&&c| c != '\n').count();
        let after = text[token.start..].iter().take(CONTEXT).take_while(|&&c| c != '\n').count();
        let line = &text[token.start - before..token.start + after];
        let line: String =
            line.iter().map(|&c| if c.is_whitespace() || c.is_control() { ' ' } else { c }).collect();
        format!("\n  {line}\n  {}{}", " ".repeat(before), "^".repeat(token.len().min(after).max(1)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.message, self.place.excerpt())
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = word.to_lowercase();
    let scored = candidates.into_iter().map(|c| (strsim::osa_distance(&lower, &c.to_lowercase()), c));
    let tolerance = word.len().div_ceil(3).min(word.len() - 1);
    scored
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, c)| c)
}

/// The second half of a message about an unknown word: its likely spelling, or else `advice`.
pub fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>, advice: &str) -> String {
    closest(word, candidates).map_or_else(|| advice.to_owned(), |c| format!("did you mean `{c}`?"))
}

/// "`a`, `b` and `c`".
pub fn listed<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let mut words: Vec<_> = words.into_iter().map(|word| format!("`{word}`")).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} and {last}", words.join(", ")) }
}
