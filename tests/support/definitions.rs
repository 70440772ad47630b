//! Seeded random definitions, with every block, potential and way to combine them.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

/// A valid definition for `planes` planes.
pub fn random(rng: &mut Xoshiro256PlusPlus, planes: usize) -> String {
    let (angles, family) = (rng.random_ratio(1, 3), rng.random_ratio(1, 2));
    let mut writer = Writer { rng, planes, angles, family, declarations: Vec::new(), names: 0 };
    let body = writer.map(3, true);
    let angles = if angles { format!("#[angles(q{planes})] ") } else { String::new() };
    // The family's first block makes sure that it uses both parameters.
    let (head, last) = if family { ("(h, mu) = ", "qSh(h * mu * Last)") } else { ("", "qSh(Last)") };
    writer.declarations.push("Last: quad".to_owned());
    format!("{angles}{head}{last} o {body} where {}", writer.declarations.join(", "))
}

struct Writer<'a> {
    rng: &'a mut Xoshiro256PlusPlus,
    planes: usize,
    angles: bool,
    family: bool,
    declarations: Vec<String>,
    names: usize,
}

impl Writer<'_> {
    fn pick<'s>(&mut self, choices: &[&'s str]) -> &'s str {
        choices[self.rng.random_range(0..choices.len())]
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn map(&mut self, depth: usize, may_damp: bool) -> String {
        match if depth == 0 { 0 } else { self.rng.random_range(0..8) } {
            0 | 1 => self.block(may_damp),
            2 | 3 => format!("{} o {}", self.map(depth - 1, may_damp), self.map(depth - 1, may_damp)),
            4 => format!("({})^{}", self.map(depth - 1, may_damp), self.pick(&["2", "-1", "-2"])),
            5 => format!("[{}; {}]", self.map(depth - 1, may_damp), self.pick(&["1", "2", "3"])),
            6 => format!("Rev({})", self.map(depth - 1, false)),
            _ => {
                let (name, part) = (self.name("A"), self.map(depth - 1, may_damp));
                self.declarations.push(format!("{name} = {part}"));
                format!("{name}^-1 o {} o {name}", self.block(may_damp))
            }
        }
    }

    fn block(&mut self, may_damp: bool) -> String {
        let factors = ["", "-", "0.5 * ", "h * ", "h / (2 + mu^2) * ", "-cos(mu) * "];
        let factor = self.pick(&factors[..if self.family { 6 } else { 3 }]);
        if may_damp && self.rng.random_ratio(1, 8) {
            return format!("Damp({factor}{})", self.name("g"));
        }
        let block = self.pick(&["qSh", "pSh", "Ridge", "St", "Rot"][..if self.angles { 3 } else { 5 }]);
        let (name, inputs) = (self.name("F"), if block == "Ridge" { 1 } else { self.planes });
        let terms = Vec::from_iter((0..self.rng.random_range(1..3)).map(|_| self.term(inputs)));
        self.declarations.push(format!("{name}: {}", terms.join(" + ")));
        format!("{block}({factor}{name})")
    }

    fn term(&mut self, inputs: usize) -> String {
        let given = self.pick(&["", "given = [mu]", "given = [mu, h]"][..if self.family { 3 } else { 1 }]);
        match self.rng.random_range(0..6) {
            0 | 1 => {
                let widths =
                    (0..self.rng.random_range(1..4)).map(|_| self.rng.random_range(1..20).to_string());
                let widths = Vec::from_iter(widths).join(", ");
                format!("mlp({widths}; {}, {given})", self.pick(&["tanh", "sigmoid", "softplus", "sin"]))
            }
            2 => format!("poly({}; {given})", self.rng.random_range(1..6)),
            3 => format!("quad({given})"),
            4 => {
                let (k, body) = (self.name("k"), self.expression(2, &["cos(x)", "sin(2 * x)"]));
                format!("each(|x| {k} * cos(3 * x) + 0.1 * {body}; {k} = 0.25)")
            }
            _ => {
                let names = Vec::from_iter((0..inputs).map(|i| format!("x{i}"))).join(", ");
                let last = format!("cos(x{})", inputs - 1);
                format!("formula(|[{names}]| 0.1 * {})", self.expression(2, &["sin(x0)", &last, "1.5"]))
            }
        }
    }

    /// Smooth everywhere, and periodic if its `leaves` are.
    fn expression(&mut self, depth: usize, leaves: &[&str]) -> String {
        if depth == 0 {
            return self.pick(leaves).to_owned();
        }
        let (a, b) = (self.expression(depth - 1, leaves), self.expression(depth - 1, leaves));
        match self.rng.random_range(0..8) {
            0 => format!("({a} - ({b} - 1))"),
            1 => format!("({a} * -{b})"),
            2 => format!("({a} / sqrt(2 + {b}^2))"),
            3 => format!("(tanh({a}) + ln(2 + {b}^2))"),
            4 => format!("(2 + sin({a}))^cos({b})"),
            5 => format!("{{ let s = {a}; s^3 - s.sin().exp() }}"),
            6 => format!("(sinh(sin({a})) * (2 + {b}^2)^-0.3)"),
            _ => format!("(-{a}^2 + tan(cos({b})))"),
        }
    }
}
