//! Windows grow as the map improves, until chaos or misfit stops them.

use super::estimate::{Estimate, Experiment, OUTLYING};
use super::windows::{self, Window};
use crate::fit::problem::Span;
use crate::fit::strategy::Monitor;
use crate::numerics::statistics::mean;

/// The most rows in a window, which keeps the cost linear in the data.
const LONGEST: usize = 8192;
/// The windows that show whether the data have noise.
const TRIED: usize = 2048;
/// Shorter windows only double, and leave the weights as they are.
const SHORT: usize = 8;
/// Longer windows are explained by the noise if their residuals' variance is up to this many times as large.
const EXPLAINED: f64 = 1.25;
/// One window that fails by chance parts a whole motion, so that happens to under one in e^RARE.
const RARE: f64 = 14.0;
/// The gain in χ² of an iteration that ends the training on windows that will still grow.
pub const ROUGHLY: f64 = 2.0;

impl Experiment<'_> {
    /// Whether the first windows of two rows join into four. If not, their residuals are misfit and no noise.
    pub fn can_double(&self, estimate: &Estimate) -> bool {
        let windows = estimate.windows.iter().take(TRIED).cloned().collect();
        let mut short = Estimate { windows, ..estimate.clone() };
        (0..2).for_each(|_| self.settle(&mut short));
        let (joined, parts): (Vec<_>, Vec<_>) =
            windows::joined(self.records, &short.windows, 4).into_iter().unzip();
        let mut longer = Estimate { windows: joined, ..short.clone() };
        self.settle(&mut longer);
        self.sift(&longer, &parts, &short.windows, &short.scales).is_some()
    }

    /// Lengthens windows of `length` rows while they follow the records to within the noise and `slack`, which is a share of
    /// each component's spread. Tells whether all became as long as their motions, or as they may be.
    pub fn grow(
        &self,
        estimate: &mut Estimate,
        length: &mut usize,
        slack: f64,
        monitor: &mut Monitor<'_>,
    ) -> bool {
        let longest = self.records.motions.iter().map(Span::len).max().unwrap_or(0);
        let most = LONGEST.min(self.task.cost.room() / 2);
        let bearable = |scales: &[f64]| {
            let bearable = |(scale, spread): (&f64, &f64)| scale.min((slack * spread).recip());
            Vec::from_iter(scales.iter().zip(&self.task.spreads).map(bearable))
        };
        let (first, mut all_grew) = (bearable(&estimate.scales), true);
        estimate.windows.iter_mut().for_each(|window| window.closed = false);
        while *length < longest.min(most) && monitor.stop.is_none() {
            let next = (*length * if *length < SHORT { 2 } else { 4 }).min(most);
            let (joined, parts): (Vec<_>, Vec<_>) =
                windows::joined(self.records, &estimate.windows, next).into_iter().unzip();
            if joined.len() < estimate.windows.len() {
                let mut longer = Estimate { windows: joined, ..estimate.clone() };
                self.settle(&mut longer);
                if next >= SHORT {
                    let levels = 1.0 + (longest.min(most) as f64 / *length as f64).log(4.0);
                    let spent = monitor.spent();
                    self.train(&mut longer, monitor, ROUGHLY, spent + (1.0 - spent) / levels);
                }
                let bearable = if slack > 0.0 { first.clone() } else { estimate.scales.clone() };
                let Some(windows) = self.sift(&longer, &parts, &estimate.windows, &bearable) else {
                    return false;
                };
                if windows.len() > longer.windows.len() {
                    all_grew = false;
                    longer.windows = windows;
                    self.settle(&mut longer);
                }
                *estimate = longer;
            }
            *length = next;
        }
        all_grew && monitor.stop.is_none()
    }

    /// Keeps the `longer` windows whose residuals the noise 1/`scales` explains, and for each other one its `parts` among
    /// the `shorter`. `None` if most fail, or all together do.
    fn sift(
        &self,
        longer: &Estimate,
        parts: &[Span],
        shorter: &[Window],
        scales: &[f64],
    ) -> Option<Vec<Window>> {
        let (width, (shooting, starts)) = (self.records.width, self.shooting(&longer.windows, scales));
        let residuals = shooting.orbits(&self.chart.theta(&longer.x), starts).residuals;
        let (mut windows, mut kept, mut failed, mut all) = (Vec::new(), 0, 0, 0.0);
        for ((window, parts), place) in longer.windows.iter().zip(parts).zip(shooting.places()) {
            let rows = window.rows.clone().zip(residuals[place.start * width..].chunks_exact(width));
            let (mut sum, mut freedom) = (0.0, -(width as f64));
            for (row, residuals) in rows.filter(|(row, _)| self.records.is_trusted(*row)) {
                for (r, _) in residuals.iter().zip(scales).filter(|(_, scale)| **scale > 0.0) {
                    (sum, freedom) =
                        (sum + (self.records.weights[row] * r * r).min(OUTLYING.powi(2)), freedom + 1.0);
                }
            }
            all += freedom;
            if parts.len() == 1 || sum <= bound(freedom.max(0.0), RARE) {
                kept += if parts.len() == 1 { 0 } else { window.rows.len() };
                windows.push(window.clone());
            } else {
                failed += window.rows.len();
                windows.extend(
                    shorter[parts.clone()].iter().map(|part| Window { closed: true, ..part.clone() }),
                );
            }
        }
        let ratios = scales
            .iter()
            .zip(&longer.scales)
            .filter(|(scale, _)| **scale > 0.0)
            .map(|(old, new)| (old / new).powi(2));
        (kept >= failed && mean(ratios) * all <= bound(all, 2.0)).then_some(windows)
    }
}

/// The largest sum of squares on this many degrees of freedom that is explained. Chance exceeds it with a probability
/// under e^(−`rarity`), by Laurent and Massart's bound.
fn bound(freedom: f64, rarity: f64) -> f64 {
    EXPLAINED * freedom + 2.0 * (freedom * rarity).sqrt() + 2.0 * rarity
}
