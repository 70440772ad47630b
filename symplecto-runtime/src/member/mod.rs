//! A network, or a named part of one, at fixed values of the family's parameters: a map.

mod batch;
mod derivatives;
mod point;

use crate::blocks::Phase;
use crate::engine::{Engine, Task, dispatch};
use crate::layout::Room;
use crate::maths::{Lane, Real, Scalar};
use crate::passes::{Apply, Context};
use crate::walk::Walk;
use crate::{Jacobian, Network, State, SymplecticMap};

/// A named part of a family of maps.
pub struct Part<'a, Net, const PART: usize, const C: usize> {
    net: &'a Net,
    copy: [usize; C],
}

impl<Net, const PART: usize, const C: usize> Clone for Part<'_, Net, PART, C> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<Net, const PART: usize, const C: usize> Copy for Part<'_, Net, PART, C> {}

impl<'a, Net, const PART: usize, const C: usize> Part<'a, Net, PART, C> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn new(net: &'a Net, copy: [usize; C]) -> Self {
        Self { net, copy }
    }

    /// The part at these values of the family's parameters.
    #[inline(always)]
    pub fn at<T, const K: usize>(self, parameters: [T; K]) -> Member<'a, Net, T, K, PART, C> {
        Member { part: self, parameters }
    }
}

/// One member of a family of maps, or of a named part of it. It is a [`SymplecticMap`].
pub struct Member<'a, Net, T, const K: usize, const PART: usize = 0, const C: usize = 0> {
    part: Part<'a, Net, PART, C>,
    parameters: [T; K],
}

impl<Net, T: Copy, const K: usize, const PART: usize, const C: usize> Clone
    for Member<'_, Net, T, K, PART, C>
{
    fn clone(&self) -> Self {
        *self
    }
}
impl<Net, T: Copy, const K: usize, const PART: usize, const C: usize> Copy
    for Member<'_, Net, T, K, PART, C>
{
}

/// What the kernels need of a network or a part.
pub(crate) trait Blocks<T: Real, const N: usize, const K: usize>: Copy {
    const ROOM: Room;
    const ANGLES: u128;
    const DEBUG: bool;
    /// Whether it has a dense layer, without which vectors do nothing for a single point.
    const DENSE: bool;
    /// Whether it is worth compiling every block of a single point inline, and affordable.
    const SMALL: bool;
    fn first_to_last<P: crate::walk::Pass<T, N, K>>(self, pass: &mut P);
    fn last_to_first<P: crate::walk::Pass<T, N, K>>(self, pass: &mut P);

    /// Applies the map, or with `UNDO` its inverse.
    #[inline(always)]
    fn apply<E: Engine<Real = T>, const UNDO: bool>(
        self,
        context: &Context<E, K>,
        z: &mut Phase<E::Number, N>,
        memo: &mut [E::Unit],
    ) {
        let mut pass = Apply::<E, N, K, UNDO> { context, z, memo };
        if UNDO { self.last_to_first(&mut pass) } else { self.first_to_last(&mut pass) }
    }

    /// Runs a task on one point. Without a dense layer there is nothing to put in lanes, and with no
    /// dispatch the map can be inlined into the caller's loop.
    #[inline(always)]
    fn on_point<X: Task<T>>(task: X) -> X::Output {
        if const { Self::DENSE } { dispatch(task) } else { task.run(Scalar(T::zero())) }
    }
}

impl<T: Real, const N: usize, const K: usize, Net, const PART: usize, const C: usize> Blocks<T, N, K>
    for Part<'_, Net, PART, C>
where
    Net: Network<T, N, K> + Walk<T, N, K, PART>,
{
    const ROOM: Room = Net::LAYOUT.room(N);
    const ANGLES: u128 = Net::LAYOUT.angles;
    const DEBUG: bool = Net::DEBUG;
    const DENSE: bool = Net::LAYOUT.largest_matrix() > 0;
    const SMALL: bool = !Net::DEBUG && Net::LAYOUT.fields.len() <= 8 && Net::LAYOUT.largest_matrix() <= 1024;

    #[inline(always)]
    fn first_to_last<P: crate::walk::Pass<T, N, K>>(self, pass: &mut P) {
        Walk::<T, N, K, PART>::first_to_last(self.net, pass, &self.copy);
    }
    #[inline(always)]
    fn last_to_first<P: crate::walk::Pass<T, N, K>>(self, pass: &mut P) {
        Walk::<T, N, K, PART>::last_to_first(self.net, pass, &self.copy);
    }
}

/// The same parameters for every sample.
#[inline(always)]
fn context<E: Engine, const K: usize>(e: E, values: &[E::Real; K]) -> Context<E, K> {
    let mut parameters = [e.zero(); K];
    for k in 0..K {
        parameters[k] = e.splat(values[k]);
    }
    Context { e, parameters }
}

/// Whether states of `n` planes and `room` fit on the stack with this many samples in lanes. If not, a
/// kernel falls back to fewer, so that its stack stays under about 1 MB in every build.
pub(crate) const fn fits<L: Lane>(n: usize, room: Room, debug: bool) -> bool {
    let bytes = room.plus(Room::arrays(12, n)).units(1) * size_of::<L>();
    if debug { L::WIDTH == L::Vector::WIDTH && bytes <= 256 << 10 } else { bytes <= 512 << 10 }
}

pub(crate) use batch::advance;

impl<T: Real, const N: usize, const K: usize, Net, const PART: usize, const C: usize> SymplecticMap<T, N>
    for Member<'_, Net, T, K, PART, C>
where
    Net: Network<T, N, K> + Walk<T, N, K, PART>,
{
    #[inline(always)]
    fn forward(&self, z: State<T, N>) -> State<T, N> {
        point::image::<T, N, K, _, false>(self.part, &self.parameters, z)
    }

    #[inline(always)]
    fn inverse(&self, z: State<T, N>) -> State<T, N> {
        point::image::<T, N, K, _, true>(self.part, &self.parameters, z)
    }

    fn tangent(&self, z: State<T, N>, v: State<T, N>) -> (State<T, N>, State<T, N>) {
        derivatives::tangent(self.part, &self.parameters, z, v)
    }

    fn jacobian(&self, z: State<T, N>) -> Jacobian<T, N> {
        derivatives::jacobian(self.part, &self.parameters, z)
    }

    #[inline(always)]
    fn wrap(&self, z: State<T, N>) -> State<T, N> {
        let mut z = Phase::from(&z);
        z.wrap(const { Net::LAYOUT.angles });
        z.lane(0)
    }

    fn advance(&self, states: &mut [State<T, N>], steps: usize) {
        advance::<T, N, K, _, false>(self.part, &[self.parameters], states, steps, true);
    }

    fn rewind(&self, states: &mut [State<T, N>], steps: usize) {
        advance::<T, N, K, _, true>(self.part, &[self.parameters], states, steps, true);
    }
}

impl<T: Real, const K: usize, Net> Member<'_, Net, T, K> {
    /// Pulls the cotangent `dw` at the image of `z` back to `z`, and adds the gradient in the weights
    /// to `gradient`. See [`Network::pullback`].
    pub fn pullback<const N: usize>(&self, z: State<T, N>, dw: State<T, N>, gradient: &mut Net) -> State<T, N>
    where
        Net: Network<T, N, K>,
    {
        derivatives::pullback(
            self.part,
            &self.parameters,
            z,
            dw,
            self.part.net.params(),
            gradient.params_mut(),
        )
    }
}
