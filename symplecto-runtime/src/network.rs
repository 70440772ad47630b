//! What every network can do with its weights.

use core::borrow::BorrowMut;

use crate::flat::{self, Flat};
use crate::layout::Layout;
use crate::member::{Member, Part};
use crate::walk::Walk;
use crate::{Real, State};

/// A network, or a box that holds one. Trainers take either.
pub trait Holder: BorrowMut<<Self as Holder>::Network> {
    /// The network's type.
    type Network;
}

#[cfg(feature = "std")]
impl<Net: Holder<Network = Net>> Holder for std::boxed::Box<Net> {
    type Network = Net;
}

/// A network written with `symplectonet!`, on `N` planes, with `K` family parameters.
///
/// It is a plain value that holds its weights and nothing else. For K = 0 it is also a
/// [`SymplecticMap`](crate::SymplecticMap); for a family, [`Network::at`] gives one.
pub trait Network<T: Real, const N: usize, const K: usize = 0>:
    Flat<T> + Walk<T, N, K> + Holder<Network = Self> + Clone + Send + Sync
{
    /// Its formula, and the names and shapes of its tensors.
    const LAYOUT: Layout<'static>;

    /// Whether the user's crate, where the kernels are compiled, is probably unoptimised. Then every inlined
    /// operation keeps a stack slot of its own, and the widest kernels would take megabytes.
    #[doc(hidden)]
    const DEBUG: bool;

    /// The number of weights.
    const WEIGHTS: usize = {
        assert!(N > 0, "a network needs at least one plane: N must not be 0");
        assert!(N >= 128 || Self::LAYOUT.angles >> N == 0, "#[angles] names a position past the network's N");
        assert!(N <= 8192, "N is above the limit of 8,192");
        assert!(
            Self::LAYOUT.room(N).fits_the_stack(),
            "a potential is too wide for the stack: its hidden layers may have 20,000 neurons in all, or 10,000 with softplus or sin"
        );
        let count = flat::count::<T, Self>();
        assert!(count == Self::LAYOUT.weights(), "the struct does not match its layout");
        count
    };

    /// A network near the identity, with its formulas' constants as written. A seed gives the same
    /// weights on every platform.
    ///
    /// A network of more than 1 MiB can overflow a thread's stack, so for one this does not build: use `boxed`.
    fn new(seed: u64) -> Self {
        let mut net = Self::zeroed();
        net.initialise(seed);
        net
    }

    /// As [`Network::new`], but on the heap. It never crosses the stack, so it can be of any size.
    #[cfg(feature = "std")]
    fn boxed(seed: u64) -> std::boxed::Box<Self> {
        let mut net = Self::boxed_zeroed();
        net.initialise(seed);
        net
    }

    /// All weights 0, as a gradient starts.
    fn zeroed() -> Self {
        const {
            assert!(
                size_of::<Self>() <= 1 << 20,
                "this network is too large for a stack: use `boxed`, `boxed_zeroed` or `load_boxed` in place of `new`, `zeroed` or `load`"
            );
        }
        let _ = Self::WEIGHTS;
        flat::zeroed()
    }

    /// As [`Network::zeroed`], but on the heap.
    #[cfg(feature = "std")]
    fn boxed_zeroed() -> std::boxed::Box<Self> {
        let _ = Self::WEIGHTS;
        flat::zeroed_box()
    }

    /// Sets the weights to those of `new(seed)`.
    fn initialise(&mut self, seed: u64) {
        crate::initial::initialise(&Self::LAYOUT, self.params_mut(), seed);
    }

    /// Every trained weight. [`Layout::tensors`] tells which is which.
    #[inline(always)]
    fn params(&self) -> &[T] {
        flat::numbers(self)
    }

    /// See [`Network::params`].
    #[inline(always)]
    fn params_mut(&mut self) -> &mut [T] {
        flat::numbers_mut(self)
    }

    /// The network that has these weights, without a copy.
    ///
    /// # Panics
    /// Unless there are [`Network::WEIGHTS`] of them.
    #[inline(always)]
    fn from_params(weights: &[T]) -> &Self {
        flat::view(weights)
    }

    /// The member of the family at these values of its parameters.
    #[inline(always)]
    fn at(&self, parameters: [T; K]) -> Member<'_, Self, T, K> {
        Part::new(self, []).at(parameters)
    }

    /// For a loss of your own with the gradient `dw` at the image of `z`: returns its gradient at `z`,
    /// and adds its gradient in the weights to `gradient`.
    ///
    /// It needs no tape, because it undoes each block on its way back. A family's members have this
    /// method: `net.at([h]).pullback(z, dw, &mut gradient)`.
    fn pullback(&self, z: State<T, N>, dw: State<T, N>, gradient: &mut Self) -> State<T, N>
    where
        Self: crate::SymplecticMap<T, N>,
    {
        self.at([T::zero(); K]).pullback(z, dw, gradient)
    }
}

/// Implements `SymplecticMap` for a network without family parameters. A blanket implementation would
/// conflict with users' own.
#[doc(hidden)]
#[macro_export]
macro_rules! symplectic_map {
    ($net:ident<$t:ident, $n:ident> $(where $($bounds:tt)*)?) => {
        impl<$t: $crate::Real, const $n: usize> $crate::SymplecticMap<$t, $n> for $net<$t, $n> $(where $($bounds)*)? {
            #[inline(always)]
            fn forward(&self, z: $crate::State<$t, $n>) -> $crate::State<$t, $n> {
                $crate::SymplecticMap::forward(&$crate::Network::at(self, []), z)
            }
            #[inline(always)]
            fn inverse(&self, z: $crate::State<$t, $n>) -> $crate::State<$t, $n> {
                $crate::SymplecticMap::inverse(&$crate::Network::at(self, []), z)
            }
            fn tangent(&self, z: $crate::State<$t, $n>, v: $crate::State<$t, $n>) -> ($crate::State<$t, $n>, $crate::State<$t, $n>) {
                $crate::SymplecticMap::tangent(&$crate::Network::at(self, []), z, v)
            }
            fn tangent_all(&self, states: &mut [$crate::State<$t, $n>], deviations: &mut [$crate::State<$t, $n>]) {
                $crate::SymplecticMap::tangent_all(&$crate::Network::at(self, []), states, deviations);
            }
            fn jacobian(&self, z: $crate::State<$t, $n>) -> $crate::Jacobian<$t, $n> {
                $crate::SymplecticMap::jacobian(&$crate::Network::at(self, []), z)
            }
            #[inline(always)]
            fn wrap(&self, z: $crate::State<$t, $n>) -> $crate::State<$t, $n> {
                $crate::SymplecticMap::wrap(&$crate::Network::at(self, []), z)
            }
            fn forward_all(&self, states: &mut [$crate::State<$t, $n>]) {
                $crate::SymplecticMap::forward_all(&$crate::Network::at(self, []), states);
            }
            fn inverse_all(&self, states: &mut [$crate::State<$t, $n>]) {
                $crate::SymplecticMap::inverse_all(&$crate::Network::at(self, []), states);
            }
            fn advance(&self, states: &mut [$crate::State<$t, $n>], steps: usize) {
                $crate::SymplecticMap::advance(&$crate::Network::at(self, []), states, steps);
            }
            fn rewind(&self, states: &mut [$crate::State<$t, $n>], steps: usize) {
                $crate::SymplecticMap::rewind(&$crate::Network::at(self, []), states, steps);
            }
        }
    };
}
