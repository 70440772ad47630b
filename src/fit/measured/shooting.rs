//! The residuals of windows whose first states are unknown, as a least-squares problem in the weights alone.

use std::cell::RefCell;

use rayon::prelude::*;

use super::elimination::Elimination;
use super::orbits::{differentiate, follow};
use super::records::Records;
use crate::fit::problem::{Batch, Span, Step};
use crate::fit::scaling::Chart;
use crate::fit::solve::{LeastSquares, RobustLoss};
use crate::numerics::circle;
use crate::numerics::linear::RowMajor;

/// The most Gauss–Newton steps of the first states alone, and the gain in χ² of each window that ends them.
const STATE_STEPS: usize = 12;
const SETTLED: f64 = 0.01;

/// Windows, and how their residuals count.
pub struct Shooting<'a> {
    pub step: Step<'a>,
    pub records: &'a Records,
    pub angles: &'a [usize],
    pub windows: Batch,
    /// One over each component's noise, or 0 if it was not measured.
    pub scales: &'a [f64],
    pub loss: RobustLoss,
}

/// The orbits from some first states. All but those are laid out window after window.
#[derive(Clone)]
pub struct Orbits {
    pub starts: Vec<f64>,
    pub states: Vec<f64>,
    /// In units of the noise, and 0 where nothing was measured.
    pub residuals: Vec<f64>,
}

/// The orbits' derivatives in their first states.
pub struct Tangents {
    /// √(ω ρ′) of each row.
    pub factors: Vec<f64>,
    pub windows: Vec<Elimination>,
}

impl Shooting<'_> {
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.windows.spans.iter().flat_map(Span::clone)
    }

    /// Each window's place among the rows as they are laid out.
    pub fn places(&self) -> impl Iterator<Item = Span> {
        self.windows.spans.iter().scan(0, |end, span| Some(std::mem::replace(end, *end + span.len())..*end))
    }

    /// The factor on each component of a row's residual.
    pub fn scales_at(&self, row: usize) -> impl Iterator<Item = f64> {
        self.records
            .state(row)
            .iter()
            .zip(self.scales)
            .map(|(value, &scale)| if value.is_finite() { scale } else { 0.0 })
    }

    pub fn orbits(&self, theta: &[f64], starts: Vec<f64>) -> Orbits {
        let states = follow(self.step, theta, self.records, &self.windows, &starts);
        let mut residuals = states.clone();
        for (row, r) in self.rows().zip(residuals.chunks_exact_mut(self.records.width)) {
            r.iter_mut().zip(self.records.state(row)).for_each(|(r, value)| *r -= value);
            self.angles.iter().for_each(|&c| r[c] = circle::shortest(r[c]));
            r.iter_mut()
                .zip(self.scales_at(row))
                .for_each(|(r, scale)| *r = if scale == 0.0 { 0.0 } else { scale * *r });
        }
        Orbits { starts, states, residuals }
    }

    /// The weight and the squared residual of each row of some windows.
    fn squares<'s>(
        &'s self,
        rows: impl Iterator<Item = usize> + 's,
        residuals: &'s [f64],
    ) -> impl Iterator<Item = (f64, f64)> {
        let squares = residuals.chunks_exact(self.records.width).map(|r| r.iter().map(|r| r * r).sum());
        rows.map(|row| self.records.weights[row]).zip(squares)
    }

    pub fn factors(&self, orbits: &Orbits) -> Vec<f64> {
        self.squares(self.rows(), &orbits.residuals)
            .map(|(weight, square)| (weight * self.loss.weight(square)).sqrt())
            .collect()
    }

    /// Linearises the orbits. With a chart, it also writes the Jacobian in its coordinates, with the first states eliminated.
    pub fn tangents(
        &self,
        theta: &[f64],
        orbits: &Orbits,
        factors: Vec<f64>,
        chart: Option<(&Chart, &mut RowMajor)>,
    ) -> Tangents {
        let (width, mut none) = (self.records.width, RowMajor::default());
        let (tangent, jacobian) = match chart {
            Some((chart, jacobian)) => {
                jacobian.columns = chart.len();
                (Some(chart.tangent(theta)), jacobian)
            }
            None => (None, &mut none),
        };
        let columns = jacobian.columns;
        jacobian.reshape(factors.len() * width, columns);
        let of_part = |(spans, first, mut b): (&[Span], usize, &mut [f64])| {
            let parameters =
                Vec::from_iter(spans.iter().flat_map(|span| self.records.parameters(span.clone())).copied());
            let (mut a, mut scratch, mut windows, mut place) =
                (Vec::new(), theta.to_vec(), Vec::new(), first);
            let along = (&orbits.states[first * width..], &parameters[..]);
            differentiate(&*self.step.at(theta), (width, theta.len(), columns > 0), spans, along, |at| {
                let span = &spans[at.window];
                let rows = span.len() * width;
                a.resize(rows * width, 0.0);
                for (c, scale) in self.scales_at(span.start + at.row).enumerate() {
                    let (factor, index) = (factors[place] * scale, at.row * width + c);
                    let out = &mut b[index * columns..][..columns];
                    if factor == 0.0 {
                        out.fill(0.0);
                        continue;
                    }
                    (0..width).for_each(|j| a[j * rows + index] = factor * at.by_start[c * width + j]);
                    if let Some(tangent) = &tangent {
                        scratch.copy_from_slice(&at.by_weight[c * theta.len()..][..theta.len()]);
                        tangent.pull(&mut scratch, factor, out);
                    }
                }
                place += 1;
                if at.row + 1 == span.len() {
                    let own = b.split_off_mut(..rows * columns).expect("room for every window");
                    windows.push(Elimination::new(std::mem::take(&mut a), own, width));
                }
            });
            windows
        };
        let windows = self
            .windows
            .share(&mut jacobian.numbers, width * columns)
            .into_par_iter()
            .flat_map_iter(of_part)
            .collect();
        Tangents { factors, windows }
    }

    /// Takes each first state its share of a Gauss–Newton step, where that helps. Gives what each window gained.
    fn correct(&self, theta: &[f64], orbits: &mut Orbits, tangents: &Tangents, shares: &[f64]) -> Vec<f64> {
        let (width, mut starts, mut weighted) =
            (self.records.width, orbits.starts.clone(), orbits.residuals.clone());
        for (r, &factor) in weighted.chunks_exact_mut(width).zip(&tangents.factors) {
            r.iter_mut().for_each(|r| *r = if factor == 0.0 { 0.0 } else { factor * *r });
        }
        let numbers = |place: Span| place.start * width..place.end * width;
        for (w, (start, place)) in starts.chunks_exact_mut(width).zip(self.places()).enumerate() {
            tangents.windows[w].correct(start, shares[w], &weighted[numbers(place)]);
        }
        let new = self.orbits(theta, starts);
        let keep_better = |(w, place): (usize, Span)| {
            let own = numbers(place);
            let [before, after] = [&*orbits, &new].map(|orbits| {
                let squares = self.squares(self.windows.spans[w].clone(), &orbits.residuals[own.clone()]);
                squares.map(|(weight, square)| weight * self.loss.value(square)).sum::<f64>()
            });
            if after < before {
                orbits.starts[numbers(w..w + 1)].copy_from_slice(&new.starts[numbers(w..w + 1)]);
                orbits.states[own.clone()].copy_from_slice(&new.states[own.clone()]);
                orbits.residuals[own.clone()].copy_from_slice(&new.residuals[own]);
            }
            before - after
        };
        self.places().enumerate().map(keep_better).collect()
    }

    /// The best first states for these weights, from a guess.
    pub fn settle(&self, theta: &[f64], starts: Vec<f64>) -> (Orbits, Tangents) {
        let (mut orbits, mut shares) = (self.orbits(theta, starts), vec![1.0; self.windows.spans.len()]);
        for left in (0..STATE_STEPS).rev() {
            let tangents = self.tangents(theta, &orbits, self.factors(&orbits), None);
            let gains = self.correct(theta, &mut orbits, &tangents, &shares);
            let unsettled = gains.iter().filter(|gain| {
                gain.abs() > SETTLED.max(1e-4 * (self.windows.samples() / gains.len()) as f64)
            });
            if left == 0 || 50 * unsettled.count() < gains.len() {
                return (orbits, tangents);
            }
            shares.iter_mut().zip(gains).for_each(|(share, gain)| {
                *share = f64::min(*share * if gain < 0.0 { 0.25 } else { 2.0 }, 1.0)
            });
        }
        unreachable!("the last step returns")
    }
}

/// Variable projection: the residuals at any weights are those of the first states that suit them.
pub struct Projected<'a> {
    shooting: &'a Shooting<'a>,
    chart: &'a Chart,
    /// The last point at which it was linearised, or at which it began.
    base: RefCell<(Vec<f64>, Orbits, Option<Tangents>)>,
    /// The points that were tried since.
    tried: RefCell<Vec<(Vec<f64>, Orbits)>>,
}

impl<'a> Projected<'a> {
    pub fn new(shooting: &'a Shooting<'a>, chart: &'a Chart, x: &[f64], orbits: Orbits) -> Self {
        Self { shooting, chart, base: RefCell::new((x.to_vec(), orbits, None)), tried: RefCell::default() }
    }

    pub fn orbits(&self, x: &[f64]) -> Orbits {
        let ((origin, at_origin, tangents), mut tried) = (&*self.base.borrow(), self.tried.borrow_mut());
        if let Some((_, orbits)) = tried.iter().find(|(point, _)| point == x) {
            return orbits.clone();
        }
        let Some(tangents) = tangents else { return at_origin.clone() };
        let (theta, mut starts) = (self.chart.theta(x), at_origin.starts.clone());
        let change = Vec::from_iter(x.iter().zip(origin).map(|(x, origin)| x - origin));
        starts
            .chunks_exact_mut(self.width())
            .zip(&tangents.windows)
            .for_each(|(start, window)| window.follow(start, &change));
        let mut orbits = self.shooting.orbits(&theta, starts);
        self.shooting.correct(&theta, &mut orbits, tangents, &vec![1.0; tangents.windows.len()]);
        // A step mostly ends on one of its last two points.
        let older = tried.len().saturating_sub(1);
        tried.drain(..older);
        tried.push((x.to_vec(), orbits.clone()));
        orbits
    }
}

impl LeastSquares for Projected<'_> {
    fn width(&self) -> usize {
        self.shooting.records.width
    }

    fn residuals(&self, x: &[f64]) -> Vec<f64> {
        self.orbits(x).residuals
    }

    fn jacobian(&self, x: &[f64], factors: &[f64], jacobian: &mut RowMajor) {
        let orbits = self.orbits(x);
        let tangents = self.shooting.tangents(
            &self.chart.theta(x),
            &orbits,
            factors.to_vec(),
            Some((self.chart, jacobian)),
        );
        self.tried.take();
        self.base.replace((x.to_vec(), orbits, Some(tangents)));
    }

    fn pullback(&self, x: &[f64], cotangent: &[f64]) -> Vec<f64> {
        let mut jacobian = RowMajor::default();
        self.jacobian(x, &vec![1.0; self.shooting.windows.samples()], &mut jacobian);
        jacobian.transposed_times(cotangent)
    }
}
