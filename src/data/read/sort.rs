//! Puts a table's rows in the order of trajectories and time, and refuses rows whose order is in doubt.

use std::ops::Range;

use super::clock::Series;
use super::fault::{Fault, option, refuse, shown};
use super::load::Loaded;
use super::names::Clock;
use super::plan::{Plan, Timing};
use super::time::brief;

impl Loaded {
    /// Brings the rows of each id together, forward in time. Gives each id's rows, and whether a lost particle's
    /// rows just stop.
    pub fn sort(&mut self, plan: &mut Plan) -> Result<(Vec<Range<usize>>, bool), Fault> {
        let (rows, mut ids) = (self.rows, std::mem::take(&mut self.ids));
        let count = ids.iter().max().map_or(1, |&last| last + 1);
        self.mark_padding(&mut ids, count);
        let mut groups = vec![0..0; count as usize + 1];
        groups[0].end = rows - ids.len();
        ids.iter().for_each(|&id| groups[id as usize].end += 1);
        (1..groups.len()).for_each(|id| groups[id] = groups[id - 1].end..groups[id - 1].end + groups[id].end);
        let interleaved = !ids.is_sorted();
        if interleaved {
            let mut free = groups.clone();
            self.order = vec![0; rows];
            for (id, row) in ids.into_iter().zip(0..) {
                self.order[free[id as usize].next().expect("each id's rows were counted")] = row;
            }
        }
        let padding = groups.pop().map_or(0, |group| group.len());
        self.data.origin.count("Rows of zeros, taken as padding", padding);
        groups.retain(|group| !group.is_empty());
        if let Some(mut clock) = self.find_clock(plan, &groups)? {
            let mut reversed = 0;
            for group in &groups {
                let signs = self
                    .steps(std::slice::from_ref(group))
                    .filter_map(|step| clock.change(step).partial_cmp(&0.0));
                if signs.map(|sign| sign as i64).sum::<i64>() < 0 {
                    self.order.extend(self.order.len() as u32..rows as u32);
                    self.order[group.clone()].reverse();
                    reversed += 1;
                }
            }
            self.data.origin.count("Trajectories that ran backward in time, and were sorted", reversed);
            clock.values.resize(rows, clock.get(rows));
            self.times = clock.values;
        }
        for numbers in [&mut self.data.states, &mut self.data.parameters, &mut self.times] {
            permute(numbers, &self.order);
        }
        Ok((groups, interleaved || padding > 0))
    }

    /// The table's two rows for each step within the groups.
    fn steps(&self, groups: &[Range<usize>]) -> impl Iterator<Item = (usize, usize)> + Clone {
        groups.iter().flat_map(|group| group.start + 1..group.end).map(|to| (self.row(to - 1), self.row(to)))
    }

    /// Gives the id `padding` to the rows that a monitor never wrote, in which even the id and the clock are 0.
    fn mark_padding(&self, ids: &mut Vec<u32>, padding: u32) {
        let Some(clock) = self.series.first().filter(|series| series.is_clock) else { return };
        let (rows, has_ids, mut newest) = (self.rows, !ids.is_empty(), 0);
        for row in 1..rows {
            let starts =
                if has_ids { ids[row] > newest } else { row + 1 < rows && clock.get(row + 1) != 0.0 };
            newest = newest.max(if has_ids { ids[row] } else { 0 });
            if !starts && clock.get(row) == 0.0 && self.data.state(row).iter().all(|&x| x == 0.0) {
                ids.resize(rows, 0);
                ids[row] = padding;
            }
        }
    }

    /// The clock that was named, or else an unused column that moves in mostly equal steps.
    fn find_clock(&mut self, plan: &mut Plan, groups: &[Range<usize>]) -> Result<Option<Series>, Fault> {
        // Dates know more than a count of steps that only its name suggests.
        let counts = matches!(plan.clock(), Some((column, Clock::Counter)) if !plan.named.contains(&column));
        let (steps, mut best) = (self.steps(groups), None);
        for (index, series) in self.series.iter().enumerate() {
            let motion = series.motion(steps.clone());
            let (even, dated) = (3.0 * motion.near >= 2.0, series.has_dates);
            let serves = if plan.timing.is_none() { even || dated } else { even && dated && counts };
            // A plain count of the rows shows neither gaps nor direction, so any other clock knows more.
            let rank = (dated, steps.clone().any(|step| series.change(step) != 1.0), motion.equal);
            if (series.is_clock || serves && motion.usual_step != 0.0)
                && best.is_none_or(|(_, best, _)| rank > best)
            {
                best = Some((index, rank, motion.usual_step));
            }
        }
        let turns_back = |(index, _, usual): (usize, _, f64)| {
            steps.clone().any(|step| self.series[index].change(step) * usual < 0.0)
        };
        if plan.timing.is_none() && best.is_none_or(turns_back) {
            self.check_unused(plan, groups, if best.is_some() { 2 } else { 8 })?;
        }
        drop(steps);
        if plan.timing.is_none() && !matches!(best, Some((_, (_, true, _), _))) {
            let unread = self.series.iter().find(|series| series.has_unread_dates).map(|series| {
                let cure = "write them as 2031-03-09 23:59:59, or if they are no clock, say so with `Reader::ignore` or `--ignore`";
                Fault::new(format!("these may be dates or times, in an unknown form: {cure}")).column(series.column)
            });
            plan.doubt.take().or(unread).map_or(Ok(()), Err)?;
        }
        let Some((index, (dated, _, equal), usual_step)) = best else { return Ok(None) };
        let mut clock = self.series.swap_remove(index);
        if !clock.is_clock {
            if !dated && usual_step < 0.0 && equal < 0.5 {
                refuse!(
                    column(clock.column),
                    "this column falls steadily, so the rows may run backward in time: if it is the clock, say so with \
                     `Reader::time` or `--time`, and if it is a quantity that decays, with `Reader::ignore` or `--ignore`"
                );
            }
            plan.timing = Some(Timing::Clock(clock.column, Clock::Unnamed));
        }
        self.series.retain(|series| series.column != clock.column);
        plan.dates = clock.add_dates(&self.series, self.rows);
        Ok(Some(clock))
    }

    /// Where no clock runs through the rows, refuses an unused column that counts turns of several stations, or
    /// that is constant for a mean `stretch` of rows, as an id is.
    fn check_unused(&self, plan: &Plan, groups: &[Range<usize>], stretch: usize) -> Result<(), Fault> {
        for series in &self.series {
            let ticks = self.steps(groups).filter(|&step| series.change(step) != 0.0);
            let repeat = self
                .steps(groups)
                .skip_while(|&step| series.change(step) == 0.0)
                .find(|&step| series.change(step) == 0.0);
            if let Some(step) = repeat.filter(|_| series.motion(ticks).equal > 0.9) {
                self.check_one_station(plan, step, series.get(step.1))?;
            }
            let mut changes = (1..series.values.len())
                .filter(|&row| series.get(row).to_bits() != series.get(row - 1).to_bits());
            if groups.len() == 1
                && plan.id.is_none()
                && changes.clone().count() * stretch <= self.rows
                && let Some(row) = changes.next()
            {
                refuse!(
                    at(self.line(row)).column(series.column),
                    "this column changes here after a constant stretch, so a new trajectory may start: name the id \
                     with `Reader::id` or `--id`; only if all rows are one trajectory, say {}",
                    option("ignore", &[&plan.names[series.column]])
                );
            }
        }
        Ok(())
    }

    /// Refuses two of the table's rows, of one id and `time`, if an unused column of few values tells them apart.
    pub fn check_one_station(
        &self,
        plan: &Plan,
        (first, second): (usize, usize),
        time: f64,
    ) -> Result<(), Fault> {
        let differ = self.series.iter().filter(|series| series.change((first, second)).abs() > 0.0);
        let Some(series) =
            differ.min_by_key(|series| series.distinct()).filter(|series| 2 * series.distinct() <= self.rows)
        else {
            return Ok(());
        };
        let name = shown(&plan.names[series.column]);
        let value = if series.has_text { "VALUE".into() } else { series.get(second).to_string() };
        refuse!(
            at(self.data.row(second).unwrap_or(0)).column(series.column),
            "the clock shows {} again, and {name} tells the rows apart, as it would stations around a ring. Each has a \
             map of its own: choose one, as with `Reader::only({name:?}, {value:?})` or `--only {name}={value}`{}",
            brief(time),
            if plan.id.is_none() { "; if it numbers particles of one system, it is the id" } else { "" }
        )
    }
}

/// Moves row `order[i]` of the numbers to row `i`, in place.
fn permute(numbers: &mut [f64], order: &[u32]) {
    let width = numbers.len().checked_div(order.len()).unwrap_or(0);
    let mut placed = vec![width == 0; order.len()];
    for first in 0..order.len() {
        let mut to = first;
        while !std::mem::replace(&mut placed[to], true) && order[to] as usize != first {
            let from = order[to] as usize;
            (0..width).for_each(|i| numbers.swap(to * width + i, from * width + i));
            to = from;
        }
    }
}
