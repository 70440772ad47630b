//! The slow function to learn from, as a list of segments.

use std::error::Error;
use std::fmt;

use super::LearnError;
use super::samples::Samples;
use crate::numerics::statistics::{Summary, evenly};
use crate::{DynNetwork, FitError};

/// Whatever a step may fail with.
pub type StepError = Box<dyn Error + Send + Sync>;

type Step<'a> = dyn FnMut(&mut [f64]) -> Result<(), StepError> + 'a;

/// The most numbers in the orbits of all starts.
const RECORDED: usize = 1 << 28;
/// The states on which segments are compared.
const PROBES: usize = 32;
/// Segments are identical if their images differ by at most this share of each component's spread.
const IDENTICAL: f64 = 1e-12;

/// A function to learn a map from, with [`Fit::learn`](crate::Fit::learn): one step, or the segments of a ring.
#[must_use]
pub struct Tracker<'a> {
    pub(super) planes: usize,
    pub(super) angles: Vec<usize>,
    pub(super) network: Option<DynNetwork>,
    pub(super) samples: usize,
    pub(super) turns: Option<usize>,
    segments: Vec<Box<Step<'a>>>,
    /// The states that the segments have been given.
    pub(super) evaluations: usize,
}

impl<'a> Tracker<'a> {
    /// A tracker of states with this many planes, and no segment yet.
    pub fn new(planes: usize) -> Self {
        let (angles, segments) = Default::default();
        Self { planes, angles, network: None, samples: 4000, turns: None, segments, evaluations: 0 }
    }

    /// Appends a segment. It gets any number of finite states in a row, and replaces each by its image, or by NaN if
    /// the particle is lost.
    pub fn segment(mut self, step: impl FnMut(&mut [f64]) -> Result<(), StepError> + 'a) -> Self {
        self.segments.push(Box::new(step));
        self
    }

    /// The positions, counted from 0, that have period 2π.
    pub fn angles(mut self, positions: &[usize]) -> Self {
        self.angles = positions.to_vec();
        self
    }

    /// Fits a copy of this network to each segment, in place of one that the fit chooses.
    pub fn network(mut self, network: DynNetwork) -> Self {
        self.network = Some(network);
        self
    }

    /// The pairs that each distinct segment is first fitted to. The default is 4,000.
    pub fn samples(mut self, pairs: usize) -> Self {
        self.samples = pairs;
        self
    }

    /// How often the starts pass through all segments. The default is as often as the samples need. With 1, the map
    /// is learned at the starts alone.
    pub fn turns(mut self, turns: usize) -> Self {
        self.turns = Some(turns);
        self
    }

    pub(super) fn width(&self) -> usize {
        2 * self.planes
    }

    pub(super) fn len(&self) -> usize {
        self.segments.len()
    }

    /// The images under one segment. A lost particle is all NaN, and no segment sees it.
    pub(super) fn images(&mut self, segment: usize, states: &[f64]) -> Result<Vec<f64>, LearnError> {
        let width = self.width();
        let mut alive = Vec::from_iter(states.chunks(width).filter(|z| is_alive(z)).flatten().copied());
        if !alive.is_empty() {
            self.evaluations += alive.len() / width;
            self.segments[segment](&mut alive).map_err(|cause| LearnError::Step { segment, cause })?;
        }
        let mut images = vec![f64::NAN; states.len()];
        let places = images.chunks_mut(width).zip(states.chunks(width)).filter(|(_, z)| is_alive(z));
        for ((place, _), image) in places.zip(alive.chunks(width)).filter(|(_, image)| is_alive(image)) {
            place.copy_from_slice(image);
        }
        Ok(images)
    }

    /// The states before each segment of each turn, and after the last. It ends early once all are lost.
    pub(super) fn follow(&mut self, starts: Vec<f64>, turns: usize) -> Result<Vec<Vec<f64>>, LearnError> {
        let passages = turns.saturating_mul(self.len());
        if passages.saturating_mul(starts.len().max(32)) > RECORDED {
            let message =
                format!("{turns} turns of these starts would record over 2 GiB: take fewer samples or turns");
            return Err(FitError::Invalid(message).into());
        }
        let mut frames = vec![starts];
        for passage in 0..passages {
            let images = self.images(passage % self.len(), &frames[passage])?;
            let any_alive = images.chunks(self.width()).any(is_alive);
            frames.push(images);
            if !any_alive {
                break;
            }
        }
        Ok(frames)
    }

    /// The pairs of one whole turn from those of these states that last it.
    pub(super) fn turn(&mut self, states: &[f64]) -> Result<Samples, LearnError> {
        let images = (0..self.len()).try_fold(states.to_vec(), |z, segment| self.images(segment, &z))?;
        let mut pairs = Samples::new(self.width());
        pairs.extend(states, &images);
        Ok(pairs)
    }

    /// For each segment, the first one that is identical to it.
    pub(super) fn originals(&mut self, starts: &[f64]) -> Result<Vec<usize>, LearnError> {
        if self.len() == 1 {
            return Ok(vec![0]);
        }
        // The starts alone may be special: with no momentum, they pass any two drifts alike.
        let width = self.width();
        let visited = self.follow(some(starts, width, PROBES), 1)?.concat();
        let probes = some(&visited, width, PROBES);
        let images = (0..self.len()).map(|i| self.images(i, &probes)).collect::<Result<Vec<_>, _>>()?;
        let column = |c: usize| Vec::from_iter(probes.iter().skip(c).step_by(width).copied());
        let spreads = Vec::from_iter((0..width).map(|c| Summary::robust(&column(c), 0.0).spread));
        let agree = |((a, b), spread): ((&f64, &f64), &f64)| {
            (a - b).abs() <= IDENTICAL * spread || a.is_nan() && b.is_nan()
        };
        let identical = |a: &[f64], b: &[f64]| {
            a.iter().any(|x| x.is_finite()) && a.iter().zip(b).zip(spreads.iter().cycle()).all(agree)
        };
        let mut originals = Vec::new();
        for (i, own) in images.iter().enumerate() {
            originals.push((0..i).find(|&j| originals[j] == j && identical(&images[j], own)).unwrap_or(i));
        }
        Ok(originals)
    }
}

pub fn is_alive(state: &[f64]) -> bool {
    state.iter().all(|x| x.is_finite())
}

/// Up to `most` of the finite states, evenly chosen.
pub fn some(states: &[f64], width: usize, most: usize) -> Vec<f64> {
    let alive = Vec::from_iter(states.chunks(width).filter(|z| is_alive(z)));
    evenly(alive.len(), most).flat_map(|i| alive[i]).copied().collect()
}

impl fmt::Debug for Tracker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Tracker");
        fields.field("planes", &self.planes).field("segments", &self.len()).finish_non_exhaustive()
    }
}
