//! Learning from a function: sample each distinct segment where particles reach it, fit it, and compose the maps.

mod samples;
mod segment;
mod tracker;

use std::time::Instant;

pub use tracker::{StepError, Tracker};

use super::strategy::Limits;
use super::{Diagnosis, Fit, FitError, Grade, Report, Stop};
use crate::numerics::statistics::evenly;
use crate::{DataError, Dataset, DefinitionError, DynNetwork};
use samples::{Neighbourhood, Samples};

/// The fewest pairs that a segment is fitted to.
const FEWEST: usize = 10;
/// The fresh turns on which a composed map is judged.
const JUDGED: usize = 1000;
/// The first of several distinct segments has the time of this many others, which start from its weights.
const FIRST: f64 = 8.0;

/// What [`Fit::learn`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learned {
    /// The map of all segments, one after another.
    pub map: DynNetwork,
    /// The report on that map. For several segments, it is judged on whole turns that no fit has seen.
    pub report: Report,
    /// The pairs that the report speaks of.
    pub data: Dataset,
    /// Each distinct segment, in the order in which they first appear.
    pub segments: Vec<Segment>,
    /// How many states were passed to a segment, over all segments.
    pub evaluations: usize,
}

/// The fit to a segment and to those that are identical to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Segment {
    /// Where in the tracker they stand, counted from 0.
    pub places: Vec<usize>,
    /// Their map.
    pub map: DynNetwork,
    /// The report of its last fit.
    pub report: Report,
    /// Its samples.
    pub data: Dataset,
}

/// Why nothing was learned.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum LearnError {
    /// A segment failed.
    #[error("segment {segment} failed: {cause}")]
    Step {
        /// Its place, counted from 0.
        segment: usize,
        /// Its error.
        #[source]
        cause: StepError,
    },
    /// Too few particles came through a segment.
    #[error(
        "only {pairs} particles came through segment {segment}, and a fit needs {FEWEST}; give more starts, or \
         smaller amplitudes"
    )]
    Lost {
        /// Its place, counted from 0.
        segment: usize,
        /// How many came through.
        pairs: usize,
    },
    /// The starts or the angles do not suit the tracker.
    #[error(transparent)]
    Data(#[from] DataError),
    /// A fit failed, or a setting is out of its range.
    #[error(transparent)]
    Fit(#[from] FitError),
    /// The segments' maps together are past a limit of the language.
    #[error("the segments cannot be composed: {0}")]
    Composition(#[from] DefinitionError),
}

symplecto_runtime::debug_as_display!(LearnError);

impl Fit<'_> {
    /// Learns the map of a slow function where the orbits of `starts` go. A start is 2N numbers, q and then p.
    ///
    /// Each segment is fitted to the states that reach it, and sampled again where its error is largest. Identical
    /// segments are fitted once. A time limit is for all the fits together, and the function's own time is extra.
    ///
    /// ```no_run
    /// use symplecto::fit::{Fit, Tracker};
    ///
    /// let tracker = Tracker::new(1).segment(|states| {
    ///     for z in states.chunks_mut(2) {
    ///         z[1] -= 0.5 * z[0].sin();
    ///         z[0] += z[1];
    ///     }
    ///     Ok(())
    /// });
    /// let starts = Vec::from_iter((1..=50).flat_map(|i| [0.02 * f64::from(i), 0.0]));
    /// println!("{}", Fit::new().learn(tracker, &starts)?.report);
    /// # Ok::<(), symplecto::fit::LearnError>(())
    /// ```
    pub fn learn(&self, mut tracker: Tracker<'_>, starts: &[f64]) -> Result<Learned, LearnError> {
        let began = Instant::now();
        self.check(&mut tracker, starts)?;
        let (width, count) = (tracker.width(), tracker.len());
        let starts = tracker::some(starts, width, tracker.samples);
        let originals = tracker.originals(&starts)?;
        let places = |first: usize| Vec::from_iter((0..count).filter(|&i| originals[i] == first));
        let groups = Vec::from_iter((0..count).filter(|&i| originals[i] == i).map(places));
        let rarest = groups.iter().map(Vec::len).min().unwrap_or(1);
        let turns = tracker.turns.unwrap_or_else(|| tracker.samples.div_ceil(rarest * starts.len() / width));
        let frames = tracker.follow(starts, turns)?;

        let sample = |places: &Vec<usize>| {
            let passages = (0..frames.len() - 1).filter(|passage| places.contains(&(passage % count)));
            let samples = Samples::of(&frames, &Vec::from_iter(passages), width, tracker.samples);
            enough(samples, places[0])
        };
        let samples = groups.iter().map(sample).collect::<Result<Vec<_>, _>>()?;
        let (mut segments, distinct) = (Vec::<Segment>::new(), groups.len());
        let mut left = self.settings.limits.time;
        for (places, samples) in groups.into_iter().zip(samples) {
            if segments.last().is_some_and(|last| last.report.stop == Stop::Callback) {
                return Err(FitError::Untrained(Stop::Callback).into());
            }
            let own = if segments.is_empty() { FIRST } else { 1.0 };
            let time = left.map(|left| left.mul_f64(own / (own + (distinct - segments.len() - 1) as f64)));
            // An overrun is not taken from the later segments, which would be left with no time at all.
            let start = Instant::now();
            segments.push(self.within(time).segment(&mut tracker, places, samples, segments.last())?);
            left = left.zip(time).map(|(left, time)| left.saturating_sub(start.elapsed().min(time)));
        }

        let (map, mut report, data) = if count == 1 {
            let Segment { map, report, data, .. } = segments[0].clone();
            (map, report, data)
        } else {
            let index = |i: usize| segments.iter().position(|segment| segment.places[0] == originals[i]);
            let map = compose(&Vec::from_iter((0..count).filter_map(index)), &segments)?;
            let data = fresh_turns(&mut tracker, &frames)?;
            let report = self.judge(&map, &data, &segments)?;
            (map, report, data)
        };
        report.elapsed = began.elapsed();
        Ok(Learned { map, report, data, segments, evaluations: tracker.evaluations })
    }

    /// Refuses what a fit would refuse only after the slow sampling, and takes the angles of a given network.
    fn check(&self, tracker: &mut Tracker<'_>, starts: &[f64]) -> Result<(), FitError> {
        let (invalid, width) = (|message: String| Err(FitError::Invalid(message)), tracker.width());
        if width == 0 || !starts.len().is_multiple_of(width) {
            return invalid(format!("{} numbers are not whole states of {width}", starts.len()));
        }
        if let Some(net) = &tracker.network {
            if net.planes() != tracker.planes || !net.parameters().is_empty() {
                return invalid(format!("the network must have N = {}, and no parameters", tracker.planes));
            }
            let own = Vec::from_iter(net.layout().angle_indices());
            if let Some(&position) = tracker.angles.iter().find(|angle| !own.contains(angle)) {
                return Err(FitError::UndeclaredAngle(position));
            }
            tracker.angles = own;
        }
        let faults = [
            (tracker.len() == 0, "there is no segment to learn"),
            (!starts.chunks(width).any(tracker::is_alive), "there is no finite start"),
            (tracker.samples < FEWEST || tracker.turns == Some(0), "it takes at least 10 samples and 1 turn"),
            (tracker.angles.iter().any(|&i| i >= tracker.planes), "an angle is not one of the N positions"),
            (self.settings.sample_weights.is_some(), "samples that are yet to be drawn cannot have weights"),
        ];
        match faults.into_iter().find(|(found, _)| *found) {
            Some((_, message)) => invalid(message.into()),
            None => self.settings.check(0, width),
        }
    }

    /// The report on a composed map: that of a fit which takes no step, with the segments' account of the work.
    fn judge(&self, map: &DynNetwork, data: &Dataset, segments: &[Segment]) -> Result<Report, FitError> {
        let reports = || segments.iter().map(|segment| &segment.report);
        let by_share = |a: &&Report, b: &&Report| a.accuracy.share.total_cmp(&b.accuracy.share);
        let worst = reports().min_by(by_share).expect("there is a segment");
        let mut fit = self.within(None);
        fit.settings.limits = Limits { iterations: Some(0), ..Limits::default() };
        fit.settings.frozen.clear();
        let mut report = match fit.run(&mut map.clone(), data) {
            Err(FitError::Untrained(_) | FitError::NotFinite) => {
                let (error, mut report) = (map.loss(data), worst.clone());
                (report.grade, report.training_error) = (Grade::DoesNotHold, error);
                (report.validation_error, report.pairs, report.examined) =
                    (Some(error), data.len(), data.len());
                (report.accuracy.share, report.accuracy.quarters) = (0.0, [f64::NAN; 4]);
                (report.accuracy.gain, report.set_aside) = (None, Vec::new());
                report.diagnosis = Some(Diagnosis::StoppedEarly);
                report
            }
            judged => judged?,
        };
        if report.diagnosis == Some(Diagnosis::StoppedEarly) && !worst.stop.is_limit() {
            let own = if report.grade == Grade::HoldsInPart {
                Diagnosis::OuterData
            } else {
                Diagnosis::NetworkTooSmall
            };
            report.diagnosis = worst.diagnosis.clone().or(Some(own));
        }
        (report.stop, report.method, report.improved) = (worst.stop, worst.method, true);
        report.iterations = reports().map(|report| report.iterations).sum();
        report.starts = reports().map(|report| report.starts).sum();
        Ok(report)
    }
}

fn enough(samples: Samples, segment: usize) -> Result<Samples, LearnError> {
    match samples.len() {
        pairs @ ..FEWEST => Err(LearnError::Lost { segment, pairs }),
        _ => Ok(samples),
    }
}

/// Whole turns from new states, which lie between those from which a turn was sampled.
fn fresh_turns(tracker: &mut Tracker<'_>, frames: &[Vec<f64>]) -> Result<Dataset, LearnError> {
    let turns = Vec::from_iter(frames.iter().step_by(tracker.len()).cloned());
    let passages = Vec::from_iter(0..turns.len() - 1);
    let sampled = Samples::of(&turns, &passages, tracker.width(), tracker.samples);
    let sampled = sampled.dataset(&tracker.angles)?;
    let count = JUDGED.min(tracker.samples);
    let parents = Vec::from_iter(evenly(sampled.len(), count));
    let states = Neighbourhood::new(&sampled).near(parents.into_iter().cycle().take(count));
    enough(tracker.turn(&states)?, tracker.len() - 1)?.dataset(&tracker.angles)
}

/// The segments' maps in this order. A period, or a run of one segment, becomes a power that shares its weights.
fn compose(order: &[usize], segments: &[Segment]) -> Result<DynNetwork, DefinitionError> {
    let repeats = |period: &usize| order.chunks(*period).all(|chunk| chunk == &order[..*period]);
    let period = (1..order.len()).find(repeats).unwrap_or(order.len());
    let power =
        |map: &DynNetwork, count: usize| if count == 1 { Ok(map.clone()) } else { map.pow(count as i64) };
    let runs = order[..period].chunk_by(|a, b| a == b).map(|run| power(&segments[run[0]].map, run.len()));
    let one = runs.reduce(|first, next| first?.then(&next?)).expect("there is a segment")?;
    power(&one, order.len() / period)
}
