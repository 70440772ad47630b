//! One segment's map: fit, sample where the error is largest, and fit again.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::samples::{Neighbourhood, Samples};
use super::tracker::{Tracker, is_alive};
use super::{LearnError, Segment};
use crate::fit::strategy::Callback;
use crate::fit::{Fit, Grade, Progress, Report, Stop};
use crate::numerics::statistics::mean;
use crate::{Dataset, DynNetwork};

/// How often a segment is sampled again, at most.
const ROUNDS: usize = 3;
/// One pair in this many counts as having a large error, and each gets two new neighbours.
const WORST: usize = 16;
/// The share of a time limit that the first fit takes. Each later one takes as much of the rest.
const SHARE: f64 = 0.75;
/// A map that holds is fitted to new samples only if their errors are this many times those of the samples beside them.
const SURPRISE: f64 = 1.25;

impl Fit<'_> {
    /// The same fit with another time limit.
    pub(super) fn within(&self, time: Option<Duration>) -> Fit<'_> {
        let mut settings = self.settings.clone();
        settings.limits.time = time;
        let callback = self.callback.as_ref().map(|lock| {
            let pass_on = |progress: &Progress| lock.lock().unwrap_or_else(PoisonError::into_inner)(progress);
            Mutex::new(Box::new(pass_on) as Box<Callback<'_>>)
        });
        Fit { settings, callback }
    }

    /// Learns a segment from its first `samples`, within this fit's time limit. `like` is a segment to start from.
    pub(super) fn segment(
        &self,
        tracker: &mut Tracker<'_>,
        places: Vec<usize>,
        mut samples: Samples,
        like: Option<&Segment>,
    ) -> Result<Segment, LearnError> {
        let (mut left, mut data) = (self.settings.limits.time, samples.dataset(&tracker.angles)?);
        let mut fit = |start: Option<DynNetwork>, data: &Dataset, share: f64, believes_all: bool| {
            let (began, mut fit) = (Instant::now(), self.within(left.map(|left| left.mul_f64(share))));
            if believes_all {
                fit.settings.tuning = fit.settings.tuning.believing_all();
            }
            let fitted = match start {
                Some(mut net) => fit.run(&mut net, data).map(|report| (net, report)),
                None => fit.map(data),
            };
            left = left.map(|left| left.saturating_sub(began.elapsed()));
            fitted
        };
        let start = like.map(|like| like.map.clone()).or_else(|| tracker.network.clone());
        let mut first = fit(start, &data, SHARE, false);
        // The network that was chosen for another segment may not suit this one.
        let fails = |(_, own): &(_, Report)| own.grade != Grade::Holds && !own.stop.is_limit();
        if tracker.network.is_none()
            && like.is_some_and(|like| {
                first.as_ref().map_or(true, |own| like.report.grade == Grade::Holds && fails(own))
            })
            && let Ok(own) = fit(None, &data, SHARE, false)
            && first.as_ref().map_or(true, |first| own.1.accuracy.share > first.1.accuracy.share)
        {
            first = Ok(own);
        }
        let (mut map, mut report) = first?;
        for _ in 0..ROUNDS {
            let around = Neighbourhood::new(&data);
            let has_missed = has_missed_a_feature(&map, &report, &data, &around);
            if report.stop == Stop::Callback
                || matches!(report.stop, Stop::Precision | Stop::Tolerance) && !has_missed
            {
                break;
            }
            let worst = worst(&map, &data, &around);
            let inputs = around.near(worst.iter().flat_map(|&(_, i)| [i, i]));
            let targets = tracker.images(places[0], &inputs)?;
            let pairs = inputs.chunks(tracker.width()).zip(targets.chunks(tracker.width()));
            let unseen = pairs.filter(|(_, w)| is_alive(w)).map(|(z, w)| around.error(&map, z, w).powi(2));
            let surprises =
                mean(unseen) > SURPRISE.powi(2) * mean(worst.iter().map(|(error, _)| error * error));
            let hurried = report.stop == Stop::TimeLimit;
            if report.grade == Grade::Holds && !surprises && !hurried && !has_missed {
                break;
            }
            samples.extend(&inputs, &targets);
            let more = samples.dataset(&tracker.angles)?;
            let (next, own) = fit(Some(map.clone()), &more, if hurried { 1.0 } else { SHARE }, has_missed)?;
            if has_missed && own.grade != Grade::Holds {
                break;
            }
            let iterations = report.iterations + own.iterations;
            (map, data, report) =
                (next, more, Report { iterations, starts: report.starts, improved: true, ..own });
            if hurried {
                break;
            }
        }
        Ok(Segment { places, map, report, data })
    }
}

/// A function has no glitches. If a map holds only because many pairs are set aside, and none of those escapes, they show a
/// narrow feature.
fn has_missed_a_feature(
    map: &DynNetwork,
    report: &Report,
    data: &Dataset,
    around: &Neighbourhood<'_>,
) -> bool {
    report.grade == Grade::Holds
        && 100 * report.set_aside.len() > data.len()
        && report.set_aside.iter().all(|&i| around.error(map, data.input(i), data.target(i)) < 1.0)
}

/// The largest relative errors, each with its pair.
///
/// Pairs that the fit has set aside count, since a function has no glitches: they may be all that was seen of a narrow
/// feature. Errors above the data's own size do not. They are those of escaping particles.
fn worst(map: &DynNetwork, data: &Dataset, around: &Neighbourhood<'_>) -> Vec<(f64, usize)> {
    let errors = (0..data.len()).map(|i| (around.error(map, data.input(i), data.target(i)), i));
    let mut errors = Vec::from_iter(errors.filter(|&(error, _)| error < 1.0));
    errors.sort_by(|a, b| b.0.total_cmp(&a.0));
    errors.truncate(errors.len().div_ceil(WORST));
    errors
}
