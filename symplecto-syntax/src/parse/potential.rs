//! The declarations after `where`: parts, potentials and constants.

use super::Parser;
use crate::ast::{ACTIVATIONS, Expr, ExprKind, Features, Formula, Input, Name, Network, Shape, Size, Term};
use crate::error::{Place, Result, listed, suggest};
use crate::lex::Kind;
use crate::limits;

pub(super) const TERMS: [&str; 5] = ["mlp", "poly", "quad", "formula", "each"];

impl Parser {
    /// `(A = map | F, G: term + term | m: constant(1.0)),*`
    pub(super) fn declarations(&mut self, network: &mut Network) -> Result<()> {
        while *self.peek() != Kind::End {
            let mut names = vec![self.name("a name to declare")?];
            while self.eat(',') {
                names.push(self.name("a name to declare")?);
            }
            let first = names[0].text.clone();
            let is_call = |word: &str| {
                self.ahead(1).kind == Kind::Name(word.to_owned()) && self.ahead(2).kind == Kind::Symbol('(')
            };
            if self.sees('=') && (is_call("constant") || matches!(self.ahead(1).kind, Kind::Number(_))) {
                return Err(self
                    .place()
                    .error(format!("a trained constant is declared as `{first}: constant(1.0)`")));
            }
            let is_term = matches!(&self.ahead(1).kind, Kind::Name(word) if TERMS.contains(&word.as_str()));
            if self.sees('=') && is_term {
                return Err(self
                    .place()
                    .error(format!("a potential is declared with a colon: `{first}: …`")));
            } else if names.len() == 1 && self.eat('=') {
                network.parts.push((names.remove(0), self.map()?));
            } else {
                self.expect(':', "`:` and a potential, or `=` and a part")?;
                let from = self.position;
                if self.eat_word("constant") {
                    let start = self.declared_start(&names[0])?;
                    network.constants.extend(self.each_named(names, from, start)?);
                } else {
                    let terms = self.terms()?;
                    network.potentials.extend(self.each_named(names, from, terms)?);
                }
            }
            if *self.peek() != Kind::End {
                self.expect(',', "`,` between declarations")?;
            }
        }
        Ok(())
    }

    /// Gives each of `names` what was read since the token `from`.
    fn each_named<X: Clone>(&mut self, names: Vec<Name>, from: usize, meaning: X) -> Result<Vec<(Name, X)>> {
        self.repeated += (names.len() - 1) * (self.position - from);
        if self.is_text && self.tokens.len() + self.repeated > limits::TOKENS {
            let message =
                format!("with each name declared on its own, this has more than {} tokens", limits::TOKENS);
            return Err(names[0].place.error(message));
        }
        Ok(names.into_iter().map(|name| (name, meaning.clone())).collect())
    }

    /// What follows `constant`.
    fn declared_start(&mut self, name: &Name) -> Result<Expr> {
        if self.is_text && !self.sees('(') && !self.sees('=') {
            return Ok(unstated_start(name));
        }
        self.expect('(', "a starting value, as in `constant(1.0)`")?;
        let start = self.expression()?;
        self.expect(')', "`)`")?;
        Ok(start)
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
            "quad" => return Ok(Term::Learned { shape: Shape::Quad, given: Vec::new(), features: None }),
            "formula" | "each" => return self.formula(place, text == "each").map(Term::Formula),
            _ => {
                let advice = format!("the potentials are {}, and a part is declared with `=`", listed(TERMS));
                return Err(place.error(format!(
                    "unknown potential `{text}`; {}",
                    suggest(
                        &text,
                        TERMS.into_iter().chain(["constant"]).filter(|&word| word != text),
                        &advice
                    )
                )));
            }
        };
        self.options(shape)
    }

    fn width(&mut self) -> Result<Size> {
        if let Kind::Name(word) = self.peek()
            && (word == "given" || word == "of" || ACTIVATIONS.contains(&word.as_str()))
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
        let (mut given, mut features, mut activated) = (None, None, false);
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
                _ if text == "of" && features.is_some() => return Err(place.error("`of` appears twice")),
                _ if text == "of" => features = Some(self.features(place)?),
                (Shape::Mlp { .. }, Some(_)) if activated => {
                    return Err(place.error("an `mlp` has one activation, for all its layers"));
                }
                (Shape::Mlp { activation, .. }, Some(known)) => (*activation, activated) = (known, true),
                (Shape::Mlp { .. }, None) => {
                    let advice = format!("the smooth activations are {}", listed(ACTIVATIONS));
                    let advice = suggest(&text, ACTIVATIONS.into_iter().chain(["given"]), &advice);
                    return Err(place.error(format!("unknown activation `{text}`; {advice}")));
                }
                _ => {
                    return Err(
                        place.error("the options of `poly` and `quad` are `given = […]` and `of = |…| …`")
                    );
                }
            }
            if !(self.eat(',') || self.eat(';') || self.sees(')')) {
                return Err(self.expected("`,` or `)`"));
            }
        }
        Ok(Term::Learned { shape, given: given.unwrap_or_default(), features })
    }

    /// `= |[x, y]| [r, s]`, or `= |q[3]| each(i in 0..3; [r, s])`
    fn features(&mut self, place: Place) -> Result<Features> {
        let usage = "features, as in `of = |[x, y]| sqrt(x * x + y * y)`";
        self.expect('=', usage)?;
        let inputs = self.inputs(usage)?;
        let is_summed = self.ahead(1).kind == Kind::Symbol('(') && self.eat_word("each") && self.eat('(');
        let (indices, body) = if is_summed {
            self.nested(|parser| parser.indexed("each"))?
        } else {
            (Vec::new(), self.expression()?)
        };
        Ok(Features { place, inputs, indices, body })
    }

    /// `|[x, y], p[2]|`. Brackets around names only group them.
    fn inputs(&mut self, usage: &str) -> Result<Vec<Input>> {
        let place = self.place();
        self.expect('|', usage)?;
        let groups = self.list(&['|'], |parser| {
            if !parser.eat('[') {
                return Ok(vec![parser.input(usage)?]);
            }
            let group = parser.list(&[']'], |parser| parser.input(usage))?;
            parser.expect(']', "`,` or `]`").map(|()| group)
        })?;
        self.expect('|', usage)?;
        Some(groups.concat())
            .filter(|all| !all.is_empty())
            .ok_or_else(|| place.error(format!("expected {usage}")))
    }

    /// `x`, or `q[4][3]`
    fn input(&mut self, usage: &str) -> Result<Input> {
        let (name, mut shape) = (self.name(usage)?, Vec::new());
        while self.eat('[') {
            match self.size("an array's length", limits::PLANES)? {
                Size::Literal(len) => shape.push(len),
                Size::Constant { expr, .. } => {
                    return Err(expr.place.error("an array's length is a literal"));
                }
            }
            if shape.len() > limits::ARRAYS || shape.iter().product::<usize>() > limits::PLANES {
                let (indices, inputs) = (limits::ARRAYS, limits::PLANES);
                return Err(name
                    .place
                    .error(format!("an array may have at most {indices} indices and {inputs} inputs")));
            }
            self.expect(']', "`]`")?;
        }
        Ok(Input { name, shape })
    }

    /// `(|[x, y]| body; k = 1.0, …)`
    fn formula(&mut self, place: Place, each: bool) -> Result<Formula> {
        let usage = if each {
            "one input, as in `each(|p| p * p / 2)`"
        } else {
            "inputs, as in `formula(|[x, y]| x * y)`"
        };
        self.expect('(', usage)?;
        let inputs = if each {
            self.expect('|', usage)?;
            let name = self.name(usage)?;
            self.expect('|', usage)?;
            vec![Input { name, shape: Vec::new() }]
        } else {
            self.inputs(usage)?
        };
        let body = self.expression()?;
        let mut constants = Vec::new();
        while self.eat(';') {
            constants.extend(self.list(&[';', ')'], |parser| {
                let name = parser.name("a trained constant, as in `k = 1.0`")?;
                if parser.is_text && !parser.sees('=') {
                    return Ok((name.clone(), unstated_start(&name)));
                }
                parser.expect('=', &format!("a starting value, as in `{} = 1.0`", name.text))?;
                Ok((name, parser.expression()?))
            })?);
        }
        self.expect(')', "`)`, or `;` and trained constants")?;
        Ok(Formula { place, each, inputs, body, constants })
    }
}

/// A weight file's formula leaves starting values out.
fn unstated_start(name: &Name) -> Expr {
    Expr { kind: ExprKind::Number(1.0), place: name.place.clone() }
}
