//! The weights of a dense potential, as a list of types.

use core::marker::PhantomData;

use super::layer::{Hidden, Layers, Linear};
use super::mlp::{self, MlpKernel, MlpShape};
use crate::dim::{Const, Plus};
use crate::flat::{Flat, flat};
use crate::layout::{Group, Role, Room, Tensor, Weights};
use crate::maths::Activation;

/// `O` neurons on `I` + `X` inputs, and the layers after them. `I + X` cannot be written in a type, hence two
/// arrays of rows.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Layer<T, const I: usize, const X: usize, const O: usize, Next> {
    weight: [[T; O]; I],
    extra_weight: [[T; O]; X],
    bias: [T; O],
    next: Next,
}
flat!([const I: usize, const X: usize, const O: usize, Next: Flat<T>] Layer<T, I, X, O, Next>);

/// The last layer.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Output<T, const I: usize> {
    weight: [T; I],
}
flat!([const I: usize] Output<T, I>);

/// The weights of a list of layers.
pub trait LayerWeights {
    /// Their widths.
    type Layers: Layers;
    /// The one value of that type.
    const LAYERS: Self::Layers;
    /// Their tensors, where another layer comes first.
    const GROUP: &'static Group<'static>;
    /// One array for each hidden layer.
    const NEURONS: Room;
}

impl<T, const I: usize> LayerWeights for Output<T, I> {
    type Layers = Linear;
    const LAYERS: Linear = Linear;
    const GROUP: &'static Group<'static> =
        &Group::layer(&[Tensor::new("weight", &[1, I], Role::Output)], None);
    const NEURONS: Room = Room::NONE;
}

impl<T, const I: usize, const X: usize, const O: usize, Next: LayerWeights> LayerWeights
    for Layer<T, I, X, O, Next>
{
    type Layers = Hidden<Const<O>, Next::Layers>;
    const LAYERS: Self::Layers = Hidden(Const, Next::LAYERS);
    const GROUP: &'static Group<'static> = &Group::layer(
        &[Tensor::new("weight", &[O, I + X], Role::Hidden), Tensor::new("bias", &[O], Role::Bias)],
        Some(Next::GROUP),
    );
    const NEURONS: Room = Next::NEURONS.plus(Room::arrays(1, O));
}

/// The layers `L` with the activation `A`. The first layer has an extra input for each bit of the masks.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Mlp<L, A, const ANGLES: u128 = 0, const GIVEN: u32 = 0>(L, PhantomData<A>);
flat!([L: Flat<T>, A, const ANGLES: u128, const GIVEN: u32] Mlp<L, A, ANGLES, GIVEN>);

impl<L, A, const ANGLES: u128, const GIVEN: u32> Mlp<L, A, ANGLES, GIVEN> {
    /// The potential that has these weights.
    #[inline(always)]
    pub fn kernel(&self) -> MlpKernel<&Self> {
        MlpKernel(self)
    }
}

impl<
    T,
    const N: usize,
    const X: usize,
    const O: usize,
    Next: LayerWeights,
    A: Activation,
    const ANGLES: u128,
    const GIVEN: u32,
> Weights for Mlp<Layer<T, N, X, O, Next>, A, ANGLES, GIVEN>
{
    const GROUP: &'static Group<'static> = &Group::layer(
        &[Tensor::new("weight", &[O, N + X], Role::Input), Tensor::new("bias", &[O], Role::Bias)],
        Some(Next::GROUP),
    );
    const ROOM: Room = mlp::room(N, X, Layer::<T, N, X, O, Next>::NEURONS, A::FROM_VALUE);
    const ANGLES: u128 = ANGLES;
    const GIVEN: u32 = GIVEN;
}

impl<
    T,
    const N: usize,
    const X: usize,
    const O: usize,
    Next: LayerWeights,
    A: Activation,
    const ANGLES: u128,
    const GIVEN: u32,
> MlpShape for &Mlp<Layer<T, N, X, O, Next>, A, ANGLES, GIVEN>
{
    const ROOM: Room = <Mlp<Layer<T, N, X, O, Next>, A, ANGLES, GIVEN> as Weights>::ROOM;
    type Features = Plus<Const<N>, Const<X>>;
    type Layers = Hidden<Const<O>, Next::Layers>;
    type Activation = A;

    #[inline(always)]
    fn shape(self) -> (Self::Features, Self::Layers, A) {
        (Plus(Const, Const), Layer::<T, N, X, O, Next>::LAYERS, A::default())
    }
}
