//! Reads every row into the stores, and keeps what the checks on them need.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::MAX_ROWS;
use super::fault::{Fault, Place};
use super::plan::{Parameter, Plan, Timing};
use super::rows::{Label, Rows};
use super::store::{Stores, push};

const DATES: &str = "Convert dates to seconds, or leave them out with `Reader::ignore` or `--ignore`";

/// What was read besides the states and parameters.
#[derive(Default)]
pub(super) struct Loaded {
    pub rows: usize,
    /// Each row's time, or the length of its step; empty without [`Plan::timing`].
    pub times: Vec<f64>,
    /// Each row's trajectory, numbered as they first appear; empty if the table does not say.
    pub ids: Vec<u32>,
    /// Rows that follow a blank or comment line, kept only where nothing else tells trajectories apart.
    pub breaks: Vec<u32>,
    /// An unused column that is constant over long stretches, as an id is, and the row where it first changes.
    pub possible_id: Option<(usize, usize)>,
    /// Some ids are text, which people may have typed.
    pub typed_ids: bool,
    pub places: Places,
}

/// Where each row came from, as runs of evenly spaced lines.
#[derive(Default)]
pub(super) struct Places {
    /// The first row of a run, its line, and the lines from one row to the next.
    runs: Vec<(u32, u64, u32)>,
}

impl Places {
    fn record(&mut self, row: u32, place: Place) -> Result<(), Fault> {
        let Place::Line(line) = place else { return Ok(()) };
        if let Some((first, start, spacing)) = self.runs.last_mut() {
            if row == *first + 1 {
                *spacing = u32::try_from(line - *start).unwrap_or(0);
            }
            if line == *start + u64::from(row - *first) * u64::from(*spacing) {
                return Ok(());
            }
        }
        Ok(push(&mut self.runs, (row, line, 1))?)
    }

    pub fn of(&self, row: usize) -> Place {
        match self.runs[..self.runs.partition_point(|run| run.0 as usize <= row)].last() {
            Some(&(first, start, spacing)) => {
                Place::Line(start + (row as u64 - u64::from(first)) * u64::from(spacing))
            }
            None => Place::Row(row as u64),
        }
    }
}

#[derive(Default)]
struct Ids {
    numbers: HashMap<u64, u32>,
    texts: HashMap<Box<[u8]>, u32>,
    last: Option<(u64, u32)>,
}

impl Ids {
    fn number(&mut self, label: Label) -> Result<u32, Fault> {
        let fresh = (self.numbers.len() + self.texts.len()) as u32;
        match label {
            Label::Text([]) => Err(Fault::new("the cell is empty: every row needs its trajectory's id")),
            Label::Number(x) if x.is_nan() => {
                Err(Fault::new("the id is NaN: every row needs its trajectory's id"))
            }
            Label::Text(text) => self.texts.get(text).copied().map_or_else(
                || {
                    self.texts.try_reserve(1)?;
                    Ok(*self.texts.entry(text.into()).or_insert(fresh))
                },
                Ok,
            ),
            Label::Number(x) => {
                let bits = x.to_bits();
                if self.last.is_none_or(|(last, _)| last != bits) {
                    self.numbers.try_reserve(1)?;
                    self.last = Some((bits, *self.numbers.entry(bits).or_insert(fresh)));
                }
                Ok(self.last.map_or(fresh, |(_, id)| id))
            }
        }
    }
}

/// Counts how often a column changes.
struct Watch {
    column: usize,
    last: Option<u64>,
    changes: usize,
    first_change: usize,
}

impl Watch {
    fn see(&mut self, row: usize, label: Label) {
        let hash = match label {
            Label::Number(x) => x.to_bits(),
            Label::Text(text) => {
                let mut hasher = DefaultHasher::new();
                text.hash(&mut hasher);
                hasher.finish()
            }
        };
        if self.last.replace(hash).is_some_and(|last| last != hash) {
            self.first_change = if self.changes == 0 { row } else { self.first_change };
            self.changes += 1;
        }
    }
}

pub(super) fn load(
    rows: &mut dyn Rows,
    plan: &Plan,
    blocks: bool,
    stores: &mut Stores,
) -> Result<Loaded, Fault> {
    /// The mean length of a stretch from which a column looks like an id.
    const STRETCH: usize = 8;
    let (mut loaded, mut ids) = (Loaded::default(), Ids::default());
    let (mut state, mut parameters) = (vec![0.0; plan.state.len()], vec![0.0; plan.parameters.len()]);
    let unordered =
        plan.target.is_none() && plan.id.is_none() && !matches!(plan.timing, Some(Timing::Clock(..)));
    let watch = |&column| Watch { column, last: None, changes: 0, first_change: 0 };
    let mut watched: Vec<Watch> = plan.unknown.iter().filter(|_| unordered && !blocks).map(watch).collect();

    while let Some(place) = rows.advance()? {
        let row = loaded.rows;
        if row == MAX_ROWS {
            return Err(
                Fault::new(format!("there are more than {MAX_ROWS} rows, which is the limit")).at(place)
            );
        }
        let here = |column| move |fault: Fault| fault.at(place).column(column);
        let mut number = |column| rows.number(column).map_err(here(column));
        for (columns, store) in
            [(Some(&plan.state), &mut *stores.states), (plan.target.as_ref(), &mut *stores.targets)]
        {
            let Some(columns) = columns else { continue };
            for (x, &column) in state.iter_mut().zip(columns) {
                *x = number(column)?;
            }
            store.push(&state)?;
        }
        for (x, parameter) in parameters.iter_mut().zip(&plan.parameters) {
            if let Parameter::Column(column) = *parameter {
                *x = number(column)?;
            }
        }
        stores.parameters.push(&parameters)?;
        match plan.timing {
            Some(Timing::Ends(start, end)) => push(&mut loaded.times, number(end)? - number(start)?)?,
            Some(timing) => {
                let time = number(timing.column()).map_err(|fault| fault.adding(DATES))?;
                push(&mut loaded.times, time)?;
            }
            None => {}
        }
        if let Some(id) = rows.trajectory() {
            push(&mut loaded.ids, id)?;
        } else if let Some(column) = plan.id {
            push(
                &mut loaded.ids,
                rows.label(column).and_then(|label| ids.number(label)).map_err(here(column))?,
            )?;
        }
        if (blocks || unordered) && rows.follows_break() {
            push(&mut loaded.breaks, row as u32)?;
        }
        for watch in &mut watched {
            watch.see(row, rows.label(watch.column)?);
        }
        loaded.places.record(row as u32, place)?;
        loaded.rows += 1;
    }
    loaded.typed_ids = !ids.texts.is_empty();
    let like_id =
        |watch: &&Watch| watch.changes > 0 && watch.changes * STRETCH <= loaded.rows && loaded.ids.is_empty();
    loaded.possible_id = watched.iter().find(like_id).map(|watch| (watch.column, watch.first_change));
    Ok(loaded)
}
