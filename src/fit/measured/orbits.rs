//! Orbits of a map through windows of the records, and their derivatives.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::records::Records;
use crate::fit::problem::{Batch, SENSITIVITIES, Span, Step, count};
use crate::model::BatchMap;
use crate::numerics::linear::add_product;

/// The state at every row of each window, window after window, from their first states.
pub fn follow(step: Step<'_>, theta: &[f64], records: &Records, windows: &Batch, starts: &[f64]) -> Vec<f64> {
    let width = records.width;
    let (mut states, mut starts) = (vec![0.0; windows.samples() * width], starts);
    let mut with_starts = |spans: &[Span]| starts.split_off(..spans.len() * width).expect("a state for each");
    let parts =
        windows.share(&mut states, width).into_iter().map(|(spans, _, out)| (spans, with_starts(spans), out));
    Vec::from_iter(parts)
        .into_par_iter()
        .for_each(|(spans, starts, out)| follow_together(&*step.at(theta), records, spans, starts, out));
    states
}

/// The windows advance together, the longest first, so that those still running are always the first ones.
fn follow_together(map: &dyn BatchMap, records: &Records, spans: &[Span], starts: &[f64], out: &mut [f64]) {
    let width = records.width;
    let places = spans.iter().scan(0, |end, span| Some(std::mem::replace(end, *end + span.len())));
    let mut running = Vec::from_iter(spans.iter().zip(places).zip(starts.chunks_exact(width)));
    running.sort_by_key(|((span, _), _)| Reverse(span.len()));
    let (mut states, mut parameters) =
        (Vec::from_iter(running.iter().flat_map(|w| w.1).copied()), Vec::new());
    for done in 0.. {
        for (((_, place), _), state) in running.iter().zip(states.chunks_exact(width)) {
            out[(place + done) * width..][..width].copy_from_slice(state);
        }
        running.truncate(running.partition_point(|((span, _), _)| span.len() > done + 1));
        if running.is_empty() {
            return;
        }
        states.truncate(running.len() * width);
        parameters.clear();
        for ((span, _), _) in &running {
            parameters.extend_from_slice(records.parameters(span.start + done..span.start + done + 1));
        }
        map.apply(&mut states, &parameters);
    }
}

/// How the state at one row of a window depends on the window's first state, and on the weights. Each has a row for each component.
pub struct Sensitivity<'a> {
    /// The window's index, and the row's within it.
    pub window: usize,
    pub row: usize,
    pub by_start: &'a [f64],
    pub by_weight: &'a [f64],
}

/// Visits every row of these windows, whose `states` and `parameters` are laid out window after window. Unless
/// `with_weights`, `by_weight` stays 0.
pub fn differentiate(
    map: &dyn BatchMap,
    (width, weights, with_weights): (usize, usize, bool),
    spans: &[Span],
    (states, parameters): (&[f64], &[f64]),
    mut visit: impl FnMut(Sensitivity<'_>),
) {
    let (rows, lanes) = (count(spans), (SENSITIVITIES / (width * weights.max(width))).clamp(1, 64));
    let k = parameters.len() / rows;
    let (mut by_state, mut own) = (vec![0.0; lanes * width * width], vec![0.0; lanes * width * weights]);
    let (mut by_start, mut by_weight) = (vec![0.0; width * width], vec![0.0; width * weights]);
    let mut product = by_start.clone();
    let all =
        spans.iter().enumerate().flat_map(|(window, span)| (0..span.len()).map(move |row| (window, row)));
    for (place, (window, row)) in all.enumerate() {
        let lane = place % lanes;
        if lane == 0 {
            let some = lanes.min(rows - place);
            let (states, parameters) =
                (&states[place * width..][..some * width], &parameters[place * k..][..some * k]);
            map.linearise(
                states,
                parameters,
                &mut by_state[..some * width * width],
                &mut own[..some * width * weights],
            );
        }
        if row == 0 {
            by_start.iter_mut().enumerate().for_each(|(i, entry)| *entry = f64::from(i % (width + 1) == 0));
            by_weight.fill(0.0);
        }
        visit(Sensitivity { window, row, by_start: &by_start, by_weight: &by_weight });
        if row + 1 < spans[window].len() {
            let by_state = &by_state[lane * width * width..][..width * width];
            product.fill(0.0);
            add_product(&mut product, by_state, &by_start, width);
            std::mem::swap(&mut product, &mut by_start);
            if with_weights {
                let own = &mut own[lane * width * weights..][..width * weights];
                add_product(own, by_state, &by_weight, width);
                by_weight.copy_from_slice(own);
            }
        }
    }
}
