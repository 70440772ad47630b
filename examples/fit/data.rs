//! The data to train and test on, as the options select it.

use symplecto::data::{Kind, Table};
use symplecto::{Pairs, Trajectories};

use crate::Outcome;
use crate::options::Options;

pub struct Data<const N: usize> {
    /// The training data, if it is trajectories.
    pub orbits: Option<Trajectories<f64, N>>,
    /// Every step of the training data.
    pub pairs: Pairs<f64, N>,
    pub test: Option<Pairs<f64, N>>,
}

impl<const N: usize> Data<N> {
    pub fn read(table: Table, options: &Options) -> Outcome<Self> {
        let mut data = Self::select(table, options.first, options.stride)?;
        if let Some(path) = &options.test {
            let test = Self::select(options.reader.open(path)?, None, options.stride)?.pairs;
            if let (Some(h), Some(other)) = (data.pairs.origin().time_step(), test.origin().time_step())
                && (h - other).abs() > 0.01 * h.abs()
            {
                return Err(format!(
                    "{} has steps of {other}, but the map takes steps of {h}",
                    path.display()
                )
                .into());
            }
            data.test = Some(test);
        }
        Ok(data)
    }

    fn select(table: Table, first: Option<usize>, stride: usize) -> Outcome<Self> {
        let in_first = |error| format!("--first: {error}");
        if table.shape()?.kind == Kind::Pairs {
            if stride != 1 {
                return Err("--stride needs trajectories, but each row of the file is a pair".into());
            }
            let all = table.pairs()?;
            let test = first.map(|first| all.slice(first..)).transpose().map_err(in_first)?;
            let pairs = first.map(|first| all.slice(..first)).transpose().map_err(in_first)?.unwrap_or(all);
            return Ok(Self { orbits: None, pairs, test });
        }
        let (mut orbits, mut test) = (table.trajectories()?, None);
        if let Some(first) = first {
            let (before, after) = orbits.split_at(first).map_err(in_first)?;
            (orbits, test) = (before, Some(after.stride(stride)?.into_pairs()));
        }
        if stride != 1 {
            orbits = orbits.stride(stride)?;
        }
        Ok(Self { pairs: orbits.pairs(), orbits: Some(orbits), test })
    }
}

/// The mean squared error of the map that leaves every state where it is, with angles measured on the circle.
pub fn standing_still<const N: usize>(pairs: &Pairs<f64, N>) -> f64 {
    use std::f64::consts::TAU;
    let squared_step = |(&z, &w): (&symplecto::State<f64, N>, _)| {
        let mut step = z - w;
        for &i in pairs.origin().angles() {
            step[i] -= TAU * (step[i] / TAU).round();
        }
        step.norm().powi(2)
    };
    pairs.inputs().iter().zip(pairs.targets()).map(squared_step).sum::<f64>() / (2 * N * pairs.len()) as f64
}
