//! A network, or a named part of one, at fixed values of the family's parameters: a map.

mod banded;
pub mod batch;
mod columns;
pub mod derivatives;
pub mod order;
pub mod point;

use crate::chain::Chain;
use crate::dim::Const;
use crate::engine::if_large;
use crate::layout::{Layout, Room};
use crate::maths::Real;
use crate::walk::{Pass, Walk};
use crate::{Jacobian, Network, State, SymplecticMap, flat, lanes};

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

/// A part with its sizes, which the compiler could not infer from the network's type.
pub(crate) struct Typed<'a, Net, const N: usize, const K: usize, const PART: usize, const C: usize>(
    Part<'a, Net, PART, C>,
);

impl<Net, const N: usize, const K: usize, const PART: usize, const C: usize> Clone
    for Typed<'_, Net, N, K, PART, C>
{
    fn clone(&self) -> Self {
        *self
    }
}
impl<Net, const N: usize, const K: usize, const PART: usize, const C: usize> Copy
    for Typed<'_, Net, N, K, PART, C>
{
}

/// The blocks of a whole network.
#[inline(always)]
pub(crate) fn whole<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>>(
    net: &Net,
) -> Typed<'_, Net, N, K, 0, 0> {
    Typed(Part::new(net, []))
}

impl<T: Real, const N: usize, const K: usize, Net, const PART: usize, const C: usize> Chain<T>
    for Typed<'_, Net, N, K, PART, C>
where
    Net: Network<T, N, K> + Walk<T, N, K, PART>,
{
    type N = Const<N>;
    type K = Const<K>;
    const ROOM: Room = Net::LAYOUT.room(N);
    const ANGLES: bool = Net::LAYOUT.angles != 0;
    const DEBUG: bool = Net::DEBUG;
    const DENSE: bool = Net::LAYOUT.largest_matrix() > 0;
    const SMALL: bool = !Net::DEBUG && Net::LAYOUT.fields.len() <= 8 && Net::LAYOUT.largest_matrix() <= 1024;

    #[inline(always)]
    fn planes(self) -> Const<N> {
        Const
    }
    #[inline(always)]
    fn family(self) -> Const<K> {
        Const
    }
    #[inline(always)]
    fn angles(self) -> u128 {
        const { Net::LAYOUT.angles }
    }
    #[inline(always)]
    fn weights(&self) -> &[T] {
        self.0.net.params()
    }
    #[inline(always)]
    fn large_layout(&self) -> Option<&Layout<'_>> {
        const { if_large(&Net::LAYOUT) }
    }
    #[inline(always)]
    fn first_to_last<P: Pass<T, Const<N>>>(self, pass: &mut P) {
        Walk::<T, N, K, PART>::first_to_last(self.0.net, pass, &self.0.copy);
    }
    #[inline(always)]
    fn last_to_first<P: Pass<T, Const<N>>>(self, pass: &mut P) {
        Walk::<T, N, K, PART>::last_to_first(self.0.net, pass, &self.0.copy);
    }
}

impl<'a, Net, T: Real, const K: usize, const PART: usize, const C: usize> Member<'a, Net, T, K, PART, C> {
    #[inline(always)]
    fn chain<const N: usize>(&self) -> Typed<'a, Net, N, K, PART, C> {
        Typed(self.part)
    }

    /// Its trace, with the family's parameters.
    #[cfg(feature = "std")]
    #[doc(hidden)]
    pub fn trace<const N: usize>(&self) -> (Option<crate::trace::Trace>, &[T])
    where
        Net: Network<T, N, K> + Walk<T, N, K, PART>,
    {
        (crate::trace::record(self.chain::<N>(), false, crate::trace::Functions::Named), &self.parameters)
    }

    #[inline(always)]
    fn steps<const N: usize, const UNDO: bool>(&self, states: &mut [State<T, N>], steps: usize, wrap: bool)
    where
        Net: Network<T, N, K> + Walk<T, N, K, PART>,
    {
        batch::advance::<T, _, UNDO>(
            self.chain::<N>(),
            &self.parameters,
            flat::flatten_mut(states),
            steps,
            wrap,
        );
    }
}

impl<T: Real, const N: usize, const K: usize, Net, const PART: usize, const C: usize> SymplecticMap<T, N>
    for Member<'_, Net, T, K, PART, C>
where
    Net: Network<T, N, K> + Walk<T, N, K, PART>,
{
    #[inline(always)]
    fn forward(&self, mut z: State<T, N>) -> State<T, N> {
        point::image::<T, _, false>(self.chain::<N>(), &self.parameters, z.as_mut_slice());
        z
    }

    #[inline(always)]
    fn inverse(&self, mut z: State<T, N>) -> State<T, N> {
        point::image::<T, _, true>(self.chain::<N>(), &self.parameters, z.as_mut_slice());
        z
    }

    fn tangent(&self, z: State<T, N>, mut v: State<T, N>) -> (State<T, N>, State<T, N>) {
        let mut image = z;
        derivatives::tangent(
            self.chain::<N>(),
            &self.parameters,
            z.as_slice(),
            image.as_mut_slice(),
            v.as_mut_slice(),
        );
        (image, v)
    }

    fn tangent_all(&self, states: &mut [State<T, N>], deviations: &mut [State<T, N>]) {
        let (states, deviations) = (flat::flatten_mut(states), flat::flatten_mut(deviations));
        derivatives::tangent_all(self.chain::<N>(), &self.parameters, states, deviations);
    }

    fn jacobian(&self, z: State<T, N>) -> Jacobian<T, N> {
        derivatives::by_value(self.chain::<N>(), &self.parameters, z.as_slice())
    }

    #[inline(always)]
    fn wrap(&self, mut z: State<T, N>) -> State<T, N> {
        lanes::wrap(&mut z.as_mut_slice()[..N], self.chain::<N>().angles());
        z
    }

    fn forward_all(&self, states: &mut [State<T, N>]) {
        self.steps::<N, false>(states, 1, false);
    }

    fn inverse_all(&self, states: &mut [State<T, N>]) {
        self.steps::<N, true>(states, 1, false);
    }

    fn advance(&self, states: &mut [State<T, N>], steps: usize) {
        self.steps::<N, false>(states, steps, true);
    }

    fn rewind(&self, states: &mut [State<T, N>], steps: usize) {
        self.steps::<N, true>(states, steps, true);
    }
}

impl<T: Real, const K: usize, Net> Member<'_, Net, T, K> {
    /// Pulls the cotangent `dw` at the image of `z` back to `z`, and adds the gradient in the weights
    /// to `gradient`. See [`Network::pullback`].
    pub fn pullback<const N: usize>(
        &self,
        z: State<T, N>,
        mut dw: State<T, N>,
        gradient: &mut Net,
    ) -> State<T, N>
    where
        Net: Network<T, N, K>,
    {
        derivatives::pullback(
            self.chain::<N>(),
            &self.parameters,
            z.as_slice(),
            dw.as_mut_slice(),
            gradient.params_mut(),
        );
        dw
    }
}
