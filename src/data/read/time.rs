//! Tells even time steps from uneven ones, allowing for the rounding of printed times.

use std::ops::Range;

use super::names::Clock;
use crate::data::breaks::unbroken;
use crate::numerics::statistics::median;

/// Steps this close to each other, relative to their length, are equal.
const EQUAL: f64 = 1e-6;
/// Rounding finer than this share of a step cannot hide a fault that matters.
pub(super) const FINE: f64 = 0.05;

/// So many steps show the usual step, and the digits of the times.
pub(super) const SAMPLE: usize = 10_000;

/// The steps from each row of `spans` but the last.
pub(super) struct Intervals<'a> {
    /// Set if `times` holds the rows' times rather than their steps' lengths.
    pub clock: Option<Clock>,
    pub times: &'a [f64],
    pub spans: &'a [Range<usize>],
}

impl Intervals<'_> {
    /// The length of the step from a row.
    pub fn from(&self, row: usize) -> f64 {
        if self.clock.is_some() { self.times[row + 1] - self.times[row] } else { self.times[row] }
    }

    pub fn rows(&self) -> impl Iterator<Item = usize> + Clone {
        self.spans.iter().flat_map(|span| span.start..span.end - 1)
    }

    /// The larger of the times that the step from `row` was computed from.
    fn magnitude(&self, row: usize) -> f64 {
        self.times[row].abs().max(self.times[row + usize::from(self.clock.is_some())].abs())
    }

    pub fn median(&self) -> f64 {
        median(self.rows().step_by(1 + self.times.len() / SAMPLE).map(|row| self.from(row))).unwrap_or(0.0)
    }

    /// The spans that remain of steps with such lengths.
    pub fn cut(&self, keep: impl Fn(f64) -> bool) -> Vec<Range<usize>> {
        self.spans.iter().flat_map(|span| unbroken(span.clone(), |row| keep(self.from(row)))).collect()
    }
}

/// How finely the times were rounded, as far as their values show.
struct Rounding {
    /// The most decimals, and the most significant digits, that any time has.
    decimals: i32,
    digits: i32,
    /// The relative error of times that passed through an `f32`, or 0.
    single: f64,
}

impl Rounding {
    /// Goes by the steps from the rows of `sample`.
    fn of(steps: &Intervals, sample: impl Iterator<Item = usize>, largest: f64, h: f64) -> Self {
        const MOST_DIGITS: i32 = 15;
        const SINGLE_DIGITS: i32 = 9;
        let (mut decimals, mut digits, mut all_single) = (0, 1, true);
        for t in sample.flat_map(|row| [steps.times[row], steps.times[row + 1]]).filter(|&t| t != 0.0) {
            let leading = t.abs().log10().floor() as i32 + 1;
            let ends_at = |&decimals: &i32| {
                let scaled = t * 10_f64.powi(decimals);
                (scaled - scaled.round()).abs() <= 8.0 * f64::EPSILON * scaled.abs()
            };
            let (fewest, most) = (decimals.min(digits - leading), MOST_DIGITS - leading);
            let last = (fewest..most).find(ends_at).unwrap_or(most);
            (decimals, digits) = (decimals.max(last), digits.max(leading + last));
            all_single &= f64::from(t as f32) == t;
        }
        // An `f32` that was printed leaves no sign of it, so allow for one wherever that is harmless.
        let (exact, printed) = (f64::from(f32::EPSILON), 4.0 * f64::from(f32::EPSILON));
        let harmless =
            printed * largest <= h * if all_single || digits <= SINGLE_DIGITS { FINE } else { 1e-3 };
        let single = if harmless { printed } else { exact * f64::from(u8::from(all_single)) };
        Self { decimals, digits, single }
    }

    /// The most by which rounding can change a step near the time `t`.
    fn unit(&self, t: f64) -> f64 {
        let last_digit = (t.log10().floor() as i32).saturating_add(1 - self.digits);
        10_f64.powi(last_digit.max(-self.decimals)) + self.single * t
    }
}

/// The time step, and the spans between any gaps; or else the row of the first uneven step.
pub(super) fn even_step(steps: &Intervals, gaps: bool) -> Result<(f64, Vec<Range<usize>>), usize> {
    let (usual, all, mut uneven) = (steps.median(), steps.rows().count(), 0);
    // Times that are rounded coarsely have steps of twice the usual one even without a gap.
    for longest in [f64::INFINITY, 2.45, 1.45].into_iter().take(if gaps { 3 } else { 1 }) {
        let spans = steps.cut(|h| steps.clock.is_none() || h > 0.0 && h <= longest * usual);
        let between = Intervals { spans: &spans, ..*steps };
        let (count, total) =
            between.rows().fold((0, 0.0), |(count, total), row| (count + 1, total + steps.from(row)));
        // So many long steps are a second rate of sampling.
        if 3 * count < 2 * all {
            break;
        }
        let Some(row) = first_uneven(&between, total / count as f64, usual) else {
            return Ok((tidy(total / count as f64), spans));
        };
        uneven = row;
    }
    Err(uneven)
}

/// The first step that the rounding of the times cannot explain.
fn first_uneven(steps: &Intervals, mean: f64, usual: f64) -> Option<usize> {
    let noise = |row: usize| EQUAL * usual.abs() + 4.0 * f64::EPSILON * steps.magnitude(row);
    let differs = |row: usize, by: f64| (steps.from(row) - usual).abs() > by + noise(row);
    let first = steps.rows().find(|&row| differs(row, 0.0))?;
    if matches!(steps.clock, None | Some(Clock::Counter)) {
        return Some(first);
    }

    let largest = steps.rows().map(|row| steps.magnitude(row)).fold(0.0, f64::max);
    let all = steps.rows().count();
    let rounding = Rounding::of(steps, steps.rows().step_by(1 + all / SAMPLE).chain([first]), largest, mean);
    let unit = |row: usize| rounding.unit(steps.magnitude(row));
    // The usual step may itself be rounded, where the times are largest.
    let coarsest = rounding.unit(largest);
    if let Some(row) = steps.rows().find(|&row| differs(row, coarsest)) {
        return Some(row);
    }

    if coarsest <= FINE * mean {
        // Times that were summed up in f32 drift, and take the mean with them.
        let error_of_mean = coarsest * steps.spans.len() as f64 / all as f64 + rounding.single * largest;
        let beyond =
            |row: usize, unit: f64| (steps.from(row) - mean).abs() > unit + noise(row) + error_of_mean;
        let finest = rounding.unit(0.0);
        return steps.rows().find(|&row| beyond(row, finest) && beyond(row, unit(row)));
    }

    // Coarse rounding looks like a gap, except that it recurs, and keeps the times near one straight line.
    let odd = steps.rows().filter(|&row| differs(row, 0.0)).count();
    let doubles = steps.rows().any(|row| differs(row, 0.49 * usual.max(steps.from(row))));
    let recurs = if doubles { odd >= 8 && 10 * odd >= all && rounding.decimals > 0 } else { odd >= 3 };
    if !recurs {
        return Some(first);
    }
    let (mut low, mut high) = (0.0, f64::INFINITY);
    for span in steps.spans {
        for row in span.start..span.end - 1 {
            let (elapsed, count) =
                (steps.times[row + 1] - steps.times[span.start], (row + 1 - span.start) as f64);
            let start = if steps.times[span.start] == 0.0 { 0.0 } else { unit(span.start) };
            let slack = (unit(row) + start) / 2.0 + noise(row);
            (low, high) =
                (f64::max(low, (elapsed - slack) / count), f64::min(high, (elapsed + slack) / count));
            if low > high {
                return Some(row);
            }
        }
    }
    None
}

/// Drops the digits that summing many steps leaves, so that steps of 0.01 are 0.01.
fn tidy(h: f64) -> f64 {
    let rounded = |digits: usize| format!("{h:.digits$e}").parse().unwrap_or(h);
    Some(rounded(5)).filter(|short| (short - h).abs() <= 1e-10 * h.abs()).unwrap_or(h)
}

/// Seven significant digits.
pub(super) fn brief(x: f64) -> String {
    format!("{:?}", format!("{x:.6e}").parse().unwrap_or(x)).trim_end_matches(".0").into()
}
