//! `symplecto track`: orbits of a map, written step by step so that memory does not grow with their length.

mod bunch;
mod format;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use symplecto::fit::Grade;

use self::bunch::{Bunch, Particle};
use self::format::Format;
use crate::columns::Columns;
use crate::input::Input;
use crate::map::{Map, Member};
use crate::output::Output;
use crate::{interrupt, printable, say, warn};

/// The most particles that the summary lists.
const LISTED: usize = 20;
/// The most steps between two looks at the progress bar and at Ctrl-C.
const SLICE: usize = 256;

#[derive(clap::Args)]
pub struct Options {
    /// A weight file, or the folder that fit wrote
    map: PathBuf,
    /// A file with one starting state on each row
    states: PathBuf,
    /// The number of steps; a negative one runs backward
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    steps: isize,
    /// Write the states after every k steps
    #[arg(long, value_name = "k", default_value = "1")]
    every: NonZeroUsize,
    /// A .csv, .tsv or .npy file; any other gets columns parted by spaces [default: CSV on standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file if it is there
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    member: Member,
    #[command(flatten)]
    columns: Columns,
}

impl Options {
    fn sign(&self) -> isize {
        if self.steps < 0 { -1 } else { 1 }
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let (map, every) = (Map::load(&options.map)?, options.every.get());
    let (steps, sign) = (options.steps.unsigned_abs(), options.sign());
    ensure!(every <= steps.max(1), "--every {every} is more than --steps {}", options.steps);
    let path = options.out.as_deref().filter(|path| path.as_os_str() != "-");
    let (mut bunches, account) = read_starts(options, &map)?;
    let (format, mut output) = (Format::new(&map, path), Output::open(path, options.force)?);
    let tell = |text: String| if output_is_data(path) { warn(text) } else { say(text) };
    tell(printable(&account));
    if map.record.as_ref().is_some_and(|record| record.grade == Grade::DoesNotHold) {
        tell("map: does not hold, so these orbits are not those of its data".into());
    }
    interrupt::catch()?;

    let steps = steps - steps % every;
    let streamed = stream(&map, &mut bunches, (steps, every), &format, &mut output);
    let finish = |(done, rows)| output.finish(format.final_header(rows)).map(|()| (done, rows));
    let failed = || format!("cannot write {}", path.unwrap_or("the output".as_ref()).display());
    let (done, rows) = match streamed.and_then(finish) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(ExitCode::SUCCESS),
        outcome => outcome.with_context(failed)?,
    };
    tell(format!("tracked: {done} steps{}, in {rows} rows", if sign < 0 { " backward" } else { "" }));
    tell(match map.record {
        Some(_) => {
            format!("left the region where the map holds: {}", events(&bunches, |particle| particle.left))
        }
        None => "region: unknown, since the map's file has no record of a fit".into(),
    });
    if bunches.iter().any(|bunch| bunch.alive() < bunch.particles.len()) {
        tell(format!(
            "no longer finite, which ends their rows: {}",
            events(&bunches, |particle| particle.overflowed)
        ));
    }
    Ok(if interrupt::requested() { interrupt::EXIT_CODE.into() } else { ExitCode::SUCCESS })
}

/// How many particles something happened to, and at which step for the first of them.
fn events(bunches: &[Bunch], step_of: fn(&Particle) -> Option<isize>) -> String {
    let particles = bunches.iter().flat_map(|bunch| &bunch.particles);
    let events = particles.clone().filter_map(|particle| Some((particle.id, step_of(particle)?)));
    let mut text = format!("{} of {}", events.clone().count(), particles.count());
    text.extend(events.clone().take(LISTED).map(|(id, step)| format!("\n  particle {id} at step {step}")));
    text.extend(events.skip(LISTED).take(1).map(|_| "\n  …"));
    text
}

/// Whether standard output takes the orbits, so that messages must go elsewhere.
fn output_is_data(path: Option<&std::path::Path>) -> bool {
    path.is_none_or(|path| path == "/dev/stdout")
}

/// The particles, and a line on the columns that gave their states.
fn read_starts(options: &Options, map: &Map) -> Result<(Vec<Bunch>, String)> {
    let (mut columns, path, n) = (options.columns.clone(), &options.states, map.net.planes());
    let file = Input::new(path)?;
    let header = columns.header(&file)?;
    let unnamed = header.is_empty() && columns.columns.is_empty() && columns.q.is_empty();
    if unnamed {
        columns.columns = map.names();
    }
    columns.prefer(&map.names(), &header);
    let (names, given) =
        (if columns.columns.is_empty() { &header } else { &columns.columns }, map.given(&options.member)?);
    let mut from_file = Vec::new();
    for index in (0..given.len()).filter(|&index| given[index].is_none()) {
        let Some(column) = names.iter().position(|name| map.is_parameter(index, name)) else {
            let name = map.net.parameters()[index];
            bail!(
                "the map is a family: give {name} with --at {name}=VALUE, or as a column of {}",
                path.display()
            );
        };
        from_file.push(column);
    }
    let parameter_names = map.record.as_ref().map_or(&[][..], |record| &record.parameter_names);
    let table = file.open(&columns.reader().parameters(from_file).units_of(&map.names(), parameter_names))?;
    let shape = match table.shape() {
        Err(_) if unnamed && table.width() != 2 * n => bail!(
            "{} has no header, and its columns are not just the map's {}: name them with --columns, with _ for an \
             unused one",
            path.display(),
            map.names().join(", ")
        ),
        shape => shape?,
    };
    ensure!(
        shape.n == n,
        "the states of {} ({}) have N = {}, but the map has N = {n}",
        path.display(),
        shape.names.join(", "),
        shape.n
    );
    let [states, parameters] = table.states()?;
    let (mut bunches, mut values) = (Vec::<Bunch>::new(), parameters.into_iter());
    for (id, z) in states.chunks(2 * n).enumerate() {
        let parameters = Vec::from_iter(given.iter().filter_map(|value| value.or_else(|| values.next())));
        if !bunches.last().is_some_and(|bunch| bunch.takes(&parameters)) {
            bunches.push(Bunch::new(parameters, options.sign()));
        }
        bunches.last_mut().expect("one was just added").add(map, id, z);
    }
    let caveat = if unnamed && n > 1 {
        "; the file has no header, so give --columns if its order is another"
    } else {
        ""
    };
    Ok((bunches, format!("state: {}{caveat}", shape.names.join(", "))))
}

/// Gives the last step that was written, and the number of rows.
fn stream(
    map: &Map,
    bunches: &mut [Bunch],
    (steps, every): (usize, usize),
    format: &Format,
    out: &mut Output,
) -> io::Result<(usize, usize)> {
    let style =
        ProgressStyle::with_template("tracking {bar:30} {elapsed}, {eta} to go").expect("a valid template");
    let bar = ProgressBar::new(steps as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    let shows_progress = !bar.is_hidden() && !out.is_terminal;
    // Waking the threads pays only for a few hundred steps of particles.
    let parallel = bunches.len() > 1
        && bunches.iter().map(|bunch| bunch.particles.len()).sum::<usize>().saturating_mul(every) >= 512;
    out.writer.write_all(&format.header(0))?;
    let (mut step, mut next, mut written, mut rows) = (0, 0_usize, 0, 0);
    loop {
        let until = next.min(step + SLICE);
        let work = |bunch: &mut Bunch| {
            bunch.advance(map, step..until);
            bunch.print(format, (until == next).then_some(next));
        };
        if parallel {
            bunches.par_iter_mut().for_each(work)
        } else {
            bunches.iter_mut().for_each(work)
        }
        step = until;
        if step == next {
            bunches.iter().try_for_each(|bunch| out.writer.write_all(&bunch.text))?;
            let alive: usize = bunches.iter().map(Bunch::alive).sum();
            (written, rows, next) = (step, rows + alive, next.saturating_add(every));
            if step == steps || alive == 0 {
                break;
            }
        }
        if interrupt::requested() {
            break;
        }
        if shows_progress {
            bar.set_position(step as u64);
        }
    }
    Ok((written, rows))
}
