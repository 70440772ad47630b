//! One-step residuals: their mean square, and their table.

use std::io::{self, Write};

use super::subject::{Data, Subject};
use crate::verdict::evenly;

/// Up to this many pairs, every one is measured and written.
pub(super) const COMPLETE: usize = 100_000;
/// Above that, the table holds about this many numbers.
const SAMPLED_NUMBERS: usize = 20_000;

pub(super) fn mean_square(subject: &Subject, data: &dyn Data) -> f64 {
    let squares = |i: usize| subject.residual(&data.pair(i)).iter().map(|r| r * r).sum::<f64>();
    let count = data.count().min(COMPLETE) * 2 * subject.planes();
    evenly(data.count(), COMPLETE).map(squares).sum::<f64>() / count as f64
}

/// How many of a set's pairs the table holds.
pub(super) fn rows(subject: &Subject, data: &dyn Data) -> usize {
    let sampled = SAMPLED_NUMBERS
        / subject.sets().count()
        / (4 * subject.planes() + subject.layout.parameters.len() + 2);
    if subject.all_residuals || data.count() <= COMPLETE { data.count() } else { sampled.max(1) }
}

pub(super) fn write(subject: &Subject, out: &mut dyn Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    // With a prefix on every name, none can start a formula in a spreadsheet.
    let named = |prefix: &'static str| subject.names.iter().map(move |name| format!("{prefix}_{name}"));
    let parameters = subject.layout.parameters.iter().map(|name| name.to_string());
    let header = ["set".into(), "pair".into()].into_iter().chain(named("input")).chain(parameters);
    table.write_record(header.chain(named("residual")))?;
    for (set, data) in subject.sets() {
        for i in evenly(data.count(), rows(subject, data)) {
            let pair = data.pair(i);
            let given = pair.input.iter().chain(&pair.parameters).map(|x| format!("{x:?}"));
            let residuals = subject.residual(&pair).into_iter().map(|r| format!("{r:.6e}"));
            table.write_record([set.into(), i.to_string()].into_iter().chain(given).chain(residuals))?;
        }
    }
    table.flush()
}
