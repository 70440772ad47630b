//! A Jacobian's columns, out of their lanes.

use crate::dim::Len;
use crate::lanes::scatter;
use crate::maths::Lane;

/// The order of a Jacobian's 4N² numbers.
pub trait Order {
    /// Writes the lanes of the tangent `v` to the columns from `first` on, as far as there are any.
    fn write<L: Lane, N: Len>(v: &[L], planes: N, first: usize, jacobian: &mut [L::Real]);
}

/// That of a [`Jacobian`](crate::Jacobian): the upper N rows column by column, and then the lower.
pub struct ByBlocks;

impl Order for ByBlocks {
    #[inline(always)]
    fn write<L: Lane, N: Len>(v: &[L], planes: N, first: usize, jacobian: &mut [L::Real]) {
        let n = planes.get();
        for half in 0..2 {
            let columns = &mut jacobian[(2 * n * half + first) * n..];
            scatter::<L, N, 1>(&v[half * n..], planes, 0, 2 * n - first, columns);
        }
    }
}

/// Row by row, as the lanes are.
#[cfg(feature = "dynamic")]
pub struct ByRows;

#[cfg(feature = "dynamic")]
impl Order for ByRows {
    #[inline(always)]
    fn write<L: Lane, N: Len>(v: &[L], planes: N, first: usize, jacobian: &mut [L::Real]) {
        use crate::maths::Vector;
        crate::engine::outline!(v[0].fold(), {
            let size = 2 * planes.get();
            for i in 0..size {
                let (row, lanes) = (&mut jacobian[i * size..][first..size], crate::flat::reals(&v[i..=i]));
                // A constant length needs no call.
                if row.len() >= L::WIDTH {
                    row[..L::WIDTH].copy_from_slice(&lanes[..L::WIDTH]);
                } else {
                    row.copy_from_slice(&lanes[..size - first]);
                }
            }
        });
    }
}
