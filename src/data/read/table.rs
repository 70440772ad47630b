//! An open table, and the typed data that it becomes.

use std::path::Path;

use super::fault::{Fault, shown};
use super::names::Clock;
use super::orbits::{self, Outcome};
use super::plan::{Parameter, Plan, Timing, Wanted};
use super::rows::Source;
use super::store::{Flat, Stores};
use super::{MAX_COLUMNS, Reader, load, time};
use crate::data::Origin;
use crate::data::pairs::Pairs;
use crate::data::trajectories::Trajectories;
use crate::{DataError, Dataset, Real};

/// What a table's rows are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Each row holds a state and its image.
    Pairs,
    /// Each row holds a state, whose image is the next row of its trajectory.
    Trajectories,
}

/// What a table holds, as far as its header and the reader's options tell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Schema {
    /// Pairs or trajectories.
    pub kind: Kind,
    /// The number of positions, N.
    pub n: usize,
    /// The number of declared parameters, K.
    pub k: usize,
    /// The positions, from 0, that were declared to be angles.
    pub angles: Vec<usize>,
}

/// A file or matrix that a [`Reader`] has opened as far as its first row.
pub struct Table<'a> {
    reader: Reader,
    name: String,
    source: Source<'a>,
}

pub(super) fn check_width(width: usize) -> Result<(), Fault> {
    match width {
        2..=MAX_COLUMNS => Ok(()),
        0 | 1 => Err(Fault::new("it has fewer than two columns, but a state has a position and a momentum")),
        _ => Err(Fault::new(format!(
            "it has more than {MAX_COLUMNS} columns, which is the limit; if each row is one component over time, \
             transpose the table"
        ))),
    }
}

impl<'a> Table<'a> {
    pub(super) fn new(
        reader: &Reader,
        name: &str,
        source: Result<Source<'a>, Fault>,
    ) -> Result<Self, DataError> {
        let checked = source.and_then(|source| match reader.time_step {
            Some(h) if !(h.is_finite() && h > 0.0) => {
                Err(Fault::new(format!("a time step of {h} is not positive and finite")))
            }
            _ => check_width(source.width).map(|()| source),
        });
        let source = checked.map_err(|fault| fault.into_error(name, &[]))?;
        Ok(Self { reader: reader.clone(), name: name.into(), source })
    }

    /// The kind of data and its N, for a program that chooses its types by the file.
    pub fn shape(&self) -> Result<Schema, DataError> {
        Ok(self.plan(None)?.shape())
    }

    /// Reads the rows as what they are, pairs or trajectories, with the N of the header.
    pub fn dataset<T: Real>(self) -> Result<Dataset<T>, DataError> {
        self.read(None)
    }

    /// Reads the rows as pairs. Of trajectories, each step becomes a pair.
    pub fn pairs<T: Real, const N: usize, const K: usize>(self) -> Result<Pairs<T, N, K>, DataError> {
        let name = self.name.clone();
        let mut data = self.read(Some(Wanted { kind: Kind::Pairs, n: N, k: K }))?;
        let missing = data.len() * 2 * N - data.targets.len();
        data.targets.try_reserve_exact(missing).map_err(|error| Fault::from(error).into_error(&name, &[]))?;
        Ok(Pairs(data.into_pairs()))
    }

    /// Reads the rows as trajectories.
    pub fn trajectories<T: Real, const N: usize, const K: usize>(
        self,
    ) -> Result<Trajectories<T, N, K>, DataError> {
        self.read(Some(Wanted { kind: Kind::Trajectories, n: N, k: K })).map(Trajectories)
    }

    fn plan(&self, wanted: Option<Wanted>) -> Result<Plan, DataError> {
        let Source { names, doubtful_names, width, .. } = &self.source;
        let plan = |names| Plan::new(&self.reader, names, *width, wanted);
        let plan =
            plan(names).or_else(|fault| if *doubtful_names { plan(&[]).or(Err(fault)) } else { Err(fault) });
        plan.map_err(|fault| fault.into_error(&self.name, self.reader.names.as_ref().unwrap_or(names)))
    }

    fn read<T: Real>(mut self, wanted: Option<Wanted>) -> Result<Dataset<T>, DataError> {
        let plan = self.plan(wanted)?;
        let (size, parameter_count) = (plan.state.len(), plan.parameters.len());
        let [mut states, mut targets, mut parameters] =
            [size, size, parameter_count].map(|width| Flat { width, numbers: Vec::new() });
        let mut stores = Stores { states: &mut states, targets: &mut targets, parameters: &mut parameters };
        let located = |fault: Fault| fault.into_error(&self.name, &plan.names);
        let loaded =
            load::load(&mut *self.source.rows, &plan, self.reader.blocks, &mut stores).map_err(located)?;
        let rows = loaded.rows;
        if rows == 0 {
            return Err(located(Fault::new("it has no rows")));
        }
        let outcome = orbits::finish(&self.reader, &plan, &mut stores, loaded).map_err(located)?;
        let origin = self.account(&plan, rows, &outcome);
        let ends = outcome.ends.iter().enumerate().map(|(index, end)| end - index - 1).collect();
        let (states, targets, parameters) = (states.numbers, targets.numbers, parameters.numbers);
        let lines = outcome.lines;
        Ok(Dataset { planes: size / 2, parameter_count, states, targets, parameters, ends, lines, origin })
    }

    fn account(&self, plan: &Plan, rows: usize, outcome: &Outcome) -> Origin {
        let n = plan.state.len() / 2;
        let halves = |state: &[usize]| {
            format!("q = ({}) and p = ({})", plan.list(&state[..n]), plan.list(&state[n..]))
        };
        let file = Path::new(&self.name)
            .file_name()
            .map_or(self.name.as_str().into(), |name| name.to_string_lossy());
        let mut notes = vec![match outcome.ends.len() {
            0 => format!("{file} has {rows} rows, read as pairs."),
            1 => format!("{file} has {rows} rows, read as one trajectory."),
            count => format!("{file} has {rows} rows, read as {count} trajectories."),
        }];
        notes.push(format!("The state is {}.", halves(&plan.state)));
        notes.extend(plan.target.as_ref().map(|target| format!("Its image is {}.", halves(target))));
        let velocities: Vec<usize> = plan.velocities.iter().map(|&plane| plan.state[n + plane]).collect();
        let angles: Vec<usize> = plan.angles.iter().map(|&plane| plan.state[plane]).collect();
        let parameter_names: Vec<String> =
            plan.parameters.iter().map(|&p| plan.parameter_name(p).into()).collect();

        let mut used = vec![false; plan.names.len()];
        let mut columns: Vec<usize> =
            plan.state.iter().chain(plan.target.iter().flatten()).copied().collect();
        columns.extend(plan.id.into_iter().chain(plan.timing.map(Timing::column)));
        columns.extend(
            plan.timing
                .and_then(|timing| if let Timing::Ends(start, _) = timing { Some(start) } else { None }),
        );
        columns.extend(
            plan.parameters.iter().filter_map(|p| if let Parameter::Column(c) = p { Some(*c) } else { None }),
        );
        columns.into_iter().for_each(|column| used[column] = true);
        let unused = (0..used.len()).filter(|&column| !used[column]);
        let unused = unused.map(|column| match plan.names[column].as_str() {
            "" | "_" => format!("column {}", column + 1),
            name => name.into(),
        });

        let lists = [
            (Origin::VELOCITIES, plan.list(&velocities)),
            ("Angles of period 2π", plan.list(&angles)),
            ("The family's parameters", super::fault::listed(&parameter_names)),
            ("Trajectories are told apart by", plan.list(plan.id.as_slice())),
            ("Unused columns", super::fault::listed(unused)),
        ];
        notes.extend(
            lists.iter().filter(|(_, list)| !list.is_empty()).map(|(what, list)| format!("{what}: {list}.")),
        );
        let name = |timing: Timing| shown(&plan.names[timing.column()]);
        notes.extend(match (plan.timing, outcome.time_step.map(time::brief)) {
            (Some(Timing::Clock(_, Clock::Index)), _) => {
                Some("The first column is an index of the rows.".into())
            }
            (Some(timing @ Timing::Clock(_, Clock::Counter)), _) => {
                Some(format!("Steps are counted by {}.", name(timing)))
            }
            (Some(timing), Some(h)) => Some(format!("The time step is {h}, from {}.", name(timing))),
            (Some(timing), None) => {
                Some(format!("The time steps are uneven, and come from {}.", name(timing)))
            }
            (None, h) => h.map(|h| format!("The time step is {h}, as declared.")),
        });
        notes.extend(self.source.rows.notes());

        let mut origin = Origin {
            source: Some(self.name.clone()),
            names: Some(plan.state.iter().map(|&column| plan.names[column].clone()).collect()),
            parameter_names,
            angles: plan.angles.clone(),
            velocities: plan.velocities.clone(),
            time_step: outcome.time_step,
            step_parameter: plan.parameters.iter().position(|&parameter| parameter == Parameter::Step),
            stride: None,
            lost: outcome.lost,
            notes,
        };
        origin.note_losses(outcome.stepless);
        origin
    }
}

impl std::fmt::Debug for Table<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Table")
            .field("name", &self.name)
            .field("header", &self.source.names)
            .finish_non_exhaustive()
    }
}

impl<T: Real, const N: usize, const K: usize> Pairs<T, N, K> {
    /// Reads a text or `.npy` file by its header, such as `q1,p1,q1_next,p1_next`. [`Reader`] has the options.
    ///
    /// Of a file of trajectories, each step becomes a pair.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, DataError> {
        Reader::new().open(path)?.pairs()
    }
}

impl<T: Real, const N: usize, const K: usize> Trajectories<T, N, K> {
    /// Reads a text or `.npy` file by its header, such as `id,turn,x,px,y,py`. [`Reader`] has the options.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, DataError> {
        Reader::new().open(path)?.trajectories()
    }
}
