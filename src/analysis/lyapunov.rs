//! Lyapunov exponents, from deviations that are made orthonormal after every step.

use rayon::prelude::*;

use super::Result;
use super::linear::dot;
use super::map::{GROUP, Map, count, limit, require};
use super::spectrum::weight;

/// A particle's deviations take memory as N², and a step takes time as N³.
const DEVIATIONS: usize = 400;

/// Gram and Schmidt's process. It hands each deviation's length to `grown`.
fn orthonormalise(deviations: &mut [f64], width: usize, mut grown: impl FnMut(usize, f64)) {
    for k in 0..deviations.len() / width {
        let (earlier, v) = deviations[..(k + 1) * width].split_at_mut(k * width);
        for u in earlier.chunks_exact(width) {
            let along = dot(u, v);
            v.iter_mut().zip(u).for_each(|(v, u)| *v -= along * u);
        }
        let length = dot(v, v).sqrt();
        v.iter_mut().for_each(|v| *v /= length);
        grown(k, length);
    }
}

/// The `wanted` largest exponents of each state's orbit, in falling order.
pub fn exponents(map: &dyn Map, states: &[f64], steps: usize, wanted: usize) -> Result<Vec<f64>> {
    let (width, group) = (map.width(), (GROUP / wanted).max(1));
    let mut exponents = vec![0.0; count("states", states, width)? * wanted];
    require(steps > 0, || "Lyapunov exponents need at least one step".into())?;
    limit(wanted <= DEVIATIONS, || {
        format!("a Lyapunov spectrum is not taken for N above {}", DEVIATIONS / 2)
    })?;
    // No symmetry of a map keeps these directions.
    let mut start = Vec::from_iter((1..=wanted * width).map(|i| ((i * i) as f64).sin()));
    orthonormalise(&mut start, width, |_, _| {});

    let groups = states.par_chunks(group * width).zip(exponents.par_chunks_mut(group * wanted));
    groups.try_for_each(|(starts, exponents)| {
        let mut states = Vec::from_iter(starts.chunks(width).flat_map(|z| z.repeat(wanted)));
        let (mut deviations, mut total) = (start.repeat(starts.len() / width), 0.0);
        for step in 0..steps {
            map.stop().check()?;
            map.tangent_all(&mut states, &mut deviations);
            map.wrap(&mut states);
            // The weights leave out the first steps, in which the deviations find their directions.
            let g = weight(step, steps, 0.1);
            for (own, sums) in deviations.chunks_mut(wanted * width).zip(exponents.chunks_mut(wanted)) {
                orthonormalise(own, width, |k, length| sums[k] += g * length.ln());
            }
            total += g;
        }
        for (own, z) in exponents.chunks_mut(wanted).zip(states.chunks(wanted * width)) {
            let is_finite = z.iter().chain(&*own).all(|x| x.is_finite());
            own.iter_mut().for_each(|sum| *sum = if is_finite { *sum / total } else { f64::NAN });
            own.sort_by(|a, b| b.total_cmp(a));
        }
        Ok(())
    })?;
    Ok(exponents)
}
