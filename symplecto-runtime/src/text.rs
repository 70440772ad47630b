//! Text that can be put together at compile time, where `core::fmt` cannot run.

/// A string of at most `CAPACITY` bytes. What does not fit is left out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Text<const CAPACITY: usize> {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl<const CAPACITY: usize> Text<CAPACITY> {
    pub(crate) const fn new() -> Self {
        Self { bytes: [0; CAPACITY], len: 0 }
    }

    /// The text so far.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => panic!("only whole characters are appended"),
        }
    }

    pub(crate) const fn str(mut self, text: &str) -> Self {
        let text = head(text, CAPACITY - self.len).as_bytes();
        self.bytes.split_at_mut(self.len).1.split_at_mut(text.len()).0.copy_from_slice(text);
        self.len += text.len();
        self
    }

    /// Appends at most `len` bytes of `text`, and dots if there is more.
    pub(crate) const fn excerpt(self, text: &str, len: usize) -> Self {
        self.str(head(text, len)).str(if text.len() > len { "..." } else { "" })
    }

    pub(crate) const fn integer(self, n: usize) -> Self {
        self.digits(n as u64, 1)
    }

    /// Appends `n`, with leading zeros up to `width` digits.
    const fn digits(mut self, n: u64, width: u32) -> Self {
        if n >= 10 || width > 1 {
            self = self.digits(n / 10, width.saturating_sub(1));
        }
        self.str(head("0123456789".split_at((n % 10) as usize).1, 1))
    }

    /// Appends `[20, 10]`.
    pub(crate) const fn shape(mut self, shape: &[usize]) -> Self {
        self = self.str("[");
        let mut axis = 0;
        while axis < shape.len() {
            self = self.str(if axis == 0 { "" } else { ", " }).integer(shape[axis]);
            axis += 1;
        }
        self.str("]")
    }

    /// Appends `x` to 15 significant digits. From 1e-15 to 1e15, a number with no more digits than that
    /// reads as `Display` writes it. Only exactly rounded operations are used, so every platform agrees.
    pub(crate) const fn number(mut self, x: f64) -> Self {
        if x < 0.0 {
            self = self.str("-");
        }
        if x == 0.0 || !x.is_finite() {
            return self.str(if x == 0.0 {
                "0"
            } else if x.is_nan() {
                "NaN"
            } else {
                "inf"
            });
        }
        let (digits, exponent) = decimal(x.abs());
        let magnitude = digits.ilog10() as i32 + exponent;
        if magnitude.abs() > 15 {
            self.digits(digits, 1)
                .str(if exponent < 0 { "e-" } else { "e" })
                .digits(exponent.unsigned_abs() as u64, 1)
        } else if exponent >= 0 {
            self.digits(digits * 10u64.pow(exponent as u32), 1)
        } else {
            let places = exponent.unsigned_abs();
            let unit = 10u64.saturating_pow(places);
            self.digits(digits / unit, 1).str(".").digits(digits % unit, places)
        }
    }
}

/// A positive, finite `x` as digits × 10^exponent, with at most 15 digits and no zero at their end.
const fn decimal(mut x: f64) -> (u64, i32) {
    // Powers of ten up to 1e22 are exact, so an ordinary number is rounded only once or twice.
    let mut exponent = 0;
    while x >= 1e15 {
        (x, exponent) = (x / 1e22, exponent + 22);
    }
    while x < 1e-8 {
        (x, exponent) = (x * 1e22, exponent - 22);
    }
    let mut scale = 1.0;
    while x * scale < 1e14 {
        (scale, exponent) = (scale * 10.0, exponent - 1);
    }
    let mut digits = (x * scale + 0.5) as u64;
    while digits.is_multiple_of(10) {
        (digits, exponent) = (digits / 10, exponent + 1);
    }
    (digits, exponent)
}

/// The whole characters within the first `len` bytes.
pub(crate) const fn head(text: &str, len: usize) -> &str {
    text.split_at(text.floor_char_boundary(len)).0
}

/// How many bytes at the start are alike, and whether `a` sorts first.
const fn compare(a: &str, b: &str) -> (usize, bool) {
    let (mut a, mut b, mut same) = (a.as_bytes(), b.as_bytes(), 0);
    loop {
        match (a, b) {
            ([x, xs @ ..], [y, ys @ ..]) if *x == *y => (a, b, same) = (xs, ys, same + 1),
            ([x, ..], [y, ..]) => return (same, *x < *y),
            (_, rest) => return (same, !rest.is_empty()),
        }
    }
}

/// The length in bytes of the whole characters with which both strings start.
pub(crate) const fn common_prefix(a: &str, b: &str) -> usize {
    a.floor_char_boundary(compare(a, b).0)
}

pub(crate) const fn precedes(a: &str, b: &str) -> bool {
    compare(a, b).1
}

pub(crate) const fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    if common_prefix(text, prefix) == prefix.len() { Some(text.split_at(prefix.len()).1) } else { None }
}

pub(crate) const fn equal(a: &str, b: &str) -> bool {
    a.len() == b.len() && compare(a, b).0 == a.len()
}

/// The text before the first `separator`, and the text after it if there is one.
pub(crate) const fn split_once<'a>(text: &'a str, separator: &str) -> (&'a str, Option<&'a str>) {
    let (bytes, first) = (text.as_bytes(), separator.as_bytes()[0]);
    let mut i = 0;
    while i < bytes.len() {
        if bytes[i] == first
            && let Some(rest) = strip_prefix(text.split_at(i).1, separator)
        {
            return (text.split_at(i).0, Some(rest));
        }
        i += 1;
    }
    (text, None)
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::format;

    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::Text;

    #[test]
    fn numbers_agree_with_the_standard_library() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..20_000 {
            let (digits, exponent) = (rng.random_range(-999_999..1_000_000), rng.random_range(-15..10));
            let short: f64 = format!("{digits}e{exponent}").parse().unwrap();
            assert_eq!(Text::<40>::new().number(short).as_str(), format!("{short}"));

            let any = f64::from_bits(rng.random());
            let read: f64 = Text::<40>::new().number(any).as_str().parse().unwrap();
            assert!(!any.is_normal() || (read / any - 1.0).abs() < 1e-14, "{any:e} became {read:e}");
        }
    }

    #[test]
    fn full_text_ends_on_a_whole_character() {
        assert_eq!(Text::<6>::new().str("∘∘∘").as_str(), "∘∘");
        assert_eq!(Text::<5>::new().str("∘∘∘").as_str(), "∘");
    }
}
