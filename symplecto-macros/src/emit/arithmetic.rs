//! Arithmetic as Rust: sizes, factors and programs.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::names::Namer;
use super::{Emitter, number};
use symplecto_syntax::ast::{Expr, ExprKind, Function, Size};
use symplecto_syntax::symbolic::{Constants, Factor, Leaf, Op, Program};

/// An expression of more operations than this is bound to a name, to stay readable and shallow.
const INLINED_OPERATIONS: usize = 6;

/// A program with more elementary functions than this calls them. Inlining hundreds stalls the compiler.
const INLINED_FUNCTIONS: usize = 16;

/// Whether it takes more than a few instructions.
fn is_elementary(op: Op) -> bool {
    match op {
        Op::Call(function, _) => !matches!(function, Function::Sqrt | Function::Abs | Function::Sign),
        _ => matches!(op, Op::Atan2(..)),
    }
}

pub fn size(size: &Size) -> TokenStream {
    match size {
        Size::Literal(n) => whole_number(*n),
        Size::Constant { expr, .. } => whole(expr),
    }
}

/// A size as a generic argument.
pub fn generic_size(size: &Size) -> TokenStream {
    let value = self::size(size);
    if matches!(size, Size::Literal(_)) { value } else { quote!({ #value }) }
}

fn whole_number(n: usize) -> TokenStream {
    let n = number(n);
    quote!(#n)
}

/// A Rust constant, or a size's arithmetic on them, as one operand.
pub fn whole(expr: &Expr) -> TokenStream {
    let chain = |operands: &[(bool, Expr)], signs: [TokenStream; 2]| {
        let first = whole(&operands[0].1);
        let (signs, rest): (Vec<_>, Vec<_>) =
            operands[1..].iter().map(|(i, x)| (&signs[usize::from(*i)], whole(x))).unzip();
        quote!((#first #(#signs #rest)*))
    };
    match &expr.kind {
        ExprKind::Number(n) => whole_number(*n as usize),
        ExprKind::Path(path) => crate::tokens::path(path),
        ExprKind::Sum(terms) => chain(terms, [quote!(+), quote!(-)]),
        ExprKind::Product(factors) => chain(factors, [quote!(*), quote!(/)]),
        _ => unreachable!("the parser accepts nothing else in a size"),
    }
}

/// A trained constant's starting value, as a constant `f64`.
pub fn start(start: &Factor, constants: &Constants) -> TokenStream {
    let scale = Code::number(start.scale);
    let Some(program) = &start.rest else { return scale.tokens };
    let writer = Writer::new(program, constants, TokenStream::new(), Namer::default(), &|_| unreachable!());
    let (rest, statements) = (writer.outputs().remove(0), writer.statements);
    let value = Code::binary(scale, quote!(*), rest, Binding::Product).tokens;
    quote!({ #statements #value })
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone)]
struct Code {
    tokens: TokenStream,
    binding: Binding,
    operations: usize,
    /// An `f64` of literals and Rust constants, which is rounded to the lanes' precision only once.
    plain: bool,
}

impl Code {
    fn atom(tokens: TokenStream, plain: bool) -> Self {
        Self { tokens, binding: Binding::Atom, operations: 0, plain }
    }

    fn number(x: f64) -> Self {
        let text = format!("{:?}", x.abs());
        let literal: Literal = text.parse().expect("a finite number is a literal");
        let magnitude = Self::atom(quote!(#literal), true);
        if x < 0.0 { magnitude.negated() } else { magnitude }
    }

    fn operand(&self, least: Binding) -> TokenStream {
        let tokens = &self.tokens;
        if self.binding < least { quote!((#tokens)) } else { tokens.clone() }
    }

    fn negated(self) -> Self {
        let operand = self.operand(Binding::Atom);
        Self { tokens: quote!(-#operand), binding: Binding::Prefix, ..self }
    }

    fn binary(a: Self, operator: TokenStream, b: Self, binding: Binding) -> Self {
        let tighter = if binding == Binding::Sum { Binding::Product } else { Binding::Prefix };
        let (left, right) = (a.operand(binding), b.operand(tighter));
        Self {
            tokens: quote!(#left #operator #right),
            binding,
            operations: a.operations + b.operations + 1,
            plain: a.plain,
        }
    }

    fn method(self, name: &str, arguments: &[Self]) -> Self {
        let (receiver, name) = (self.operand(Binding::Atom), format_ident!("{name}"));
        let operations = self.operations + 1 + arguments.iter().map(|code| code.operations).sum::<usize>();
        let arguments = arguments.iter().map(|code| &code.tokens);
        Self { operations, ..Self::atom(quote!(#receiver.#name(#(#arguments),*)), false) }
    }

    /// In every lane. `anchor` is anything with the method `constant`.
    fn lanes(self, anchor: &TokenStream) -> Self {
        let tokens = &self.tokens;
        if self.plain { Self::atom(quote!(#anchor.constant(#tokens)), false) } else { self }
    }
}

/// Writes a program as `let` statements, and an expression for each output.
struct Writer<'a> {
    program: &'a Program,
    anchor: TokenStream,
    namer: Namer,
    uses: Vec<usize>,
    codes: Vec<Code>,
    /// The operands of each product that is not written yet, and so can join a sum as a multiply-add.
    products: Vec<Option<(Code, Code)>>,
    statements: TokenStream,
    bound: usize,
    outlined: bool,
}

impl<'a> Writer<'a> {
    fn new(
        program: &'a Program,
        constants: &Constants,
        anchor: TokenStream,
        namer: Namer,
        leaf: &dyn Fn(Leaf) -> TokenStream,
    ) -> Self {
        let mut uses = vec![0; program.ops.len()];
        program
            .ops
            .iter()
            .flat_map(|op| op.operands())
            .chain(program.outputs.iter().copied())
            .for_each(|i| uses[i] += 1);
        let (codes, products, statements) = (Vec::new(), Vec::new(), TokenStream::new());
        let outlined = program.ops.iter().filter(|&&op| is_elementary(op)).count() > INLINED_FUNCTIONS;
        let mut writer =
            Self { program, anchor, namer, uses, codes, products, statements, bound: 0, outlined };
        for (index, &op) in program.ops.iter().enumerate() {
            let code = match op {
                Op::Leaf(Leaf::Constant(i)) => {
                    let path = crate::tokens::path(&constants[i]);
                    Code::atom(quote!((#path as f64)), true)
                }
                Op::Leaf(other) => Code::atom(leaf(other), false),
                _ => writer.operation(op),
            };
            writer.keep(index, op, code);
        }
        writer
    }

    fn keep(&mut self, index: usize, op: Op, mut code: Code) {
        let binds = code.operations > INLINED_OPERATIONS || code.operations > 0 && self.uses[index] > 1;
        self.products.push(match op {
            Op::Mul(a, b) if !binds && !code.plain => Some((self.lanes(a), self.lanes(b))),
            _ => None,
        });
        if binds {
            self.bound += 1;
            let (name, tokens) = (self.namer.fresh(&format!("v{}", self.bound)), &code.tokens);
            self.statements.extend(quote!(let #name = #tokens;));
            code = Code::atom(quote!(#name), code.plain);
        }
        self.codes.push(code);
    }

    fn lanes(&self, index: usize) -> Code {
        self.codes[index].clone().lanes(&self.anchor)
    }

    fn operation(&self, op: Op) -> Code {
        let binary = |a: usize, operator, b: usize, binding| match (&self.codes[a], &self.codes[b]) {
            (a, b) if a.plain && b.plain => Code::binary(a.clone(), operator, b.clone(), binding),
            _ => Code::binary(self.lanes(a), operator, self.lanes(b), binding),
        };
        let prefix = if self.outlined && is_elementary(op) { "outlined_" } else { "" };
        match op {
            Op::Leaf(_) => unreachable!("a leaf is named by the caller"),
            Op::Number(x) => Code::number(x.0),
            Op::Neg(a) => self.codes[a].clone().negated(),
            Op::Add(a, b) => match [(b, a), (a, b)]
                .into_iter()
                .find_map(|(p, rest)| Some((self.products[p].clone()?, rest)))
            {
                Some(((x, y), rest)) => x.method("mul_add", &[y, self.lanes(rest)]),
                None => binary(a, quote!(+), b, Binding::Sum),
            },
            Op::Sub(a, b) => binary(a, quote!(-), b, Binding::Sum),
            Op::Mul(a, b) => binary(a, quote!(*), b, Binding::Product),
            Op::Div(a, b) => binary(a, quote!(/), b, Binding::Product),
            // A constant exponent may be whole, and then the base may be negative.
            Op::Pow(a, b) if self.codes[b].plain => self.lanes(a).method("power", &[self.codes[b].clone()]),
            Op::Pow(a, b) => self.lanes(a).method("powf", &[self.lanes(b)]),
            Op::Atan2(y, x) => self.lanes(y).method(&format!("{prefix}atan2"), &[self.lanes(x)]),
            Op::Call(function, a) => self.lanes(a).method(&format!("{prefix}{}", function.spelling()), &[]),
        }
    }

    fn outputs(&self) -> Vec<Code> {
        self.program.outputs.iter().map(|&output| self.codes[output].clone()).collect()
    }
}

impl Emitter<'_> {
    /// A block's factor in lanes, times `sign` if `signed`.
    pub(super) fn factor(&self, factor: &Factor, signed: bool) -> TokenStream {
        let (anchor, sign) = (quote!(pass), Code::atom(quote!(sign), true));
        let scale = match (signed, factor.scale) {
            (false, scale) => Code::number(scale),
            (true, 1.0) => sign,
            (true, -1.0) => sign.negated(),
            (true, scale) => Code::binary(Code::number(scale), quote!(*), sign, Binding::Product),
        };
        let Some(program) = &factor.rest else { return scale.lanes(&anchor).tokens };
        let leaf = |leaf| match leaf {
            Leaf::Parameter(k) => {
                let name = &self.names.parameters[k];
                quote!(#name)
            }
            Leaf::Declared(owner) => {
                let constant = self.declared(owner);
                quote!(pass.zero().splat(#constant))
            }
            _ => unreachable!("a factor has only parameters and constants"),
        };
        let writer =
            Writer::new(program, &self.plan.constants, anchor.clone(), self.names.namer.clone(), &leaf);
        let (rest, statements) = (writer.outputs().remove(0), writer.statements);
        let product = match (signed, factor.scale) {
            (false, 1.0) => rest,
            (false, -1.0) => rest.negated(),
            _ if rest.plain => Code::binary(scale, quote!(*), rest, Binding::Product),
            _ => Code::binary(scale.lanes(&anchor), quote!(*), rest, Binding::Product),
        };
        let product = product.lanes(&anchor).tokens;
        if statements.is_empty() { product } else { quote!({ #statements #product }) }
    }

    /// A program's statements, and its outputs in lanes.
    pub(super) fn program(
        &self,
        program: &Program,
        namer: &Namer,
        leaf: &dyn Fn(Leaf) -> TokenStream,
    ) -> (TokenStream, Vec<TokenStream>) {
        let anchor = leaf(Leaf::Input(0));
        let writer = Writer::new(program, &self.plan.constants, anchor.clone(), namer.clone(), leaf);
        let outputs = writer.outputs().into_iter().map(|code| code.lanes(&anchor).tokens).collect();
        (writer.statements, outputs)
    }
}
