//! The end of a measured trajectory, and its forecast with a band.

use super::pictures::{PLANES, Part, clock, pace};
use super::subject::Subject;
use crate::numerics::circle;
use crate::report::{Colour, Figure, Plot, Series};

/// The most steps of the forecast that are drawn beside the data.
const STEPS: usize = 600;

pub(super) fn picture(subject: &Subject) -> Option<Part> {
    let forecast = subject.fit?.denoised.as_ref()?.forecast.as_ref()?;
    let (n, data, (_, step)) = (subject.planes(), &subject.training, clock(subject));
    let label = if data.origin().time_step().is_some() {
        "time after the last row"
    } else {
        "steps after the last row"
    };
    let states = Vec::from_iter(forecast.states.chunks_exact(2 * n).map(<[_]>::to_vec));
    let (last, ahead) = (
        data.trajectories().last()?,
        ((25.0 / pace(subject, &states)) as usize).clamp(20, STEPS).min(states.len()),
    );
    let error = |k: usize, c: usize| forecast.errors[2 * n * k + c];
    let motion = |c: usize| {
        // An angle is drawn continuously, backward from the forecast's start.
        let unwrap = |next: &mut f64, (k, i): (usize, usize)| {
            let x = data.target(i)[c];
            *next = if subject.angles.contains(&c) { *next + circle::shortest(x - *next) } else { x };
            Some((-(k as f64) * step, *next))
        };
        let measured = last.clone().rev().take(ahead / 2).enumerate().scan(states[0][c], unwrap);
        let edge = |sigmas: f64| {
            Vec::from_iter((0..ahead).map(|k| (k as f64 * step, states[k][c] + sigmas * error(k, c))))
        };
        Plot::new("The next steps")
            .x(label)
            .y(&subject.names[c])
            .with(
                Series::lines([edge(-2.0), edge(2.0)])
                    .colour(Colour::Orange)
                    .size(0.8)
                    .label("two standard errors"),
            )
            .with(Series::points(measured).colour(Colour::Grey).size(4.0).label("measured"))
            .with(Series::line(edge(0.0)).colour(Colour::Blue).size(1.2).label("forecast"))
    };
    let width = |plot: Plot, c: usize| {
        let steps = (0..states.len()).step_by(states.len().div_ceil(STEPS));
        let curve = steps.map(|k| (k as f64 * step, error(k, c) / subject.spreads[c]));
        plot.with(Series::line(curve).colour(Colour::nth(c)).label(&subject.names[c]))
    };
    let widths = (0..n.min(PLANES))
        .fold(Plot::new("Its standard error").x(label).y("error / spread of the data").log_y(), width);
    let caption = format!(
        "It starts from the last state without its noise, and has {} steps. Its error covers the noise, and is at least that \
         of such forecasts within the data. It does not cover physics that the data do not show.",
        states.len() - 1
    );
    Some((Some(Figure::new((0..n.min(PLANES)).map(motion).chain([widths]))), caption))
}
