//! Closed forms with their derivatives: formulas, and the features of learned potentials.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::names::{Namer, Names};
use super::{Emitter, number};
use symplecto_syntax::ast::Name;
use symplecto_syntax::fields::{Field, Kind};
use symplecto_syntax::plan::Formula;
use symplecto_syntax::symbolic::{Features, Leaf, Program};

/// The names by which a closed form's code knows its leaves.
struct Locals<'a> {
    namer: Namer,
    inputs: Vec<Ident>,
    /// Its own constants, and then the `declared` ones.
    constants: Vec<Ident>,
    declared: &'a [usize],
    slopes: Ident,
    cotangents: Ident,
}

impl Locals<'_> {
    fn leaf(&self, leaf: Leaf) -> TokenStream {
        let element = |array: TokenStream, i| {
            let i = number(i);
            quote!(#array[#i])
        };
        match leaf {
            Leaf::Input(i) => self.inputs[i].to_token_stream(),
            Leaf::Trained(i) => self.constants[i].to_token_stream(),
            Leaf::Declared(owner) => {
                let later = self.declared.iter().filter(|&&other| other >= owner).count();
                self.constants[self.constants.len() - later].to_token_stream()
            }
            Leaf::Parameter(k) => element(quote!(parameters), k),
            Leaf::Direction(i) => element(quote!(u), i),
            Leaf::Slope(j) => element(self.slopes.to_token_stream(), j),
            Leaf::Cotangent(j) => element(self.cotangents.to_token_stream(), j),
            Leaf::Constant(_) => unreachable!("the writer names Rust constants"),
        }
    }
}

impl Emitter<'_> {
    pub(super) fn closed_forms(&self) -> TokenStream {
        let closed_form = |(id, field): (usize, &Field)| match field.kind {
            Kind::Constants(formula) => Some(self.formula(id, formula)),
            Kind::Learned { features: Some(features), .. } => Some(self.features(id, features)),
            _ => None,
        };
        self.fields.iter().enumerate().filter_map(closed_form).collect()
    }

    fn locals<'a>(&self, inputs: &[Name], own: &[&Name], declared: &'a [usize]) -> Locals<'a> {
        let mut namer = self.names.namer.clone();
        let mut local =
            |name: &Name| namer.fresh(&name.text.to_lowercase().replace('[', "_").replace(']', ""));
        let inputs = inputs.iter().map(&mut local).collect();
        let constants =
            own.iter().copied().chain(declared.iter().map(|&owner| &self.plan.owners[owner].name));
        let constants = constants.map(local).collect();
        Locals {
            inputs,
            constants,
            declared,
            slopes: namer.fresh("slopes"),
            cotangents: namer.fresh("cotangents"),
            namer,
        }
    }

    fn write(&self, program: &Program, locals: &Locals) -> (TokenStream, Vec<TokenStream>) {
        self.program(program, &locals.namer, &|leaf| locals.leaf(leaf))
    }

    fn formula(&self, id: usize, formula: &Formula) -> TokenStream {
        let (Names { net, rt, t, n, lane, .. }, derivatives) = (&self.names, &formula.derivatives);
        let own = Vec::from_iter(formula.constants.iter().map(|(name, _)| name));
        let locals @ Locals { inputs, constants, .. } =
            &self.locals(&formula.inputs, &own, &derivatives.declared);
        let (for_value, value) = self.write(&derivatives.value, locals);
        let (for_gradient, gradient) = self.write(&derivatives.gradient, locals);
        let (for_pullback, pullback) = self.write(&derivatives.pullback, locals);
        let (in_inputs, in_constants) = pullback.split_at(inputs.len());
        let [id, m, c] = [id, inputs.len(), constants.len()].map(number);
        let arguments =
            quote!(&[#(#inputs),*]: &[#lane; #m], &[#(#constants),*]: &[#lane; #c], parameters: &[#lane]);
        let hessian = derivatives.expansion.as_ref().map(|program| {
            let (statements, outputs) = self.write(program, locals);
            let mut rows = outputs.chunks(inputs.len()).map(|row| quote!([#(#row),*]));
            let gradient = rows.next();
            quote! {
                impl<#t, const #n: usize> #rt::ClosedHessian<#id, #m, #c> for #net<#t, #n> {
                    #[inline(always)]
                    fn expansion<#lane: #rt::Lane>(#arguments) -> ([#lane; #m], [[#lane; #m]; #m]) {
                        #statements (#gradient, [#(#rows),*])
                    }
                }
            }
        });
        quote! {
            impl<#t, const #n: usize> #rt::ClosedForm<#id, #m, #c> for #net<#t, #n> {
                #[inline(always)]
                fn value<#lane: #rt::Lane>(#arguments) -> #lane { #for_value #(#value)* }
                #[inline(always)]
                fn gradient<#lane: #rt::Lane>(#arguments) -> [#lane; #m] { #for_gradient [#(#gradient),*] }
                #[inline(always)]
                fn pullback<#lane: #rt::Lane>(#arguments, u: &[#lane; #m]) -> ([#lane; #m], [#lane; #c]) {
                    #for_pullback ([#(#in_inputs),*], [#(#in_constants),*])
                }
            }
            #hessian
        }
    }

    fn features(&self, id: usize, features: &Features) -> TokenStream {
        let Names { net, rt, t, n, lane, .. } = &self.names;
        let mut locals = self.locals(&features.inputs, &[], &features.declared);
        let [stage, x, finish] = ["stage", "x", "finish"].map(|name| locals.namer.fresh(name));
        let Locals { inputs, constants, slopes, cotangents, .. } = &locals;
        let names = [quote!(Values), quote!(Gradient), quote!(Tangents), quote!(Pullback)];
        let stages = names.iter().zip(&features.stages).map(|(name, program)| {
            let ((statements, outputs), places) = (self.write(program, &locals), (0..).map(number));
            quote!(#rt::Stage::#name => { #statements #(#finish(#places, #outputs);)* })
        });
        let ([id, c], places) = ([id, constants.len()].map(number), (0..).map(number));
        quote! {
            impl<#t, const #n: usize> #rt::ClosedFeatures<#id, #c> for #net<#t, #n> {
                #[inline(always)]
                fn run<#lane: #rt::Lane>(
                    #stage: #rt::Stage,
                    #x: &[#lane],
                    &[#(#constants),*]: &[#lane; #c],
                    parameters: &[#lane],
                    [u, #slopes, #cotangents]: [&[#lane]; 3],
                    mut #finish: impl ::core::ops::FnMut(usize, #lane),
                ) {
                    #(let #inputs = #x[#places];)*
                    match #stage { #(#stages)* }
                }
            }
        }
    }
}
