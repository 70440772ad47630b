//! The struct's fields, and their description for the runtime.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::names::{Namer, Names};
use super::{Emitter, arithmetic, number};
use symplecto_syntax::ast::{Block, Shape};
use symplecto_syntax::fields::{Field, Kind};
use symplecto_syntax::plan::{Owner, Plan};

pub fn names(plan: &Plan, fields: &[Field]) -> Vec<Ident> {
    let mut namer = Namer::default();
    let name = |field: &Field| {
        let owner = &plan.owners[field.owner];
        let suffix = match field.kind {
            Kind::Direction => "_direction",
            Kind::Ellipses => "_ellipses",
            Kind::Mixing => "_mixing",
            _ if owner.terms.len() <= 1 => "",
            Kind::Learned { shape: Shape::Mlp { .. }, .. } => "_mlp",
            Kind::Learned { shape: Shape::Poly { .. }, .. } => "_poly",
            Kind::Learned { shape: Shape::Quad, .. } => "_quad",
            Kind::Constants(_) | Kind::Rate | Kind::Declared(_) => "_constants",
        };
        namer.fresh(&(owner.name.text.to_lowercase() + suffix))
    };
    fields.iter().map(name).collect()
}

impl Emitter<'_> {
    pub(super) fn fields_of(&self, owner: usize) -> impl Iterator<Item = (usize, &Field<'_>)> {
        self.fields.iter().enumerate().filter(move |(_, field)| field.owner == owner)
    }

    fn copies(&self, field: &Field) -> Vec<TokenStream> {
        field.copies.iter().map(arithmetic::size).collect()
    }

    /// The number of inputs of a potential.
    pub(super) fn inputs(&self, owner: &Owner) -> TokenStream {
        match owner.blocks[..] {
            // A flow's formula fixes N.
            [Block::Ridge | Block::Flow] => {
                number(owner.inputs(self.plan.fixed_n.as_ref().map_or(0, |&(n, _)| n))).to_token_stream()
            }
            _ => self.names.n.to_token_stream(),
        }
    }

    /// The type of one copy of a field.
    fn element(&self, field: &Field, rt: &TokenStream) -> TokenStream {
        let (Names { t, n, .. }, owner) = (&self.names, &self.plan.owners[field.owner]);
        let (shape, given, features) = match field.kind {
            Kind::Learned { shape, given, features } => (shape, given, features),
            Kind::Constants(formula) => {
                let count = number(formula.constants.len());
                return quote!(#rt::Constants<#t, #count>);
            }
            Kind::Direction => {
                let angles = Literal::u128_unsuffixed(field.angles);
                return quote!(#rt::Direction<#t, #n, #angles>);
            }
            Kind::Ellipses => return quote!(#rt::Ellipses<#t, #n>),
            Kind::Mixing => return quote!(#rt::Mixing<#t, #n>),
            Kind::Declared(_) => return quote!(#t),
            Kind::Rate => return quote!(#rt::Rate<#t>),
        };
        let angles = field.angles;
        let masks = (angles != 0 || given != 0).then(|| {
            let (angles, given) = (Literal::u128_unsuffixed(angles), Literal::u32_unsuffixed(given));
            quote!(, #angles, #given)
        });
        let inputs = features.map_or_else(|| self.inputs(owner), |of| number(of.width).to_token_stream());
        let count = Literal::u32_unsuffixed(given.count_ones());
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
        let declare = |(field, name)| {
            let element = self.element(field, rt);
            let ty = self.copies(field).iter().rev().fold(element, |inner, count| quote!([#inner; #count]));
            quote!(#name: #ty,)
        };
        self.fields.iter().zip(&self.field_names).map(declare).collect()
    }

    /// The entries of `Layout::fields`.
    pub(super) fn descriptions(&self) -> impl Iterator<Item = TokenStream> {
        let rt = &self.names.rt;
        self.fields.iter().enumerate().map(move |(id, field)| {
            let owner = &self.plan.owners[field.owner];
            let name = &owner.name.text;
            let mut description = if let Some(constants) = field.kind.constants() {
                let tensors = constants.into_iter().map(|(name, start)| {
                    let start = arithmetic::start(start, &self.plan.constants);
                    quote!(#rt::Tensor::constant(#name, #start))
                });
                quote!(#rt::Field::new(#name, &#rt::Group::of(&[#(#tensors),*])))
            } else {
                let ty = self.element(field, &quote!(#rt));
                quote!(#rt::Field::of::<#ty>(#name))
            };
            if let Kind::Learned { features: Some(of), .. } = field.kind {
                let [groups, width] = [of.groups, of.width].map(number);
                description.extend(quote!(.features(#groups, #width)));
            }
            if owner.blocks == [Block::Flow] {
                let is_first = id == Plan::first_field(&self.fields, field.owner);
                let inputs = if is_first { self.inputs(owner) } else { quote!(0) };
                description.extend(quote!(.in_flow(#inputs)));
            }
            description.extend(field.label.as_ref().map(|label| quote!(.term(#label))));
            let copies = self.copies(field);
            description.extend((!copies.is_empty()).then(|| quote!(.copies(&[#(#copies),*]))));
            let parts: Vec<_> =
                self.plan.parts_with(field.owner).map(|part| &self.plan.parts[part].name.text).collect();
            description.extend((!parts.is_empty()).then(|| quote!(.parts(&[#(#parts),*]))));
            description
        })
    }

    /// The copy of field number `id` that the indices in scope select.
    fn place(&self, id: usize) -> TokenStream {
        let (name, indices) = (&self.field_names[id], &self.names.indices[..self.fields[id].copies.len()]);
        quote!(self.#name #([#indices])*)
    }

    /// The place of a declared constant.
    pub(super) fn declared(&self, owner: usize) -> TokenStream {
        self.place(Plan::first_field(&self.fields, owner))
    }

    /// The runtime's potential for an owner: the sum of its terms.
    pub(super) fn potential(&self, owner: usize) -> Option<TokenStream> {
        let Names { rt, t, .. } = &self.names;
        let terms = self.fields_of(owner).filter(|(_, field)| field.kind.is_term()).map(|(id, field)| {
            let place = self.place(id);
            let places = |declared: &[usize]| Vec::from_iter(declared.iter().map(|&owner| self.declared(owner)));
            match field.kind {
                Kind::Constants(formula) => {
                    let declared = places(&formula.derivatives.declared);
                    let [id, m, c] = [id, formula.inputs.len(), formula.constants.len() + declared.len()].map(number);
                    quote!(#rt::Formula::<Self, #t, #id, #m, #c>::new(&#place, &[#(&#declared),*]))
                }
                Kind::Learned { features: Some(of), .. } => {
                    let declared = places(&of.declared);
                    let [id, c, groups, width] = [id, declared.len(), of.groups, of.width].map(number);
                    let features = quote!(#rt::FeaturesOf::<Self, #t, #id, #c, #groups, #width>);
                    quote!(#rt::Featured(#features([#(&#declared),*], ::core::marker::PhantomData), #place.kernel()))
                }
                _ => quote!(#place.kernel()),
            }
        });
        terms.reduce(|a, b| quote!(#rt::Sum(#a, #b)))
    }

    /// What a block is made from: its potential, then its own weights.
    pub(super) fn block(&self, kind: Block, owner: usize) -> TokenStream {
        let own = self
            .fields_of(owner)
            .filter(|(_, field)| field.kind.belongs_to(kind))
            .map(|(id, _)| self.place(id));
        let own = own.map(|place| if kind == Block::Damp { quote!(&#place.0) } else { quote!(&#place) });
        let (rt, block) = (&self.names.rt, format_ident!("{}", kind.runtime_type()));
        let inputs = (kind == Block::Flow).then(|| self.inputs(&self.plan.owners[owner]));
        let arguments =
            self.potential(owner).into_iter().chain(own).chain(inputs.map(|m| quote!(#rt::Const::<#m>)));
        quote!(#rt::#block(#(#arguments),*))
    }
}
