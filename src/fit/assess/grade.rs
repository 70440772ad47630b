//! Where a map holds, judged on the residuals of unseen samples.

use std::fmt::{self, Display, Formatter};

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, Observation, rms};
use crate::fit::problem::Task;
use crate::numerics::circle;
use crate::numerics::linear::{Cholesky, gram, product, square};
use crate::numerics::statistics::{median, quantile};

/// A state is in the part that holds if this many nearest samples do.
pub const VOTES: usize = 5;
/// The share of the samples that may fail, and that may be bad values, in a map that holds.
const FAILING: f64 = 0.01;
const BAD: f64 = 0.25;
/// The least share of a part that counts.
const PART: f64 = 0.1;
/// Noise explains a residual of up to this many standard deviations,
const NOISE_REACH: f64 = 5.0;
/// unless it exceeds this share of the spread, when little is left of the map.
const LOUDEST: f64 = 0.35;
/// A sample this many spreads from the centre in some coordinate is no part of the data.
const REMOTE: f64 = 5.0;

/// How far a map can be trusted. A pair *holds* if the map, without having trained on it, meets it within the
/// [relative tolerance](crate::Fit::relative_tolerance) or within the data's noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grade {
    /// Wherever there are data, isolated bad values aside.
    #[serde(rename = "holds")]
    Holds,
    /// In a region with at least a tenth of the data.
    #[serde(rename = "holds in part")]
    HoldsInPart,
    /// Nowhere, or in less than that.
    #[serde(rename = "does not hold")]
    DoesNotHold,
}

impl Display for Grade {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Holds => "holds",
            Self::HoldsInPart => "holds in part",
            Self::DoesNotHold => "does not hold",
        })
    }
}

/// The figures behind a [`Grade`].
///
/// A relative error is the root mean square over the components of a pair's error, each over that component's
/// spread in the data. All are errors on pairs that the map did not train on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Accuracy {
    /// The relative error up to which a pair holds.
    pub tolerance: f64,
    /// The share of the data that lies where the map holds.
    pub share: f64,
    /// The median relative error in each quarter of the data, from the centre outward.
    pub quarters: [f64; 4],
    /// The relative error that the data's noise accounts for, if that matters beside the tolerance.
    pub noise: Option<f64>,
    /// The median relative error of the best linear map, symplectic or not, over this map's.
    pub gain: Option<f64>,
}

/// The grade, its figures and, for a map that holds in part, some samples with whether each holds.
pub type Judgement = (Grade, Accuracy, Option<Vec<(usize, bool)>>);

/// `noise` is each component's, if the residuals are noise.
pub fn judge(
    task: &Task<'_>,
    evidence: &Evidence,
    is_kept: &dyn Fn(&usize) -> bool,
    noise: Option<&[f64]>,
) -> Judgement {
    let samples = &evidence.samples;
    let kept = Vec::from_iter(samples.iter().map(|sample| is_kept(&sample.sample)));
    // A bad state spoils two steps. Several in a row are an orbit that the map does not follow.
    let is_amid_orbit = |i: usize| {
        let (data, mut steps) = (task.data, i.saturating_sub(2)..i + 2);
        i + 2 < data.len()
            && steps.all(|k| !is_kept(&k) && !is_kept(&(k + 1)) && data.target(k) == data.input(k + 1))
    };
    // Bad values are isolated, or remote. Where they fill an area of the data, the map fails there.
    let is_bad = |place: usize| {
        let Observation { sample, point, neighbours, .. } = &samples[place];
        let kept_near = neighbours.iter().filter(|near| kept[near.1]).count();
        !kept[place]
            && (2 * kept_near > neighbours.len() || point.iter().any(|x| x.abs() > REMOTE))
            && !is_amid_orbit(*sample)
    };
    let judged = Vec::from_iter((0..samples.len()).filter(|&place| !is_bad(place)));

    let noise = noise.filter(|noise| noise.iter().all(|&deviation| deviation < LOUDEST));
    let beyond_noise =
        |(c, r): (usize, &f64)| r.abs() - noise.map_or(0.0, |noise| (NOISE_REACH * noise[c]).min(r.abs()));
    let holds =
        |sample: &Observation| rms(sample.residuals.iter().enumerate().map(beyond_noise)) < task.tolerance;
    let holds = Vec::from_iter(samples.iter().map(holds));
    let is_inside = |&&place: &&usize| {
        let voters = samples[place].neighbours.iter().filter(|near| !is_bad(near.1));
        voters.take(VOTES - 1).all(|near| holds[near.1]) && holds[place]
    };
    let share = |count: usize| count as f64 / samples.len() as f64;
    let failing = share(judged.iter().filter(|&&place| !holds[place]).count());
    let (grade, share) = match (share(judged.len()), share(judged.iter().filter(is_inside).count())) {
        (all, _) if failing <= FAILING && all >= 1.0 - BAD => (Grade::Holds, all),
        (_, inside @ PART..) => (Grade::HoldsInPart, inside),
        (_, inside) => (Grade::DoesNotHold, inside),
    };

    let mut outward = Vec::from_iter(judged.iter().map(|&place| &samples[place]));
    outward.sort_by_cached_key(|sample| square(&sample.point).to_bits());
    let quarter = |k: usize| {
        let first = k * outward.len() / 4;
        let quarter = outward.iter().take(((k + 1) * outward.len() / 4).max(first + 1)).skip(first);
        quantile(quarter.map(|sample| sample.error), 0.5)
    };
    let believed = Vec::from_iter(samples.iter().filter(|sample| is_kept(&sample.sample)));
    let own_error = quantile(believed.iter().map(|sample| sample.error), 0.5);
    let accuracy = Accuracy {
        tolerance: task.tolerance,
        share,
        quarters: std::array::from_fn(quarter),
        noise: noise
            .map(|noise| rms(noise.iter().copied()))
            .filter(|&noise| NOISE_REACH * noise > task.tolerance),
        gain: linear_error(task, &believed).map(|linear| linear / own_error),
    };
    let part = || judged.iter().map(|&place| (samples[place].sample, holds[place])).collect();
    (grade, accuracy, (grade == Grade::HoldsInPart).then(part))
}

/// The median relative error of the step that is linear in these samples' points, and fits them best.
fn linear_error(task: &Task<'_>, samples: &[&Observation]) -> Option<f64> {
    let (terms, components) = (samples.first()?.point.len() + 1, Vec::from_iter(task.moving()));
    if task.step.is_none() || samples.len() < 2 * terms {
        return None;
    }
    let steps = |&c: &usize| {
        let steps = Vec::from_iter(
            samples.iter().map(|s| task.data.target(s.sample)[c] - task.data.input(s.sample)[c]),
        );
        if task.embedding.angles.contains(&c) { circle::gathered(&steps) } else { steps }
    };
    let steps: Vec<_> = components.iter().map(steps).collect();
    let x = Mat::from_fn(samples.len(), terms, |s, j| samples[s].point.get(j).copied().unwrap_or(1.0));
    let y = Mat::from_fn(samples.len(), steps.len(), |s, c| steps[c][s] / task.spreads[components[c]]);
    let mut normal = gram(x.as_ref());
    (0..terms).for_each(|j| normal[(j, j)] += 1e-13 * samples.len() as f64);
    let fitted =
        product(x.as_ref(), Cholesky::new(normal)?.solve(product(x.transpose(), y.as_ref())).as_ref());
    median((0..samples.len()).map(|s| rms((0..steps.len()).map(|c| fitted[(s, c)] - y[(s, c)]))))
}
