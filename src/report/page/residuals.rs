//! One-step residuals: their mean square, and their table.

use std::io::{self, Write};

use super::subject::{Set, Subject};
use crate::Dataset;
use crate::numerics::statistics::{evenly, mean};

/// Up to this many pairs, every one is measured and written.
pub(super) const COMPLETE: usize = 100_000;
/// Above that, the table holds about this many numbers.
const SAMPLED_NUMBERS: usize = 20_000;

/// Pairs that go through the network at once.
const CHUNK: usize = 1024;

/// That of the pairs which are kept.
pub(super) fn mean_square(subject: &Subject, set: Set) -> f64 {
    let residuals = |chunk: &[usize]| subject.residuals(&Vec::from_iter(chunk.iter().map(|&i| set.pair(i))));
    mean(set.kept(COMPLETE).chunks(CHUNK).flat_map(residuals).flatten().map(|r| r * r))
}

/// How many of a set's pairs the table holds.
pub(super) fn rows(subject: &Subject, data: &Dataset) -> usize {
    let sampled = SAMPLED_NUMBERS
        / subject.sets().count()
        / (4 * subject.planes() + subject.model.layout().parameters.len() + 2);
    if subject.all_residuals || data.len() <= COMPLETE { data.len() } else { sampled.max(1) }
}

pub(super) fn write(subject: &Subject, out: &mut dyn Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    // With a prefix on every name, none can start a formula in a spreadsheet.
    let named = |prefix: &'static str| subject.names.iter().map(move |name| format!("{prefix}_{name}"));
    let parameters = subject.model.layout().parameters.iter().map(|name| name.to_string());
    let header = ["set".into(), "pair".into()].into_iter().chain(named("input")).chain(parameters);
    table.write_record(header.chain(named("residual")))?;
    for set in subject.sets() {
        for chunk in Vec::from_iter(evenly(set.data.len(), rows(subject, set.data))).chunks(CHUNK) {
            let pairs = Vec::from_iter(chunk.iter().map(|&i| set.pair(i)));
            for ((&i, pair), residuals) in chunk.iter().zip(&pairs).zip(subject.residuals(&pairs)) {
                let name = if set.is_kept(i) { set.name } else { "set aside" };
                let given = pair.input.iter().chain(&pair.parameters).map(|x| format!("{x:?}"));
                let residuals = residuals.into_iter().map(|r| format!("{r:.6e}"));
                table.write_record([name.into(), i.to_string()].into_iter().chain(given).chain(residuals))?;
            }
        }
    }
    table.flush()
}
