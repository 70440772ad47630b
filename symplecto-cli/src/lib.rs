//! The `symplecto` command, for the program and for the Python package. `docs/command.md` is its manual.

mod columns;
mod export;
mod fit;
mod folder;
mod input;
mod interrupt;
mod map;
mod output;
mod show;
mod track;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Learns a symplectic map from a data file, and tracks with it.
#[derive(Parser)]
#[command(name = "symplecto", version)]
enum Command {
    /// Fit a map to the pairs or trajectories in a CSV, text or .npy file
    Fit(fit::Options),
    /// Iterate a map from each state in a file
    Track(track::Options),
    /// Print a map's formula, grade, region, fixed point and tunes
    Show(show::Options),
    /// Write a map as source code
    Export(export::Options),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs a command line, whose first word is the program. For `--help` or bad usage it ends the process.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let outcome = match Command::parse_from(arguments) {
        Command::Fit(options) => fit::run(&options),
        Command::Track(options) => track::run(&options),
        Command::Show(options) => show::run(&options),
        Command::Export(options) => export::run(&options),
        Command::Completions { shell } => {
            // Writing straight to a closed pipe, the generator would panic.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "symplecto", &mut script);
            print(String::from_utf8_lossy(&script))
        }
    };
    outcome.unwrap_or_else(|error| {
        warn(format_args!("error: {error:#}"));
        ExitCode::FAILURE
    })
}

/// Prints a command's whole result. A closed pipe, as after `| head`, is no failure.
fn print(text: impl Display) -> anyhow::Result<ExitCode> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// Prints a line beside other work, which a failure to print must not cost.
fn say(text: impl Display) {
    let _ = print(text);
}

fn warn(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Text from a file, without the control characters that a terminal would obey.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
