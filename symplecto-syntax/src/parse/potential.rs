//! The declarations after `where`: parts and potentials.

use super::Parser;
use crate::ast::{ACTIVATIONS, Expr, ExprKind, Formula, Name, Network, Shape, Term};
use crate::error::{Place, Result, listed, suggest};
use crate::lex::Kind;
use crate::limits;

pub(super) const TERMS: [&str; 5] = ["mlp", "poly", "quad", "formula", "each"];

impl Parser {
    /// `(A = map | F, G: term + term),*`
    pub(super) fn declarations(&mut self, network: &mut Network) -> Result<()> {
        while *self.peek() != Kind::End {
            let mut names = vec![self.name("a name to declare")?];
            while self.eat(',') {
                names.push(self.name("a name to declare")?);
            }
            let first = names[0].text.clone();
            let is_term = matches!(&self.ahead(1).kind, Kind::Name(word) if TERMS.contains(&word.as_str()));
            if self.sees('=') && is_term {
                return Err(self
                    .place()
                    .error(format!("a potential is declared with a colon: `{first}: …`")));
            } else if names.len() == 1 && self.eat('=') {
                network.parts.push((names.remove(0), self.map()?));
            } else {
                self.expect(':', "`:` and a potential, or `=` and a part")?;
                let (start, terms) = (self.position, self.terms()?);
                self.repeated += (names.len() - 1) * (self.position - start);
                if self.is_text && self.tokens.len() + self.repeated > limits::TOKENS {
                    let message = format!(
                        "with each name declared on its own, this has more than {} tokens",
                        limits::TOKENS
                    );
                    return Err(names[0].place.error(message));
                }
                network.potentials.extend(names.into_iter().map(|name| (name, terms.clone())));
            }
            if *self.peek() != Kind::End {
                self.expect(',', "`,` between declarations")?;
            }
        }
        Ok(())
    }

    fn terms(&mut self) -> Result<Vec<Term>> {
        let mut terms = vec![self.term()?];
        while self.eat('+') {
            if terms.len() == limits::LAYERS {
                return Err(self.place().error(format!("a sum may have at most {} terms", limits::LAYERS)));
            }
            terms.push(self.term()?);
        }
        Ok(terms)
    }

    fn term(&mut self) -> Result<Term> {
        let Name { text, place } = self.name("a potential such as `mlp(20, 10)`")?;
        let shape = match text.as_str() {
            "mlp" => {
                self.expect('(', "widths, as in `mlp(20, 10)`")?;
                let widths = self.list(&[';', ')'], Self::width)?;
                if !(1..=limits::LAYERS).contains(&widths.len()) {
                    let message =
                        format!("`mlp` takes from 1 to {} widths, as in `mlp(20, 10)`", limits::LAYERS);
                    return Err(place.error(message));
                }
                Shape::Mlp { widths, activation: ACTIVATIONS[0] }
            }
            "poly" => {
                self.expect('(', "a degree, as in `poly(6)`")?;
                Shape::Poly { degree: self.size("a degree", limits::DEGREE)? }
            }
            "quad" if self.eat('(') => Shape::Quad,
            "quad" => return Ok(Term::Learned { shape: Shape::Quad, given: Vec::new() }),
            "formula" | "each" => return self.formula(place, text == "each").map(Term::Formula),
            _ => {
                let advice = format!("the potentials are {}, and a part is declared with `=`", listed(TERMS));
                return Err(
                    place.error(format!("unknown potential `{text}`; {}", suggest(&text, TERMS, &advice)))
                );
            }
        };
        self.options(shape)
    }

    fn width(&mut self) -> Result<crate::ast::Size> {
        if let Kind::Name(word) = self.peek()
            && (word == "given" || ACTIVATIONS.contains(&word.as_str()))
        {
            return Err(self
                .place()
                .error(format!("`{word}` goes after the widths and a `;`, as in `mlp(16; {word}…)`")));
        }
        self.size("a width", limits::WIDTH)
    }

    /// `; tanh, given = [mu])`
    fn options(&mut self, mut shape: Shape) -> Result<Term> {
        if !(self.eat(';') || self.sees(')') || matches!(shape, Shape::Quad)) {
            return Err(self.expected("`;` or `)`"));
        }
        let (mut given, mut activated) = (None, false);
        while !self.eat(')') {
            let Name { text, place } = self.name("an option such as `given = [mu]`")?;
            let known = ACTIVATIONS.iter().find(|&&activation| activation == text);
            match (&mut shape, known) {
                _ if text == "given" && given.is_some() => return Err(place.error("`given` appears twice")),
                _ if text == "given" => {
                    self.expect('=', "`=`, as in `given = [mu]`")?;
                    self.expect('[', "a list, as in `given = [mu]`")?;
                    given = Some(self.names("a parameter's name", ']')?);
                }
                (Shape::Mlp { .. }, Some(_)) if activated => {
                    return Err(place.error("an `mlp` has one activation, for all its layers"));
                }
                (Shape::Mlp { activation, .. }, Some(known)) => (*activation, activated) = (known, true),
                (Shape::Mlp { .. }, None) => {
                    let advice = format!("the smooth activations are {}", listed(ACTIVATIONS));
                    let advice = suggest(&text, ACTIVATIONS.into_iter().chain(["given"]), &advice);
                    return Err(place.error(format!("unknown activation `{text}`; {advice}")));
                }
                _ => return Err(place.error("the one option of `poly` and `quad` is `given = […]`")),
            }
            if !(self.eat(',') || self.eat(';') || self.sees(')')) {
                return Err(self.expected("`,` or `)`"));
            }
        }
        Ok(Term::Learned { shape, given: given.unwrap_or_default() })
    }

    /// `(|[x, y]| body; k = 1.0, …)`
    fn formula(&mut self, place: Place, each: bool) -> Result<Formula> {
        let usage = if each {
            "one input, as in `each(|p| p * p / 2)`"
        } else {
            "inputs, as in `formula(|[x, y]| x * y)`"
        };
        self.expect('(', usage)?;
        self.expect('|', usage)?;
        let inputs = if !each && self.eat('[') { self.names(usage, ']')? } else { vec![self.name(usage)?] };
        if inputs.is_empty() {
            return Err(place.error(format!("expected {usage}")));
        }
        self.expect('|', usage)?;
        let body = self.expression()?;
        let mut constants = Vec::new();
        while self.eat(';') {
            constants.extend(self.list(&[';', ')'], |parser| {
                let name = parser.name("a trained constant, as in `k = 1.0`")?;
                // A weight file's formula leaves the starting value out.
                if parser.is_text && !parser.sees('=') {
                    let one = Expr { kind: ExprKind::Number(1.0), place: name.place.clone() };
                    return Ok((name, one));
                }
                parser.expect('=', &format!("a starting value, as in `{} = 1.0`", name.text))?;
                Ok((name, parser.expression()?))
            })?);
        }
        self.expect(')', "`)`, or `;` and trained constants")?;
        Ok(Formula { place, each, inputs, body, constants })
    }
}
