//! The one text of a network, whichever way it was spelled.

use crate::ast::{Block, Expr, ExprKind, Features, Formula, Index, Input, Map, Network, Shape, Size, Term};
use crate::check::argument_name;

/// A piece of the text.
#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    /// Arithmetic on Rust constants. Documentation shows how it is written, and weight files its value.
    Constant {
        written: String,
        expr: Expr,
    },
    /// Where the documentation starts a new line, and weight files have a space.
    Break,
    /// Where a macro's item has its struct's name. `family` tells whether `(h) = ` follows.
    Head {
        family: bool,
    },
    /// The starting value of a trained constant, which weight files leave out.
    Start {
        name: String,
        written: String,
        /// What stands before and after it.
        around: [&'static str; 2],
    },
}

/// `potentials` has the undeclared ones too. The lists are in an order that the formula decides.
pub fn canonical(
    network: &Network,
    parts: &[(&str, &Map)],
    potentials: &[(&str, &[Term])],
    constants: &[(&str, &Expr)],
) -> Vec<Piece> {
    let parameters: Vec<&str> = network.parameters.iter().map(|name| name.text.as_str()).collect();
    let mut out = Printer { network, pieces: Vec::new(), bound: Vec::new(), spell_constants: false };
    if !network.angles.is_empty() {
        let angles: Vec<_> = network.angles.iter().map(|(index, _)| format!("q{}", index + 1)).collect();
        out.text(format!("#[angles({})]", angles.join(", ")));
        out.pieces.push(Piece::Break);
    }
    out.pieces.push(Piece::Head { family: !parameters.is_empty() });
    if !parameters.is_empty() {
        out.text(format!("({}) = ", parameters.join(", ")));
    }
    out.bound.extend(parameters.iter().map(|&name| name.to_owned()));
    out.bound.extend(constants.iter().map(|&(name, _)| name.to_owned()));
    out.map(&network.body);
    let mut separator = " where";
    let mut declare = |out: &mut Printer, head: String| {
        out.text(std::mem::replace(&mut separator, ","));
        out.pieces.push(Piece::Break);
        out.text(head);
    };
    for (name, map) in parts {
        declare(&mut out, format!("{name} = "));
        out.map(map);
    }
    for (name, terms) in potentials {
        declare(&mut out, format!("{name}: "));
        out.separated(terms.iter(), " + ", Printer::term);
    }
    for &(name, start) in constants {
        declare(&mut out, format!("{name}: constant"));
        out.start(name, start, ["(", ")"]);
    }
    out.pieces
}

/// The text on one line, with `constant` choosing what stands for each Rust constant.
pub fn render(pieces: &[Piece], line_break: &str, constant: impl Fn(&str) -> &str) -> String {
    let texts = pieces.iter().map(|piece| match piece {
        Piece::Text(text) => text,
        Piece::Constant { written, .. } => constant(written),
        Piece::Break => line_break,
        Piece::Head { .. } | Piece::Start { .. } => "",
    });
    texts.collect()
}

/// A definition that parses to the same network, with its Rust constants and starting values as written.
pub fn definition(pieces: &[Piece]) -> String {
    let texts = pieces.iter().map(|piece| match piece {
        Piece::Start { written, around: [open, close], .. } => format!("{open}{written}{close}"),
        other => render(std::slice::from_ref(other), " ", |written| written),
    });
    texts.collect()
}

/// The network as an item of `symplectonet!`, with the starting values that `start` gives.
pub fn item(pieces: &[Piece], name: &str, start: impl Fn(&str) -> f64) -> String {
    let texts = pieces.iter().map(|piece| match piece {
        Piece::Head { family } => format!("pub struct {name}{}", if *family { "" } else { " = " }),
        Piece::Start { name, around: [open, close], .. } => format!("{open}{:?}{close}", start(name)),
        other => render(std::slice::from_ref(other), "\n    ", |written| written).replace('∘', "o"),
    });
    texts.collect::<String>().replacen("]\n    pub struct", "]\npub struct", 1) + ";"
}

struct Printer<'a> {
    network: &'a Network,
    pieces: Vec<Piece>,
    /// The names in scope, which are not Rust constants however they look.
    bound: Vec<String>,
    spell_constants: bool,
}

/// How tightly an expression binds.
fn precedence(expr: &Expr) -> u8 {
    match expr.kind {
        ExprKind::Sum(_) => 0,
        ExprKind::Product(_) | ExprKind::Remainder(..) => 1,
        ExprKind::Negative(_) => 2,
        ExprKind::Power(..) => 3,
        _ => 4,
    }
}

impl Printer<'_> {
    fn text(&mut self, text: impl Into<String>) {
        self.pieces.push(Piece::Text(text.into()));
    }

    fn separated<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        separator: &str,
        print: impl Fn(&mut Self, T),
    ) {
        for (i, item) in items.enumerate() {
            self.text(if i == 0 { "" } else { separator });
            print(self, item);
        }
    }

    fn between(&mut self, open: impl Into<String>, print: impl FnOnce(&mut Self), close: &str) {
        let scope = self.bound.len();
        self.text(open);
        print(self);
        self.text(close);
        self.bound.truncate(scope);
    }

    fn map(&mut self, map: &Map) {
        match map {
            Map::Block { kind, argument, .. } => self.block(*kind, argument),
            Map::Part(name) => self.text(&name.text),
            Map::Composition(maps) => self.separated(maps.iter(), " ∘ ", Self::map),
            Map::Power { base, inverse, count } => {
                let (open, close) = if matches!(**base, Map::Composition(_)) { ("(", ")") } else { ("", "") };
                self.between(open, |out| out.map(base), close);
                self.text(if *inverse { "^-" } else { "^" });
                self.size(count, 4);
            }
            Map::Copies { body, count, .. } => {
                self.between("[", |out| out.map(body), "; ");
                self.between("", |out| out.size(count, 0), "]");
            }
            Map::Reversible { half, .. } => self.between("Rev(", |out| out.map(half), ")"),
        }
    }

    fn block(&mut self, kind: Block, argument: &Expr) {
        let name = argument_name(kind, argument, self.network).expect("the network was checked");
        let print = |out: &mut Self| {
            out.bound.push(name.text);
            out.expr(argument, 0);
        };
        self.between(format!("{}(", kind.spelling()), print, ")");
    }

    fn size(&mut self, size: &Size, least: u8) {
        match size {
            Size::Literal(n) => self.text(n.to_string()),
            Size::Constant { expr, .. } => self.constant(expr, least),
        }
    }

    fn written(&self, expr: &Expr, least: u8) -> String {
        let mut inner = Printer { pieces: Vec::new(), bound: Vec::new(), spell_constants: true, ..*self };
        inner.expr(expr, least);
        render(&inner.pieces, "", |written| written)
    }

    fn constant(&mut self, expr: &Expr, least: u8) {
        self.pieces.push(Piece::Constant { written: self.written(expr, least), expr: expr.clone() });
    }

    fn start(&mut self, name: &str, start: &Expr, around: [&'static str; 2]) {
        self.pieces.push(Piece::Start { name: name.to_owned(), written: self.written(start, 0), around });
    }

    fn term(&mut self, term: &Term) {
        let (shape, given, features) = match term {
            Term::Formula(formula) => return self.formula(formula),
            Term::Learned { shape, given, features } => (shape, given, features),
        };
        // The inputs are in the family's order, whatever the order of `given`.
        let parameters = self.network.parameters.iter().map(|parameter| parameter.text.as_str());
        let given: Vec<_> = parameters.filter(|&p| given.iter().any(|name| name.text == p)).collect();
        let mut lead = match shape {
            Shape::Mlp { widths, activation } => {
                let close = format!("; {activation}");
                self.between(
                    "mlp(",
                    |out| out.separated(widths.iter(), ", ", |out, w| out.size(w, 0)),
                    &close,
                );
                ", "
            }
            Shape::Poly { degree } => {
                self.between("poly(", |out| out.size(degree, 0), "");
                "; "
            }
            Shape::Quad if given.is_empty() && features.is_none() => return self.text("quad"),
            Shape::Quad => "quad(",
        };
        if !given.is_empty() {
            self.text(format!("{}given = [{}]", std::mem::replace(&mut lead, ", "), given.join(", ")));
        }
        if let Some(features) = features {
            self.between(format!("{lead}of = "), |out| out.features(features), "");
        }
        self.text(")");
    }

    /// Prints them, and brings them into scope.
    fn inputs(&mut self, inputs: &[Input], [open, close]: [&str; 2]) {
        let lengths = |input: &Input| String::from_iter(input.shape.iter().map(|len| format!("[{len}]")));
        let list = Vec::from_iter(inputs.iter().map(|input| input.name.text.clone() + &lengths(input)));
        self.text(format!("|{open}{}{close}| ", list.join(", ")));
        self.bound.extend(inputs.iter().map(|input| input.name.text.clone()));
    }

    fn features(&mut self, Features { inputs, indices, body, .. }: &Features) {
        self.inputs(inputs, ["[", "]"]);
        if indices.is_empty() { self.expr(body, 0) } else { self.indexed("each(", indices, body) }
    }

    fn indexed(&mut self, open: &str, indices: &[Index], term: &Expr) {
        let index = |out: &mut Self, Index { name, start, end, inclusive }: &Index| {
            out.between(
                format!("{} in ", name.text),
                |out| out.expr(start, 0),
                if *inclusive { "..=" } else { ".." },
            );
            out.expr(end, 0);
            out.bound.push(name.text.clone());
        };
        let print = |out: &mut Self| {
            out.separated(indices.iter(), ", ", index);
            out.between("; ", |out| out.expr(term, 0), "");
        };
        self.between(open, print, ")");
    }

    fn formula(&mut self, formula: &Formula) {
        let print = |out: &mut Self| {
            out.inputs(&formula.inputs, if formula.each { ["", ""] } else { ["[", "]"] });
            out.bound.extend(formula.constants.iter().map(|(name, _)| name.text.clone()));
            out.expr(&formula.body, 0);
        };
        self.between(if formula.each { "each(" } else { "formula(" }, print, "");
        for (i, (name, start)) in formula.constants.iter().enumerate() {
            self.text(format!("{} {}", if i == 0 { ';' } else { ',' }, name.text));
            self.start(&name.text, start, [" = ", ""]);
        }
        self.text(")");
    }

    /// In brackets if it binds less tightly than `least`.
    fn expr(&mut self, expr: &Expr, least: u8) {
        let own = precedence(expr);
        if own < least {
            return self.between("(", |out| out.expr(expr, 0), ")");
        }
        match &expr.kind {
            ExprKind::Number(x) => self.text(x.to_string()),
            ExprKind::Path(path) if self.spell_constants || self.bound.contains(&path.text) => {
                self.text(&path.text)
            }
            ExprKind::Path(_) => self.constant(expr, 0),
            ExprKind::Negative(x) => self.between("-", |out| out.expr(x, own), ""),
            ExprKind::Sum(operands) | ExprKind::Product(operands) => {
                let signs = if own == 0 { [" + ", " - "] } else { [" * ", " / "] };
                for (i, (inverted, operand)) in operands.iter().enumerate() {
                    self.text(if i == 0 { "" } else { signs[usize::from(*inverted)] });
                    self.expr(operand, own + u8::from(i > 0));
                }
            }
            ExprKind::Power(base, exponent) => {
                self.expr(base, own + 1);
                self.between("^", |out| out.expr(exponent, 2), "");
            }
            ExprKind::Call(function, x) => {
                self.between(format!("{}(", function.spelling()), |out| out.expr(x, 0), ")")
            }
            ExprKind::Angle(y, x) => self.between(
                "atan2(",
                |out| out.separated([y, x].into_iter(), ", ", |out, x| out.expr(x, 0)),
                ")",
            ),
            ExprKind::Remainder(a, b) => {
                self.expr(a, own);
                self.between(" % ", |out| out.expr(b, own + 1), "");
            }
            ExprKind::List(elements) => {
                self.between("[", |out| out.separated(elements.iter(), ", ", |out, x| out.expr(x, 0)), "]")
            }
            ExprKind::Element(list, index) => {
                self.expr(list, own);
                self.between("[", |out| out.expr(index, 0), "]");
            }
            ExprKind::Series(indices, term) => self.indexed("sum(", indices, term),
            ExprKind::Let(bindings, body) => {
                let print = |out: &mut Self| {
                    for (name, bound) in bindings {
                        out.between(format!("let {} = ", name.text), |out| out.expr(bound, 0), "; ");
                        out.bound.push(name.text.clone());
                    }
                    out.expr(body, 0);
                };
                self.between("{ ", print, " }");
            }
        }
    }
}
