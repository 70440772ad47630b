//! From a plan to Rust: a struct of weights, and the walks and closed forms that the runtime drives.

mod access;
mod arithmetic;
mod closed;
mod fields;
mod names;
mod walk;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use symplecto_syntax::ast::Size;
use symplecto_syntax::canonical::{Piece, render};
use symplecto_syntax::error::{Error, Result};
use symplecto_syntax::fields::Field;
use symplecto_syntax::plan::{Plan, Step, Term};

use crate::item::Form;
use crate::tokens::{self, place};
use names::Names;

struct Emitter<'a> {
    plan: &'a Plan,
    names: Names,
    fields: Vec<Field<'a>>,
    field_names: Vec<Ident>,
}

/// The code for one network. `krate` is the path of the `symplecto` crate.
pub fn emit(krate: &TokenStream, form: &Form, plan: &Plan) -> Result<TokenStream> {
    match form {
        Form::Item { attributes, visibility, name } => {
            Emitter::new(plan, name).item(krate, attributes, visibility)
        }
        Form::Expression { precision, n } => {
            if let Ok(literal) = syn::parse2::<syn::LitInt>(n.clone()) {
                let n =
                    literal.base10_parse().map_err(|error| place(error.span()).error(error.to_string()))?;
                if let Some((_, message)) = plan.needs().into_iter().find(|(range, _)| !range.contains(&n)) {
                    return Err(place(literal.span()).error(message));
                }
            }
            let name = Ident::new("UnnamedNetwork", Span::call_site());
            let item = Emitter::new(plan, &name).item(krate, &[], &syn::Visibility::Inherited)?;
            Ok(quote!({ #item <#name<#precision, #n> as #krate::__private::Network<_, _, 0>>::new(0) }))
        }
    }
}

/// The network's name for a type that has the error in it. The compiler says nothing further about such a
/// type, so the code that uses the network adds no errors of its own.
pub fn stub(form: &Form, error: &Error) -> TokenStream {
    let error = tokens::compile_error(error);
    let Form::Item { attributes, visibility, name } = form else { return error };
    let conditions = conditions(attributes);
    quote!(#(#conditions)* #visibility type #name<T, const N: usize> = [T; #error];)
}

fn conditions(attributes: &[syn::Attribute]) -> impl Iterator<Item = &syn::Attribute> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"))
}

fn number(n: usize) -> Literal {
    Literal::usize_unsuffixed(n)
}

impl<'a> Emitter<'a> {
    fn new(plan: &'a Plan, name: &Ident) -> Self {
        let fields = plan.fields();
        Self { plan, names: Names::new(plan, name), field_names: fields::names(plan, &fields), fields }
    }

    fn item(
        &self,
        krate: &TokenStream,
        attributes: &[syn::Attribute],
        visibility: &syn::Visibility,
    ) -> Result<TokenStream> {
        let Names { net, rt, t, n, .. } = &self.names;
        if let Some(repr) = attributes.iter().find(|attribute| attribute.path().is_ident("repr")) {
            return Err(place(repr.path().segments[0].ident.span()).error("a network is always `repr(C)`"));
        }
        let runtime = quote!(#krate::__private);
        let fields = self.declarations(&runtime);
        let derives = missing_derives(attributes);
        let conditions = conditions(attributes);
        let text = render(&self.plan.text, "\n    ", |written| written);
        let documentation =
            ["", "```text"].into_iter().chain(text.lines()).chain(["```"]).map(|line| format!(" {line}"));

        let (k, bound) = (number(self.plan.parameters.len()), self.bound());
        let (limits, planes, layout) = (self.limits(), self.planes(), self.layout());
        let (walks, closed_forms, accessors) = (self.walks(), self.closed_forms(), self.accessors());
        let harmonics = self.harmonics();
        let has_arithmetic = !self.plan.parameters.is_empty()
            || !self.plan.constants.is_empty()
            || !closed_forms.is_empty()
            || self.plan.owners.iter().any(|owner| owner.start.is_some());
        let methods = has_arithmetic.then(|| quote!(use #rt::{Lane as _, Outlined as _};));
        let map = self.plan.parameters.is_empty().then(|| quote!(#rt::symplectic_map!(#net<#t, #n> #bound);));
        Ok(quote! {
            #(#attributes)*
            #(#[doc = #documentation])*
            #[repr(C)]
            #[derive(#(#derives),*)]
            #visibility struct #net<#t, const #n: usize> { #fields }

            #(#conditions)*
            const _: () = {
                use #runtime as #rt;
                #methods
                #limits
                #(#harmonics)*
                #planes
                unsafe impl<#t: #rt::Real, const #n: usize> #rt::Flat<#t> for #net<#t, #n> {}
                impl<#t, const #n: usize> #rt::Holder for #net<#t, #n> { type Network = Self; }
                impl<#t: #rt::Real, const #n: usize> #rt::Network<#t, #n, #k> for #net<#t, #n> #bound {
                    const LAYOUT: #rt::Layout<'static> = #layout;
                    const DEBUG: bool = ::core::cfg!(debug_assertions);
                }
                #walks
                #closed_forms
                #accessors
                #map
            };
        })
    }

    /// The `where` clause that holds N to what a formula needs. Unlike an assertion, `cargo check` sees it.
    fn bound(&self) -> Option<TokenStream> {
        let Names { n, planes, .. } = &self.names;
        self.plan.fixed_n.as_ref().map(|_| quote!(where [(); #n]: #planes))
    }

    /// The trait of that clause. The compiler shows its message only for a bound on a function, hence `new`.
    fn planes(&self) -> Option<TokenStream> {
        let (Names { net, rt, t, n, planes, .. }, bound) = (&self.names, self.bound()?);
        let (allowed, message) = self.plan.needs().remove(0);
        let (fixed, k) = (number(*allowed.start()), number(self.plan.parameters.len()));
        Some(quote! {
            #[diagnostic::on_unimplemented(message = #message, label = "N differs here")]
            pub trait #planes {}
            impl #planes for [(); #fixed] {}
            impl<#t: #rt::Real, const #n: usize> #net<#t, #n> {
                /// A network near the identity, with its formulas' constants as written.
                pub fn new(seed: u64) -> Self #bound {
                    <Self as #rt::Network<#t, #n, #k>>::new(seed)
                }
            }
        })
    }

    /// Holds the sizes that are Rust constants to the limits that literals have.
    fn limits(&self) -> TokenStream {
        let counts = self.plan.all_steps().into_iter().filter_map(|step| match step {
            Step::Repeat { count, .. } | Step::Copies { count, .. } => Some(count),
            _ => None,
        });
        let shapes = self.plan.owners.iter().flat_map(|owner| &owner.terms).flat_map(|term| match term {
            Term::Learned { shape, .. } => shape.sizes(),
            Term::Formula(_) => &[],
        });
        let mut seen = std::collections::HashSet::new();
        let check = |size: &Size| {
            let Size::Constant { expr, what, limit } = size else { return None };
            let (value, message, limit) =
                (arithmetic::size(size), format!("{what} must be from 1 to {limit}"), number(*limit));
            let holds = quote!(::core::matches!(#value, 1usize..=#limit));
            let assertion = quote_spanned!(tokens::span(&expr.place)=> ::core::assert!(#holds, #message););
            seen.insert(assertion.to_string()).then_some(assertion)
        };
        counts.chain(shapes).filter_map(check).collect()
    }

    fn harmonics(&self) -> impl Iterator<Item = TokenStream> {
        self.plan.harmonics.iter().map(|&index| {
            let path = &self.plan.constants[index];
            let (text, tokens) = (&path.text, tokens::path(path));
            let message = format!("`{text}` multiplies an angle, so it must be a whole number");
            let holds = quote!((#tokens as f64) % 1.0 == 0.0);
            quote_spanned!(tokens.span()=> ::core::assert!(#holds, #message);)
        })
    }

    fn layout(&self) -> TokenStream {
        let (Names { rt, n, .. }, plan) = (&self.names, self.plan);
        let formula = render(&plan.text, " ", |_| "{}");
        let constants = plan.text.iter().filter_map(|piece| match piece {
            Piece::Constant { expr, .. } => Some(arithmetic::whole(expr)),
            _ => None,
        });
        let parameters = plan.parameters.iter().map(|name| &name.text);
        let (angles, fields) = (Literal::u128_unsuffixed(plan.angles), self.descriptions());
        let coordinates = plan.coordinates.map(|part| &plan.parts[part].name.text);
        let coordinates = coordinates.map_or(quote!(None), |name| quote!(Some(#name)));
        let layout = quote! {
            #rt::Layout {
                formula: #formula,
                constants: &[#(#constants as f64),*],
                parameters: &[#(#parameters),*],
                angles: #angles,
                coordinates: ::core::option::Option::#coordinates,
                fields: &[#(#fields),*],
            }
        };
        match &plan.last_angle {
            Some((last, place)) if *last > 0 && plan.fixed_n.is_none() => {
                let (last, message) = (number(*last), plan.needs().remove(0).1);
                let assertion = quote_spanned!(tokens::span(place)=> ::core::assert!(#n > #last, #message););
                // After a branch in the same body, the layout's references would not be `'static`.
                quote!({ const { #assertion }; #layout })
            }
            _ => layout,
        }
    }
}

/// The traits that every network derives, less those that the user derives too.
fn missing_derives(attributes: &[syn::Attribute]) -> Vec<Ident> {
    let derives = attributes.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let written: String = derives.map(|attribute| attribute.to_token_stream().to_string()).collect();
    let missing = |name: &&str| written.split(|c: char| !c.is_alphanumeric()).all(|word| word != *name);
    ["Clone", "Debug", "PartialEq"]
        .into_iter()
        .filter(missing)
        .map(|name| Ident::new(name, Span::call_site()))
        .collect()
}
