//! Turns stored rows into checked pairs or trajectories.

use std::ops::Range;

use super::Reader;
use super::fault::{Fault, Place, option};
use super::load::Loaded;
use super::names::Clock;
use super::plan::{Parameter, Plan, Timing};
use super::store::{Store, Stores, push};
use super::time::{self, Steps};
use super::wrap::Wraps;
use crate::data::lines::LineNumbers;

/// What the rows turned out to be.
#[derive(Default)]
pub(super) struct Outcome {
    /// One past each trajectory's last state; empty for pairs.
    pub ends: Vec<usize>,
    pub time_step: Option<f64>,
    pub lines: LineNumbers,
    pub lost: usize,
    pub stepless: usize,
}

struct Orbits<'a, 'b> {
    reader: &'a Reader,
    plan: &'a Plan,
    stores: &'a mut Stores<'b>,
    loaded: Loaded,
    /// Where each row of the table went when rows were grouped by trajectory; empty if none moved.
    destinations: Vec<u32>,
}

pub(super) fn finish(
    reader: &Reader,
    plan: &Plan,
    stores: &mut Stores,
    loaded: Loaded,
) -> Result<Outcome, Fault> {
    let orbits = Orbits { reader, plan, stores, loaded, destinations: Vec::new() };
    if plan.target.is_some() { orbits.pairs() } else { orbits.trajectories() }
}

impl Orbits<'_, '_> {
    fn pairs(mut self) -> Result<Outcome, Fault> {
        let (plan, rows) = (self.plan, self.loaded.rows);
        let (mut z, mut w) = (vec![0.0; plan.state.len()], vec![0.0; plan.state.len()]);
        let mut wraps = Wraps::new(z.len());
        for row in 0..rows {
            self.stores.states.get(row, &mut z);
            self.stores.targets.get(row, &mut w);
            let columns = plan.state.iter().chain(plan.target.iter().flatten());
            if let Some((&x, &column)) = z.iter().chain(&w).zip(columns).find(|(x, _)| !x.is_finite()) {
                return Err(self.fault(not_finite(x, "correct or remove this pair"), row).column(column));
            }
            wraps.see(row, &z, &w);
        }
        self.check_wraps(&wraps)?;
        // A pair is a step from its row, as if to one more row after the last.
        let all = 0..rows + 1;
        let time_step = self.take_steps(std::slice::from_ref(&all))?;
        Ok(Outcome { time_step, lines: self.lines(0..rows), ..Outcome::default() })
    }

    fn trajectories(mut self) -> Result<Outcome, Fault> {
        if let Some((column, row)) = self.loaded.possible_id {
            let cause = format!(
                "this column changes here after a constant stretch, so a new trajectory may start: declare it with \
                 `Reader::id` or `--id`, or leave it out with {}",
                option("ignore", &[&self.plan.names[column]])
            );
            return Err(self.fault(cause, row).column(column));
        }
        let mut outcome = Outcome::default();
        let mut spans = Vec::new();
        for group in self.group()? {
            self.check_not_mistyped(&group)?;
            let mut start = group.start;
            for row in group.start + 1..=group.end {
                if row == group.end || self.starts_anew(start, row) {
                    let alive = self.alive(start..row)?;
                    outcome.lost += usize::from(alive.end < row);
                    if alive.len() < 2 {
                        outcome.stepless += 1
                    } else {
                        push(&mut spans, alive)?
                    }
                    start = row;
                }
            }
        }
        if spans.is_empty() {
            let cause = "no trajectory has two finite states in a row, so there is no step to learn from";
            let cure = |id: usize| {
                format!(
                    "; if this column is no id, say so with {}",
                    option("ignore", &[&self.plan.names[id]])
                )
            };
            return Err(match self.plan.id {
                Some(id) => Fault::new(format!("{cause}{}", cure(id))).column(id),
                None => Fault::new(cause),
            });
        }
        outcome.time_step = self.take_steps(&spans)?;
        self.check_jumps(&spans)?;
        outcome.lines = self.lines(spans.iter().flat_map(|span| span.start + 1..span.end));
        outcome.ends = self.compact(&spans);
        Ok(outcome)
    }

    fn place(&self, row: usize) -> Place {
        self.loaded.places.of(self.destinations.iter().position(|&to| to as usize == row).unwrap_or(row))
    }

    fn lines(&self, rows: impl Iterator<Item = usize>) -> LineNumbers {
        let (mut sources, mut lines) = (self.destinations.clone(), LineNumbers::default());
        self.destinations.iter().zip(0..).for_each(|(&to, from)| sources[to as usize] = from);
        for row in rows {
            lines.push(match self.loaded.places.of(sources.get(row).map_or(row, |&from| from as usize)) {
                Place::Line(line) => line as usize,
                Place::Row(index) => index as usize + 1,
            });
        }
        lines
    }

    fn fault(&self, cause: impl Into<String>, row: usize) -> Fault {
        Fault::new(cause).at(self.place(row))
    }

    /// Brings the rows of each id together in place, in their order.
    fn group(&mut self) -> Result<impl Iterator<Item = Range<usize>> + use<>, Fault> {
        let mut ids = std::mem::take(&mut self.loaded.ids);
        let mut next = vec![0_u32; ids.iter().max().map_or(0, |&last| last as usize + 1)];
        ids.iter().for_each(|&id| next[id as usize] += 1);
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let grouped = ids.is_sorted();
        for id in &mut ids {
            next[*id as usize] += 1;
            *id = next[*id as usize] - 1;
        }
        if !grouped {
            self.permute(&ids);
            self.destinations = ids;
            self.loaded.breaks.clear();
        }
        if next.is_empty() {
            next.push(self.loaded.rows as u32);
        }
        Ok(next.into_iter().scan(0, |start, end| Some(std::mem::replace(start, end as usize)..end as usize)))
    }

    fn permute(&mut self, destinations: &[u32]) {
        let mut placed = vec![false; destinations.len()];
        for first in 0..destinations.len() {
            // `first` holds each row of its cycle in turn, until it holds its own.
            let mut to = destinations[first] as usize;
            while !placed[first] && to != first {
                self.stores.states.swap(first, to);
                self.stores.parameters.swap(first, to);
                if !self.loaded.times.is_empty() {
                    self.loaded.times.swap(first, to);
                }
                placed[to] = true;
                to = destinations[to] as usize;
            }
        }
    }

    /// A tracking code may give one row of a particle that it lost at once. Any other lone id is likely mistyped.
    fn check_not_mistyped(&self, group: &Range<usize>) -> Result<(), Fault> {
        let tracked = !self.loaded.typed_ids && matches!(self.plan.timing, Some(Timing::Clock(..)));
        let Some(id) = self.plan.id.filter(|_| group.len() == 1 && !tracked) else { return Ok(()) };
        let cause = format!(
            "no other row has this id, so it makes no step: correct its spelling or remove the row; if the column is \
             no id, leave it out with {}",
            option("ignore", &[&self.plan.names[id]])
        );
        Err(self.fault(cause, group.start).column(id))
    }

    /// A trajectory ends at a break between blocks, or where the clock goes back to its start.
    fn starts_anew(&self, start: usize, row: usize) -> bool {
        let times = &self.loaded.times;
        let restarts = matches!(self.plan.timing, Some(Timing::Clock(..))) && times[row] == times[start];
        restarts && row > start + 1 && times[row] != times[row - 1]
            || self.reader.blocks && self.loaded.breaks.binary_search(&(row as u32)).is_ok()
    }

    /// The rows before the particle was lost.
    fn alive(&self, rows: Range<usize>) -> Result<Range<usize>, Fault> {
        let mut z = vec![0.0; self.plan.state.len()];
        let mut loss: Option<(usize, usize)> = None;
        for row in rows.clone() {
            self.stores.states.get(row, &mut z);
            match (z.iter().position(|x| x.is_nan()), z.iter().position(|x| x.is_infinite()), loss) {
                (Some(i), _, None) => loss = Some((row, i)),
                (Some(_), ..) | (None, None, None) => {}
                (None, _, Some((first, i))) => {
                    let cure = "the trajectory goes on after it, so the particle was not lost; correct the value, or \
                                give what follows an id of its own";
                    return Err(self.fault(not_finite(f64::NAN, cure), first).column(self.plan.state[i]));
                }
                (None, Some(i), None) => {
                    let cause = not_finite(z[i], "mark a lost particle with NaN");
                    return Err(self.fault(cause, row).column(self.plan.state[i]));
                }
            }
        }
        Ok(rows.start..loss.map_or(rows.end, |(row, _)| row))
    }

    /// Checks the times and parameters of each step from a row of `spans`, and stores its length where that is a
    /// parameter. Gives the time step if it is even.
    fn take_steps(&mut self, spans: &[Range<usize>]) -> Result<Option<f64>, Fault> {
        let plan = self.plan;
        let steps = plan.timing.map(|timing| Steps::new(timing, &self.loaded.times, spans));
        let family = plan.parameters.contains(&Parameter::Step);
        let mut even = self.reader.time_step;
        if let (Some(steps), Some(timing)) = (&steps, plan.timing) {
            let name = &plan.names[timing.column()];
            let found = time::judge(steps, name, family, self.reader.time_step);
            let found = found.map_err(|(row, cause)| self.fault(cause, row).column(timing.column()))?;
            let counts = matches!(timing, Timing::Clock(_, Clock::Counter | Clock::Index));
            even =
                if counts && (!family || even.is_some()) { even.filter(|_| found.is_some()) } else { found };
        }
        let mut mu = vec![0.0; plan.parameters.len()];
        for row in
            spans.iter().filter(|_| !plan.parameters.is_empty()).flat_map(|span| span.start..span.end - 1)
        {
            self.stores.parameters.get(row, &mut mu);
            for (x, parameter) in mu.iter_mut().zip(&plan.parameters) {
                match *parameter {
                    Parameter::Step => {
                        *x = even.or(steps.as_ref().map(|steps| steps.from(row))).unwrap_or(f64::NAN)
                    }
                    Parameter::Column(column) if !x.is_finite() => {
                        return Err(self
                            .fault(not_finite(*x, "every step needs its parameters"), row)
                            .column(column));
                    }
                    Parameter::Column(_) => {}
                }
            }
            self.stores.parameters.set(row, &mu);
            self.stores.parameters.get(row, &mut mu);
            if let Some(&x) = mu.iter().find(|x| !x.is_finite()) {
                return Err(self.fault(not_finite(x, "give the times in a larger unit"), row));
            }
        }
        Ok(even)
    }

    /// Refuses an angle that wraps undeclared, and a leap across a blank line.
    fn check_jumps(&self, spans: &[Range<usize>]) -> Result<(), Fault> {
        /// A step across a break may be this many times the longest other step.
        const LEAP: f64 = 3.0;
        let size = self.plan.state.len();
        let (mut z, mut w) = (vec![0.0; size], vec![0.0; size]);
        let (mut wraps, mut longest) = (Wraps::new(size), [vec![(0.0, 0); size], vec![(0.0, 0); size]]);
        let breaks = &self.loaded.breaks;
        for span in spans {
            self.stores.states.get(span.start, &mut w);
            for row in span.start + 1..span.end {
                std::mem::swap(&mut z, &mut w);
                self.stores.states.get(row, &mut w);
                wraps.see(row, &z, &w);
                if !breaks.is_empty() {
                    let longest = &mut longest[usize::from(breaks.binary_search(&(row as u32)).is_ok())];
                    for (longest, step) in
                        longest.iter_mut().zip(z.iter().zip(&w).map(|(z, w)| (w - z).abs()))
                    {
                        *longest = if step > longest.0 { (step, row) } else { *longest };
                    }
                }
            }
        }
        self.check_wraps(&wraps)?;
        let [within, across] = &longest;
        let sparse = 4 * breaks.len() < self.loaded.rows;
        match (0..size)
            .find(|&i| sparse && across[i].0 > LEAP * within[i].0 && !self.plan.angles.contains(&i))
        {
            Some(i) => {
                let cause = "the state leaps across the blank or comment line above: if such lines part trajectories, \
                             say so with `Reader::blocks()` or `--blocks`, and otherwise add a time column";
                Err(self.fault(cause, across[i].1).column(self.plan.state[i]))
            }
            None => Ok(()),
        }
    }

    fn check_wraps(&self, wraps: &Wraps) -> Result<(), Fault> {
        wraps.check(self.plan).map_err(|(row, fault)| fault.at(self.place(row)))
    }

    /// Closes the gaps that lost particles left, and keeps one set of parameters a step.
    fn compact(&mut self, spans: &[Range<usize>]) -> Vec<usize> {
        fn keep(store: &mut dyn Store, rows: impl Iterator<Item = usize>) {
            let count = rows.fold(0, |to, from| {
                if to != from {
                    store.swap(to, from);
                }
                to + 1
            });
            store.truncate(count);
        }
        keep(self.stores.states, spans.iter().cloned().flatten());
        keep(self.stores.parameters, spans.iter().flat_map(|span| span.start..span.end - 1));
        let ends = spans.iter().scan(0, |end, span| {
            *end += span.len();
            Some(*end)
        });
        ends.collect()
    }
}

fn not_finite(x: f64, cure: &str) -> String {
    let what = if x.is_nan() { "NaN" } else { "infinite, or too large for the precision asked for" };
    format!("the value is {what}: {cure}")
}
