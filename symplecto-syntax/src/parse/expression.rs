//! Arithmetic: formulas, factors and sizes. `^` is a power, and binds tighter than a sign.

use super::Parser;
use super::potential::TERMS;
use crate::ast::{Expr, ExprKind, Function, Index, Name, Path, Size};
use crate::error::{Result, listed, suggest};
use crate::lex::Kind;

/// The functions of two arguments.
const BINARY: [&str; 3] = ["powi", "powf", "atan2"];

impl Parser {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        let sum = self.chain(['+', '-'], None, Self::product, ExprKind::Sum)?;
        match self.peek() {
            Kind::Symbol('·' | '×' | '⋅') => Err(self.expected("`*` for a product")),
            Kind::Name(_) | Kind::Number(_) => Err(self.expected("an operator")),
            _ => Ok(sum),
        }
    }

    /// `%` binds as `*` does, so it takes the whole product before it.
    fn product(&mut self) -> Result<Expr> {
        let (depth, mut first) = (self.depth, None);
        loop {
            let product = self.chain(['*', '/'], first, Self::unary, ExprKind::Product)?;
            if !self.eat('%') {
                self.depth = depth;
                return Ok(product);
            }
            self.descend()?;
            let place = product.place.clone();
            first =
                Some(Expr { kind: ExprKind::Remainder(Box::new(product), Box::new(self.unary()?)), place });
        }
    }

    /// Operands with `direct` or `inverse` between them. The `first` may have been read.
    fn chain(
        &mut self,
        [direct, inverse]: [char; 2],
        first: Option<Expr>,
        operand: impl Fn(&mut Self) -> Result<Expr>,
        kind: fn(Vec<(bool, Expr)>) -> ExprKind,
    ) -> Result<Expr> {
        let place = first.as_ref().map_or_else(|| self.place(), |first| first.place.clone());
        let mut operands = vec![(false, first.map_or_else(|| operand(self), Ok)?)];
        while self.sees(direct) || self.sees(inverse) {
            let inverted = self.sees(inverse);
            self.position += 1;
            if self.sees('*') {
                return Err(self.place().error("a power is written `x^2` or `x.powi(2)`"));
            }
            operands.push((inverted, operand(self)?));
        }
        Ok(if operands.len() == 1 { operands.remove(0).1 } else { Expr { kind: kind(operands), place } })
    }

    fn unary(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            let place = parser.place();
            if parser.eat('-') {
                return Ok(Expr { kind: ExprKind::Negative(Box::new(parser.unary()?)), place });
            }
            let base = parser.postfix()?;
            if !parser.eat('^') {
                return Ok(base);
            }
            Ok(Expr { kind: ExprKind::Power(Box::new(base), Box::new(parser.unary()?)), place })
        })
    }

    /// An atom, with its method calls, casts and indices.
    fn postfix(&mut self) -> Result<Expr> {
        let mut expr = self.atom()?;
        loop {
            if self.ahead(1).kind != Kind::Symbol('.') && self.eat('.') {
                self.descend()?;
                let method = self.name("a function's name")?;
                self.expect('(', "`(`")?;
                expr = self.call(method, Some(expr))?;
            } else if self.eat_word("as") {
                // Rust constants are converted anyway, so this cast changes nothing.
                if !self.eat_word("f64") {
                    return Err(self.place().error(
                        "leave out the cast: arithmetic converts Rust constants, and a size takes a `usize`",
                    ));
                }
            } else if self.eat('[') {
                self.descend()?;
                let (place, index) = (expr.place.clone(), self.expression()?);
                self.expect(']', "`]`")?;
                expr = Expr { kind: ExprKind::Element(Box::new(expr), Box::new(index)), place };
            } else {
                return Ok(expr);
            }
        }
    }

    fn atom(&mut self) -> Result<Expr> {
        let place = self.place();
        if let Kind::Number(x) = *self.peek() {
            self.position += 1;
            return Ok(Expr { kind: ExprKind::Number(x), place });
        }
        if self.eat('(') {
            let inner = self.expression()?;
            self.expect(')', "`)`")?;
            return Ok(inner);
        }
        if self.eat('[') {
            let elements = self.list(&[']'], Self::expression)?;
            self.expect(']', "`,` or `]`")?;
            return Ok(Expr { kind: ExprKind::List(elements), place });
        }
        if self.eat('{') {
            return self.bindings();
        }
        if matches!(self.peek(), Kind::Name(word) if word == "let") {
            return Err(place.error("`let` needs braces around it, as in `|[x]| { let s = x * x; s * s }`"));
        }
        let path = self.path()?;
        if path.text == "sum" && self.eat('(') {
            let (indices, term) = self.indexed("sum")?;
            return Ok(Expr { kind: ExprKind::Series(indices, Box::new(term)), place });
        }
        if self.eat('(') {
            let text = path.text.strip_prefix("f64::").unwrap_or(&path.text).to_owned();
            return self.call(Name { text, place }, None);
        }
        Ok(Expr { kind: ExprKind::Path(path), place })
    }

    /// `i in 0..4, j in 0..i; term)`, which follows `name(`.
    pub(super) fn indexed(&mut self, name: &str) -> Result<(Vec<Index>, Expr)> {
        let usage = format!("indices and a term, as in `{name}(i in 0..3, j in 0..i; x[i] * x[j])`");
        let indices = self.list(&[';'], |parser| {
            parser.descend()?;
            let name = parser.name(&usage)?;
            if !parser.eat_word("in") {
                return Err(parser.expected(&usage));
            }
            let start = parser.expression()?;
            (0..2).try_for_each(|_| parser.expect('.', "a range such as `0..3`"))?;
            Ok(Index { name, start, inclusive: parser.eat('='), end: parser.expression()? })
        })?;
        if indices.is_empty() || !self.eat(';') {
            return Err(self.expected(&usage));
        }
        let term = self.expression()?;
        self.expect(')', "`)`")?;
        Ok((indices, term))
    }

    /// What follows `{`.
    fn bindings(&mut self) -> Result<Expr> {
        let place = self.place();
        let mut bindings = Vec::new();
        while self.eat_word("let") {
            let name = self.name("a name")?;
            self.expect('=', "`=`")?;
            bindings.push((name, self.expression()?));
            self.expect(';', "`;`")?;
        }
        let body = self.expression()?;
        self.expect('}', "`}`")?;
        Ok(if bindings.is_empty() {
            body
        } else {
            Expr { kind: ExprKind::Let(bindings, Box::new(body)), place }
        })
    }

    fn path(&mut self) -> Result<Path> {
        let mut path = Path { text: String::new(), segments: Vec::new() };
        loop {
            if self.sees(':') && self.ahead(1).kind == Kind::Symbol(':') {
                self.position += 2;
                path.text += "::";
            } else if !path.text.is_empty() {
                return Ok(path);
            }
            let name = self.name("a number, a name or `(`")?;
            path.text += &name.text;
            path.segments.push(name);
        }
    }

    /// What follows `name(`. A method's `receiver` is its first argument.
    fn call(&mut self, Name { text, place }: Name, receiver: Option<Expr>) -> Result<Expr> {
        let function =
            Function::ALL.iter().find(|(_, spelling)| *spelling == text).map(|&(function, _)| function);
        if TERMS.contains(&text.as_str()) {
            return Err(
                place.error(format!("give this potential a name, and declare it: `where F: {text}(…)`"))
            );
        }
        if function.is_none() && !BINARY.contains(&text.as_str()) {
            let known = || Function::ALL.iter().map(|&(_, spelling)| spelling).chain(BINARY).chain(["sum"]);
            let all = format!("the functions are {}", listed(known()));
            let advice = match text.as_str() {
                "log" => "the natural logarithm is `ln`".to_owned(),
                // These are not misspellings of their neighbours.
                "asinh" | "acosh" | "atanh" | "sign" | "min" | "exp2" => all,
                _ => suggest(&text, known(), &all),
            };
            return Err(place.error(format!("unknown function `{text}`; {advice}")));
        }
        let written = self.list(&[')'], Self::expression)?;
        self.expect(')', "`,` or `)`")?;
        let mut arguments = receiver.into_iter().chain(written).map(Box::new);
        let kind = match (function, arguments.next(), arguments.next(), arguments.next()) {
            (Some(function), Some(x), None, None) => ExprKind::Call(function, x),
            (None, Some(y), Some(x), None) if text == "atan2" => ExprKind::Angle(y, x),
            (None, Some(base), Some(exponent), None) => ExprKind::Power(base, exponent),
            (Some(_), ..) => return Err(place.error(format!("write `{text}(x)` or `x.{text}()`"))),
            (None, ..) if text == "atan2" => return Err(place.error("write `atan2(y, x)` or `y.atan2(x)`")),
            (None, ..) => return Err(place.error(format!("write `{text}(x, n)`, `x.{text}(n)` or `x^n`"))),
        };
        Ok(Expr { kind, place })
    }

    pub(super) fn size(&mut self, what: &'static str, limit: usize) -> Result<Size> {
        if self.sees(')') || self.sees(']') {
            return Err(self.expected(what));
        }
        size(self.expression()?, what, limit)
    }

    /// A map's exponent: whether it is negative, and its size.
    pub(super) fn signed_size(&mut self, what: &'static str, limit: usize) -> Result<(bool, Size)> {
        let negative = self.eat('-');
        if !matches!(self.peek(), Kind::Number(_) | Kind::Name(_) | Kind::Symbol('(' | '{' | ':')) {
            return Err(self.expected(what));
        }
        match self.atom()? {
            Expr { kind: ExprKind::Negative(expr), .. } => Ok((!negative, size(*expr, what, limit)?)),
            expr => Ok((negative, size(expr, what, limit)?)),
        }
    }
}

fn size(expr: Expr, what: &'static str, limit: usize) -> Result<Size> {
    match whole(&expr, what)? {
        None => Ok(Size::Constant { expr, what, limit }),
        Some(n) if n < 1.0 => Err(expr.place.error(format!("{what} must be at least 1"))),
        Some(n) if n <= limit as f64 => Ok(Size::Literal(n as usize)),
        Some(_) => Err(expr.place.error(format!("{what} may be at most {limit}"))),
    }
}

/// The value of integer arithmetic, or `None` if it has Rust constants.
fn whole(expr: &Expr, what: &str) -> Result<Option<f64>> {
    let fold = |operands: &[(bool, Expr)], start: f64, apply: fn(f64, bool, f64) -> f64| {
        operands.iter().try_fold(Some(start), |so_far, (inverted, operand)| {
            Ok(so_far.zip(whole(operand, what)?).map(|(a, b)| apply(a, *inverted, b)))
        })
    };
    match &expr.kind {
        ExprKind::Number(x) if x.fract() == 0.0 && *x >= 0.0 => Ok(Some(*x)),
        ExprKind::Path(path) if path.looks_constant() => Ok(None),
        ExprKind::Sum(terms) => fold(terms, 0.0, |a, minus, b| if minus { a - b } else { a + b }),
        ExprKind::Product(factors) => {
            fold(factors, 1.0, |a, over, b| if over { (a / b).trunc() } else { a * b })
        }
        _ => Err(expr
            .place
            .error(format!("{what} is a positive whole number, or a Rust constant in capitals"))),
    }
}
