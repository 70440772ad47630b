//! A whole network: its angles, its family, its formula and its declarations.

use super::Parser;
use crate::ast::{Name, Network};
use crate::error::{Place, Result};
use crate::lex::{Kind, Token, lex};
use crate::limits;

/// Positions counted from 0, in order.
pub type Angles = Vec<(usize, Place)>;

const USAGE: &str = "name the positions that are angles, from `q1` on, as in `#[angles(q1, q3)]`";

/// Reads the text that a weight file stores: `#[angles(q1)] (h) = qSh(h * F) where F: quad`, or the formula alone.
pub fn text(text: &str) -> Result<Network> {
    let (mut parser, mut angles) = (Parser { is_text: true, ..Parser::new(lex(text)?) }, Angles::new());
    while parser.eat('#') {
        let place = parser.ahead(1).place.clone();
        if !(parser.eat('[') && parser.eat_word("angles") && parser.eat('(')) || parser.sees(')') {
            return Err(place.error(USAGE));
        }
        parser.positions(&mut angles, &Kind::Symbol(')'))?;
        parser.expect(']', "`]`")?;
    }
    let names =
        (1..).take_while(|&i| matches!(parser.ahead(i).kind, Kind::Name(_) | Kind::Symbol(','))).count();
    let has_family = parser.sees('(') && parser.ahead(names + 2).kind == Kind::Symbol('=');
    parser.network(has_family || parser.sees('='), angles)
}

/// Reads a macro's tokens: those after a struct's name if `is_item`, and otherwise the formula.
pub fn network(tokens: Vec<Token>, is_item: bool, angles: Angles) -> Result<Network> {
    let mut parser = Parser::new(tokens);
    if is_item && parser.sees('<') {
        return Err(parser.place().error("leave out the generics: every network takes `<T, N>`"));
    }
    parser.network(is_item, angles)
}

/// Adds the positions in the brackets of the attribute `#[angles(q1, q3)]`, which is at `place`.
pub fn angles(tokens: Vec<Token>, place: &Place, angles: &mut Angles) -> Result<()> {
    let mut parser = Parser::new(tokens);
    if *parser.peek() == Kind::End {
        return Err(place.error(USAGE));
    }
    parser.positions(angles, &Kind::End)
}

impl Parser {
    fn network(&mut self, has_head: bool, angles: Angles) -> Result<Network> {
        let mut parameters = Vec::new();
        if has_head {
            if self.eat('(') {
                parameters = self.names("a parameter's name", ')')?;
            }
            self.expect('=', "`=` and a formula")?;
        }
        let (body, parts, potentials) = (self.map()?, Vec::new(), Vec::new());
        let mut network =
            Network { parameters, angles, body, parts, potentials, constants: Vec::new(), stored: false };
        if self.eat_word("where") {
            self.declarations(&mut network)?;
        } else if *self.peek() != Kind::End {
            return Err(self.expected("`o` or `where`"));
        }
        Ok(network)
    }

    /// `q1, q3`, and the `end` after them.
    fn positions(&mut self, angles: &mut Angles, end: &Kind) -> Result<()> {
        while !self.eat_kind(end) {
            let Name { text, place } = self.name("a position such as `q1`")?;
            let number = text.strip_prefix('q').and_then(|digits| digits.parse::<usize>().ok());
            let index = number.and_then(|n| n.checked_sub(1)).ok_or_else(|| place.error(USAGE))?;
            if index >= limits::ANGLES {
                return Err(place.error(format!("only the first {} positions can be angles", limits::ANGLES)));
            }
            if angles.iter().any(|&(other, _)| other == index) {
                return Err(place.error(format!("`{text}` is declared an angle twice")));
            }
            angles.push((index, place));
            if self.peek() != end {
                self.expect(',', "`,`")?;
            }
        }
        angles.sort_by_key(|&(index, _)| index);
        Ok(())
    }
}
