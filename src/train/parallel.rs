//! Batches on all cores.

use rayon::prelude::*;

use super::threads::WORTH_WAKING;
use crate::{Real, State, SymplecticMap};

/// A multiple of every tile, so that each state meets the same kernel as it does in `advance`.
const GROUP: usize = 64;

/// [`SymplecticMap::advance`] on all cores.
pub trait ParAdvance<T: Real, const N: usize>: SymplecticMap<T, N> + Sync {
    /// Takes `steps` steps from every state, with the same bits as `advance`.
    ///
    /// It times its first steps, and wakes the other cores only if enough work is left.
    fn par_advance(&self, states: &mut [State<T, N>], steps: usize) {
        share(states, 1, steps, &|states, steps| self.advance(states, steps));
    }
}

impl<T: Real, const N: usize, M: SymplecticMap<T, N> + Sync> ParAdvance<T, N> for M {}

/// Each state is `width` elements of `states`.
pub fn share<Z: Send>(
    states: &mut [Z],
    width: usize,
    steps: usize,
    advance: &(dyn Fn(&mut [Z], usize) + Sync),
) {
    let group = GROUP * width;
    if states.len() <= group || steps == 0 {
        return advance(states, steps);
    }
    // A user's map has no known cost, so the first step of the first group measures it.
    let start = std::time::Instant::now();
    advance(&mut states[..group], 1);
    let per_group = start.elapsed().as_secs_f64() * steps as f64;
    let finish = |(first, states): (usize, &mut [Z])| {
        let (begun, rest) = states.split_at_mut(if first == 0 { group } else { 0 });
        if steps > 1 {
            advance(begun, steps - 1);
        }
        advance(rest, steps);
    };
    if super::threads::pays(per_group * states.len() as f64 / group as f64, WORTH_WAKING) {
        let groups = (20e-6 / per_group).clamp(1.0, 1024.0) as usize;
        states.par_chunks_mut(groups * group).enumerate().for_each(finish);
    } else {
        finish((0, states));
    }
}
