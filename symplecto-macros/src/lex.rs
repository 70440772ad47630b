//! Both spellings, Rust tokens and strings in the paper's notation, as one flat list of tokens.

use std::fmt;
use std::rc::Rc;

use proc_macro2::{Delimiter, Ident, Literal, Span, TokenStream, TokenTree};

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
    /// A name as Rust saw it, with its hygiene.
    pub ident: Option<Ident>,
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

/// The tokens of `stream`, then `End`, which points at `end`.
pub fn lex(stream: TokenStream, end: Span) -> Result<Vec<Token>> {
    let mut lexer = Lexer { tokens: Vec::new() };
    lexer.stream(stream, 0)?;
    lexer.push(Kind::End, end.into())?;
    Ok(lexer.tokens)
}

struct Lexer {
    tokens: Vec<Token>,
}

impl Lexer {
    fn push(&mut self, kind: Kind, place: Place) -> Result<()> {
        if self.tokens.len() >= limits::TOKENS {
            return Err(place.error(format!("a network may have at most {} tokens", limits::TOKENS)));
        }
        self.tokens.push(Token { kind, place, ident: None });
        Ok(())
    }

    fn name(&mut self, written: &str, place: Place) -> Result<()> {
        match ascii_name(written) {
            Some(name) if name == "o" => self.push(Kind::Symbol('∘'), place),
            Some(name) if name.len() <= limits::NAME => self.push(Kind::Name(name), place),
            Some(_) => Err(place.error(format!("a name may have at most {} characters", limits::NAME))),
            None => Err(place.error("a name is made of Latin or Greek letters, digits and `_`")),
        }
    }

    fn number(&mut self, digits: &str, place: Place) -> Result<()> {
        match digits.replace('_', "").parse::<f64>() {
            Ok(x) if x.is_finite() => self.push(Kind::Number(x), place),
            _ => Err(place.error(format!("`{digits}` is not a finite number"))),
        }
    }

    fn stream(&mut self, stream: TokenStream, depth: usize) -> Result<()> {
        for tree in stream {
            let place = Place::from(tree.span());
            match tree {
                TokenTree::Group(_) if depth >= limits::NESTING => return Err(too_deep(&place)),
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Bracket => ('[', ']'),
                        Delimiter::Brace => ('{', '}'),
                        // Another macro's `$x:expr` is one operand.
                        Delimiter::None if group.stream().into_iter().nth(1).is_none() => {
                            self.stream(group.stream(), depth + 1)?;
                            continue;
                        }
                        Delimiter::Parenthesis | Delimiter::None => ('(', ')'),
                    };
                    self.push(Kind::Symbol(open), group.span_open().into())?;
                    self.stream(group.stream(), depth + 1)?;
                    self.push(Kind::Symbol(close), group.span_close().into())?;
                }
                TokenTree::Ident(ident) => {
                    self.name(ident.to_string().trim_start_matches("r#").trim_start_matches('$'), place)?;
                    self.tokens.last_mut().expect("just pushed").ident = Some(ident);
                }
                TokenTree::Punct(punct) => self.push(Kind::Symbol(punct.as_char()), place)?,
                TokenTree::Literal(literal) => self.literal(literal, place)?,
            }
        }
        Ok(())
    }

    fn literal(&mut self, literal: Literal, place: Place) -> Result<()> {
        let (digits, suffix) = match &syn::Lit::new(literal) {
            syn::Lit::Str(text) => return self.string(&text.value(), place.span),
            syn::Lit::Int(x) => (x.base10_digits().to_owned(), x.suffix().to_owned()),
            syn::Lit::Float(x) => (x.base10_digits().to_owned(), x.suffix().to_owned()),
            _ => return Err(place.error("expected a number or a string")),
        };
        if !["", "f32", "f64", "i32", "u32", "usize"].contains(&suffix.as_str()) {
            return Err(place.error(format!("a product needs its `*`: write `{digits} * {suffix}`")));
        }
        self.number(&digits, place)
    }

    fn string(&mut self, text: &str, span: Span) -> Result<()> {
        let text: Rc<[char]> = text.chars().collect();
        let place = |start, end| Place { span, within: Some((text.clone(), start..end)) };
        let run = |from: usize, accept: fn(char) -> bool| {
            from + text[from..].iter().take_while(|&&c| accept(c)).count()
        };
        let mut open: Vec<(char, Place)> = Vec::new();
        self.push(Kind::StringStart, span.into())?;
        let mut start = 0;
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
            } else if !c.is_whitespace() {
                match_bracket(&mut open, c, place(start, end))?;
                self.push(Kind::Symbol(if c == '−' { '-' } else { c }), place(start, end))?;
            }
            start = end;
        }
        if let Some((close, place)) = open.pop() {
            return Err(place.error(format!("this bracket is never closed: add `{close}`")));
        }
        self.push(Kind::StringEnd, place(start, start))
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
    if text.get(end) == Some(&'.') && !text.get(end + 1).is_some_and(|c| c.is_alphabetic()) {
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
