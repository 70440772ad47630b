//! Identifiers of the generated code that cannot capture the user's.

use std::collections::HashSet;

use proc_macro2::{Ident, Span};

use symplecto_syntax::canonical::Piece;
use symplecto_syntax::limits;
use symplecto_syntax::plan::Plan;

/// Hands out identifiers, each different from all before it and from Rust's keywords.
#[derive(Clone, Default)]
pub struct Namer(HashSet<String>);

impl Namer {
    pub fn fresh(&mut self, wanted: &str) -> Ident {
        let mut name = wanted.to_owned();
        while is_keyword(&name) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        Ident::new(&name, Span::call_site())
    }
}

pub fn is_keyword(name: &str) -> bool {
    name == "gen" || syn::parse_str::<Ident>(name).is_err()
}

pub struct Names {
    pub net: Ident,
    pub rt: Ident,
    /// The generic parameters. A user's constant may well be called `N` or `T`.
    pub t: Ident,
    pub n: Ident,
    pub lane: Ident,
    pub pass_type: Ident,
    /// The trait that fixes N.
    pub planes: Ident,
    /// The cotangent of a factor.
    pub by_factor: Ident,
    pub parameters: Vec<Ident>,
    /// An index for each depth of array.
    pub indices: Vec<Ident>,
    /// Has all of these, and the fixed names of arguments.
    pub namer: Namer,
}

impl Names {
    pub fn new(plan: &Plan, net: &Ident) -> Self {
        let in_text = plan.text.iter().filter_map(|piece| match piece {
            Piece::Constant { written, .. } => Some(written),
            _ => None,
        });
        let paths = in_text.chain(plan.constants.iter().map(|path| &path.text));
        let words = paths.flat_map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let arguments = ["pass", "sign", "copy", "parameters", "u"];
        let mut namer = Namer(words.chain(arguments).map(str::to_owned).chain([net.to_string()]).collect());
        Self {
            net: net.clone(),
            rt: namer.fresh("rt"),
            t: namer.fresh("T"),
            n: namer.fresh("N"),
            lane: namer.fresh("L"),
            pass_type: namer.fresh("P"),
            planes: namer.fresh("NumberOfPlanes"),
            by_factor: namer.fresh("by_factor"),
            parameters: plan.parameters.iter().map(|name| namer.fresh(&name.text.to_lowercase())).collect(),
            indices: ["i", "j", "k", "l"].map(|index| namer.fresh(index))[..limits::ARRAYS].to_vec(),
            namer,
        }
    }
}
