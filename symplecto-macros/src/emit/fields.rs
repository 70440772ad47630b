//! The struct's fields, and their description for the runtime.

use std::mem::discriminant;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::names::{Namer, Names};
use super::{Emitter, arithmetic, number};
use crate::ast::{Block, Shape};
use crate::plan::{Formula, Owner, Plan, Term};

/// The runtime's names for the tensors that can stand beside a formula's constants.
const TENSORS: [&str; 11] = [
    "quadratic",
    "linear",
    "given_quadratic",
    "given_linear",
    "combination",
    "offset",
    "coefficients",
    "given_coefficients",
    "direction",
    "centre",
    "log_aspect",
];

pub struct Field<'a> {
    pub name: Ident,
    pub owner: usize,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    Learned { shape: &'a Shape, given: u32 },
    Constants(&'a Formula),
    Direction,
    Ellipses,
    Rate,
}

/// In order of first action. The fields of one name are neighbours, as the runtime requires.
pub fn of(plan: &Plan) -> Vec<Field<'_>> {
    let (mut fields, mut namer) = (Vec::new(), Namer::default());
    for (index, owner) in plan.owners.iter().enumerate() {
        let terms = owner.terms.iter().map(|term| match term {
            Term::Learned { shape, given } => Kind::Learned { shape, given: *given },
            Term::Formula(formula) => Kind::Constants(formula),
        });
        let own = owner.blocks.iter().filter_map(|block| match block {
            Block::Ridge => Some(Kind::Direction),
            Block::Rot => Some(Kind::Ellipses),
            Block::Damp => Some(Kind::Rate),
            Block::QShear | Block::PShear | Block::Stretch => None,
        });
        for kind in terms.chain(own) {
            let suffix = match kind {
                Kind::Direction => "_direction",
                Kind::Ellipses => "_ellipses",
                _ if owner.terms.len() <= 1 => "",
                Kind::Learned { shape: Shape::Mlp { .. }, .. } => "_mlp",
                Kind::Learned { shape: Shape::Poly { .. }, .. } => "_poly",
                Kind::Learned { shape: Shape::Quad, .. } => "_quad",
                Kind::Constants(_) | Kind::Rate => "_constants",
            };
            fields.push(Field {
                name: namer.fresh(&(owner.name.text.to_lowercase() + suffix)),
                owner: index,
                kind,
            });
        }
    }
    fields
}

impl Field<'_> {
    fn is_term(&self) -> bool {
        matches!(self.kind, Kind::Learned { .. } | Kind::Constants(_))
    }
}

impl Emitter<'_> {
    pub(super) fn fields_of(&self, owner: usize) -> impl Iterator<Item = (usize, &Field<'_>)> {
        self.fields.iter().enumerate().filter(move |(_, field)| field.owner == owner)
    }

    fn copies(&self, field: &Field) -> Vec<TokenStream> {
        let copied = !matches!(field.kind, Kind::Constants(_));
        self.plan.owners[field.owner].copies.iter().filter(|_| copied).map(arithmetic::size).collect()
    }

    /// The number of inputs of a potential.
    pub(super) fn inputs(&self, owner: &Owner) -> TokenStream {
        let n = &self.names.n;
        if owner.blocks.contains(&Block::Ridge) { quote!(1) } else { quote!(#n) }
    }

    /// The type of one copy of a field.
    fn element(&self, field: &Field, rt: &TokenStream) -> TokenStream {
        let (Names { t, n, .. }, owner) = (&self.names, &self.plan.owners[field.owner]);
        let (shape, given) = match field.kind {
            Kind::Learned { shape, given } => (shape, given),
            Kind::Constants(formula) => {
                let count = number(formula.constants.len());
                return quote!(#rt::Constants<#t, #count>);
            }
            Kind::Direction => {
                let angles = Literal::u128_unsuffixed(self.plan.angles);
                return quote!(#rt::Direction<#t, #n, #angles>);
            }
            Kind::Ellipses => return quote!(#rt::Ellipses<#t, #n>),
            Kind::Rate => return quote!(#rt::Rate<#t>),
        };
        let angles = if owner.blocks.contains(&Block::PShear) { self.plan.angles } else { 0 };
        let masks = (angles != 0 || given != 0).then(|| {
            let (angles, given) = (Literal::u128_unsuffixed(angles), Literal::u32_unsuffixed(given));
            quote!(, #angles, #given)
        });
        let (inputs, count) = (self.inputs(owner), Literal::u32_unsuffixed(given.count_ones()));
        let options = masks.as_ref().map(|masks| quote!(, #count #masks));
        match shape {
            Shape::Quad => quote!(#rt::Quad<#t, #inputs #options>),
            Shape::Poly { degree } => {
                let degree = arithmetic::generic_size(degree);
                quote!(#rt::Poly<#t, #inputs, #degree #options>)
            }
            Shape::Mlp { widths, activation } => {
                let sizes: Vec<_> =
                    [inputs].into_iter().chain(widths.iter().map(arithmetic::generic_size)).collect();
                let last = &sizes[widths.len()];
                let layers = (0..widths.len()).rev().fold(quote!(#rt::Output<#t, #last>), |next, i| {
                    let extra = Literal::u32_unsuffixed(if i == 0 {
                        angles.count_ones() + given.count_ones()
                    } else {
                        0
                    });
                    let (inputs, width) = (&sizes[i], &sizes[i + 1]);
                    quote!(#rt::Layer<#t, #inputs, #extra, #width, #next>)
                });
                let activation = format_ident!("{}{}", activation[..1].to_uppercase(), activation[1..]);
                quote!(#rt::Mlp<#layers, #rt::#activation #masks>)
            }
        }
    }

    pub(super) fn declarations(&self, rt: &TokenStream) -> TokenStream {
        let declare = |field: &Field| {
            let (name, element) = (&field.name, self.element(field, rt));
            let ty = self.copies(field).iter().rev().fold(element, |inner, count| quote!([#inner; #count]));
            quote!(#name: #ty,)
        };
        self.fields.iter().map(declare).collect()
    }

    /// The entries of `Layout::fields`.
    pub(super) fn descriptions(&self) -> impl Iterator<Item = TokenStream> {
        let rt = &self.names.rt;
        self.fields.iter().enumerate().map(move |(index, field)| {
            let name = &self.plan.owners[field.owner].name.text;
            let mut description = if let Kind::Constants(formula) = field.kind {
                let tensors = formula.constants.iter().map(|(name, start)| {
                    let (name, start) = (&name.text, arithmetic::start(start, &self.plan.constants));
                    quote!(#rt::Tensor::constant(#name, #start))
                });
                quote!(#rt::Field::constants(#name, &#rt::Group::of(&[#(#tensors),*])))
            } else {
                let ty = self.element(field, &quote!(#rt));
                quote!(#rt::Field::of::<#ty>(#name))
            };
            description.extend(self.label(index).map(|label| quote!(.term(#label))));
            let copies = self.copies(field);
            description.extend((!copies.is_empty()).then(|| quote!(.copies(&[#(#copies),*]))));
            let parts = self.plan.parts.iter().filter(|part| part.owners.contains(&field.owner));
            let parts: Vec<_> = parts.map(|part| &part.name.text).collect();
            description.extend((!parts.is_empty()).then(|| quote!(.parts(&[#(#parts),*]))));
            description
        })
    }

    /// `term1` for term 1 of a sum, counted from 0, if its tensors' names could be another field's.
    fn label(&self, index: usize) -> Option<String> {
        let field = &self.fields[index];
        let siblings: Vec<_> = self.fields_of(field.owner).collect();
        let position = index - siblings[0].0;
        let clashes = match field.kind {
            Kind::Learned { shape, .. } => siblings[..position].iter().any(
                |(_, other)| matches!(other.kind, Kind::Learned { shape: s, .. } if discriminant(s) == discriminant(shape)),
            ),
            Kind::Constants(formula) => {
                siblings.len() > 1 && formula.constants.iter().any(|(name, _)| TENSORS.contains(&name.text.as_str()))
            }
            _ => false,
        };
        clashes.then(|| format!("term{position}"))
    }

    /// A reference to the copy of `field` that the indices in scope select.
    fn reference(&self, field: &Field) -> TokenStream {
        let (name, indices) = (&field.name, &self.names.indices[..self.copies(field).len()]);
        quote!(&self.#name #([#indices])*)
    }

    /// The runtime's potential for an owner: the sum of its terms.
    pub(super) fn potential(&self, owner: usize) -> Option<TokenStream> {
        let Names { rt, t, .. } = &self.names;
        let terms = self.fields_of(owner).filter(|(_, field)| field.is_term()).map(|(id, field)| {
            let reference = self.reference(field);
            let Kind::Constants(formula) = field.kind else { return reference };
            let [id, m, c] = [id, formula.inputs.len(), formula.constants.len()].map(number);
            quote!(#rt::Formula::<Self, #t, #id, #m, #c>::new(#reference))
        });
        terms.reduce(|a, b| quote!(#rt::Sum(#a, #b)))
    }

    /// What a block is made from: its potential, then its own weights.
    pub(super) fn block(&self, kind: Block, owner: usize) -> TokenStream {
        let own = self.fields_of(owner).map(|(_, field)| field).filter(|field| {
            matches!(
                (kind, &field.kind),
                (Block::Ridge, Kind::Direction) | (Block::Rot, Kind::Ellipses) | (_, Kind::Rate)
            )
        });
        let arguments = self.potential(owner).into_iter().chain(own.map(|field| self.reference(field)));
        let (rt, block) = (&self.names.rt, format_ident!("{}", kind.runtime_type()));
        quote!(#rt::#block(#(#arguments),*))
    }
}
