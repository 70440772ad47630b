//! Fields whose places among the weights are data.

use crate::layout::FieldRef;
use crate::maths::Real;

/// Where a field's weights are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slot {
    pub offset: usize,
    /// The distance between its copies, or 0 if all copies share it.
    pub stride: usize,
    pub angles: u128,
    pub given: u32,
}

/// One copy of a field.
#[derive(Clone, Copy)]
pub struct FieldSlice<'a, T>(pub &'a [T], &'a Slot);

impl Slot {
    #[inline(always)]
    pub(super) fn of<'a, T>(&'a self, weights: &'a [T], copy: usize) -> FieldSlice<'a, T> {
        FieldSlice(&weights[self.offset + copy * self.stride..], self)
    }
}

impl<T: Real> FieldRef<T> for FieldSlice<'_, T> {
    const PLAIN: bool = false;
    #[inline(always)]
    fn numbers(&self) -> &[T] {
        self.0
    }
    #[inline(always)]
    fn angles(self) -> u128 {
        self.1.angles
    }
    #[inline(always)]
    fn given(self) -> u32 {
        self.1.given
    }
}

/// A field that is known to have no angles, and to be given no parameters.
#[derive(Clone, Copy)]
pub struct Plain<'a, T>(pub FieldSlice<'a, T>);

impl<T: Real> FieldRef<T> for Plain<'_, T> {
    const PLAIN: bool = true;
    #[inline(always)]
    fn numbers(&self) -> &[T] {
        self.0.0
    }
    #[inline(always)]
    fn angles(self) -> u128 {
        0
    }
    #[inline(always)]
    fn given(self) -> u32 {
        0
    }
}
