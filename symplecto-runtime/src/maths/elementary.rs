//! exp, ln, tanh, sine, cosine and arctangent without branches, so that every input costs the same.
//!
//! The methods of [`Lane`] state their error bounds.

use core::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2, TAU};

use super::{Lane, Real};

/// The first value for f32, the second for f64.
#[inline(always)]
const fn by_precision<L: Lane, X: Copy>(single: X, double: X) -> X {
    if size_of::<L::Real>() == 4 { single } else { double }
}

/// The fields of a floating-point number.
trait Format: Lane {
    const BITS: u32 = by_precision::<Self, _>(32, 64);
    const MANTISSA: u32 = by_precision::<Self, _>(23, 52);
    const BIAS: f64 = by_precision::<Self, _>(127.0, 1023.0);
    /// Adding this rounds a number to an integer, and leaves that in the lowest bits.
    const ROUNDER: f64 = 1.5 / Self::Real::EPSILON;
    /// ln 2 as a sum, whose first term has few enough bits that its multiples are exact.
    const LN_2_PARTS: [f64; 2] = by_precision::<Self, _>(
        [0.693115234375, 3.1946184945309415e-5],
        [0.6931471806019545, -4.2009150726810846e-11],
    );
    /// π/2 in the same way.
    const RIGHT_ANGLE_PARTS: [f64; 3] = by_precision::<Self, _>(
        [1.5703125, 4.837512969970703e-4, 7.549789954891882e-8],
        [1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21],
    );
}
impl<L: Lane> Format for L {}

/// The coefficients ±1/n! for n = `first`, `first + step`, …, each `sign` times the last in sign.
const fn taylor<const TERMS: usize>(first: usize, step: usize, sign: f64) -> [f64; TERMS] {
    let (mut terms, mut term, mut n, mut k) = ([0.0; TERMS], 1.0, 0, 0);
    while k < TERMS {
        while n < first + k * step {
            n += 1;
            term /= n as f64;
        }
        terms[k] = term;
        (term, k) = (term * sign, k + 1);
    }
    terms
}

/// Σ cₖ xᵏ.
#[inline(always)]
fn horner<L: Lane>(x: L, coefficients: &[f64]) -> L {
    let mut k = coefficients.len() - 1;
    let mut sum = x.constant(coefficients[k]);
    while k > 0 {
        k -= 1;
        sum = sum.mul_add(x, x.constant(coefficients[k]));
    }
    sum
}

#[inline(always)]
fn clamp<L: Lane>(x: L, low: f64, high: f64) -> L {
    x.at_least(x.constant(low)).at_most(x.constant(high))
}

/// The integer k nearest to `x`, and k + `offset` in the lowest bits of another number.
#[inline(always)]
fn round<L: Lane>(x: L, offset: f64) -> (L, L) {
    let rounder = x.constant(L::ROUNDER + offset);
    let shifted = x + rounder;
    (shifted - rounder, shifted)
}

/// x − k · Σ `parts`, with no rounding in the large terms (Cody and Waite).
#[inline(always)]
fn reduce<L: Lane, const PARTS: usize>(mut x: L, k: L, parts: [f64; PARTS]) -> L {
    for &part in &parts {
        x = k.mul_add(x.constant(-part), x);
    }
    x
}

/// eʳ for |r| ≤ ½ ln 2.
#[inline(always)]
fn exp_reduced<L: Lane>(r: L) -> L {
    horner(
        r,
        by_precision::<L, &[f64]>(&const { taylor::<8>(0, 1, 1.0) }, &const { taylor::<14>(0, 1, 1.0) }),
    )
}

/// eˣ where that is a normal number.
#[inline(always)]
fn exp_normal<L: Lane>(x: L) -> L {
    let (k, exponent) = round(x * x.constant(LOG2_E), L::BIAS);
    exp_reduced(reduce(x, k, L::LN_2_PARTS)) * exponent.shift_left(L::MANTISSA)
}

#[inline(always)]
pub fn exp<L: Lane>(x: L) -> L {
    let limit = by_precision::<L, _>(110.0, 760.0);
    let x = clamp(x, -limit, limit);
    let (k, _) = round(x * x.constant(LOG2_E), 0.0);
    // 2ᵏ in two factors, since it may itself overflow or be subnormal.
    let (half, first) = round(k * x.constant(0.5), L::BIAS);
    let (_, second) = round(k - half, L::BIAS);
    exp_reduced(reduce(x, k, L::LN_2_PARTS)) * first.shift_left(L::MANTISSA) * second.shift_left(L::MANTISSA)
}

/// ln((1 + s)/(1 − s)) = 2 (s + s³/3 + s⁵/5 + …), to `terms` terms.
#[inline(always)]
fn ln_ratio<L: Lane>(s: L, terms: usize) -> L {
    const SERIES: [f64; 16] = {
        let (mut series, mut k) = ([0.0; 16], 0);
        while k < 16 {
            series[k] = 2.0 / (2 * k + 1) as f64;
            k += 1;
        }
        series
    };
    s * horner(s * s, &SERIES[..terms])
}

#[inline(always)]
pub fn ln<L: Lane>(x: L) -> L {
    let (zero, one, infinity) = (x.constant(0.0), x.constant(1.0), x.constant(f64::INFINITY));
    // Small numbers are multiplied by 2^MANTISSA, which makes subnormal ones normal.
    let lift = x.constant(1.0 / L::Real::EPSILON);
    let normal = x.if_below(one, x * lift, x);
    let bias = x.if_below(one, x.constant(L::BIAS + L::MANTISSA as f64), x.constant(L::BIAS));
    // x = 2ᵉ m, with m in [1, 2) and then in [1/√2, √2).
    let e = normal.shift_right(L::MANTISSA).xor(lift) - lift - bias;
    let m = normal.and(x.splat(Real::from_pattern((1 << L::MANTISSA) - 1))).xor(one);
    let root = x.constant(SQRT_2);
    let (e, m) = (m.if_below(root, e, e + one), m.if_below(root, m, m * x.constant(0.5)));
    let ln = e.mul_add(x.constant(LN_2), ln_ratio((m - one) / (m + one), by_precision::<L, _>(5, 11)));
    let not_positive = x.if_below(zero, x.constant(f64::NAN), -infinity);
    x.if_below(infinity, zero.if_below(x, ln, not_positive), x)
}

/// With x = (k + r) ½ ln 2 and tanh(r ½ ln 2) = odd/even, a rational function fitted for |r| ≤ ½,
///
/// tanh x = (m (even + odd) + odd) / (m (even + odd) + even), where m = (2ᵏ − 1)/2.
///
/// That takes one division, and keeps the relative accuracy near 0, where m = 0.
#[inline(always)]
pub fn tanh<L: Lane>(x: L) -> L {
    let limit = by_precision::<L, _>(28.0, 57.0);
    let scaled = clamp(x * x.constant(2.0 * LOG2_E), -limit, limit);
    let (k, exponent) = round(scaled, L::BIAS - 1.0);
    let r = scaled - k;
    let (numerator, denominator) = by_precision::<L, (&[f64], &[f64])>(
        (&[125.04300362046288, 1.0], &[360.7978426358818, 17.3309103747503]),
        (
            &[65551.0100117901, 874.7435039757445, 1.0],
            &[189140.23413854474, 10096.725859225942, 43.300549290255425],
        ),
    );
    let (odd, even) = (r * horner(r * r, numerator), horner(r * r, denominator));
    let (m, sum) = (exponent.shift_left(L::MANTISSA) - x.constant(0.5), even + odd);
    m.mul_add(sum, odd) / m.mul_add(sum, even)
}

#[inline(always)]
pub fn softplus<L: Lane>(a: L) -> (L, L) {
    let (zero, one) = (a.constant(0.0), a.constant(1.0));
    // e = exp(−|a|), cut off far below ε and before its square is subnormal, which is slow.
    let e = exp_normal(a.at_most(-a).at_least(a.constant(-40.0)));
    let value = a.at_least(zero) + ln_ratio(e / (e + a.constant(2.0)), by_precision::<L, _>(7, 16));
    (value, a.if_below(zero, e, one) / (one + e))
}

#[inline(always)]
pub fn sin_cos<L: Lane>(x: L) -> (L, L) {
    let (zero, one, sign) = (x.constant(0.0), x.constant(1.0), x.constant(-0.0));
    let (k, quadrant) = round(x * x.constant(FRAC_2_PI), 0.0);
    // The clamp acts only where x is too large to have a meaningful remainder.
    let r = clamp(reduce(x, k, L::RIGHT_ANGLE_PARTS), -0.8, 0.8);
    let (odd, even) = by_precision::<L, (&[f64], &[f64])>(
        (&const { taylor::<5>(1, 2, -1.0) }, &const { taylor::<5>(0, 2, -1.0) }),
        (&const { taylor::<8>(1, 2, -1.0) }, &const { taylor::<9>(0, 2, -1.0) }),
    );
    let (sin, cos) = (r * horner(r * r, odd), horner(r * r, even));
    // An odd quadrant turns (sin, cos) into (cos, −sin); the second bit turns both around.
    let parity = quadrant.shift_left(L::BITS - 1).xor(one);
    let half_turn = quadrant.shift_left(L::BITS - 2).and(sign);
    (parity.if_below(zero, cos, sin).xor(half_turn), parity.if_below(zero, -sin, cos).xor(half_turn))
}

#[inline(always)]
pub fn sign<L: Lane>(x: L) -> L {
    let (zero, one) = (x.constant(0.0), x.constant(1.0));
    x.if_below(zero, -one, zero.if_below(x, one, x))
}

/// Symmetries bring the point into the first octant, and a turn by π/4 within π/8 of the axis. There the series
/// r − r³/3 + r⁵/5 − … converges.
#[inline(always)]
pub fn atan2<L: Lane>(y: L, x: L) -> L {
    const SERIES: [f64; 21] = {
        let (mut series, mut k) = ([0.0; 21], 0);
        while k < 21 {
            series[k] = if k % 2 == 0 { 1.0 } else { -1.0 } / (2 * k + 1) as f64;
            k += 1;
        }
        series
    };
    let (zero, one, sign) = (x.constant(0.0), x.constant(1.0), x.constant(-0.0));
    let (across, up) = (x.xor(x.and(sign)), y.xor(y.and(sign)));
    let (low, high) = (across.if_below(up, across, up), across.if_below(up, up, across));
    // 0/0 counts as 0, and ∞/∞ as 1.
    let tangent = low.if_below(high, low / high, (low + high).sign());
    let middle = x.constant(SQRT_2 - 1.0);
    let r = tangent.if_below(middle, tangent, (tangent - one) / (tangent + one));
    let start = tangent.if_below(middle, zero, x.constant(FRAC_PI_4));
    let angle = r.mul_add(horner(r * r, &SERIES[..by_precision::<L, _>(9, 21)]), start);
    let angle = across.if_below(up, x.constant(FRAC_PI_2) - angle, angle);
    x.and(sign).xor(one).if_below(zero, x.constant(PI) - angle, angle).xor(y.and(sign))
}

#[inline(always)]
pub(super) fn wrap_angle<L: Lane>(x: L) -> L {
    let (turns, _) = round(x * x.constant(1.0 / TAU), 0.0);
    let r = reduce(x, turns * x.constant(4.0), L::RIGHT_ANGLE_PARTS);
    // Rounding can leave r just outside, and a huge x anywhere.
    let (low, high, turn) = (x.constant(-PI), x.constant(PI), x.constant(TAU));
    let r = r.if_below(low, r + turn, r.if_below(high, r, r - turn));
    clamp(r, -PI, PI - 2.0 * L::Real::EPSILON)
}
