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
    /// The trained constants that any formula or factor may read, and their starting values.
    pub constants: Vec<(Name, Expr)>,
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
    Flow,
    QScale,
    PScale,
    Mix,
}

impl Block {
    /// Each block, its spelling, and its type in the runtime.
    pub const ALL: [(Self, &str, &str); 10] = [
        (Self::QShear, "qSh", "QShear"),
        (Self::PShear, "pSh", "PShear"),
        (Self::Stretch, "St", "Stretch"),
        (Self::Ridge, "Ridge", "Ridge"),
        (Self::Rot, "Rot", "Rotation"),
        (Self::Damp, "Damp", "Damp"),
        (Self::Flow, "Flow", "Flow"),
        (Self::QScale, "qScale", "QScale"),
        (Self::PScale, "pScale", "PScale"),
        (Self::Mix, "pMix", "Mix"),
    ];

    pub fn runtime_type(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    pub fn spelling(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// The names that stand before a bracket in a map.
    pub fn spellings() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().map(|&(_, spelling, _)| spelling).chain(["Rev"])
    }

    /// Whether its potential's inputs begin with the positions, and so with the angles.
    pub fn sees_angles(self) -> bool {
        matches!(self, Self::PShear | Self::Flow | Self::PScale | Self::Mix)
    }

    /// Whether it is invertible and no more, so that it can only change coordinates.
    pub fn changes_form(self) -> bool {
        matches!(self, Self::QScale | Self::PScale | Self::Mix)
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
    Learned { shape: Shape, given: Vec<Name>, features: Option<Features> },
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
    pub inputs: Vec<Input>,
    pub body: Expr,
    /// The trained constants and their starting values.
    pub constants: Vec<(Name, Expr)>,
}

/// What `of = |x| …` gives a learned potential in place of x.
#[derive(Clone, Debug)]
pub struct Features {
    pub place: Place,
    pub inputs: Vec<Input>,
    /// The potential is summed over these.
    pub indices: Vec<Index>,
    /// One feature, or a list.
    pub body: Expr,
}

/// An input of a formula, or with a `shape` an array of them, whose last index runs fastest.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: Name,
    pub shape: Vec<usize>,
}

impl Input {
    /// How many numbers `inputs` are.
    pub fn count(inputs: &[Self]) -> usize {
        inputs.iter().map(|input| input.shape.iter().product::<usize>()).sum()
    }
}

/// `i in start..end`.
#[derive(Clone, Debug)]
pub struct Index {
    pub name: Name,
    pub start: Expr,
    pub end: Expr,
    pub inclusive: bool,
}

impl Term {
    /// The inputs that it names, and where, unless it takes any number.
    pub fn inputs(&self) -> Option<(&[Input], &Place)> {
        match self {
            Self::Formula(Formula { each: false, inputs, place, .. })
            | Self::Learned { features: Some(Features { inputs, place, .. }), .. } => Some((inputs, place)),
            Self::Formula(_) | Self::Learned { .. } => None,
        }
    }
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
    /// `atan2(y, x)`.
    Angle(Box<Expr>, Box<Expr>),
    /// `a % b`, which is never negative.
    Remainder(Box<Expr>, Box<Expr>),
    Let(Vec<(Name, Expr)>, Box<Expr>),
    List(Vec<Expr>),
    /// `list[index]`.
    Element(Box<Expr>, Box<Expr>),
    /// `sum(i in 0..3; term)`.
    Series(Vec<Index>, Box<Expr>),
}

impl Expr {
    /// Its operands, unless it binds names for them.
    pub fn operands(&self) -> Vec<&Self> {
        match &self.kind {
            ExprKind::Number(_) | ExprKind::Path(_) | ExprKind::Let(..) | ExprKind::Series(..) => Vec::new(),
            ExprKind::Negative(x) | ExprKind::Call(_, x) => vec![x],
            ExprKind::Sum(operands) | ExprKind::Product(operands) => {
                operands.iter().map(|(_, x)| x).collect()
            }
            ExprKind::Power(a, b)
            | ExprKind::Angle(a, b)
            | ExprKind::Remainder(a, b)
            | ExprKind::Element(a, b) => {
                vec![a, b]
            }
            ExprKind::List(elements) => elements.iter().collect(),
        }
    }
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
    Abs,
    Atan,
    Asin,
    Acos,
    /// The derivative of `abs`, which formulas cannot name.
    Sign,
}

impl Function {
    pub const ALL: [(Self, &str); 14] = [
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
        (Self::Abs, "abs"),
        (Self::Atan, "atan"),
        (Self::Asin, "asin"),
        (Self::Acos, "acos"),
    ];

    pub fn spelling(self) -> &'static str {
        if self == Self::Sign { "sign" } else { Self::ALL[self as usize].1 }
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
            Self::Abs => x.abs(),
            Self::Atan => x.atan(),
            Self::Asin => x.asin(),
            Self::Acos => x.acos(),
            Self::Sign if x == 0.0 => x,
            Self::Sign => x.signum(),
        }
    }
}
