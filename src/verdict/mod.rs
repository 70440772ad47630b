//! Whether data can come from a symplectic map, judged without any network.
//!
//! Free polynomials are fitted to the whole data and to ever smaller patches of it. Their Jacobians J come
//! with errors that allow for noise, for the polynomial's own misfit, and for noise in the inputs, which
//! imitates friction. The data are not symplectic if JᵀΩJ − Ω lies far outside those errors.
//!
//! ```
//! use symplecto::verdict::{Cause, Conclusion, Verdict};
//! use symplecto::{Pairs, State};
//!
//! let grid = (0..400).map(|i| (f64::from(i / 20) / 10.0, f64::from(i % 20) / 10.0));
//! let damped = grid.map(|(q, p)| (State::new([q], [p]), State::new([q + p], [0.9 * p - (q + p).sin()])));
//! let verdict = Verdict::of(&Pairs::collect(damped)?, &[]);
//! assert_eq!(verdict.conclusion, Conclusion::NotSymplectic);
//! assert!(matches!(verdict.causes[..], [Cause::Friction { .. }]));
//! # Ok::<(), symplecto::DataError>(())
//! ```

mod cause;
mod form;
mod patch;
mod polynomial;
mod sample;

use std::fmt;

pub use cause::Cause;
use form::Form;
use patch::{Patch, Probe};
use sample::Sample;

use crate::data::Data;
use crate::numerics::statistics::median;
use crate::{Dataset, Real};

/// With more planes than this, even a linear fit would take a noticeable time.
const MAX_PLANES: usize = 64;
/// Fewer residuals than this do not show how large the errors are.
const MIN_ROWS: usize = 30;
/// The most steps of a trajectory that are taken as one.
const MAX_STRIDE: usize = 256;
/// A defect of this many errors raises the alarm.
const ALARM: f64 = 2.5;
/// A defect of fewer errors than this is explained by them. The errors are generous, so it is below 1.
const EXPLAINED: f64 = 0.8;
/// To be called consistent, the data must resolve a defect of this fraction of what the map does.
const SHARP: f64 = 0.2;

/// The three possible findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    /// The data determine the map's Jacobians, and these are symplectic within their errors.
    Consistent,
    /// No symplectic map gives these data.
    NotSymplectic,
    /// The data are too few, too noisy or too thin to say.
    CannotTell,
}

/// What the data say about the map that made them. It prints as a few sentences, the conclusion first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The finding.
    pub conclusion: Conclusion,
    /// Why the data are likely not symplectic. Empty for the other conclusions.
    pub causes: Vec<Cause>,
    /// In a fit's verdict, those causes that need no cure: its network allows for them, and its map holds.
    pub followed: Vec<Cause>,
    /// How many of the 2N dimensions the inputs fill, if there are enough of them to tell.
    pub dimension: Option<usize>,
    /// Whether each pair starts where the one before it ends.
    pub one_orbit: bool,
    /// The measured size of JᵀΩJ − Ω relative to Ω, over one step.
    pub defect: Option<Defect>,
    /// The index of a pair with a value far outside all the others, if the examined pairs have one. The
    /// verdict leaves such pairs out.
    pub stray: Option<usize>,
    planes: usize,
}

/// The median size of JᵀΩJ − Ω over the data, relative to Ω.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Defect {
    /// As measured.
    pub size: f64,
    /// What noise and misfit could account for.
    pub error: f64,
}

/// The dimensions of the data that [`examine`] reads.
#[derive(Clone, Copy, Debug)]
pub struct Shape<'a> {
    /// The number of pairs.
    pub pairs: usize,
    /// N.
    pub planes: usize,
    /// The number of family parameters, K.
    pub parameters: usize,
    /// The positions of period 2π, counted from 0. They may be wrapped or not.
    pub angles: &'a [usize],
}

/// Judges data in any storage; [`Verdict::of`] does it for pairs and trajectories.
///
/// `read(i, row)` writes pair `i` into `row`: 2N inputs, 2N targets, K parameters. Keep a trajectory's pairs
/// in order, for several small steps together show a weak fault. At most a few thousand pairs are fitted.
pub fn examine(shape: Shape, read: &dyn Fn(usize, &mut [f64])) -> Verdict {
    let mut verdict = Verdict {
        conclusion: Conclusion::CannotTell,
        causes: Vec::new(),
        followed: Vec::new(),
        dimension: None,
        one_orbit: sample::is_one_orbit(shape, read),
        defect: None,
        stray: None,
        planes: shape.planes,
    };
    if !(1..=MAX_PLANES).contains(&shape.planes) {
        return verdict;
    }
    let sample = Sample::draw(shape, read, 1, verdict.one_orbit);
    verdict.stray = sample.stray;
    let Some(whole) = Patch::whole(&sample) else { return verdict };
    // A polynomial of low degree cannot see that one orbit is confined to a curved surface.
    let unseen = verdict.one_orbit && whole.degree < 4 && whole.dimension == 2 * shape.planes;
    verdict.dimension = (!unseen).then_some(whole.dimension);

    let mut findings = survey(&sample, whole);
    let stride = sample.revealing_stride();
    // Along a trajectory a fault adds up and noise does not, so take more steps at once while that pays.
    let least_error = |findings: &[Finding]| findings.iter().map(|f| f.defect.error).fold(f64::MAX, f64::min);
    for factor in [1, 4, 16] {
        let longer = Sample::draw(shape, read, (factor * stride).min(MAX_STRIDE), verdict.one_orbit);
        let more = Patch::whole(&longer).map_or(Vec::new(), |whole| survey(&longer, whole));
        let pays = least_error(&more) < least_error(&findings) && longer.stride < MAX_STRIDE;
        findings.extend(more);
        if !pays {
            break;
        }
    }
    let Some(sharpest) = findings.iter().min_by(|a, b| a.relative_error.total_cmp(&b.relative_error)) else {
        return verdict;
    };
    verdict.defect = Some(sharpest.defect).filter(|defect| defect.error < 1.0);
    // A real defect is also seen, or at least not ruled out, at every other size of patch. Where it is
    // seen, its size may differ, as it varies over phase space.
    let is_ruled_out = |finding: &Finding| {
        let bound = |other: &Finding| 2.0 * (other.defect.size + other.defect.error);
        let sees_none = |other: &&Finding| other.stride <= finding.stride && other.score <= ALARM;
        findings.iter().filter(sees_none).any(|other| bound(other) < finding.defect.size)
    };
    // Large errors are themselves unreliable: the polynomials have missed the map.
    let is_sharp = |finding: &&Finding| finding.defect.error * (finding.stride as f64) < SHARP;
    let reliable: Vec<_> =
        findings.iter().filter(is_sharp).filter(|f| f.score > ALARM || !is_ruled_out(f)).collect();
    let rank = |finding: &Finding| (finding.score > ALARM && !is_ruled_out(finding), finding.score.to_bits());
    let Some(&worst) = reliable.iter().max_by_key(|finding| rank(finding)) else { return verdict };
    if worst.score >= EXPLAINED {
        verdict.defect = Some(worst.defect);
    }
    if rank(worst).0 {
        verdict.conclusion = Conclusion::NotSymplectic;
        verdict.causes = cause::diagnose(worst, &reliable, shape.planes);
    } else if worst.score < EXPLAINED && sharpest.relative_error < SHARP && verdict.determines_jacobians() {
        verdict.conclusion = Conclusion::Consistent;
    }
    verdict
}

/// What the patches of one size show.
struct Finding {
    probes: Vec<Probe>,
    stride: usize,
    /// The median defect, in units of its error.
    score: f64,
    /// The median error, relative to how far the map is from the identity.
    relative_error: f64,
    defect: Defect,
}

fn survey(sample: &Sample, whole: Patch) -> Vec<Finding> {
    if sample.rows.len() < MIN_ROWS {
        return Vec::new();
    }
    let form = Form::canonical(sample.planes);
    let finding = |mut probes: Vec<Probe>| {
        // Patches across a singularity or a fold of the map say little, and must not outvote the others.
        probes.sort_by(|a, b| a.uncertainty.total_cmp(&b.uncertainty));
        probes.truncate(probes.len().div_ceil(2).max(patch::PROBES));
        let checks: Vec<_> = probes.iter().map(|probe| (form.check(probe, 1.0), probe)).collect();
        let per_step = |value: f64| value / sample.stride as f64;
        let relative_error = |error: f64, probe: &Probe| {
            if probe.volume.is_some() { error / probe.activity } else { f64::MAX }
        };
        Some(Finding {
            score: median(checks.iter().map(|(check, probe)| check.score.max(probe.volume_score().abs())))?,
            relative_error: median(
                checks.iter().map(|(check, probe)| relative_error(check.defect.error, probe)),
            )?,
            defect: Defect {
                size: per_step(median(checks.iter().map(|(check, _)| check.defect.size))?),
                error: per_step(median(checks.iter().map(|(check, _)| check.defect.error))?),
            },
            stride: sample.stride,
            probes,
        })
    };
    std::iter::once(whole.probes)
        .chain(patch::finer_scales(sample, whole.dimension))
        .filter_map(finding)
        .collect()
}

impl Verdict {
    /// Judges pairs or trajectories. `angles` lists the positions of period 2π, counted from 0.
    pub fn of<T: Real, const N: usize, const K: usize>(data: &impl Data<T, N, K>, angles: &[usize]) -> Self {
        Self::without(data.dataset(), angles, &[])
    }

    /// The same without some pairs, which are in rising order.
    pub(crate) fn without<T: Real>(data: &Dataset<T>, angles: &[usize], left_out: &[usize]) -> Self {
        // The number of pairs that are kept before each one that is not.
        let before = Vec::from_iter(left_out.iter().enumerate().map(|(k, pair)| pair - k));
        let pair = |i: usize| i + before.partition_point(|&kept| kept <= i);
        let (pairs, planes, parameters) =
            (data.len() - left_out.len(), data.planes(), data.parameter_count());
        let verdict = examine(Shape { pairs, planes, parameters, angles }, &|i, row| {
            let i = pair(i);
            let numbers = data.input(i).iter().chain(data.target(i)).chain(data.parameters(i));
            row.iter_mut().zip(numbers).for_each(|(slot, x)| *slot = x.to_f64());
        });
        Self { stray: verdict.stray.map(pair), ..verdict }
    }

    /// Whether the data are known to fill all 2N dimensions. If not, a map that fits them perfectly may
    /// still have wrong Jacobians, and be wrong on neighbouring orbits.
    pub fn determines_jacobians(&self) -> bool {
        self.dimension == Some(2 * self.planes)
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Consistent => "consistent",
            Self::NotSymplectic => "not symplectic",
            Self::CannotTell => "cannot tell",
        })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let full = 2 * self.planes;
        let thin = self.dimension.filter(|&dimension| dimension < full);
        write!(f, "{}", self.conclusion)?;
        match self.defect {
            Some(Defect { size, error }) => {
                write!(f, "\nMeasured on the data, |JᵀΩJ − Ω| / |Ω| is {size:.1e} ± {error:.1e} a step.")?
            }
            None if self.planes > MAX_PLANES => {
                write!(f, "\nData with N above {MAX_PLANES} are not examined.")?
            }
            None if thin.is_none() => {
                write!(f, "\nThe pairs are too few, noisy or scattered to measure Jacobians.")?
            }
            None => {}
        }
        for cause in &self.causes {
            let cure = match cause {
                _ if !self.followed.contains(cause) => cause.cure(),
                Cause::Friction { .. } => "none is needed, since the map has friction, and holds".into(),
                _ => "none is needed, since the map has learned coordinates, and holds".into(),
            };
            write!(f, "\nLikely cause: {cause}.\nCure: {cure}.")?;
        }
        if let Some(pair) = self.stray {
            write!(
                f,
                "\nPair {pair}, counted from 0, has a value far outside the others, and was not examined."
            )?;
        }
        match (self.one_orbit, thin) {
            (true, Some(filled)) => {
                write!(f, "\nThe data are one orbit, and fill {filled} of {full} dimensions")?
            }
            (false, Some(filled)) => {
                write!(f, "\nThe data fill only {filled} of {full} dimensions, as one orbit does")?;
            }
            (true, None) if self.dimension.is_none() => write!(f, "\nThe data are one orbit")?,
            _ => return Ok(()),
        }
        write!(f, ": Jacobians and neighbouring orbits are not determined.")
    }
}
