//! What a network's weights are, as plain data. Files, initial weights and `fit` work from it.

mod cursor;
mod name;
mod room;

pub use cursor::{Placed, Tensors};
pub use name::Name;
#[doc(hidden)]
pub use room::Room;

use core::ops::Range;

use crate::blocks::flow_room;
use crate::flat::{self, Flat};
use crate::maths::Real;
use crate::potentials::features;

/// A network's description.
#[derive(Clone, Copy, Debug)]
pub struct Layout<'a> {
    /// The whole definition on one line, the same for both spellings. `{}` stands for a Rust constant.
    pub formula: &'a str,
    /// The value of each `{}` in the formula.
    pub constants: &'a [f64],
    /// The names of the family's parameters.
    pub parameters: &'a [&'a str],
    /// Bit i is set if position i, counted from 0, is an angle.
    pub angles: u128,
    /// The part C, if the network is C⁻¹ ∘ A ∘ C in learned coordinates. It then keeps the form that C pulls back,
    /// and not Ω.
    pub coordinates: Option<&'a str>,
    /// The struct's fields, in order.
    pub fields: &'a [Field<'a>],
}

impl<'a> Layout<'a> {
    /// Every tensor that has weights, in the order of `params()`.
    pub const fn tensors(&self) -> Tensors<'a> {
        Tensors::of(self.fields)
    }

    pub(crate) const fn weights(&self) -> usize {
        let (mut total, mut i) = (0, 0);
        while i < self.fields.len() {
            total += self.fields[i].group.weights() * product(self.fields[i].copies);
            i += 1;
        }
        total
    }

    /// Calls `frozen` with the place in `params()` of each tensor that one of `names` [names](Placed::is_named).
    ///
    /// # Errors
    /// The first name that stands for no tensor.
    pub fn freeze<'n>(
        &self,
        names: impl IntoIterator<Item = &'n str>,
        mut frozen: impl FnMut(Range<usize>),
    ) -> Result<(), Name<32>> {
        for name in names {
            let mut tensors = self.tensors().filter(|tensor| tensor.is_named(name)).peekable();
            tensors.peek().ok_or_else(|| Name::of(name))?;
            tensors.for_each(|tensor| frozen(tensor.range()));
        }
        Ok(())
    }

    /// The positions that are angles, counted from 0.
    pub fn angle_indices(&self) -> impl Iterator<Item = usize> + use<> {
        let angles = self.angles;
        (0..u128::BITS as usize).filter(move |&i| has_bit(angles, i))
    }

    /// Room for what any one block on `n` planes keeps between its map and its pullback.
    pub(crate) const fn room(&self, n: usize) -> Room {
        let (mut most, mut sum, mut i) = (Room::NONE, Room::NONE, 0);
        while i < self.fields.len() {
            // The terms of a sum are neighbours of one name, and are all in use at once.
            let field = &self.fields[i];
            let same = i > 0 && crate::text::equal(field.name, self.fields[i - 1].name);
            sum = if same { sum.plus(field.room) } else { field.room };
            most = most.max(sum);
            i += 1;
        }
        most.plus(Room::arrays(1, n))
    }

    /// The most weights that one matrix of a dense layer has, or 0 if there is none.
    pub(crate) const fn largest_matrix(&self) -> usize {
        let (mut most, mut i) = (0, 0);
        while i < self.fields.len() {
            let mut next = Some(self.fields[i].group);
            while let Some(Group { is_layer: true, tensors: [matrix, ..], next: after }) = next {
                most = if product(matrix.shape) > most { product(matrix.shape) } else { most };
                next = *after;
            }
            i += 1;
        }
        most
    }
}

const fn product(lengths: &[usize]) -> usize {
    match lengths {
        [] => 1,
        [first, rest @ ..] => *first * product(rest),
    }
}

#[inline(always)]
pub(crate) const fn has_bit(mask: u128, i: usize) -> bool {
    mask != 0 && i < u128::BITS as usize && mask >> i & 1 == 1
}

/// One field of a network: a term of a potential, a block's own weights, or a declared constant.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// The name in the formula, in ASCII.
    pub name: &'a str,
    /// Tells apart two terms of one kind in a sum. Usually empty.
    pub term: &'a str,
    /// The lengths of the arrays that copy it, the outermost first.
    pub copies: &'a [usize],
    /// The named parts that use it.
    pub parts: &'a [&'a str],
    /// Which of its inputs are angles.
    pub angles: u128,
    /// Which of the family's parameters it is given. A dense layer's inputs are x, with the cosine in
    /// place of an angle, then each angle's sine, then these.
    pub given: u32,
    /// Whether its inputs are features that `of` gives.
    pub has_features: bool,
    group: &'a Group<'a>,
    room: Room,
}

impl<'a> Field<'a> {
    #[doc(hidden)]
    pub const fn of<W: Weights>(name: &'a str) -> Self {
        Self {
            name,
            term: "",
            copies: &[],
            parts: &[],
            angles: W::ANGLES,
            given: W::GIVEN,
            has_features: false,
            group: W::GROUP,
            room: W::ROOM,
        }
    }

    #[doc(hidden)]
    pub const fn new(name: &'a str, group: &'a Group<'a>) -> Self {
        Self {
            name,
            term: "",
            copies: &[],
            parts: &[],
            angles: 0,
            given: 0,
            has_features: false,
            group,
            room: Room::NONE,
        }
    }

    #[doc(hidden)]
    pub const fn inputs(self, angles: u128, given: u32, room: Room) -> Self {
        Self { angles, given, room, ..self }
    }

    #[doc(hidden)]
    pub const fn features(self, groups: usize, width: usize) -> Self {
        Self { has_features: true, room: features::room(self.room, (groups, width)), ..self }
    }

    /// A term of a flow's Hamiltonian. Just one term of a sum gives the number of `inputs`, and the others 0.
    #[doc(hidden)]
    pub const fn in_flow(self, inputs: usize) -> Self {
        Self { room: self.room.times(2).plus(flow_room(inputs)), ..self }
    }

    #[doc(hidden)]
    pub const fn term(self, term: &'a str) -> Self {
        Self { term, ..self }
    }

    #[doc(hidden)]
    pub const fn copies(self, copies: &'a [usize]) -> Self {
        Self { copies, ..self }
    }

    #[doc(hidden)]
    pub const fn parts(self, parts: &'a [&'a str]) -> Self {
        Self { parts, ..self }
    }
}

/// The type of a field.
#[doc(hidden)]
pub trait Weights {
    /// Its tensors, in the order of memory.
    const GROUP: &'static Group<'static>;
    /// What it keeps between its gradient and its pullback.
    const ROOM: Room = Room::NONE;
    /// See [`Field::angles`].
    const ANGLES: u128 = 0;
    /// See [`Field::given`].
    const GIVEN: u32 = 0;
}

/// A field as a kernel reads it.
#[doc(hidden)]
pub trait FieldRef<T>: Copy {
    /// Whether the compiler knows that it has no angles and is given no parameters.
    const PLAIN: bool;
    /// Its weights, in the order of its tensors. Other numbers may follow them.
    fn numbers(&self) -> &[T];
    /// See [`Field::angles`].
    fn angles(self) -> u128;
    /// See [`Field::given`].
    fn given(self) -> u32;
}

impl<T: Real, W: Weights + Flat<T>> FieldRef<T> for &W {
    const PLAIN: bool = W::ANGLES == 0 && W::GIVEN == 0;
    #[inline(always)]
    fn numbers(&self) -> &[T] {
        flat::numbers(*self)
    }
    #[inline(always)]
    fn angles(self) -> u128 {
        W::ANGLES
    }
    #[inline(always)]
    fn given(self) -> u32 {
        W::GIVEN
    }
}

/// Some tensors, and a link to more. Constants of generic types can be linked, but not concatenated.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    pub(crate) tensors: &'a [Tensor<'a>],
    pub(crate) is_layer: bool,
    pub(crate) next: Option<&'a Group<'a>>,
}

impl<'a> Group<'a> {
    pub const fn of(tensors: &'a [Tensor<'a>]) -> Self {
        Self { tensors, is_layer: false, next: None }
    }

    /// The tensors of a dense layer, and the layers after it.
    pub const fn layer(tensors: &'a [Tensor<'a>], next: Option<&'a Self>) -> Self {
        Self { tensors, is_layer: true, next }
    }

    const fn weights(&self) -> usize {
        let (mut total, mut i) = (if let Some(next) = self.next { next.weights() } else { 0 }, 0);
        while i < self.tensors.len() {
            total += product(self.tensors[i].shape);
            i += 1;
        }
        total
    }
}

/// A tensor within a field.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Tensor<'a> {
    pub(crate) name: &'a str,
    pub(crate) shape: &'a [usize],
    pub(crate) role: Role,
}

impl<'a> Tensor<'a> {
    pub const fn new(name: &'a str, shape: &'a [usize], role: Role) -> Self {
        Self { name, shape, role }
    }

    pub const fn constant(name: &'a str, initial: f64) -> Self {
        Self { name, shape: &[], role: Role::Constant(initial) }
    }
}

/// What a tensor does, which decides how it starts and how it scales with the data's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The weights of an `mlp`'s first layer, [out, in].
    Input,
    /// The weights of a later layer, [out, in].
    Hidden,
    /// A layer's bias, \[out\].
    Bias,
    /// The weights of an `mlp`'s last layer, [1, in].
    Output,
    /// The matrix of `quad`, [N, N]. S is its symmetric part.
    Quadratic,
    /// The c of `quad`, \[N\].
    Linear,
    /// The derivative of `Quadratic` in each given parameter, [E, N, N].
    GivenQuadratic,
    /// The derivative of `Linear` in each given parameter, [E, N].
    GivenLinear,
    /// The w of `poly`, \[N\].
    Combination,
    /// The c of `poly`, or the g₀ of `pMix`, a scalar.
    Offset,
    /// The coefficients of `poly`, of the powers 1 to D, \[D\].
    Coefficients,
    /// The derivative of `Coefficients` in each given parameter, [E, D].
    GivenCoefficients,
    /// The rows a and b of a `Ridge`, [2, N].
    Direction,
    /// The q and the p about which `Rot` turns, [2, N].
    Centre,
    /// For `Rot`, ln r of each plane, whose circles are those of (q/r, p r), \[N\].
    LogAspect,
    /// The rows a, b and d of `pMix`, [3, N].
    Mixing,
    /// The g of `Damp`, a scalar.
    Rate,
    /// A trained scalar constant, with its initial value.
    Constant(f64),
}
