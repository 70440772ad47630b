//! A tensor's name, which constant code can put together without a heap.

use core::fmt;

/// A dotted name such as `F.3.0.weight`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name<const CAPACITY: usize = 256> {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl<const CAPACITY: usize> Name<CAPACITY> {
    pub(crate) const fn of(text: &str) -> Self {
        Self { bytes: [0; CAPACITY], len: 0 }.then(text)
    }

    /// Appends a dot and `text`, unless that is empty.
    pub(crate) const fn then(self, text: &str) -> Self {
        let mut name = if text.is_empty() || self.len == 0 { self } else { self.push(b'.') };
        let mut i = 0;
        while i < text.len() {
            name = name.push(text.as_bytes()[i]);
            i += 1;
        }
        name
    }

    pub(crate) const fn then_index(self, index: usize) -> Self {
        let mut name = self.push(b'.');
        let mut power = if index == 0 { 1 } else { 10usize.pow(index.ilog10()) };
        while power > 0 {
            name = name.push(b'0' + (index / power % 10) as u8);
            power /= 10;
        }
        name
    }

    const fn push(mut self, byte: u8) -> Self {
        assert!(self.len < CAPACITY, "a tensor's name is longer than 256 bytes");
        self.bytes[self.len] = byte;
        self.len += 1;
        self
    }

    /// The text.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }

    /// `==`, for constant code.
    pub const fn is(&self, text: &str) -> bool {
        let mut i = 0;
        while i < self.len && i < text.len() && self.bytes[i] == text.as_bytes()[i] {
            i += 1;
        }
        i == self.len && i == text.len()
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
