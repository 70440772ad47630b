//! Trainers take a network, or the box that it is in.

use crate::{Network, Real};

/// A network, or a box that holds one. `BOXED` is always inferred; it keeps the two cases apart.
pub trait Holder<T: Real, const N: usize, const K: usize, const BOXED: bool> {
    /// The network's type.
    type Network: Network<T, N, K>;
    /// The network.
    fn network(&self) -> &Self::Network;
    /// The network, to change.
    fn network_mut(&mut self) -> &mut Self::Network;
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Holder<T, N, K, false> for Net {
    type Network = Net;
    fn network(&self) -> &Net {
        self
    }
    fn network_mut(&mut self) -> &mut Net {
        self
    }
}

impl<T: Real, const N: usize, const K: usize, Net: Network<T, N, K>> Holder<T, N, K, true> for Box<Net> {
    type Network = Net;
    fn network(&self) -> &Net {
        self
    }
    fn network_mut(&mut self) -> &mut Net {
        self
    }
}
