//! Tracking with losses.

use super::SymplecticMap;
use crate::{Real, State, flat};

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
        in_bunches::<T, N, 64>(map, states, turns, inside, lost)
    } else {
        in_bunches::<T, N, 1>(map, states, turns, inside, lost)
    }
}

fn in_bunches<T: Real, const N: usize, const SIZE: usize>(
    map: &impl SymplecticMap<T, N>,
    states: &mut [State<T, N>],
    turns: usize,
    inside: impl Fn(&State<T, N>) -> bool,
    lost: &mut [Option<usize>],
) -> usize {
    let (bunch, members) = (&mut [State::<T, N>::zero(); SIZE], &mut [(0, 0); SIZE]);
    let advance = |bunch: &mut [T]| map.advance(flat::records_mut(bunch), 1);
    let bunch = Bunch { width: 2 * N, states: flat::flatten_mut(bunch), members };
    bunch.track(flat::flatten_mut(states), turns, advance, |z| inside(flat::view(z)), lost)
}

/// Room for the particles that are advanced together.
pub struct Bunch<'a, T> {
    /// The numbers in a state.
    pub width: usize,
    /// A state for each member.
    pub states: &'a mut [T],
    /// Each one's index among all states, and its count of turns.
    pub members: &'a mut [(usize, usize)],
}

impl<T: Real> Bunch<'_, T> {
    /// [`SymplecticMap::track`] on flat states. A waiting particle takes the place of each that is finished, so lost
    /// ones cost nothing more.
    #[inline(always)]
    pub fn track(
        self,
        states: &mut [T],
        turns: usize,
        advance: impl Fn(&mut [T]),
        inside: impl Fn(&[T]) -> bool,
        lost: &mut [Option<usize>],
    ) -> usize {
        let Self { width, states: bunch, members } = self;
        let (place, is_finite) =
            (|i: usize| i * width..(i + 1) * width, |z: &[T]| z.iter().all(T::is_finite));
        let (mut waiting, mut count) = (0..lost.len(), 0);
        loop {
            while count < members.len()
                && let Some(i) = waiting.next()
            {
                let z = &states[place(i)];
                lost[i] = (!is_finite(z) || !inside(z)).then_some(0);
                if lost[i].is_none() && turns > 0 {
                    bunch[place(count)].copy_from_slice(z);
                    (members[count], count) = ((i, 0), count + 1);
                }
            }
            if count == 0 {
                return lost.iter().filter(|turn| turn.is_none()).count();
            }
            advance(&mut bunch[..count * width]);
            for slot in (0..count).rev() {
                members[slot].1 += 1;
                let ((i, turn), z) = (members[slot], &bunch[place(slot)]);
                let finite = is_finite(z);
                if finite {
                    states[place(i)].copy_from_slice(z);
                }
                let gone = !finite || !inside(z);
                if gone || turn == turns {
                    lost[i] = gone.then_some(turn);
                    count -= 1;
                    bunch.copy_within(place(count), slot * width);
                    members[slot] = members[count];
                }
            }
        }
    }
}
