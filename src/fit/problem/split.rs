//! Which samples train and which validate, and the rollouts that are cut from them.

use std::collections::HashSet;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::{LANES, Span, WATCHED, count};
use crate::Dataset;

/// One sample in this many is held out.
const HELD_OUT: usize = 10;
/// Repeats are sought until this many distinct samples are found. That is too many for any network to memorise.
const DISTINCT: usize = 1 << 16;
/// The longest rollout that is trained or judged.
pub const LONGEST: usize = 1024;
/// Each horizon is this many times the one before.
pub const LADDER: usize = 4;

/// A part of a trajectory that is held out.
#[derive(Clone)]
pub struct HeldOut {
    /// The first sample of its trajectory.
    pub origin: usize,
    pub samples: Span,
}

#[derive(Clone, Default)]
pub struct Split {
    /// In an order in which every prefix is a fair sample. A pair that the data repeat is there once.
    pub training: Vec<usize>,
    /// The same. It is empty if there are too few samples.
    pub validation: Vec<usize>,
    /// The parts of trajectories that train.
    pub orbits: Vec<Span>,
    pub held_out: Vec<HeldOut>,
}

impl Split {
    /// Splits the samples that count. It depends on the data alone, so a second fit holds out the same ones.
    pub fn new(data: &Dataset, counts: impl Fn(usize) -> bool) -> Self {
        let mut seen = HashSet::new();
        let bits = |i: usize| {
            let numbers = data.input(i).iter().chain(data.target(i)).chain(data.parameters(i));
            numbers
                .fold(0, |hash: u64, x| (hash.rotate_left(29) ^ x.to_bits()).wrapping_mul(0x9e3779b97f4a7c15))
        };
        let is_new = |&i: &usize| counts(i) && (seen.len() >= DISTINCT || seen.insert(bits(i)));
        let mut split = Self { training: shuffled(data.len(), data.len()), ..Self::default() };
        split.training.retain(is_new);
        if data.trajectories().len() == 0 {
            let held = (split.training.len() / HELD_OUT).min(WATCHED);
            split.validation = split.training.drain(..held).collect();
            return split;
        }
        let orbits = data.trajectories().flat_map(|orbit| pieces(orbit, &counts)).collect();
        split.cut(orbits, data.origin().stride() > 1);
        let mut is_held = vec![false; data.len()];
        split.held_out.iter().for_each(|part| is_held[part.samples.clone()].fill(true));
        if !split.training.iter().all(|&i| is_held[i]) {
            split.validation = split.training.extract_if(.., |&mut i| is_held[i]).collect();
        }
        split
    }

    /// Holds out whole trajectories, or their ends if they are few or `interleaved` phases of the same motion.
    fn cut(&mut self, mut orbits: Vec<Span>, interleaved: bool) {
        orbits.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));
        let (wanted, whole) = (count(&orbits) / HELD_OUT, !interleaved && orbits.len() >= 2 * HELD_OUT);
        let (mut passed, mut held) = (0, 0);
        for orbit in orbits {
            passed += orbit.len();
            let taken = match whole {
                true if held < wanted && held + orbit.len() <= 2 * wanted => orbit.len(),
                true => 0,
                false => (passed + HELD_OUT / 2) / HELD_OUT - held,
            };
            let cut = orbit.end - taken;
            held += taken;
            self.orbits.extend((cut > orbit.start).then_some(orbit.start..cut));
            self.held_out
                .extend((taken > 0).then_some(HeldOut { origin: orbit.start, samples: cut..orbit.end }));
        }
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.training.len() + self.validation.len()
    }

    /// How many of a [`sample`](Self::sample) of this size are held out.
    pub fn held_out_among(&self, size: usize) -> usize {
        self.validation.len() * size.min(self.len()) / self.len()
    }

    /// Up to `most` samples of both kinds in proportion, the held-out ones last.
    pub fn sample(&self, most: usize) -> Vec<usize> {
        let held = self.held_out_among(most);
        self.training.iter().take(most - held).chain(&self.validation[..held]).copied().collect()
    }

    /// The same data with nothing held out. The samples that were come last.
    pub fn rejoined(&self) -> Self {
        let mut orbits = self.orbits.clone();
        orbits.extend(self.held_out.iter().map(|part| part.origin..part.samples.end));
        orbits.sort_by_key(|orbit| (orbit.start, std::cmp::Reverse(orbit.end)));
        orbits.dedup_by_key(|orbit| orbit.start);
        Self { training: [&self.training[..], &self.validation].concat(), orbits, ..Self::default() }
    }

    /// For each horizon past 1, rollouts of that length that end on held-out samples, or without any, anywhere.
    pub fn trials(&self) -> Vec<Vec<Span>> {
        let reach = self.held_out.iter().map(|part| part.samples.end - part.origin).max();
        let longest = reach.unwrap_or(self.longest_horizon()).min(LONGEST);
        let mut horizons = Vec::from_iter((1..=LONGEST.ilog(LADDER)).map(|i| LADDER.pow(i).min(longest)));
        horizons.dedup();
        let trials = |steps: usize| {
            let leading = |HeldOut { origin, samples }: &HeldOut| {
                (samples.start + 1).saturating_sub(steps).max(*origin)..samples.end
            };
            let parts = reach.map_or(self.orbits.clone(), |_| self.held_out.iter().map(leading).collect());
            windows(parts.iter().filter(|part| part.len() >= steps), steps, 2 * LANES)
        };
        horizons.into_iter().filter(|&steps| steps > 1).map(trials).collect()
    }

    /// The longest rollout that leaves room for several starts.
    pub fn longest_horizon(&self) -> usize {
        let longest = self.orbits.iter().map(Span::len).max().unwrap_or(1);
        longest - longest / 8
    }
}

/// The first `most` of the numbers below `count`, in an order that looks random. Shuffling millions would take a noticeable time, so
/// it shuffles blocks of them, and goes round the blocks taking one number from each.
pub fn shuffled(count: usize, most: usize) -> Vec<usize> {
    let (mut rng, length) = (Xoshiro256PlusPlus::seed_from_u64(0), count.div_ceil(DISTINCT));
    let mut blocks =
        Vec::from_iter((0..count).step_by(length).map(|start| (start, rng.random_range(0..length))));
    blocks.shuffle(&mut rng);
    let mut order = Vec::with_capacity(most.min(count));
    while order.len() < most.min(count) {
        for (start, offset) in &mut blocks {
            *offset = if *offset == 0 { length } else { *offset } - 1;
            order.extend(Some(*start + *offset).filter(|&i| i < count));
        }
    }
    order.truncate(most);
    order
}

/// The unbroken runs of samples that count.
fn pieces(orbit: Span, counts: impl Fn(usize) -> bool) -> Vec<Span> {
    let mut pieces: Vec<Span> = Vec::new();
    for sample in orbit.filter(|&i| counts(i)) {
        match pieces.last_mut() {
            Some(piece) if piece.end == sample => piece.end += 1,
            _ => pieces.push(sample..sample + 1),
        }
    }
    pieces
}

/// Up to `most` rollouts of `steps` steps, spread evenly over `orbits`. A shorter orbit is taken whole.
pub fn windows<'a>(orbits: impl Iterator<Item = &'a Span> + Clone, steps: usize, most: usize) -> Vec<Span> {
    let starts = |orbit: &Span| orbit.len().saturating_sub(steps) + 1;
    let total: usize = orbits.clone().map(starts).sum();
    let taken = most.min(total);
    let mut picks = (0..taken).map(|i| i * (total - 1) / (taken - 1).max(1)).peekable();
    let (mut windows, mut passed) = (Vec::new(), 0);
    for orbit in orbits {
        while let Some(pick) = picks.next_if(|&pick| pick < passed + starts(orbit)) {
            let start = orbit.start + pick - passed;
            windows.push(start..orbit.end.min(start + steps));
        }
        passed += starts(orbit);
    }
    windows
}
