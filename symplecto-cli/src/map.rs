//! A map's file, and the choice of a family's member.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use symplecto::DynNetwork;
use symplecto::fit::Record;

/// The map's name in a folder that `fit` or `export` fills.
pub const FILE: &str = "map.safetensors";

pub struct Map {
    pub path: PathBuf,
    pub net: DynNetwork,
    /// Only `fit` leaves one.
    pub record: Option<Record>,
}

/// The values that `--at` gives a family's parameters.
#[derive(clap::Args)]
pub struct Member {
    /// The values of a family's parameters
    #[arg(long, value_name = "h=0.1,mu=2", value_delimiter = ',', value_parser = assignment)]
    pub at: Vec<(String, f64)>,
}

fn assignment(text: &str) -> Result<(String, f64), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it has no `=`")?;
    let value = value.trim().parse().ok().filter(|value: &f64| value.is_finite());
    Ok((name.trim().into(), value.ok_or("its value is no finite number")?))
}

impl Map {
    /// Takes a weight file, or the folder that holds one.
    pub fn load(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { path.join(FILE) } else { path.into() };
        let (net, record) = DynNetwork::load_with_record(&path)?;
        let damaged = || format!("{}: the record of its fit is damaged", path.display());
        let record: Option<Record> = record.map(serde_json::from_value).transpose().with_context(damaged)?;
        let (size, k) = (2 * net.planes(), net.parameters().len());
        let fits = |record: &Record| {
            (record.region.bounds().len(), record.region.parameter_bounds().len()) == (size, k)
                && record.names.as_ref().is_none_or(|names| names.len() == size)
        };
        if !record.iter().all(fits) {
            bail!(damaged());
        }
        Ok(Self { path, net, record })
    }

    /// The names of the components in the data, or else q1, …, p1, ….
    pub fn names(&self) -> Vec<String> {
        self.record.as_ref().and_then(|record| record.names.clone()).unwrap_or_else(|| self.plain_names())
    }

    pub fn plain_names(&self) -> Vec<String> {
        ["q", "p"]
            .iter()
            .flat_map(|half| (1..=self.net.planes()).map(move |i| format!("{half}{i}")))
            .collect()
    }

    /// Whether this is the name of parameter `index`, in the network or in the data.
    pub fn is_parameter(&self, index: usize, name: &str) -> bool {
        let column = self.record.as_ref().and_then(|record| record.parameter_names.get(index));
        name == self.net.parameters()[index] || column.is_some_and(|column| name == column)
    }

    /// Each parameter's value, where `--at` gives one.
    pub fn given(&self, member: &Member) -> Result<Vec<Option<f64>>> {
        let mut values = vec![None; self.net.parameters().len()];
        for (name, value) in &member.at {
            let Some(index) = (0..values.len()).find(|&index| self.is_parameter(index, name)) else {
                bail!("--at: the map has no parameter {name}; it has [{}]", self.net.parameters().join(", "));
            };
            values[index] = Some(*value);
        }
        Ok(values)
    }

    /// Whether the data covered this member of the family.
    pub fn covers(&self, parameters: &[f64]) -> bool {
        self.record.iter().all(|record| record.covers(parameters))
    }
}
