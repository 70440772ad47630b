//! A tensor's name, which constant code can put together without a heap.

use core::fmt;

use crate::text::{Text, equal};

/// A dotted name such as `F.3.0.weight`. The language's limits keep a tensor's within the default capacity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name<const CAPACITY: usize = 256>(Text<CAPACITY>);

impl<const CAPACITY: usize> Name<CAPACITY> {
    pub(crate) const fn of(text: &str) -> Self {
        Self(Text::new().str(text))
    }

    /// Appends a dot and `text`, unless that is empty.
    pub(crate) const fn then(self, text: &str) -> Self {
        if text.is_empty() { self } else { Self(self.0.str(".").str(text)) }
    }

    pub(crate) const fn then_index(self, index: usize) -> Self {
        Self(self.0.str(".").integer(index))
    }

    /// The text.
    pub const fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// `==`, for constant code.
    pub const fn is(&self, text: &str) -> bool {
        equal(self.as_str(), text)
    }
}

impl<const CAPACITY: usize> fmt::Display for Name<CAPACITY> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl<const CAPACITY: usize> fmt::Debug for Name<CAPACITY> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
