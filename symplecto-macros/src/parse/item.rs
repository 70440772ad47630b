//! The Rust around a network: attributes, visibility and name, or precision and N.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::Token;
use syn::parse::{ParseStream, Parser as _};

use super::Parser;
use crate::ast::{Form, Name, Network};
use crate::error::{Place, Result};
use crate::lex::{Kind, lex};
use crate::limits;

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
        Err(Place::from(last).error("expected `;` after this network"))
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

fn network(stream: TokenStream, end: Span, is_item: bool, angles: &[syn::Attribute]) -> Result<Network> {
    let mut parser = Parser::new(lex(stream, end)?);
    let mut parameters = Vec::new();
    if is_item {
        if parser.sees('<') {
            return Err(parser.place().error("leave out the generics: every network takes `<T, N>`"));
        }
        if parser.eat('(') {
            parameters = parser.names("a parameter's name", ')')?;
        }
        parser.expect('=', "`=` and a formula")?;
    }
    let body = parser.map()?;
    let mut network =
        Network { parameters, angles: positions(angles)?, body, parts: Vec::new(), potentials: Vec::new() };
    if parser.eat_word("where") {
        parser.declarations(&mut network)?;
    } else if *parser.peek() != Kind::End {
        return Err(parser.expected("`o` or `where`"));
    }
    Ok(network)
}

/// Reads `#[angles(q1, q3)]`.
fn positions(attributes: &[syn::Attribute]) -> Result<Vec<(usize, Place)>> {
    const USAGE: &str = "name the positions that are angles, from `q1` on, as in `#[angles(q1, q3)]`";
    let mut angles: Vec<(usize, Place)> = Vec::new();
    for attribute in attributes {
        let place = Place::from(attribute.path().segments[0].ident.span());
        let list = attribute.meta.require_list().ok().filter(|list| !list.tokens.is_empty());
        let mut parser =
            Parser::new(lex(list.ok_or_else(|| place.error(USAGE))?.tokens.clone(), place.span)?);
        while *parser.peek() != Kind::End {
            let Name { text, place } = parser.name("a position such as `q1`")?;
            let number = text.strip_prefix('q').and_then(|digits| digits.parse::<usize>().ok());
            let index = number.and_then(|n| n.checked_sub(1)).ok_or_else(|| place.error(USAGE))?;
            if index >= limits::ANGLES {
                return Err(place.error(format!("only the first {} positions can be angles", limits::ANGLES)));
            }
            if angles.iter().any(|&(other, _)| other == index) {
                return Err(place.error(format!("`{text}` is declared an angle twice")));
            }
            angles.push((index, place));
            if *parser.peek() != Kind::End {
                parser.expect(',', "`,`")?;
            }
        }
    }
    angles.sort_by_key(|&(index, _)| index);
    Ok(angles)
}
