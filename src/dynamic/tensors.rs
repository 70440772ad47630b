//! The layout of a plan's weights, and the terms of potentials that read them.
//!
//! The macro's networks have the same tensors in their types. The laws compare the two.

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};
use symplecto_runtime::interpreter::{self, ActivationKind, Slot, Term};
use symplecto_runtime::layout::{Field, Group, Layout, Role, Room, Tensor};
use symplecto_syntax::ast::{Block, Shape, Size};
use symplecto_syntax::fields::{self, Kind};
use symplecto_syntax::limits;
use symplecto_syntax::plan::Plan;
use symplecto_syntax::symbolic::Features;

use super::DefinitionError;
use super::schedule::Places;

self_cell!(
    /// A layout, with the memory that it borrows.
    pub struct OwnedLayout {
        owner: MutBorrow<Bump>,
        #[covariant]
        dependent: Layout,
    }
);

/// Where the weights are.
#[derive(Default)]
pub struct Placement {
    /// One for each field.
    pub slots: Vec<Slot>,
    /// One for each name with weights.
    pub potentials: Vec<Vec<Term>>,
    pub weights: usize,
    tensors: usize,
}

impl OwnedLayout {
    pub fn of(
        plan: &Plan,
        fields: &[fields::Field],
        formula: &str,
        planes: usize,
    ) -> Result<(Self, Placement), DefinitionError> {
        let mut placement =
            Placement { potentials: vec![Vec::new(); plan.owners.len()], ..Placement::default() };
        let layout = Self::try_new(MutBorrow::new(Bump::new()), |arena| {
            let arena = &*arena.borrow_mut();
            let mut names = plan.parameters.iter().map(|name| &*arena.alloc_str(&name.text));
            let parts: Vec<_> = plan.parts.iter().map(|part| &*arena.alloc_str(&part.name.text)).collect();
            let mut users = (usize::MAX, &[][..]);
            let described = fields.iter().map(|field| {
                if users.0 != field.owner {
                    let indices = Vec::from_iter(plan.parts_with(field.owner));
                    users = (field.owner, arena.alloc_slice_fill_iter(indices.into_iter().map(|i| parts[i])));
                }
                Ok(placement.add(arena, plan, fields, planes)?.parts(users.1))
            });
            let fields = arena.alloc_slice_copy(&described.collect::<Result<Vec<_>, DefinitionError>>()?);
            let parameters = arena.alloc_slice_fill_iter(&mut names);
            let formula = arena.alloc_str(formula);
            let coordinates = plan.coordinates.map(|part| parts[part]);
            Ok::<_, DefinitionError>(Layout {
                formula,
                constants: &[],
                parameters,
                angles: plan.angles,
                coordinates,
                fields,
            })
        })?;
        Ok((layout, placement))
    }
}

impl Placement {
    /// Places the next of `fields` after the others, and describes it.
    fn add<'a>(
        &mut self,
        arena: &'a Bump,
        plan: &Plan,
        fields: &[fields::Field],
        planes: usize,
    ) -> Result<Field<'a>, DefinitionError> {
        let field = &fields[self.slots.len()];
        let owner = &plan.owners[field.owner];
        let (given, of) = if let Kind::Learned { given, features, .. } = field.kind {
            (given, features)
        } else {
            (0, None)
        };
        let inputs = of.map_or(owner.inputs(planes), |of| of.width);
        let features = inputs + (field.angles.count_ones() + given.count_ones()) as usize;

        let mut tensors = Tensors { arena, weights: 0, count: 0 };
        let group = tensors.of(field.kind, planes, inputs, features);
        let copies = &*arena.alloc_slice_fill_iter(field.copies.iter().map(Size::at_least));
        let count: usize = copies.iter().product();
        let stride = if copies.is_empty() { 0 } else { tensors.weights };
        let slot = Slot { offset: self.weights, stride, angles: field.angles, given };
        self.weights = self.weights.saturating_add(tensors.weights.saturating_mul(count));
        self.tensors += tensors.count * count;
        if self.weights > limits::WEIGHTS || self.tensors > limits::TENSORS {
            let (name, weights, tensors) = (&owner.name, limits::WEIGHTS, limits::TENSORS);
            let message = format!(
                "a network made at run time may have at most {weights} weights, in {tensors} tensors; with `{}` it has more",
                name.text
            );
            return Err(name.place.error(message).into());
        }

        self.slots.push(slot);
        let places = Places { fields, slots: &self.slots, own: slot.offset };
        let mut term = shape(field.kind, features, places).map(|shape| Term::new(shape, slot, inputs));
        let room = term.as_ref().map_or(Room::NONE, |term| term.room);
        let mut described =
            Field::new(arena.alloc_str(&owner.name.text), group).inputs(field.angles, given, room);
        if let Some(of) = of {
            described = described.features(of.groups, of.width);
            term = term.map(|learned| Term::new(featured(of, learned, places), slot, inputs));
        }
        let terms = &mut self.potentials[field.owner];
        if owner.blocks == [Block::Flow] {
            described = described.in_flow(if terms.is_empty() { owner.inputs(planes) } else { 0 });
        }
        terms.extend(term);
        Ok(described.term(arena.alloc_str(field.label.as_deref().unwrap_or(""))).copies(copies))
    }
}

fn featured(of: &Features, learned: Term, places: Places) -> interpreter::Shape {
    let constants = of.declared.iter().map(|&owner| places.declared(owner)).collect();
    let stages = of.stages.each_ref().map(|stage| places.program(stage));
    let groups = interpreter::FeatureGroups { groups: of.groups, width: of.width, constants, stages };
    interpreter::Shape::Featured(Box::new((groups, learned)))
}

/// The term that a field is, without its features, unless it is none.
fn shape(kind: Kind, features: usize, places: Places) -> Option<interpreter::Shape> {
    Some(match kind {
        Kind::Learned { shape: Shape::Mlp { widths, activation }, .. } => {
            let activation = match *activation {
                "tanh" => ActivationKind::Tanh,
                "sigmoid" => ActivationKind::Sigmoid,
                "softplus" => ActivationKind::Softplus,
                "sin" => ActivationKind::Sin,
                other => unreachable!("the parser knows no activation {other}"),
            };
            interpreter::Shape::Mlp {
                features,
                widths: widths.iter().map(Size::at_least).collect(),
                activation,
            }
        }
        Kind::Learned { shape: Shape::Poly { degree }, .. } => {
            interpreter::Shape::Poly { degree: degree.at_least() }
        }
        Kind::Learned { shape: Shape::Quad, .. } => interpreter::Shape::Quad,
        Kind::Constants(formula) => {
            let derivatives = &formula.derivatives;
            let [value, gradient, pullback] =
                [&derivatives.value, &derivatives.gradient, &derivatives.pullback]
                    .map(|program| places.program(program));
            let declared = derivatives.declared.iter().map(|&owner| places.declared(owner));
            interpreter::Shape::Formula(Box::new(interpreter::Formula {
                inputs: formula.inputs.len(),
                constants: (places.own..).take(formula.constants.len()).chain(declared).collect(),
                has_field: !formula.constants.is_empty(),
                value,
                gradient,
                pullback,
                expansion: derivatives.expansion.as_ref().map(|program| places.program(program)),
            }))
        }
        Kind::Direction | Kind::Ellipses | Kind::Mixing | Kind::Rate | Kind::Declared(_) => return None,
    })
}

/// Lists the tensors of one copy of a field, and counts them and their weights.
struct Tensors<'a> {
    arena: &'a Bump,
    weights: usize,
    count: usize,
}

impl<'a> Tensors<'a> {
    fn list(&mut self, tensors: &[(&'a str, &[usize], Role)]) -> &'a [Tensor<'a>] {
        let arena = self.arena;
        arena.alloc_slice_fill_iter(tensors.iter().map(|&(name, shape, role)| {
            let weights = shape.iter().fold(1, |product: usize, &len| product.saturating_mul(len));
            (self.weights, self.count) =
                (self.weights.saturating_add(weights), self.count + usize::from(weights > 0));
            Tensor::new(name, arena.alloc_slice_copy(shape), role)
        }))
    }

    /// For `n` planes, and a potential of `m` inputs that an `mlp` would make into `features`.
    fn of(&mut self, kind: Kind, n: usize, m: usize, features: usize) -> &'a Group<'a> {
        let tensors = match kind {
            Kind::Learned { shape, given, .. } => match (shape, given.count_ones() as usize) {
                (Shape::Mlp { widths, .. }, _) => return self.layers(features, widths, Role::Input),
                (Shape::Poly { degree }, g) => self.list(&[
                    ("combination", &[m], Role::Combination),
                    ("offset", &[], Role::Offset),
                    ("coefficients", &[degree.at_least()], Role::Coefficients),
                    ("given_coefficients", &[g, degree.at_least()], Role::GivenCoefficients),
                ]),
                (Shape::Quad, g) => self.list(&[
                    ("quadratic", &[m, m], Role::Quadratic),
                    ("linear", &[m], Role::Linear),
                    ("given_quadratic", &[g, m, m], Role::GivenQuadratic),
                    ("given_linear", &[g, m], Role::GivenLinear),
                ]),
            },
            Kind::Constants(_) | Kind::Declared(_) => {
                let (arena, constants) = (self.arena, kind.constants().into_iter().flatten());
                let constants = constants
                    .map(|(name, start)| (&*arena.alloc_str(name), &[][..], Role::Constant(start.scale)));
                self.list(&Vec::from_iter(constants))
            }
            Kind::Direction => self.list(&[("direction", &[2, n], Role::Direction)]),
            Kind::Ellipses => {
                self.list(&[("centre", &[2, n], Role::Centre), ("log_aspect", &[n], Role::LogAspect)])
            }
            Kind::Mixing => {
                self.list(&[("mixing", &[3, n], Role::Mixing), ("mixing_offset", &[], Role::Offset)])
            }
            Kind::Rate => self.list(&[("", &[], Role::Rate)]),
        };
        self.arena.alloc(Group::of(tensors))
    }

    fn layers(&mut self, inputs: usize, widths: &[Size], role: Role) -> &'a Group<'a> {
        let group = match widths {
            [] => Group::layer(self.list(&[("weight", &[1, inputs], Role::Output)]), None),
            [width, later @ ..] => {
                let width = width.at_least();
                let tensors =
                    self.list(&[("weight", &[width, inputs], role), ("bias", &[width], Role::Bias)]);
                Group::layer(tensors, Some(self.layers(width, later, Role::Hidden)))
            }
        };
        self.arena.alloc(group)
    }
}
