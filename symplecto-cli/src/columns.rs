//! The options that say which column is what.

use std::convert::Infallible;

use symplecto::DataError;
use symplecto::data::{Column, Reader};

use crate::input::Input;

#[derive(clap::Args, Clone)]
#[command(
    next_help_heading = "Columns, where the header does not settle them; each is a name, or an index from 0"
)]
pub struct Columns {
    /// Name every column in order; _ is unused, and x_next is the image of x
    #[arg(long, value_name = "t,x,px,_", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// The positions; without --p, the momenta were not measured
    #[arg(long, value_name = "x,y", value_delimiter = ',', value_parser = column)]
    pub q: Vec<Column>,
    /// Their momenta, in the same order
    #[arg(long, value_name = "px,py", value_delimiter = ',', value_parser = column, requires = "q")]
    p: Vec<Column>,
    /// The positions' images, if each row is a pair
    #[arg(long, value_name = "X,Y", value_delimiter = ',', value_parser = column, requires = "next_p")]
    next_q: Vec<Column>,
    /// The momenta's images
    #[arg(long, value_name = "PX,PY", value_delimiter = ',', value_parser = column, requires = "next_q")]
    next_p: Vec<Column>,
    /// The time, or the turn number
    #[arg(long, value_name = "COLUMN", value_parser = column)]
    time: Option<Column>,
    /// What tells trajectories apart
    #[arg(long, value_name = "COLUMN", value_parser = column)]
    id: Option<Column>,
    /// Blank lines tell trajectories apart
    #[arg(long)]
    blocks: bool,
    /// Keep the rows with this value; axis2=0 keeps one index of an array's axis
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = condition)]
    only: Vec<(Column, String)>,
    /// The axis of a .npy array that counts trajectories
    #[arg(long, value_name = "AXIS")]
    trajectory_axis: Option<usize>,
    /// The axis of a .npy array that holds the columns
    #[arg(long, value_name = "AXIS")]
    component_axis: Option<usize>,
    /// Unused columns
    #[arg(long, value_name = "a,b", value_delimiter = ',', value_parser = column)]
    ignore: Vec<Column>,
    /// Columns that only seem to wrap around
    #[arg(long, value_name = "a,b", value_delimiter = ',', value_parser = column)]
    continuous: Vec<Column>,
}

pub fn column(text: &str) -> Result<Column, Infallible> {
    Ok(text.parse().map_or_else(|_| text.into(), Column::Index))
}

fn condition(text: &str) -> Result<(Column, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it has no `=`")?;
    let Ok(column) = column(name.trim());
    Ok((column, value.trim().into()))
}

impl Columns {
    pub fn reader(&self) -> Reader {
        let Self { columns, q, p, next_q, next_p, time, id, only, ignore, continuous, .. } = self.clone();
        let mut reader = Reader::new().ignore(ignore).continuous(continuous);
        if !columns.is_empty() {
            reader = reader.columns(columns);
        }
        if !q.is_empty() {
            reader = reader.state(q, p);
        }
        if !next_q.is_empty() {
            reader = reader.target(next_q, next_p);
        }
        if self.blocks {
            reader = reader.blocks();
        }
        reader = time.into_iter().fold(reader, Reader::time);
        reader = id.into_iter().fold(reader, Reader::id);
        reader = self.trajectory_axis.into_iter().fold(reader, Reader::trajectory_axis);
        reader = self.component_axis.into_iter().fold(reader, Reader::component_axis);
        only.into_iter().fold(reader, |reader, (column, value)| reader.only(column, value))
    }

    /// The file's own names for its columns; empty if it has none.
    pub fn header(&self, file: &Input) -> Result<Vec<String>, DataError> {
        Ok(file.open(&self.reader())?.header().to_vec())
    }

    /// Picks the state's columns by the names that a map has for them, if `header` has them all and no option
    /// picks others. So the planes keep the map's order.
    pub fn prefer(&mut self, state: &[String], header: &[String]) {
        let names = if self.columns.is_empty() { header } else { &self.columns };
        if self.q.is_empty() && state.iter().all(|name| names.contains(name)) {
            self.q = state.iter().map(Column::from).collect();
            self.p = self.q.split_off(state.len() / 2);
        }
    }
}
