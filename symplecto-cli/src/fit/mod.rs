//! `symplecto fit`: from a data file to a map, its grade and its report.

mod data;
mod network;

use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow};
use symplecto::data::Column;
use symplecto::fit::{Grade, Report, Stop, TestError};
use symplecto::report::{self, Existing, Page};
use symplecto::{DynNetwork, Fit, FitError};

use self::data::Data;
use crate::columns::{Columns, column};
use crate::folder::Folder;
use crate::map;
use crate::{export, interrupt, say, warn};

const PROGRAM: &str = "load.rs";
const DOES_NOT_HOLD: u8 = 3;

#[derive(clap::Args)]
#[command(
    after_help = "It exits with 3 if the map does not hold. Ctrl-C ends the fit and keeps the best map so far."
)]
pub struct Options {
    /// The pairs or trajectories
    file: PathBuf,
    /// Write the weights, a report, and Rust code that loads the map
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace those files if they are there
    #[arg(long)]
    force: bool,
    /// Measure the error on this file too
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Train on the first steps of each trajectory, or the first pairs, and test on the rest
    #[arg(long, value_name = "STEPS", conflicts_with = "test")]
    first: Option<usize>,

    /// The network, such as "[pSh(G) o qSh(F); 4] where F, G: mlp(8)" [default: the fit chooses]
    #[arg(long, value_name = "DEFINITION", help_heading = "The map")]
    network: Option<String>,
    /// The columns of a family's parameters; h is the time of each step [default: the network's names]
    #[arg(long, value_name = "h,mu", value_delimiter = ',', value_parser = column, help_heading = "The map")]
    parameters: Vec<Column>,
    /// Make one step of the map span K rows of a trajectory
    #[arg(long, value_name = "K", default_value_t = 1, help_heading = "The map")]
    stride: usize,
    /// Positions of period 2π
    #[arg(long, value_name = "theta1,theta2", value_delimiter = ',', value_parser = column, help_heading = "The map")]
    angles: Vec<Column>,
    /// Whether the map may shrink phase space [default: if the data do]
    #[arg(long, conflicts_with = "network", help_heading = "The map")]
    friction: Option<Answer>,
    /// The relative error up to which a pair holds [default: 1e-3]
    #[arg(long, value_name = "ERROR", help_heading = "The map")]
    tolerance: Option<f64>,
    /// The seed of the initial weights
    #[arg(long, default_value_t = 0, help_heading = "The map")]
    seed: u64,
    /// The most that the fit may take [default: it stops when more work would not pay]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "The map")]
    time_limit: Option<Duration>,

    #[command(flatten)]
    columns: Columns,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Answer {
    Yes,
    No,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let data = Data::read(options)?;
    let given = network::given(options, &data.training)?;
    let names = [map::FILE, PROGRAM].into_iter().chain(report::FILES).collect();
    let folder = options.out.as_ref().map(|path| Folder::prepare(path, names, options.force)).transpose()?;
    interrupt::catch()?;
    say(format_args!("{}\n", data.training.origin()));

    let mut fit = Fit::new().seed(options.seed);
    fit = options.friction.into_iter().fold(fit, |fit, answer| fit.friction(answer == Answer::Yes));
    fit = options.time_limit.into_iter().fold(fit, Fit::time_limit);
    fit = options.tolerance.into_iter().fold(fit, Fit::relative_tolerance);
    fit =
        fit.callback(
            |_| if interrupt::requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) },
        );
    let outcome = match given {
        Some(mut net) => fit.run(&mut net, &data.training).map(|report| (net, report)),
        None => fit.map(&data.training),
    };
    let (net, report) = match outcome {
        Err(FitError::Untrained(_)) if interrupt::requested() => {
            warn("Ctrl-C ended the fit before it had a map to keep.");
            return Ok(interrupt::EXIT_CODE.into());
        }
        outcome => outcome?,
    };
    say(report.to_string().replace(&Stop::Callback.to_string(), "Ctrl-C"));
    if options.network.is_none() {
        say(format_args!("network: {}", net.formula()));
    }
    if let Some(test) = &data.test {
        say(TestError::of(&net, test));
    }
    match folder {
        Some(folder) => write(&folder, &net, &data, &report)?,
        None => say("weights: not saved, since there is no --out"),
    }
    Ok(if report.grade == Grade::DoesNotHold { DOES_NOT_HOLD.into() } else { ExitCode::SUCCESS })
}

fn write(folder: &Folder, net: &DynNetwork, data: &Data, report: &Report) -> Result<()> {
    let bytes = net.to_bytes(Some(&serde_json::to_value(report.record())?))?;
    let page = data.test.iter().fold(Page::new(net, &data.training).fit(report), Page::test).render();
    let [weights, program, html] = [map::FILE, PROGRAM, report::FILES[0]].map(|name| folder.path.join(name));
    let written = folder.fill(|new| {
        fs::write(new.join(map::FILE), &bytes)?;
        fs::write(new.join(PROGRAM), export::program(net, data.training.parameters(0), &weights))?;
        Ok(page.write(new, Existing::Refuse).map(drop)?)
    });
    written.map_err(|error| match rescue(&bytes) {
        Ok(path) => anyhow!("{error:#}\nThe map alone was saved as {}", path.display()),
        Err(_) => error,
    })?;
    say(format_args!(
        "weights: {}\nloaded by: {}\nreport: {}",
        weights.display(),
        program.display(),
        html.display()
    ));
    Ok(())
}

/// Saves the map among the temporary files, which may be on another disk.
fn rescue(bytes: &[u8]) -> std::io::Result<PathBuf> {
    let file = tempfile::Builder::new().prefix("map-").suffix(".safetensors").tempfile()?;
    fs::write(&file, bytes)?;
    Ok(file.keep()?.1)
}
