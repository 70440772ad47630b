//! Which samples train and which validate, and the rollouts that are cut from them.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::problem::{Span, count};
use super::samples::Samples;

/// One sample in this many is held out.
const HELD_OUT: usize = 10;
/// The most samples on which progress is measured.
pub const WATCHED: usize = 4096;

/// A part of a trajectory that is held out.
#[derive(Clone)]
pub struct Stretch {
    /// The first sample of its trajectory.
    pub origin: usize,
    pub samples: Span,
}

#[derive(Clone, Default)]
pub struct Split {
    /// In random order, so that every prefix is a fair sample.
    pub training: Vec<usize>,
    /// In random order too. It is empty if there are too few samples.
    pub validation: Vec<usize>,
    /// The parts of trajectories that train.
    pub orbits: Vec<Span>,
    pub held_out: Vec<Stretch>,
}

impl Split {
    /// Splits the samples that count. It depends on the data alone, so a second fit holds out the same ones.
    pub fn new(samples: &Samples, counts: impl Fn(usize) -> bool) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut split = Self::default();
        if samples.orbits.is_empty() {
            split.training = (0..samples.len()).filter(|&i| counts(i)).collect();
            split.training.shuffle(&mut rng);
            let held = (split.training.len() / HELD_OUT).min(WATCHED);
            split.validation = split.training.split_off(split.training.len() - held);
            return split;
        }
        let mut orbits: Vec<Span> = samples.orbits.iter().flat_map(|orbit| pieces(orbit, &counts)).collect();
        orbits.shuffle(&mut rng);
        let wanted = count(&orbits) / HELD_OUT;
        let whole = !samples.interleaved && orbits.len() >= 2 * HELD_OUT;
        let mut held = 0;
        for orbit in orbits {
            let kept = match whole {
                true if held < wanted && held + orbit.len() <= 2 * wanted => 0,
                true => orbit.len(),
                false => orbit.len() - (orbit.len() + HELD_OUT / 2) / HELD_OUT,
            };
            let cut = orbit.start + kept;
            held += orbit.end - cut;
            split.orbits.extend((kept > 0).then_some(orbit.start..cut));
            split.held_out.extend(
                (cut < orbit.end).then_some(Stretch { origin: orbit.start, samples: cut..orbit.end }),
            );
        }
        split.training = split.orbits.iter().cloned().flatten().collect();
        split.validation = split.held_out.iter().flat_map(|stretch| stretch.samples.clone()).collect();
        split.training.shuffle(&mut rng);
        split.validation.shuffle(&mut rng);
        split
    }

    /// The same data with nothing held out of training.
    pub fn rejoined(&self) -> Self {
        let mut all = self.clone();
        all.training.append(&mut all.validation);
        all.training.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));
        all.orbits.extend(all.held_out.drain(..).map(|stretch| stretch.origin..stretch.samples.end));
        all.orbits.sort_by_key(|orbit| (orbit.start, std::cmp::Reverse(orbit.end)));
        all.orbits.dedup_by_key(|orbit| orbit.start);
        all
    }

    /// Up to `most` rollouts of `steps` steps that end on a held-out sample.
    pub fn trials(&self, steps: usize, most: usize) -> Vec<Span> {
        let reach = |Stretch { origin, samples }: &Stretch| {
            (samples.start + 1).saturating_sub(steps).max(*origin)..samples.end
        };
        full_windows(&self.held_out.iter().map(reach).collect::<Vec<_>>(), steps, most)
    }

    /// The longest rollout that leaves room for several starts.
    pub fn longest_horizon(&self) -> usize {
        let longest = self.orbits.iter().map(Span::len).max().unwrap_or(1);
        longest - longest / 8
    }
}

/// The unbroken runs of samples that count.
fn pieces(orbit: &Span, counts: impl Fn(usize) -> bool) -> Vec<Span> {
    let mut pieces: Vec<Span> = Vec::new();
    for sample in orbit.clone().filter(|&i| counts(i)) {
        match pieces.last_mut() {
            Some(piece) if piece.end == sample => piece.end += 1,
            _ => pieces.push(sample..sample + 1),
        }
    }
    pieces
}

/// Up to `most` rollouts of `steps` steps, spread evenly over `orbits`. A shorter orbit is taken whole.
pub fn windows(orbits: &[Span], steps: usize, most: usize) -> Vec<Span> {
    let starts = |orbit: &Span| orbit.len().saturating_sub(steps) + 1;
    let total: usize = orbits.iter().map(starts).sum();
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

/// The same over the orbits that are long enough.
pub fn full_windows(orbits: &[Span], steps: usize, most: usize) -> Vec<Span> {
    windows(&orbits.iter().filter(|orbit| orbit.len() >= steps).cloned().collect::<Vec<_>>(), steps, most)
}
