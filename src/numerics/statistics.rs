//! Centres, spreads, quantiles and even samples.

use std::ops::RangeInclusive;

/// The share of a column that counts as its bulk. The rest may be bad values or escaping particles.
const BULK: f64 = 0.85;
/// Values within this many times the bulk's reach are inliers: 4.3σ of a normal distribution.
pub const INLIERS: f64 = 3.0;

/// The median of |x| for a standard normal x.
pub const NORMAL_MEDIAN: f64 = 0.6745;

/// A mean and a standard deviation.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub mean: f64,
    pub spread: f64,
}

impl Summary {
    /// A spread within `rounding` of the mean's size counts as none.
    pub fn of(values: &[f64], rounding: f64) -> Self {
        let (count, first) = (values.len() as f64, values.first().copied().unwrap_or(0.0));
        let mean = first + values.iter().map(|x| x - first).sum::<f64>() / count;
        let spread = (values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / count).sqrt();
        Self { mean, spread: if spread <= rounding * mean.abs() { 0.0 } else { spread } }
    }

    /// The same of the inliers alone.
    pub fn robust(values: &[f64], rounding: f64) -> Self {
        let inliers = fence(values, INLIERS);
        Self::of(&Vec::from_iter(values.iter().copied().filter(|x| inliers.contains(x))), rounding)
    }
}

/// The values within `factor` times the distance from the median that holds the bulk. It has every number if
/// the bulk is one value.
pub fn fence(values: &[f64], factor: f64) -> RangeInclusive<f64> {
    let middle = quantile(values.iter().copied(), 0.5);
    match factor * quantile(values.iter().map(|x| (x - middle).abs()), BULK) {
        reach if reach > 0.0 => middle - reach..=middle + reach,
        _ => f64::MIN..=f64::MAX,
    }
}

/// The least value that this share of the values do not exceed. NaN is the largest, and the result for none.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().map(|x| if x.is_nan() { f64::NAN } else { x }).collect();
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let rank = ((share * values.len() as f64).ceil() as usize).saturating_sub(1).min(last);
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The lower median, or `None` if there is no finite one.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    Some(quantile(values, 0.5)).filter(|value| value.is_finite())
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    sum / count
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(f64::ln)).exp()
}

/// Up to `most` rising indices below `count`: one from each interval, at a place that does not beat with a
/// grid or a period in the data.
pub fn evenly(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let intervals = count.min(most);
    (0..intervals).map(move |interval| {
        let [low, high] =
            [interval, interval + 1].map(|k| (k as u128 * count as u128 / intervals as u128) as usize);
        low + ((high - low) as f64 * golden_fraction(interval)) as usize
    })
}

/// Item `i` of a sequence that covers [0, 1) evenly and never repeats.
pub fn golden_fraction(i: usize) -> f64 {
    (0.5 + i as f64 * std::f64::consts::GOLDEN_RATIO).fract()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tenth_of_sentinels_leaves_the_spread_as_it_was() {
        let clean: Vec<f64> = (0..1000).map(golden_fraction).collect();
        let spoilt: Vec<f64> = clean.iter().copied().chain([-999.0; 111]).collect();
        for values in [&clean, &spoilt] {
            let Summary { mean, spread } = Summary::robust(values, 0.0);
            assert!((mean - 0.5).abs() < 1e-3 && (spread - 12f64.sqrt().recip()).abs() < 1e-3);
        }
    }

    #[test]
    fn quantiles_count_nan_as_the_largest() {
        let values = [3.0, -f64::NAN, 1.0, 2.0];
        assert_eq!([0.0, 0.25, 0.5, 0.75].map(|share| quantile(values, share)), [1.0, 1.0, 2.0, 3.0]);
        assert!(quantile(values, 1.0).is_nan() && median([]).is_none());
    }
}
