//! Fits a map to a file of pairs or trajectories, and writes the weights and a report.
//!
//! `cargo run --release --example fit -- FILE --out DIR`; `--help` lists the options.

mod data;
mod options;
mod output;

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

use symplecto::data::Table;
use symplecto::prelude::*;
use symplecto::report::Page;
use symplecto::verdict::{Cause, Verdict};

use data::Data;
use options::Options;
use output::Output;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// One architecture serves every file. Angles are part of a network's type, so each count of them has a type.
macro_rules! networks {
    ($($formula:tt)*) => {
        const FORMULA: &str = stringify!($($formula)*);
        symplectonet! {
            struct Plain = $($formula)*;
            #[angles(q1)]
            struct OneAngle = $($formula)*;
            #[angles(q1, q2)]
            struct TwoAngles = $($formula)*;
            #[angles(q1, q2, q3)]
            struct ThreeAngles = $($formula)*;
        }
    };
}
networks!(Damp(g) o [Ridge(S) o pSh(V) o Ridge(R) o qSh(F); 6] where F, V: mlp(6), R, S: mlp(4));

fn main() -> ExitCode {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        say(options::HELP.trim_end());
        return ExitCode::SUCCESS;
    }
    match Options::parse(arguments).and_then(|options| choose(&options)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// Chooses the network's type by the file's header.
fn choose(options: &Options) -> Outcome {
    let table = options.reader.open(&options.file)?;
    let shape = table.shape()?;
    match (shape.n, &shape.angles[..]) {
        (1, []) => fit::<1, Plain<_, _>>(table, options),
        (2, []) => fit::<2, Plain<_, _>>(table, options),
        (3, []) => fit::<3, Plain<_, _>>(table, options),
        (4, []) => fit::<4, Plain<_, _>>(table, options),
        (5, []) => fit::<5, Plain<_, _>>(table, options),
        (6, []) => fit::<6, Plain<_, _>>(table, options),
        (1, [0]) => fit::<1, OneAngle<_, _>>(table, options),
        (2, [0]) => fit::<2, OneAngle<_, _>>(table, options),
        (2, [0, 1]) => fit::<2, TwoAngles<_, _>>(table, options),
        (3, [0]) => fit::<3, OneAngle<_, _>>(table, options),
        (3, [0, 1]) => fit::<3, TwoAngles<_, _>>(table, options),
        (3, [0, 1, 2]) => fit::<3, ThreeAngles<_, _>>(table, options),
        (..=3, _) => Err("this example takes the angles as the first positions: put them first with --q and --p".into()),
        (n, _) => Err(format!(
            "this example is built for N up to 6, and up to 3 with angles; for N = {n}, add a line to `choose` in \
             examples/fit/main.rs"
        )
        .into()),
    }
}

fn fit<const N: usize, Net: Network<f64, N> + 'static>(table: Table, options: &Options) -> Outcome {
    let Data { orbits, pairs, test } = Data::<N>::read(table, options)?;
    let output = options.out.as_ref().map(|folder| Output::prepare(folder, options.force)).transpose()?;
    say(&format!("{}\n", pairs.origin()));

    let has_friction = || {
        let verdict = Verdict::of(&pairs, pairs.origin().angles());
        verdict.causes.iter().any(|cause| matches!(cause, Cause::Friction { .. }))
    };
    // With its rate held at 0, `Damp` is the identity and the map is symplectic.
    let mut fit =
        if options.friction.unwrap_or_else(has_friction) { Fit::new() } else { Fit::new().freeze("g") };
    if let Some(limit) = options.time_limit {
        fit = fit.time_limit(limit);
    }
    let mut net = Net::new(options.seed);
    let report = match &orbits {
        Some(orbits) => fit.run::<f64, N, 0, _>(&mut net, orbits),
        None => fit.run::<f64, N, 0, _>(&mut net, &pairs),
    }?;
    say(&report.to_string());
    if let Some(test) = &test {
        let (error, still) = (net.loss(test), data::standing_still(test));
        say(&format!(
            "test mse: {error:.1e}\nstanding still: {still:.1e}, or {:.1e} times that",
            still / error
        ));
    }
    if let Some(output) = output {
        let page = test.iter().fold(Page::new(&net, &pairs).fit(&report), Page::test).render();
        say(&output.write(&|path| Ok(net.save(path)?), &page, N, pairs.origin().angles())?);
    }
    Ok(())
}

/// Prints a line. A closed pipe, as after `| head`, must not cost the results.
fn say(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}
