//! The windows into which the records are cut, with their first states, and how they grow.

use super::records::Records;
use crate::fit::problem::Span;

#[derive(Clone)]
pub struct Window {
    pub rows: Span,
    pub start: Vec<f64>,
    /// Whether it failed to join its neighbours.
    pub closed: bool,
}

/// Windows of about `length` rows over the runs that the first map believes.
pub fn first(records: &Records, length: usize, shortest: usize) -> Vec<Window> {
    let cut = |run: Span| {
        let count = (run.len() / length).max(1);
        (0..count).map(move |i| run.start + i * run.len() / count..run.start + (i + 1) * run.len() / count)
    };
    let window = |rows: Span| Window { start: records.state(rows.start).to_vec(), rows, closed: false };
    records.runs().filter(|run| run.len() >= shortest).flat_map(cut).map(window).collect()
}

/// Joins open neighbours into windows of about `length` rows. Gives each with the indices of its parts.
pub fn joined(records: &Records, windows: &[Window], length: usize) -> Vec<(Window, Span)> {
    let mut joined: Vec<(Window, Span)> = Vec::new();
    for (index, window) in windows.iter().enumerate() {
        let motion = records.motion_of(window.rows.start);
        // A short rest goes with the last window.
        let room = |first: usize| {
            if motion.end - first <= length * 3 / 2 { motion.end } else { first + length * 9 / 8 }
        };
        match joined.last_mut() {
            Some((last, parts))
                if !(last.closed || window.closed)
                    && motion.contains(&last.rows.start)
                    && window.rows.end <= room(last.rows.start) =>
            {
                (last.rows.end, parts.end) = (window.rows.end, index + 1)
            }
            _ => joined.push((window.clone(), index..index + 1)),
        }
    }
    joined
}

/// The same windows, each lengthened to the next one or to the end of its motion.
pub fn covering(records: &Records, windows: &[Window]) -> Vec<Span> {
    let next = windows.iter().skip(1).map(|window| window.rows.start).chain([usize::MAX]);
    let cover = |(window, next): (&Window, usize)| {
        window.rows.start..records.motion_of(window.rows.start).end.min(next)
    };
    windows.iter().zip(next).map(cover).collect()
}
