//! An `mlp` whose widths and activation are data.

use crate::dim::{Dyn, Filling, Len};
use crate::engine::{Engine, NeuronLanes, apart, once, outline, split_end};
use crate::flat;
use crate::layout::{FieldRef, Room};
use crate::maths::{AnyActivation, Lane, Sigmoid, Sin, Softplus, Tanh};
use crate::potentials::Backprop;
use crate::potentials::layer::{Entry, Hidden, Layers, Linear, arrays};
use crate::potentials::mlp::MlpShape;

#[derive(Clone, Copy, Debug)]
pub enum ActivationKind {
    Tanh,
    Sigmoid,
    Softplus,
    Sin,
}

macro_rules! by_kind {
    ($kind:ident.$($call:tt)*) => {
        match $kind {
            ActivationKind::Tanh => Tanh.$($call)*,
            ActivationKind::Sigmoid => Sigmoid.$($call)*,
            ActivationKind::Softplus => Softplus.$($call)*,
            ActivationKind::Sin => Sin.$($call)*,
        }
    };
}

impl AnyActivation for ActivationKind {
    #[inline(always)]
    fn follows_from_value(self) -> bool {
        by_kind!(self.follows_from_value())
    }
    #[inline(always)]
    fn activate<L: Lane>(self, h: &mut [L], slopes: &mut [L]) {
        by_kind!(self.activate(h, slopes))
    }
    #[inline(always)]
    fn as_constant(self, mut work: impl FnMut(Self)) {
        match self {
            Self::Tanh => work(Self::Tanh),
            Self::Sigmoid => work(Self::Sigmoid),
            Self::Softplus => work(Self::Softplus),
            Self::Sin => work(Self::Sin),
        }
    }
    #[inline(always)]
    fn slope<L: Lane>(self, value: L, kept: L) -> L {
        by_kind!(self.slope(value, kept))
    }
    #[inline(always)]
    fn bend<L: Lane>(self, value: L, slope: L, g: L, delta: L) -> L {
        by_kind!(self.bend(value, slope, g, delta))
    }
}

/// The widths of the hidden layers that are left.
#[derive(Clone, Copy)]
pub struct Widths<'a> {
    widths: &'a [usize],
    /// Whether all lanes have the same inputs.
    uniform: bool,
}

impl Widths<'_> {
    #[inline(always)]
    fn first(self) -> Hidden<Dyn, Self> {
        Hidden(Dyn(self.widths[0]), Self { widths: &self.widths[1..], uniform: false })
    }

    /// Takes the first lane through the kernels for one point, and then gives every lane their results.
    #[inline(always)]
    fn uniform_gradient<E: Engine, A: AnyActivation>(
        self,
        Entry { e, activation, inputs, weights }: Entry<E, A, Dyn>,
        x: &[E::Number],
        mut memo: &mut [E::Unit],
        out: &mut [E::Unit],
    ) {
        let (vector, span) = (e.zero_cell(), E::Cell::WIDTH);
        let point = flat::unpack_mut(split_end(&mut memo, inputs.units(span)));
        for i in 0..inputs.0 {
            point[i] = flat::unpack(x)[i * span];
        }
        let entry = Entry { e: NeuronLanes::<_, false>(vector), activation, inputs, weights };
        self.gradient_into(entry, point, as_vectors(vector, memo), as_vectors(vector, out));
        spread(out, 0, 0, inputs.0);

        let (arrays, mut from, mut to) = (arrays(activation.follows_from_value()), 0, 0);
        for width in self.widths {
            (from, to) = (from + arrays * width.div_ceil(span), to + arrays * width);
        }
        for &width in self.widths.iter().rev() {
            for _ in 0..arrays {
                (from, to) = (from - width.div_ceil(span), to - width);
                spread(memo, from, to, width);
            }
        }
    }
}

#[inline(always)]
fn as_vectors<L: Lane, W: Lane<Real = L::Real>>(vector: W, units: &mut [L]) -> &mut [W] {
    let len = units.len();
    flat::take(vector, &mut flat::flatten_mut(flat::unpack_mut(units)), len)
}

/// Gives each of the `len` numbers from unit `from` on a unit of its own, from unit `to` on. Going backwards, it
/// overwrites none that it has yet to read.
#[inline(always)]
fn spread<L: Lane>(units: &mut [L], from: usize, to: usize, len: usize) {
    let (any, units) = (units[0], &mut units[..to + len]);
    for later in 0..len {
        let i = len - 1 - later;
        units[to + i] = any.splat(flat::reals(units)[from * L::WIDTH + i]);
    }
}

/// Each hidden layer is a call, whose result goes through memory. So one copy of the code serves any depth.
impl Layers for Widths<'_> {
    #[inline(always)]
    fn is_linear(self) -> bool {
        self.widths.is_empty()
    }

    fn value<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        x: &[E::Number],
        memo: &[E::Unit],
    ) -> E::Number {
        if self.is_linear() { Linear.value(entry, x, memo) } else { self.first().value(entry, x, memo) }
    }

    #[inline(always)]
    fn gradient<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        x: &[E::Number],
        mut memo: &mut [E::Unit],
        mut finish: impl FnMut(usize, E::Unit),
    ) {
        if self.is_linear() {
            return Linear.gradient(entry, x, memo, finish);
        }
        let g = split_end(&mut memo, entry.inputs.units(E::SPAN));
        self.gradient_into(entry, x, memo, g);
        for k in 0..g.len() {
            finish(k, g[k]);
        }
    }

    #[inline(always)]
    fn pullback<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        x: [&[E::Number]; 2],
        mut back: Backprop<E>,
        mut finish: impl FnMut(usize, E::Unit),
    ) {
        if self.is_linear() {
            return;
        }
        let bar = split_end(&mut back.work, entry.inputs.get().div_ceil(E::SPAN));
        self.pullback_into(entry, x, back, bar);
        for k in 0..bar.len() {
            finish(k, bar[k]);
        }
    }

    #[inline(always)]
    fn gradient_into<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        x: &[E::Number],
        memo: &mut [E::Unit],
        out: &mut [E::Unit],
    ) {
        let (Hidden(Dyn(width), rest), entry) = (self.first(), erased(entry));
        if const { E::Number::WIDTH > 1 && E::Number::WIDTH == E::Cell::WIDTH } && self.uniform {
            return outline!(entry.e, self.uniform_gradient(entry, x, memo, out));
        }
        // One point's layer is a few vectors, and would spend more on its loops than in them.
        if const { E::SPAN > 1 } {
            match width.div_ceil(E::SPAN) {
                1 => return layer_gradient(Hidden(Filling::<1>(width), rest), entry, x, memo, out),
                2 => return layer_gradient(Hidden(Filling::<2>(width), rest), entry, x, memo, out),
                3 => return layer_gradient(Hidden(Filling::<3>(width), rest), entry, x, memo, out),
                4 => return layer_gradient(Hidden(Filling::<4>(width), rest), entry, x, memo, out),
                _ => {}
            }
        }
        layer_gradient(self.first(), entry, x, memo, out);
    }

    #[inline(always)]
    fn pullback_into<E: Engine, A: AnyActivation, I: Len>(
        self,
        entry: Entry<E, A, I>,
        x: [&[E::Number]; 2],
        back: Backprop<E>,
        out: &mut [E::Unit],
    ) {
        outline!(entry.e, Dyn, self.first().pullback_into(entry, x, back, out));
    }
}

#[inline(always)]
fn erased<E: Engine, A, I: Len>(
    Entry { e, activation, inputs, weights }: Entry<'_, E, A, I>,
) -> Entry<'_, E, A, Dyn> {
    Entry { e, activation, inputs: Dyn(inputs.get()), weights }
}

#[inline(always)]
fn layer_gradient<E: Engine, A: AnyActivation, O: Len>(
    layers: Hidden<O, Widths>,
    entry: Entry<E, A, Dyn>,
    x: &[E::Number],
    memo: &mut [E::Unit],
    out: &mut [E::Unit],
) {
    let kernel = once(
        #[inline(always)]
        move || layers.gradient_into(entry, x, memo, out),
    );
    if const { E::Unit::WIDTH == 1 } { apart(kernel) } else { entry.e.outline(kernel) }
}

/// An `mlp` with one copy of its weights.
#[derive(Clone, Copy)]
pub struct Dense<'a, W> {
    pub field: W,
    pub features: usize,
    pub widths: &'a [usize],
    pub activation: ActivationKind,
    /// Whether all lanes have the same inputs.
    pub uniform: bool,
}

impl<T, W: FieldRef<T>> FieldRef<T> for Dense<'_, W> {
    const PLAIN: bool = W::PLAIN;
    #[inline(always)]
    fn numbers(&self) -> &[T] {
        self.field.numbers()
    }
    #[inline(always)]
    fn angles(self) -> u128 {
        self.field.angles()
    }
    #[inline(always)]
    fn given(self) -> u32 {
        self.field.given()
    }
}

impl<'a, W: Copy> MlpShape for Dense<'a, W> {
    const ROOM: Room = Room::NONE;
    type Features = Dyn;
    type Layers = Widths<'a>;
    type Activation = ActivationKind;

    #[inline(always)]
    fn shape(self) -> (Dyn, Self::Layers, ActivationKind) {
        (Dyn(self.features), Widths { widths: self.widths, uniform: self.uniform }, self.activation)
    }
}
