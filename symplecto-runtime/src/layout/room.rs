//! The size of a kernel's intermediate values.

/// The size of some arrays, from which each engine finds the units that they take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Room {
    arrays: usize,
    numbers: usize,
}

impl Room {
    /// No arrays.
    pub const NONE: Self = Self::arrays(0, 0);

    #[inline(always)]
    pub(crate) const fn arrays(count: usize, len: usize) -> Self {
        Self { arrays: count, numbers: count * len }
    }

    #[inline(always)]
    pub(crate) const fn plus(self, other: Self) -> Self {
        Self { arrays: self.arrays + other.arrays, numbers: self.numbers + other.numbers }
    }

    #[inline(always)]
    pub(crate) const fn times(self, count: usize) -> Self {
        Self { arrays: self.arrays * count, numbers: self.numbers * count }
    }

    /// Room for either.
    pub(crate) const fn max(self, other: Self) -> Self {
        let arrays = if self.arrays > other.arrays { self.arrays } else { other.arrays };
        Self { arrays, numbers: if self.numbers > other.numbers { self.numbers } else { other.numbers } }
    }

    /// Whether a pullback, which needs it twice, stays within the largest scratch: 1 MB in f64.
    pub(crate) const fn fits_the_stack(self) -> bool {
        self.numbers + 16 * self.arrays <= 1 << 16
    }

    /// Enough units for the arrays, when each is padded to whole units of `span` numbers.
    #[inline(always)]
    pub(crate) const fn units(self, span: usize) -> usize {
        (self.numbers + self.arrays * (span - 1)) / span
    }
}
