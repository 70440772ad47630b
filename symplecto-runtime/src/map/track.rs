//! Tracking with losses.

use super::SymplecticMap;
use crate::{Real, State};

pub fn track<T: Real, const N: usize>(
    map: &impl SymplecticMap<T, N>,
    states: &mut [State<T, N>],
    turns: usize,
    inside: impl Fn(&State<T, N>) -> bool,
    lost: &mut [Option<usize>],
) -> usize {
    assert_eq!(states.len(), lost.len(), "`track` needs one place in `lost` for each state");
    // A bunch fills the widest tile, unless that would take much of the stack.
    if const { size_of::<State<T, N>>() <= 2048 } {
        in_bunches::<T, N, 64>(map, states, turns, inside, lost);
    } else {
        in_bunches::<T, N, 1>(map, states, turns, inside, lost);
    }
    lost.iter().filter(|turn| turn.is_none()).count()
}

/// A waiting particle takes the place of each that is finished, so lost ones cost nothing more.
fn in_bunches<T: Real, const N: usize, const SIZE: usize>(
    map: &impl SymplecticMap<T, N>,
    states: &mut [State<T, N>],
    turns: usize,
    inside: impl Fn(&State<T, N>) -> bool,
    lost: &mut [Option<usize>],
) {
    // Each member of the bunch has its index among the states, and its count of turns.
    let (mut bunch, mut members, mut count) = ([State::zero(); SIZE], [(0, 0); SIZE], 0);
    let mut waiting = 0..states.len();
    loop {
        while count < SIZE
            && let Some(i) = waiting.next()
        {
            lost[i] = (!states[i].is_finite() || !inside(&states[i])).then_some(0);
            if lost[i].is_none() && turns > 0 {
                (bunch[count], members[count]) = (states[i], (i, 0));
                count += 1;
            }
        }
        if count == 0 {
            return;
        }
        map.advance(&mut bunch[..count], 1);
        for slot in (0..count).rev() {
            members[slot].1 += 1;
            let ((i, turn), z) = (members[slot], &bunch[slot]);
            let finite = z.is_finite();
            if finite {
                states[i] = *z;
            }
            let gone = !finite || !inside(z);
            if gone || turn == turns {
                lost[i] = gone.then_some(turn);
                count -= 1;
                (bunch[slot], members[slot]) = (bunch[count], members[count]);
            }
        }
    }
}
