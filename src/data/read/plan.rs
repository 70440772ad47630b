//! Decides which column is what, from the reader's options and the header.

use super::fault::{Fault, listed, option, shown};
use super::names::{self, Clock, Name};
use super::pairing::{Pairing, Planes, unclear};
use super::{Column, Kind, Reader, Schema};

/// Where the time of a step comes from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Timing {
    /// Each row of a trajectory has its time or count.
    Clock(usize, Clock),
    /// Each row has the length of its step.
    Step(usize),
    /// Each pair has the times of its two ends.
    Ends(usize, usize),
}

impl Timing {
    pub fn column(self) -> usize {
        let (Self::Clock(column, _) | Self::Step(column) | Self::Ends(_, column)) = self;
        column
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Parameter {
    Column(usize),
    /// The time that the step takes.
    Step,
}

#[derive(Debug)]
pub(super) struct Plan {
    /// Every column's name, made up where the table has none.
    pub names: Vec<String>,
    /// q and then p.
    pub state: Vec<usize>,
    pub target: Option<Vec<usize>>,
    pub timing: Option<Timing>,
    pub id: Option<usize>,
    pub parameters: Vec<Parameter>,
    /// Planes, from 0.
    pub angles: Vec<usize>,
    pub velocities: Vec<usize>,
    pub continuous: Vec<usize>,
    /// Columns that neither an option nor their name accounts for.
    pub unknown: Vec<usize>,
}

/// The table's header, and which columns have been given a meaning.
struct Columns {
    raw: Vec<String>,
    names: Vec<Name>,
    claimed: Vec<bool>,
}

impl Columns {
    fn find(&self, column: &Column) -> Result<usize, Fault> {
        let width = self.raw.len();
        let name = match column {
            Column::Index(index) if *index < width => return Ok(*index),
            Column::Index(index) => {
                return Err(Fault::new(format!(
                    "there is no column of index {index}: they run from 0 to {}",
                    width - 1
                )));
            }
            Column::Name(name) => name.trim(),
        };
        let (lower, wanted) = (name.to_lowercase(), Name::new(name));
        let tests: [&dyn Fn(usize) -> bool; 3] =
            [&|c| self.raw[c] == name, &|c| self.raw[c].to_lowercase() == lower, &|c| {
                (&self.names[c].key, self.names[c].next) == (&wanted.key, wanted.next)
            }];
        for test in tests {
            match (0..width).filter(|&column| test(column)).collect::<Vec<_>>()[..] {
                [] => {}
                [column] => return Ok(column),
                _ => {
                    return Err(Fault::new(format!(
                        "several columns are named {}: give an index",
                        shown(name)
                    )));
                }
            }
        }
        Err(Fault::new(format!("no column is named {}: the columns are {}", shown(name), listed(&self.raw))))
    }

    fn claim(&mut self, column: &Column) -> Result<usize, Fault> {
        let column = self.find(column)?;
        if std::mem::replace(&mut self.claimed[column], true) {
            return Err(Fault::new("the options give this column two meanings").column(column));
        }
        Ok(column)
    }

    fn claim_state(&mut self, state: Option<&[Vec<Column>; 2]>) -> Result<Option<Vec<usize>>, Fault> {
        let Some([q, p]) = state else { return Ok(None) };
        if q.len() != p.len() || q.is_empty() {
            let (q, p) = (q.len(), p.len());
            return Err(Fault::new(format!(
                "{q} positions and {p} momenta were given: a state has N ≥ 1 of each"
            )));
        }
        q.iter().chain(p).map(|column| self.claim(column)).collect::<Result<_, _>>().map(Some)
    }

    fn claim_parameter(&mut self, column: &Column) -> Result<Parameter, Fault> {
        match column {
            Column::Name(name) if names::is_step(name) => Ok(Parameter::Step),
            _ => self.claim(column).map(Parameter::Column),
        }
    }

    fn free(&self) -> Vec<usize> {
        (0..self.raw.len()).filter(|&column| !self.claimed[column]).collect()
    }

    fn take(&mut self, columns: impl IntoIterator<Item = usize>) {
        columns.into_iter().for_each(|column| self.claimed[column] = true);
    }

    fn id(&self) -> Result<Option<usize>, Fault> {
        let mut ids = self.free();
        ids.retain(|&column| names::is_id(&self.names[column].key));
        if ids.len() > 1 {
            return Err(Fault::new(format!(
                "each of {} could tell the trajectories apart: choose one with `Reader::id` or `--id`",
                listed(ids.iter().map(|&column| &self.raw[column]))
            )));
        }
        Ok(ids.pop())
    }

    /// The best clock among the free columns, unless an option gave one.
    fn clock(&self, given: Option<usize>) -> Option<(usize, Clock)> {
        let clock = |column: usize| {
            names::clock(&self.names[column].key, column).filter(|_| !self.names[column].next)
        };
        if let Some(column) = given {
            return Some((
                column,
                clock(column).filter(|&clock| clock != Clock::Index).unwrap_or(Clock::Time),
            ));
        }
        let clocks = self.free().into_iter().filter_map(|column| Some((column, clock(column)?)));
        clocks.min_by_key(|&(column, clock)| (clock, self.names[column].capital))
    }
}

/// What the caller's type says about the table.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub kind: Kind,
    pub n: usize,
    pub k: usize,
}

impl Plan {
    /// `header` has a name for each column, or is empty.
    pub fn new(
        reader: &Reader,
        header: &[String],
        width: usize,
        wanted: Option<Wanted>,
    ) -> Result<Self, Fault> {
        let raw = column_names(reader, header, width, wanted)?;
        let names = raw.iter().map(|name| Name::new(name)).collect();
        let claimed = raw.iter().map(|name| name == "_").collect();
        let mut columns = Columns { raw, names, claimed };

        for column in &reader.ignored {
            columns.claim(column)?;
        }
        let given_state = columns.claim_state(reader.state.as_ref())?;
        let given_target = columns.claim_state(reader.target.as_ref())?;
        let time = reader.time.as_ref().map(|column| columns.claim(column)).transpose()?;
        let mut id = reader.id.as_ref().map(|column| columns.claim(column)).transpose()?;
        let parameters = reader.parameters.iter().flatten().map(|column| columns.claim_parameter(column));
        let parameters = parameters.collect::<Result<Vec<_>, _>>()?;

        let (raw, names) = (columns.raw.clone(), columns.names.clone());
        let pairing = Pairing::new(&raw, &names, columns.free());
        let Planes { columns: state, velocities } = match given_state {
            Some(state) => Planes { velocities: velocities_among(&state, &names), columns: state },
            None => pairing.planes()?,
        };
        let target = if given_target.is_some() { given_target } else { pairing.images(&state)? };
        if let Some(target) = target.as_ref().filter(|target| target.len() != state.len()) {
            return Err(Fault::new(format!(
                "the state has {} columns, but the target has {}",
                state.len(),
                target.len()
            )));
        }
        columns.take(state.iter().chain(target.iter().flatten()).copied());

        if id.is_none() && target.is_none() {
            id = columns.id()?;
            columns.take(id);
        }
        // Among interleaved trajectories an index counts rows, not steps.
        let clock = columns.clock(time).filter(|&(_, clock)| clock != Clock::Index || id.is_none());
        let step = columns.free().into_iter().find(|&column| names::is_step(&raw[column])).map(Timing::Step);
        let timing = match (clock, &target) {
            (Some((start, _)), Some(_)) => {
                pairing.image_of(start).map(|end| Timing::Ends(start, end)).or(step)
            }
            (Some((column, Clock::Time)), None) => Some(Timing::Clock(column, Clock::Time)),
            (Some((column, clock)), None) => step.or(Some(Timing::Clock(column, clock))),
            (None, _) => step,
        };
        columns.take(clock.map(|(column, _)| column).into_iter().chain(timing.map(Timing::column)));

        let unknown = columns.free();
        let ordered = id.is_some() || clock.is_some_and(|(_, clock)| clock != Clock::Index);
        if target.is_none() && reader.state.is_none() && !ordered {
            pairing.check_not_images(&state)?;
            if unknown.len() >= state.len() {
                let unknown = listed(unknown.iter().map(|&column| &raw[column]));
                return Err(unclear(&format!("{unknown} could be unused, or hold the image of each state")));
            }
        }
        let angles = angle_planes(reader, &columns, &state)?;
        let continuous =
            reader.continuous.iter().map(|column| columns.find(column)).collect::<Result<_, _>>()?;
        let mut plan = Self {
            names: raw,
            state,
            target,
            timing,
            id,
            parameters,
            angles,
            velocities,
            continuous,
            unknown,
        };
        if let Some(wanted) = wanted {
            plan.suit(wanted, reader)?;
        }
        Ok(plan)
    }

    pub fn shape(&self) -> Schema {
        Schema {
            kind: if self.target.is_some() { Kind::Pairs } else { Kind::Trajectories },
            n: self.state.len() / 2,
            k: self.parameters.len(),
            angles: self.angles.clone(),
        }
    }

    pub fn list(&self, columns: &[usize]) -> String {
        listed(columns.iter().map(|&column| &self.names[column]))
    }

    /// Checks the plan against the caller's type, and finds a family's one parameter where only one is on offer.
    fn suit(&mut self, Wanted { kind, n, k }: Wanted, reader: &Reader) -> Result<(), Fault> {
        let (found, state) = (self.state.len() / 2, self.list(&self.state));
        if found != n {
            return Err(Fault::new(format!(
                "its states ({state}) have N = {found}, but N = {n} was asked for"
            )));
        }
        if kind == Kind::Trajectories && self.target.is_some() {
            return Err(Fault::new("each row holds a state and its image, so read it as `Pairs`"));
        }
        let timed = match self.timing {
            Some(Timing::Clock(_, clock)) => clock == Clock::Time,
            other => other.is_some(),
        } || reader.time_step.is_some();
        let mut offered: Vec<_> = self.unknown.iter().map(|&column| Parameter::Column(column)).collect();
        offered.extend(timed.then_some(Parameter::Step));
        if reader.parameters.is_none() && k == 1 && offered.len() == 1 {
            self.unknown.clear();
            self.parameters = offered;
        } else if self.parameters.len() != k {
            let offered = listed(offered.into_iter().map(|parameter| self.parameter_name(parameter)));
            return Err(Fault::new(format!(
                "{k} parameters were asked for, and {} declared: list them in the network's order with \
                 `Reader::parameters`; the table offers [{offered}]",
                self.parameters.len()
            )));
        }
        if self.parameters.contains(&Parameter::Step) && self.timing.is_none() && !timed {
            return Err(Fault::new(
                "the time step is a parameter, but there are no times: use `Reader::time` or `time_step`",
            ));
        }
        Ok(())
    }

    pub fn parameter_name(&self, parameter: Parameter) -> &str {
        match parameter {
            Parameter::Column(column) => &self.names[column],
            Parameter::Step => "h",
        }
    }
}

fn column_names(
    reader: &Reader,
    header: &[String],
    width: usize,
    wanted: Option<Wanted>,
) -> Result<Vec<String>, Fault> {
    let hint = if width > 64 { "; if each row is one component over time, transpose the table" } else { "" };
    let named = |names: &[&str]| Ok(names.iter().map(|&name| name.into()).collect());
    match &reader.names {
        Some(names) if names.len() == width => Ok(names.iter().map(|name| name.trim().into()).collect()),
        Some(names) => Err(Fault::new(format!("{} names were given for {width} columns{hint}", names.len()))),
        None if !header.is_empty() => Ok(header.to_vec()),
        None if reader.state.is_some() => Ok((1..=width).map(|column| format!("column {column}")).collect()),
        // With one plane there is only one way to pair the columns.
        None if width == 2 => named(&["q", "p"]),
        None if width == 4 && wanted.is_some_and(|w| w.kind == Kind::Pairs && w.n == 1) => {
            named(&["q", "p", "q_next", "p_next"])
        }
        None => Err(unclear(&format!("its {width} columns have no names{hint}"))),
    }
}

/// The planes of a given state whose momentum is named as a velocity.
fn velocities_among(state: &[usize], names: &[Name]) -> Vec<usize> {
    let momenta = &state[state.len() / 2..];
    let is_velocity = |&plane: &usize| {
        names::positions_of(&names[momenta[plane]].key)
            .first()
            .is_some_and(|(_, conjugate)| conjugate.is_velocity())
    };
    (0..momenta.len()).filter(is_velocity).collect()
}

fn angle_planes(reader: &Reader, columns: &Columns, state: &[usize]) -> Result<Vec<usize>, Fault> {
    let positions = &state[..state.len() / 2];
    let mut planes = reader.angle_planes.clone();
    planes.retain(|&plane| plane < positions.len());
    for angle in &reader.angles {
        let column = columns.find(angle)?;
        let Some(plane) = positions.iter().position(|&position| position == column) else {
            let first = &columns.raw[positions[0]];
            let cause = format!("only a position can be an angle, as in {}", option("angles", &[first]));
            return Err(Fault::new(cause).column(column));
        };
        planes.push(plane);
    }
    if let Some(column) =
        planes.iter().map(|&plane| positions[plane]).find(|&c| names::is_in_degrees(&columns.raw[c]))
    {
        return Err(Fault::new("an angle has period 2π, but this one is in degrees: convert it to radians")
            .column(column));
    }
    planes.sort_unstable();
    planes.dedup();
    Ok(planes)
}
