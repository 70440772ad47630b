//! An open table, and the typed data that it becomes.

use std::path::Path;

use super::fault::{Fault, listed, refuse, shown};
use super::names::{self, Clock};
use super::plan::{Parameter, Plan, Timing, Wanted};
use super::source::Source;
use super::steps::retain_at;
use super::{MAX_COLUMNS, Reader, load, time};
use crate::data::Origin;
use crate::data::dataset::all_finite;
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
    /// The number of positions, N, with any plane in which nothing turns out to happen.
    pub n: usize,
    /// The names of the state's 2N columns, q and then p.
    pub names: Vec<String>,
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
        0 | 1 => refuse!("it has fewer than two columns, but a state has a position and a momentum"),
        _ => refuse!(
            "it has more than {MAX_COLUMNS} columns, which is the limit; if each row is one component over time, \
             transpose the table"
        ),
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
                refuse!("a time step of {h} is not positive and finite")
            }
            _ => check_width(source.width).map(|()| source),
        });
        let source = checked.map_err(|fault| fault.into_error(name, "line", &[]))?;
        Ok(Self { reader: reader.clone(), name: name.into(), source })
    }

    /// The kind of data and its N, for a program that chooses its types by the file.
    pub fn shape(&self) -> Result<Schema, DataError> {
        let Plan { names, state, target, parameters, angles, .. } = self.plan(None)?;
        let kind = if target.is_some() { Kind::Pairs } else { Kind::Trajectories };
        let names = state.iter().map(|&column| names[column].clone()).collect();
        Ok(Schema { kind, n: state.len() / 2, names, k: parameters.len(), angles })
    }

    /// The names in the table's own header, whatever [`Reader::columns`] says; empty if it has none.
    pub fn header(&self) -> &[String] {
        if self.source.doubtful_names { &[] } else { &self.source.names }
    }

    /// The number of its columns.
    pub fn width(&self) -> usize {
        self.source.width
    }

    /// Reads the rows as what they are, pairs or trajectories, without the planes in which nothing happens. Unless the
    /// reader has been given the family's parameters, uneven times make the time step one.
    pub fn dataset<T: Real>(self) -> Result<Dataset<T>, DataError> {
        self.read(None)
    }

    /// Reads the rows as pairs. Of trajectories, each step becomes a pair.
    pub fn pairs<T: Real, const N: usize, const K: usize>(self) -> Result<Pairs<T, N, K>, DataError> {
        let name = self.name.clone();
        let mut data = self.read(Some(Wanted { kind: Kind::Pairs, n: N, k: K }))?;
        let missing = data.len() * 2 * N - data.targets.len();
        data.targets
            .try_reserve_exact(missing)
            .map_err(|error| Fault::from(error).into_error(&name, "", &[]))?;
        Ok(Pairs(data.into_pairs()))
    }

    /// Reads the rows as trajectories.
    pub fn trajectories<T: Real, const N: usize, const K: usize>(
        self,
    ) -> Result<Trajectories<T, N, K>, DataError> {
        self.read(Some(Wanted { kind: Kind::Trajectories, n: N, k: K })).map(Trajectories)
    }

    /// Reads each row as a state of its own, such as a start of tracking: 2N numbers, and K parameters from columns.
    pub fn states(mut self) -> Result<[Vec<f64>; 2], DataError> {
        let plan = self.plan(None)?;
        let read = load::load(&mut *self.source.scanner, &plan, &self.reader).and_then(|table| {
            if plan.lacks_momenta() {
                refuse!("it has positions alone, but a state has momenta too");
            }
            if let Some((line, column)) = table.find_value(&plan, |x| !x.is_finite()) {
                refuse!(at(line).column(column), "the value is missing or infinite");
            }
            match (0..table.rows).find(|&row| !all_finite(table.data.parameters(row))) {
                Some(row) => refuse!(at(table.line(row)), "a parameter is missing or infinite"),
                None => Ok([table.data.states, table.data.parameters]),
            }
        });
        read.map_err(|fault| fault.into_error(&self.name, self.source.scanner.noun(), &plan.names))
    }

    fn plan(&self, wanted: Option<Wanted>) -> Result<Plan, DataError> {
        let Source { names, doubtful_names, width, scanner } = &self.source;
        let plan = |names| Plan::new(&self.reader, names, *width, scanner.noun() == "row", wanted);
        let plan =
            plan(names).or_else(|fault| if *doubtful_names { plan(&[]).or(Err(fault)) } else { Err(fault) });
        plan.map_err(|fault| fault.into_error(&self.name, "", self.reader.names.as_ref().unwrap_or(names)))
    }

    fn read<T: Real>(mut self, wanted: Option<Wanted>) -> Result<Dataset<T>, DataError> {
        let mut plan = self.plan(wanted)?;
        let data = self.read_as(&mut plan, wanted.map(|wanted| wanted.n), |x| !T::of(x).is_finite());
        let located = |fault: Fault| fault.into_error(&self.name, self.source.scanner.noun(), &plan.names);
        data.map(Dataset::cast).map_err(located)
    }

    /// `overflows` tells what is not finite in the precision that the data will have.
    fn read_as(
        &mut self,
        plan: &mut Plan,
        n: Option<usize>,
        overflows: fn(f64) -> bool,
    ) -> Result<Dataset, Fault> {
        let (table, reader) = (load::load(&mut *self.source.scanner, plan, &self.reader)?, &self.reader);
        if overflows(f64::MAX)
            && let Some((line, column)) = table.find_value(plan, |x| x.is_finite() && overflows(x))
        {
            refuse!(at(line).column(column), "the value is too large for f32");
        }
        let (rows, pairs) = (table.rows, plan.target.is_some());
        plan.may_be_family = n.is_none() && reader.parameters.is_none();
        let mut data =
            if pairs { table.into_pairs(plan, reader) } else { table.into_trajectories(plan, reader) }?;
        if let Some(i) = data.parameters.iter().position(|&x| overflows(x)) {
            refuse!(at(data.row(i / data.parameter_count).unwrap_or(0)), "a parameter is too large");
        }
        let unused = plan.unused();
        if let Some(&column) = plan.named.iter().find(|column| unused.contains(column)) {
            refuse!(
                column(column),
                "this column was named, but nothing uses it: it is no half of a plane, no parameter, and no clock or id of \
                 trajectories. To leave it out, call it `_`, or do not name it"
            );
        }
        let header = format!("its states ({}) have N = {}", plan.list(&plan.state), data.planes);
        let may = self.reader.state.is_none() && n != Some(data.planes);
        leave_out_idle_planes(&mut data, plan, may);
        if let Some(n) = n.filter(|&n| n != data.planes) {
            refuse!("{header}, but N = {n} was asked for");
        }
        self.describe(&mut data, plan, &unused, rows);
        data.estimate_momenta(&plan.angles);
        Ok(data)
    }

    fn describe(&self, data: &mut Dataset, plan: &Plan, unused: &[usize], rows: usize) {
        let n = data.planes;
        let halves = |state: &[usize]| {
            format!("q = ({}) and p = ({})", plan.list(&state[..n]), plan.list(&state[n..]))
        };
        let file = Path::new(&self.name)
            .file_name()
            .map_or(self.name.as_str().into(), |name| name.to_string_lossy());
        let pieces = data.ends.len();
        let cut =
            if data.gaps.is_empty() { String::new() } else { format!(", which gaps cut into {pieces}") };
        let mut notes = vec![match pieces - data.gaps.len() {
            0 => format!("{file} has {rows} rows, read as pairs."),
            1 => format!("{file} has {rows} rows, read as one trajectory{cut}."),
            count => format!("{file} has {rows} rows, read as {count} trajectories{cut}."),
        }];
        notes.push(format!("The state is {}.", halves(&plan.state)));
        notes.extend(plan.target.as_ref().map(|target| format!("Its image is {}.", halves(target))));
        let origin = &mut data.origin;
        origin.source = Some(self.name.clone());
        origin.names = Some(plan.state.iter().map(|&column| plan.names[column].clone()).collect());
        origin.parameter_names = plan.parameters.iter().map(|&p| plan.parameter_name(p).into()).collect();
        origin.step_parameter = plan.parameters.iter().position(|&parameter| parameter == Parameter::Step);
        origin.velocities =
            (0..n).filter(|plane| names::is_velocity(&plan.keys[plan.state[n + plane]])).collect();
        origin.angles.clone_from(&plan.angles);
        origin.unmeasured = (0..n).filter(|_| plan.lacks_momenta()).collect();
        origin.count(Origin::UNMEASURED, origin.unmeasured.len());

        let name = |column: usize| match plan.names[column].as_str() {
            "" | "_" => format!("column {}", column + 1),
            name => shown(name),
        };
        let lists = [
            (Origin::VELOCITIES, listed(origin.velocities.iter().map(|&plane| name(plan.state[n + plane])))),
            ("Angles of period 2π", listed(plan.angles.iter().map(|&plane| name(plan.state[plane])))),
            ("The family's parameters", listed(&origin.parameter_names)),
            ("Trajectories are told apart by", plan.list(plan.id.as_slice())),
            ("Unused columns", listed(unused.iter().map(|&column| name(column)))),
        ];
        notes.extend(
            lists.iter().filter(|(_, list)| !list.is_empty()).map(|(what, list)| format!("{what}: {list}.")),
        );
        let counts = matches!(plan.timing, Some(Timing::Clock(_, Clock::Counter | Clock::Unnamed)));
        notes.extend(
            match (plan.timing.map(|timing| name(timing.column())), origin.time_step.map(time::brief)) {
                (Some(name), None) if counts => Some(format!("Steps are counted by {name}.")),
                (Some(name), None) => Some(format!("The time steps are uneven, and come from {name}.")),
                (Some(name), Some(h)) if self.reader.time_step.is_none() => {
                    Some(format!("The time step is {h}, from {name}."))
                }
                (_, h) => h.map(|h| format!("The time step is {h}, as declared.")),
            },
        );
        origin.notes.splice(..0, notes.into_iter().chain(self.source.scanner.notes()));
    }
}

/// Leaves out each plane whose two components never change, or whose one energy all particles keep, as in a 4D
/// run of a tracking code. The other planes' map does not depend on it. Unless it `may`, it only makes notes.
fn leave_out_idle_planes(data: &mut Dataset, plan: &mut Plan, may: bool) {
    let (n, mut idle) = (data.planes, Vec::new());
    for plane in (0..n).rev() {
        let constant = |i: usize| {
            data.states.chunks(2 * n).chain(data.targets.chunks(2 * n)).all(|z| z[i] == data.states[i])
        };
        let conserved = |&i: &usize| (0..data.len()).all(|pair| data.input(pair)[i] == data.target(pair)[i]);
        let (halves, state) = ([plane, n + plane], &plan.state);
        let energy = halves.into_iter().find(|&i| names::is_energy(&plan.keys[state[i]]));
        if may && idle.len() + 1 < n && energy.map_or_else(|| halves.into_iter().all(constant), constant) {
            let both = plan.list(&halves.map(|i| state[i]));
            data.origin.notes.push(format!("Nothing happens in the plane ({both}), so it is left out."));
            idle.insert(0, plane);
        } else if let Some(name) = energy.filter(conserved).map(|i| plan.list(&[state[i]])) {
            data.origin
                .notes
                .push(format!("Each particle keeps its {name}, so it can be a family's parameter."));
        }
    }
    if !idle.is_empty() {
        let keep = |i| idle.binary_search(&(i % n)).is_err();
        let of_gaps = data.gaps.iter_mut().map(|gap| &mut gap.states);
        of_gaps.chain([&mut data.states, &mut data.targets]).for_each(|numbers| retain_at(numbers, keep));
        plan.target.iter_mut().chain([&mut plan.state]).for_each(|columns| retain_at(columns, keep));
        plan.angles = plan.angles.iter().filter_map(|a| Some(a - idle.binary_search(a).err()?)).collect();
        data.planes -= idle.len();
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
