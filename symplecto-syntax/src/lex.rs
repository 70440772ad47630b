//! Both spellings, Rust tokens and strings in the paper's notation, as one flat list of tokens.

use std::fmt;
use std::rc::Rc;

use crate::error::{Place, Result};
use crate::limits;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// In ASCII: `Φ₁` is `Phi1`.
    Name(String),
    Number(f64),
    /// Punctuation or a bracket. `∘` stands for `o` too.
    Symbol(char),
    /// The quotes of a string, which group like brackets.
    StringStart,
    StringEnd,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub place: Place,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "`{name}`"),
            Self::Number(x) => write!(f, "`{x}`"),
            Self::Symbol('∘') => f.write_str("a composition"),
            Self::Symbol(c) => write!(f, "`{}`", c.escape_debug()),
            Self::StringStart => f.write_str("a string"),
            Self::StringEnd => f.write_str("the end of the string"),
            Self::End => f.write_str("the end of the network"),
        }
    }
}

/// The tokens of a whole definition, then `End`.
pub fn lex(text: &str) -> Result<Vec<Token>> {
    if text.len() > limits::TEXT {
        return Err(Place::default().error(format!("a definition may have at most {} bytes", limits::TEXT)));
    }
    let mut lexer = Lexer::default();
    let end = lexer.characters(text, &Place::default(), true)?;
    lexer.finish(end)
}

#[derive(Default)]
pub struct Lexer {
    tokens: Vec<Token>,
}

impl Lexer {
    pub fn push(&mut self, kind: Kind, place: Place) -> Result<()> {
        if self.tokens.len() >= limits::TOKENS {
            return Err(place.error(format!("a network may have at most {} tokens", limits::TOKENS)));
        }
        self.tokens.push(Token { kind, place });
        Ok(())
    }

    pub fn name(&mut self, written: &str, place: Place) -> Result<()> {
        match ascii_name(written) {
            Some(name) if name == "o" => self.push(Kind::Symbol('∘'), place),
            Some(name) if name.len() <= limits::NAME => self.push(Kind::Name(name), place),
            Some(_) => Err(place.error(format!("a name may have at most {} characters", limits::NAME))),
            None => Err(place.error("a name is made of Latin or Greek letters, digits and `_`")),
        }
    }

    pub fn number(&mut self, digits: &str, place: Place) -> Result<()> {
        match digits.replace('_', "").parse::<f64>() {
            Ok(x) if x.is_finite() => self.push(Kind::Number(x), place),
            _ => Err(place.error(format!("`{digits:.100}` is not a finite number"))),
        }
    }

    /// The tokens, then `End`, which points at `end`.
    pub fn finish(mut self, end: Place) -> Result<Vec<Token>> {
        self.push(Kind::End, end)?;
        Ok(self.tokens)
    }

    /// Adds the string literal at `literal`, whose value is `text`.
    pub fn string(&mut self, text: &str, literal: &Place) -> Result<()> {
        self.push(Kind::StringStart, literal.clone())?;
        let end = self.characters(text, literal, false)?;
        self.push(Kind::StringEnd, end)
    }

    /// Adds the tokens of `text`, and returns the place after them. Only a `whole` definition has strings in it.
    fn characters(&mut self, text: &str, around: &Place, whole: bool) -> Result<Place> {
        let text: Rc<[char]> = text.chars().collect();
        let place =
            |start, end| Place { origin: around.origin.clone(), within: Some((text.clone(), start..end)) };
        let run = |from: usize, accept: fn(char) -> bool| {
            from + text[from..].iter().take_while(|&&c| accept(c)).count()
        };
        let mut open: Vec<(char, Place)> = Vec::new();
        let (mut start, mut quoted) = (0, false);
        while let Some(&c) = text.get(start) {
            let mut end = start + 1;
            if c.is_ascii_digit() {
                end = number_end(&text, start);
                self.number(&String::from_iter(&text[start..end]), place(start, end))?;
            } else if c.is_alphabetic() || c == '_' {
                end = run(start, |c| c.is_alphabetic() || c.is_ascii_digit() || matches!(c, '_' | '₀'..='₉'));
                self.name(&String::from_iter(&text[start..end]), place(start, end))?;
            } else if c == '⁻' || superscript(c).is_some() {
                end = run(end, |c| superscript(c).is_some());
                let digits: String = text[start..end].iter().filter_map(|&c| superscript(c)).collect();
                self.push(Kind::Symbol('^'), place(start, end))?;
                if c == '⁻' {
                    self.push(Kind::Symbol('-'), place(start, end))?;
                }
                if !digits.is_empty() {
                    self.number(&digits, place(start, end))?;
                }
            } else if c == '"' && whole {
                quoted = !quoted;
                self.push(if quoted { Kind::StringStart } else { Kind::StringEnd }, place(start, end))?;
            } else if !c.is_whitespace() {
                match_bracket(&mut open, c, place(start, end))?;
                self.push(Kind::Symbol(if c == '−' { '-' } else { c }), place(start, end))?;
            }
            start = end;
        }
        if let Some((close, place)) = open.pop() {
            return Err(place.error(format!("this bracket is never closed: add `{close}`")));
        }
        Ok(place(start, start))
    }
}

pub fn too_deep(place: &Place) -> crate::error::Error {
    place.error(format!("brackets, powers and parts may nest at most {} deep", limits::NESTING))
}

/// Rust matches the brackets of tokens; this matches those of a string.
fn match_bracket(open: &mut Vec<(char, Place)>, c: char, place: Place) -> Result<()> {
    match c {
        '(' => open.push((')', place)),
        '[' => open.push((']', place)),
        ')' | ']' => match open.pop() {
            Some((close, _)) if close == c => {}
            Some((close, _)) => return Err(place.error(format!("expected `{close}` before this `{c}`"))),
            None => return Err(place.error(format!("this `{c}` closes no bracket"))),
        },
        _ => {}
    }
    Ok(())
}

/// The end of the decimal number that starts at `start`.
fn number_end(text: &[char], start: usize) -> usize {
    let digits =
        |from: usize| from + text[from..].iter().take_while(|c| matches!(c, '0'..='9' | '_')).count();
    let mut end = digits(start);
    if text.get(end) == Some(&'.') && !text.get(end + 1).is_some_and(|&c| c.is_alphabetic() || c == '.') {
        end = digits(end + 1);
    }
    match text[end..] {
        ['e' | 'E', '0'..='9', ..] | ['e' | 'E', '+' | '-', '0'..='9', ..] => digits(end + 2),
        _ => end,
    }
}

fn superscript(c: char) -> Option<char> {
    "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().zip('0'..='9').find(|&(raised, _)| raised == c).map(|(_, digit)| digit)
}

/// In the order of Unicode, which has a final sigma before sigma.
const GREEK: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu",
    "nu", "xi", "omicron", "pi", "rho", "sigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
];

fn ascii_name(written: &str) -> Option<String> {
    let mut name = String::new();
    for c in written.chars() {
        match c {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => name.push(c),
            '₀'..='₉' => name.push(char::from_digit(c as u32 - '₀' as u32, 10)?),
            'α'..='ω' => name.push_str(GREEK[c as usize - 'α' as usize]),
            'Α'..='Ω' => {
                let (first, rest) = GREEK[c as usize - 'Α' as usize].split_at(1);
                name.push_str(&(first.to_uppercase() + rest));
            }
            'ϕ' => name.push_str("phi"),
            'ϵ' => name.push_str("epsilon"),
            'µ' => name.push_str("mu"),
            _ => return None,
        }
    }
    Some(name)
}
