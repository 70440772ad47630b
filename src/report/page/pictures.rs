//! The page's figures, with their captions.

use super::FILES;
use super::html::Section;
use super::rollout::{self, Rollout};
use super::subject::{Pair, Subject};
use crate::fit::{HOLDS, Progress};
use crate::numerics::statistics::{evenly, quantile};
use crate::report::{Colour, Figure, Plot, Series};

/// Planes beyond these are not drawn.
pub(super) const PLANES: usize = 3;
/// The dots of one figure, which bound its size.
pub(super) const DOTS: usize = 4500;
/// The vertices of one plot's lines.
const VERTICES: usize = 3000;

type Point = (f64, f64);

pub(super) fn sections(subject: &Subject) -> Vec<Section> {
    let sets: Vec<_> = subject.sets().map(|set| (set.name, rollout::along(subject, set))).collect();
    let sets: Vec<_> = sets.into_iter().filter(|(_, rollouts)| !rollouts.is_empty()).collect();
    let data = subject.sets().last().expect("there is training data");
    let name = data.name;
    let pairs = data.sample(DOTS / subject.planes().min(PLANES));
    let free = if sets.is_empty() { rollout::free(subject, data) } else { Vec::new() };
    let shown = sets.last().map_or((name, &free[..]), |(name, rollouts)| (*name, &rollouts[..]));
    let [_, _, files @ ..] = FILES;
    let parts = [
        ("Where the map holds", super::region::picture(subject)),
        ("Loss", loss(subject)),
        ("Phase portraits", Some(portraits(subject, shown, &pairs))),
        ("Rollouts", Some(rollouts(subject, &sets))),
        ("Forecast", super::forecast::picture(subject)),
        ("Where the error lies", Some(errors(subject, name, &pairs))),
        ("Drift of invariants", invariants(subject, shown.1)),
        ("Fixed point and frequency map", super::motion::picture(subject)),
    ];
    let section = |(file, (heading, part)): (_, (_, Option<Part>))| {
        part.map(|(figure, caption)| Section {
            heading,
            file,
            svg: figure.map(|figure| figure.svg()),
            caption,
        })
    };
    files.into_iter().zip(parts).filter_map(section).collect()
}

/// A figure, if there is anything to draw, and its caption.
pub(super) type Part = (Option<Figure>, String);

fn loss(subject: &Subject) -> Option<Part> {
    let plot = |title: &str| Plot::new(title).y("mean squared error of one step").log_y();
    let Some(fit) = subject.fit else {
        let curve =
            Series::line(subject.losses.iter().enumerate().map(|(epoch, &loss)| (epoch as f64, loss)));
        let figure = Figure::new([plot("By epoch").x("epoch").with(curve)]);
        return (!subject.losses.is_empty())
            .then(|| (Some(figure), "The training error, in the data's units.".into()));
    };
    let curves = |plot: Plot, x: fn(&Progress) -> f64| {
        let curve =
            |y: fn(&Progress) -> Option<f64>| fit.history.iter().filter_map(move |p| Some((x(p), y(p)?)));
        let plot = plot.with(Series::line(curve(|p| Some(p.training_error))).label("training"));
        match curve(|p| p.validation_error).next() {
            Some(_) => plot.with(Series::line(curve(|p| p.validation_error)).label("validation")),
            None => plot,
        }
    };
    let by_iteration = curves(plot("By iteration").x("iteration"), |p| p.iteration as f64);
    let by_time = curves(plot("By time").x("time (s)").log_x(), |p| p.elapsed.as_secs_f64());
    let (iterations, method, seconds) = (fit.iterations, fit.method, fit.elapsed.as_secs_f64());
    let caption = format!(
        "The best weights so far, in the data's units. The fit took {iterations} iterations of {method} in \
         {seconds:.1} s, and stopped because {}.",
        fit.stop
    );
    Some((Some(Figure::new([by_iteration, by_time])), caption))
}

/// Axes for one plane.
pub(super) fn plane_plot(subject: &Subject, plane: usize, title: &str) -> Plot {
    Plot::new(title).x(&subject.names[plane]).y(&subject.names[subject.planes() + plane])
}

/// The range of some values, with a margin.
pub(super) fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
    (low - 0.08 * (high - low), high + 0.08 * (high - low))
}

/// Breaks a line where an angle wraps.
fn broken(
    subject: &Subject,
    component: usize,
    states: &[Vec<f64>],
    point: impl Fn(usize) -> Point,
) -> Vec<Point> {
    let jumps =
        |k: usize| k > 0 && (states[k][component] - states[k - 1][component]).abs() > std::f64::consts::PI;
    let gap = |k: usize| (subject.angles.contains(&component) && jumps(k)).then_some((f64::NAN, f64::NAN));
    (0..states.len()).flat_map(|k| gap(k).into_iter().chain([point(k)])).collect()
}

/// The typical size of a step, relative to the data's spread.
pub(super) fn pace(subject: &Subject, states: &[Vec<f64>]) -> f64 {
    let steps = states.windows(2).take(200).map(|z| subject.relative(&subject.difference(&z[1], &z[0])));
    steps.clone().sum::<f64>() / steps.count() as f64
}

fn portraits(subject: &Subject, (set, rollouts): (&str, &[Rollout]), pairs: &[Pair]) -> Part {
    let (n, planes) = (subject.planes(), subject.planes().min(PLANES));
    let orbits: Vec<_> = rollouts.iter().filter(|rollout| !rollout.repeats).collect();
    let has_truth = !orbits[0].truth.is_empty();
    // Small steps read best as a line, and large ones as dots.
    let smooth = pace(subject, if has_truth { &orbits[0].truth } else { &orbits[0].learned }) < 0.25;
    let length = if smooth { VERTICES / orbits.len() } else { usize::MAX - 1 };
    let draw = |plot: Plot, plane: usize, states: fn(&Rollout) -> &[Vec<f64>]| {
        orbits.iter().enumerate().fold(plot, |plot, (index, orbit)| {
            let states = &states(orbit)[..states(orbit).len().min(length + 1)];
            let point = |k: usize| (states[k][plane], states[k][n + plane]);
            let series = match smooth {
                true => Series::line(broken(subject, plane, states, point)).size(0.7),
                false => {
                    Series::points(evenly(states.len(), DOTS * 2 / 3 / planes / orbits.len()).map(point))
                }
            };
            plot.with(series.colour(Colour::nth(index)))
        })
    };
    let images = subject.images(pairs);
    let both = |i: usize| [&pairs[i].target, &images[i]].map(|z| subject.wrapped(z.clone()));
    let few = evenly(pairs.len(), DOTS / 3 / planes).map(both);
    let few: Vec<_> = few.collect();
    let covered: Vec<_> = match has_truth {
        true => orbits.iter().flat_map(|orbit| orbit.truth.iter().take(length + 1).cloned()).collect(),
        false => {
            pairs.iter().flat_map(|p| [&p.input, &p.target]).map(|z| subject.wrapped(z.clone())).collect()
        }
    };
    let plot = |plane: usize, title: &str| {
        let [x, y] = [plane, n + plane].map(|i| range(covered.iter().map(|z| z[i])));
        plane_plot(subject, plane, title).x_range(x.0, x.1).y_range(y.0, y.1)
    };
    let first = (0..planes).map(|plane| {
        let dots = |side: usize| Series::points(few.iter().map(|z| (z[side][plane], z[side][n + plane])));
        match has_truth {
            true => draw(plot(plane, "Data"), plane, |orbit| &orbit.truth),
            false => plot(plane, "Images after one step")
                .with(dots(0).label("data").colour(Colour::Grey).size(6.0))
                .with(dots(1).label("learned").colour(Colour::Blue)),
        }
    });
    let second =
        (0..planes).map(|plane| draw(plot(plane, "Learned map, iterated"), plane, |orbit| &orbit.learned));
    let steps = length.min(orbits[0].learned.len() - 1);
    let mut caption = if has_truth {
        format!("The {set} data, and the learned map iterated from the same start for up to {steps} steps.")
    } else {
        format!(
            "True and learned images of the {set} data, and {} orbits of the learned map over {steps} steps. \
             Outside the data's region an orbit is a guess.",
            orbits.len()
        )
    };
    if planes < n {
        caption += &format!(" These are the first {planes} of {n} planes.");
    }
    (Some(Figure::new(first.chain(second)).columns(planes.max(2))), caption)
}

/// The horizontal axis of a time series: its label, and the length of a step on it.
pub(super) fn clock(subject: &Subject) -> (&'static str, f64) {
    subject.training.origin().time_step().map_or(("steps", 1.0), |step| ("time from the start", step))
}

fn rollouts(subject: &Subject, sets: &[(&str, Vec<Rollout>)]) -> Part {
    let Some((shown, longest)) = sets.last().map(|(name, rollouts)| (name, &rollouts[0])) else {
        return (
            None,
            "The data are single steps, so nothing tests the map when iterated. Trajectories would.".into(),
        );
    };
    let mut growth =
        Plot::new("Largest error so far").x("steps").y("error / spread of the data").log_x().log_y();
    let (mut caption, mut most, mut least) = (String::new(), 1, HOLDS);
    let curve = |errors: &[f64]| -> Vec<Point> {
        let steps = (0..=150).map(|k| (errors.len() as f64).powf(f64::from(k) / 150.0).round());
        steps.map(|step| (step, errors[step as usize - 1].min(1e9))).collect()
    };
    let each =
        |rollouts: &[Rollout]| rollouts.iter().map(|rollout| rollout.errors(subject)).collect::<Vec<_>>();
    let errors: Vec<_> = sets.iter().map(|(name, rollouts)| (name, each(rollouts))).collect();
    let single = errors.last().into_iter().flat_map(|(_, errors)| errors).map(|errors| curve(errors));
    growth = growth.with(Series::lines(single).colour(Colour::Grey).size(0.7).label("each start"));
    let mut horizon = 0;
    for (index, (name, errors)) in errors.iter().enumerate() {
        let median = median_curve(errors);
        horizon = median.partition_point(|&error| error < HOLDS);
        let reach = if horizon == median.len() { format!("all {horizon}") } else { horizon.to_string() };
        caption +=
            &format!("On the {name} data, the median of {} rollouts holds for {reach} steps. ", errors.len());
        most = errors.iter().map(Vec::len).fold(most, usize::max);
        least = errors.iter().flatten().copied().filter(|&error| error > 0.0).fold(least, f64::min);
        growth = growth.with(Series::line(curve(&median)).colour(Colour::nth(index)).size(2.2).label(**name));
    }
    let limit = Series::line([(1.0, HOLDS), (most as f64, HOLDS)]).colour(Colour::Black).size(0.8).dashed();
    growth = growth.with(limit.label("5%")).y_range(least / 2.0, 20.0);

    // A window of a few periods that ends a little after the rollouts cease to hold, or at their end.
    let (label, step) = clock(subject);
    let width = ((45.0 / pace(subject, &longest.truth)) as usize).clamp(30, VERTICES / 2);
    let end = (horizon + width / 2).max(width).min(longest.truth.len());
    let start = end.saturating_sub(width);
    let trace = |states: &[Vec<f64>]| {
        Series::line(broken(subject, 0, &states[start..end], |k| {
            ((start + k) as f64 * step, states[start + k][0])
        }))
    };
    let (low, high) = range(longest.truth[start..end].iter().map(|z| z[0]));
    let example = Plot::new(format!("One rollout through the {shown} data"))
        .x(label)
        .y(&subject.names[0])
        .y_range(low, high)
        .with(trace(&longest.truth).colour(Colour::Grey).size(4.0).label("data"))
        .with(trace(&longest.learned).colour(Colour::Blue).size(1.2).label("learned"));
    caption += "A rollout iterates the map from one state of the data, and holds while its error is below 5% of \
                the data's standard deviation. Chaos and noise in that state also limit it.";
    (Some(Figure::new([growth, example])), caption)
}

/// The median at each step that at least half of the rollouts reach. One that has ended keeps its last error.
fn median_curve(errors: &[Vec<f64>]) -> Vec<f64> {
    let at = |step: usize| quantile(errors.iter().map(|errors| errors[step.min(errors.len() - 1)]), 0.5);
    let reached =
        |step: &usize| 2 * errors.iter().filter(|errors| errors.len() > *step).count() >= errors.len();
    (0..).take_while(reached).map(at).collect()
}

fn errors(subject: &Subject, set: &str, pairs: &[Pair]) -> Part {
    let n = subject.planes();
    let measure = |(pair, r): (&Pair, Vec<f64>)| (subject.wrapped(pair.input.clone()), subject.relative(&r));
    let measured: Vec<_> = pairs.iter().zip(subject.residuals(pairs)).map(measure).collect();
    let map = |plane: usize| {
        let dots = Series::shaded(measured.iter().map(|(z, error)| (z[plane], z[n + plane], *error)));
        plane_plot(subject, plane, "Error of one step").with(dots.label("error / spread of the data"))
    };
    let mut sorted: Vec<_> = measured.iter().map(|(_, error)| *error).collect();
    sorted.sort_by(f64::total_cmp);
    let shares =
        sorted.iter().enumerate().map(|(i, &error)| (error, 100.0 * (i + 1) as f64 / sorted.len() as f64));
    let distribution = Plot::new("Distribution of the error")
        .x("error / spread of the data")
        .y("pairs with less error (%)")
        .log_x()
        .with(Series::line(shares));
    let caption = format!(
        "{} of the {set} pairs, at their inputs, with the largest errors on top. An error is the root mean square \
         over the components, each divided by its standard deviation in the data.",
        pairs.len()
    );
    (Some(Figure::new((0..n.min(PLANES)).map(map).chain([distribution]))), caption)
}

fn invariants(subject: &Subject, rollouts: &[Rollout]) -> Option<Part> {
    let orbits: Vec<_> = rollouts.iter().filter(|rollout| !rollout.repeats).take(3).collect();
    let (label, step) = clock(subject);
    let plots = subject.invariants.iter().map(|invariant| {
        let drift = |states: fn(&Rollout) -> &[Vec<f64>]| {
            Series::lines(orbits.iter().map(|orbit| {
                let first = (invariant.value)(&orbit.learned[0]);
                states(orbit)
                    .iter()
                    .enumerate()
                    .map(move |(k, z)| (k as f64 * step, (invariant.value)(z) - first))
            }))
        };
        let mut plot = Plot::new(&invariant.name).x(label).y("change from the start");
        if !orbits[0].truth.is_empty() {
            plot = plot.with(drift(|orbit| &orbit.truth).colour(Colour::Grey).size(3.0).label("data"));
        }
        plot.with(drift(|orbit| &orbit.learned).colour(Colour::Blue).size(1.0).label("learned"))
    });
    let caption = "The change along orbits of the learned map. The fit did not use these quantities.";
    (!subject.invariants.is_empty()).then(|| (Some(Figure::new(plots)), caption.into()))
}
