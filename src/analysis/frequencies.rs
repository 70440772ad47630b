//! The frequencies of orbits.

use std::f64::consts::TAU;

use rayon::prelude::*;

use super::Result;
use super::map::{GROUP, LANES, Map, count, limit, pad, require};
use super::spectrum::{Pack, Plan};

const FEWEST_TURNS: usize = 16;
/// The most numbers in one orbit. A thread holds at least [`LANES`] of them.
const ORBIT: usize = 1 << 22;
/// A thread tracks a whole [`GROUP`] if its orbits have no more numbers than this.
const ORBITS: usize = 1 << 22;

/// The frequencies of some orbits. Those of an orbit that overflows are NaN.
#[derive(Clone, Debug, PartialEq)]
pub struct Frequencies {
    /// N for each orbit, in turns a step: that of the strongest line in each plane, clockwise and in [0, 1).
    ///
    /// For an angle that goes round, it is the mean advance, with its sign and its whole turns. For a plane that does not
    /// move, it is NaN.
    pub tunes: Vec<f64>,
    /// For each orbit, the largest change of a tune from its first half to its second. On a regular orbit that falls
    /// quickly with the number of turns, once those resolve its lines.
    pub chaos: Vec<f64>,
}

impl Frequencies {
    /// How many turns resolve orbits with about these tunes: 64 periods of the slowest, but from 1,024 to 16,384.
    pub fn turns_for(tunes: &[f64]) -> usize {
        let slowest = tunes.iter().map(|tune| (tune - tune.round()).abs()).fold(1.0, f64::min);
        ((64.0 / slowest).clamp(1024.0, 16_384.0) as usize).next_power_of_two()
    }
}

/// The orbits of a group, with their angles unwrapped.
#[derive(Default)]
struct Orbits {
    /// For each pack of particles and each component, its value at every turn.
    values: Vec<Pack>,
    /// From one such row to the next.
    stride: usize,
    /// What wrapping has taken from each component of each particle.
    unwound: Vec<f64>,
}

impl Orbits {
    fn track(&mut self, map: &dyn Map, mut states: Vec<f64>, turns: usize) -> Result<()> {
        // With an even stride, all rows would compete for the same few lines of the cache.
        let (width, stride) = (map.width(), (turns + 1) | 1);
        self.values.resize(states.len() / LANES * stride, Pack::default());
        (self.stride, self.unwound) = (stride, vec![0.0; states.len()]);
        let mut lifted = states.clone();
        for turn in 0..=turns {
            map.stop().check()?;
            if turn > 0 {
                map.forward_all(&mut states);
                lifted.copy_from_slice(&states);
                map.wrap(&mut states);
                for ((lifted, unwound), wrapped) in lifted.iter_mut().zip(&mut self.unwound).zip(&states) {
                    (*lifted, *unwound) = (*lifted + *unwound, *unwound + (*lifted - wrapped));
                }
            }
            for (pack, states) in lifted.chunks_exact(LANES * width).enumerate() {
                for i in 0..width {
                    self.values[(pack * width + i) * stride + turn] =
                        Pack(std::array::from_fn(|s| states[s * width + i]));
                }
            }
        }
        Ok(())
    }

    fn row(&self, index: usize, turns: usize) -> &[Pack] {
        &self.values[index * self.stride..][..=turns]
    }
}

fn goes_round(angle: &[Pack], lane: usize) -> bool {
    let values = || angle.iter().map(|pack| pack.0[lane]);
    values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min) > TAU
}

pub fn frequencies(map: &dyn Map, states: &[f64], turns: usize) -> Result<Frequencies> {
    let (n, width) = (map.planes(), map.width());
    let total = count("states", states, width)?;
    require(turns >= FEWEST_TURNS, || format!("frequencies need at least {FEWEST_TURNS} turns"))?;
    limit(turns <= ORBIT / width, || {
        format!("at N = {n}, frequencies take at most {} turns", ORBIT / width)
    })?;
    let (plan, group) = (Plan::new(turns), (ORBITS / (turns * width) / LANES * LANES).clamp(LANES, GROUP));

    let (mut tunes, mut chaos) = (vec![0.0; total * n], vec![f64::NAN; total]);
    let groups = states
        .par_chunks(group * width)
        .zip(tunes.par_chunks_mut(group * n))
        .zip(chaos.par_chunks_mut(group));
    groups.try_for_each_init(Orbits::default, |orbits, ((starts, tunes), chaos)| {
        let mut states = starts.to_vec();
        pad(&mut states, width);
        orbits.track(map, states, turns)?;
        for (pack, plane) in (0..chaos.len().div_ceil(LANES) * n).map(|i| (i / n, i % n)) {
            map.stop().check()?;
            let [q, p] = [plane, n + plane].map(|i| orbits.row(pack * width + i, turns));
            let lines = plan.lines(q, p);
            for (lane, particle) in (pack * LANES..chaos.len()).take(LANES).enumerate() {
                // What overflows leaves NaN here.
                let unwound = &orbits.unwound[particle * width..][..width];
                let [tune, first, second] = match lines.map(|line| line.0[lane]) {
                    _ if unwound.iter().any(|x| x.is_nan()) => [f64::NAN; 3],
                    _ if unwound[plane] != 0.0 && goes_round(q, lane) => {
                        plan.advances(|turn| q[turn].0[lane])
                    }
                    // Just below 0, the first remainder rounds to 1.
                    [tune, first, second] => [tune.rem_euclid(1.0) % 1.0, first, second],
                };
                tunes[particle * n + plane] = tune;
                chaos[particle] = chaos[particle].max((second - first).abs());
            }
        }
        Ok(())
    })?;
    Ok(Frequencies { tunes, chaos })
}
