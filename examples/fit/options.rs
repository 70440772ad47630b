//! The command line.

use std::convert::Infallible;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use pico_args::Arguments;
use symplecto::data::{Column, Reader};

use crate::Outcome;

pub const HELP: &str = "\
Fits a symplectic map to the pairs or trajectories in a CSV, text or .npy file, for N from 1 to 6.

Usage: cargo run --release --example fit -- FILE [OPTIONS]

Results
  --out DIR              write the weights, a report, and Rust code that loads the map
  --force                replace those files if they are there
  --test FILE            measure the error on this file too
  --first STEPS          train on the first steps of each trajectory, or the first pairs, and test on the rest

The map
  --stride K             make one step of the map span K rows of a trajectory
  --angles theta1,...    positions of period 2π
  --friction yes|no      whether the map may shrink phase space; by default, if the data does
  --seed SEED            of the initial weights; 0 by default
  --time-limit SECONDS   of the fit; by default it stops when more work would not pay

Columns, where the header does not settle them; each is a name, or an index from 0
  --columns t,x,px,_     name every column in order; _ is unused, and x_next is the image of x
  --q x,y --p px,py      the positions, and their momenta in the same order
  --next-q ... --next-p ...
                         their images, if each row is a pair
  --time COLUMN          the time, or the turn number
  --id COLUMN            what tells trajectories apart
  --blocks               blank lines tell trajectories apart
  --trajectory-axis 0|1  the axis that counts trajectories, in a .npy array of three axes
  --ignore a,b           unused columns
  --continuous a,b       columns that only seem to wrap around
";

pub struct Options {
    pub file: PathBuf,
    pub reader: Reader,
    pub out: Option<PathBuf>,
    pub force: bool,
    pub test: Option<PathBuf>,
    pub first: Option<usize>,
    pub stride: usize,
    pub friction: Option<bool>,
    pub seed: u64,
    pub time_limit: Option<Duration>,
}

impl Options {
    pub fn parse(mut arguments: Arguments) -> Outcome<Self> {
        let given = &mut arguments;
        let path = |text: &OsStr| Ok::<_, Infallible>(PathBuf::from(text));
        let friction = match value::<String>(given, "--friction")?.as_deref() {
            None => None,
            Some(answer @ ("yes" | "no")) => Some(answer == "yes"),
            Some(other) => return Err(format!("--friction takes yes or no, not {other}").into()),
        };
        let time_limit = value(given, "--time-limit")?.map(Duration::try_from_secs_f64).transpose();
        let mut options = Self {
            file: PathBuf::new(),
            reader: reader(given)?,
            out: given.opt_value_from_os_str("--out", path)?,
            force: given.contains("--force"),
            test: given.opt_value_from_os_str("--test", path)?,
            first: value(given, "--first")?,
            stride: value(given, "--stride")?.unwrap_or(1),
            friction,
            seed: value(given, "--seed")?.unwrap_or(0),
            time_limit: time_limit.map_err(|error| format!("--time-limit: {error}"))?,
        };
        if options.test.is_some() && options.first.is_some() {
            return Err("--test and --first each give the test data: use one of them".into());
        }
        let rest = arguments.finish();
        if let Some(flag) = rest.iter().find(|word| word.as_encoded_bytes().starts_with(b"--")) {
            return Err(
                format!("{} is unknown or given twice; --help lists the options", flag.display()).into()
            );
        }
        match &rest[..] {
            [file] => options.file = file.into(),
            [] => return Err("name the file to fit; --help lists the options".into()),
            [_, extra, ..] => {
                return Err(format!("{} is a second file; test data follows --test", extra.display()).into());
            }
        }
        Ok(options)
    }
}

fn reader(given: &mut Arguments) -> Outcome<Reader> {
    let mut reader = Reader::new().angles(columns(given, "--angles")?).ignore(columns(given, "--ignore")?);
    reader = reader.continuous(columns(given, "--continuous")?);
    if let Some(names) = value::<String>(given, "--columns")? {
        reader = reader.columns(names.split(','));
    }
    let (q, p) = (columns(given, "--q")?, columns(given, "--p")?);
    if q.len() + p.len() > 0 {
        reader = reader.state(q, p);
    }
    let (q, p) = (columns(given, "--next-q")?, columns(given, "--next-p")?);
    if q.len() + p.len() > 0 {
        reader = reader.target(q, p);
    }
    if let Some(time) = value::<String>(given, "--time")? {
        reader = reader.time(column(&time));
    }
    if let Some(id) = value::<String>(given, "--id")? {
        reader = reader.id(column(&id));
    }
    if let Some(axis) = value(given, "--trajectory-axis")? {
        reader = reader.trajectory_axis(axis);
    }
    Ok(if given.contains("--blocks") { reader.blocks() } else { reader })
}

fn value<T: FromStr<Err: std::fmt::Display>>(
    given: &mut Arguments,
    flag: &'static str,
) -> Outcome<Option<T>> {
    Ok(given.opt_value_from_str(flag).map_err(|error| format!("{flag}: {error}"))?)
}

fn column(text: &str) -> Column {
    text.parse().map_or_else(|_| text.into(), Column::Index)
}

fn columns(given: &mut Arguments, flag: &'static str) -> Outcome<Vec<Column>> {
    Ok(value::<String>(given, flag)?.map_or(Vec::new(), |list| list.split(',').map(column).collect()))
}
