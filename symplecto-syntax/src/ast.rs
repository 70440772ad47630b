//! A network as it was written.

use crate::error::Place;

#[derive(Clone, Debug)]
pub struct Name {
    /// In ASCII.
    pub text: String,
    pub place: Place,
}

#[derive(Debug)]
pub struct Network {
    pub parameters: Vec<Name>,
    /// Positions counted from 0.
    pub angles: Vec<(usize, Place)>,
    pub body: Map,
    pub parts: Vec<(Name, Map)>,
    pub potentials: Vec<(Name, Vec<Term>)>,
    /// Whether it comes from a weight file. There a Rust constant of 0 may have left a name without effect.
    pub stored: bool,
}

#[derive(Debug)]
pub enum Map {
    Block {
        kind: Block,
        place: Place,
        argument: Expr,
    },
    Part(Name),
    /// In the order written, so the last acts first.
    Composition(Vec<Map>),
    Power {
        base: Box<Map>,
        inverse: bool,
        count: Size,
    },
    /// `array` tells this pair of brackets from every other.
    Copies {
        array: usize,
        body: Box<Map>,
        count: Size,
    },
    Reversible {
        place: Place,
        half: Box<Map>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    QShear,
    PShear,
    Stretch,
    Ridge,
    Rot,
    Damp,
}

impl Block {
    /// Each block, its spelling, and its type in the runtime.
    pub const ALL: [(Self, &str, &str); 6] = [
        (Self::QShear, "qSh", "QShear"),
        (Self::PShear, "pSh", "PShear"),
        (Self::Stretch, "St", "Stretch"),
        (Self::Ridge, "Ridge", "Ridge"),
        (Self::Rot, "Rot", "Rotation"),
        (Self::Damp, "Damp", "Damp"),
    ];

    pub fn runtime_type(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    pub fn spelling(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// A count, width or degree.
#[derive(Clone, Debug)]
pub enum Size {
    Literal(usize),
    /// Arithmetic on Rust constants, whose value only the compiler knows. It must lie in `1..=limit`.
    Constant {
        expr: Expr,
        what: &'static str,
        limit: usize,
    },
}

impl Size {
    /// The size, or the least that it can be.
    pub fn at_least(&self) -> usize {
        if let Self::Literal(n) = self { *n } else { 1 }
    }
}

/// One term of a potential.
#[derive(Clone, Debug)]
pub enum Term {
    Learned { shape: Shape, given: Vec<Name> },
    Formula(Formula),
}

#[derive(Clone, Debug)]
pub enum Shape {
    Mlp { widths: Vec<Size>, activation: &'static str },
    Poly { degree: Size },
    Quad,
}

impl Shape {
    pub fn sizes(&self) -> &[Size] {
        match self {
            Self::Mlp { widths, .. } => widths,
            Self::Poly { degree } => std::slice::from_ref(degree),
            Self::Quad => &[],
        }
    }
}

pub const ACTIVATIONS: [&str; 4] = ["tanh", "sigmoid", "softplus", "sin"];

#[derive(Clone, Debug)]
pub struct Formula {
    pub place: Place,
    /// Whether it is summed over the components.
    pub each: bool,
    pub inputs: Vec<Name>,
    pub body: Expr,
    /// The trained constants and their starting values.
    pub constants: Vec<(Name, Expr)>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub place: Place,
}

/// Sums and products are lists, so that a long one is not a deep one.
#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(f64),
    /// A name, or a path with `::`.
    Path(Path),
    Negative(Box<Expr>),
    /// Each term, and whether it is subtracted.
    Sum(Vec<(bool, Expr)>),
    /// Each factor, and whether it divides.
    Product(Vec<(bool, Expr)>),
    Power(Box<Expr>, Box<Expr>),
    Call(Function, Box<Expr>),
    Let(Vec<(Name, Expr)>, Box<Expr>),
}

#[derive(Clone, Debug)]
pub struct Path {
    pub text: String,
    pub segments: Vec<Name>,
}

impl Path {
    /// A macro cannot look a name up, so Rust's naming convention tells a constant from a misspelling.
    pub fn looks_constant(&self) -> bool {
        self.is_qualified()
            || self.text.starts_with(char::is_uppercase) && !self.text.contains(char::is_lowercase)
    }

    pub fn is_qualified(&self) -> bool {
        self.text.contains(':')
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Sqrt,
    Exp,
    Ln,
    Sin,
    Cos,
    Tan,
    Sinh,
    Cosh,
    Tanh,
    Recip,
}

impl Function {
    pub const ALL: [(Self, &str); 10] = [
        (Self::Sqrt, "sqrt"),
        (Self::Exp, "exp"),
        (Self::Ln, "ln"),
        (Self::Sin, "sin"),
        (Self::Cos, "cos"),
        (Self::Tan, "tan"),
        (Self::Sinh, "sinh"),
        (Self::Cosh, "cosh"),
        (Self::Tanh, "tanh"),
        (Self::Recip, "recip"),
    ];

    pub fn spelling(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Sqrt => x.sqrt(),
            Self::Exp => x.exp(),
            Self::Ln => x.ln(),
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tan => x.tan(),
            Self::Sinh => x.sinh(),
            Self::Cosh => x.cosh(),
            Self::Tanh => x.tanh(),
            Self::Recip => x.recip(),
        }
    }
}
