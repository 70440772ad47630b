//! Matches a weight file to a network and reads its numbers.
//!
//! It is all constant code, so `load` and `include_net!` accept the same files and refuse in the same words.

mod metadata;
mod refusal;
mod tensors;

pub use metadata::{read_metadata, write_metadata};
pub use refusal::{Mismatch, Refusal};
pub use tensors::StoredTensor;

use crate::layout::Layout;
use crate::{Network, Real, flat};

/// A safetensors file whose header has been parsed.
#[derive(Clone, Copy, Debug)]
pub struct StoredNetwork<'a> {
    /// The value of the metadata's `symplecto` key.
    pub metadata: Option<&'a str>,
    /// The tensors, sorted by name.
    pub tensors: &'a [StoredTensor<'a>],
    /// The bytes after the header.
    pub data: &'a [u8],
}

impl StoredNetwork<'_> {
    /// Overwrites the `weights` of a network with this layout on `n` planes, or leaves them all as they are.
    #[expect(clippy::result_large_err, reason = "constant code cannot box a message")]
    pub fn read<T: Real>(&self, layout: &Layout, n: usize, weights: &mut [T]) -> Result<(), Refusal> {
        self.read_bytes(layout, n, size_of::<T>(), bytemuck::cast_slice_mut(weights))
    }

    /// The network that the file holds. In constant code, a refusal is a compile error.
    pub const fn network<Net: Network<T, N, K>, T: Real, const N: usize, const K: usize>(&self) -> Net {
        let _ = Net::WEIGHTS;
        let mut net = flat::zeroed::<T, Net>();
        if let Err(refusal) = self.read_bytes(&Net::LAYOUT, N, size_of::<T>(), flat::bytes_mut(&mut net)) {
            panic!("{}", refusal.message());
        }
        net
    }

    /// Constant code cannot call a trait's methods, so the precision is a `width` in bytes.
    #[expect(clippy::result_large_err, reason = "constant code cannot box a message")]
    const fn read_bytes(
        &self,
        layout: &Layout,
        n: usize,
        width: usize,
        out: &mut [u8],
    ) -> Result<(), Refusal> {
        if let Some(text) = self.metadata
            && let Some(refusal) = metadata::check(text, layout, n)
        {
            return Err(refusal);
        }
        if let Some(refusal) = self.check_tensors(layout, width) {
            return Err(refusal);
        }
        self.copy_tensors(layout, width, out);
        Ok(())
    }
}
