//! What a column's values say about it: that it is a clock, an id or a station.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use chrono::{DateTime, NaiveDate, NaiveTime};

use super::fault::Fault;
use super::load::push;
use super::source::{Cell, Scanner};
use super::time::SAMPLE;
use crate::numerics::statistics::median;

/// The steps of a clock without a name are equal within this share: a logger jitters, and months differ.
pub(super) const JITTER: f64 = 0.1;
const DAY: f64 = 86_400.0;

/// A column's values: numbers, dates in seconds, and for other text its hash.
#[derive(Default)]
pub(super) struct Series {
    pub column: usize,
    /// Its name or an option says that it is the clock.
    pub is_clock: bool,
    pub has_dates: bool,
    pub has_text: bool,
    /// Some text has digits around a dash, slash or colon, and yet is no date that is known here.
    pub has_unread_dates: bool,
    day_first: bool,
    distinct: OnceCell<usize>,
    /// The last value holds for all later rows, so that a constant column takes no memory.
    pub values: Vec<f64>,
}

/// How a series moves from row to row of the trajectories.
pub(super) struct Motion {
    pub usual_step: f64,
    /// The shares of the steps that are near the usual one, and equal to it.
    pub near: f64,
    pub equal: f64,
}

impl Series {
    /// The ways to read a column that starts with this cell. 01/02/2024 has two, and the later values decide.
    pub fn readings(column: usize, is_clock: bool, first: Cell) -> impl Iterator<Item = Self> + use<> {
        let ways = if matches!(first, Cell::Text(text) if text.contains(&b'/') || text.get(2) == Some(&b'-'))
        {
            2
        } else {
            1
        };
        (0..ways).map(move |way| Self { column, is_clock, day_first: way == 1, ..Self::default() })
    }

    pub fn read(&mut self, row: usize, scanner: &mut dyn Scanner) -> Result<(), Fault> {
        let last = self.values.last().copied();
        let value = match scanner.cell(self.column) {
            Cell::Number(x) => x,
            Cell::Text(text) if let Ok(x) = fast_float2::parse(text) => x,
            Cell::Text(text) if let Some(seconds) = seconds(text, self.day_first, last) => {
                (self.has_dates, self.has_text) = (true, true);
                seconds
            }
            // Only one of the two readings fits this date.
            Cell::Text(text) if text.is_empty() || seconds(text, !self.day_first, last).is_some() => f64::NAN,
            _ if self.is_clock => scanner.number(self.column)?,
            Cell::Text(text) => {
                let is_mark = |three: &[u8]| matches!(three, [b'0'..=b'9', b'-' | b'/' | b':', b'0'..=b'9']);
                self.has_unread_dates |= text.windows(3).any(is_mark);
                self.has_text = true;
                BuildHasherDefault::<DefaultHasher>::new().hash_one(text) as f64
            }
        };
        if last.is_none_or(|last| last.to_bits() != value.to_bits()) {
            self.values.resize(row, last.unwrap_or(value));
            push(&mut self.values, value)?;
        }
        Ok(())
    }

    pub fn get(&self, row: usize) -> f64 {
        self.values[row.min(self.values.len() - 1)]
    }

    pub fn change(&self, (from, to): (usize, usize)) -> f64 {
        self.get(to) - self.get(from)
    }

    pub fn motion(&self, steps: impl Iterator<Item = (usize, usize)>) -> Motion {
        let steps = Vec::from_iter(steps.take(SAMPLE).map(|step| self.change(step)));
        let usual_step = median(steps.iter().copied().filter(|h| h.is_finite())).unwrap_or(0.0);
        let share = |tolerance: f64| {
            let alike =
                steps.iter().filter(|&h| (h - usual_step).abs() <= tolerance * usual_step.abs()).count();
            if alike < 2 { 0.0 } else { alike as f64 / steps.len() as f64 }
        };
        Motion { usual_step, near: share(JITTER), equal: share(1e-5) }
    }

    /// Whether the first rows leave it possible that this is a clock, an id or a station, in any order of rows.
    pub fn has_pattern(&self, rows: usize) -> bool {
        self.has_dates
            || self.has_unread_dates
            || self.motion((1..rows).map(|row| (row - 1, row))).near > 0.5
            || 2 * self.count_distinct() <= rows
    }

    /// Puts times of day on the dates of another column, if one has dates without times, and gives that column.
    pub fn add_dates(&mut self, others: &[Self], rows: usize) -> Option<usize> {
        let dates =
            others.iter().filter(|other| other.has_dates && other.values.iter().all(|t| t % DAY == 0.0));
        // Of two readings, the right one has its days nearest to each other.
        let dates = dates.min_by_key(|dates| (dates.get(rows) - dates.get(0)).abs() as u64);
        let dates = dates.filter(|_| self.has_dates && self.get(0) < DAY)?;
        self.values = (0..rows).map(|row| dates.get(row) + self.get(row).rem_euclid(DAY)).collect();
        Some(dates.column)
    }

    /// The number of different values, once all are read.
    pub fn distinct(&self) -> usize {
        *self.distinct.get_or_init(|| self.count_distinct())
    }

    fn count_distinct(&self) -> usize {
        self.values.iter().map(|x| x.to_bits()).collect::<HashSet<_>>().len()
    }
}

/// A date, a time of day or both. A time of day lies within twelve hours of the `last`.
fn seconds(text: &[u8], day_first: bool, last: Option<f64>) -> Option<f64> {
    let text = str::from_utf8(text).ok().filter(|text| text.contains(|c: char| c.is_ascii_digit()))?;
    let text = text.trim_start_matches("A.D. ").trim_end_matches(" UTC");
    if let Ok(instant) = text.parse::<DateTime<chrono::FixedOffset>>() {
        return Some(instant.timestamp_micros() as f64 / 1e6);
    }
    let of_day = |text: &str| {
        let forms = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p"];
        let time =
            forms.iter().find_map(|form| NaiveTime::parse_from_str(&text.replace(',', "."), form).ok())?;
        Some((time - NaiveTime::MIN).as_seconds_f64())
    };
    let [slashes, dashes] = if day_first { ["%d/%m/%Y", "%d-%m-%Y"] } else { ["%m/%d/%Y", "%m-%d-%Y"] };
    let forms = [
        slashes,
        dashes,
        "%d.%m.%Y",
        "%d-%B-%Y",
        "%d %B %Y",
        "%B %d, %Y",
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y-%B-%d",
    ];
    let mut forms = forms.iter().filter(|form| {
        !form.starts_with("%Y") || text.get(..4).is_some_and(|year| year.parse::<u16>().is_ok())
    });
    let Some((date, rest)) = forms.find_map(|form| NaiveDate::parse_and_remainder(text, form).ok()) else {
        let time = of_day(text)?;
        return Some(
            time + last.filter(|t| t.is_finite()).map_or(0.0, |last| DAY * ((last - time) / DAY).round()),
        );
    };
    let time = if rest.is_empty() { 0.0 } else { of_day(rest.trim_start_matches([' ', 'T', ',']))? };
    Some(f64::from(date.to_epoch_days()) * DAY + time)
}
