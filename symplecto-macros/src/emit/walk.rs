//! The two walks over the blocks, of the network and of each named part.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::names::Names;
use super::{Emitter, arithmetic, number};
use symplecto_syntax::ast::{Block, Shape};
use symplecto_syntax::plan::{Part, Step, Term};
use symplecto_syntax::symbolic::{Factor, Leaf};

/// A shared part of more blocks than this is a function of its own, so that code grows linearly.
const INLINED_BLOCKS: usize = 8;
/// A longer list is cut into functions, because optimising one function takes more than linear time.
const STATEMENTS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum Order {
    FirstToLast,
    LastToFirst,
}

impl Order {
    fn name(self) -> &'static str {
        if self == Self::FirstToLast { "first_to_last" } else { "last_to_first" }
    }

    fn reversed_if(self, reverse: bool) -> Self {
        if (self == Self::FirstToLast) == reverse { Self::LastToFirst } else { Self::FirstToLast }
    }
}

const ORDERS: [Order; 2] = [Order::FirstToLast, Order::LastToFirst];

#[derive(Clone, Copy)]
struct Context {
    order: Order,
    /// The number of arrays around the step.
    depth: usize,
    /// Whether a `sign` is in scope, which is −1 in a part's inverse.
    signed: bool,
}

impl Emitter<'_> {
    pub(super) fn walks(&self) -> TokenStream {
        let whole = self
            .walk_impl(0, |order| self.body(&self.plan.steps, Context { order, depth: 0, signed: false }));
        let parts = self.plan.parts.iter().enumerate().map(|(index, part)| {
            let walk = self.walk_impl(index + 1, |order| {
                let (function, indices) = (function(part, order), (0..part.copies.len()).map(number));
                quote!(self.#function(pass, #(copy[#indices],)* 1.0);)
            });
            let functions = self.part_functions(index, part);
            quote!(#functions #walk)
        });
        whole.into_iter().chain(parts.flatten()).collect()
    }

    fn generics(&self) -> TokenStream {
        let Names { rt, t, n, pass_type, .. } = &self.names;
        quote!(<#pass_type: #rt::Pass<#t, #rt::Const<#n>>>)
    }

    fn walk_impl(&self, id: usize, body: impl Fn(Order) -> TokenStream) -> TokenStream {
        let (Names { net, rt, t, n, pass_type, .. }, k) = (&self.names, number(self.plan.parameters.len()));
        let indexed = id > 0 && !self.plan.parts[id - 1].copies.is_empty();
        let (id, generics, copy) =
            (number(id), self.generics(), if indexed { quote!(copy) } else { quote!(_) });
        let functions = ORDERS.map(|order| {
            let (name, body) = (format_ident!("{}", order.name()), body(order));
            quote!(#[inline(always)] fn #name #generics(&self, pass: &mut #pass_type, #copy: &[usize]) { #body })
        });
        quote!(impl<#t: #rt::Real, const #n: usize> #rt::Walk<#t, #n, #k, #id> for #net<#t, #n> { #(#functions)* })
    }

    fn part_functions(&self, index: usize, part: &Part) -> TokenStream {
        let Names { net, rt, t, n, pass_type, indices, .. } = &self.names;
        let (depth, generics) = (part.copies.len(), self.generics());
        let indices = &indices[..depth];
        let is_call = |step: &&Step| matches!(step, Step::Part { part, .. } if *part == index);
        let outlined =
            part.written > INLINED_BLOCKS && self.plan.all_steps().into_iter().filter(is_call).count() > 1;
        let functions = ORDERS.map(|order| {
            let (name, mut body) =
                (function(part, order), self.body(&part.steps, Context { order, depth, signed: true }));
            if outlined {
                body = outline(&body);
            }
            quote! {
                #[inline(always)]
                fn #name #generics(&self, pass: &mut #pass_type, #(#indices: usize,)* sign: f64) { #body }
            }
        });
        quote!(impl<#t: #rt::Real, const #n: usize> #net<#t, #n> { #(#functions)* })
    }

    fn body(&self, steps: &[Step], context: Context) -> TokenStream {
        let is_read = |k| Step::flatten(steps).iter().any(|step| step.reads(Leaf::Parameter(k)));
        let parameters = self.names.parameters.iter().enumerate().filter(|&(k, _)| is_read(k));
        let (indices, names): (Vec<_>, Vec<_>) = parameters.map(|(k, name)| (number(k), name)).unzip();
        let steps = self.steps(steps, context);
        quote!(#(let #names = pass.parameter(#indices);)* #steps)
    }

    fn steps(&self, steps: &[Step], context: Context) -> TokenStream {
        let mut statements: Vec<_> = steps.iter().map(|step| self.step(step, context)).collect();
        if context.order == Order::LastToFirst {
            statements.reverse();
        }
        if statements.len() <= STATEMENTS {
            return quote!(#(#statements)*);
        }
        statements.chunks(STATEMENTS).map(|chunk| outline(&quote!(#(#chunk)*))).collect()
    }

    fn step(&self, step: &Step, context: Context) -> TokenStream {
        match step {
            Step::Block { kind, owner, factor } => {
                let (block, value) = (self.block(*kind, *owner), self.factor(factor, context.signed));
                let (bar, add) = (&self.names.by_factor, factor.slopes.iter());
                let add = add.map(|(constant, slope)| {
                    let slope = Factor { scale: factor.scale * slope.scale, ..slope.clone() };
                    let (constant, slope) = (self.declared(*constant), self.factor(&slope, context.signed));
                    quote!(pass.add_gradient(&#constant, #bar, #slope);)
                });
                let train =
                    (add.len() > 0).then(|| quote!({ let #bar = pass.by_factor(#block, #value); #(#add)* }));
                quote!(pass.block(#block, #value); #train)
            }
            Step::Flip => quote!(pass.flip();),
            Step::Part { part, inverse } => {
                let part = &self.plan.parts[*part];
                let function = function(part, context.order.reversed_if(*inverse));
                let indices = &self.names.indices[..part.copies.len()];
                let (minus, sign) =
                    (inverse.then(|| quote!(-)), if context.signed { quote!(sign) } else { quote!(1.0) });
                quote!(self.#function(pass, #(#indices,)* #minus #sign);)
            }
            Step::Repeat { count, steps } => {
                let (count, body) = (arithmetic::size(count), self.steps(steps, context));
                quote!(for _ in 0..#count { #body })
            }
            Step::Copies { count, descending, steps } => {
                let (count, index) = (arithmetic::size(count), &self.names.indices[context.depth]);
                let order = context.order.reversed_if(*descending);
                if let [Step::Block { kind: Block::Ridge, owner, factor }] = &steps[..]
                    && let [Term::Learned { shape: Shape::Poly { .. }, .. }] =
                        self.plan.owners[*owner].terms[..]
                    && factor.slopes.is_empty()
                {
                    let (ridge, factor) =
                        (self.block(Block::Ridge, *owner), self.factor(factor, context.signed));
                    let turn =
                        (order == Order::LastToFirst).then(|| quote!(let #index = #count - 1 - #index;));
                    return quote!(pass.ridges(#count, #[inline(always)] |#index| { #turn #ridge }, #factor););
                }
                let body = self.steps(steps, Context { depth: context.depth + 1, ..context });
                match order {
                    Order::FirstToLast => quote!(for #index in 0..#count { #body }),
                    Order::LastToFirst => quote!(for #index in (0..#count).rev() { #body }),
                }
            }
        }
    }
}

fn outline(statements: &TokenStream) -> TokenStream {
    quote!(pass.outline(#[inline(always)] |pass| { #statements });)
}

fn function(part: &Part, order: Order) -> proc_macro2::Ident {
    format_ident!("{}_{}", part.name.text.to_lowercase(), order.name())
}
