//! The Rust around a network: attributes, visibility and name, or precision and N.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use symplecto_syntax::ast::{Expr, ExprKind, Network};
use symplecto_syntax::error::Result;
use symplecto_syntax::parse;
use symplecto_syntax::rewrite::Visit;
use syn::Token;
use syn::parse::{ParseStream, Parser as _};

use crate::tokens::{self, lex, place};

/// What a network is wrapped in.
pub enum Form {
    /// `pub struct Name = …;`
    Item { attributes: Vec<syn::Attribute>, visibility: syn::Visibility, name: Ident },
    /// `<f64, 1> …`
    Expression { precision: TokenStream, n: TokenStream },
}

/// One network of a macro call. Its form outlives a mistake in the rest, so that a stub can be emitted.
pub struct Definition {
    pub form: Form,
    pub network: Result<Network>,
}

/// The networks of a call, and the mistake that hid any further ones.
pub fn definitions(input: TokenStream) -> (Vec<Definition>, Option<syn::Error>) {
    let mut definitions = Vec::new();
    let all = |input: ParseStream| {
        loop {
            definitions.push(definition(input, definitions.is_empty())?);
            if input.is_empty() {
                return Ok(());
            }
        }
    };
    let error = all.parse2(input).err();
    (definitions, error)
}

fn definition(input: ParseStream, first: bool) -> syn::Result<Definition> {
    let attributes = input.call(syn::Attribute::parse_outer)?;
    let (angles, attributes): (Vec<_>, Vec<_>) =
        attributes.into_iter().partition(|a| a.path().is_ident("angles"));
    let (form, head) = if first && input.peek(Token![<]) {
        let start = input.span();
        (expression_form(input)?, start)
    } else {
        let visibility = input.parse()?;
        if input.parse::<Option<Token![struct]>>()?.is_none() {
            return Err(input
                .error("expected `struct Name = …;`, or `<f64, 1>` before a network that is an expression"));
        }
        let name: syn::Ident = input.parse()?;
        let span = name.span();
        (Form::Item { attributes, visibility, name }, span)
    };

    let is_item = matches!(form, Form::Item { .. });
    let starts_next =
        || is_item && (input.peek(Token![#]) || input.peek(Token![pub]) || input.peek(Token![struct]));
    let mut trees: Vec<TokenTree> = Vec::new();
    while !(input.is_empty() || starts_next() || is_item && input.peek(Token![;])) {
        trees.push(input.parse()?);
    }
    let last = trees.last().map_or(head, TokenTree::span);
    let unterminated = starts_next();
    let end = input.parse::<Option<Token![;]>>()?.map_or(last, |semicolon| semicolon.span);

    let network = if unterminated {
        Err(place(last).error("expected `;` after this network"))
    } else {
        network(trees.into_iter().collect(), end, is_item, &angles)
    };
    Ok(Definition { form, network })
}

fn expression_form(input: ParseStream) -> syn::Result<Form> {
    let start = input.parse::<Token![<]>()?.span;
    let mut arguments = [TokenStream::new(), TokenStream::new()];
    for (argument, stop) in arguments.iter_mut().zip([',', '>']) {
        loop {
            match input.parse::<Option<TokenTree>>()? {
                Some(TokenTree::Punct(punct)) if punct.as_char() == stop && !argument.is_empty() => break,
                Some(tree) if !matches!(&tree, TokenTree::Punct(p) if p.as_char() != ':') => {
                    argument.extend([tree])
                }
                _ => return Err(syn::Error::new(start, "expected a precision and N, as in `<f64, 1>`")),
            }
        }
    }
    let [precision, n] = arguments;
    Ok(Form::Expression { precision, n })
}

fn network(stream: TokenStream, end: Span, is_item: bool, attributes: &[syn::Attribute]) -> Result<Network> {
    let mut angles = parse::Angles::new();
    for attribute in attributes {
        let span = attribute.path().segments[0].ident.span();
        let list = attribute.meta.require_list().map(|list| list.tokens.clone()).unwrap_or_default();
        parse::angles(lex(list, span)?, &place(span), &mut angles)?;
    }
    let (mut network, mut mistake) = (parse::network(lex(stream, end)?, is_item, angles)?, None);
    network.visit(&mut |met| {
        if let Visit::Expr(Expr { kind: ExprKind::Path(path), place }) = met
            && path.is_qualified()
            && syn::parse2::<syn::Path>(tokens::path(path)).is_err()
        {
            mistake.get_or_insert(place.error(format!("`{}` is not a path to a Rust constant", path.text)));
        }
    });
    mistake.map_or(Ok(network), Err)
}
