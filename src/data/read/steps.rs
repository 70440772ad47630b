//! Cuts a table's rows into pairs or trajectories, at lost particles, missing values and gaps in time.

use std::ops::Range;

use super::clock::JITTER;
use super::fault::{Fault, listed, option, refuse};
use super::load::Loaded;
use super::names::Clock;
use super::plan::{Parameter, Plan, Timing};
use super::time::{self, Intervals, brief};
use super::{Reader, jumps};
use crate::Dataset;
use crate::data::Origin;
use crate::data::breaks::unbroken;
use crate::data::dataset::all_finite;
use crate::numerics::statistics::mean;

impl Loaded {
    pub fn into_pairs(mut self, plan: &mut Plan, reader: &Reader) -> Result<Dataset, Fault> {
        // A pair is a step from its row, as if to one more row after the last.
        let complete = |row| self.is_complete(row) && all_finite(self.data.target(row));
        let spans = Vec::from_iter(unbroken(0..self.rows + 1, complete));
        let missing = Vec::from_iter((0..self.rows).filter(|&row| !complete(row)));
        self.note_rows("Pairs left out for a missing value", &missing);
        let spans = self.take_times(spans, plan, reader)?;
        let Dataset { states, targets, parameters, lines, .. } = &mut self.data;
        for numbers in [states, targets, parameters].into_iter().filter(|_| !missing.is_empty()) {
            let width = numbers.len() / self.rows;
            retain_at(numbers, |i| missing.binary_search(&(i / width)).is_err());
        }
        *lines = lines.select(spans.iter().flat_map(|span| span.start..span.end - 1));
        jumps::check(&self.data, plan, &[]).map(|()| self.data)
    }

    pub fn into_trajectories(mut self, plan: &mut Plan, reader: &Reader) -> Result<Dataset, Fault> {
        let (groups, stop_when_lost) = self.sort(plan)?;
        let (clock, times) = (plan.clock().map(|(_, clock)| clock), &self.times);
        let latest = clock.map(|_| times.iter().copied().fold(f64::MIN, f64::max)).filter(|_| stop_when_lost);
        let is_known = |row| all_finite(self.data.state(row)) && clock.is_none_or(|_| times[row].is_finite());
        let leads_on = |row| self.is_complete(row) && is_known(row + 1);
        let (mut spans, mut missing, mut lost, mut stepless) = (Vec::new(), Vec::new(), 0, 0);
        let mut starts = Vec::new();
        for mut group in groups {
            self.check_not_mistyped(plan, &group)?;
            while let Some(start) = group.next() {
                // A clock that goes back to its start begins a new trajectory.
                let restarts = |&row: &usize| {
                    clock.is_some() && times[row] <= times[start] && times[row] < times[row - 1]
                };
                let end = group.clone().skip(1).find(restarts).unwrap_or(group.end);
                if end < group.end && plan.id.is_some() {
                    self.check_one_station(plan, (self.row(start), self.row(end)), times[end])?;
                }
                let (mut alive, count) = (self.data.before_loss(start..end), spans.len());
                // A particle lost in the last turn has not counted that turn.
                if alive.len() > 2
                    && clock == Some(Clock::Counter)
                    && times[alive.end - 1] == times[alive.end - 2]
                {
                    alive.end -= 1;
                }
                lost += usize::from(alive.end < end || latest.is_some_and(|latest| times[end - 1] < latest));
                spans.extend(unbroken(alive.clone(), leads_on));
                if spans[count..] != [alive.clone()] {
                    let end = alive.end;
                    missing.extend(
                        alive.filter(|&row| !is_known(row) || row + 1 < end && !self.is_complete(row)),
                    );
                }
                stepless += usize::from(spans.len() == count);
                starts.push(start);
                group.start = end;
            }
        }
        self.note_rows(Origin::MISSING, &missing);
        let spans = self.take_times(spans, plan, reader)?;
        let targets = spans.iter().flat_map(|span| span.start + 1..span.end);
        self.data.lines = self.data.lines.select(targets.map(|index| self.row(index)));
        self.note_gaps(plan, &spans, &starts);
        self.data.keep(spans.into_iter().map(|span| (span.clone(), span.start)));
        self.data.origin.note_losses(lost, stepless);
        jumps::check(&self.data, plan, if clock.is_none() { &self.breaks } else { &[] }).map(|()| self.data)
    }

    /// Notes the gaps between spans of one trajectory, which `starts` at these rows, if they last a whole number of steps.
    fn note_gaps(&mut self, plan: &Plan, spans: &[Range<usize>], starts: &[usize]) {
        let (times, clock) = (std::mem::take(&mut self.times), plan.clock().map(|(_, clock)| clock));
        let family = plan.parameters.iter().position(|&parameter| parameter == Parameter::Step);
        if spans.len() < 2 || family.is_some() && clock.is_none() {
            return;
        }
        let (intervals, k) = (Intervals { clock, times: &times, spans }, plan.parameters.len());
        let usual =
            clock.filter(|_| family.is_none()).map(|_| mean(intervals.rows().map(|row| intervals.from(row))));
        let between = spans.windows(2).flat_map(|pair| pair[0].end - 1..pair[1].start);
        for (index, row) in family.into_iter().flat_map(|index| between.clone().map(move |row| (index, row)))
        {
            self.data.parameters[row * k + index] = intervals.from(row);
        }
        let owner = |row: usize| starts.partition_point(|&start| start <= row);
        let steps = |from: usize, to: usize| {
            let count = usual.map_or((to - from) as f64, |usual| (times[to] - times[from]) / usual);
            (owner(from) == owner(to) && (count - count.round()).abs() < JITTER)
                .then(|| count.round() as usize)
        };
        self.data.note_gaps(&Vec::from_iter(spans.iter().map(|span| (span.clone(), span.start))), steps);
    }

    /// Whether a step can start from this row.
    #[inline(always)]
    fn is_complete(&self, index: usize) -> bool {
        let timed = self.times.get(index).is_none_or(|t| t.is_finite());
        timed && all_finite(self.data.state(index)) && all_finite(self.data.parameters(index))
    }

    fn note_rows(&mut self, what: &str, indices: &[usize]) {
        let (count, lines) =
            (indices.len(), listed(indices.iter().map(|&index| self.line(index).to_string())));
        self.data
            .origin
            .notes
            .extend((count > 0).then(|| format!("{what}: {count}, at {} {lines}.", self.noun)));
    }

    /// A tracking code may give one row of a particle that it lost at once. Any other lone id is likely mistyped.
    fn check_not_mistyped(&self, plan: &Plan, group: &Range<usize>) -> Result<(), Fault> {
        let tracked = !self.typed_ids && plan.clock().is_some();
        let Some(id) = plan.id.filter(|_| group.len() == 1 && !tracked) else { return Ok(()) };
        refuse!(
            at(self.line(group.start)).column(id),
            "no other row has this id, so it makes no step: correct its spelling or remove the row; if the column is \
             no id, leave it out with {}",
            option("ignore", &[&plan.names[id]])
        )
    }

    /// Cuts the spans at gaps in time, and stores the length of each step where that is a parameter.
    fn take_times(
        &mut self,
        spans: Vec<Range<usize>>,
        plan: &mut Plan,
        reader: &Reader,
    ) -> Result<Vec<Range<usize>>, Fault> {
        if spans.is_empty() {
            let cause = "there is no step to learn from, with a complete state at either end";
            return Err(match self.find_value(plan, |x| !x.is_finite()) {
                Some((line, column)) => {
                    Fault::new(format!("the value is missing, and {cause}")).at(line).column(column)
                }
                None => plan.id.into_iter().fold(Fault::new(cause), Fault::column),
            });
        }
        let mut family = plan.parameters.iter().position(|&parameter| parameter == Parameter::Step);
        let (clock, times) = (plan.clock().map(|(_, clock)| clock), std::mem::take(&mut self.times));
        let steps = Intervals { clock, times: &times, spans: &spans };
        let (mut even, mut cut) = (reader.time_step, spans.clone());
        if let Some(column) = plan.timing.map(Timing::column) {
            let named = matches!(clock, Some(Clock::Time | Clock::Counter));
            if let Some(row) = steps.rows().find(|&row| named && steps.from(row) <= 0.0) {
                let (from, to) = (times[row], times[row + 1]);
                (from == to)
                    .then(|| self.check_one_station(plan, (self.row(row), self.row(row + 1)), to))
                    .transpose()?;
                refuse!(
                    at(self.line(row + 1)).column(column),
                    "the time goes from {from} to {to}, not forward: sort the rows by time and remove repeated ones, or \
                     name the column that tells trajectories apart with `Reader::id` or `--id`"
                );
            }
            let (usual, in_time) = (steps.median(), matches!(clock, None | Some(Clock::Time)));
            let near = |h: f64| (h - usual).abs() < JITTER * usual;
            let unnamed = if clock == Some(Clock::Unnamed) {
                ", and name this column as the time; or ignore it, if it is no clock"
            } else {
                ""
            };
            match (time::even_step(&steps, family.is_none()), even) {
                (Ok((h, _)), Some(declared)) if in_time && (h / declared - 1.0).abs() > time::FINE => {
                    refuse!(column(column), "the time step is {}, but {declared} was declared", brief(h))
                }
                (Ok((h, spans)), _) => {
                    let is_time = in_time || family.is_some() || !named && h != 1.0;
                    (even, cut) = (even.or(is_time.then_some(h)), spans);
                }
                _ if family.is_some() => even = None,
                _ if clock == Some(Clock::Unnamed)
                    && 2 * steps.rows().filter(|&row| near(steps.from(row))).count()
                        > steps.rows().count() =>
                {
                    cut = steps.cut(near)
                }
                (Err(_), None) if plan.may_be_family && in_time => {
                    (plan.parameters, family) = (vec![Parameter::Step], Some(0));
                    (self.data.parameters, self.data.parameter_count) = (vec![0.0; self.rows], 1);
                }
                (Err(row), _) => refuse!(
                    at(self.line(row + usize::from(clock.is_some()))).column(column),
                    "this step takes {} where others take {}, and one map cannot take both: fit a family with a step h, \
                     read with `Reader::parameters([\"h\"])` or `--parameters h`{unnamed}",
                    brief(steps.from(row)),
                    brief(usual)
                ),
            }
        }
        for (row, index) in family.into_iter().flat_map(|index| steps.rows().map(move |row| (row, index))) {
            self.data.parameters[row * plan.parameters.len() + index] =
                even.unwrap_or_else(|| steps.from(row));
        }
        let mut kept = cut.iter().flat_map(|span| span.start..span.end - 1).peekable();
        let gaps = steps.rows().filter(|row| kept.next_if_eq(row).is_none());
        self.note_rows("Gaps in time, which no step spans", &Vec::from_iter(gaps.map(|row| row + 1)));
        self.data.origin.time_step = even;
        self.times = times;
        Ok(cut)
    }
}

/// Keeps the items at some indices.
pub(super) fn retain_at<X>(items: &mut Vec<X>, keep: impl Fn(usize) -> bool) {
    let mut indices = 0..;
    items.retain(|_| indices.next().is_some_and(&keep));
}
