//! Access by name: parts, potentials, constants and rates.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::names::{Names, is_keyword};
use super::{Emitter, number};
use symplecto_syntax::ast::Name;
use symplecto_syntax::fields::Kind;
use symplecto_syntax::plan::{Owner, Part, Term};
use symplecto_syntax::symbolic::{Leaf, Program};

fn accessor(name: &Name) -> Ident {
    let lower = name.text.to_lowercase();
    if is_keyword(&lower) {
        Ident::new_raw(&lower, Span::call_site())
    } else {
        Ident::new(&lower, Span::call_site())
    }
}

fn which_copy(indices: &[Ident]) -> &'static str {
    if indices.is_empty() { "" } else { " The indices choose a copy, the outermost array first." }
}

impl Emitter<'_> {
    pub(super) fn accessors(&self) -> TokenStream {
        let (Names { net, rt, t, n, .. }, bound) = (&self.names, self.bound());
        let parts =
            self.plan.parts.iter().enumerate().map(|(index, part)| self.part_accessor(index + 1, part));
        let potentials = self
            .plan
            .owners
            .iter()
            .enumerate()
            .filter_map(|(index, owner)| self.potential_accessor(index, owner));
        let numbers = self.fields.iter().zip(&self.field_names).map(|(field, name)| {
            let owner = &self.plan.owners[field.owner].name;
            match field.kind {
                Kind::Rate => self.number_accessors(owner, "rate of damping", &quote!(self.#name.0)),
                Kind::Declared(_) => self.number_accessors(owner, "constant", &quote!(self.#name)),
                Kind::Constants(formula) => {
                    let constants = formula.constants.iter().zip((0..).map(number));
                    constants
                        .map(|((constant, _), i)| {
                            self.number_accessors(constant, "constant", &quote!(self.#name[#i]))
                        })
                        .collect()
                }
                _ => TokenStream::new(),
            }
        });
        quote!(impl<#t: #rt::Real, const #n: usize> #net<#t, #n> #bound { #(#parts)* #(#potentials)* #(#numbers)* })
    }

    fn part_accessor(&self, id: usize, part: &Part) -> TokenStream {
        let Names { rt, t, indices, .. } = &self.names;
        let (name, indices) = (accessor(&part.name), &indices[..part.copies.len()]);
        let (id, c) = (number(id), number(indices.len()));
        let value = quote!(#rt::Part::<Self, #id, #c>::new(self, [#(#indices),*]));
        let (what, ty, value) = if self.plan.parameters.is_empty() {
            ("a map", quote!(#rt::Member<'_, Self, #t, 0, #id, #c>), quote!(#value.at([])))
        } else {
            ("a family of maps", quote!(#rt::Part<'_, Self, #id, #c>), value)
        };
        let documentation = format!(" The part `{}`, as {what}.{}", part.name.text, which_copy(indices));
        quote!(#[doc = #documentation] pub fn #name(&self #(, #indices: usize)*) -> #ty { #value })
    }

    fn potential_accessor(&self, index: usize, owner: &Owner) -> Option<TokenStream> {
        let (Names { rt, t, indices, .. }, potential) = (&self.names, self.potential(index)?);
        let is_learned = owner.terms.iter().any(|term| matches!(term, Term::Learned { .. }));
        let (name, indices) =
            (accessor(&owner.name), &indices[..if is_learned { owner.copies.len() } else { 0 }]);
        let reads = |program: &Program| program.leaves().any(|leaf| matches!(leaf, Leaf::Parameter(_)));
        let reads_parameters = owner.terms.iter().any(|term| match term {
            Term::Learned { given, features, .. } => {
                *given != 0 || features.as_ref().is_some_and(|of| reads(&of.stages[0]))
            }
            Term::Formula(formula) => reads(&formula.derivatives.value),
        });
        let (m, k) =
            (self.inputs(owner), number(if reads_parameters { self.plan.parameters.len() } else { 0 }));
        let documentation = format!(" The potential `{}`.{}", owner.name.text, which_copy(indices));
        Some(quote! {
            #[doc = #documentation]
            pub fn #name(&self #(, #indices: usize)*) -> #rt::NamedPotential<impl #rt::Potential<#t, #rt::Const<#m>>, #t, #m, #k> {
                #rt::NamedPotential::new(#potential)
            }
        })
    }

    fn number_accessors(&self, name: &Name, what: &str, place: &TokenStream) -> TokenStream {
        let (t, getter, setter) =
            (&self.names.t, accessor(name), format_ident!("set_{}", name.text.to_lowercase()));
        let [gets, sets] = ["The", "Sets the"].map(|verb| format!(" {verb} trained {what} `{}`.", name.text));
        quote! {
            #[doc = #gets]
            pub fn #getter(&self) -> #t { #place }
            #[doc = #sets]
            pub fn #setter(&mut self, value: #t) { #place = value; }
        }
    }
}
