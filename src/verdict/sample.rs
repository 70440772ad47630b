//! A bounded sample of the pairs, with their angles.

use std::collections::HashSet;

use super::Shape;
use crate::numerics::circle;
use crate::numerics::statistics::{Summary, evenly, fence};

const MAX_ROWS: usize = 4096;
/// A value is stray if it is this many times as far from the median as the bulk of its column reaches.
const FENCE: f64 = 20.0;

type Read<'a> = &'a dyn Fn(usize, &mut [f64]);

/// Distinct, finite rows in the data's order: 2N inputs, 2N targets, K parameters.
pub(super) struct Sample<'a> {
    pub(super) rows: Vec<Vec<f64>>,
    pub(super) planes: usize,
    pub(super) parameters: usize,
    /// How many of the data's steps lie between an input and its target.
    pub(super) stride: usize,
    /// Whether all the data are one trajectory.
    pub(super) one_orbit: bool,
    /// The first of the data's pairs that was left out for a stray value.
    pub(super) stray: Option<usize>,
    angles: &'a [usize],
}

impl<'a> Sample<'a> {
    pub(super) fn draw(shape: Shape<'a>, read: Read, stride: usize, one_orbit: bool) -> Self {
        let size = 2 * shape.planes;
        let mut next = vec![0.0; 2 * size + shape.parameters];
        let follow = |start: usize| {
            let mut row = vec![0.0; next.len()];
            read(start, &mut row);
            for i in start + 1..start + stride {
                (i < shape.pairs).then(|| read(i, &mut next))?;
                (continues(&row, &next, size) && row[2 * size..] == next[2 * size..]).then_some(())?;
                row[size..].copy_from_slice(&next[size..]);
            }
            row.iter().all(|x| x.is_finite()).then_some((start, row))
        };
        let mut seen = HashSet::new();
        let is_new =
            |(_, row): &(usize, Vec<f64>)| seen.insert(row.iter().map(|x| x.to_bits()).collect::<Vec<_>>());
        let (starts, rows) = evenly(shape.pairs, MAX_ROWS).filter_map(follow).filter(is_new).unzip();
        let mut sample = Self {
            rows,
            planes: shape.planes,
            parameters: shape.parameters,
            stride,
            one_orbit,
            stray: None,
            angles: shape.angles,
        };
        sample.drop_far_values(starts);
        sample
    }

    /// One value such as −999 for "missing" would set its column's spread, and make the rest look thin.
    fn drop_far_values(&mut self, starts: Vec<usize>) {
        if self.rows.len() < super::MIN_ROWS {
            return;
        }
        let size = 2 * self.planes;
        let fence =
            |column: usize| (column, fence(&Vec::from_iter(self.rows.iter().map(|row| row[column])), FENCE));
        let fences: Vec<_> =
            (0..2 * size).filter(|column| !self.is_angle(column % size)).map(fence).collect();
        let is_inside = |row: &Vec<f64>| fences.iter().all(|(column, range)| range.contains(&row[*column]));
        self.stray = self.rows.iter().position(|row| !is_inside(row)).map(|i| starts[i]);
        self.rows.retain(is_inside);
    }

    /// The columns that the map depends on: the inputs, then the parameters.
    pub(super) fn arguments(&self) -> impl Iterator<Item = usize> + use<> {
        (0..2 * self.planes).chain(4 * self.planes..4 * self.planes + self.parameters)
    }

    /// a − b in a column of the arguments, the short way round for an angle.
    pub(super) fn difference(&self, column: usize, a: f64, b: f64) -> f64 {
        if self.is_angle(column) { circle::shortest(a - b) } else { a - b }
    }

    fn is_angle(&self, column: usize) -> bool {
        column < self.planes && self.angles.contains(&column)
    }

    /// One column of the chosen rows. An angle is unwrapped about its mean direction, and its target
    /// follows it by a step that is unwrapped likewise.
    pub(super) fn column(&self, chosen: &[usize], column: usize) -> Vec<f64> {
        let values = chosen.iter().map(|&i| self.rows[i][column]);
        match column.checked_sub(2 * self.planes) {
            None if self.is_angle(column) => circle::gathered(&Vec::from_iter(values)),
            Some(angle) if self.is_angle(angle) => {
                let steps = circle::gathered(&Vec::from_iter(
                    values.zip(chosen).map(|(x, &i)| x - self.rows[i][angle]),
                ));
                self.column(chosen, angle).iter().zip(steps).map(|(x, step)| x + step).collect()
            }
            _ => values.collect(),
        }
    }

    /// The number of steps, from 4 to 64, that move a state by about the data's spread.
    pub(super) fn revealing_stride(&self) -> usize {
        let all: Vec<_> = (0..self.rows.len()).collect();
        let motion = |column: usize| {
            let (inputs, targets) = (self.column(&all, column), self.column(&all, 2 * self.planes + column));
            let steps: Vec<_> = inputs.iter().zip(targets).map(|(x, y)| y - x).collect();
            summary(&steps).spread / summary(&inputs).spread
        };
        let fastest = (0..2 * self.planes).map(motion).fold(0.0, f64::max);
        ((1.0 / fastest) as usize).clamp(4, 64)
    }
}

pub(super) fn is_one_orbit(shape: Shape, read: Read) -> bool {
    let mut row = vec![0.0; 4 * shape.planes + shape.parameters];
    let mut last = row.clone();
    let follows = |i: usize| {
        std::mem::swap(&mut row, &mut last);
        read(i, &mut row);
        i == 0 || continues(&last, &row, 2 * shape.planes)
    };
    shape.pairs > 1 && (0..shape.pairs).all(follows)
}

fn continues(row: &[f64], next: &[f64], size: usize) -> bool {
    row[size..2 * size] == next[..size]
}

/// The spread is 0 for values that differ by rounding only.
pub(super) fn summary(values: &[f64]) -> Summary {
    Summary::of(values, 1e-14)
}
