//! From tokens to the syntax tree, by recursive descent.

mod definition;
mod expression;
mod map;
mod potential;

pub use definition::{Angles, angles, network, text};

use crate::ast::Name;
use crate::error::{Error, Place, Result};
use crate::lex::{self, Kind, Token};
use crate::limits;

struct Parser {
    tokens: Vec<Token>,
    position: usize,
    depth: usize,
    arrays: usize,
    /// Whether it reads the text of a definition, and not a macro's tokens.
    is_text: bool,
    /// The tokens that declarations of several names at once stand for, beyond their own.
    repeated: usize,
}

impl Parser {
    fn new(tokens: Vec<Token>) -> Self {
        Self { tokens, position: 0, depth: 0, arrays: 0, is_text: false, repeated: 0 }
    }

    fn ahead(&self, distance: usize) -> &Token {
        &self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> &Kind {
        &self.ahead(0).kind
    }

    fn place(&self) -> Place {
        self.ahead(0).place.clone()
    }

    fn sees(&self, symbol: char) -> bool {
        *self.peek() == Kind::Symbol(symbol)
    }

    fn eat_kind(&mut self, kind: &Kind) -> bool {
        let found = self.peek() == kind;
        self.position += usize::from(found);
        found
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.eat_kind(&Kind::Symbol(symbol))
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.eat_kind(&Kind::Name(word.to_owned()))
    }

    fn expected(&self, what: &str) -> Error {
        self.place().error(format!("expected {what}, found {}", self.peek()))
    }

    /// Takes `symbol`, or fails with "expected `what`".
    fn expect(&mut self, symbol: char, what: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn name(&mut self, what: &str) -> Result<Name> {
        let Kind::Name(text) = self.peek() else { return Err(self.expected(what)) };
        let name = Name { text: text.clone(), place: self.place() };
        self.position += 1;
        Ok(name)
    }

    /// Entries between commas, up to one of `stops`, which is left in place.
    fn list<T>(&mut self, stops: &[char], mut entry: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut entries = Vec::new();
        while !stops.iter().any(|&stop| self.sees(stop)) {
            entries.push(entry(self)?);
            if !self.eat(',') {
                break;
            }
        }
        Ok(entries)
    }

    /// Names between commas, and the bracket after them.
    fn names(&mut self, what: &str, close: char) -> Result<Vec<Name>> {
        let names = self.list(&[close], |parser| parser.name(what))?;
        self.expect(close, &format!("`,` or `{close}`"))?;
        Ok(names)
    }

    /// Goes one level down the tree, until the enclosing `nested` returns.
    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::NESTING { Err(lex::too_deep(&self.place())) } else { Ok(()) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.descend()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }
}
