//! The picture of where the map holds.

use super::pictures::{DOTS, PLANES, Part, plane_plot, range};
use super::subject::Subject;
use crate::fit::Grade;
use crate::numerics::statistics::evenly;
use crate::report::{Colour, Figure, Plot, Series};

pub(super) fn picture(subject: &Subject) -> Option<Part> {
    let (fit, set, n) = (subject.fit?, subject.training(), subject.planes());
    let (planes, state) = (n.min(PLANES), |i: usize| subject.wrapped(set.data.input(i).to_vec()));
    let dots = DOTS / 2 / planes;
    let holds = |&i: &usize| fit.grade != Grade::DoesNotHold && fit.region.contains_slice(set.data.input(i));
    let (inside, outside): (Vec<_>, Vec<_>) = set.kept(dots).into_iter().partition(holds);
    let aside = Vec::from_iter(evenly(set.set_aside.len(), dots / 4).map(|k| set.set_aside[k]));
    let kinds = [
        ("does not hold", Colour::Orange, outside),
        ("holds", Colour::Green, inside),
        ("set aside", Colour::Black, aside),
    ]
    .map(|(label, colour, pairs)| (label, colour, Vec::from_iter(pairs.into_iter().map(state))));

    let draw = |plot: Plot, point: &dyn Fn(&[f64]) -> (f64, f64)| {
        let kept = || kinds[..2].iter().flat_map(|(.., states)| states).map(|z| point(z));
        let (x, y) = (range(kept().map(|point| point.0)), range(kept().map(|point| point.1)));
        let shown = kinds.iter().filter(|(.., states)| !states.is_empty());
        shown.fold(plot.x_range(x.0, x.1).y_range(y.0, y.1), |plot, (label, colour, states)| {
            plot.with(Series::points(states.iter().map(|z| point(z))).colour(*colour).size(3.4).label(*label))
        })
    };
    let mut plots =
        Vec::from_iter((0..planes).map(|i| draw(plane_plot(subject, i, "Inputs"), &|z| (z[i], z[n + i]))));
    // In a projection the inner and the outer data overlap. Their amplitudes in two planes tell them apart.
    if n > 1 {
        let offset = |z: &[f64], c: usize| ((z[c] - subject.centres[c]) / subject.spreads[c]).abs().max(0.0);
        let amplitude = |z: &[f64], i: usize| offset(z, i).hypot(offset(z, n + i));
        let [x, y] = [0, 1].map(|i| format!("in ({}, {})", subject.names[i], subject.names[n + i]));
        plots.push(draw(Plot::new("Distance from the centre, in spreads").x(x).y(y), &|z| {
            (amplitude(z, 0), amplitude(z, 1))
        }));
    }
    let caption = "A sample of the training inputs, by whether they lie in the region where the map holds. Pairs that \
                   were set aside far from the others are out of view.";
    Some((Some(Figure::new(plots)), caption.into()))
}
