//! The data to train and test on, as the options select them.

use anyhow::{Context, Result, bail, ensure};
use symplecto::Dataset;
use symplecto::data::{Column, Reader};
use symplecto::dynamic::Declarations;

use super::{Options, network};
use crate::input::Input;

pub struct Data {
    pub training: Dataset,
    pub test: Option<Dataset>,
}

impl Data {
    pub fn read(options: &Options) -> Result<Self> {
        let file = Input::new(&options.file)?;
        let all = read(options, options.columns.reader(), &file, options.parameters.clone())?;
        let (training, test) = match (options.first, &options.test) {
            (Some(first), _) => {
                split(&all, first).map(|(before, after)| (before, Some(after))).context("--first")?
            }
            (_, Some(path)) => {
                let test = read_test(options, &Input::new(path)?, &file, &all).context("--test")?;
                (all, Some(test))
            }
            _ => (all, None),
        };
        let stride = |data: Dataset| {
            if options.stride == 1 { Ok(data) } else { data.stride(options.stride).context("--stride") }
        };
        Ok(Self { training: stride(training)?, test: test.map(stride).transpose()? })
    }
}

fn split(data: &Dataset, first: usize) -> Result<(Dataset, Dataset)> {
    Ok(if data.trajectories().len() == 0 {
        (data.slice(..first)?, data.slice(first..)?)
    } else {
        data.split_at(first)?
    })
}

fn read(options: &Options, reader: Reader, file: &Input, mut parameters: Vec<Column>) -> Result<Dataset> {
    let Declarations { angles, parameters: names, .. } = network::declarations(options)?;
    if parameters.is_empty() {
        parameters.extend(names.iter().map(Column::from));
    } else if options.network.is_some() && parameters.len() != names.len() {
        bail!(
            "--parameters has {} columns, but the network's parameters are [{}]",
            parameters.len(),
            names.join(", ")
        );
    }
    let mut reader = reader.angles(options.angles.clone()).angle_planes(angles);
    if options.network.is_some() || !parameters.is_empty() {
        reader = reader.parameters(parameters);
    }
    Ok(file.open(&reader)?.dataset()?)
}

fn read_test(options: &Options, file: &Input, training_file: &Input, training: &Dataset) -> Result<Dataset> {
    let (mut columns, path) = (options.columns.clone(), file.path);
    let (own, other) = (columns.header(file)?, columns.header(training_file)?);
    // A header says what its file holds. `--columns` only renames the names that the training file has too.
    if !own.is_empty() && own != other && !columns.columns.is_empty() {
        let renamed = own
            .iter()
            .map(|name| Some(columns.columns[other.iter().position(|known| known == name)?].clone()));
        columns.columns = renamed.collect::<Option<_>>().unwrap_or_default();
    }
    columns.prefer(training.origin().names().unwrap_or_default(), &own);
    let mut parameters = options.parameters.clone();
    if parameters.is_empty() {
        parameters.extend(training.origin().parameter_names().iter().map(Column::from));
    }
    let origin = training.origin();
    let reader = columns.reader().units_of(origin.names().unwrap_or_default(), origin.parameter_names());
    let test = read(options, reader, file, parameters)?;
    ensure!(
        test.parameter_count() == training.parameter_count(),
        "{} has uneven time steps, but the map takes even ones",
        path.display()
    );
    let (n, found) = (training.planes(), test.planes());
    ensure!(found == n, "{} has N = {found}, but the training data have N = {n}", path.display());
    if let (Some(h), Some(found)) = (training.origin().time_step(), test.origin().time_step())
        && !training.origin().parameter_names().iter().any(|name| name == "h")
    {
        ensure!(
            (found / h - 1.0).abs() <= 0.01,
            "{} has steps of {found}, but the map takes steps of {h}",
            path.display()
        );
    }
    Ok(test)
}
