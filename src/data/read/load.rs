//! Reads every row, and keeps what is needed to tell its steps.

use std::collections::{BTreeSet, HashMap};

use super::clock::Series;
use super::fault::{Fault, listed, refuse};
use super::plan::{Parameter, Plan, Timing};
use super::source::{Cell, Scanner};
use super::{MAX_ROWS, Reader};
use crate::Dataset;
use crate::data::Origin;

/// After so many of their cells, the unused columns that show no pattern are no longer read.
const TRIAL: usize = 1 << 18;

/// The rows of a table.
pub(super) struct Loaded {
    /// A state, a set of parameters and a line for each row.
    pub data: Dataset,
    pub rows: usize,
    /// The table's row at each index; empty until `sort` moves one.
    pub order: Vec<u32>,
    /// What users call a line of the table.
    pub noun: &'static str,
    /// The length of each row's step, where a column gives it; later each row's time.
    pub times: Vec<f64>,
    /// Each row's trajectory, numbered as they first appear; empty if the table does not say.
    pub ids: Vec<u32>,
    /// Some ids are text, which people may have typed.
    pub typed_ids: bool,
    /// The lines of rows that follow a line that is no row, where no id tells trajectories apart.
    pub breaks: Vec<usize>,
    /// The clock, and the unused columns that may be a clock, an id or a station.
    pub series: Vec<Series>,
}

impl Loaded {
    pub fn row(&self, index: usize) -> usize {
        self.order.get(index).map_or(index, |&row| row as usize)
    }

    pub fn line(&self, index: usize) -> usize {
        self.data.row(self.row(index)).expect("every row has its line")
    }

    /// The line and column of a state's or target's first such value.
    pub fn find_value(&self, plan: &Plan, such: impl Fn(f64) -> bool) -> Option<(usize, usize)> {
        let find = |numbers: &[f64], columns: &[usize]| {
            let i = numbers.iter().position(|&x| such(x))?;
            Some((self.line(i / columns.len()), columns[i % columns.len()]))
        };
        find(&self.data.states, &plan.state).or_else(|| find(&self.data.targets, plan.target.as_ref()?))
    }
}

/// Numbers the ids as they first appear.
#[derive(Default)]
struct Ids {
    numbers: HashMap<u64, u32>,
    texts: HashMap<Box<[u8]>, u32>,
    count: u32,
}

impl Ids {
    fn number(&mut self, cell: Cell) -> Result<u32, Fault> {
        self.numbers.try_reserve(1).and(self.texts.try_reserve(1))?;
        let id = match cell {
            Cell::Number(x) if !x.is_nan() => *self.numbers.entry(x.to_bits()).or_insert(self.count),
            Cell::Text(text) if let Some(&id) = self.texts.get(text) => id,
            Cell::Text(text @ [_, ..]) => *self.texts.entry(text.into()).or_insert(self.count),
            // A row without an id belongs with no other.
            _ => self.count,
        };
        self.count = self.count.max(id + 1);
        Ok(id)
    }
}

/// Grows by a quarter, since doubling alone could take twice the memory that the numbers need.
#[inline]
pub(super) fn push<X>(vector: &mut Vec<X>, item: X) -> Result<(), Fault> {
    if vector.len() == vector.capacity() {
        vector.try_reserve_exact(vector.len() / 4 + 16)?;
    }
    vector.push(item);
    Ok(())
}

pub(super) fn load(scanner: &mut dyn Scanner, plan: &Plan, reader: &Reader) -> Result<Loaded, Fault> {
    let mut data = Dataset::empty(plan.state.len() / 2, plan.parameters.len(), Origin::default());
    let (mut times, mut ids, mut breaks, mut series, mut others): (_, _, _, Vec<Series>, BTreeSet<_>) =
        Default::default();
    let (mut known, mut rows, mut filtered, mut block) = (Ids::default(), 0, 0, 0);
    let clock = plan.clock().map(|(column, _)| column);
    let trial = (TRIAL / plan.unknown.len().max(1)).max(1000);

    while let Some(line) = scanner.advance()? {
        if scanner.follows_break() && reader.blocks {
            (block, known) = (block + 1, Ids { count: known.count, ..Ids::default() });
        }
        if let Some((column, _)) = plan.only.iter().find(|(column, value)| !has(scanner.cell(*column), value))
        {
            if rows == 0 && others.len() < 100 {
                others.insert(match scanner.cell(*column) {
                    Cell::Number(x) => format!("{}={x}", plan.names[*column]),
                    Cell::Text(text) => format!("{}={}", plan.names[*column], String::from_utf8_lossy(text)),
                });
            }
            filtered += 1;
            continue;
        }
        if rows == MAX_ROWS {
            refuse!(at(line), "there are more than {MAX_ROWS} rows, which is the limit");
        }
        let here = |column| move |fault: Fault| fault.at(line).column(column);
        let mut number = |column| scanner.number(column).map_err(here(column));
        for &column in &plan.state {
            push(&mut data.states, if column < plan.width { number(column)? } else { 0.0 })?;
        }
        plan.target.iter().flatten().try_for_each(|&column| push(&mut data.targets, number(column)?))?;
        for parameter in &plan.parameters {
            let value = if let Parameter::Column(column) = *parameter { number(column)? } else { 0.0 };
            push(&mut data.parameters, value)?;
        }
        match plan.timing {
            Some(Timing::Ends(start, end)) => push(&mut times, number(end)? - number(start)?)?,
            Some(Timing::Step(column)) => push(&mut times, number(column)?)?,
            _ => {}
        }
        if let Some(id) = scanner.trajectory() {
            push(&mut ids, id as u32)?;
        } else if let Some(column) = plan.id {
            push(&mut ids, known.number(scanner.cell(column))?)?;
        } else if reader.blocks {
            push(&mut ids, block)?;
        } else if scanner.follows_break() {
            push(&mut breaks, line)?;
        }
        if rows == 0 && plan.target.is_none() {
            let columns = clock.iter().chain(&plan.unknown);
            series = columns.flat_map(|&c| Series::readings(c, Some(c) == clock, scanner.cell(c))).collect();
        } else if rows == trial {
            series.retain(|series| series.is_clock || series.has_pattern(rows));
        }
        series.iter_mut().try_for_each(|series| series.read(rows, scanner).map_err(here(series.column)))?;
        data.lines.push(line);
        rows += 1;
    }
    let wanted = listed(reader.only.iter().map(|(column, value)| format!("{column}={value}")));
    match (rows, filtered) {
        (0, 0) => refuse!("it has no rows"),
        (0, _) => refuse!("no row has {wanted}: there are {}", listed(others)),
        _ => data
            .origin
            .notes
            .extend((!wanted.is_empty()).then(|| format!("Only the rows with {wanted} were read."))),
    }
    data.origin.count("Rows with other values, left out", filtered);
    let (order, noun, typed_ids) = (Vec::new(), scanner.noun(), !known.texts.is_empty());
    Ok(Loaded { data, rows, order, noun, times, ids, typed_ids, breaks, series })
}

/// Whether a cell has a value that a user typed, who need not give a fraction's every digit.
fn has(cell: Cell, value: &str) -> bool {
    match cell {
        Cell::Text(text) => text == value.as_bytes(),
        Cell::Number(x) => value
            .parse()
            .is_ok_and(|value: f64| x == value || x.fract() != 0.0 && (x / value - 1.0).abs() < 1e-7),
    }
}
