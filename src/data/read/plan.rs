//! Decides which column is what, from the reader's options and the header.

use std::collections::HashMap;

use super::fault::{Fault, listed, refuse, shown};
use super::names::{self, Clock, Name};
use super::pairing::{Pairing, unclear};
use super::{Column, Kind, Reader, npy};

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
    pub keys: Vec<String>,
    /// q and then p. A momentum that was not measured has a column of its own, past the table's `width`.
    pub state: Vec<usize>,
    pub width: usize,
    pub target: Option<Vec<usize>>,
    pub timing: Option<Timing>,
    /// The dates of a clock that has only times of day.
    pub dates: Option<usize>,
    pub id: Option<usize>,
    pub parameters: Vec<Parameter>,
    /// Whether the time step becomes the parameter, if it turns out to be uneven.
    pub may_be_family: bool,
    /// Planes, from 0.
    pub angles: Vec<usize>,
    pub continuous: Vec<usize>,
    /// Columns that neither an option nor their name accounts for.
    pub unknown: Vec<usize>,
    /// Columns that the user named, so that each must have a use.
    pub named: Vec<usize>,
    pub only: Vec<(usize, String)>,
    /// Why the rows may be pairs, unless their values show a clock.
    pub doubt: Option<Fault>,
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
                refuse!("there is no column of index {index}: they run from 0 to {}", width - 1)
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
                _ => refuse!("several columns are named {}: give an index", shown(name)),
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
        if q.is_empty() || q.len() != p.len() && !p.is_empty() {
            refuse!("{} positions and {} momenta were given: a state has N ≥ 1 of each", q.len(), p.len());
        }
        q.iter().chain(p).map(|column| self.claim(column)).collect::<Result<_, _>>().map(Some)
    }

    /// Makes up a column for the momentum of each position, and gives the whole state.
    fn add_momenta(&mut self, mut state: Vec<usize>) -> Vec<usize> {
        for q in state.clone() {
            state.push(self.raw.len());
            // The position's unit is not the momentum's.
            let name = names::unit(&self.raw[q]).map_or(&self.raw[q], |_| &self.names[q].key);
            self.raw.push(format!("p_{name}"));
            self.names.push(Name::new(&self.raw[self.raw.len() - 1]));
            self.claimed.push(true);
        }
        state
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
            let ids = listed(ids.iter().map(|&column| &self.raw[column]));
            refuse!(
                "each of {ids} could tell the trajectories apart: choose one with `Reader::id` or `--id`"
            );
        }
        Ok(ids.pop())
    }

    /// The best clock among the free columns, unless an option gave one.
    fn clock(&self, given: Option<usize>) -> Option<(usize, Clock)> {
        let clock =
            |column: usize| names::clock(&self.names[column].key).filter(|_| !self.names[column].next);
        let clocks = self.free().into_iter().filter_map(|column| Some((column, clock(column)?)));
        let best = clocks.min_by_key(|&(column, clock)| (clock, self.names[column].capital));
        given.map(|column| (column, clock(column).unwrap_or(Clock::Time))).or(best)
    }

    /// The columns of longitudinal planes. Beside the slope `xp`, `t` and `p` are one too.
    fn longitudinal(&self) -> Vec<usize> {
        let has = |key: &str| self.names.iter().any(|name| name.key == key);
        let planes = names::LONGITUDINAL.into_iter().chain(has("xp").then_some(["t", "p"]));
        let keys = Vec::from_iter(planes.filter(|plane| plane.iter().all(|key| has(key))).flatten());
        (0..self.raw.len()).filter(|&column| keys.contains(&self.names[column].key.as_str())).collect()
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
        is_array: bool,
        wanted: Option<Wanted>,
    ) -> Result<Self, Fault> {
        let raw = column_names(reader, header, width, wanted)?;
        let names = names::of_header(&raw);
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

        let only = reader.only.iter().filter(|(column, _)| !is_array || npy::axis_named(column).is_none());
        let only = only.map(|(column, value)| Ok((columns.find(column)?, value.clone())));
        let only = only.collect::<Result<Vec<_>, Fault>>()?;
        // What the options leave of a longitudinal plane is neither a clock nor half of another plane.
        let longitudinal = columns.longitudinal();
        if given_state.is_some() || longitudinal.iter().any(|&column| columns.claimed[column]) {
            columns.take(longitudinal);
        }

        let may_lack =
            given_target.is_none() && wanted.is_none_or(|wanted| wanted.kind == Kind::Trajectories);
        let positions = match &reader.state {
            Some([_, p]) => given_state.clone().filter(|_| p.is_empty()),
            None => Pairing::new(&columns.raw, &columns.names, columns.free())
                .positions_alone(time.is_some() || reader.time_step.is_some())
                .filter(|_| may_lack),
        };
        if positions.is_some() && !may_lack {
            refuse!("positions alone are no pairs: read them as `Trajectories`");
        }
        let given_state = positions.map(|positions| columns.add_momenta(positions)).or(given_state);
        let (raw, names) = (columns.raw.clone(), columns.names.clone());
        let pairing = Pairing::new(&raw, &names, columns.free());
        let state = given_state.map_or_else(|| pairing.planes(), Ok)?;
        let target = if given_target.is_some() { given_target } else { pairing.images(&state)? };
        if let Some(target) = target.as_ref().filter(|target| target.len() != state.len()) {
            refuse!("the state has {} columns, but the target has {}", state.len(), target.len());
        }
        columns.take(state.iter().chain(target.iter().flatten()).copied());

        if id.is_none() && target.is_none() {
            id = columns.id()?;
            columns.take(id);
        }
        let clock = columns.clock(time);
        let step = columns.free().into_iter().find(|&column| names::is_step(&raw[column])).map(Timing::Step);
        let timing = match (clock, &target) {
            (Some((start, _)), Some(_)) => {
                pairing.image_of(start).map(|end| Timing::Ends(start, end)).or(step)
            }
            (Some((column, Clock::Time)), None) => Some(Timing::Clock(column, Clock::Time)),
            (Some((column, clock)), None) => step.or(Some(Timing::Clock(column, clock))),
            (None, _) => step,
        };
        let ends = timing
            .into_iter()
            .flat_map(|timing| if let Timing::Ends(start, _) = timing { Some(start) } else { None });
        columns.take(ends.chain(timing.map(Timing::column)).chain(only.iter().map(|(column, _)| *column)));

        let unknown = columns.free();
        let mut named = if reader.names.is_some() { unknown.clone() } else { Vec::new() };
        named.extend(time.into_iter().chain(id));
        // A data frame's index says nothing, and nor does a clock that lost to another.
        let is_index = |c: usize| names::is_index_column(c, &names[c].key);
        let spare = Vec::from_iter(
            unknown.iter().copied().filter(|&c| !is_index(c) && clock.is_none_or(|clock| clock.0 != c)),
        );
        let images = (spare.len() >= state.len()).then(|| {
            unclear(&format!(
                "{} could be unused, or hold the image of each state",
                listed(spare.iter().map(|&c| &raw[c]))
            ))
        });
        let unordered = target.is_none() && reader.state.is_none() && id.is_none() && clock.is_none();
        let doubt = pairing.check_not_images(&state).err().or(images).filter(|_| unordered);
        let angles = angle_planes(reader, &columns, &state)?;
        let continuous =
            reader.continuous.iter().map(|column| columns.find(column)).collect::<Result<_, _>>()?;
        let keys = names.iter().map(|name| name.key.clone()).collect();
        let id = id.filter(|_| target.is_none());
        let mut plan = Self {
            names: raw,
            keys,
            state,
            width,
            target,
            timing,
            dates: None,
            id,
            parameters,
            may_be_family: false,
            angles,
            continuous,
            unknown,
            named,
            only,
            doubt,
        };
        plan.suit(wanted, reader, &spare)?;
        plan.check_units(reader, header)?;
        Ok(plan)
    }

    fn check_units(&self, reader: &Reader, header: &[String]) -> Result<(), Fault> {
        let [state, parameters] = &reader.units;
        let keys = Vec::from_iter(names::of_header(state).into_iter().map(|name| name.key));
        let by_key: HashMap<_, _> = keys.iter().zip(state).collect();
        // With planes that only one side has, the places say nothing.
        let same_size = state.len() == self.state.len();
        let known =
            |i: usize| if same_size { state.get(i) } else { by_key.get(&self.keys[self.state[i]]).copied() };
        let halves = self.state.iter().enumerate().chain(self.target.iter().flatten().enumerate());
        let family = self.parameters.iter().filter_map(|parameter| {
            let Parameter::Column(column) = *parameter else { return None };
            Some((column, parameters.iter().find(|name| Name::new(name).key == self.keys[column])?))
        });
        for (column, known) in halves.filter_map(|(i, &column)| Some((column, known(i)?))).chain(family) {
            // A new name without a unit leaves the header's in force.
            let found = names::unit(&self.names[column]).or_else(|| names::unit(header.get(column)?));
            if let (Some(found), Some(unit)) = (found, names::unit(known))
                && names::units_differ(found, unit)
            {
                let [found, unit, known] = [found, unit, known].map(shown);
                refuse!(
                    column(column),
                    "it is in {found}, but the map's {known} is in {unit}: convert the numbers, and write the header \
                     with that unit"
                );
            }
        }
        Ok(())
    }

    pub fn lacks_momenta(&self) -> bool {
        self.names.len() > self.width
    }

    pub fn clock(&self) -> Option<(usize, Clock)> {
        if let Some(Timing::Clock(column, clock)) = self.timing { Some((column, clock)) } else { None }
    }

    /// The columns without a use.
    pub fn unused(&self) -> Vec<usize> {
        let mut used = vec![false; self.names.len()];
        let start = if let Some(Timing::Ends(start, _)) = self.timing { Some(start) } else { None };
        let parameters =
            self.parameters.iter().filter_map(|p| if let Parameter::Column(c) = *p { Some(c) } else { None });
        let states =
            self.state.iter().chain(self.target.iter().flatten()).chain(self.only.iter().map(|only| &only.0));
        let others = [self.id, self.dates, start, self.timing.map(Timing::column)].into_iter().flatten();
        states.copied().chain(parameters).chain(others).for_each(|column| used[column] = true);
        (0..used.len()).filter(|&column| !used[column]).collect()
    }

    pub fn list(&self, columns: &[usize]) -> String {
        listed(columns.iter().map(|&column| &self.names[column]))
    }

    /// Checks the plan against the caller's type, and finds a family's one parameter where only one is on offer.
    fn suit(&mut self, wanted: Option<Wanted>, reader: &Reader, spare: &[usize]) -> Result<(), Fault> {
        let Wanted { kind, k, .. } =
            wanted.unwrap_or(Wanted { kind: Kind::Pairs, n: 0, k: self.parameters.len() });
        if kind == Kind::Trajectories && self.target.is_some() {
            refuse!("each row holds a state and its image, so read it as `Pairs`");
        }
        let counted = matches!(self.clock(), Some((_, Clock::Counter)));
        let timed = self.timing.is_some() && !counted || reader.time_step.is_some();
        let mut offered = Vec::from_iter(spare.iter().map(|&column| Parameter::Column(column)));
        offered.extend(timed.then_some(Parameter::Step));
        if reader.parameters.is_none() && k == 1 && offered.len() == 1 {
            self.unknown.retain(|column| !spare.contains(column));
            self.parameters = offered;
        } else if self.parameters.len() != k {
            let offered = listed(offered.into_iter().map(|parameter| self.parameter_name(parameter)));
            refuse!(
                "{k} parameters were asked for, and {} declared: list them in the network's order with \
                 `Reader::parameters`; the table offers [{offered}]",
                self.parameters.len()
            );
        }
        if self.parameters.contains(&Parameter::Step) && !counted && !timed {
            refuse!(
                "the time step is a parameter, but there are no times: name their column, or declare the step"
            );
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

fn angle_planes(reader: &Reader, columns: &Columns, state: &[usize]) -> Result<Vec<usize>, Fault> {
    let positions = &state[..state.len() / 2];
    let mut planes = reader.angle_planes.clone();
    planes.retain(|&plane| plane < positions.len());
    for angle in &reader.angles {
        let column = columns.find(angle)?;
        let Some(plane) = positions.iter().position(|&position| position == column) else {
            refuse!(
                column(column),
                "only a position can be an angle, and the positions are {}",
                listed(positions.iter().map(|&c| &columns.raw[c]))
            );
        };
        planes.push(plane);
    }
    if let Some(column) =
        planes.iter().map(|&plane| positions[plane]).find(|&c| !names::is_in_radians(&columns.raw[c]))
    {
        refuse!(
            column(column),
            "an angle has period 2π, but this one is in degrees or another unit: convert it to radians"
        );
    }
    planes.sort_unstable();
    planes.dedup();
    Ok(planes)
}
