//! Between Rust's tokens and those of the language.
//!
//! A place's origin is a `Span` or, for a name, the `Ident` with its hygiene.

use std::rc::Rc;

use proc_macro2::{Delimiter, Ident, Literal, Span, TokenStream, TokenTree};
use quote::quote_spanned;
use symplecto_syntax::ast::Path;
use symplecto_syntax::error::{Error, Place, Result};
use symplecto_syntax::lex::{Kind, Lexer, Token, too_deep};
use symplecto_syntax::limits;

pub fn place(span: Span) -> Place {
    Place { origin: Some(Rc::new(span)), within: None }
}

fn origin<T: 'static>(place: &Place) -> Option<&T> {
    place.origin.as_ref()?.downcast_ref()
}

pub fn span(place: &Place) -> Span {
    origin(place).copied().or(origin(place).map(Ident::span)).unwrap_or_else(Span::call_site)
}

pub fn compile_error(error: &Error) -> TokenStream {
    syn::Error::new(span(&error.place), error).into_compile_error()
}

/// The Rust constant that `path` names.
pub fn path(path: &Path) -> TokenStream {
    let segments = path.segments.iter().enumerate().map(|(i, name)| {
        let span = span(&name.place);
        let ident = origin(&name.place).cloned().unwrap_or_else(|| Ident::new(&name.text, span));
        let colons = (i > 0 || path.text.starts_with(':')).then(|| quote_spanned!(span=> ::));
        quote_spanned!(span=> #colons #ident)
    });
    segments.collect()
}

/// The tokens of `stream`, then `End`, which points at `end`.
pub fn lex(stream: TokenStream, end: Span) -> Result<Vec<Token>> {
    let mut lexer = Lexer::default();
    trees(&mut lexer, stream, 0)?;
    lexer.finish(place(end))
}

fn trees(lexer: &mut Lexer, stream: TokenStream, depth: usize) -> Result<()> {
    for tree in stream {
        let here = place(tree.span());
        match tree {
            TokenTree::Group(_) if depth >= limits::NESTING => return Err(too_deep(&here)),
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Bracket => ('[', ']'),
                    Delimiter::Brace => ('{', '}'),
                    // Another macro's `$x:expr` is one operand.
                    Delimiter::None if group.stream().into_iter().nth(1).is_none() => {
                        trees(lexer, group.stream(), depth + 1)?;
                        continue;
                    }
                    Delimiter::Parenthesis | Delimiter::None => ('(', ')'),
                };
                lexer.push(Kind::Symbol(open), place(group.span_open()))?;
                trees(lexer, group.stream(), depth + 1)?;
                lexer.push(Kind::Symbol(close), place(group.span_close()))?;
            }
            TokenTree::Ident(ident) => {
                let text = ident.to_string();
                let here = Place { origin: Some(Rc::new(ident)), within: None };
                lexer.name(text.trim_start_matches("r#").trim_start_matches('$'), here)?;
            }
            TokenTree::Punct(punct) => lexer.push(Kind::Symbol(punct.as_char()), here)?,
            TokenTree::Literal(literal) => add_literal(lexer, literal, here)?,
        }
    }
    Ok(())
}

fn add_literal(lexer: &mut Lexer, literal: Literal, place: Place) -> Result<()> {
    let (digits, suffix) = match &syn::Lit::new(literal) {
        syn::Lit::Str(text) => return lexer.string(&text.value(), &place),
        syn::Lit::Int(x) => (x.base10_digits().to_owned(), x.suffix().to_owned()),
        syn::Lit::Float(x) => (x.base10_digits().to_owned(), x.suffix().to_owned()),
        _ => return Err(place.error("expected a number or a string")),
    };
    if !["", "f32", "f64", "i32", "u32", "usize"].contains(&suffix.as_str()) {
        return Err(place.error(format!("a product needs its `*`: write `{digits} * {suffix}`")));
    }
    lexer.number(&digits, place)
}
