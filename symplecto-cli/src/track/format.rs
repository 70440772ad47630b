//! The table that `track` writes, which `fit`, NumPy and pandas read.

use std::io::Write;
use std::path::Path;

use symplecto::data::Reader;

use crate::map::Map;

pub struct Format {
    /// `None` for a `.npy` file.
    separator: Option<u8>,
    /// The whole numbers' names, and the others'.
    names: [Vec<String>; 2],
    time_step: Option<f64>,
}

impl Format {
    pub fn new(map: &Map, path: Option<&Path>) -> Self {
        let separator = match path.map(|path| path.extension().unwrap_or_default().to_ascii_lowercase()) {
            Some(extension) if extension == "npy" => None,
            Some(extension) if extension == "tsv" => Some(b'\t'),
            Some(extension) if extension != "csv" => Some(b' '),
            _ => Some(b','),
        };
        // A family with a step h has no one time step.
        let time_step = map.record.as_ref().and_then(|record| record.time_step);
        let time_step =
            time_step.filter(|_| !(0..map.net.parameters().len()).any(|i| map.is_parameter(i, "h")));
        let with = |state: Vec<String>| {
            let counts = ["id", "step", "inside"].into_iter().take(2 + usize::from(map.record.is_some()));
            let others = time_step.map(|_| "time").into_iter().chain(map.net.parameters().iter().copied());
            let names = [counts.map(String::from).collect(), others.map(String::from).chain(state).collect()];
            Self { separator, names, time_step }
        };
        Some(with(map.names()))
            .filter(|format| format.reads_back(&map.names()))
            .unwrap_or_else(|| with(map.plain_names()))
    }

    /// Whether the data's own names need no quoting, and tell a reader the same planes in the same order.
    fn reads_back(&self, state: &[String]) -> bool {
        let spaces = self.separator != Some(b' ');
        let is_plain = |name: &String| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c.is_alphanumeric() || "_'[]()/".contains(c) || spaces && c == ' ')
        };
        let names = self.names.concat();
        let table = Reader::new().columns(&names).rows([vec![0.0; names.len()]]);
        state.iter().all(is_plain)
            && table.and_then(|table| table.shape()).is_ok_and(|shape| shape.names == state)
    }

    /// It has the same length for any number of rows.
    pub fn header(&self, rows: usize) -> Vec<u8> {
        let Some(separator) = self.separator else {
            let fields =
                self.names.iter().zip(["<i8", "<f8"]).flat_map(|(names, kind)| {
                    names.iter().map(move |name| format!("(\"{name}\", '{kind}'), "))
                });
            let mut text = format!(
                "{{'descr': [{}], 'fortran_order': False, 'shape': ({rows:20},)}}",
                String::from_iter(fields)
            );
            // With the 12 bytes before it and its line end, the header fills a multiple of 64.
            text += &" ".repeat((text.len() + 13).next_multiple_of(64) - text.len() - 13);
            return [
                b"\x93NUMPY\x03\x00",
                &(text.len() as u32 + 1).to_le_bytes()[..],
                text.as_bytes(),
                b"\n",
            ]
            .concat();
        };
        // `numpy.loadtxt` skips a comment, and by default parts columns at spaces.
        let mark = if separator == b' ' { "# " } else { "" };
        format!("{mark}{}\n", self.names.concat().join(&char::from(separator).to_string())).into_bytes()
    }

    /// The header again, if it holds the number of rows.
    pub fn final_header(&self, rows: usize) -> Option<Vec<u8>> {
        self.separator.is_none().then(|| self.header(rows))
    }

    /// `counts` are the id, the step, and whether the particle has stayed inside the region.
    pub fn row(&self, text: &mut Vec<u8>, counts: [isize; 3], parameters: &[f64], z: &[f64]) {
        let time = self.time_step.map(|h| h * counts[1] as f64);
        let (counts, numbers) = (&counts[..self.names[0].len()], time.iter().chain(parameters).chain(z));
        let Some(separator) = self.separator else {
            text.extend(counts.iter().flat_map(|&count| (count as i64).to_le_bytes()));
            return text.extend(numbers.flat_map(|x| x.to_le_bytes()));
        };
        for count in counts {
            let _ = write!(text, "{count}");
            text.push(separator);
        }
        let mut buffer = ryu::Buffer::new();
        for &x in numbers {
            text.extend(buffer.format(x).as_bytes());
            text.push(separator);
        }
        text.pop();
        text.push(b'\n');
    }
}
