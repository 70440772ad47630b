//! Where a number lies on an axis, and the axis's ticks.

use super::AxisSettings;

/// Larger numbers count as infinite, so that no span overflows.
const LARGEST: f64 = 1e300;

/// An axis with `low < high`. On a logarithmic one, both are exponents.
pub(super) struct Axis {
    low: f64,
    high: f64,
    logarithmic: bool,
}

impl Axis {
    pub(super) fn spanning(settings: &AxisSettings, values: impl Iterator<Item = f64>) -> Self {
        let logarithmic = settings.logarithmic;
        let place =
            |value: f64| Some(if logarithmic { value.log10() } else { value }).filter(|x| x.abs() < LARGEST);
        let fixed = settings.range.and_then(|(a, b)| Some((place(a)?, place(b)?))).filter(|(a, b)| a < b);
        let spanned = || values.filter_map(place).map(|x| (x, x)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = fixed.or_else(spanned).unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        let margin = if high - low <= 1e-13 * size + 1.0 / LARGEST {
            if logarithmic || size < 1e10 / LARGEST { 1.0 } else { 0.1 * size }
        } else if fixed.is_some() {
            0.0
        } else {
            0.04 * (high - low)
        };
        Self { low: low - margin, high: high + margin, logarithmic }
    }

    pub(super) fn span(&self) -> f64 {
        self.high - self.low
    }

    pub(super) fn widen_to(&mut self, span: f64) {
        let margin = (span - self.span()).max(0.0) / 2.0;
        self.low -= margin;
        self.high += margin;
    }

    /// 0 at the low end and 1 at the high end.
    pub(super) fn fraction(&self, value: f64) -> f64 {
        (if self.logarithmic { value.log10() } else { value } - self.low) / self.span()
    }

    /// The ticks' fractions and labels, and what the axis's label must add for them to be read.
    pub(super) fn ticks(&self) -> (Vec<(f64, String)>, String) {
        if !self.logarithmic {
            return linear_ticks(self.low, self.high, |value| self.fraction(value));
        }
        if self.span() < 0.7 {
            return linear_ticks(10_f64.powf(self.low), 10_f64.powf(self.high), |value| self.fraction(value));
        }
        let stride = (self.span() / 7.0).ceil() as i32;
        let digits: &[u8] = if self.span() < 2.0 { &[1, 2, 5] } else { &[1] };
        let plain = self.low > -2.5 && self.high < 3.7;
        let exponents =
            (self.low.floor() as i32..=self.high as i32).filter(|exponent| exponent % stride == 0);
        let ticks = exponents.flat_map(|exponent| {
            digits.iter().map(move |&digit| {
                let value = f64::from(digit) * 10_f64.powi(exponent);
                let label = match digit {
                    _ if plain => format!("{value:.*}", (-exponent).max(0) as usize),
                    1 => power_of_ten(exponent),
                    _ => format!("{digit}×{}", power_of_ten(exponent)),
                };
                (self.fraction(value), label)
            })
        });
        (ticks.filter(|tick| (-1e-9..=1.0 + 1e-9).contains(&tick.0)).collect(), String::new())
    }
}

/// Labels stay short: a common offset and a common power of ten move to the axis's label.
fn linear_ticks(low: f64, high: f64, fraction: impl Fn(f64) -> f64) -> (Vec<(f64, String)>, String) {
    let decade = 10_f64.powf((high - low).log10().floor());
    let offset = if low.abs() > 1e4 * decade { (low / decade / 10.0).round() * decade * 10.0 } else { 0.0 };
    let step = [0.2, 0.5, 1.0].into_iter().find(|step| (high - low) / decade / step <= 7.0).unwrap_or(2.0);
    let [first, last] = [low, high].map(|end| (end - offset) / decade / step);
    let values = ((first - 1e-9).ceil() as i64..=(last + 1e-9).floor() as i64).map(|k| k as f64 * step);
    let magnitude = (low - offset).abs().max((high - offset).abs()).log10().floor() as i32;
    let exponent = if (-2..5).contains(&magnitude) { 0 } else { magnitude };
    let unit = decade / 10_f64.powi(exponent);

    let decimals = (-(step * unit).log10() - 1e-6).ceil().max(0.0) as usize;
    let label = |value: f64| format!("{:.decimals$}", value * unit).replace('-', "−");
    let mut note = if exponent == 0 { String::new() } else { format!("×{}", power_of_ten(exponent)) };
    if offset != 0.0 {
        let digits = ((offset / decade).abs().log10() as usize).saturating_sub(1);
        let rounded: f64 = format!("{offset:.digits$e}").parse().unwrap_or(offset);
        note += &if (1e-3..1e9).contains(&rounded.abs()) {
            format!(" {rounded:+}")
        } else {
            format!(" {rounded:+e}")
        };
    }
    let ticks = values.map(|value| (fraction(offset + value * decade), label(value))).collect();
    (ticks, note.trim().to_owned())
}

/// 10ⁿ, in superscript digits.
pub(in crate::report) fn power_of_ten(exponent: i32) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |c: char| c.to_digit(10).map_or('⁻', |digit| DIGITS[digit as usize]);
    "10".chars().chain(exponent.to_string().chars().map(raise)).collect()
}
