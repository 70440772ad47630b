//! The dynamic aperture along rays.

use rayon::prelude::*;

use super::Result;
use super::map::{GROUP, Map, count, one_state, pad, require};

pub type Inside<'a> = &'a (dyn Fn(&[f64]) -> bool + Sync);

/// How many of `states` come before the first that is lost. Those after a lost one are tracked no further.
fn survivors(map: &dyn Map, mut states: Vec<f64>, turns: usize, inside: Inside) -> Result<usize> {
    let width = map.width();
    let mut alive = states.len() / width;
    for turn in 0..=turns {
        map.stop().check()?;
        if turn > 0 {
            pad(&mut states, width);
            map.forward_all(&mut states);
            map.wrap(&mut states);
        }
        let survives = |z: &&[f64]| z.iter().all(|x| x.is_finite()) && inside(z);
        alive = states.chunks_exact(width).take(alive).take_while(survives).count();
        states.truncate(alive * width);
        if alive == 0 {
            break;
        }
    }
    Ok(alive)
}

pub fn aperture(
    map: &dyn Map,
    centre: &[f64],
    rays: &[f64],
    (points, turns): (usize, usize),
    inside: Inside,
) -> Result<Vec<f64>> {
    one_state("centre", centre, map.width())?;
    count("rays", rays, map.width())?;
    require(rays.iter().all(|x| x.is_finite()), || "`rays` are not finite".into())?;
    require(points > 0, || "a ray needs at least one point".into())?;
    let edge = |ray: &[f64]| {
        let share = |k: usize| k as f64 / points as f64;
        let point = |k: usize| centre.iter().zip(ray).map(move |(centre, ray)| centre + ray * share(k));
        let mut alive = 0;
        while alive < points {
            let next = alive + GROUP.min(points - alive);
            alive += survivors(map, (alive + 1..=next).flat_map(point).collect(), turns, inside)?;
            if alive < next {
                break;
            }
        }
        Ok(share(alive))
    };
    rays.par_chunks(map.width()).map(edge).collect()
}
