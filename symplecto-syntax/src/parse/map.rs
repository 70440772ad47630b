//! Maps: blocks, composition, powers and copies.

use super::Parser;
use crate::ast::{Block, Map, Name};
use crate::error::{Result, listed, suggest};
use crate::lex::Kind;
use crate::limits;

impl Parser {
    /// `power (∘ power)*`
    pub(super) fn map(&mut self) -> Result<Map> {
        let mut maps = Vec::new();
        loop {
            match self.nested(Self::map_power)? {
                Map::Composition(inner) => maps.extend(inner),
                map => maps.push(map),
            }
            if !self.eat('∘') {
                break;
            }
        }
        self.refuse_other_compositions()?;
        Ok(if maps.len() == 1 { maps.remove(0) } else { Map::Composition(maps) })
    }

    fn refuse_other_compositions(&self) -> Result<()> {
        let place = self.place();
        let compose = if place.within.is_some() { "`∘` or `o`" } else { "`o`" };
        let declares = matches!(self.ahead(1).kind, Kind::Symbol(':' | '=' | ','));
        match self.peek() {
            Kind::Symbol(',' | ';' | ')' | ']') | Kind::StringEnd | Kind::End => Ok(()),
            Kind::Name(word) if word == "where" || declares => Ok(()),
            Kind::Symbol('(' | '[') | Kind::Name(_) | Kind::StringStart => {
                Err(self.expected(&format!("{compose} between two maps")))
            }
            other => Err(place.error(format!("{other} does not compose maps: write {compose}"))),
        }
    }

    /// `atom (^ -? count)*`
    fn map_power(&mut self) -> Result<Map> {
        let mut map = self.map_atom()?;
        while self.eat('^') {
            self.descend()?;
            let (inverse, count) = self.signed_size("a power", limits::APPLIED_BLOCKS)?;
            map = Map::Power { base: Box::new(map), inverse, count };
        }
        Ok(map)
    }

    fn map_atom(&mut self) -> Result<Map> {
        if self.eat_kind(&Kind::StringStart) {
            let map = self.map()?;
            if matches!(self.peek(), Kind::Name(word) if word == "where") {
                return Err(self.place().error("`where` and its declarations go after the string"));
            }
            return if self.eat_kind(&Kind::StringEnd) { Ok(map) } else { Err(self.expected("`∘`")) };
        }
        if self.eat('(') {
            let map = self.map()?;
            self.expect(')', "`o` or `)`")?;
            return Ok(map);
        }
        if self.eat('[') {
            let body = Box::new(self.map()?);
            self.expect(';', "`;` and a number of copies, as in `[A; 6]`")?;
            let count = self.size("a number of copies", limits::COPIES)?;
            self.expect(']', "`]`")?;
            self.arrays += 1;
            return Ok(Map::Copies { array: self.arrays, body, count });
        }
        const WHAT: &str = "a block such as `qSh(F)`, or a part's name";
        if matches!(self.peek(), Kind::Name(word) if word == "where") {
            return Err(self.expected(WHAT));
        }
        let name = self.name(WHAT)?;
        if self.eat('(') {
            self.block(name)
        } else if matches!(self.peek(), Kind::Name(word) if word != "where") {
            crate::check::refuse_bare_block(&name).map(|()| Map::Part(name))
        } else {
            Ok(Map::Part(name))
        }
    }

    /// What follows `name(`.
    fn block(&mut self, Name { text, place }: Name) -> Result<Map> {
        let map = if text == "Rev" {
            Map::Reversible { place, half: Box::new(self.map()?) }
        } else if let Some(&(kind, ..)) = Block::ALL.iter().find(|(_, spelling, _)| *spelling == text) {
            if self.sees(')') {
                return Err(place.error(format!("`{text}` needs an argument, as in `{text}(F)`")));
            }
            Map::Block { kind, place, argument: self.expression()? }
        } else {
            let advice =
                suggest(&text, Block::spellings(), &format!("the blocks are {}", listed(Block::spellings())));
            return Err(place.error(format!("unknown block `{text}`; {advice}")));
        };
        self.expect(')', "`)`")?;
        Ok(map)
    }
}
